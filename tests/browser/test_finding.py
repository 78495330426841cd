import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.browser.discovery import installed_browser
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


def script(path, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def bare(tmp_path, monkeypatch, site):
    """A machine with no browser, whose downloads come from `site`."""
    if installed_browser(None) and sys.platform != "linux":
        pytest.skip("only on Linux does an empty PATH hide the installed browser")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "fetched"))
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SUREFOOT_BROWSER", raising=False)
    return tmp_path


def run_module(*arguments):
    return subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True, check=False)


def test_chrome_comes_before_edge_before_chromium(bare):
    assert installed_browser(None) is None
    for name in ("chromium", "microsoft-edge", "google-chrome"):
        assert script(bare / name) == installed_browser(None)


def test_a_snap_is_passed_over(bare):
    script(bare / "chromium-browser", 'exec /snap/bin/chromium "$@"')
    assert installed_browser(None) is None


def test_the_usual_places_of_macos_and_windows_are_searched(bare, monkeypatch):
    monkeypatch.setenv("HOME", str(bare))
    monkeypatch.setenv("LOCALAPPDATA", str(bare))
    on_mac = script(bare / "Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge")
    on_windows = script(bare / "Google/Chrome/Application/chrome.exe")
    assert installed_browser(None, "darwin") == on_mac
    assert installed_browser(None, "win32") == on_windows
    assert installed_browser(on_mac.parents[2]) == on_mac


def test_a_chosen_browser_may_be_a_command(bare):
    script(bare / "chromium")
    assert script(bare / "brave") == installed_browser(Path("brave"))


@pytest.mark.parametrize(("name", "problem"), [("missing", "does not exist"), (".", "is not a program")])
async def test_a_wrong_choice_is_named(tmp_path, name, problem):
    with pytest.raises(BrowserUnavailable, match=f"{problem}; correct the browser setting"):
        await Chromium.start(Settings.load(browser=tmp_path / name))


@pytest.mark.parametrize(
    ("complaint", "advice"),
    [
        ("No usable sandbox!", "its sandbox needs user namespaces"),
        ("chrome: error while loading shared libraries: libnss3.so: no", "needs libnss3.so; run: .* install-deps"),
        ("Out of cheese", "would not start: Out of cheese; name a working"),
    ],
)
async def test_a_browser_that_will_not_start_is_explained(tmp_path, complaint, advice):
    broken = script(tmp_path / "chrome", f"echo '{complaint}' >&2; sleep 1; exit 1")
    with pytest.raises(BrowserUnavailable, match=advice):
        await Chromium.start(Settings.load(browser=broken))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
async def test_headed_without_a_display_is_explained(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(BrowserUnavailable, match="no display for a headed browser"):
        await Chromium.start(Settings.load(headed=True))


@pytest.mark.parametrize(("user", "sandboxed"), [(0, False), (1000, True)])
async def test_the_sandbox_is_on_unless_root(tmp_path, monkeypatch, user, sandboxed):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with pytest.raises(BrowserUnavailable):
        await Chromium.start(Settings.load(browser=script(tmp_path / "chrome", 'echo "$@" > "$0.switches"')))
    assert ("--no-sandbox" not in (tmp_path / "chrome.switches").read_text()) == sandboxed


async def test_a_failed_fetch_gives_the_one_command_to_run(bare, capfd):
    with pytest.raises(BrowserUnavailable, match=r"fetching one failed \(.*404.*\); run: .* playwright install"):
        await Chromium.start(Settings.load())
    assert "Fetching Playwright's Chromium" in capfd.readouterr().err


def test_playwrights_chromium_is_fetched_once(bare, site):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for folder in ("chrome-linux", "chrome-linux64", "chrome-linux-arm64"):
            files.writestr(f"{folder}/chrome", "#!/bin/sh\n")
        files.writestr("ffmpeg-linux", "")
    plan = run_module("playwright", "install", "--dry-run", "--no-shell", "chromium").stdout
    for url in re.findall(r"http://\S+", plan):
        site.file(urlsplit(url).path, archive.getvalue())
    first, second = run_module("surefoot.browser"), run_module("surefoot.browser")
    assert "Fetching" in first.stderr
    assert Path(first.stdout.strip()).is_relative_to(bare / "fetched")
    assert (second.stdout, second.stderr) == (first.stdout, "")
