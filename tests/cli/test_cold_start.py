"""What a fresh process loads, and when. The times themselves are measured by benchmarks/speed."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

WATCHED = """
import gc, json, os, sys, psutil
def loaded():
    return sorted({name.partition(".")[0] for name in sys.modules})
at_spawn = []
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and at_spawn.append(loaded()))
def state():
    return gc.isenabled(), gc.get_threshold(), dict(os.environ)
before = state()
%s
left = [child.name() for child in psutil.Process().children()]
print(json.dumps({"at_spawn": at_spawn, "at_end": loaded(), "left": left, "unchanged": state() == before}))
"""
SESSION = """
import contextlib, surefoot
with contextlib.suppress(surefoot.Invalid), surefoot.Session(browser="absent"):
    pass
"""
RUN = """
from surefoot.cli import _run
_run(["run", "flow.yaml", "--browser", "absent", "--json"])
"""


@pytest.mark.parametrize(
    ("code", "unneeded"),
    [(SESSION, {"alembic", "jinja2", "ruamel", "python_socks"}), (RUN, {"alembic", "rich", "python_socks"})],
    ids=["session", "run"],
)
def test_the_driver_starts_before_the_journal_loads_and_ends_if_unused(code, unneeded, flow, tmp_path, home):
    flow("{name: Look, steps: [open: about:blank]}")
    out = subprocess.check_output([sys.executable, "-W", "error", "-c", WATCHED % code], cwd=tmp_path, text=True)
    seen = json.loads(out.splitlines()[-1])
    (at_spawn,) = seen["at_spawn"]
    assert "sqlalchemy" not in at_spawn
    assert (home / "journal.sqlite").exists()
    assert (unneeded & set(seen["at_end"]), seen["left"], seen["unchanged"]) == (set(), [], True)


def test_only_the_command_that_is_named_is_loaded():
    code = "import sys; from surefoot.cli import _run; _run(['show', '--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith("surefoot.cli.commands.")] == ["surefoot.cli.commands.show"]
    assert {"playwright", "sqlalchemy", "jinja2"}.isdisjoint(loaded)


@pytest.mark.parametrize("arguments", [["look"], ["act", "click: Save"]], ids=["look", "act"])
def test_a_plain_shell_command_does_not_load_the_parser(surefoot, arguments):
    done = surefoot("browser", *arguments, PYTHONPROFILEIMPORTTIME="1")
    assert (done.code, "no browser is open" in done.err, "typer" in done.err) == (2, True, False)


@pytest.mark.parametrize("text", ["steps: [open: about:blank]", "steps: [opn: about:blank]"], ids=["run", "invalid"])
def test_a_command_leaves_no_process_behind(text, flow, tmp_path):
    flow(text)
    code = WATCHED % "from surefoot.cli import _run; _run(['run', 'flow.yaml', '--json'])"
    result, seen = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).splitlines()
    assert (json.loads(result)["status"], json.loads(seen)["left"]) == ("ok" if "open" in text else "invalid", [])


def test_a_browser_that_started_ahead_is_closed_if_the_run_is_refused(site, flow, tmp_path):
    url = site.page("<form method=post action=/reply?status=500><button>Pay</button></form>")
    flow(f"{{name: Pay, steps: [open: '{url}', click: Pay]}}")
    code = WATCHED % "from surefoot.cli import _run; _run(['run', 'flow.yaml', '--json'])"
    for _ in range(2):
        result, seen = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).splitlines()
        assert (json.loads(result)["status"], json.loads(seen)["left"]) == ("unknown", [])
    assert [request.method for request in site.requests].count("POST") == 1
