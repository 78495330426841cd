import pytest

from support.canvases import SMALL


@pytest.fixture
def new_session(warm_browser):
    return lambda **options: warm_browser.session(**{"viewport": SMALL, **options})
