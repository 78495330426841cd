import os
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SHOP = """<title>Shop</title><label>Order <input id=order></label>
<button onclick="record('search ' + order.value); state.textContent = order.value + ' shipped'">Search</button>
<p role=status id=state></p>"""
LOOK_UP = """
    name: Look up
    inputs: {order: {}}
    steps:
      - open: $SITE/
      - fill: Order
        value: "{{ order }}"
      - click: Search
      - read: {role: status}
        as: state
"""


def test_a_run_prints_one_object_and_can_be_read_back_from_the_journal(surefoot, forked, flow, site):
    site.page(SHOP)
    done = surefoot("run", flow(LOOK_UP), "--input", "order=007=a", "--json", "--snapshots")
    run = done.json["run"]
    expected = {"status": "ok", "run": run, "outputs": {"state": "007=a shipped"}, "model_calls": 0, "error": None}
    assert (done.code, done.json, done.err) == (0, expected | {"notes": []}, "")
    assert site.events == ["search 007=a"]

    assert [entry["run"] for entry in forked("runs", "--json").json["runs"]] == [run]
    assert forked("runs").out.splitlines()[1].split()[-3:] == ["ok", "Look", "up"]
    steps = forked("show", run, "--json").json["steps"]
    assert steps[1]["arguments"] == {"fill": {"name": "Order"}, "value": ["007=a"]}
    assert [Path(step["screenshot"]).is_file() and "Search" in step["view"] for step in steps] == [True] * 4
    assert 'click "Search"' in forked("show", "last").out


def test_a_failure_shows_its_reason_place_candidates_and_screenshot(forked, flow, site):
    site.page("<button>Save all</button>")
    done = forked("run", flow("steps:\n  - open: $SITE/\n  - click: Save\n    timeout: 1s"))
    assert (done.code, done.out) == (1, "")
    assert "failed (not_found): " in done.err
    assert "at step 2, flow.yaml:3" in done.err
    assert "Save all" in done.err.partition("candidates:")[2]
    assert Path(done.err.partition("screenshot: ")[2].splitlines()[0]).is_file()
    assert "Save all" in forked("show", "last").out.partition("the page then:")[2]


def test_a_secret_that_the_page_echoes_is_in_no_output_and_no_stored_text(forked, flow, site, home):
    site.page("""<label>Key <input id=key></label><p role=status id=echo></p>
        <button onclick="record(key.value); echo.textContent = 'Hello ' + key.value; console.error(key.value);
            history.pushState(0, '', '?key=' + encodeURIComponent(key.value))">Go</button>""")
    path = flow("""
        inputs: {key: {secret: true}}
        steps:
          - open: $SITE/
          - {fill: Key, value: "{{ key }}"}
          - click: Go
          - {read: {role: status}, as: greeting}
          - {fill: Key, value: "{{ greeting }}"}
          - click: Go
          - {click: "{{ key }} now", timeout: 1s}
    """)
    secret = {"SUREFOOT_INPUT_KEY": "hunter&2 ü"}
    printed = [forked("run", path, "--snapshots", **secret), forked("run", path, "--json", **secret)]
    printed += [forked("show", "last"), forked("show", "last", "--json")]
    assert site.events == ["hunter&2 ü", "Hello hunter&2 ü"] * 2
    assert printed[1].json["outputs"] == {"greeting": "Hello ***"}
    assert [done.out + done.err for done in printed if "hunter" in done.out + done.err] == []
    assert [file for file in home.rglob("*") if file.is_file() and b"hunter" in file.read_bytes()] == []


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.usefixtures("quick_start")
def test_a_terminal_shows_progress_and_a_pages_text_cannot_drive_it(start, flow, site):
    site.page(r"""<p role=status id=p></p><script>p.textContent = "[bold]a[/x] \x1b]0;title\x07"</script>""")
    path = flow("""
        steps:
          - open: $SITE/
          - {read: {role: status}, as: text}
          - expect: "{{ text[:11] }}"
          - {click: "{{ text }}", timeout: 1s}
    """)
    screen, terminal = os.openpty()
    process = start("run", path, stderr=terminal, TERM="xterm", COLUMNS="200")
    os.close(terminal)
    shown = b""
    # Linux ends a pseudo-terminal with an error, not with an empty read.
    with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):
        while chunk := reader.read(4096):
            shown += chunk
    done = process.finish()
    assert b"starting the browser" in shown
    assert b'3/4 expect {"text": ["[bold]a[/x]"]}' in shown
    assert b"\x1b]" not in shown + done.bytes
    assert done.out.startswith("text: [bold]a[/x] ")


def test_a_trace_is_kept_with_a_warning(forked, flow, site, home):
    site.page(SHOP)
    done = forked("run", flow("steps:\n  - open: $SITE/"), "--trace", "--json")
    assert "a trace holds secrets" in done.err
    trace = home / "runs" / done.json["run"] / "trace.zip"
    assert zipfile.is_zipfile(trace)
    assert str(trace) in done.json["notes"][-1]


def test_the_browser_flags_reach_the_browser(surefoot, flow, secure_site):
    url = secure_site.page("<p role=status id=p></p><script>p.textContent = navigator.language + innerWidth</script>")
    path = flow(f"""
        steps:
          - open: {url}
          - {{read: {{role: status}}, as: seen}}
          - open: {secure_site.other}/?event=reached
    """)
    flags = ["--locale", "zh-CN", "--viewport", "800x600", "--insecure", "--allow", "127.0.0.1"]
    result = surefoot("run", path, "--json", *flags).json
    assert (result["outputs"], result["error"]["reason"], secure_site.events) == ({"seen": "zh-CN800"}, "blocked", [])


def test_a_browser_that_cannot_start_is_invalid(forked, flow):
    done = forked("run", flow("steps: [back]"), "--browser", "no-such-browser", "--json")
    assert (done.code, done.json["status"]) == (2, "invalid")
    assert "no-such-browser" in done.json["error"]["message"]


def test_the_demo_runs_and_the_back_office_agrees(surefoot):
    done = surefoot("demo", "--json")
    assert (done.code, done.json["error"]) == (0, None)
    assert done.json["outputs"]
    assert "agree" in done.json["notes"][-1]
