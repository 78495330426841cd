import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.flows.flow import load_flow
from surefoot.flows.language.document import parse_document
from surefoot.flows.language.source import FlowError, Source

FLOW = "steps:\n  - fill: 订单编号\n    value: |\n      第一行\n      第二行\n"
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    "saved",
    [
        FLOW.encode("utf-8-sig"),
        codecs.BOM_UTF8 + FLOW.encode("utf-8-sig"),
        *(FLOW.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk")),
        codecs.BOM_UTF16_BE + FLOW.encode("utf-16-be"),
        *(FLOW.replace("\n", ending).encode() for ending in ("\r\n", "\r", "\r\r\n")),
        f"---\n{FLOW}---\n".encode(),
        f"{FLOW}\x1a".encode(),
    ],
    ids=lambda saved: saved[:8].hex(),
)
def test_a_flow_means_the_same_however_it_was_saved(steps, saved):
    [step] = steps(saved)
    assert (step.fill.name, step.value) == ("订单编号", ("第一行\n第二行\n",))


@pytest.mark.parametrize(("word", "encoding"), [("Prénom", "cp1252"), ("Müller", "cp1252"), ("注文する", "shift_jis")])
def test_another_encoding_is_refused_and_not_misread_as_gbk(problem, word, encoding):
    assert problem(f"steps:\n  - click: {word}\n".encode(encoding)).startswith("2: this is not UTF-8, UTF-16 or GBK")


@pytest.mark.parametrize("text", ["007", "no", "true", "1.10", "2026-01-02", "12:30", "1e3", "0x1F", "1_000", "+86"])
def test_a_scalar_stays_the_text_that_was_written(steps, text):
    [step] = steps(f"steps:\n  - fill: {text}\n    value: {text}")
    assert (step.fill.name, step.value) == (text, (text,))


def test_anchors_aliases_and_merges_work(steps):
    _, second, third = steps("""
        steps:
          - &save {click: &button {name: Save, role: button}, timeout: 3s}
          - hover: *button
          - {<<: *save, timeout: 5s}
    """)
    assert (second.hover.role, third.click.name, third.timeout) == ("button", "Save", 5)


@pytest.mark.parametrize(
    ("content", "start"),
    [
        ("", "1: the file is empty"),
        ("```yaml\nsteps: [back]\n```", "1: it is a Markdown fence"),
        ("- click: A", "1: this is not a flow"),
        ("steps:\n\t- click: A", "2: it has a tab"),
        ("steps:\n  - fill: A\n\tvalue: B", "3: it has a tab"),
        ("steps:\n  - click：保存", "2: it has a full-width colon"),
        ("name：订单\nsteps:\n  - click: A", "1: it has a full-width colon"),
        ("steps:\n  - fill: A\n    value：B\n  - click: C", "3: it has a full-width colon"),
        ("steps:\n  - click: {name：保存}", "2: it has a full-width colon"),
        ("steps:\n  - click: {name: 保存，role: button}", "2: it has a full-width comma"),
        ("steps:\n\u3000- click: A", "2: it has a non-breaking or full-width space"),
        ("steps:\n  - click:Save", "2: it needs a space after the colon"),
        ("steps:\n  - expect: Total: 5", '2: a value with ": " in it needs quotes'),
        ("steps:\n  - fill: A\n    value: {{ x }}", "3: a value that starts with {{ needs quotes"),
        ("steps:\n  - open: {{ site }}/orders", "2: a value that starts with {{ needs quotes"),
        ("steps:\n  - click: A\n    click: B", '3: "click" is already given on line 2; each step starts'),
        ("steps:\n  - fill: Colour\n    value: #ff0000", '3: "value" has no value'),
        ("steps:\n  - click: A\n    expect:", '3: "expect" has no value'),
        ("allow:\nsteps: [back]", '1: "allow" has no value'),
        ("steps:\n  - click: !!python/name:os.getcwd", "2: a flow has no YAML tags"),
        ("steps:\n  - click: *Name", "2: this alias has no finished anchor"),
        ("steps: &loop\n  - *loop", "2: this alias has no finished anchor"),
        ("steps: [back]\n---\nsteps: [back]", "3: a file holds one flow"),
        ("steps:\n  - click: A\x07", "2: it has the control character U+0007"),
        ('steps:\n  - click: "\\U99999999"', "2: this is not valid YAML"),
        ('steps:\n  - click: "A\n  - click: B', "3: this is not valid YAML"),
    ],
)
def test_a_slip_of_typing_is_named_with_its_line(problem, content, start):
    assert problem(content).startswith(start)


def test_a_missing_file_suggests_its_neighbour(write_flow):
    with pytest.raises(FlowError, match=r'no such file; did you mean "orders\.yaml"'):
        load_flow(write_flow("", "orders.yaml").with_name("order.yml"))


def test_a_folder_is_not_a_flow(tmp_path):
    with pytest.raises(FlowError, match="cannot be read"):
        load_flow(tmp_path)


def test_size_nesting_and_alias_expansion_have_limits(problem):
    assert "at most 1,000,000 bytes" in problem("#" * 1_000_001)
    assert "at most 32 levels" in problem("steps: " + "[" * 100_000)
    doubling = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(25))
    assert "at most 20,000 values" in problem(f"a0: &a0 x\n{doubling}")
    assert "2,000,000 characters" in problem(f"a: &a {'x' * 10_000}\nb: [{'*a,' * 300}]")


@seeded
@given(st.lists(st.text()))
def test_any_text_written_as_json_comes_back_unchanged(texts):
    assert parse_document(Source("flow", json.dumps(texts))).data == texts


PIECES = [*"\n\n\t{}[],&*!|>'\"#%?：\\", "  ", "- ", ": ", "a", "{{", "}}", "<<", "---", "%YAML 1.3", "null", "steps"]


@seeded
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), st.integers(0, 120))
def test_a_damaged_flow_loads_or_is_refused_with_a_line(tmp_path_factory, damage, at):
    whole = 'inputs:\n  a: {default: x}\nsteps:\n  - fill: {name: A, within: B}\n    value: "{{ a }}"\n'
    whole += "  - read: C\n    as: c\n"
    path = tmp_path_factory.getbasetemp() / "damaged.yaml"
    path.write_text(whole[:at] + damage + whole[at:], encoding="utf-8")
    try:
        assert load_flow(path).steps
    except FlowError as error:
        assert 1 <= error.line <= 13
