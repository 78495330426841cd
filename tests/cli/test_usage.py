import subprocess
import sys
from importlib.metadata import version

import pytest

from surefoot.cli.output.results import output_lines


def test_help_lists_the_commands_and_loads_nothing_heavy(surefoot):
    shown = surefoot("--help", PYTHONPROFILEIMPORTTIME="1")
    assert all(f"  {name} " in shown.out for name in ("run", "check", "look", "runs", "show", "demo"))
    loaded = {line.split("|")[-1].strip() for line in shown.err.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"playwright", "pydantic", "sqlalchemy", "jinja2", "rich"}


def test_the_version_is_the_installed_one(surefoot):
    assert surefoot("--version").out.strip() == f"surefoot {version('surefoot')}"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rnu"], "No such command"),
        (["run"], "Missing argument"),
        (["run", "flow.yaml", "--haeded"], "--headed"),
        (["run", "absent.yaml"], "no such file"),
        (["run", "flow.yaml", "--viewport", "big"], "write it like 1280x720"),
        (["run", "flow.yaml", "--input", "hunter2"], "NAME=VALUE"),
        (["run", "flow.yaml", "--input", "a=my", "hunter2"], "put quotes"),
        (["run", "flow.yaml", "--input", "a=1", "--input", "a=hunter2"], "given twice"),
        (["look", "example"], "neither a file nor an address"),
        (["look", "about:blank", "--within", "{rol: main}"], 'did you mean "role"'),
        (["show", "last"], "nothing has run yet"),
    ],
)
def test_a_usage_error_is_one_json_object_that_repeats_no_value(forked, flow, arguments, cause):
    flow("steps: [back]")
    done = forked(*arguments, "--json")
    assert (done.code, done.json["status"], done.err) == (2, "invalid", "")
    assert cause in done.json["error"]["message"]
    assert "hunter2" not in done.out


def test_check_passes_a_good_flow_without_a_browser_or_a_journal(surefoot, flow, home):
    done = surefoot("check", flow("name: Pay\ninputs: {to: {}}\nsteps: [back, reload]"), PYTHONPROFILEIMPORTTIME="1")
    assert (done.code, done.out.strip()) == (0, 'ok: "Pay" has 2 steps; to run, it needs to')
    assert "playwright" not in done.err
    assert list(home.iterdir()) == []


def test_check_takes_a_folder(forked, tmp_path):
    files = {
        "main.yaml": "steps: [open: https://a.test/, run: parts/part.yml]",
        "parts/part.yml": "steps: [open: /orders]",
        "shop.yaml": "url: https://a.test/",
        "tools.yaml": "services: {}",
        "订单.yaml": "steps:\n  - clik: Save",
    }
    (tmp_path / "flows/parts").mkdir(parents=True)
    assert "no flow or site file" in forked("check", "flows").err
    for name, text in files.items():
        (tmp_path / "flows" / name).write_text(text)
    done = forked("check", "flows", "--json")
    assert [each["status"] for each in done.json["files"]] == ["ok", "ok", "ok", "skipped", "invalid"]
    assert (done.code, done.json["status"], done.json["error"]["line"]) == (2, "invalid", 2)
    (tmp_path / "flows/订单.yaml").unlink()
    done = forked("check", "flows")
    assert (done.code, done.out.count("ok: ")) == (0, 3)


@pytest.mark.parametrize("command", ["check", "run"])
def test_a_wrong_flow_is_invalid_with_its_file_and_line_and_nothing_runs(forked, flow, site, command):
    done = forked(command, flow("steps:\n  - open: $SITE/\n  - clik: Save"))
    assert (done.code, done.out, site.requests) == (2, "", [])
    assert done.err.strip() == 'invalid: flow.yaml:3: unknown step "clik"; did you mean "click"?'


@pytest.mark.parametrize(("encoding", "shown"), [("gbk", "订单\\U0001f600"), ("ascii", "\\u8ba2\\u5355\\U0001f600")])
def test_what_a_console_cannot_show_is_escaped(surefoot, flow, encoding, shown):
    done = surefoot("check", flow("name: 订单😀\nsteps: [back]"), PYTHONIOENCODING=encoding)
    assert shown in done.bytes.decode(encoding)


def test_a_damaged_journal_is_invalid(forked, flow, home):
    (home / "journal.sqlite").write_text("not a database " * 100)
    for arguments in (["runs"], ["run", flow("steps: [back]")]):
        done = forked(*arguments)
        assert (done.code, "is damaged" in done.err) == (2, True)


def test_a_reader_that_has_left_causes_no_traceback():
    command = [sys.executable, "-m", "surefoot.cli", "runs", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_large_output_is_cut_short_and_says_where_the_rest_is():
    outputs = {"rows": [{"n": n} for n in range(1000)], "text": "长" * 5000}
    lines = list(output_lines(outputs, whole_in="r1"))
    assert len(lines) == 53 and "950 more of 1,000 rows" in lines[51] and lines[52].endswith("surefoot show r1)")
    assert len(list(output_lines(outputs))) == 1002
