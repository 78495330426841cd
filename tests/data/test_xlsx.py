import datetime as dt
import re
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from surefoot.data import formats
from surefoot.data.options import TableOptions
from surefoot.data.reading import Sheet
from surefoot.vocabulary.errors import Invalid

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def saved(tmp_path):
    """Saves a workbook, under a misleading name, with changes to its XML that openpyxl cannot make."""

    def save(book, *changes):
        book.save(tmp_path / "plain.xlsx")
        with ZipFile(tmp_path / "plain.xlsx") as plain, ZipFile(tmp_path / "book.csv", "w", ZIP_DEFLATED) as changed:
            parts = {name: plain.read(name).decode() for name in plain.namelist()}
            for name, old, new in changes:
                parts[name], count = re.subn(old, new, parts.get(name, ""))
                assert count
            for name, text in parts.items():
                changed.writestr(name, text)
        return tmp_path / "book.csv"

    return save


def book_of(*rows, **other_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for title, other_rows in other_sheets.items():
        sheet = book.create_sheet(title)
        for row in other_rows:
            sheet.append(row)
    return book


def values(path, wanted=(), **options):
    return [list(row.cells.values()) for row in Sheet(path, TableOptions(**options), wanted=wanted)]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (13800138000.0, "General", "13800138000"),
        (13800138000, "0.00E+00", "13800138000"),
        (0.1 + 0.2, "General", "0.3"),
        (1e-7, "General", "0.0000001"),
        (-1234.5, '"¥"#,##0.00;[Red]-#,##0.00', "-1234.5"),
        (7, "00000", "00007"),
        (7, "000000_ ", "000007"),
        (1234567, "000", "1234567"),
        (1012345678, r"000\-0000\-0000", "010-1234-5678"),
        (7, '"SO"0000', "SO0007"),
        (7, '0 "days"', "7"),
        (0.075, "0.0%", "7.5%"),
        (True, "General", "true"),
        (dt.date(2026, 1, 2), 'yyyy"年"m"月"d"日"', "2026-01-02"),
        (dt.date(2026, 1, 2), "[$-F800]dddd, mmmm dd, yyyy", "2026-01-02"),
        (dt.datetime(2026, 1, 2, 15, 4, 5), "m/d/yy h:mm", "2026-01-02 15:04:05"),
        (dt.time(9, 30), "h:mm AM/PM", "09:30:00"),
        (dt.timedelta(hours=30), "[h]:mm", "30:00:00"),
        (" a_x000D_\nb ", "@", "a\nb"),
    ],
)
def test_a_cell_is_the_text_that_was_meant(saved, value, number_format, text):
    book = book_of(["a"], [value])
    book.active["A2"].number_format = number_format
    assert values(saved(book)) == [[text]]


def test_the_date_formats_of_chinese_excel_and_the_1904_system_are_dates(saved):
    book = book_of(["a"], [dt.date(2026, 1, 2)])
    assert values(saved(book, ("xl/styles.xml", '<xf numFmtId="164"', '<xf numFmtId="31"'))) == [["2026-01-02"]]
    book.epoch = MAC_EPOCH
    assert values(saved(book)) == [["2026-01-02"]]


def test_shared_text_is_joined_from_its_runs_without_phonetic_guides(saved):
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    strings = '<si><r><t>张</t></r><r><t>三</t></r><rPh sb="0" eb="1"><t>zhang</t></rPh></si>'
    path = saved(
        book_of(["a"], [0]),
        (SHEET, 't="n"', 't="s"'),
        (
            "[Content_Types].xml",
            "(?=<Override PartName=./xl/styles)",
            f'<Override PartName="/xl/s.xml" ContentType="{kind}"/>',
        ),
        ("xl/s.xml", "^", f'<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">{strings}</sst>'),
    )
    assert values(path) == [["张三"]]


@pytest.mark.parametrize(
    ("value", "message"),
    [("=1+1", "no saved result"), ("#DIV/0!", "a spreadsheet error"), (110101199003071234, "last digits")],
)
def test_a_spoiled_cell_is_refused(saved, value, message):
    with pytest.raises(Invalid, match=rf'book\.csv\[Sheet\]:3: ".*" in the column "a" is .*{message}'):
        Sheet(saved(book_of(["a"], [1], [value])))


def test_a_formula_gives_its_saved_result(saved):
    path = saved(
        book_of(["a", "b"], ["=1+1", '=""']),
        (SHEET, r"(1\+1</f>)<v ?/>", r"\1<v>2</v>"),
        (SHEET, 'r="B2"', 'r="B2" t="str"'),
    )
    assert values(path) == [["2", ""]]


def test_a_sheet_that_understates_its_size_is_read_whole(saved):
    assert values(saved(book_of(["a", "b"], [1, 2], [3, 4]), (SHEET, 'ref="A1:B3"', 'ref="A1"'))) == [
        ["1", "2"],
        ["3", "4"],
    ]


def test_merged_cells_fill_down_and_a_header_may_have_two_levels(saved):
    book = book_of(["报表"], ["订单", "金额"], [None, "净额", "税"], ["A", 1, 2], [None, 3, 4], [None, 5, 6])
    for cells in ("A1:C1", "A2:A3", "B2:C2", "A4:A5"):
        book.active.merge_cells(cells)
    for wanted in ((), ["订单"], ["订单", "税"], ["订单", "金额"]):
        assert Sheet(saved(book), wanted=wanted).headers == ("订单", "净额", "税")
    assert values(saved(book)) == [["A", "1", "2"], ["A", "3", "4"], ["", "5", "6"]]


def test_a_merged_amount_counts_once(saved):
    book = book_of(["id", "item", "sum"], [202601020001, "x", 12.5], [None, "y"], ["合计", None, 12.5])
    for cells in ("A2:A3", "C2:C3"):
        book.active.merge_cells(cells)
    assert values(saved(book)) == [["202601020001", "x", "12.5"], ["202601020001", "y", ""]]


@pytest.mark.parametrize(
    ("header", "number", "second"),
    [("单据", 20260101, "20260101"), ("订单号", 1046, "1046"), ("OrderId", 7, "7"), ("Order total", 20260101, ""), ("运费", 30, ""), ("x", 1.5, "")],
)  # fmt: skip
def test_a_merged_number_is_repeated_if_it_is_an_id(saved, header, number, second):
    book = book_of([header, "Amount"], [number, 100], [None, 200])
    book.active.merge_cells("A2:A3")
    assert values(saved(book)) == [[str(number), "100"], [second, "200"]]


def test_a_merged_number_that_may_be_either_needs_the_option(saved):
    book = book_of(["Beleg", "Amount"], [1046, 100], [None, 200])
    book.active.merge_cells("A2:A3")
    with pytest.raises(Invalid, match=r"3: .* set merged_numbers"):
        values(saved(book))
    assert [values(saved(book), merged_numbers=how)[1][0] for how in ("repeat", "once")] == ["1046", ""]


def test_columns_that_repeat_under_two_groups_are_named_by_both(saved):
    book = book_of(["姓名", "一月", None, "二月"], [None, "数量", "金额", "数量", "金额"], ["甲", 1, 10, 2, 20])
    expected = ("姓名", "一月 数量", "一月 金额", "二月 数量", "二月 金额")
    assert Sheet(saved(book)).headers == expected
    for cells in ("A1:A2", "B1:C1", "D1:E1"):
        book.active.merge_cells(cells)
    assert (Sheet(saved(book)).headers, values(saved(book))) == (expected, [["甲", "1", "10", "2", "20"]])


def test_a_zero_that_stands_in_for_a_result_is_refused_and_a_computed_one_is_not(saved):
    book, zero = book_of(["a", "b"], ["x", "=2*3"]), (SHEET, r"(</f>)<v ?/>", r"\1<v>0</v>")
    with pytest.raises(Invalid, match="no saved result"):
        values(saved(book, zero))
    assert values(saved(book, zero, ("xl/workbook.xml", 'fullCalcOnLoad="1"', ""))) == [["x", "0"]]


def test_a_margin_is_dropped_and_a_column_with_no_name_is_kept(saved):
    path = saved(book_of([], [None, "a", "b"], [None, "x", "y", "note"], [None, "z", "w"]))
    assert (Sheet(path).headers, [row.line for row in Sheet(path)]) == (("a", "b", "column 4"), [3, 4])


def test_a_hidden_row_is_neither_used_nor_skipped_in_silence(saved):
    book = book_of(["a"], [1], [2])
    book.active.row_dimensions[3].hidden = True
    with pytest.raises(Invalid, match="3: this row is hidden"):
        Sheet(saved(book))
    assert [values(saved(book), hidden_rows=how) for how in ("skip", "keep")] == [[["1"]], [["1"], ["2"]]]


def test_the_sheet_is_the_named_one_or_the_only_one_that_fits(saved):
    book = book_of(["Read me"], Orders=[["a", "b"], [1, 2]], Old=[["a", "b"], [3, 4]], Empty=[])
    with pytest.raises(Invalid, match=r'several sheets could be meant; name one of .*"Orders", "Old"'):
        Sheet(saved(book), wanted=["a"])
    with pytest.raises(Invalid, match='no sheet "New"'):
        values(saved(book), sheet="New")
    book["Old"].sheet_state = "hidden"
    assert values(saved(book)) == [["1", "2"]]
    assert values(saved(book), sheet="old") == [["3", "4"]]


def test_wanted_names_choose_among_sheets(saved):
    assert values(saved(book_of(["a", "b"], [1, 2], Two=[["c", "d"], [3, 4]])), wanted=["C"]) == [["3", "4"]]


def test_a_workbook_that_unpacks_to_too_much_is_refused(saved, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 100_000)
    with pytest.raises(Invalid, match="unpacks to over 100,000 bytes"):
        Sheet(saved(book_of(["a"], ["big"]), (SHEET, "big", "x" * 200_000)))


def test_another_kind_of_archive_says_so(tmp_path):
    with ZipFile(tmp_path / "export.xlsx", "w") as archive:
        archive.writestr("rows.csv", "a,b")
    with pytest.raises(Invalid, match="unpack it"):
        Sheet(tmp_path / "export.xlsx")
