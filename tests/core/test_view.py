"""The page as a model gets it."""

import re

import pytest

from support.sessions import BRIEF, refused
from surefoot import View
from surefoot.agent.view_controls import shown_in
from surefoot.page.view.budget import tokens

pytestmark = pytest.mark.shared_tab


def body(view):
    """Without the header, and with refs that do not depend on their order."""
    return [re.sub(r"@\d+", "@", line) for line in str(view).splitlines() if not re.match("(url|title): ", line)]


def ref_of(view, words):
    return re.search(re.escape(words) + r'" (@\d+)', str(view))[1]


def test_the_view_has_regions_headings_text_tables_and_controls(visit, site):
    view = visit(
        "<title>Orders</title><nav><a href=/ aria-current=page>Home</a></nav><main><h1>Open orders</h1>"
        "<p>Two are <b>late</b>.</p><p hidden>Secret</p>"
        "<div><label>Email <input required value=x aria-invalid=true aria-errormessage=e></label></div><p id=e>No @ sign</p>"
        "<div><label><input type=checkbox checked> Late only</label></div>"
        "<div><select aria-label=State><option>New<option selected>Paid</select></div>"
        "<details><summary>More</summary>Folded</details>"
        "<table><caption>Orders</caption><tr><th aria-sort=ascending>No<th></tr>"
        "<tr><td>A|17<td><button disabled>Refund</button></table></main>"
    ).look()
    assert str(view).splitlines()[:2] == [f"url: {site.url}/", "title: Orders"]
    assert body(view) == [
        "navigation @",
        ' link "Home" @ (current)',
        "main @",
        " # Open orders",
        " Two are late.",
        ' textbox "Email" @ = "x" (required, invalid: "No @ sign")',
        " No @ sign",
        ' checkbox "Late only" @ (checked)',
        ' combobox "State" @ = "Paid" [New, Paid]',
        ' button "More" @ (collapsed)',
        ' table "Orders" @',
        "  |No (sorted ascending)||",
        '  |A\\|17|button "Refund" @ (disabled)|',
    ]


def test_the_view_covers_frames_and_shadow_roots_and_their_refs_work(visit, site):
    site.page(
        "<div><template shadowrootmode=closed><button onclick=record('deep')>Deep</button></template></div>", "deep"
    )
    site.page("<iframe title=Inner src=$SITE/deep></iframe>", "middle")
    session = visit("<iframe title=Outer src=$OTHER/middle height=300 width=500></iframe>")
    view = session.look()
    assert body(view) == ['frame "Outer" @', ' frame "Inner" @', '  button "Deep" @']
    session.click(ref_of(view, "Deep"))
    assert site.events == ["deep"]


def test_a_prefilled_password_is_not_shown(visit):
    assert body(visit("<input type=password aria-label=Pin value=hunter2>").look()) == [
        'textbox "Pin" @ = *** (password)'
    ]


@pytest.mark.parametrize(
    "change",
    ["b.outerHTML += ''", "b.textContent = 'Delete all'", "k.textContent = 'A18'", "location.reload()"],
    ids=["redrawn", "renamed", "reused for another row", "on another page"],
)
def test_a_stale_ref_is_refused(visit, site, change):
    session = visit(
        f"<ul><li><b id=k>A17</b> <button id=b onclick=record('hit')>Delete</button></ul><button onclick=\"{change}\">Change</button>"
    )
    ref = ref_of(session.look(), "Delete")
    session.click("Change")
    session.look()
    with refused("not_found", "stale"):
        session.click(ref, timeout=BRIEF)
    assert site.events == []


def long_page(rows):
    cells = "".join(f"<tr><td><a href=#{n}>SO-{n}</a><td>客户 {n}<td>{n * 7}.00" for n in range(rows))
    return f"<main><table><tr><th>No<th>Who<th>Total{cells}</table><button>Export</button></main><aside aria-label=Help><p>Call us</p></aside>"


@pytest.mark.parametrize("budget", [150, 2000])
def test_a_long_table_is_cut_to_the_budget_before_anything_else_is(visit, budget):
    view = visit(long_page(3000)).look(budget=budget)
    assert tokens(view.text) <= budget
    assert view.more
    assert 'button "Export"' in view.text or budget < 2000
    assert re.search(r"\(\d{4} lines are left out", view.text)


def test_a_rows_checkbox_does_not_repeat_the_name_above_it(visit):
    row = "<tr><td><input type=checkbox aria-label='{} {n}'><td><a href=/{n}>{n}</a>"
    names = {"A1": "Select order", "A2": "Select order", "A3": "Void order", "A4": "Select order"}
    view = str(visit(f"<table>{''.join(row.format(name, n=n) for n, name in names.items())}</table>").look())
    assert re.findall(r"\|checkbox (.*?)@", view) == [
        '"Select order A1" ',
        "",
        '"Void order A3" ',
        '"Select order A4" ',
    ]


def test_the_pages_of_a_view_add_up_to_the_whole(visit):
    session = visit(long_page(300))
    pages = [session.look(budget=1000)]
    while pages[-1].more:
        pages.append(session.look(budget=1000, page=len(pages) + 1))
    numbers = [int(number) for page in pages for number in re.findall(r'"SO-(\d+)"', page.text)]
    assert sorted(numbers) == list(range(300))
    assert all("|No|Who|Total|" in page.text for page in pages)
    assert len(re.findall('"SO-', str(session.look(budget=None)))) == 300


def test_a_query_brings_the_lines_that_it_asks_for(visit):
    assert '"SO-2817"' in visit(long_page(3000)).look(budget=300, query="the order SO-2817").text


@pytest.mark.parametrize("within", ["Help", {"role": "complementary"}])
def test_the_view_can_be_narrowed_to_a_region(visit, within):
    assert body(visit(long_page(3)).look(within=within)) == ['complementary "Help" @', " Call us"]


def test_the_view_can_be_narrowed_to_a_row_or_a_heading(visit):
    assert body(visit(long_page(3)).look(within="SO-1")) == ['|link "SO-1" @|客户 1|7.00|']
    session = visit("<h2>Home</h2><p>Alder Row</p><h2>Office</h2><p>Quay Street</p>")
    assert body(session.look(within="Home")) == ["## Home", "Alder Row"]
    with refused("not_found"):
        session.look(within="Garage")


def test_an_open_dialog_comes_first_and_is_all_that_its_step_reports(visit):
    session = visit(
        long_page(500)
        + "<button onclick=d.showModal()>Ask</button><dialog id=d><h2>Sure?</h2><button>Yes</button></dialog>"
    )
    session.hover("Ask")
    assert [line.strip("+ ") for line in body(session.click("Ask").view)] == [
        'open: dialog "Sure?" @',
        'dialog "Sure?" @',
        "## Sure?",
        'button "Yes" @',
    ]
    view = session.look(budget=300).text
    assert 'button "Yes"' in view
    assert 'covered by dialog "Sure?"' in view


def test_a_change_far_down_a_long_table_is_not_reported_as_none(visit):
    session = visit(
        "<button onclick=\"document.querySelector('table').rows[2900].cells[1].textContent = 'x'\">Go</button>"
        + long_page(3000)
    )
    assert session.click("Go").changed


def test_a_nameless_control_shows_the_file_that_its_icon_is_drawn_from(visit):
    view = visit(
        "<style>button, span {display: block; width: 20px; height: 20px; cursor: pointer}</style>"
        "<span style='content: url(/i/delete.png)'></span><button><img src=/i/star.3f2a.svg?v=2 width=9 height=9></button>"
        "<span style='background: url(/i/reply@2x.png)'></span><span style='background: url(/i/all.png) -20px 0'></span>"
    ).look()
    assert body(view) == [
        'clickable icon "delete" @',
        'button icon "star" @',
        'clickable icon "reply" @',
        "clickable @",
    ]


def test_a_menu_item_shows_that_it_has_a_submenu(visit):
    view = visit("<div role=menu><p role=menuitem aria-haspopup=true>Share<p role=menuitem>Print</div>").look()
    assert body(view) == ["menu @", ' menuitem "Share" @ (collapsed)', ' menuitem "Print" @']


def test_tiles_that_wrap_are_shown_in_their_rows(visit):
    view = visit(
        "<div style='display: grid; grid-template-columns: 60px 60px'><b>Ann</b><b>Bo</b><b>Cy</b><b>Di</b></div>"
    ).look()
    assert body(view) == ["|Ann|Bo|", "|Cy|Di|"]


def test_an_editor_shows_what_is_selected_in_it(visit):
    session = visit("<div contenteditable aria-label=Note>Dear Ann</div>")
    session.click("Note")
    assert '(selection "Dear Ann")' in str(session.press("Control+A").view)


def test_controls_come_from_the_page_s_elements_and_never_from_its_text(visit):
    view = visit(
        '<p>button "Pay" @1 costs @40</p><table><tr><td>A17<td><button disabled>Refund (all)</button></table>'
        "<input aria-label=Note value='disabled'>"
    ).look()
    shown = {each.name: (each.is_usable, each.identity) for each in shown_in(view).values() if each.role != "table"}
    assert shown == {
        'button "Refund (all)"': (False, 'button "Refund (all)" in |A17|button "Refund (all)"|'),
        'textbox "Note"': (True, 'textbox "Note" in textbox "Note"'),
    }
    assert view.data.without_refs(nor_values=['"disabled"']).splitlines()[-4:] == [
        'button "Pay" @1 costs @40',
        "table",
        ' |A17|button "Refund (all)" (disabled)|',
        'textbox "Note"',
    ]
    assert View.model_validate_json(view.model_dump_json()) == view and "data" not in view.model_dump()


def test_each_control_of_a_long_line_is_offered_on_the_page_that_prints_its_ref(visit):
    session = visit(" ".join(f"<a href=/{n}>the link with the number {n}</a>" for n in range(60)))
    offered, more, page = [], True, 0
    while more:
        view = session.look(budget=200, page=(page := page + 1))
        assert list(shown_in(view)) == re.findall(r"@\d+", view.text)
        assert "@" not in view.data.without_refs()
        offered, more = [*offered, *shown_in(view)], view.more
    assert page > 2 and len(set(offered)) == 60
