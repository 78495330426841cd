"""`surefoot record` on an attached browser, and what happens to its file."""

import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

import surefoot
from support.sessions import headless_shell
from surefoot.browser.discovery import installed_browser
from surefoot.flows.flow import load_flow
from surefoot.recording.output import keep, place_for
from surefoot.recording.timeline import Timeline
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow


@pytest.fixture
def chrome(tmp_path):
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", f"--user-data-dir={tmp_path / 'profile'}"]
    command = [headless_shell() or installed_browser(None), *flags, "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        try:
            yield next(line for line in browser.stderr if "DevTools listening" in line).split()[-1]
        finally:
            browser.terminate()


def test_ctrl_c_keeps_a_fast_persons_steps_and_no_secret_or_other_tab(site, chrome, warm_browser, tmp_path, home):
    site.page("<h1>Signed in</h1><a href=/last>Reports</a>", "/in")
    site.page("<h1>All reports</h1><script>record('arrived')</script>", "/last")
    url = site.page(
        "<form action=/in><label>Password <input type=password name=pw></label><button>Log in</button></form>"
    )

    async def chore():
        async with async_playwright() as driver:
            own, page = sorted(
                (await driver.chromium.connect_over_cdp(chrome)).contexts[0].pages, key=lambda tab: tab.url
            )
            await own.goto(site.page("<button>Private</button>", "/own"))
            await own.click("button")
            await page.fill("input", "tr0ub4dor")
            await page.click("button")
            await page.click("a")
            await page.wait_for_url("**/last")

    command = [Path(sys.executable).with_name("surefoot"), "record", url, "--cdp", chrome, "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Recording.")
            warm_browser.loop.finish(chore())
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["flow"]) == (0, "recording.yaml")
    text = (tmp_path / "recording.yaml").read_text()
    steps = [line.strip() for line in text.splitlines() if line.startswith("  - ")]
    assert steps == [f"- open: {url}", "- fill: Password", "- click: Log in", "- click: Reports"]
    assert "tr0ub4dor" in site.requests[-1].headers["Referer"] + "".join(each.path for each in site.requests)
    assert "tr0ub4dor" not in text + out + err
    assert list(home.iterdir()) == []


def test_a_file_is_never_replaced_and_a_recording_is_never_lost(tmp_path):
    timeline = Timeline()
    timeline.begin(1, "open", "https://shop.example.com/")
    mine = tmp_path / "mine.yaml"
    mine.write_text("mine")
    with pytest.raises(Invalid, match="exists already"):
        place_for(mine, {})
    with pytest.raises(Invalid, match="cannot be written"):
        place_for(mine / "inner.yaml", {})
    with pytest.raises(Invalid, match="cannot name an input"):
        place_for(tmp_path / "new.yaml", {"not a name": "x"})
    beside, spare = (keep(timeline, path, {}, tmp_path / "spare") for path in (mine, mine / "inner.yaml"))
    assert (beside.path, spare.path) == (tmp_path / "mine (2).yaml", tmp_path / "spare/inner.yaml")
    assert "open: https://shop.example.com/" in beside.path.read_text()
    assert spare.path.read_text() == spare.text
    assert mine.read_text() == "mine"


def test_a_killed_recording_keeps_its_steps_with_the_write_marked(site, chrome, warm_browser, tmp_path):
    url = site.page("""<button onclick="fetch('/search', {method: 'POST'}); out.textContent = 'Nine'">Count</button>
        <button onclick="fetch('/reply?event=kept', {method: 'POST'})">Keep</button><p id=out>""")
    site.file("search", "[]")
    flow = tmp_path / "recording.yaml"

    async def chore():
        async with async_playwright() as driver:
            page = max((await driver.chromium.connect_over_cdp(chrome)).contexts[0].pages, key=lambda tab: tab.url)
            await page.click("text=Count")
            await page.click("text=Keep")
            async with asyncio.timeout(30):
                while not (flow.exists() and "irreversible" in flow.read_text()):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)

    command = [sys.executable, "-m", "surefoot.cli", "record", url, "--cdp", chrome]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith("Recording.")
            warm_browser.loop.finish(chore())
        finally:
            process.kill()
    assert [step.is_irreversible for step in load_flow(flow).steps] == [False, False, True]
    assert surefoot.run(flow).status == "ok"
    assert site.events == ["kept", "kept"]
