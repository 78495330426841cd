# Build it from the repository's root: docker build -f deploy/Dockerfile .
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ca-certificates chromium curl fonts-liberation fonts-noto-cjk python3-venv tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/surefoot surefoot

COPY pyproject.toml constraints.txt README.md LICENSE /usr/src/surefoot/
COPY src /usr/src/surefoot/src
RUN python3 -m venv /opt/surefoot \
    && /opt/surefoot/bin/pip install --no-cache-dir -c /usr/src/surefoot/constraints.txt /usr/src/surefoot

ENV PATH=/opt/surefoot/bin:$PATH SUREFOOT_HOME=/var/lib/surefoot/home
USER surefoot
WORKDIR /var/lib/surefoot
VOLUME /var/lib/surefoot
EXPOSE 8600

# tini reaps the browser's processes, and passes SIGTERM to Surefoot alone.
ENTRYPOINT ["tini", "--", "surefoot"]
CMD ["serve", "--host", "0.0.0.0"]
