import contextlib
import subprocess
import sys

import psutil
import pytest

from support.processes import wait_until, wait_until_gone
from support.sessions import headless_shell
from surefoot.browser.chromium import Chromium
from surefoot.vocabulary.settings import Settings


@pytest.fixture(scope="module")
async def chromium():
    chromium = await Chromium.start(Settings.load())
    yield chromium
    await chromium.close()


@pytest.fixture(scope="module")
async def shell():
    shell = await Chromium.start(Settings.load(browser=headless_shell()))
    yield shell
    await shell.close()


@pytest.fixture
async def visit(chromium):
    """Opens an address in a new context with the given settings, and gives the context and the page."""
    async with _visiting(chromium) as visit:
        yield visit


@pytest.fixture
async def visit_in_shell(shell):
    """At half the cost, for what only a page's `fetch` and the network stack take part in."""
    async with _visiting(shell) as visit:
        yield visit


@contextlib.asynccontextmanager
async def _visiting(chromium):
    contexts = []

    async def visit(url="about:blank", **settings):
        contexts.append(await chromium.new_context(Settings.load(insecure=True, **settings)))
        page = await contexts[-1].new_page()
        await page.goto(url)
        return contexts[-1], page

    yield visit
    for context in contexts:
        await context.close()


@pytest.fixture(scope="session")
def program():
    """The browser that Surefoot would start."""
    return subprocess.check_output([sys.executable, "-m", "surefoot.browser"], text=True).strip()


@pytest.fixture(scope="module")
def cdp(program, tmp_path_factory):
    """The debugging address of a browser that a user started."""
    profile = tmp_path_factory.mktemp("profile")
    switches = ["--headless", "--no-sandbox", "--no-first-run", "--remote-debugging-port=0", "--password-store=basic"]
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    command = [program, *switches, *offline, "--no-proxy-server", f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as browser:
        try:
            address = profile / "DevToolsActivePort"
            wait_until(lambda: address.exists() and "\n" in address.read_text())
            yield f"http://127.0.0.1:{address.read_text().split()[0]}"
        finally:
            children = psutil.Process(browser.pid).children(recursive=True)
            browser.kill()
    wait_until_gone(children)
