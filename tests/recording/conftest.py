import pytest

from support.people import Studio
from support.sessions import KITS


@pytest.fixture
def studio(warm_browser, site, tmp_path):
    site.mount("npm", KITS)
    return Studio(warm_browser, tmp_path)
