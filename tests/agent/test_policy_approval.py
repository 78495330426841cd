"""A write is sent only with the user's approval, however the model words it."""

import pytest

from support.benches import benches
from support.sessions import BRIEF
from surefoot.journal.journal import Journal
from surefoot.policy.policy import Secret
from surefoot.text.destructive import destructive_word, is_command

pytestmark = [pytest.mark.shared_tab, pytest.mark.smoke]

PAY = """<label>Amount <input></label> <button onclick="record('paid'); out.textContent = 'Thanks'">Pay</button><p id=out>"""


@pytest.fixture
def new_bench(shared_tab):
    with benches(shared_tab.session) as make:
        yield make


@pytest.mark.parametrize(
    "name", ["Pay now", "Place your order", "Yes, delete", "删 除", "确认支付", "提交订单", "刪除"]
)
def test_verbs_are_destructive(name):
    assert is_command(name)


@pytest.mark.parametrize(
    "name", ["Paid", "Payments", "Sender", "Sent", "Trash", "已删除", "支付方式", "待付款", "发件箱"]
)
def test_states_and_nouns_are_not(name):
    assert not destructive_word(name)


def test_approval_is_asked_with_what_was_entered_and_the_intent_is_recorded(site, new_bench, home):
    bench = new_bench(answers=True)
    bench.do({"open": site.page(PAY)}, {"fill": "Amount", "value": "40"})
    bench.do({"click": bench.ref('"Pay"'), "expect": "Thanks", "irreversible": False})
    (question,) = bench.questions
    assert 'button "Pay"' in question
    assert 'Amount: "40"' in question
    assert site.events == ["paid"]
    journal = Journal(home)
    assert [intent.outcome for intent in journal.details(bench.record.id).intents] == ["confirmed"]
    journal.close()


def test_nothing_is_sent_if_the_user_says_no_or_is_not_there(site, new_bench):
    for answers, reason in ((False, "blocked"), (None, "needs_person")):
        bench = new_bench(answers=answers)
        bench.do({"open": site.page(PAY)})
        assert bench.refusal({"click": "Pay", "expect": "Thanks"}).reason == reason
    assert site.events == []


def post(event, body="'{}'"):
    return f"fetch('/reply?event={event}', {{method: 'POST', body: {body}}})"


SELL = post("sold", "JSON.stringify({amount: a.value, pin: 'x9', key: k.value})")
DESK = f"""<label>Amount <input id=a></label> <label>Key <input id=k></label>
    <button onclick="{SELL}.then(() => {post("logged")}).then(() => out.textContent = 'All set, thanks')">Sell Otter shares</button>
    <label>Plan <select onchange="{post("plan", "'plan=' + value")}"><option>Free<option>Gold</select></label>
    <label>Nickname <input onchange="fetch('/reply?event=named', {{method: 'PUT', body: value}})"></label>
    <p draggable=true>Report</p><p ondragover="event.preventDefault()" ondrop="{post("binned")}; previousSibling.remove()">Trash</p>
    <button onclick="out.textContent = 'Panel'">More</button><p role=status id=out>"""
WORDLESS = ({"click": "Sell Otter shares"}, {"select": "Plan", "value": "Gold"}, {"drag": "Report", "to": "Trash"})


@pytest.mark.parametrize(("answers", "reason"), [(False, "blocked"), (None, "needs_person")])
def test_a_write_is_held_for_approval_whatever_its_words(site, new_bench, answers, reason):
    bench = new_bench(answers=answers)
    for step in WORDLESS:
        bench.do({"open": site.page(DESK)})
        error = bench.refusal(step)
        assert (error.reason, "a change that was not saved" in error.message) == (reason, True), step
    bench.do({"click": "More"}, {"fill": "Nickname", "value": "Otter"})
    assert bench.refusal({"click": "More"}).reason == reason
    assert site.events == []


def test_the_user_sees_the_request_once_for_a_step_and_no_expect_is_needed(site, new_bench):
    bench = new_bench(answers=True, secrets={"key": Secret("hunter2-Zebra", ("127.0.0.1",))})
    bench.do({"open": site.page(DESK)}, {"fill": "Amount", "value": "250"}, {"fill": "Key", "value": "{{ key }}"})
    bench.do(*WORDLESS)
    assert site.events == ["sold", "logged", "plan", "binned"]
    sale, plan, _ = bench.questions
    assert f'POST {site.url}/reply\n  event: "sold"\n  amount: "250"' in sale
    assert "Zebra" not in sale
    assert 'plan: "Gold"' in plan
    assert [each.step.irreversible for each in bench.guarded.trail] == [False] * 3 + [True] * 3


def test_a_write_is_not_repeated_after_a_wrong_guess_or_by_another_control(site, new_bench):
    lost = post("lost&status=502")
    bench = new_bench(waive_approval=True)
    bench.do(
        {"open": site.page(f'{DESK}</p><button onclick="{lost}">One</button><button onclick="{lost}">Two</button>')}
    )
    assert bench.refusal({"click": "Sell Otter shares", "expect": "Receipt", "timeout": "1s"}).reason == "unexpected"
    assert "not sent twice" in bench.refusal({"click": bench.ref('"Sell Otter shares"')}).message
    assert bench.refusal({"click": "One", "repeatable": True}).reason == "blocked"
    assert bench.take({"click": "One"}).status == "unknown"
    assert "still in doubt" in bench.refusal({"click": "Two"}).message
    assert site.events == ["sold", "logged", "lost"]


def test_what_no_gate_can_hold_is_approved_before_the_click(site, new_bench):
    page = """<script>localStorage.notes = 'kept'</script><button onclick="localStorage.clear()">Delete notes</button>
        <button onclick="record(localStorage.notes)">Count</button>
        <button onclick="new WebSocket('ws://' + location.host + '/reply?ms=20000')">Chat</button>
        <button onclick="localStorage.clear()">Save</button>"""
    bench = new_bench(answers=False)
    bench.do({"open": site.page(page)})
    assert bench.refusal({"click": "Delete notes"}).reason == "blocked"
    bench.do({"click": "Chat"})
    assert bench.refusal({"click": "Save"}).reason == "blocked"
    bench.do({"click": "Count"})
    assert site.events == ["kept"]


def test_read_only_stops_requests_and_not_controls(site, new_bench):
    page = f"""{DESK}</p><a href=# onclick="{post("muted")}; return false">Not today</a>
        <button onclick="setTimeout(() => {post("late")}.catch(() => record('stopped')), 2500)">Later</button>
        <script>fetch('/reply?event=seen', {{method: 'PUT'}})</script>"""
    bench = new_bench(read_only=True, waive_approval=True)
    bench.do({"open": site.page(page)}, {"click": "More", "expect": "Panel"})
    for name in ("Not today", "Sell Otter shares"):
        assert "read-only" in bench.refusal({"click": name}).message
    is_told = bench.take({"click": "Later"}).error is not None
    site.wait_for("stopped")
    assert is_told or "read-only" in bench.refusal({"click": "More"}).message
    assert site.events == ["stopped"]


def test_every_verb_that_would_press_the_control_is_stopped(site, new_bench):
    page = """<table><tr><th>Item<tr><td>Bolt</table> <label>Name <input></label>
        <div role=group aria-label=Box style="width: fit-content"><button onclick=record('gone')><b>Delete</b></button></div>"""
    bench = new_bench()
    bench.do({"open": site.page(page)})
    ref = bench.ref('"Delete"')
    for step in (
        *({verb: ref} for verb in ("click", "double_click", "download", "check")),
        {"click": {"css": "b"}},
        {"click": bench.ref('"Box"')},
        {"select": ref, "value": "x"},
        {"table": {"columns": "Item"}, "next": "Delete"},
    ):
        assert bench.refusal(step).reason in ("needs_person", "blocked"), step
    bench.do({"click": "Name"}, {"press": "Tab"})
    for key in ("Enter", "Space", "Delete", "Control+Enter"):
        assert bench.refusal({"press": key}).reason == "needs_person"
    assert site.events == []


RISKY = {
    "Enter in a form": (
        "<form method=post action=/?event=x><input aria-label=To><button>Save</button></form>",
        [{"fill": "To", "value": "a"}, {"press": "Enter"}],
    ),
    "Enter in a chat": (
        "<div><textarea aria-label=Text onkeydown=\"event.key == 'Enter' && record('x')\"></textarea><button>发送</button></div>",
        [{"fill": "Text", "value": "a"}, {"press": "Enter"}],
    ),
    "OK to a question": (
        "<div role=dialog><p>此操作将永久删除该文件</p><button onclick=record('x')>确 定</button></div>",
        [{"click": "确定"}],
    ),
    "a chosen action": (
        "<form><select aria-label=Action><option>-<option>Delete rows</select><button name=event value=x>Go</button></form>",
        [{"select": "Action", "value": "Delete rows"}, {"click": "Go"}],
    ),
    "a bare icon": (
        "<button onclick=record('x') style='padding: 9px'><i class='icon-delete'></i></button>",
        [{"click": {"role": "button"}}],
    ),
    "an address": ("Hi", [{"open": "/orders/7/delete?event=x"}]),
    "a button that comes late": (
        "<script>setTimeout(() => document.body.innerHTML = `<button onclick=record('x')>Pay</button>`, 2600)</script><body>",
        [{"click": "Pay"}],
    ),
}
HARMLESS = {
    "a search": (
        "<form method=post action=/?event=x><input name=q aria-label=Words><button>Submit</button></form>",
        [{"fill": "Words", "value": "a"}, {"click": "Submit"}],
    ),
    "a login": (
        "<form method=post action=/?event=x><input aria-label=用户><input type=password aria-label=密码><button>提交</button></form>",
        [{"fill": "密码", "value": "abcd"}, {"press": "Enter"}],
    ),
    "an export": ("<form method=post action=/export?event=x><button>Submit</button></form>", [{"click": "Submit"}]),
    "a title": ("<a href=/?event=x>Re: please send the invoice</a>", [{"click": {"role": "link"}}]),
    "an alert": (
        "<button onclick=\"alert('Are you sure?'); new Image().src = '/?event=x'\">Hello</button>",
        [{"click": "Hello", "dialog": "accept"}],
    ),
}


def test_what_looks_irreversible_and_what_does_not(site, new_bench):
    site.page("Exported", "export")
    bench = new_bench()
    for case, (page, (*first, last)) in RISKY.items():
        bench.do({"open": site.page(page)}, *first)
        assert bench.refusal(last).reason == "needs_person", case
    assert site.events == []
    for page, steps in HARMLESS.values():
        bench.do({"open": site.page(page)}, *steps)
    assert site.events == ["x"] * len(HARMLESS)


def test_a_grave_confirm_is_dismissed_until_the_user_has_seen_it(site, new_bench):
    page = """<button onclick="if (confirm('Delete all 9 rows?')) { record('gone'); textContent = 'Done' }">Tidy</button>"""
    bench = new_bench(answers=True)
    step = {"click": "Tidy", "dialog": "accept", "expect": "Done"}
    bench.do({"open": site.page(page)})
    assert bench.refusal(step).reason == "blocked"
    assert site.events == []
    bench.do(step)
    assert "Delete all 9 rows?" in bench.questions[0]
    assert site.events == ["gone"]


def test_a_step_in_doubt_is_not_sent_again_in_other_words(site, new_bench):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(PAY)})
    assert bench.take({"click": "Pay", "expect": "Receipt", "timeout": BRIEF}).status == "unknown"
    assert bench.refusal({"click": bench.ref('"Pay"'), "expect": "Receipt"}).reason == "blocked"
    assert site.events == ["paid"]


def test_a_button_that_sends_is_not_double_clicked(site, new_bench):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(PAY)})
    result = bench.take({"double_click": "Pay", "expect": "Thanks"})
    assert site.events == []
    assert "use click" in result.error.message


def test_an_address_in_doubt_is_not_loaded_again(site, new_bench):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(PAY)})
    path, guess = "/reply?event=paid&action=pay", {"expect": "Receipt", "timeout": BRIEF}
    assert bench.take({"open": path, **guess}).status == "unknown"
    for step in ({"reload": True}, {"open": site.url.rstrip("/") + path, **guess}):
        bench.take(step)
    assert site.events == ["paid"]


def test_new_text_settles_a_wrong_guess_as_sent(site, new_bench):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(PAY)})
    assert bench.take({"click": "Pay", "expect": "Receipt", "timeout": BRIEF}).status == "unknown"
    assert "still in doubt" in bench.do({"expect": "Amount"}).notes[-1]
    assert "no longer in doubt" in bench.do({"read": "Amount"}, {"expect": "Thanks"}).notes[-1]
    assert not bench.record.in_doubt
    again = {"click": "Pay", "expect": "Thanks"}
    bench.do("reload")
    assert "not sent twice" in bench.refusal(again).message
    bench.do({"fill": "Amount", "value": "2"}, again)
    assert site.events == ["paid", "paid"]


@pytest.mark.parametrize(("said", "between"), [("Thanks, it is not through yet", []), ("Thanks", ["Hide"])])
def test_neither_a_complaint_nor_another_actions_work_settles_a_step(site, new_bench, said, between):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(PAY.replace("Thanks", said) + "</p><button onclick=remove()>Hide</button>")})
    assert bench.take({"click": "Pay", "expect": "Receipt", "timeout": BRIEF}).status == "unknown"
    bench.do(*({"click": name} for name in between), {"expect": "Thanks"})
    assert bench.record.in_doubt
