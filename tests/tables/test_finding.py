"""Which table a target means, and what else reads as one."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

PARTS = "<table><tr><th>Part<th>Units<tr><td>Bolt<td>4</table>"
PEOPLE = "<table><tr><th>Name<th>Team<tr><td>Ada<td>Sales</table>"
BOLT, ADA = [{"Part": "Bolt", "Units": "4"}], [{"Name": "Ada", "Team": "Sales"}]


def test_a_table_is_named_by_the_heading_above_it_or_by_its_columns(visit):
    page = visit(f"<h2>Stock</h2><p>As of May <button>Export</button></p>{PARTS}<h2>Staff</h2>{PEOPLE}")
    assert page.table("Stock").output == BOLT
    assert page.table("Staff").output == ADA
    assert page.table({"columns": ["team", "Name"]}).output == ADA


def test_a_heading_beside_a_table_does_not_name_it(visit):
    page = visit(f"<h1>Stock</h1><div style='display: flex'><div><h2>Filter</h2>By size</div><div>{PARTS}</div></div>")
    assert page.table("Stock").output == BOLT


def test_two_tables_of_one_name_are_ambiguous(visit):
    with refused("ambiguous"):
        visit(f"<h2>May</h2>{PARTS}<h2>May</h2>{PEOPLE}").table("May", timeout=BRIEF)


def test_a_hidden_table_is_refused_and_a_missing_one_names_those_that_there_are(visit):
    page = visit(f"<h2>Staff</h2>{PEOPLE}<h2>Stock</h2><div hidden>{PARTS}</div>")
    with refused("hidden"):
        page.table("Stock", timeout=BRIEF)
    with refused("not_found", "Staff"):
        page.table("Orders", timeout=BRIEF)


def test_a_table_in_a_frame_of_another_site_is_paged_there(visit, site):
    site.page(f"<h2>Stock</h2>{PARTS}<a href=/two>Next</a>", "/one")
    site.page(f"<h2>Stock</h2>{PARTS.replace('Bolt', 'Nut')}", "/two")
    rows = visit("<iframe src=$OTHER/one height=300></iframe>").table("Stock", next="auto").output
    assert [row["Part"] for row in rows] == ["Bolt", "Nut"]


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_table_in_a_shadow_root_is_named_by_a_heading_outside(visit, mode):
    page = visit(f"<h2>Stock</h2><div><template shadowrootmode={mode}>{PARTS}</template></div>")
    assert page.table("Stock").output == BOLT


def test_a_table_inside_a_layout_table_is_read_by_itself(visit):
    page = visit(f"<table><tr><td>Menu<td><b>Stock</b>{PARTS}<tr><td colspan=2>Imprint</table>")
    assert page.table("Stock").output == BOLT


SPLIT = "<style>table { width: 300px; table-layout: fixed; border-spacing: 0 }</style><h2>Stock</h2>"


def test_a_split_header_body_and_footer_are_one_table(visit):
    page = visit(f"""{SPLIT}<div><table><tr><th>Part<th>Units</table>
        <div style="overflow: auto"><table><tr><td>Bolt<td>4</table></div><table><tr><td>Total<td>4</table></div>""")
    assert page.table("Stock").output == BOLT
    assert page.table("Stock", footer=True).output[-1] == {"Part": "Total", "Units": "4"}


def test_an_empty_table_does_not_take_the_rows_of_the_next(visit):
    page = visit(f"{SPLIT}<table><tr><th>Part<th>Units</table><b>Staff</b><table><tr><td>Ada<td>Sales</table>")
    assert page.table("Stock").output == []


def test_a_fixed_column_that_is_drawn_over_a_blank_one_is_read_once(visit):
    page = visit(f"""{SPLIT}<div style="position: relative">
        <table><tr><th style="visibility: hidden">Part<th>Units<tr><td style="visibility: hidden">Bolt<td>4</table>
        <table style="position: absolute; top: 0; width: 150px"><tr><th>Part<tr><td>Bolt</table></div>""")
    assert page.table("Stock").output == BOLT


def test_plain_boxes_that_line_up_under_a_header_are_a_table(visit):
    page = visit("""<style>.line { display: flex } .line > * { width: 90px }</style><h2>Stock</h2>
        <div class=line><b>Part</b><b>Units</b></div>
        <div><div class=line><i>Bolt</i><i>4</i></div><div class=line><i></i><i>5</i></div></div>""")
    assert page.table("Stock").output == [*BOLT, {"Part": "", "Units": "5"}]


def test_like_cards_are_a_table_and_a_missing_piece_leaves_a_gap(visit):
    page = visit("""<h2>Offers</h2><div>
        <div class=card><h3>Bolt</h3><p>Price: $4</p><dl><dt>Size<dd>M6</dl></div>
        <div class="new card"><h3>Nut</h3><dl><dt>Size<dd>M8</dl></div>
        <div class=card><h3>Peg</h3><p>Price: $1</p></div></div>""")
    assert page.table("Offers").output == [
        {"title": "Bolt", "Price": "$4", "Size": "M6"},
        {"title": "Nut", "Price": "", "Size": "M8"},
        {"title": "Peg", "Price": "$1", "Size": ""},
    ]


@pytest.mark.parametrize(
    "empty",
    ["<ul></ul>", "<div><div><p>No results found</p><p>Try other words</p></div></div>", "<ul><li>暂无数据</ul>"],
)
def test_an_empty_list_of_cards_has_no_rows(visit, empty):
    assert visit(f"<h2>Offers</h2>{empty}<h2>Help</h2><p>Call us<p>Write to us").table("Offers").output == []


def test_an_empty_list_above_unrecognised_records_is_not_taken_for_them(visit):
    with refused("not_found"):
        visit("<h2>Offers</h2><ul></ul><pre>Bolt 4\nNut 9</pre>").table("Offers", timeout=BRIEF)


def beside(title=""):
    return f"""<h2>Stock</h2><div style="display: flex; width: 300px">
        <div>{title}<table><tr><th>Part<tr><td>Bolt<tr><td>Nut</table></div>
        <div style="overflow: auto">{title}<table width=500><tr><th>Units<tr><td>4<tr><td>9</table></div></div>"""


def test_frozen_columns_beside_a_table_belong_to_it(visit):
    assert visit(beside()).table("Stock").output == [*BOLT, {"Part": "Nut", "Units": "9"}]


def test_tables_side_by_side_under_titles_of_their_own_stay_apart(visit):
    assert visit(beside("<h3>List</h3>")).table({"columns": ["Units"]}).output == [{"Units": "4"}, {"Units": "9"}]


@pytest.mark.parametrize("then", [".then(r => r.text())", ""], ids=["read", "unread"])
def test_a_step_captures_the_json_of_a_response(visit, site, then):
    site.file("/parts.json", '{"parts": [{"name": "Bolt"}]}')
    page = visit(f"<button onclick=\"fetch('/parts.json'){then}\">Search</button>")
    assert page.click("Search", capture="parts.json").output == {"parts": [{"name": "Bolt"}]}


def test_a_capture_of_what_is_not_json_is_refused(visit):
    with refused("unexpected", "not JSON"):
        visit("<button onclick=\"fetch('/reply?body=oops').then(r => r.text())\">Search</button>").click(
            "Search", capture="/reply"
        )


@pytest.mark.parametrize("is_header_first", [True, False])
def test_a_header_that_is_laid_over_a_table_belongs_to_it(visit, is_header_first):
    header = "<table style='position: absolute; top: 0'><thead><tr><th>Part<th>Units</table>"
    body = "<table><thead style='visibility: hidden'><tr><th>Part<th>Units<tbody><tr><td>Bolt<td>4</table>"
    page = visit(f"{SPLIT}<div style='position: relative'>{header + body if is_header_first else body + header}</div>")
    assert page.table("Stock").output == BOLT


def test_a_grid_that_wraps_its_tables_and_their_copies_gives_each_row_once(visit):
    head, body = "<th><div role=columnheader>Part</div>", "<td>Bolt"
    page = visit(f"""{SPLIT}<div role=grid style="position: relative">
        <table><thead><tr>{head}<th>Units</table><table><tr>{body}<td>4</table>
        <div style="position: absolute; top: 0"><table style="width: 150px"><thead><tr>{head}</table>
        <table style="width: 150px"><tr>{body}</table></div></div>""")
    assert page.table("Stock").output == BOLT


def test_a_table_in_the_unfolded_row_of_another_does_not_take_its_name(visit):
    page = visit(f"<h2>Stock</h2><table><tr><th>Part<th>Units<tr><td>Bolt<td>4<tr><td colspan=2>{PEOPLE}</table>")
    assert page.table("Stock").output == BOLT


def test_figures_under_the_heading_are_not_taken_for_a_table_that_is_still_to_come(visit):
    page = visit(f"""<h2>Stock</h2><div><p><b>All</b><i>3</i></p><p><b>Open</b><i>2</i></p></div><div id=late></div>
        <script>setTimeout(() => late.innerHTML = "{PARTS}", 2400)</script>""")
    assert page.table("Stock").output == BOLT


def test_the_last_page_of_cards_may_hold_just_one(visit):
    page = visit("""<h2>Offers</h2><div id=list></div>
        <button onclick="list.innerHTML = card('Peg'); disabled = true">Next</button><script>
        const card = name => `<div><h3>${name}</h3><p>Price: $4</p></div>`;
        list.innerHTML = card('Bolt') + card('Nut')</script>""")
    assert [row["title"] for row in page.table("Offers", next="Next").output] == ["Bolt", "Nut", "Peg"]


def test_a_table_goes_by_the_title_of_its_toolbar(visit):
    bar = "<div><label>Stock</label> <button>Add</button> <span>Sorted by</span> <span>name</span></div>"
    assert visit(f"{bar}<table><tr><th>Part<tr><td>Bolt</table>").table("Stock").output == [{"Part": "Bolt"}]


def test_a_pager_in_a_layout_table_belongs_to_the_table_around_it(visit):
    page = visit("""<table id=list><tr><th>Part<th>Units<tr><td id=cell>Bolt<td>4<tr><th colspan=2><table><tr><th>Go
        <th><a href=# onclick="cell.innerText = 'Nut'; this.remove()">Next page</a></table></table>""")
    assert [row["Part"] for row in page.table({"css": "#list"}, next="auto").output] == ["Bolt", "Nut"]


def table_per_row(rows, wrapper="<div class=row>"):
    lines = "".join(f"{wrapper}<table><tr><td>{part}<td>{units}</table></div>" for part, units in rows)
    return f"""<style>td {{ width: 90px }}</style><h2>Stock</h2>
        <div><table><thead><tr><td>Part<td>Units</table></div><div>{lines}</div>"""


@pytest.mark.parametrize(("count", "wrapper"), [(1, "<div class=row>"), (2, "<div class=row>"), (30, "<div>")])
def test_rows_that_are_each_a_table_are_one_table(visit, count, wrapper):
    rows = [(f"P{number}", str(number)) for number in range(count)]
    page = visit(table_per_row(rows, wrapper) + PEOPLE)
    assert page.table("Stock").output == [{"Part": part, "Units": units} for part, units in rows]


def test_a_picture_in_the_middle_of_a_wide_box_is_read_by_its_name(visit):
    box = "<div style='width: 90px; background: url(/{}.gif) no-repeat center'>&nbsp;</div>"
    page = visit(table_per_row([("Bolt", box.format("checked")), ("Nut", box.format("unchecked"))]))
    assert [row["Units"] for row in page.table("Stock").output] == ["checked", "unchecked"]
