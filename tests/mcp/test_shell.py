"""`surefoot browser`, each command a process of its own."""

import json
import os
import stat
import subprocess
import sys
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import psutil
import pytest

from support.processes import wait_until, wait_until_gone

pytestmark = pytest.mark.slow


@pytest.fixture
def browser(command, tmp_path, quick_start):
    def run(*arguments, code=0, stdin=b""):
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        done = subprocess.run(
            [*command, "browser", *arguments], input=stdin, capture_output=True, cwd=tmp_path, env=environment
        )
        said = (done.stdout + done.stderr).decode()
        assert done.returncode == code, said
        assert "Warning" not in said
        return said

    yield run
    run("close")


def daemon_of(home):
    def is_daemon(process):
        return "surefoot.mcp.daemon" in (process.info["cmdline"] or ()) and process.environ().get(
            "SUREFOOT_HOME"
        ) == str(home)

    return next(filter(is_daemon, psutil.process_iter(["cmdline"])))


def test_the_browser_stays_open_between_commands_for_its_owner_alone(site, shop, browser, home, tmp_path):
    assert "no browser is open" in browser("look", code=2)
    ref = browser("open", shop, "--yes").split('"Order" ')[1].split()[0]
    address_file = home / "browsers" / "default.json"
    address = json.loads(address_file.read_text())["address"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (address_file, Path(address).parent)] == [0o600, 0o700]
    with pytest.raises(AuthenticationError):
        Client(address, authkey=b"a guess")
    assert "other flags" in browser("open", shop, "--site", "*", code=2)
    browser("act", f"{{fill: {ref}, value: 007 号}}", "click: Search")
    assert "State of 007 号: open" in browser("look", "--query", "state")
    browser("act", "-", stdin=b'[{"click": "Refund", "expect": "was sent"}]')
    assert site.events == ["refund 007 号 "]
    assert Path(browser("screenshot").strip()).read_bytes().startswith(b"\x89PNG")
    browser("save", "refund.yaml", "--input", "number=007 号")
    assert "{{ number }}" in (tmp_path / "refund.yaml").read_text(encoding="utf-8")
    daemon = daemon_of(home)
    family = [daemon, *daemon.children(recursive=True)]
    assert "ended ok" in browser("close")
    wait_until_gone(family)
    assert not Path(address).parent.exists()


def test_nothing_irreversible_is_sent_unasked_and_an_idle_browser_closes(site, browser, home):
    assert "needs_person" in browser("open", f"{site.url}/orders/7/delete", "--idle", "1s", code=3)
    wait_until(lambda: not (home / "browsers" / "default.json").exists())
    assert site.requests == []


def test_a_wrong_flag_is_explained_and_the_skill_is_shipped(browser):
    assert "is not a host" in browser("open", "about:blank", "--site", "http://a.test/", code=2)
    assert browser("skill").startswith("---\nname: surefoot")


def test_the_printed_entry_gives_a_client_this_shells_home(home):
    command = [sys.executable, "-m", "surefoot.cli", "mcp", "--yes", "--print-config"]
    entry = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["mcpServers"]["surefoot"]
    bare = {name: value for name, value in os.environ.items() if not name.startswith("SUREFOOT")}
    served = subprocess.run([entry["command"], *entry["args"]], env=bare, input=b"", capture_output=True)
    assert "--yes" in entry["args"]
    assert f"The home is {home}" in served.stderr.decode()
