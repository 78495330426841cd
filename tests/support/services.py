"""Driving the service as the HTTP API does, with workers in this process or in their own."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import textwrap

import psutil
from sqlalchemy import select

from support.processes import wait_until
from support.sessions import PATIENT, headless_shell
from surefoot.journal.service_tables import run_events
from surefoot.journal.tables import runs
from surefoot.service.requests import RunRequest

PAY_PAGE = "<title>Pay</title><button onclick=\"record('pay'); out.textContent = 'Paid'\">Pay</button><p id=out>"
PAYING = "- {click: Pay, irreversible: true, expect: Paid}"


def stored_anywhere(service, text):
    files = (path for path in service.database.home.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


def hooks(site):
    return [json.loads(request.body) for request in site.requests if request.path.startswith("/reply?event=hook")]


def hook(site):
    return f"json://127.0.0.1:{site.port}/reply?-event=hook"


def browser_environment():
    return {"SUREFOOT_BROWSER": shell} if (shell := headless_shell()) else {}


class Client:
    """A flow's text can use the keys of `addresses`, such as $SITE."""

    def __init__(self, service, addresses=None):
        self.service, self._addresses = service, addresses or {}

    def publish(self, text, name, files=None):
        """Gives the name. A flow is patient unless it sets a timeout."""
        text = textwrap.dedent(text)
        text = f"name: {name}\n" + ("" if "\ntimeout:" in text else f"timeout: {PATIENT}\n") + text
        contents = {"flow.yaml": text, **(files or {})}
        for placeholder, address in self._addresses.items():
            contents = {path: content.replace(placeholder, address) for path, content in contents.items()}
        return self.service.flows.publish({path: it.encode() for path, it in contents.items()}, "flow.yaml").name

    def submit(self, flow, inputs=None, **terms):
        return self.service.runs.submit(RunRequest(flow=flow, inputs=inputs or {}, **terms)).id

    def row(self, run):
        with self.service.database.reading() as connection:
            return connection.execute(select(runs).where(runs.c.id == run)).one()

    def ended(self, run):
        wait_until(lambda: self.row(run).status not in ("queued", "running"), 120)
        return self.service.journal.details(run)

    def events(self, run):
        with self.service.database.reading() as connection:
            return connection.execute(select(run_events).where(run_events.c.run == run).order_by(run_events.c.id)).all()

    def item(self, run, *, is_live=None):
        """The run's item in the inbox, once it has one."""
        found = []

        def has_come():
            found[:] = [item for item in self.service.inbox.open(run) if is_live in (None, item.is_live)]
            return found

        wait_until(has_come)
        return found[0]


class WorkerProcess(psutil.Popen):
    """`surefoot worker`, with its log in `log`. `inside` is a command that it is run by."""

    def __init__(self, log, *flags, inside=(), **environment):
        self.log = log
        with log.open("w") as stream:
            command = [*inside, sys.executable, "-m", "surefoot.cli", "worker", *flags]
            environment = os.environ | browser_environment() | environment
            super().__init__(command, env=environment, stdout=stream, stderr=subprocess.STDOUT)

    def ready(self):
        """Gives its id."""
        wait_until(lambda: " is ready" in self.log.read_text() or self.poll() is not None, 120)
        assert " is ready" in self.log.read_text(), self.log.read_text()
        return self.log.read_text().partition(" is ready")[0].split()[-1]

    def __exit__(self, *_):
        if self.poll() is None:
            family = [*self.children(recursive=True), self]
            self.send_signal(signal.SIGCONT)
            for process in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.wait()
        return super().__exit__(None, None, None)
