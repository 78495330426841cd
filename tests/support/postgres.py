"""A real PostgreSQL server of the tests' own, on loopback. Run as a script, it says where the programs are.

with Postgres() as server:
    url = server.new_database()
"""

import functools
import glob
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

PASSWORD = "pg-secret-7"
_USUAL_PLACES = (
    "/usr/lib/postgresql/*/bin",
    "/usr/pgsql-*/bin",
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    f"{glob.escape(sys.prefix)}/postgresql/bin",
)


@functools.cache
def programs():
    places = [place for pattern in _USUAL_PLACES for place in sorted(glob.glob(pattern), reverse=True)]  # noqa: PTH207
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ.get("PATH", ""), *places]))
    if initdb is None:
        raise SystemExit("PostgreSQL is not installed; scripts/setup --dev installs it")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, address="127.0.0.1"):
        self._address = address

    def __enter__(self):
        # Not under pytest's folder, which is closed to other users: the server refuses to run as root.
        self._folder = Path(tempfile.mkdtemp(prefix="surefoot-postgres-"))
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self._names = (f"test{number}" for number in itertools.count())
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        options = ("--auth=scram-sha-256", "--pwfile=password", "--encoding=UTF8", "--locale=C", "--no-sync")
        self._run("initdb", "--pgdata=data", "--username=surefoot", *options)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = f"port={self.port}\nlisten_addresses='{self._address}'\nunix_socket_directories=''\nfsync=off\n"
        with (self._folder / "data" / "postgresql.conf").open("a") as config:
            config.write(f"{settings}timezone='Asia/Shanghai'\n")
        (self._folder / "data" / "pg_hba.conf").write_text("host all all all scram-sha-256\n")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--pgdata=data", f"--mode={mode}", "--wait")

    def url(self, database):
        return f"postgresql://surefoot:{PASSWORD}@{self._address}:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = next(self._names)
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def dump(self, url):
        """All that the database holds, as text."""
        return self._run("pg_dump", "--data-only", url)

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


if __name__ == "__main__":
    print(programs())
