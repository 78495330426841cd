import os
import re
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

from support.homes import furnish
from support.office import PASSWORD, SITE_FILE
from support.sessions import PATIENT
from surefoot.api import delegate
from surefoot.flows.planning import plan_run
from surefoot.flows.starting import start_resume, start_run
from surefoot.journal.journal import Journal
from surefoot.vocabulary.errors import Invalid


@pytest.fixture
def write_flow(tmp_path):
    def write(content, name="flow.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def plan(write_flow):
    return lambda content, inputs=None, **settings: plan_run(write_flow(content), inputs or {}, settings)


@pytest.fixture
def steps(plan):
    """The steps as the executor would get them, if earlier steps had given these outputs."""

    def resolve(content, inputs=None, **outputs):
        made = plan(content, inputs)
        return [step.resolve(made.inputs | outputs, made.secrets) for step in made.flow.steps]

    return resolve


@pytest.fixture
def problem(plan, tmp_path):
    """The message that refuses a flow, from the line number on."""

    def refuse(content, inputs=None, **settings):
        with pytest.raises(Invalid) as refusal:
            plan(content, inputs, **settings)
        return str(refusal.value).removeprefix(f"{tmp_path / 'flow.yaml'}:").strip()

    return refuse


class Runner:
    """Runs and resumes flows in the warm browser. A flow's text can use $SITE and $OFFICE."""

    def __init__(self, warm, lender, write_flow, addresses):
        self._lender = lender
        self._warm, self._write, self._addresses = warm, write_flow, addresses
        self.watcher = None

    def write(self, text, name="flow.yaml"):
        for placeholder, address in self._addresses.items():
            text = text.replace(placeholder, address)
        return self._write(text, name)

    def __call__(self, text, inputs=None, *, again=False, each=None, **settings):
        furnish(Path(os.environ["SUREFOOT_HOME"]))
        settings = {"timeout": None if re.search("(?m)^timeout:", textwrap.dedent(text)) else PATIENT, **settings}
        return self.start(start_run(self.write(text), inputs or {}, settings, each=each, again=again))

    def resume(self, inputs=None, *, run="last", skip_rows=(), file=None, **settings):
        return self.start(start_resume(run, inputs or {}, settings, skip_rows=skip_rows, file=file))

    def start(self, start):
        return self._warm.loop.finish(start.job(self.watcher, delegate, self._warm.chromium, self._lender).run())


@pytest.fixture
def run(warm_browser, shared_tab, write_flow, site, office):
    return Runner(
        warm_browser, shared_tab, write_flow, {"$SITE": site.url, "$OTHER": site.other, "$OFFICE": office.url}
    )


@pytest.fixture
def shop(run, monkeypatch):
    """Writes shop.yaml, the site file of `office`, with these further keys."""
    monkeypatch.setenv("SUREFOOT_INPUT_SHOP_PASSWORD", PASSWORD)

    def write(more=""):
        run.write(SITE_FILE + textwrap.dedent(more), "shop.yaml")

    write()
    return write


@pytest.fixture
def journal(home):
    with closing(Journal(home)) as opened:
        yield opened
