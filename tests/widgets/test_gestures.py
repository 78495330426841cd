"""Dragging along a path, and selecting text."""

import pytest

from support.sessions import BRIEF, refused
from surefoot.vocabulary.steps import parse_step

pytestmark = pytest.mark.shared_tab
PAD = """<div style='height:900px'></div><canvas id=c aria-label=Signature style='margin-left:50px'></canvas><script>
const at = (e) => `${e.offsetX},${e.offsetY}`, seen = [];
c.onpointerdown = c.onpointermove = (e) => { if (e.buttons) { seen.push(at(e)); c.getContext('2d').fillRect(e.offsetX, e.offsetY, 9, 9); } };
c.onpointerup = (e) => record([seen[0], seen.includes('100,20'), at(e)].join(' '));</script>"""
SHOW = "<button onclick='record(String(getSelection()).replace(/\\s+/g, ` `))'>Show</button>"


def test_a_path_is_measured_from_the_elements_corner(visit, site):
    assert visit(PAD).drag({"css": "#c"}, path=[(10, 20), (100, 20), (100, 90)]).changed
    assert site.events == ["10,20 true 100,90"]


def test_a_path_that_misses_or_does_nothing_is_refused(visit, site):
    session = visit(
        "<div id=d style='user-select:none;width:200px;height:99px'><button onclick='record(1)' style='width:60px;height:40px'>Delete</button> Draft</div>"
    )
    with refused("invalid", "200 by 99"):
        session.drag({"css": "#d"}, path="300,5 10,10")
    with refused("covered", ""):
        session.drag({"css": "#d"}, path="20,20 22,20", timeout=BRIEF)
    with refused("rejected", "shows no effect"):
        session.drag({"css": "#d"}, path="120,70 150,70")
    assert site.events == []


@pytest.mark.parametrize(
    "keys", [{}, {"to": "B", "path": "1,1 2,2"}, {"path": "1,1"}, {"path": "1,1 1,1"}, {"path": "1,1 2,2 up"}]
)
def test_a_drag_needs_one_end_or_one_whole_path(keys):
    with pytest.raises(ValueError, match="path"):
        parse_step({"drag": "A", **keys})


@pytest.mark.parametrize(
    ("page", "words", "selected"),
    [
        ("<p id=t style='width:90px'>Pay <b>all of</b> the open invoices.</p>", None, "Pay all of the open invoices."),
        ("<p id=t onclick='record(1)'>Unpaid, then paid in <i>full</i> today</p>", "paid in full", "paid in full"),
        ("<p id=t>Unpaid, then paid</p>", "paid", "paid"),
        ("<p id=t>请在周五之前付款</p>", "周五", "周五"),
        ("<p id=t>See <a href=/other>the full terms</a> here</p>", "full terms", "full terms"),
        ("<div id=t contenteditable><p>One</p><p style='margin-top:1500px'>Two three</p></div>", "One Two", "One Two"),
    ],
)
def test_text_is_selected_and_nothing_is_clicked(visit, site, page, words, selected):
    session = visit(SHOW + page)
    assert session.select_text({"css": "#t"}, words).notes == (f'"{selected}" is selected',)
    session.click("Show")
    assert site.events == [selected]


def test_words_in_a_field_are_replaced_by_typing(visit):
    session = visit("<label>Note <textarea>Ship on Monday please</textarea></label>")
    session.select_text("Note", "Monday")
    session.type("Friday")
    assert session.read("Note").output == "Ship on Friday please"


@pytest.mark.parametrize(
    ("page", "words", "reason"),
    [
        ("<p id=t>no, no</p>", "no", "ambiguous"),
        ("<p id=t>yes <span hidden>no</span></p>", "no", "not_found"),
        ("<p id=t style='user-select:none'>yes</p>", None, "rejected"),
        ("<input id=t type=password value=abc>", None, "blocked"),
    ],
)
def test_what_cannot_be_selected_is_refused(visit, page, words, reason):
    with refused(reason, ""):
        visit(page).select_text({"css": "#t"}, words, timeout=BRIEF)
