import asyncio
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import surefoot
from surefoot.journal.journal import Journal

pytestmark = pytest.mark.usefixtures("quick_start")


def last_run(home):
    with closing(Journal(home)) as journal:
        return journal.details("last")


def test_later_steps_use_earlier_outputs_and_files_are_beside_the_flow(site, write_flow, tmp_path):
    (tmp_path / "note.txt").write_text("hello")
    url = site.page("""<p role=status>{{ 7 * 7 }}</p>
        <label>Code <input onchange="record(this.value)"></label>
        <label>Note <input type=file onchange="record(this.files[0].name)"></label>
        <a href="/reply?body=a,b&attach=orders.csv">Export</a>""")
    flow = write_flow("""
        inputs: {site: {}}
        steps:
          - open: "{{ site }}"
          - {read: {role: status}, as: code}
          - {fill: Code, value: "is {{ code }}"}
          - {upload: Note, file: note.txt}
          - {download: Export, as: export}
    """)
    result = surefoot.run(flow, {"site": url})
    assert (result.error, site.events) == (None, ["is {{ 7 * 7 }}", "note.txt"])
    assert isinstance(result.outputs["export"], str)
    assert Path(result.outputs["export"]).read_text() == "a,b"


def test_a_template_that_fails_in_mid_run_fails_the_run_and_keeps_the_outputs(site, write_flow, home):
    url = site.page("<p role=status>n/a</p>")
    flow = write_flow(
        f"steps:\n- open: {url}\n- {{read: {{role: status}}, as: n}}\n- fill: A\n  value: '{{{{ n | int }}}}'"
    )
    result = surefoot.run(flow)
    assert (result.status, result.outputs) == ("failed", {"n": "n/a"})
    assert (result.error.reason, result.error.step, result.error.line) == ("invalid", 3, 5)
    assert last_run(home).error == result.error


def test_a_last_field_that_drops_its_value_when_left_fails_the_run(site, write_flow):
    url = site.page("""<label>Code <input onblur="this.value = ''"></label>""")
    result = surefoot.run(write_flow(f"steps:\n- open: {url}\n- {{fill: Code, value: A}}"))
    assert (result.status, result.error.reason, result.error.line) == ("failed", "rejected", 3)


def test_a_run_that_paid_and_then_failed_blocks_the_same_inputs_only(site, write_flow):
    url = site.page("""<button onclick="record('paid'); note.textContent = 'Paid'">Pay</button><p id=note></p>""")
    flow = write_flow(f"""
        inputs: {{invoice: {{default: "7"}}}}
        steps:
          - open: {url}
          - {{click: Pay, expect: Paid, irreversible: true}}
          - {{click: Receipt, timeout: 500ms}}
    """)
    first = surefoot.run(flow)
    rerun = surefoot.run(flow, {"invoice": 7})
    assert (rerun.status, rerun.error.reason, site.events) == ("failed", "blocked", ["paid"])
    assert first.run in rerun.error.message
    surefoot.run(flow, {"invoice": 8})
    assert site.events == ["paid", "paid"]


def test_a_wrong_flow_is_a_result_with_no_run(write_flow):
    result = surefoot.run(write_flow("steps:\n- clik: A"))
    assert (result.status, result.run, result.error.line) == ("invalid", None, 2)


def test_run_works_where_a_loop_is_already_running(site, write_flow):
    flow = write_flow(f"steps:\n- open: {site.page('<h1>Hello</h1>')}\n- {{read: {{role: heading}}, as: title}}")

    async def as_in_a_notebook():
        return surefoot.run(flow)

    assert asyncio.run(as_in_a_notebook()).outputs == {"title": "Hello"}


@pytest.fixture
def waiting_flow(site, write_flow):
    url = site.page("""<button onclick="record('clicked')">Wait</button>""")
    return write_flow(f"timeout: 2m\nsteps:\n- open: {url}\n- {{click: Wait, expect: Done}}")


def test_a_cancelled_run_is_journalled_and_stays_cancelled(site, waiting_flow, home):
    async def cancel_midway():
        task = asyncio.create_task(surefoot.run_async(waiting_flow))
        await asyncio.to_thread(site.wait_for, "clicked")
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_midway())
    assert (last_run(home).error.reason, len(last_run(home).steps)) == ("interrupted", 2)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_ctrl_c_still_stops_the_calling_program(site, waiting_flow, home):
    code = "import surefoot, sys; surefoot.run(sys.argv[1]); print('went on')"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, waiting_flow], text=True, **pipes) as process:
        site.wait_for("clicked")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (out, err.splitlines()[-1]) == ("", "KeyboardInterrupt")
    assert (last_run(home).error.reason, last_run(home).error.step) == ("interrupted", 2)
