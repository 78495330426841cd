"""Writes that no step is marked for, judged by what the server recorded."""

import contextlib

import pytest

import surefoot
from surefoot.journal.journal import Journal

pytestmark = pytest.mark.shared_tab


@pytest.mark.parametrize("trouble", ["drop=1", "status=504"])
def test_a_pages_own_retry_is_stopped_whatever_it_changes(visit, site, trouble):
    session = visit(f"""<button onclick="pay(0)">Go on</button><script>
        function pay(n) {{ const again = () => n < 3 && pay(n + 1)
          fetch('/reply?event=pay&try=' + n + (n ? '' : '&{trouble}'), {{method: 'POST', body: 'id=' + Math.random()}}).then(r => r.ok || again(), again) }}
        </script>""")
    with pytest.raises(surefoot.OutcomeUnknown) as doubt:
        session.click("Go on")
    assert site.events == ["pay"]
    assert f"stopped POST {site.url}/reply: the page tried to send it again" in doubt.value.result.notes


def test_a_form_that_is_sent_twice_at_once_arrives_once(visit, site):
    send = "fetch('/reply?event=pay&ms=500', {method: 'POST', body: new FormData(document.forms[0])})"
    result = visit(f'<form><input name=amount value=5></form><button onclick="{send}; {send}">Pay</button>').click(
        "Pay"
    )
    assert site.events == ["pay"]
    assert ("amount", "5") in result.writes[0].fields


def test_different_records_may_go_to_one_address_at_once(visit, site):
    send = "[1, 2, 3].forEach(id => fetch('/reply?event=pay&ms=200', {method: 'POST', body: 'id=' + id}))"
    visit(f'<button onclick="{send}">Pay</button>').click("Pay")
    assert site.events == ["pay"] * 3


@pytest.mark.fresh
@pytest.mark.parametrize("target", ["_self", "_blank"])
def test_the_browser_does_not_resend_a_form(visit, site, target):
    session = visit(f"<form method=post target={target} action='/reply?event=pay&drop=1'><button>Go on</button></form>")
    with pytest.raises(surefoot.OutcomeUnknown):
        session.click("Go on")
    assert site.events == ["pay"]


def test_a_poll_to_the_writes_own_address_hides_nothing_and_fails_nothing(visit, site):
    ask = "body => fetch('/reply?status=500', {method: 'POST', body})"
    session = visit(f"""<script>const ask = {ask}; setInterval(() => ask('news'), 30)</script>
        <button onclick="fetch('/reply?event=save', {{method: 'POST'}})">Save</button><button onclick="ask('pay')">Pay</button>""")
    assert [each.status for each in session.click("Save").writes] == [200]
    with pytest.raises(surefoot.OutcomeUnknown, match="HTTP 500"):
        session.click("Pay")


def test_a_field_that_is_saved_as_it_is_left_is_judged_in_its_own_steps_name(visit, site):
    save = "fetch('/reply?event=save&status=500', {method: 'POST', body: value})"
    session = visit(f"<input aria-label=Price onchange=\"{save}\"><a href='/reply?event=left'>Away</a>")
    filled = session.fill("Price", "7")
    with pytest.raises(surefoot.OutcomeUnknown, match="HTTP 500") as doubt:
        session.click("Away")
    assert (doubt.value.result.error.step, site.events) == (filled.number, ["save"])


def test_a_repeatable_write_fails_plainly_and_may_be_sent_again(visit, site):
    session = visit("<button onclick=\"fetch('/reply?event=sync&status=500', {method: 'POST'})\">Sync</button>")
    for _ in range(2):
        with pytest.raises(surefoot.StepFailed, match="HTTP 500"):
            session.click("Sync", repeatable=True)
    assert site.events == ["sync", "sync"]


def test_a_retry_at_another_gateway_is_stopped(visit, site):
    site.page("Paid", "/other")
    send = "fetch(%r, {method: 'POST', body: 'amount=5'})"
    session = visit(f"""<button onclick="{send % "/reply?event=pay&status=504"}.then(() =>
        {send % "/other?event=pay&status=504"})">Go on</button>""")
    with pytest.raises(surefoot.OutcomeUnknown) as doubt:
        session.click("Go on")
    assert (site.events, [each.url for each in doubt.value.result.writes]) == (["pay"], [f"{site.url}/reply"])


def test_the_answer_to_a_form_cannot_send_it_again_by_reloading(visit, site):
    site.page("Processing<script>setTimeout(() => location.reload(), 100)</script>", "/pay")
    result = visit("<form method=post action=/pay><button>Pay</button></form>").click("Pay")
    assert (len(result.writes), any("tried to send it again" in each for each in result.notes)) == (1, True)


def test_a_retry_after_the_pages_own_time_limit_is_stopped(visit, site):
    session = visit("""<button onclick="pay(0)">Go on</button><script>
        function pay(n) { const call = new XMLHttpRequest(); call.open('POST', '/reply?event=pay&ms=1500&try=' + n)
          call.send(); if (!n) setTimeout(() => { call.abort(); pay(1) }, 400) }
        </script>""")
    with pytest.raises(surefoot.OutcomeUnknown):
        session.click("Go on")
    assert site.events == ["pay"]


def test_a_write_that_passes_through_a_login_is_in_doubt(visit, site):
    site.page("<h1>Home</h1>", "/home")
    session = visit("<form method=post action='/reply?to=/login%3Fto=/home'><button>Save</button></form>")
    with pytest.raises(surefoot.OutcomeUnknown, match="logged out"):
        session.click("Save")


@pytest.mark.parametrize(
    ("page", "step"),
    [
        ("<input type=search aria-label=Search><p><button onclick=%s>Keep</button>", {"click": "Keep"}),
        ("<input aria-label=Note oninput=%s><p><button>Save</button>", {"fill": "Note", "value": "x"}),
    ],
)
def test_a_field_or_button_elsewhere_on_the_page_does_not_make_a_post_a_read(visit, page, step):
    result = visit(page % "\"fetch('/reply', {method: 'POST'})\"").step(step)
    assert [each.method for each in result.writes] == ["POST"]


@pytest.mark.parametrize(
    ("answer", "is_lost"),
    [
        ("<script>parent.sessionEnded('/?task=login&err=session')</script>", True),
        ("<html><form><input name=user><input type=password></form>Please sign in", True),
        ("<script>parent.done('/orders')</script>", False),
    ],
)
def test_the_answer_in_a_hidden_frame_is_judged(visit, site, answer, is_lost):
    site.page(answer, "/save")
    session = visit(
        "<form method=post action=/save target=out><button>Save</button></form><iframe name=out hidden></iframe>"
    )
    with pytest.raises(surefoot.OutcomeUnknown, match="logged out") if is_lost else contextlib.nullcontext():
        assert session.click("Save").writes


@pytest.mark.parametrize(("dialog", "writes"), [("alert", 0), ("confirm", 1)])
def test_only_an_accepted_question_makes_a_get_a_write(visit, dialog, writes):
    session = visit(f"""<button onclick="{dialog}('Blue'); fetch('/reply?id=7')">Blue</button>""")
    assert len(session.click("Blue", dialog="accept").writes) == writes


@pytest.mark.fresh
@pytest.mark.parametrize("sender", ["", "event.preventDefault(); fetch(this.action, {method: 'POST'})"])
def test_a_write_for_a_forbidden_host_gets_no_intent(new_session, site, home, sender):
    form = f'<form method=post action="$OTHER/reply?event=paid" onsubmit="{sender}"><button>Pay</button></form>'
    with new_session(allow=["127.0.0.1"]) as session:
        session.open(site.page(form))
        with pytest.raises(surefoot.StepFailed, match="localhost is not among the allowed hosts"):
            session.click("Pay")
    with contextlib.closing(Journal(home)) as journal:
        assert (list(journal.details(session.run).intents), site.events) == ([], [])
