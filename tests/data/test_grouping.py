"""Grouping, joining and comparing rows in templates, and the limits on patterns and loops."""

import re
from pathlib import Path

import pytest

from surefoot.data.saved_files import SavedFiles
from surefoot.data.writing import save
from surefoot.flows.language.sandbox import Sandbox
from surefoot.flows.language.templates import BadTemplate, Template
from surefoot.models.shapes import parse_shape
from surefoot.text.encoding import decode_json
from surefoot.vocabulary import patterns
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings


def table(text):
    headers, *rows = (line.split(";") for line in text.split("|"))
    return [dict(zip(headers, row, strict=True)) for row in rows]


VALUES = {
    "lines": table("Order;Who;Sum|ＳＯ－１;甲;9|;;10|SO-2;;1,200.50|SO-1;甲;100"),
    "ours": table("Order;Sum;Day|A;1,200.50;2026-03-01|B;5;2026-03-01|C;7;2026-03-01|E;1;2026-03-01|F;$2;2026-03-01"),
    "site": table(
        "单号;Sum;Day|Ａ;¥1200.5;2026年3月1日|B;6;2026/3/1|D;1;2026/3/1|E;1;2026/3/1|E;1;2026/3/1|F;€2;2026/3/1"
    ),
    "slow": "a" * 60 + "b",
}


def value(expression):
    return Template("{{ " + expression + " }}", "data").render(VALUES)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("lines | fill_down('Order', 'Who') | map(attribute='Who')", ["甲", "甲", "", "甲"]),
        ("lines | fill_down('Order') | group_by('Order') | map(attribute='key')", ["SO-1", "SO-2"]),
        ("lines | group_by('Order', keep_blank=true) | map(attribute='rows') | map('length')", [2, 1, 1]),
        ("(lines | fill_down('Order') | group_by('Order', 'Who'))[0].key", ["SO-1", "甲"]),
        ("lines | fill_down('Order') | totals_by('Order', 'Sum')", [{"Order": "SO-1", "Sum": 119}, {"Order": "SO-2", "Sum": 1200.5}]),
        ("ours[:3] | join_on(site, {'Order': '单号'}) | map(attribute='Sum (2)')", ["¥1200.5", "6", ""]),
        ("ours[:3] | join_on(site, {'Order': '单号'}, unmatched='skip') | length", 2),
        ("ours | differences(site, {'Order': '单号'}) | map(attribute='kind')", ["changed", "missing", "duplicate", "changed", "extra"]),
        ("(ours | differences(site, {'Order': '单号'}))[0].columns", ["Sum"]),
        ("[{'k': 'a', 'v': '007'}] | differences([{'k': 'a', 'v': '7'}], 'k') | length", 1),
        ("['a', 'A', 'Ａ'] | unique", ["a", "A"]),
        ("['a', 'A'] | unique(case_sensitive=false)", ["a"]),
        ("lines | where('Order', '==', 'SO-1') | length", 2),
        ("lines | selectattr('Order', 'eq', 'SO-1') | length", 2),
        ("[lines[0].Order == 'SO-1', lines[0].Order in ['SO-1'], '9' < '10' < '11', 1 < 3 < 2]", [True, True, True, False]),
        ("['10', '9', '', '1,200.50'] | sort", ["", "9", "10", "1,200.50"]),
        ("['A10', 'a9', '5'] | sort(reverse=true)", ["A10", "a9", "5"]),
        ("[['9', '10'] | max, ['9', '10', ''] | min, (lines | max(attribute='Sum')).Order]", ["10", "9", "SO-2"]),
        ("ours | sort(attribute='Day,Order', reverse=true) | map(attribute='Order') | first", "F"),
        ("['No. 17' | find('(\\\\d+)'), 'x' | find('[0-9]', '')]", ["17", ""]),
        ("'a1 b22' | find_all('[0-9]+')", ["1", "22"]),
        ("'SO-17' | replace_pattern('([A-Z]+)-([0-9]+)', '\\\\2/\\\\1')", "17/SO"),
        ("lines | where('Order', 'matches', '^SO-[12]$') | length", 3),
        ("['a1', 'b'] | select('matching', '[0-9]')", ["a1"]),
    ],
)  # fmt: skip
def test_an_expression_gives(expression, expected):
    assert value(expression) == expected


def test_every_filter_and_test_is_documented():
    manual, sandbox = (Path(__file__).parents[2] / "docs/reference/templates.md").read_text("utf-8"), Sandbox()
    assert [name for name in (*sandbox.filter_names, *sandbox.tests) if not re.search(f"`{name}[`(]", manual)] == []


def test_a_loop_writes_a_message_and_needs_only_outer_names():
    template = Template(
        "{% for row in ours if row.Sum == sum %}{{ loop.index }}. {{ row.Order }}{% else %}none{% endfor %}"
    )
    assert template.names == ("ours", "sum")
    assert [template.render(VALUES | {"sum": each}) for each in ("5", "0")] == ["1. B", "none"]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("x | map('amout')", 'did you mean "amount"'),
        ("x | selectattr('a', 'equals', 1)", 'unknown test "equals"'),
        ("x | where('a', '=', 1)", "not a comparison"),
        ("x | where('a', 1)", "missing a required argument"),
        ("x | group_by('a', blank=true)", "unexpected keyword"),
        ("x | find('(')", "not a regular expression"),
        ("x | find('a{99999999999999}')", "at most 100,000 times"),
        ("x is matching('((a{999}){999}){999}')", "at most 100,000 times"),
    ],
)
def test_a_wrong_filter_is_found_with_no_values(expression, message):
    with pytest.raises(BadTemplate, match=message):
        Template("{{ " + expression + " }}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ lines | group_by('Order') }}", "row 2 has no .*fill_down"),
        ("{{ ours | join_on(site, {'Order': '单号'}) }}", 'rows 4 and 5 of the other table have the key "E"'),
        ("{{ ['9', '10', 'n/a'] | max }}", "not an amount"),
        ("{{ slow | find('(a|aa)+$') }}", "the pattern .* took over"),
        ("{% for a in many %}{% for b in many %}{% endfor %}{% endfor %}", "loops and patterns took over"),
        ("{% for a in many %}{{ slow }}{% endfor %}", "at most 1,000,000 characters"),
    ],
)
def test_a_template_that_cannot_give_a_true_result_says_why(monkeypatch, text, message):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    monkeypatch.setattr(patterns, "TOTAL_SECONDS", 0.05 if "for b" in text else 10)
    with pytest.raises(BadTemplate, match=message):
        Template(text).render(VALUES | {"many": [0] * 20_000})


def test_a_schema_s_patterns_hold_and_have_the_time_limit(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    keys = {"patternProperties": {"^x": {"type": "string", "pattern": "^(a|aa)+$"}}, "additionalProperties": False}
    shape = parse_shape({"type": "object", "properties": {}, **keys})
    assert shape.check({"x1": "aa"}) == {"x1": "aa"}
    for wrong in ({"x1": "b"}, {"y": "a"}):
        with pytest.raises(ValueError):
            shape.check(wrong)
    with pytest.raises(Invalid, match="took over"):
        shape.check({"x1": VALUES["slow"]})


def test_deep_json_and_an_endless_timeout_are_refused():
    assert decode_json(b"[" * 64 + b"1" + b"]" * 64)
    for depth in (65, 100_000):
        with pytest.raises(RecursionError):
            decode_json(b"[" * depth + b"1" + b"]" * depth)
    with pytest.raises(ValueError, match="at most 500h"):
        Settings(timeout="600h")


def test_only_a_file_as_surefoot_wrote_it_is_replaced(tmp_path):
    path, saved = tmp_path / "out.csv", SavedFiles(tmp_path / "home")
    for number in (1, 2):
        save(path, [number], saved)
    path.write_text("a person's edit")
    with pytest.raises(Invalid, match="overwrite: true"):
        save(path, [3], saved)
    assert path.read_text() == "a person's edit"
    save(path, [3], SavedFiles(tmp_path / "home", overwrite=True))
    save(path, [4], saved)
    assert path.read_text("utf-8-sig").split() == ["value", "4"]


@pytest.mark.parametrize("name", ["list", "first", "last", "min", "max", "sort", "unique", "select", "sum", "join"])
def test_a_filter_that_needs_no_argument_is_accepted_with_none(name):
    assert Template("{{ x | " + name + " }}").names == ("x",)
