import pytest

from support.postgres import Postgres
from support.services import Client
from surefoot.service.options import Options
from surefoot.service.service import Service


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def idle(home):
    """A service with no worker."""
    with Service(Options(home=home, slots=0)) as service:
        yield Client(service, {"$SITE": "http://127.0.0.1:9"})


@pytest.fixture(params=["sqlite", "postgresql"])
def anywhere(request, monkeypatch):
    """The same, on each kind of database."""
    if request.param == "postgresql":
        monkeypatch.setenv("SUREFOOT_DATABASE", request.getfixturevalue("postgres").new_database())
    return request.getfixturevalue("idle")
