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
