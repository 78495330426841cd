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


def test_a_plain_box_further_off_does_not_get_what_is_meant_for_a_nearer_one_for_numbers(visit, site):
    search, row = "<p><input placeholder=Search></p>", FILTER.format("type=number")
    with refused("ambiguous"):
        visit(search + row).fill({"role": "textbox", "near": "Equals"}, "12")
    session = visit(f"{search}<div style='position: absolute; box-shadow: 0 0 4px'>{row}</div>")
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


def test_a_row_is_checked_by_a_title_that_is_a_button(visit, site):
    row = "<tr><td><input type=checkbox onchange=\"record('{0}')\"><td><button><span>{0}</span></button>"
    visit(f"<table><tr><th><th>Number{row.format('A17')}{row.format('A18')}</table>").check("A18")
    assert site.events == ["A18"]


BOX = "onchange=\"record('box ' + value)\""
NAMED_BOXES = {
    "after an operator": f"<label>Name</label><div><select><option>Contains<option>Is</select><input {BOX}></div>",
    "after a dialling code": f"<p>Name <select><option>+86<option>+47</select> <input {BOX}>",
    "alone in a form": f"<p>Name</p><form><div><input {BOX}></div><button type=button>Update</button></form>",
    "by a grey prompt": f"<input value=Name style='color: gray' onfocus=\"value = ''\" {BOX}>",
}


@pytest.mark.parametrize("html", NAMED_BOXES.values(), ids=NAMED_BOXES)
def test_a_box_with_no_label_is_filled_by_the_words_that_a_person_sees(visit, site, html):
    session = visit(html)
    session.fill("Name", "42")
    session.press("Tab")
    assert site.events == ["box 42"]


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (f"<p>Name <select><option>Ann<option>Other</select> <input {BOX}>", "rejected"),
        (f"<input value=Name {BOX}>", "not_found"),
        (f"<p>Name</p><form><input {BOX}> <input {BOX}></form>", "not_found"),
    ],
    ids=["after a real choice", "a real value", "the title of a form"],
)
def test_other_words_do_not_name_a_box(visit, site, html, reason):
    with refused(reason):
        visit(html).fill("Name", "42", timeout=BRIEF)
    assert site.events == []


def test_a_deeply_wrapped_editor_has_the_label_of_its_hidden_input(visit):
    editor = f"{'<div>' * 4}<div contenteditable id=e>{'</div>' * 5}"
    session = visit(
        f"<h2><label for=b>Body</label></h2><div style='margin-top: 70px'><input type=hidden id=b>{editor}</div>"
    )
    session.fill("Body", "Hello")
    assert session.read({"css": "#e"}).output == "Hello"
