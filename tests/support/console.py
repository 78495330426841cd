"""The console's server on loopback, a client for it, and a journal with a past."""

import contextlib
import os
import re
import sys
import textwrap
import threading
from datetime import UTC, datetime, timedelta

import psutil
import requests
from sqlalchemy import insert

from support.processes import wait_until
from support.services import browser_environment
from support.sessions import PATIENT
from surefoot.console.access import Access
from surefoot.console.server import ConsoleServer
from surefoot.journal.tables import model_calls, runs, steps
from surefoot.listening import listen
from surefoot.service.options import Options
from surefoot.service.service import Service

TOKEN = "a-token-for-tests"


class Api(requests.Session):
    """Paths are below the server's root, and a request has the token unless it says otherwise."""

    def __init__(self, url, token=TOKEN):
        super().__init__()
        self.url, self.token, self.trust_env = url, token, False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, url, **terms):
        return super().request(method, self.url + url, **{"timeout": 90, **terms})

    def read(self, path, **query):
        return answer(self.get(path, params=query))

    def publish(self, name, text):
        text = f"name: {name}\ntimeout: {PATIENT}\n{textwrap.dedent(text)}"
        return answer(self.post("/api/flows", files={"files": ("flow.yaml", text)}))

    def start(self, flow, **request):
        return answer(self.post("/api/runs", json={"flow": flow, **request}), 201)["run"]

    def ended(self, run):
        return self.read(f"/api/runs/{run}", wait=60)

    def item(self, run, kind):
        """The run's item in the inbox, once it has one of that kind."""
        found = []

        def has_come():
            found[:] = [item for item in self.read("/api/inbox", run=run)["items"] if item["kind"] == kind]
            return found

        wait_until(has_come)
        return found[0]


def answer(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refusal(response, status):
    return answer(response, status)["error"]["message"]


@contextlib.contextmanager
def served(home, database=None, slots=0, **access):
    """In this process, with no worker unless it has slots. The client has the `service`."""
    with Service(Options(home=home, database=database, slots=slots)) as service, listen("127.0.0.1", 0) as listener:
        server = ConsoleServer(service, Access(TOKEN, **access))
        with Api(f"http://127.0.0.1:{listener.getsockname()[1]}") as api:
            api.service = service
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            try:
                yield api
            finally:
                server.should_exit = True
                thread.join()


class ServeProcess(psutil.Popen):
    """`surefoot serve`, with what it prints in `log`."""

    def __init__(self, log, *flags, **environment):
        self.log = log
        own = {name: it for name, it in os.environ.items() if not name.startswith("SUREFOOT_") or "BROWSER" in name}
        with log.open("w") as stream:
            command = [sys.executable, "-m", "surefoot.cli", "serve", "--port", "0", *flags]
            super().__init__(command, env=own | browser_environment() | environment, stdout=stream, stderr=stream)

    def link(self):
        """The one that it prints, once it does."""
        wait_until(lambda: re.search(r"is at \S+\s", self.log.read_text()) or self.poll() is not None, 120)
        assert self.poll() is None, self.log.read_text()
        return re.search(r"is at (\S+)", self.log.read_text())[1]

    def __exit__(self, *_):
        if self.poll() is None:
            for process in [*self.children(recursive=True), self]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        return super().__exit__(None, None, None)


class Past:
    """Runs that never took place, written as the journal writes them, for what only reads."""

    def __init__(self):
        self.now = datetime.now(UTC)
        self._rows = {runs: [], steps: [], model_calls: []}

    def run(self, run, name="Refund", *, ago=timedelta(0), seconds=1, status="ok", error=None, outputs=None, **columns):
        """`error` is a reason and a message."""
        reason, message = error or (None, None)
        result = {"status": status, "run": run, "outputs": outputs or {}}
        result |= {"error": {"reason": reason, "message": message}} if error else {}
        start = self.now - ago
        times = {"started_at": start, "ended_at": start + timedelta(seconds=seconds), "changed_at": start}
        row = {"id": run, "name": name, "inputs": {}, "again": False, "status": status, "reason": reason}
        self._rows[runs].append(dict.fromkeys(runs.c.keys()) | row | times | {"result": result} | columns)
        return run

    def step(self, run, number, step, *, page=None, screenshot=None, **result):
        result = {"status": "ok", "number": number, "step": step, **result}
        kept = {"view": page, "screenshot": screenshot, "ended_at": self.now}
        self._rows[steps].append({"run": run, "number": number, "arguments": {}, "result": result, **kept})

    def call(self, run, *, cost, prompt="decide", prompt_version="1", model="small", step=1, text="Which?"):
        row = {"run": run, "step": step, "prompt": prompt, "prompt_version": prompt_version, "model": model}
        spent = {"input_tokens": 420, "output_tokens": 9, "cost": cost, "seconds": 0.4, "ended_at": self.now}
        self._rows[model_calls].append(row | spent | {"input": text, "output": text})

    def write(self, database):
        with database.writing() as connection:
            for table, rows in self._rows.items():
                if rows:
                    connection.execute(insert(table), rows)
