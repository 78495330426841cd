import gc
import os
import signal

import pytest
from hypothesis.internal.conjecture import providers

from support.homes import furnish
from support.keeping import Keeper
from support.office import Office
from support.providers import Provider
from support.sessions import KITS, WarmBrowser, WarmSession, headless_shell
from support.site import Site, tls_context

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These folders' `session` is in a tab that is kept from test to test; see support/keeping.py.
KEEPING = ("core", "tables", "widgets")
# Files of a few long tests go first, and quick ones last, so that the workers end together.
FIRST = ("cli", "django_admin", "service", "console", "recording", "mcp", "browser", "widgets", "flows")
LAST = ("journal", "models", "demo", "data", "vocabulary")


def pytest_configure(config):
    config.addinivalue_line("markers", "fresh: each run and session needs a context of its own, and not the kept tab")


def pytest_collection_modifyitems(items):
    ranks = {name: rank for rank, name in enumerate((*FIRST, None, *LAST))}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, ranks[None]))


def pytest_collection_finish():
    """All that is loaded by now stays, so the garbage collector need not walk it again and again."""
    gc.freeze()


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


@pytest.fixture(scope="session", autouse=True)
def compiled_driver(tmp_path_factory):
    """Node.js would compile Playwright's driver at each start."""
    os.environ.setdefault("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("node")))


@pytest.fixture
def quick_start(home, monkeypatch):
    """For a test whose runs start a browser of their own: the headless shell, and a journal that is made already."""
    furnish(home)
    if shell := headless_shell():
        monkeypatch.setenv("SUREFOOT_BROWSER", shell)


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def office():
    with Office() as office:
        yield office


@pytest.fixture
def provider(request):
    with Provider(getattr(request, "param", "openai")) as provider:
        yield provider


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
def new_session(request, warm_browser, keeper):
    """In a fresh context; but the agent's tests get the kept tab, as those of flows do from `run`."""
    if request.path.parent.name == "agent" and not request.node.get_closest_marker("fresh"):
        return keeper.session
    return lambda **options: WarmSession(warm_browser, **options)


@pytest.fixture(scope="session")
def keeper(warm_browser):
    return Keeper(warm_browser)


@pytest.fixture(scope="session")
def kit_site():
    """One address for each UI kit, so that the kept tab compiles it once."""
    with Site() as site:
        site.mount("npm", KITS)
        site.caching = "max-age=86400"
        yield site


@pytest.fixture
def session(request, site, new_session):
    if request.path.parent.name in KEEPING:
        site.scripts_from = request.getfixturevalue("kit_site").url
        new_session = request.getfixturevalue("keeper").session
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
