import pytest

from support.canvases import SMALL
from support.sessions import WarmSession


@pytest.fixture
def new_session(warm_browser):
    return lambda **options: WarmSession(warm_browser, **{"viewport": SMALL, **options})
