"""Where a Chrome, Edge or Chromium is."""

import asyncio
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.async_api import Playwright, async_playwright

from surefoot.vocabulary.errors import Invalid

_COMMANDS = (
    *("google-chrome-stable", "google-chrome"),
    *("microsoft-edge-stable", "microsoft-edge"),
    *("chromium", "chromium-browser"),
)
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


class BrowserUnavailable(Invalid):
    """No browser was found, it would not start, or it cannot be attached to."""


class NoDisplay(BrowserUnavailable):
    """A headed browser has no screen to show its window on."""


def installed_browser(chosen: Path | None, platform: str = sys.platform) -> Path | None:
    """The chosen browser, else the first one installed."""
    if chosen is None:
        return next((path for path in _usual_places(platform) if path.is_file() and not _is_snap(path)), None)
    chosen = chosen.expanduser()
    if chosen.suffix == ".app":
        chosen = chosen / "Contents/MacOS" / chosen.stem
    if found := shutil.which(chosen) or shutil.which(chosen.absolute()):
        return Path(found)
    problem = "is not a program" if chosen.exists() else "does not exist"
    raise BrowserUnavailable(
        f'the browser "{chosen}" {problem}; correct the browser setting (SUREFOOT_BROWSER), or remove it'
    )


async def fetched_browser(playwright: Playwright) -> Path:
    """Playwright's own Chromium, which is downloaded if it is not there yet."""
    path = Path(playwright.chromium.executable_path)
    if await asyncio.to_thread(path.is_file):
        return path
    print("No Chrome, Edge or Chromium is installed. Fetching Playwright's Chromium, once...", file=sys.stderr)
    fetch = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    try:
        log, _ = await fetch.communicate()
    finally:
        if fetch.returncode is None:
            fetch.kill()
            await fetch.wait()
    if await asyncio.to_thread(path.is_file):
        return path
    errors = (line.removeprefix("Error: ") for line in log.decode(errors="replace").splitlines() if "Error: " in line)
    raise BrowserUnavailable(
        f"no Chrome, Edge or Chromium is installed, and fetching one failed ({next(errors, 'no reason given')}); "
        f"run: {install_command()}"
    )


def browser_to_start(chosen: Path | None) -> Path:
    """The program that a run would start, for callers with no event loop."""

    async def fetched() -> Path:
        async with async_playwright() as playwright:
            return await fetched_browser(playwright)

    return installed_browser(chosen) or asyncio.run(fetched())


def install_command() -> str:
    """The one command that gives this machine a browser."""
    if shutil.which("winget"):
        return "winget install Google.Chrome"
    # Ubuntu has apt too, but its Chromium is a snap.
    if shutil.which("apt-get") and not Path("/etc/dpkg/origins/ubuntu").exists():
        return "sudo apt-get install chromium"
    return playwright_command("install --with-deps --no-shell chromium")


def playwright_command(arguments: str) -> str:
    return f"{shlex.quote(sys.executable)} -m playwright {arguments}"


def _usual_places(platform: str) -> Iterator[Path]:
    if platform == "darwin":
        for app in _MAC_APPS:
            for folder in (Path("/Applications"), Path.home() / "Applications"):
                yield folder / f"{app}.app/Contents/MacOS/{app}"
    if platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
        yield from (Path(root, program) for program in _WINDOWS_PROGRAMS for root in roots if root)
    yield from (Path(found) for command in _COMMANDS if (found := shutil.which(command)))


def _is_snap(path: Path) -> bool:
    """A snap has a /tmp of its own, so its downloads would never reach us."""
    if path.resolve().name == "snap":
        return True
    with path.open("rb") as program:
        return b"/snap/bin/" in program.read(4096)
