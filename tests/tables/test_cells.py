"""Headers, cells and rows of plain markup."""

import random

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab


@pytest.fixture
def read(visit):
    return lambda rows, **options: visit(f"<h2>Stock</h2><table>{rows}</table>").table("Stock", **options).output


def test_hidden_rows_columns_and_text_are_left_out_and_duplicates_are_kept(read):
    row = "<tr><td>Bolt<td hidden>7<td><span style='opacity: 0'>key</span>4"
    rows = read(f"<tr><th>Part<th hidden>Id<th>Units{row}<tr hidden><td>Nut<td>8<td>5{row}")
    assert rows == [{"Part": "Bolt", "Units": "4"}] * 2


def test_a_collapsed_column_is_left_out(read):
    rows = read("<col><col style='visibility: collapse'><col><tr><th>Part<th>Id<th>Units<tr><td>Bolt<td>7<td>4")
    assert rows == [{"Part": "Bolt", "Units": "4"}]


def test_headers_of_several_rows_are_joined(read):
    rows = read("<thead><tr><th rowspan=2>Part<th colspan=2>Units<tr><th>In<th>Out<tbody><tr><td>Bolt<td>4<td>1")
    assert rows == [{"Part": "Bolt", "Units / In": "4", "Units / Out": "1"}]


def test_blank_and_repeated_headers_get_names_of_their_own(read):
    rows = read("<tr><th><input type=checkbox><th><th>Date<th>Date<tr><td><input type=checkbox><td>A<td>1 May<td>2 May")
    assert rows == [{"column 2": "A", "Date": "1 May", "Date 2": "2 May"}]


def test_sort_marks_and_filters_are_no_part_of_a_header(read):
    filters = "<tr><td><input value=Bo><td><select><option>Any</select>"
    assert read(f"<thead><tr><th>Part ▲<th>Units{filters}<tbody><tr><td>Bolt<td>4") == [{"Part": "Bolt", "Units": "4"}]


def test_a_header_of_ordinary_cells_is_known_by_its_look(read):
    assert read("<tr><td><b>Part</b><td><b>Units</b><tr><td>Bolt<td>4") == [{"Part": "Bolt", "Units": "4"}]


def test_a_table_with_no_header_keeps_its_first_row(read):
    assert read("<tr><td>Bolt<td>4<tr><td>Nut<td>5")[0] == {"column 1": "Bolt", "column 2": "4"}


def test_a_footer_is_left_out_unless_it_is_asked_for(read):
    table = "<thead><tr><th>Part<th>Units<tfoot><tr><td>Total<td>4<tbody><tr><td>Bolt<td>4"
    assert [row["Part"] for row in read(table)] == ["Bolt"]
    assert [row["Part"] for row in read(table, footer=True)] == ["Bolt", "Total"]


def test_titles_group_headings_repeated_headers_and_pager_rows_are_not_data(visit):
    result = visit("""<h2>Stock</h2><table><tr><td colspan=2>As of May<tr><th>Part<th>Units
        <tr><th colspan=2>Metal<tr><td>Bolt<td>4<tr><th>Part<th>Units<tr><td colspan=2>Wood<tr><td>Peg<td>9
        <tr><td colspan=2><table><tr><td>1<td><a href=#>2</a></table></table>""").table("Stock", next="none")
    assert result.output == [{"Part": "Bolt", "Units": "4"}, {"Part": "Peg", "Units": "9"}]
    assert "group headings" in result.notes[0]


def test_a_short_or_nearly_blank_row_is_still_data(read):
    rows = read("<tr><th>Part<th>In<th>Out<tr><td>Bolt<tr><td>Nut<td colspan=2><tr><td><td colspan=2>none")
    assert [list(row.values()) for row in rows] == [["Bolt", "", ""], ["Nut", "", ""], ["", "none", "none"]]


@pytest.mark.parametrize("body", ["", "<tr><td colspan=2>Nothing here", "<tr><td>暂无数据"])
def test_a_table_with_no_data_gives_no_rows(read, body):
    assert read(f"<thead><tr><th>Part<th>Units<tbody>{body}") == []


def test_an_icon_is_read_by_its_alt_text_or_title(read):
    icon = "<img width=16 height=16 src='data:image/svg+xml,<svg xmlns=\"http://www.w3.org/2000/svg\"/>' alt=Yes>"
    mark = "<i title=Urgent style='display: inline-block; width: 9px; height: 9px'></i>"
    rows = read(f"<tr><th>Paid<th>Flag<th>Part<tr><td>{icon}<td>{mark}<td>{icon} Bolt")
    assert rows == [{"Paid": "Yes", "Flag": "Urgent", "Part": "Bolt"}]


def test_fields_give_their_values_but_passwords_do_not(read):
    rows = read("""<tr><th>Units<th>Size<th>Sold<th>Pin<tr><td><input value=4> kg
        <td><select><option>S<option selected>M</select><td><input type=checkbox checked>
        <td><input type=password value=1234>""")
    assert rows == [{"Units": "4 kg", "Size": "M", "Sold": "true", "Pin": ""}]


def test_links_give_their_addresses_when_asked(read, site):
    rows = read("<tr><th>Part<th>Do<tr><td><a href=/parts/7>Bolt</a><td><a href=#>Edit</a>", links=True)
    assert rows == [{"Part": "Bolt", "Do": "Edit", "Part link": f"{site.url}/parts/7"}]


def test_columns_are_picked_and_renamed_and_rows_are_limited(read):
    table = "<tr><th>Part<th>Units<tr><td>Bolt<td>4<tr><td>Nut<td>5"
    assert read(table, columns=["units"]) == [{"units": "4"}, {"units": "5"}]
    assert read(table, columns={"Part": "name"}, limit=1) == [{"name": "Bolt"}]


def test_a_missing_or_ambiguous_column_is_refused(visit):
    page = visit("""<h2>Stock</h2><table><tr><th colspan=2>May<th colspan=2>June<tr><th>In<th>Out<th>In<th>Lost
        <tr><td>1<td>2<td>3<td>4</table>""")
    assert page.table("Stock", columns=["Lost"]).output == [{"Lost": "4"}]
    with refused("not_found", "Price", "May / Out"):
        page.table("Stock", columns=["Price"], timeout=BRIEF)
    with refused("ambiguous", "May / In", "June / In"):
        page.table("Stock", columns=["In"], timeout=BRIEF)


def test_cells_of_a_grid_go_under_the_header_that_is_drawn_over_them(visit):
    page = visit("""<style>[role=row] { display: flex } [role=row] > * { width: 90px }</style>
        <div role=grid aria-label=Stock>
        <div role=row><b role=columnheader>Part</b><b role=columnheader>In</b><b role=columnheader>Out</b></div>
        <div role=row><i role=cell>Bolt</i><i role=cell style="margin-left: 90px">2</i></div>
        <div role=row><i role=cell style="order: 1">5</i><i role=cell>Nut</i><i role=cell style="order: 2">6</i></div>
        </div>""")
    assert [list(row.values()) for row in page.table("Stock").output] == [["Bolt", "", "2"], ["Nut", "5", "6"]]


def merged_table(chance, height=7, width=5):
    """Markup with cells merged at random and a hidden row, and the texts that a person sees in it."""
    texts = [[None] * width for _ in range(height)]
    hidden = chance.randrange(height * 2)
    markup = "<tr>" + "".join(f"<th>H{column}" for column in range(width))
    for row in range(height):
        markup += f"<tr hidden><td>{row}" if row == hidden and not any(texts[row]) else ""
        markup += f"<tr><td>R{row}"
        texts[row][0] = f"R{row}"
        for column in range(1, width):
            if texts[row][column]:
                continue
            free = next((at for at in range(column, width) if texts[row][at]), width) - column
            across, down = chance.randint(1, free), chance.randint(1, min(3, height - row))
            markup += f"<td colspan={across} rowspan={down}>{row}.{column}"
            for covered in texts[row : row + down]:
                covered[column : column + across] = [f"{row}.{column}"] * across
    return markup, texts


def test_merged_cells_repeat_their_text_however_they_are_merged(visit):
    tables = [merged_table(random.Random(seed)) for seed in range(12)]
    page = visit("".join(f"<table aria-label=T{seed}>{markup}</table>" for seed, (markup, _) in enumerate(tables)))
    for seed, (markup, texts) in enumerate(tables):
        assert [list(row.values()) for row in page.table(f"T{seed}").output] == texts, markup
