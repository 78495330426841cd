import tracemalloc

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.data.options import TableOptions
from surefoot.data.reading import Row, Sheet
from surefoot.vocabulary.errors import Invalid

CLEAN = "订单号,客户,金额\n007,张三,12.50\n008,李四,-5\n"
ROWS = [{"订单号": "007", "客户": "张三", "金额": "12.50"}, {"订单号": "008", "客户": "李四", "金额": "-5"}]


@pytest.fixture
def sheet(tmp_path):
    def open_sheet(content, wanted=(), **options):
        path = tmp_path / "rows.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Sheet(path, TableOptions(**options), wanted=wanted)

    return open_sheet


def cells(sheet):
    return [row.cells for row in sheet]


@settings(derandomize=True, database=None, deadline=None)
@given(
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be"]),
    separator=st.sampled_from([",", ";", "\t", ", ", "|", "，"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    above=st.sampled_from(["", "订单报表\n", "Orders, March\n\n", "报表@@\n@@\n", "导出人@王五\n日期@2026-01-02\n\n"]),
    padding=st.sampled_from(["", "@", "@@"]),
    below=st.sampled_from(["", "\n \n", "@@\n", "合计@@7.5\n", "合计@@7.50\n制表人：王五\n"]),
    wanted=st.sampled_from([(), ("客户",), ("金额", "absent")]),
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(
    tmp_path_factory, encoding, separator, line_end, above, padding, below, wanted
):
    text = above + CLEAN.replace(",", "@").replace("\n", padding + "\n") + below
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.replace("@", separator).replace("\n", line_end).encode(encoding))
    assert cells(Sheet(path, wanted=wanted)) == ROWS


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("sep=;\na,b;c\n1,5;2\n", [{"a,b": "1,5", "c": "2"}]),
        (
            "name;sum\nLee, Ann;1,5\nWu, Bo;2,5\n",
            [{"name": "Lee, Ann", "sum": "1,5"}, {"name": "Wu, Bo", "sum": "2,5"}],
        ),
        ("a,b,c\n1\n1,2\n", [{"a": "1", "b": "", "c": ""}, {"a": "1", "b": "2", "c": ""}]),
        ("a,b\n007\t,x\t\n", [{"a": "007", "b": "x"}]),
        ('a,b\n="007","=""008"""\n', [{"a": "007", "b": "008"}]),
        ("a,b\n`007,`12.50\n", [{"a": "007", "b": "12.50"}]),
        ("a,b\n13800138000.0,1.0\n", [{"a": "13800138000", "b": "1.0"}]),
        ("a,b\n1.2345E+03,12E3\n", [{"a": "1234.5", "b": "12E3"}]),
        ("a,b\nTRUE,True\nFalse,Lee\n", [{"a": "true", "b": "True"}, {"a": "false", "b": "Lee"}]),
        ("a,b\nx\0,y\n", [{"a": "x", "b": "y"}]),
        ("a,b\n1,2\n\ufeffa,b\n3,4\n", [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}]),
        (",a,a\n0,x,y\n", [{"column 1": "0", "a": "x", "a (2)": "y"}]),
        ("who,,sum,\nname,city,net,tax\nLee,Rome,1,2\n", [{"name": "Lee", "city": "Rome", "net": "1", "tax": "2"}]),
        ("Region,2025,2026\nNorth,1,2\n", [{"Region": "North", "2025": "1", "2026": "2"}]),
        ("name,city\nTotal,Paris\n", [{"name": "Total", "city": "Paris"}]),
        ("name,sum\nBP,1\nTotal,5\n", [{"name": "BP", "sum": "1"}, {"name": "Total", "sum": "5"}]),
        ("姓名\n郑伟\n".encode("gbk"), [{"姓名": "郑伟"}]),
        ("a\nPrénom\n".encode("cp1252"), [{"a": "Prénom"}]),
        ("a,b\n'007,`008\n`x`,`y`\n", [{"a": "007", "b": "008"}, {"a": "`x`", "b": "`y`"}]),
        ('a\n"<table><tr><td>1</table>"\n', [{"a": "<table><tr><td>1</table>"}]),
        ("name\nZoë Ñúñez\n", [{"name": "Zoë Ñúñez"}]),
        ("a;b\nx;1.000,50\nTotal;1.000,50\n", [{"a": "x", "b": "1.000,50"}]),
        ("Region,2026\nNorth,n/a\nSouth,2\n", [{"Region": "North", "2026": "n/a"}, {"Region": "South", "2026": "2"}]),
        ("Date,2026-01-02\nname,sum\nLee,2\n", [{"name": "Lee", "sum": "2"}]),
        ("a,b,c\nx,y,1\n--------\n共1笔记录\n已收入:1笔,1元\n", [{"a": "x", "b": "y", "c": "1"}]),
        ('a,2026\n"x\ny",p\nz,q\n', [{"a": "x\ny", "2026": "p"}, {"a": "z", "2026": "q"}]),
        ("a,b\n-5E+00,5E-01\n", [{"a": "-5", "b": "5E-01"}]),
        ("a,b\n", []),
    ],
)
def test_a_file_gives_its_rows(sheet, content, rows):
    assert cells(sheet(content)) == rows


@pytest.mark.parametrize("wanted", [(), ("name",)])
@pytest.mark.parametrize(
    "values",
    [
        ["Lee, Ann", "Wu, Bo"],
        ["x", "a;b", "c;d;e"],
        ["1,5", "2,5"],
        ["a,b", "c"],
        ["北京，上海", "广州，深圳"],
        ["1 Main St, 100", "Elm St, 200"],
    ],
)
def test_the_values_of_one_column_may_hold_separators(sheet, values, wanted):
    assert cells(sheet("\n".join(["Name", *values]), wanted=wanted)) == [{"Name": value} for value in values]


def test_a_wanted_name_settles_whether_a_line_is_a_title(sheet):
    text = "Tags\na;b\nc;d\n"
    assert cells(sheet(text, wanted=["tags"])) == [{"Tags": "a;b"}, {"Tags": "c;d"}]
    assert cells(sheet(text, wanted=["a"])) == [{"a": "c", "b": "d"}]
    with pytest.raises(Invalid, match='1: "Tags" may be a title'):
        sheet(text)


def test_a_wanted_name_among_the_values_is_not_the_header(sheet):
    assert len(cells(sheet("key,text\nx,y\nname,Name\nz,w\n", wanted=["name"]))) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,b\n1,x\n1.38E+10,y\n", '3: "1.38E+10" in the column "id" is a long number'),
        ("id;b\n1,10101E+17;y\n", '2: "1,10101E+17" in the column "id" is a long number'),
        ("a,b\n1,#N/A\n", '2: "#N/A" in the column "b" is a spreadsheet error'),
        ("a,b\nx,1\nLee, Ann,2\n", '3: "2" is beyond the 2 columns'),
        ("name,city\nLee, Ann,Rome\nWu,Paris\n", '2: "Rome" is beyond the 2 columns'),
        ('a,b\n1,"x\n2,y\n', '2: a quote (") is not closed'),
        ("a,b,c\nx,p,1\ny,q,2\nTotal,,9\n", '4: the row "Total" looks like a total'),
        ("a,b,c\nx,p,1\n小计,,1\ny,q,2\n", '3: the row "小计" looks like a subtotal'),
        ("13800138000,Lee\n13900139000,Wu\n", '1: "13800138000" looks like data'),
        ("a,b\n必填,选填\nx,2\n", "looks like a unit or a hint"),
        ("a,b\n(kg),(元)\n1,2\n", "looks like a unit"),
        ("a\n张三\n李四".encode()[:-1], "3: this is not utf-8 text, or it is cut short"),
        ("<html><body>Session expired", "a web page or XML with no table"),
        ("<table><tr><td>User<td><input type=password></table>", "a login page"),
        ("<html><table><tr><td>1", "its table is not closed"),
        ('{"error": "log in"}', "JSON"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "damaged or cut short"),
        (b"PK\3\4cut", "damaged or cut short"),
        ("\n,,\n", "it is empty"),
    ],
)
def test_a_file_that_would_be_misread_is_refused_before_any_row(sheet, content, message):
    with pytest.raises(Invalid, match=r"rows\.csv") as refusal:
        sheet(content)
    assert message in str(refusal.value)


def test_a_spoiled_cell_in_a_column_that_is_not_wanted_stays_as_shown(sheet):
    assert cells(sheet("a,b\n1,#N/A\n", wanted=["a"])) == [{"a": "1", "b": "#N/A"}]


def test_a_column_is_found_however_its_name_is_spelled(sheet):
    found = sheet("Order No*,ＳＫＵ：,*客户,Sum,sum\n")
    assert [found.column(name) for name in ("order_no", "sku", "客户", "x")] == ["Order No*", "ＳＫＵ：", "*客户", None]
    with pytest.raises(Invalid, match='"Sum" or "sum"'):
        found.column("sum")
    with pytest.raises(Invalid, match="rename one"):
        sheet("a,a\n").column("a")


def test_rows_know_their_lines_and_can_be_read_again_with_no_file_left_open(sheet, tmp_path):
    found = sheet('Title\n\na,b\n"x\ny",1\n\nz,2\n')
    assert list(found) == list(found) == [Row(4, {"a": "x\ny", "b": "1"}), Row(7, {"a": "z", "b": "2"})]
    assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(tmp_path))]


def test_a_later_change_has_no_effect_and_a_missing_file_says_so(sheet, tmp_path):
    found = sheet(CLEAN)
    sheet("b,a\n")
    assert cells(found) == ROWS
    with pytest.raises(Invalid, match="changed while in use"):
        found.require_unchanged()
    with pytest.raises(Invalid, match=r'did you mean "rows\.csv"'):
        Sheet(tmp_path / "row.csv")


def test_a_long_file_takes_little_more_memory_than_its_bytes(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("a,b\n" + "".join(f"{number},{'x' * 500}\n" for number in range(10_000)))
    tracemalloc.start()
    try:
        assert sum(1 for _ in Sheet(path)) == 10_000
        assert tracemalloc.get_traced_memory()[1] < 2.5 * path.stat().st_size
    finally:
        tracemalloc.stop()


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary() | st.text(',;\t"\r\n a1=\0\ufeff合计').map(str.encode))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        found = Sheet(path)
    except Invalid:
        return
    assert all(tuple(row.cells) == found.headers for row in found)
