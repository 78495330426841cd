"""In a process of its own: synchronous Playwright takes over the thread, and work that starts a task there never ends."""

import subprocess
import sys

import pytest

from support.sessions import headless_shell
from surefoot.browser.discovery import installed_browser
from surefoot.vocabulary.settings import Settings

pytestmark = pytest.mark.slow

SCRIPT = """
import sys
import surefoot
from playwright.sync_api import sync_playwright

with sync_playwright() as driver:
    page = driver.chromium.launch(executable_path=sys.argv[1]).new_page()
    page.set_content("<button>Pay</button><iframe srcdoc='<p>Terms'></iframe>")
    pay = page.get_by_role("button")
    print(surefoot.verdict(pay).rule, surefoot.capture(page, "captures", target=pay)["page"])
"""


def test_a_verdict_and_a_capture_come_back_under_synchronous_playwright(tmp_path):
    browser = headless_shell() or installed_browser(Settings.load().browser)
    command = [sys.executable, "-c", SCRIPT, str(browser)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.stdout.split() == ["hit", "moment-1.json"], done.stderr
    assert (tmp_path / "captures/moment-1.png").exists()
