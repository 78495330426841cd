from contextlib import ExitStack, closing

import pytest

from surefoot.journal.journal import Journal
from surefoot.vocabulary.results import RunResult
from surefoot.vocabulary.secrets import Secrets


@pytest.fixture
def place(tmp_path):
    return tmp_path / "a journal 100% #?"


@pytest.fixture
def journal(place):
    with closing(Journal(place)) as opened:
        yield opened


@pytest.fixture
def begin(journal):
    with ExitStack() as stack:

        def begin_run(name="Pay", inputs=None, secrets=(), **options):
            inputs = {"invoice": "7"} if inputs is None else inputs
            record = journal.begin(name=name, inputs=inputs, secrets=Secrets(secrets), **options)
            stack.callback(record.finish, RunResult(status="failed", run=record.id))
            return record

        yield begin_run
