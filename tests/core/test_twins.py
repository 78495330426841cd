"""Which of two things of one name is meant, where a person could tell."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

TABLE = "<table><tr><th>Title<tr><td>One<tr><td>Two</table>"


def button(event, words="Apply", attributes=""):
    return f"<button {attributes} onclick=\"record('{event}')\">{words}</button>"


def bar(place, option="Edit"):
    return f"<div><select aria-label=Action><option>Choose<option>{option}</select> {button(place)}</div>"


def test_a_bar_that_is_repeated_below_its_table_counts_once(visit, site):
    session = visit(f"{bar('top')}{TABLE}{bar('bottom')}<p>Total</p>")
    session.select("Action", "Edit")
    session.click("Apply")
    session.select({"name": "Action", "near": "Total"}, "Edit")
    session.click("Apply")
    assert site.events == ["top", "bottom"]


UNLIKE_BARS = {
    "each has a table": f"{bar('a')}{TABLE}{bar('b')}{TABLE}",
    "a heading parts them": f"{bar('a')}{TABLE}<h2>Archive</h2>{bar('b')}",
    "they offer other things": f"{bar('a')}{TABLE}{bar('b', 'Delete')}",
    "lone buttons": f"<div>{button('a')}</div>{TABLE}<div>{button('b')}</div>",
}


@pytest.mark.parametrize("html", UNLIKE_BARS.values(), ids=UNLIKE_BARS)
def test_other_twins_around_a_table_are_ambiguous(visit, html):
    with refused("ambiguous"):
        visit(html).click("Apply")


def test_a_button_under_the_panel_that_it_opened_gives_way_to_its_twin_there(visit, site):
    panel = "<div id=p {} style='position: fixed; inset: 0 auto 0 0; width: 300px; background: white'><br><br>{}</div>"
    opener = "<button onclick='p.hidden = false'>Publish</button>"
    session = visit(opener + panel.format("hidden", button("sure", "Publish")))
    session.click("Publish")
    session.click("Publish")
    assert site.events == ["sure"]
    with refused("ambiguous"):
        visit(opener + panel.format("", button("banner", "Publish"))).click("Publish")


def test_words_in_a_span_of_a_flex_button_are_part_of_its_name(visit, site):
    wider = button("all", "Delete<span>all</span>", "style='display: flex; gap: 4px'")
    visit(wider + button("one", "Delete")).click("Delete")
    assert site.events == ["one"]


def test_the_tooltip_of_a_focused_icon_is_no_twin(visit, site):
    tip = "<div onclick='' style='position: absolute; top: 34px'><div>Close</div></div>"
    icon = button("closed", "", "id=x aria-label=Close style='height: 20px; margin-left: 20px'")
    visit(f"{icon}{tip}<script>x.focus()</script>").click("Close")
    assert site.events == ["closed"]


def test_near_prefers_an_item_of_the_same_level_to_the_parent(visit, site):
    items = [(0, "Sales"), (16, "Setup"), (16, "Sales")]
    rows = "".join(f"<tr onclick='record({left})'><td style='padding-left: {left}px'>{name}" for left, name in items)
    visit(f"<table style='cursor: pointer'>{rows}</table>").click({"name": "Sales", "near": "Setup"})
    assert [str(event) for event in site.events] == ["16"]


def test_a_header_that_is_repeated_as_the_footer_counts_once(visit, site):
    row = "<tr><td><input type=checkbox aria-label=All onchange=\"record('{}')\"><th><a href=#>Title</a>"
    visit(f"<table><thead>{row.format('head')}<tbody><tr><td><td>One<tfoot>{row.format('foot')}</table>").check("All")
    assert site.events == ["head"]


def test_a_namesake_in_another_place_is_not_called_the_nearest(visit):
    with refused("not_found", 'that name is elsewhere or on something else: "Apply"'):
        visit(button("a")).click({"name": "Apply", "role": "link"}, timeout=BRIEF)


def test_tabs_of_one_name_and_panel_count_once(visit, site):
    def tabs(*panels):
        roles = "".join(button("tab", "Roles", f"role=tab aria-controls={panel}") for panel in panels)
        return f"{roles}<div id=a></div><div id=b></div>"

    visit(tabs("a", "a")).click("Roles")
    assert site.events == ["tab"]
    with refused("ambiguous"):
        visit(tabs("a", "b")).click("Roles")


def test_a_link_goes_by_its_words_without_a_badge_unless_another_has_just_those(visit, site):
    words = "Reports <span style='background: pink'>beta</span>"
    link = f"<a href=# onclick=\"record('link')\">{words}</a>"
    visit(link).click("Reports")
    visit(link + button("plain", "Reports")).click("Reports")
    with refused("not_found"):
        visit(button("wider", words)).click("Reports", timeout=BRIEF)
    assert site.events == ["link", "plain"]
