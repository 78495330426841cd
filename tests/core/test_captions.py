"""Which field the words around unlabelled fields name."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

RECORD = "<script>oninput = event => record(event.target.id)</script>"
A, B, C = (f"<input id={name} size=4>" for name in "abc")


def grid(html, style="grid-template-columns: repeat(3, 70px)"):
    return f"<div style='display: grid; gap: 4px; {style}'>{html}</div>"


# The words that name the fields a, b and c, in that order.
LAYOUTS = {
    "a grid with a row of captions": (grid(f"<b>Day</b><b>Hour</b><b>Room</b>{A}{B}{C}"), "Day Hour Room"),
    "a table with a row of captions": (
        f"<table><tr><td>Nr<td>Day<td>Hour<tr><td><td>{A}<td>{B}<tr><td><td><td>Room<tr><td><td><td>{C}</table>",
        "Day Hour Room",
    ),
    "a column of captions": (
        grid(f"<div><p>Day<p>Hour</div><div><p>{A}<p>{B}</div>", "grid-template-columns: 60px 90px"),
        "Day Hour",
    ),
    "captions after their fields": (f"<h2>Booking</h2>{A} Day<br>{B} Hour {C} Room", "Day Hour Room"),
    "captions under their fields": (f"{A}<div>Day</div>{B}<div>Hour</div>", "Day Hour"),
    "a range with a remark after it": (f"<h2>Days</h2>{A} to {B} inclusive", "Days to"),
    "units after the fields": (f"Weight {A} kg Height {B} <i>cm</i> Price <span>USD</span>{C}", "Weight Height Price"),
    "a hint under a caption": (f"<div>Name</div><div><small>As in the passport</small></div>{A}", "Name"),
}


@pytest.mark.parametrize(("html", "captions"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_caption_names_its_own_field_in(visit, site, html, captions):
    page = visit(html + RECORD)
    for caption in captions.split():
        page.fill(caption, "7", timeout=5)
    assert site.events == list("abc"[: len(captions.split())])


NO_CAPTIONS = {
    "a unit": (f"Weight {A} kg {B}", "kg"),
    "the end of the line above": (f"Code {A} optional<br>{B}", "optional"),
    "a hint under the field above": (f"<div>Code</div>{A}<div><small>Optional</small></div><p>{B}", "Optional"),
    "words that could belong to either side": (f"<p>Please fill in</p>{A} Day {B} Hour", "Day"),
}


@pytest.mark.parametrize(("html", "words"), NO_CAPTIONS.values(), ids=NO_CAPTIONS)
def test_the_next_field_is_not_named_by(visit, site, html, words):
    with refused("not_found"):
        visit(html + RECORD).fill(words, "7", timeout=BRIEF)
    assert site.events == []


def test_a_checkbox_is_named_by_the_caption_over_it(visit, site):
    boxes = "".join(f"<input type=checkbox id={name}>" for name in "abc")
    visit(grid(f"<b>Mon</b><b>Tue</b><b>Wed</b>{boxes}") + RECORD).check("Wed")
    assert site.events == ["c"]
