"""Radio buttons and checkboxes under one caption."""

import pytest

from support.sessions import BRIEF, refused
from widgets.kits import on

pytestmark = pytest.mark.shared_tab


def choices(kind="radio", name="a", attributes=""):
    return "".join(
        f"<label><input type={kind} name={name} {attributes} onchange=\"record('{name} {words} ' + checked)\">{words}</label>"
        for words in ("Yes", "No")
    )


@on(
    in_a_fieldset=f"<fieldset><legend>Taxed</legend>{choices()}</fieldset>",
    beside_a_label=f"<div style='display: flex'><label>Taxed</label><div>{choices()}</div></div>",
)
def test_radio_buttons_are_chosen_among_and_read_by_their_caption(visit, site, page):
    session = visit(f"<p><span>Billed</span> {choices(name='b')}</p>{page}")
    session.select("Taxed", "No")
    session.select("Billed", "Yes")
    with refused("rejected", "no option"):
        session.select("Taxed", "Maybe")
    with refused("rejected", "one option"):
        session.select("Taxed", ["Yes", "No"])
    assert session.read("Taxed").output == "No"
    assert site.events == ["a No true", "b Yes true"]


def test_exactly_the_named_checkboxes_are_left_ticked(visit, site):
    visit(f"<fieldset><legend>Send</legend>{choices('checkbox', attributes='checked')}</fieldset>").select("Send", "No")
    assert site.events == ["a Yes false"]


def test_a_choice_that_springs_back_is_rejected(visit):
    with refused("rejected", "holds"):
        visit(f"<fieldset onclick='return false'><legend>Taxed</legend>{choices()}</fieldset>").select("Taxed", "No")


def test_the_first_of_a_row_of_buttons_is_not_taken_for_the_choice(visit):
    buttons = "<button type=button onclick=''>High</button><button type=button onclick=''>Low</button>"
    with refused("not_found"):
        visit(f"<div><label>Level</label><div>{buttons}</div></div>").select("Level", "High", timeout=BRIEF)
