"""The console in a real browser, against `surefoot serve` and its worker."""

import signal

import pytest
from playwright.sync_api import expect, sync_playwright

from support.console import Api, ServeProcess
from support.console_pages import press
from support.office import Office
from support.providers import Provider
from support.sessions import headless_shell
from surefoot.browser.discovery import installed_browser
from surefoot.vocabulary.settings import Settings


@pytest.fixture(scope="module")
def model():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    """As a newcomer starts it: with no token and no flow."""
    home = tmp_path_factory.mktemp("serve")
    with ServeProcess(
        home / "log", SUREFOOT_HOME=str(home), SUREFOOT_INPUT_STAGE="production", **model.environment
    ) as server:
        server.home = home
        yield server
        server.send_signal(signal.SIGTERM)
        assert server.wait(90) == 0
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def sample(server, tab):
    """The flow that the printed link leads to, while the server still has none."""
    tab.goto(server.link())
    press(tab, "Try a sample")
    assert "token" not in tab.url
    expect(editor := tab.get_by_role("textbox", name="flow.yaml")).to_contain_text("human:")
    text = "\n".join(editor.locator(".cm-line").all_text_contents())
    tab.keyboard.press("Escape")
    return text


@pytest.fixture(scope="module")
def api(server, sample):
    url, _, token = server.link().partition("/#token=")
    with Api(url, token) as api:
        yield api


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=installed_browser(Settings.load(browser=headless_shell()).browser)
        )
        tab = browser.new_page(
            viewport={"width": 1100, "height": 800}, timezone_id="Asia/Shanghai", reduced_motion="reduce"
        )
        tab.set_default_timeout(60_000)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(str(error)))
        tab.on("dialog", lambda dialog: (tab.faults.append(dialog.message), dialog.dismiss()))
        # The browser also reports each refused request, which the page expects.
        tab.on("console", lambda it: it.type != "error" or "Failed to load" in it.text or tab.faults.append(it.text))
        yield tab
        browser.close()


@pytest.fixture
def page(tab):
    tab.faults.clear()
    yield tab
    assert tab.faults == []


@pytest.fixture
def office():
    with Office(needs_login=False) as office:
        yield office
