# The console, two workers and PostgreSQL. It reads its secrets from deploy/.env; see docs/guides/production.md.
name: surefoot

x-surefoot: &surefoot
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  depends_on:
    database: {condition: service_healthy}
  volumes: ["home:/var/lib/surefoot"]

x-environment: &environment
  SUREFOOT_DATABASE: postgresql://surefoot:${POSTGRES_PASSWORD:?}@database/surefoot
  SUREFOOT_KEY: ${SUREFOOT_KEY:?}

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: surefoot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, surefoot]
      interval: 5s

  console:
    <<: *surefoot
    command: [serve, --slots, "0", --host, 0.0.0.0, --url, "${SUREFOOT_URL:-http://localhost:8600}"]
    environment:
      <<: *environment
      SUREFOOT_TOKEN: ${SUREFOOT_TOKEN:?}
    ports: ["127.0.0.1:${SUREFOOT_PORT:-8600}:8600"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8600/ready"]
      start_period: 60s

  worker:
    <<: *surefoot
    command: [worker, --slots, "2"]
    environment: *environment
    deploy: {replicas: 2}
    # The drain of 60 s, and time for a write to be confirmed.
    stop_grace_period: 105s
    shm_size: 1gb
    # Docker's default profile forbids the user namespaces that the browser's sandbox is made of.
    security_opt: ["seccomp=unconfined", "no-new-privileges:true"]

volumes:
  database:
  home:
