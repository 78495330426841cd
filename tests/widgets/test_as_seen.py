"""Fields whose markup says something other than what a person sees."""

import pytest

from support.sessions import BRIEF, refused
from widgets.kits import select2

pytestmark = pytest.mark.shared_tab


def test_an_editor_holds_its_text_though_a_copy_shows_it(visit):
    session = visit(
        """<div style='position: relative; border: 1px solid'><div role=textbox aria-label=Filter
        contenteditable=plaintext-only style='color: transparent' oninput='copy.textContent = this.textContent'></div>
        <div id=copy style='position: absolute; inset: 0; pointer-events: none'></div></div>"""
    )
    session.fill("Filter", "status = 1")
    assert session.read("Filter").output == "status = 1"


@pytest.mark.parametrize(("kind", "sent"), [("", '"3"'), ("multiple", '["3"]')])
def test_a_drop_down_holds_what_it_shows_if_its_hidden_options_have_no_words(visit, site, kind, sent):
    results = "{results: [{id: 1, name: 'Acme'}, {id: 3, name: 'Cedar'}]}"
    settings = f"""ajax: {{transport: (_, done) => done({results})}}, placeholder: 'Choose',
        templateResult: one => one.name, templateSelection: one => one.name ?? one.text"""
    session = visit(select2(f"<select id=f {kind}></select>", settings))
    session.select("Field", "Cedar")
    assert session.read("Field").output == "Cedar"
    session.click("Save")
    assert site.events == [sent]


FILTER = "<select aria-label=Test><option>Equals<option>Above</select> <input {} onchange='record(value)'>"


@pytest.mark.parametrize("kind", ["type=number", "role=combobox", "type=text"])
def test_a_box_is_a_textbox_near_the_choice_before_it(visit, site, kind):
    session = visit(FILTER.format(kind))
    session.fill({"role": "textbox", "near": "Equals"}, "12")
    session.press("Tab")
    assert site.events == ["12"]


def test_a_real_text_box_comes_before_one_for_numbers(visit):
    session = visit("<input type=number aria-label=Qty> <input aria-label=Note>")
    session.fill({"role": "textbox"}, "12")
    assert (session.read("Qty").output, session.read("Note").output) == ("", "12")


LIKE = (
    "style='display: inline-block; width: 90px; cursor: pointer; border-bottom: 1px solid' onclick=\"record('sorted')\""
)
HEADERS = {
    "table": f"<table><thead><tr><th>Status<th {LIKE}>Owner</thead><tr><td>new<td>Ann</table>",
    "boxes": f"<div><div {LIKE}><span>Status</span></div><div {LIKE}><span>Owner</span></div></div>",
}


@pytest.mark.parametrize("html", HEADERS.values(), ids=HEADERS)
def test_a_header_is_no_caption_of_the_next(visit, site, html):
    with refused("not_found"):
        visit(html).select("Status", "paid", timeout=BRIEF)
    assert site.events == []


def record_row(title):
    box = f"<input type=checkbox aria-label='Pick this' onchange=\"record('{title}')\">"
    return f"""<div class=item style='display: flex; gap: 9px'><div>{box}</div>
    <div><div><a href=/{title}>{title}</a></div><div>opened today</div></div></div>"""


@pytest.mark.parametrize("titles", [["Refund"], ["Network", "Refund", "Printer"]], ids=["alone", "among others"])
def test_a_row_of_plain_boxes_is_checked_by_its_words(visit, site, titles):
    visit("".join(map(record_row, titles))).check("Refund")
    assert site.events == ["Refund"]


def test_words_after_a_labelled_box_do_not_make_it_a_row(visit):
    html = "<div><input type=checkbox id=c> <a href=/help>Help</a> <label for=c>Remember me</label></div>"
    with refused("not_found"):
        visit(html).check("Help", timeout=BRIEF)
