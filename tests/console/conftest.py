import pytest

from support.console import served


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    """One server with no worker for a whole module, so each test names its own flows and runs."""
    with served(tmp_path_factory.mktemp("served")) as api:
        yield api
