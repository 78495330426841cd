"""What `expect` takes as evidence."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab


@pytest.mark.parametrize(
    ("shown", "wanted", "holds"),
    [
        ("Status: PAID.", "Paid", True),
        ("<td>No</td><p>Paid", "Paid", True),
        ("Order No A17", "A17", True),
        ("已<b>通过</b>审核", "通过", True),
        ("共 5 条", "共5条", True),
        ("Total: $39.99", "$39.99", True),
        ("Unpaid, then paid", "paid", True),
        ("Unpaid", "Paid", False),
        ("<span>Un</span>paid", "Paid", False),
        ("Not <b>paid</b>", "Paid", False),
        ("It has not yet been saved", "saved", False),
        ("It couldn’t be saved", "saved", False),
        ("No results", "results", False),
        ("审核未通过", "通过", False),
        ("保存不成功", "成功", False),
        ("<p style='display:flex;gap:4px'><span>Not</span><span>paid</span>", "Paid", False),
        ("<span style='display:inline-flex'><span>未</span><span>通过</span></span>", "通过", False),
        ("No changes were saved", "saved", False),
        ("A17-2", "A17", False),
        ("15 orders", "5 orders", False),
        ("Balance 5.50", "Balance 5", False),
        ("Change: -5", "5", False),
        ("<input value=Paid>", "Paid", False),
        ("<select><option>New<option>Paid</select>", "Paid", False),
    ],
)
def test_text_matches_in_whole_words_and_not_when_negated(visit, shown, wanted, holds):
    visit(shown).expect({"text" if holds else "no_text": wanted}, timeout=BRIEF)


def test_an_unmet_expectation_says_what_is_missing_and_what_the_page_logged(visit):
    with refused("unexpected", '"Sent" is not visible', "TypeError") as refusal:
        visit("<button onclick='window.nothing.here()'>Send</button>").click("Send", expect="Sent", timeout=BRIEF)
    assert refusal.value.result.view == "Nothing changed on the page."
    assert not refusal.value.result.changed


TOAST = "<p id=toast></p><script>const flash = then => { toast.textContent = 'Saved'; setTimeout(then, 700) }</script>"


@pytest.mark.parametrize("then", ["toast.remove()", "location = '/reply?body=Elsewhere'"])
def test_a_short_lived_toast_counts(visit, then):
    session = visit(f'{TOAST}<button onclick="flash(() => {then})">Save</button>')
    session.click("Save", expect="Saved")
    session.expect({"no_text": "Saved"}, timeout=BRIEF)


def test_a_toast_on_the_next_page_counts(visit, site):
    site.page(f"{TOAST}<script>flash(() => toast.remove())</script>", "next")
    visit("<a href=/next>Save</a>").click("Save", expect="Saved")


def test_text_that_a_slow_style_sheet_hides_was_never_seen(visit, site):
    site.file("late.css", "p { display: none }")
    site.page("<link rel=stylesheet href='late.css?ms=600'><p>Saved</p>", "next")
    with refused("unexpected"):
        visit("<a href=/next>Save</a>").click("Save", expect="Saved", timeout=3)


def test_old_text_that_the_action_takes_away_does_not_count(visit):
    session = visit("<p id=p>Saved</p><button onclick=\"setTimeout(() => p.textContent = 'Draft', 300)\">Save</button>")
    with refused("unexpected"):
        session.click("Save", expect="Saved", timeout=1)


def test_text_that_is_gone_only_while_the_page_redraws_is_not_gone(visit):
    session = visit(
        "<p id=p>A17</p><button onclick='p.hidden = true; setTimeout(() => p.hidden = false, 300)'>Delete</button>"
    )
    with refused("unexpected", "still visible"):
        session.click("Delete", expect={"no_text": "A17"}, timeout=1)


PAGE = "<label><input type=checkbox checked>News</label><button disabled>Pay</button><label>Qty <input value=3></label><details open><summary>More</summary></details>"


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ({"target": "News", "state": "checked"}, {"target": "News", "state": "unchecked"}),
        ({"target": "Pay", "state": "disabled"}, {"target": "Pay", "state": "enabled"}),
        ({"target": "More", "state": "expanded"}, {"target": "More", "state": "collapsed"}),
        ({"target": "Absent", "state": "hidden"}, {"target": "Pay", "state": "hidden"}),
        ({"target": "Pay"}, {"target": "Absent"}),
        ({"target": "Qty", "value": "3"}, {"target": "Qty", "value": "30"}),
        ({"url": "127.0.0.1"}, {"url": "/orders"}),
        ({"any": ["Absent", {"text": "Pay"}]}, {"any": ["Absent", {"no_text": "Pay"}]}),
        ({"text": ["Pay", "News"]}, {"text": "Pay", "url": "/orders"}),
    ],
)
def test_each_kind_of_condition_can_hold_and_can_fail(visit, true, false):
    session = visit(PAGE)
    session.expect(true)
    with refused("unexpected"):
        session.expect(false, timeout=BRIEF)


def test_a_response_is_a_condition_of_its_step_and_of_the_next(visit):
    session = visit("<button onclick=\"fetch('/reply?good'); fetch('/reply?bad&status=409')\">Go</button>")
    session.click("Go", expect={"response": "good"})
    session.expect({"response": "bad", "status": 409})
    with refused("unexpected", "HTTP 409"):
        session.click("Go", expect={"response": "bad"}, timeout=1)


def test_the_words_of_a_planned_alert_count(visit):
    visit("<button onclick=\"alert('保存成功！')\">保存</button>").click("保存", dialog="accept", expect="保存成功")


def test_what_a_fill_expects_may_come_when_the_field_is_left(visit):
    visit("<input aria-label=Qty onchange=\"p.textContent = 'Total 9'\"><p id=p>").fill("Qty", "3", expect="Total 9")
