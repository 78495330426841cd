"""The real Django admin of django_admin/project, and its database."""

import contextlib
import sqlite3
import subprocess
import sys
from pathlib import Path

PASSWORD = "practice-only"
_SERVE = Path(__file__).parents[1] / "django_admin/project/serve.py"


class Shop:
    def __init__(self, url, database):
        self.url, self._database = url, database
        self._seeded = sqlite3.connect(":memory:")
        database.backup(self._seeded)

    def query(self, sql):
        return self._database.execute(sql).fetchall()

    def reset(self):
        self._seeded.backup(self._database)

    def close(self):
        self._seeded.close()
        self._database.close()


@contextlib.contextmanager
def served_shop(language, file, log=None):
    with subprocess.Popen(
        [sys.executable, _SERVE, "0", language, file], stdout=subprocess.PIPE, stderr=log, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[0]
            with contextlib.closing(Shop(url, sqlite3.connect(file))) as shop:
                yield shop
        finally:
            server.kill()
