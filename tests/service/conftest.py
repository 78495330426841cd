import pytest

from support.postgres import Postgres
from support.services import Client, browser_environment
from surefoot.service.options import Options
from surefoot.service.service import Service


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """With one worker on SQLite, as `surefoot serve` has it."""
    with pytest.MonkeyPatch.context() as patch:
        for name, value in browser_environment().items():
            patch.setenv(name, value)
        patch.delenv("SUREFOOT_DATABASE", raising=False)
        with Service(Options(home=tmp_path_factory.mktemp("a home 100% #?"), slots=1, drain=5)) as service:
            yield service


@pytest.fixture
def client(service, site, office):
    return Client(service, {"$SITE": site.url, "$OTHER": site.other, "$OFFICE": office.url})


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
