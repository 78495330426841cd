"""An actions file as people save it."""

import json

import pytest

from surefoot.audit.sources import file_named, read_input
from surefoot.vocabulary.errors import Invalid

ACTIONS = [{"id": f"a{number}", "page": "订单.html", "x": 40, "y": 60.5, "target": "确定提交"} for number in (1, 2)]
FIRST, SECOND = (json.dumps(action, ensure_ascii=False) for action in ACTIONS)
FORMS = {
    "a byte order mark and CRLF": f"\ufeff{FIRST}\r\n{SECOND}\r\n".encode(),
    "UTF-16, as PowerShell writes": f"{FIRST}\r\n{SECOND}\r\n".encode("utf-16"),
    "GBK": f"{FIRST}\n{SECOND}".encode("gbk"),
    "blank lines": f"\n  {FIRST}  \n\n\t\n{SECOND}\n\n".encode(),
    "two files joined": f"\ufeff{FIRST}\n\ufeff{SECOND}".encode(),
    "an array": json.dumps(ACTIONS, indent=2).encode(),
    "an array on one line": json.dumps(ACTIONS).encode(),
    "an exported table": "\n".join(
        json.dumps({key.upper(): str(value) for key, value in action.items()} | {"scroll": None, "screenshot": "", "thought": "…"})
        for action in ACTIONS
    ).encode(),
}  # fmt: skip


@pytest.fixture
def read(tmp_path, home):
    def batch(content):
        (tmp_path / "actions.jsonl").write_bytes(content)
        return read_input(str(tmp_path / "actions.jsonl"), home)

    return batch


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_the_same_actions_are_read_from(read, content):
    batch = read(content)
    found = [
        (line.action.id, line.action.page, line.action.point, line.action.written_target()) for line in batch.lines
    ]
    assert found == [(name, "订单.html", (40, 60.5), "确定提交") for name in ("a1", "a2")]
    assert batch.bad_lines == list(batch.notes.values()) == []


def test_a_bad_line_is_reported_by_number_and_the_rest_go_on(read):
    def line(**changes):
        return json.dumps(ACTIONS[0] | changes).encode()

    bad = {
        FIRST[:30].encode(): "not JSON",
        b"{": "not JSON",
        b"[1, 2]": "not an object",
        line(page=None): '"page" is missing',
        line(y=None): '"y" is missing',
        line(x="left"): "x: ",
        line(x=float("nan")): "x: ",
        line(x=True): "x: expected a number",
        line(viewport=[0, 720]): "viewport: ",
        line(scroll=300): "scroll: expected two numbers",
        line(target={"nme": "Go"}): 'target: unknown key "nme"; did you mean "name"',
        line(claim="not_found", target=None): 'needs the "target"',
    }
    batch = read(b"\n".join(part for each in bad for part in (each, line())))
    assert [line.number for line in batch.lines] == list(range(2, 2 * len(bad) + 1, 2))
    assert [each.line for each in batch.bad_lines] == list(range(1, 2 * len(bad), 2))
    assert [each for each, cause in zip(batch.bad_lines, bad.values(), strict=True) if cause not in each.message] == []


def test_a_misspelt_key_is_noted_once(read):
    batch = read((json.dumps(ACTIONS[0] | {"veiwport": [800, 600], "scroll": {"x": 0, "y": 90}}) + "\n").encode() * 2)
    assert list(batch.notes.values()) == ['line 1: "veiwport" was passed over; did you mean "viewport"?']
    assert batch.lines[0].action.scroll == (0, 90)


def test_a_path_may_be_written_as_on_windows_or_as_an_address(tmp_path):
    page = tmp_path / "pages" / "my shop.html"
    page.parent.mkdir()
    page.touch()
    assert file_named("pages\\my shop.html", tmp_path) == file_named(page.as_uri(), tmp_path / "other") == page
    with pytest.raises(Invalid, match="not the path of a file"):
        file_named("chrome://settings", tmp_path)
