import os
import signal

import psutil
import pytest

from support.processes import wait_until_gone

pytestmark = [pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals"), pytest.mark.slow]

PAGE = """<button onclick="record('clicked')">Wait</button>
<button onclick="fetch('/reply?event=paid', {method: 'POST'})">Pay</button>"""
WAITS = "timeout: 2m\nsteps:\n  - open: $SITE/\n  - {click: Wait, expect: Done}"
PAYS = "timeout: 2m\nsteps:\n  - open: $SITE/\n  - {click: Pay, expect: Paid, irreversible: true}"


@pytest.fixture
def running(start, fork, flow, site):
    """Starts a flow, and gives its process and all those below it once the server has seen the event."""

    def until(text, event, *, may_fork=False):
        site.page(PAGE)
        process = (fork if may_fork else start)("run", flow(text), "--json")
        site.wait_for(event)
        return process, psutil.Process(process.pid).children(recursive=True)

    return until


@pytest.mark.parametrize(
    "stop",
    [
        lambda pid: os.killpg(pid, signal.SIGINT),
        lambda pid: os.kill(pid, signal.SIGTERM),
        lambda pid: os.killpg(pid, signal.SIGTERM),
    ],
    ids=["ctrl-c", "sigterm", "sigterm-to-the-group"],
)
def test_a_stopped_run_ends_with_a_result_a_whole_journal_and_no_process(running, forked, stop):
    process, children = running(WAITS, "clicked")
    stop(process.pid)
    done = process.finish()
    error = done.json["error"]
    assert (done.code, error["reason"], error["step"], error["line"], done.err) == (1, "interrupted", 2, 4, "")
    journalled = forked("show", "last", "--json").json
    assert (journalled["error"], [step["result"]["status"] for step in journalled["steps"]]) == (
        error,
        ["ok", "failed"],
    )
    wait_until_gone(children)


def test_ctrl_c_during_an_irreversible_step_leaves_it_unknown(running):
    process, _ = running(PAYS, "paid")
    os.killpg(process.pid, signal.SIGINT)
    done = process.finish()
    assert (done.code, done.json["status"], done.json["error"]["reason"]) == (3, "unknown", "interrupted")


def test_a_killed_browser_ends_the_run_as_crashed(running, forked):
    process, children = running(WAITS, "clicked", may_fork=True)
    commands = {child: " ".join(child.cmdline()) for child in children}
    # The last, since a script that starts the browser has the same switches.
    mains = [child for child, line in commands.items() if "--remote-debugging-pipe" in line and "--type=" not in line]
    mains[-1].kill()
    done = process.finish()
    assert (done.code, done.json["error"]["reason"]) == (1, "crashed")
    assert len(forked("show", "last", "--json").json["steps"]) == 2
    wait_until_gone(children)


def test_after_a_killed_browser_the_next_row_gets_a_new_one(fork, flow, site, tmp_path):
    site.page(PAGE + "<p>Ready")
    (tmp_path / "rows.csv").write_text("sign\nNever\nReady\nReady\n")
    process = fork("run", flow(WAITS.replace("Done", "'{{ sign }}'")), "--each", tmp_path / "rows.csv", "--json")
    site.wait_for("clicked")
    commands = {child: " ".join(child.cmdline()) for child in psutil.Process(process.pid).children(recursive=True)}
    [child for child, line in commands.items() if "--remote-debugging-pipe" in line and "--type=" not in line][
        -1
    ].kill()
    assert [row["status"] for row in process.finish().json["rows"]] == ["failed", "ok", "ok"]


def test_an_interrupted_run_still_takes_its_final_steps(running):
    process, _ = running(WAITS + "\nfinally: [set: {ending: '{{ run.error }}'}]", "clicked", may_fork=True)
    os.kill(process.pid, signal.SIGTERM)
    done = process.finish().json
    assert (done["error"]["reason"], done["outputs"]) == ("interrupted", {"ending": "the run was interrupted"})


def test_after_sigkill_a_sent_step_is_sent_again_only_when_asked(running, forked, site):
    process, children = running(PAYS, "paid", may_fork=True)
    process.kill()
    process.wait()
    wait_until_gone(children)
    [killed] = forked("runs", "--json").json["runs"]
    assert killed["status"] == "unknown"

    requests = len(site.requests)
    rerun = forked("run", "flow.yaml", "--json")
    assert (rerun.code, rerun.json["status"], len(site.requests)) == (3, "unknown", requests)
    assert killed["run"] in rerun.json["error"]["message"]

    site.page("""<button onclick="record('paid'); note.textContent = 'Paid'">Pay</button><p id=note></p>""")
    assert (forked("run", "flow.yaml", "--again").code, site.events) == (0, ["paid", "paid"])
    assert "in doubt; overridden by run" in forked("show", killed["run"]).out
