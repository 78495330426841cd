"""Inputs with a type, from Python and from a batch's rows."""

import datetime as dt
import re
from decimal import Decimal

import pytest

from surefoot.flows.allowed_paths import AllowedPaths, fixed_paths
from surefoot.flows.batch.rows import plan_rows
from surefoot.flows.planning import check_flow
from surefoot.flows.recipes import Each
from surefoot.vocabulary.errors import Invalid

NUMBER, DATE = "{type: number, min: 0, max: 100000}", "{type: date, min: 2026-01-01}"
CHOICE = "{choices: {CNY: 人民币, USD: US dollar}}"


def flow_with(write_flow, spec):
    return write_flow(f"inputs: {{it: {spec}}}\nsteps: [open: 'http://127.0.0.1:9/{{{{ it }}}}']")


@pytest.mark.parametrize(
    ("spec", "given", "value"),
    [
        (NUMBER, " 20.00 ", "20.00"),
        (NUMBER, "1.234", "1.234"),
        (NUMBER, "¥1,280.50", "1280.50"),
        (NUMBER, "１２", "12"),
        (NUMBER, "1.5万", "15000"),
        (NUMBER, Decimal("0.10"), "0.10"),
        (DATE, "2026年3月4日", "2026-03-04"),
        (DATE, "2026/3/4 00:00", "2026-03-04"),
        (DATE, dt.date(2026, 3, 4), "2026-03-04"),
        (CHOICE, "人民币", "CNY"),
        (CHOICE, "usd", "USD"),
        ("{choices: [007, 7]}", "007", "007"),
        ("{type: date, default: ''}", "", ""),
        ("{type: file, default: ''}", None, ""),
    ],
)
def test_a_value_arrives_in_one_spelling(write_flow, spec, given, value):
    assert check_flow(flow_with(write_flow, spec), {"it": given}, {}).own_values["it"] == value


@pytest.mark.parametrize(
    ("spec", "given", "problem"),
    [
        *((NUMBER, given, "takes a number") for given in ("1,234", "5%", "", "NaN", "12 or so")),
        (NUMBER, "-1", "0 at the least"),
        (NUMBER, "100000.01", "100000 at the most"),
        *((DATE, given, "takes a date") for given in ("03/04/2026", "2026-02-30", "2026-03-04 10:30", "45000")),
        (DATE, "2025-12-31", "2026-01-01 at the least"),
        ("{label: 币种, choices: [CNY, USD]}", "EUR", '"币种" takes one of CNY, USD'),
        ("{type: file}", "missing.csv", "there is none at"),
        ("{type: file}", "", "takes a file"),
        ("{type: file, accept: [xlsx]}", __file__, "ends in .xlsx"),
        ("{type: number, default: many}", None, 'flow.yaml:1: it: "default" takes a number'),
        ("{type: choice}", None, "go together"),
        ("{type: number, min: 5, max: 1}", None, "more than"),
        ("{min: 1}", None, "are for an input"),
        ("{type: number, secret: true}", None, "a secret is text"),
    ],
)
def test_a_wrong_value_or_declaration_is_named(write_flow, spec, given, problem):
    with pytest.raises(Invalid, match=re.escape(problem)):
        check_flow(flow_with(write_flow, spec), {"it": given}, {})


def test_a_file_is_relative_to_where_it_was_named(write_flow, tmp_path, monkeypatch):
    flow = flow_with(write_flow, "{type: file, label: 附件, default: usual.txt}")
    (tmp_path / "work" / "rows").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    files = [flow.with_name("usual.txt"), tmp_path / "work/given.txt", tmp_path / "work/rows/cell.txt"]
    for file in files:
        file.write_text("x")
    rows = plan_rows(flow, Each(file="rows/rows.csv"), {}, {}, content="附件\ncell.txt\n".encode())
    plans = [check_flow(flow, {}, {}), check_flow(flow, {"it": "given.txt"}, {}), rows.plan_for(next(rows.as_read()))]
    assert [plan.own_values["it"] for plan in plans] == list(map(str, files))


def test_a_wrong_cell_stops_only_its_row(write_flow):
    flow = flow_with(write_flow, "{type: date, label: 开票日期}")
    rows = plan_rows(flow, Each(file="rows.csv"), {}, {}, content="开票日期\n2026/3/4\n03/04/2026\n".encode("gbk"))
    good, bad = rows.as_read()
    rows.check(good)
    assert rows.inputs_for(good) == {"it": "2026-03-04"}
    with pytest.raises(Invalid, match='"开票日期" takes a date'):
        rows.check(bad)


def test_a_folder_that_the_author_names_opens_nothing_beside_it_nor_the_home(tmp_path):
    home, written = tmp_path / "srv/home", [f"{tmp_path}/srv/in-{{{{ day }}}}.csv", "/{{ any }}", "{{ any }}", "a/b"]
    allowed = AllowedPaths((*fixed_paths(written), home / "runs/own"), home)
    (tmp_path / "srv").mkdir()
    (tmp_path / "srv/link").symlink_to(tmp_path)
    inside = ["srv/in-1.csv", "srv/home/runs/own/a.csv"]
    outside = ["other.csv", "srv/../other.csv", "srv/link/other.csv", "srv/home/service.key", "srv/home/runs/own2/a"]
    outside.append("srv/home/runs/own/trace.zip")
    assert [name for name in inside + outside if tmp_path / name in allowed] == inside


def test_a_sub_flows_input_is_checked_when_it_is_run(run, site):
    run.write("inputs: {day: {type: date}}\nsteps: [open: '$SITE/reply?event={{ day }}']", "inner.yaml")
    result = run("steps: [{run: inner.yaml, with: {day: 2026年3月4日}}, {run: inner.yaml, with: {day: soon}}]")
    assert (result.status, site.events) == ("failed", ["2026-03-04"])
    assert "takes a date" in result.error.message
