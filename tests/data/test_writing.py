import csv
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.data.cells import tidy
from surefoot.data.header import kind_of
from surefoot.data.options import TableOptions
from surefoot.data.reading import Sheet
from surefoot.data.writing import save, save_rows
from surefoot.vocabulary.errors import Invalid

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", "\t=1", " =1", "＝1", "+86-138-0013", '="007"']
AWKWARD = [
    "'=1",
    "''",
    "007",
    "#N/A",
    "1.38E+10",
    "13800138000.0",
    "_x000D_",
    "_x0041\1",
    "a\rb",
    "a,b;c",
    "\ufffe",
    "(kg)",
]
TEXTS = (st.sampled_from(FORMULAS + AWKWARD) | st.text() | st.text("'=-+1 ,;\"\n")).map(tidy)
# A number or date in the first row is taken for data or a title.
LABELS = TEXTS.filter(lambda text: text and kind_of(text) == "text")


def fields(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(data=st.data(), headers=st.lists(LABELS, min_size=1, max_size=4, unique=True))
def test_what_is_written_reads_back_equal(tmp_path_factory, name, data, headers):
    row = st.fixed_dictionaries(dict.fromkeys(headers, TEXTS))
    rows = data.draw(st.lists(row.filter(lambda row: any(row.values()) and list(row.values()) != headers), max_size=4))
    path = tmp_path_factory.getbasetemp() / name
    save_rows(path, headers, iter(rows))
    sheet = Sheet(path, TableOptions(keep="all"))
    assert (list(sheet.headers), [row.cells for row in sheet]) == (headers, rows)


@pytest.mark.parametrize("text", FORMULAS)
def test_text_is_never_a_formula(tmp_path, text):
    save(tmp_path / "out.csv", [{text: text}])
    assert fields(tmp_path / "out.csv") == [[f"'{text}"]] * 2
    save(tmp_path / "out.xlsx", [{text: text}])
    assert [(cell.data_type, cell.value) for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]] == [
        ("s", text)
    ] * 2


def test_signed_numbers_and_phone_numbers_are_left_alone_and_csv_is_marked_as_utf8(tmp_path):
    texts = ["-5", "+86 138 0013 8000", "-1,234.50", "-¥5", "-", "茶"]
    save(tmp_path / "out.csv", texts)
    assert fields(tmp_path / "out.csv") == [["value"], *([text] for text in texts)]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_numbers_stay_numbers_unless_excel_would_lose_digits(tmp_path):
    save(tmp_path / "out.xlsx", [-5, 1.5, True, "007", 110101199003071234])
    column = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [cell.value for cell in column] == ["value", -5, 1.5, True, "007", "110101199003071234"]


@pytest.mark.parametrize("name", ["new/folder/out.CSV", "out.xlsx"])
def test_keys_may_differ_and_nested_values_are_json(tmp_path, name):
    save(tmp_path / name, [{"a": 1e-7, "b": None}, {"c": {"名": [1]}, "a": "x\ud83d"}])
    rows = [row.cells for row in Sheet(tmp_path / name)]
    assert rows == [{"a": "0.0000001", "b": "", "c": ""}, {"a": "x\ufffd", "b": "", "c": '{"名": [1]}'}]


@pytest.mark.parametrize("rows", [[], [{"a": "茶"}, {"a": [1]}]])
def test_json_holds_the_data_as_it_is(tmp_path, rows):
    save(tmp_path / "whole.json", rows)
    save_rows(tmp_path / "streamed.json", ["a"], iter(rows))
    assert [json.loads(path.read_bytes()) for path in tmp_path.iterdir()] == [rows, rows]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("out.xls", [], "must end in .csv, .xlsx or .json"),
        ("out.csv", [{"a": 1}, 2], "a single value among rows"),
        ("out.xlsx", ["x" * 40_000], "2: .* is longer than the 32,767 characters"),
        ("out.json", [float("nan")], "cannot be written as JSON"),
    ],
)
def test_a_fault_leaves_the_old_file_and_nothing_else(tmp_path, name, data, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(Invalid, match=message):
        save(tmp_path / name, data)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_value_with_no_header_is_not_dropped(tmp_path):
    with pytest.raises(Invalid, match='"b" is not among the headers'):
        save_rows(tmp_path / "out.csv", ["a"], [{"b": 1}])


def test_a_file_that_excel_holds_says_to_close_it(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    save(tmp_path / "out.xlsx", [1])
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(Invalid, match="open in Excel or WPS, close it"):
        save(tmp_path / "out.xlsx", [2])
