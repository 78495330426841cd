import gc
import os
import signal

import pytest
from hypothesis.internal.conjecture import providers

from support.homes import furnish
from support.office import Office
from support.providers import Provider
from support.sessions import KITS, WarmBrowser, headless_shell
from support.shared_tab import SharedTab
from support.site import Site, tls_context

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

_BROWSER_FIXTURES = {"warm_browser", "quick_start", "chromium", "shell", "program"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="the tests marked smoke, and quick ones with no browser")


def _cost(item):
    return 2 if item.get_closest_marker("slow") else int(not _BROWSER_FIXTURES.isdisjoint(item.fixturenames))


def pytest_collection_modifyitems(config, items):
    """Slow files go first and those with no browser last, so that the workers end together."""
    if config.getoption("quick"):
        left_out = {item for item in items if _cost(item) and not item.get_closest_marker("smoke")}
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]
    costs = {item.path: _cost(item) for item in sorted(items, key=_cost)}
    items.sort(key=lambda item: -costs[item.path])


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
def new_session(warm_browser):
    """In a fresh context."""
    return warm_browser.session


@pytest.fixture(scope="session")
def the_shared_tab(warm_browser):
    return SharedTab(warm_browser)


@pytest.fixture
def shared_tab(request, the_shared_tab):
    """None unless the test is marked `shared_tab`, and not `fresh`."""
    marks = {mark.name for mark in request.node.iter_markers()}
    return the_shared_tab if "shared_tab" in marks and "fresh" not in marks else None


@pytest.fixture(scope="session")
def kit_site():
    """One address for each UI kit, so that the shared tab compiles it once."""
    with Site() as site:
        site.mount("npm", KITS)
        site.caching = "max-age=86400"
        yield site


@pytest.fixture
def session(request, site, new_session, shared_tab):
    if shared_tab:
        site.scripts_from = request.getfixturevalue("kit_site").url
        new_session = shared_tab.session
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


@pytest.fixture
def system_proxy(monkeypatch):
    """Sets a proxy variable, in an environment that has no other."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return monkeypatch.setenv
