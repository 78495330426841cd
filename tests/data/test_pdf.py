"""The PDFs are printed by the browser, as many systems make theirs."""

import pytest
from PIL import Image

from surefoot.data.formats import text_of
from surefoot.data.options import TableOptions
from surefoot.data.reading import Sheet
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

RULED = "table {border-collapse: collapse} td, th {border: 1px solid; padding: 6px} tr {break-inside: avoid}"
ORDERS = [{"订单号": f"SO-{n:03}", "客户": "上海一方日用", "金额": f"{n}.50"} for n in range(1, 71)]


def table(rows):
    head = "".join(f"<th>{name}" for name in rows[0])
    return (
        f"<table><thead><tr>{head}<tbody>"
        + "".join("<tr><td>" + "<td>".join(row.values()) for row in rows)
        + "</table>"
    )


@pytest.fixture
def printed(warm_browser, tmp_path):
    async def print_page(html, style):
        context = await warm_browser.chromium.new_context(Settings.load())
        page = await context.new_page()
        await page.set_content(f"<!doctype html><style>{style}</style>{html}")
        await page.pdf(path=tmp_path / "file.pdf", print_background=True)
        await context.close()
        return tmp_path / "file.pdf"

    return lambda html, style=RULED: warm_browser.loop.finish(print_page(html, style))


def rows_of(path, **options):
    return [row.cells for row in Sheet(path, TableOptions(**options))]


def test_a_table_over_several_pages_under_a_watermark(printed):
    watermark = "<p style='position: fixed; top: 200px; rotate: -30deg; font-size: 40px'>CONFIDENTIAL"
    path = printed(f"<h1>对账单 office</h1>{table(ORDERS)}{watermark}")
    assert rows_of(path) == ORDERS
    text = text_of(path)
    assert text.startswith("对账单 office\n") and text.endswith("SO-070 上海一方日用 70.50") and "\n\n" in text


def test_merged_and_wrapped_cells_and_a_second_table(printed):
    first = "<table><tr><th>Customer<th>Item<tr><td rowspan=2>上海<br>华信<td>Pen<tr><td>Ink</table>"
    path = printed(f"{first}<p>Orders</p>{table(ORDERS[:2])}")
    assert rows_of(path, sheet="table 1") == [{"Customer": "上海华信", "Item": item} for item in ("Pen", "Ink")]
    with pytest.raises(Invalid, match="several sheets"):
        rows_of(path)


@pytest.mark.parametrize(
    "style",
    [
        "",
        "th {border: 1px solid} table {border-collapse: collapse}",
        RULED + "table {border-left: hidden}",
        "table {border-spacing: 0} td {padding: 6px} th, tr:nth-child(odd) td {background: silver}",
    ],
)
def test_a_table_that_lacks_rules_is_refused_and_never_read_in_part(printed, style):
    with pytest.raises(Invalid, match="text: true"):
        rows_of(printed(table(ORDERS[:6]), style))


def test_a_scan_and_a_damaged_file_are_refused(printed, tmp_path):
    Image.new("RGB", (200, 300), "white").save(scan := tmp_path / "scan.pdf")
    (cut := tmp_path / "cut.pdf").write_bytes(printed(table(ORDERS[:2])).read_bytes()[:-900])
    for read in (rows_of, text_of):
        with pytest.raises(Invalid, match="page 1 is a scanned picture"):
            read(scan)
        with pytest.raises(Invalid, match="damaged or cut short"):
            read(cut)
