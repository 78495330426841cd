"""Which rows of an export are data. `|` ends a line."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.data.options import TableOptions
from surefoot.data.preview import preview
from surefoot.data.reading import Sheet
from surefoot.vocabulary.errors import Invalid

ORDERS = "Order,Customer,Amount|SO-1,Elm,10.25|SO-2,Oak,4.50|"
NAMES = "Customer,City,Amount|Elm,Rome,10.25|Oak,Bern,4.50|"
BANK = "Date,Text,Out,In,Balance|2026-03-01,Rent,5.00,,95.00|2026-03-02,Pay,,20.00,115.00|"
GROUPS = "Order,Item,Amount|A1,x,1|A1,y,2|A1 汇总,,3|B1,x,4|B1,z,5|B1 汇总,,9|总计,,12"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def sheet(text, wanted=(), **options):
        path = tmp_path_factory.getbasetemp() / "export.csv"
        path.write_text(text.replace("|", "\r\n"), encoding="utf-8", newline="")
        return Sheet(path, TableOptions(**options), wanted=wanted)

    return sheet


def lines(sheet):
    return [row.line for row in sheet]


@pytest.mark.parametrize(
    "text",
    [
        ORDERS + ",,14.75",
        ORDERS + "Totaal,,14.75",
        ORDERS + "Итого,,14.75",
        ORDERS + "合 计（共2单）：,,¥14.75",
        ORDERS + ",Grand Total,14.75",
        ORDERS + "Total,2,14.75|Prepared by: Ann",
        ORDERS + "||Open orders|All rights reserved|Elm Ltd",
        ORDERS + "Figures are provisional",
        ORDERS + "Count,Sum|2,14.75",
        ORDERS + "#------|#支出合计：0笔|#导出时间：2026-03-01",
        NAMES + "本页合计,,14.75|制表人：王五,,审核人：李四",
        NAMES + "2 records",
        "Nr;Name;Betrag|1001;Elm;1.000|1002;Oak;250,50|Gesamt;;1.250,50",
    ],
)
def test_totals_and_notes_under_the_data_are_left_out_and_noted(read, text):
    sheet = read(text)
    assert lines(sheet) == [2, 3]
    assert len(sheet.notes()) == len([line for line in text.split("|") if line]) - 3


@pytest.mark.parametrize(
    "text",
    [
        ORDERS + "SO-3,,7",
        ORDERS + "SO-3",
        ORDERS + ",Ash,7",
        ORDERS + "SO-3,Ash,n/a",
        ORDERS + "SO-3,Total,7",
        ORDERS + "pending,Ash,7",
        NAMES + "Ash",
        NAMES + "Total Care Ltd,,7",
        NAMES + "合计贸易有限公司,,7",
        "Order,Item,Amount|A1,x,1|A2,y,1|,z,5",
        "Order,Date,Item,Amount|A1,2026-03-01,x,1|A2,2026-03-01,y,1|,,z,5|,,w,6|,,v,7",
        "Name,Email,Item,Price|#1001,a@b.test,x,1|#1002,c@d.test,y,2|#1002,,z,5|#1002",
        "Name,Qty|Elm,1|Oak,2|Ash,3",
        "Name,Note,Qty|Elm,a,1|Oak,b,1|Ash,,2|Fir,c,9",
    ],
)
def test_an_incomplete_or_unusual_record_is_still_data(read, text):
    assert read(text).count == text.count("|")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (ORDERS + ",,15.75", 4),
        (ORDERS + "Totaal,,15.75", 4),
        (NAMES + "Totaal,,14.75", 4),
        (NAMES + "|Provisional", 5),
        (BANK + ",Saldo,,,115.00", 4),
        (BANK + "2026-03-31,Closing balance,,,115.00", 4),
        ("Tag;Text;Betrag|02.03.2026;Miete;5,00|03.03.2026;Lohn;7,25|Kontostand;31.03.2026;94,75", 4),
        ("Date,Text,Amount|,Saldo inicial,100|2026-03-01,Rent,5|2026-03-02,Pay,7", 2),
        ("Region,Item,Amount|N,a,10|N,b,15|Zwischensumme,,25|S,a,5", 4),
        (ORDERS + "Northern region|SO-3,Ash,7", 4),
        ("Order,Customer,Amount|Northern region|SO-1,Elm,1|SO-2,Oak,4", 2),
        ("Order,Customer,Amount|合计,,9|SO-1,Elm,1|SO-2,Oak,4", 2),
    ],
)
def test_a_row_in_doubt_is_refused_and_the_named_option_settles_it(read, text, line):
    with pytest.raises(Invalid, match=rf"export\.csv:{line}: .*(set skip to {line}|set subtotals)"):
        read(text)
    assert line not in lines(read(text, skip=line))
    assert line in lines(read(text, keep=line))


@pytest.mark.parametrize("label", ["合计", "Totaal", ""])
def test_a_total_above_the_data_is_left_out(read, label):
    assert lines(read(f"订单,客户,金额|{label},,5|A1,甲,1|A2,乙,4")) == [3, 4]


def test_one_record_is_found_among_more_lines_of_comments(read):
    assert lines(
        read(
            "#账务明细|#账号：[1]|#----|流水号,时间,金额|31,2026-03-01,5|#----|#收入合计：1笔，共5元|#支出合计：0笔，共0元"
        )
    ) == [5]


@pytest.mark.parametrize("block", ["Account,Name,City|Main,Elm,Rome||", "Title|No,From,To|12,2026-03-01,2026-03-31|"])
def test_a_second_table_is_no_data(read, block):
    with pytest.raises(Invalid, match="set header_row to 4"):
        read(block + "Date,Text,Amount|2026-03-01,Rent,5|2026-03-02,Pay,7")


def test_subtotals_need_their_option(read):
    with pytest.raises(Invalid, match=r"4: .*set subtotals to skip or keep"):
        read(GROUPS)
    assert lines(read(GROUPS, subtotals="skip")) == [2, 3, 5, 6]
    assert lines(read(GROUPS, subtotals="keep")) == [2, 3, 4, 5, 6, 7]


def test_a_block_of_details_is_not_taken_for_the_table(read):
    text = "IBAN,From,To|GB12,2026-03-01,2026-03-31||Date,Text,Amount|2026-03-01,Rent,5|2026-03-02,Pay,7"
    with pytest.raises(Invalid, match=r"4: .*set header_row to 4"):
        read(text)
    assert lines(read(text, header_row=4)) == lines(read(text, wanted=["amount"])) == [5, 6]
    assert lines(read(text, skip="4-")) == [2]


@pytest.mark.parametrize(("skip", "left"), [("last", [2, 3]), ("2-3", [4]), (["so-1", "4"], [3])])
def test_skip_names_rows_by_line_or_by_how_they_start(read, skip, left):
    assert lines(read(ORDERS + "SO-3,Ash,7", skip=skip)) == left


def test_a_file_may_have_no_header_or_a_named_encoding(read, tmp_path):
    assert [row.cells for row in read("1001,Elm", header_row=0)] == [{"column 1": "1001", "column 2": "Elm"}]
    (tmp_path / "kr.csv").write_bytes("이름\n김철수".encode("euc-kr"))
    assert [row.cells for row in Sheet(tmp_path / "kr.csv", TableOptions(encoding="euc-kr"))] == [{"이름": "김철수"}]


def test_a_preview_shows_the_ends_and_what_was_left_out_but_no_secret(read):
    sheet = read("Order,Pin,Amount|" + "".join(f"A{n},p{n}x,1|" for n in range(9)) + "Total,,9")
    shown = preview(sheet, secret_headers=["Pin"])
    assert [(row.line, row.cells[1]) for row in shown.rows] == [(line, "***") for line in (2, 3, 4, 5, 6, 10)]
    assert "3 more" in str(shown) and str(shown).endswith("left out (total): line 11")


records = st.tuples(st.sampled_from(["Elm", "甲公司", "Total", ""]), st.sampled_from(["1", "2", "3", "4.5", "n/a", ""]))


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(records, min_size=1, max_size=6))
def test_a_record_with_its_own_id_is_never_left_out_in_silence(read, records):
    text = "Order,Customer,Amount|" + "|".join(f"SO-{n},{name},{amount}" for n, (name, amount) in enumerate(records))
    try:
        sheet = read(text, wanted=["Order"])
    except Invalid as refusal:
        assert "keep" in str(refusal)
    else:
        assert sheet.count == len(records)
