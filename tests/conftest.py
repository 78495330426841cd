import os
import signal

import pytest
from hypothesis.internal.conjecture import providers

from support.office import Office
from support.sessions import KITS, WarmBrowser, WarmSession
from support.site import Site, tls_context

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def seeded_examples(monkeypatch):
    """Hypothesis also draws constants from whatever modules are loaded, which depends on the tests that ran before."""
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test's own SUREFOOT_HOME, with none of the developer's settings but the choice of browser."""
    for name in list(os.environ):
        if name.startswith("SUREFOOT_") and name != "SUREFOOT_BROWSER":
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SUREFOOT_HOME", str(folder))
    return folder


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def office():
    with Office() as office:
        yield office


@pytest.fixture
def secure_site():
    """Like `site`, over HTTPS with a certificate that needs the `insecure` setting."""
    with Site(tls_context()) as site:
        yield site


@pytest.fixture(scope="session")
def anyio_backend():
    """Runs tests marked `anyio` on asyncio, and lets their fixtures last longer than one test."""
    return "asyncio"


@pytest.fixture(scope="session")
def warm_browser():
    warm = WarmBrowser()
    yield warm
    warm.close()


@pytest.fixture
def new_session(warm_browser):
    return lambda **options: WarmSession(warm_browser, **options)


@pytest.fixture
def session(site, new_session):
    with new_session() as session:
        yield session


@pytest.fixture
def visit(site, session):
    """Opens some HTML, which can load UI kits from /npm/, and gives the session."""
    site.mount("npm", KITS)

    def open_page(html):
        session.open(site.page(html))
        return session

    return open_page
