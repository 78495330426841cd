"""One table in each format that systems name .xls: a padded code, a merged id, a date, a percentage and a hidden row."""

import datetime as dt
import io
from zipfile import ZipFile

import pytest
import xlwt

from surefoot.data.options import TableOptions
from surefoot.data.reading import Sheet
from surefoot.vocabulary.errors import Invalid

HEADERS = ("订单号", "编码", "日期", "税率")
ROWS = [["13800138000", "007", "2026-01-02", "7.5%"], ["13800138000", "甲 乙", "", "1.5"]]


def xls():
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("S")
    for column, header in enumerate(HEADERS):
        sheet.write(0, column, header)
    sheet.write_merge(1, 2, 0, 0, 13800138000)
    for column, (value, code) in enumerate([(7, "000"), (dt.date(2026, 1, 2), "yyyy/m/d"), (0.075, "0.0%")], 1):
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    for line, column, value in [(2, 1, "甲 乙"), (2, 3, 1.5), (3, 0, 5), (3, 1, "x")]:
        sheet.write(line, column, value)
    sheet.row(3).hidden = True
    book.save(stream)
    return stream.getvalue()


def ods():
    def cell(text, attributes=""):
        return f"<t:table-cell {attributes}><x:p>{text}</x:p></t:table-cell>"

    spaces = {"o": "office", "t": "table", "x": "text"}
    declared = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in spaces.items()
    )
    content = f"""<o:document-content {declared}><o:body><o:spreadsheet><t:table t:name="S">
    <t:table-header-rows><t:table-row>{"".join(map(cell, HEADERS))}</t:table-row></t:table-header-rows>
    <t:table-row>{cell("1.38E+10", 'o:value-type="float" o:value="13800138000" t:number-rows-spanned="2"')}
      {cell("007", 'o:value-type="float" o:value="7"')}{cell("2.1.26", 'o:value-type="date" o:date-value="2026-01-02"')}
      {cell("8%", 'o:value-type="percentage" o:value="0.075"')}</t:table-row>
    <t:table-row><t:covered-table-cell/>{cell("甲<x:s/><x:span>乙</x:span>")}<t:table-cell/>
      {cell("1,50 €", 'o:value-type="currency" o:value="1.5"')}</t:table-row>
    <t:table-row t:visibility="filter">{cell("5")}{cell("x")}</t:table-row>
    <t:table-row t:number-rows-repeated="1048570"><t:table-cell t:number-columns-repeated="16384"/></t:table-row>
    </t:table></o:spreadsheet></o:body></o:document-content>"""
    stream = io.BytesIO()
    with ZipFile(stream, "w") as archive:
        archive.writestr("content.xml", content)
    return stream.getvalue()


def excel_xml():
    def cell(text, kind="String", attributes=""):
        return f'<Cell {attributes}><Data ss:Type="{kind}">{text}</Data></Cell>'

    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return f"""<?xml version="1.0" encoding="GB2312"?><Workbook xmlns="{space}" xmlns:ss="{space}">
    <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style><Style ss:ID="c"><NumberFormat ss:Format="000"/></Style></Styles>
    <Worksheet ss:Name="S"><Table><Row>{"".join(map(cell, HEADERS))}</Row>
    <Row>{cell(13800138000, "Number", 'ss:MergeDown="1"')}{cell(7, "Number", 'ss:StyleID="c"')}
      {cell("2026-01-02T00:00:00.000", "DateTime")}{cell(0.075, "Number", 'ss:StyleID="p"')}</Row>
    <Row>{cell("甲 乙", "String", 'ss:Index="2" ss:MergeAcross="1"')}{cell(1.5, "Number")}</Row>
    <Row ss:Hidden="1">{cell(5)}{cell("x")}</Row></Table></Worksheet></Workbook>""".encode("gbk")


def html():
    return f"""订单明细, 一月\n<table><tr><td>导出人<td>王五</table><table><tr>{"".join(f"<th>{name}" for name in HEADERS)}
    <tr><td rowspan=2>13800138000<td>&nbsp;007<td><b>2026-01-02</b><script>x</script><td>7.5%
    <tr><td colspan="2">甲\n  乙</td><td>1.5</td></tr><tr style="display: none"><td>5<td>x</table>""".encode("gbk")


@pytest.mark.parametrize("content", [xls, ods, excel_xml, html])
def test_each_format_gives_the_same_rows(tmp_path, content):
    (path := tmp_path / "export.xls").write_bytes(content())
    with pytest.raises(Invalid, match=r"4: this row is hidden"):
        Sheet(path)
    sheet = Sheet(path, TableOptions(hidden_rows="skip"))
    assert (sheet.headers, [list(row.cells.values()) for row in sheet]) == (HEADERS, ROWS)
    path.write_bytes(content()[: len(content()) // 4 * 3 if content is not xls else 2000])
    with pytest.raises(Invalid, match="cut short"):
        Sheet(path)
