"""A model states a rule, the executor applies it, and the saved flow applies it to another day's data."""

import pytest

import surefoot
from support.benches import benches
from support.sessions import BRIEF
from support.tasks import done, turn
from surefoot.agent.saved_tasks import recall, remember
from surefoot.authoring.parameterize import Parameterizer
from surefoot.authoring.saving import save_flow
from surefoot.authoring.task_words import TaskWords
from surefoot.flows.planning import check_flow
from surefoot.policy.policy import Secret

pytestmark = [pytest.mark.usefixtures("quick_start"), pytest.mark.shared_tab]

TODAY, TOMORROW = {"K1": 900, "K2": 45, "K3": 410, "K4": 500}, {"K1": 45, "K2": 990, "K3": 410, "K5": 401}
TABLE = {"table": {"name": "Orders"}, "next": "auto", "links": True, "as": "orders"}
LARGE = "{{ orders | where('Total', '>', 400) }}"
SHIP = {"click": {"name": "Ship", "within": "{{ order.Number }}"}, "expect": "shipped"}
LOOP = {"for_each": LARGE, "item": "order", "steps": [SHIP]}
ALIKE = LOOP | {"steps": "alike"}
SEND = """<p id=said role=status></p><script>const send = (what, words) =>
    fetch('/reply?event=' + encodeURIComponent(what), {method: 'POST'}).then(() => said.textContent = words)</script>"""
FORM = f"""<h1>Order</h1><label>Note <input id=note></label><label>Carrier <select id=by><option>Post<option>Courier</select></label>
    <button onclick="send([location.search.slice(1), by.value, note.value].join(' ').trim(), 'It was saved.')">Save</button>{SEND}"""


def show(site, totals, *, per_page=100, lacking=()):
    """Gives the address of the list's first page."""
    site.page(FORM, "order")
    rows = [
        f"<tr><td><input type=checkbox value={key}><td><a href=/order?{key}>{key}</a><td>{total}.00<td>"
        + f"<button onclick=\"send('{key}', '{key} shipped')\">Ship</button>" * (key not in lacking)
        for key, total in totals.items()
    ]
    ticked = "[...document.querySelectorAll(':checked')].map(box => box.value).join('+')"
    for start in range(0, len(rows), per_page):
        pager = f"<a href=/list{start + per_page}>Next</a>" * (start + per_page < len(rows))
        table = f"<table><tr><th><th>Number<th>Total<th>{''.join(rows[start : start + per_page])}</table>"
        action = f"<button onclick=\"send({ticked}, 'They were archived.')\">Archive</button>"
        site.page(f"<h2>Orders</h2>{table}{pager}<p>{action}{SEND}", f"list{start}")
    return f"{site.url}/list0"


@pytest.fixture
def new_bench(shared_tab):
    with benches(shared_tab.session) as make:
        yield make


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chore.yaml"


def replayed(site, path, **inputs):
    site.events.clear()
    result = surefoot.run(path, inputs)
    assert (result.status, result.model_calls) == ("ok", 0), result.error
    return site.events


def test_a_loop_is_approved_once_with_its_list_and_saved_as_the_rule(site, new_bench, path):
    bench = new_bench(answers=True)
    bench.do({"open": show(site, TODAY)}, TABLE, TABLE, LOOP)
    assert site.events == ["K1", "K3", "K4"]
    (question,) = bench.questions
    assert all(key in question for key in site.events)
    assert "K2" not in question
    assert "not sent twice" in bench.refusal(LOOP).message
    saved = save_flow(bench.guarded.trail, path, task="Ship every order over 400")
    assert saved.text.partition("inputs:")[2] == (
        f"""
  total: {{default: '400'}}
steps:
  - open: {site.url}/list0
  - table: Orders
    next: auto
    links: true
    as: orders
  - for_each: "{{{{ orders | where('Total', '>', total) }}}}"
    item: order
    steps:
      - click: {{name: Ship, within: "{{{{ order.Number }}}}"}}
        expect: shipped
"""
    )
    show(site, TOMORROW)
    assert replayed(site, path) == ["K2", "K3", "K5"]


@pytest.mark.parametrize(
    ("options", "reason"), [({"answers": False}, "blocked"), ({}, "needs_person"), ({"read_only": True}, "blocked")]
)
def test_a_loop_sends_nothing_that_a_step_could_not(site, new_bench, options, reason):
    bench = new_bench(**options)
    bench.do({"open": show(site, TODAY)}, TABLE)
    assert (bench.refusal(LOOP).reason, site.events) == (reason, [])


def test_a_secret_that_was_read_back_is_not_typed_as_its_mask(site, new_bench):
    bench = new_bench(waive_approval=True, secrets={"key": Secret("k-9876-zebra", ("127.0.0.1",))})
    bench.do({"open": site.page(FORM)}, {"fill": "Note", "value": "{{ key }}"}, {"read": "Note", "as": "note"})
    assert "held a secret" in bench.refusal({"fill": "Note", "value": "{{ note }}"}).message
    bench.do({"click": "Save"})
    assert site.events == ["Post k-9876-zebra"]


def test_a_rule_stays_within_the_policy(site, new_bench, tmp_path):
    (offered := tmp_path / "rows.csv").write_text("Number,Note\nK1,{{ key }}\n")
    (tmp_path / "private.csv").write_text("a,b\n1,2\n")
    bench = new_bench(waive_approval=True, files=(offered,), secrets={"key": Secret("k-9876-zebra", ("127.0.0.1",))})
    bench.do({"open": site.page(FORM)}, {"load": "rows.csv", "as": "rows"})
    for step, words in (
        ({"call": "os:getcwd"}, "only for a flow that the user writes"),
        ({"notify": "json://127.0.0.1"}, "only for a flow that the user writes"),
        ({"save": str(tmp_path / "out.csv"), "data": "{{ rows }}"}, "only for a flow that the user writes"),
        ({"click": "Save", "repeatable": True}, "only the user"),
        ({"load": str(tmp_path / "private.csv"), "as": "other"}, "not among the files"),
        ({"open": site.other}, "not among the sites"),
        ({"set": {"copy": "{{ key }}"}}, "whole value"),
        ({"fill": "Note", "value": "{{ key | upper }}"}, "whole value"),
        ({"click": "Save", "when": "{{ key > 'k' }}"}, "whole value"),
        ({"click": "Save", "when": {"target": {"css": "[value^=k]"}, "state": "visible"}}, "css is not allowed"),
        ({"fill": "Note", "value": "{{ row.Note }}"}, "not by its data"),
        ({"fill": "Note", "value": "{{ totl }}"}, "there is no secret or output"),
        ({"click": "@3"}, "name it by its words"),
    ):
        assert words in bench.refusal({"for_each": "{{ rows }}", "item": "row", "steps": [step]}).message
    assert site.events == []
    bench.do({"for_each": "{{ rows }}", "steps": [{"fill": "Note", "value": "{{ key }}"}, {"click": "Save"}]})
    assert site.events == ["Post k-9876-zebra"]


def test_a_loop_that_stopped_goes_on_without_sending_again(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    bench.do({"open": show(site, TODAY, lacking=["K3"])}, TABLE)
    assert 'pass 2 ("K3")' in bench.refusal(LOOP | {"steps": [SHIP | {"timeout": BRIEF}]}).message
    with pytest.raises(surefoot.Invalid, match="stopped after it had sent"):
        save_flow(bench.guarded.trail, path)
    bench.do({"expect": "shipped"}, {"click": "K2"}, "back")
    can_ship = {"target": SHIP["click"], "state": "visible"}
    bench.do(LOOP | {"steps": [SHIP | {"when": can_ship}]})
    assert site.events == ["K1", "K4"]
    save_flow(bench.guarded.trail, path)
    assert [each.kind.verb for each in check_flow(path, {}, {}).flow.steps] == ["open", "table", "for_each", "click"]


def test_the_first_record_is_done_by_hand_and_the_rest_alike_on_any_page(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    bench.do({"open": (start := show(site, TODAY, per_page=2))})
    bench.do(TABLE | {"table": "@" + bench.look().partition("table")[2].partition("@")[2].split()[0]}, {"open": start})
    bench.do({"click": bench.ref('"K1"')}, {"select": "Carrier", "value": "Courier"})
    bench.do({"fill": "Note", "value": "Sent K1"}, {"click": "Save"}, ALIKE)
    assert site.events == ["K1 Courier Sent K1", "K3 Courier Sent K3", "K4 Courier Sent K4"]
    assert not save_flow(bench.guarded.trail, path).required
    show(site, TOMORROW, per_page=2)
    assert replayed(site, path) == ["K2 Courier Sent K2", "K3 Courier Sent K3", "K5 Courier Sent K5"]


def test_a_value_that_was_worked_out_for_the_first_record_is_not_given_to_the_rest(site, new_bench):
    bench = new_bench(waive_approval=True)
    bench.do({"open": show(site, TODAY)}, TABLE, {"click": "K1"}, {"fill": "Note", "value": "90"}, {"click": "Save"})
    assert 'whether "90" is the same for every item' in bench.refusal(ALIKE).message
    body = [
        {"open": "{{ order['Number link'] }}"},
        {"fill": "Note", "value": "{{ (order.Total | amount / 10) | int }}"},
    ]
    bench.do(LOOP | {"steps": [*body, {"click": "Save"}]})
    assert site.events == ["K1 Post 90", "K3 Post 41", "K4 Post 50"]


@pytest.mark.parametrize("how", ["click", "check"])
def test_rows_that_were_picked_one_by_one_are_required_inputs_until_the_rule_is_stated(site, new_bench, path, how):
    bench = new_bench(waive_approval=True)
    bench.do({"open": show(site, TODAY)})
    for key in ("K1", "K3", "K4"):
        bench.do({how: {"role": "button" if how == "click" else "checkbox", "within": key}})
    if how == "check":
        bench.do({"click": "Archive"})
    assert list(save_flow(bench.guarded.trail, path).required.values()) == ["K1", "K3", "K4"]
    assert surefoot.run(path).status == "invalid"
    sent = list(site.events)
    if how == "click":
        bench.do(TABLE, ALIKE)
        assert site.events == sent
        assert not save_flow(bench.guarded.trail, path, replace=True).required
        show(site, TOMORROW)
        assert replayed(site, path) == ["K2", "K3", "K5"]


def test_the_action_on_ticked_rows_follows_their_loop(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    ticks = [{"check": {"role": "checkbox", "within": key}} for key in ("K1", "K3", "K4")]
    bench.do({"open": show(site, TODAY)}, TABLE, *ticks, {"click": "Archive"}, ALIKE)
    save_flow(bench.guarded.trail, path)
    show(site, TOMORROW)
    assert replayed(site, path) == ["K2+K3+K5"]


def test_names_in_a_plain_list_are_records_once_the_same_write_follows_each(site, new_bench, path):
    site.page(FORM, "order")
    start = site.page("<ul><li><a href=/order?Ann>Ann</a><li><a href=/order?Bo>Bo</a><li><a href=/order?Cy>Cy</a></ul>")
    bench = new_bench(waive_approval=True)
    bench.do({"open": start}, {"click": "Ann"}, {"click": "Save"}, "back", {"click": "Cy"}, {"click": "Save"})
    assert list(save_flow(bench.guarded.trail, path).required.values()) == ["Ann", "Cy"]


def test_an_output_is_typed_and_a_step_that_was_skipped_is_saved_too(site, new_bench, path):
    site.page(f"<dl><dt>Total<dd>57.00</dl>{FORM}")
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.url}, {"read": "Total", "as": "total"})
    bench.do({"fill": bench.ref('"Note"'), "value": "Owes {{ total }}"})
    bench.do({"select": "Carrier", "value": "Courier", "when": "{{ total | amount > 90 }}"}, {"click": "Save"})
    assert site.events == ["Post Owes 57.00"]
    save_flow(bench.guarded.trail, path)
    site.page(f"<dl><dt>Total<dd>94.50</dl>{FORM}")
    assert replayed(site, path) == ["Courier Owes 94.50"]


def test_a_loop_longer_than_max_steps_takes_three_model_calls(site, provider, shared_tab, path):
    totals = {f"SO-{1000 + number}": 309 + number for number in range(100)}
    provider.script(turn(TABLE), turn(LOOP | {"steps": [{"click": SHIP["click"]}]}), done("SO-1099 shipped"))
    with shared_tab.session(**provider.settings) as session:
        result = session.do("Ship every order over 400", url=show(site, totals), approve=True, save=path, max_steps=3)
    assert (result.status, result.model_calls, site.events) == ("ok", 3, list(totals)[-8:])
    show(site, {"SO-2000": 45})
    assert replayed(site, path) == []


@pytest.mark.parametrize("states_rule", [True, False])
def test_a_record_that_the_task_does_not_name_is_put_back_to_the_model(site, provider, shared_tab, path, states_rule):
    by_hand = turn({"click": {"name": "Ship", "within": "K1"}})
    rule = [turn(TABLE, ALIKE | {"for_each": "{{ orders | largest(1, 'Total') }}"})] * states_rule
    provider.script(by_hand, done("K1 shipped"), *rule, done("K1 shipped"))
    with shared_tab.session(**provider.settings) as session:
        session.do("Ship the largest order", url=(url := show(site, TODAY)), approve=True, save=path)
        home = session.executor.settings.home
    assert site.events == ["K1"]
    assert 'The task does not give "K1"' in provider.asked[1].text
    assert (recall(home, "Ship the largest order", url) is not None) == states_rule
    assert check_flow(path, {}, {}).missing_inputs == ([] if states_rule else ["number"])
    if states_rule:
        show(site, TOMORROW)
        assert replayed(site, path) == ["K2"]


def test_evidence_that_tells_nothing_and_a_search_that_led_nowhere_are_dropped(site, new_bench, path):
    page = f"""<nav>Inbox</nav><form><input type=search name=q aria-label=Search></form>
        <button onclick="send('x', '').then(() => out.innerHTML = '<h2>Messages</h2>')">Go on</button><div id=out></div>{SEND}"""
    bench = new_bench(waive_approval=True)
    bench.do({"open": (url := site.page(page))}, {"fill": "Search", "value": "nothing"}, {"press": "Enter"})
    bench.do({"open": url}, {"click": "Go on"}, {"expect": "Inbox"})
    text = save_flow(bench.guarded.trail, path).text
    assert not any(words in text for words in ("Search", "Messages", "Inbox")), text


def test_a_ref_outlasts_its_badge_and_an_entry_with_an_icon_is_saved(site, new_bench, path):
    page = """<style>div {cursor: pointer; display: flex}</style><ul><li><a href=#in onclick="record('in')">Inbox <span id=n>3</span></a></ul>
        <button onclick="this.textContent = 'Cart (2)'; n.textContent = 4; record('cart')">Cart (1)</button>
        <div onclick="record('alarms')"><span>🔔</span><span>Alarms</span></div>"""
    bench = new_bench()
    bench.do({"open": site.page(page)})
    inbox, cart, alarms = bench.ref('"Inbox 3"'), bench.ref('"Cart (1)"'), bench.ref('Alarms"')
    bench.do({"click": cart}, {"click": cart}, {"click": inbox}, {"click": alarms})
    assert site.events == ["cart", "cart", "in", "alarms"]
    assert "Alarms" in save_flow(bench.guarded.trail, path).text


def test_a_step_that_only_changes_pixels_may_be_repeated(site, provider, shared_tab):
    page = """<canvas id=c></canvas><button onclick="c.getContext('2d').fillRect(30 * n++, 0, 25, 25); if (n > 3) this.after('Full')">Draw</button>
        <script>let n = 0</script>"""
    provider.script(*[turn({"click": 'button "Draw"'})] * 4, done("Full"))
    with shared_tab.session(**provider.settings) as session:
        assert session.do("Fill the row", url=site.page(page)).status == "ok"


@pytest.mark.parametrize(
    ("task", "value", "is_choice", "gives"),
    [
        ("Ship order A17", "Shipped", True, True),
        ("Ship order A17", "A170", False, False),
        ("Refund $1,200 on 4 March 2025", "1200.00", False, True),
        ("Refund $1,200 on 4 March 2025", "2025-03-04", False, True),
        ("Move it to tomorrow", "2025-03-04", False, False),
        ("Find order 1017", "SO-1017", False, True),
        ("给最忙的人", "张三", True, False),
        ("把订单A17发货", "已发货", True, True),
    ],
)
def test_what_the_words_of_a_task_give(task, value, is_choice, gives):
    assert TaskWords(task).gives(value, is_choice=is_choice) == gives


@pytest.mark.parametrize(
    ("template", "required"),
    [
        ("{{ rows | where('Status', '==', 'Paid') | where('Total', '>', 0) | take(2) }}", []),
        ("{{ rows | where('Number', 'in', ['K1', 'K3']) }}", ["K1", "K3"]),
        ("{{ rows | where('ID', '==', 12) }}", ["12"]),
        ("{{ rows | where('Total', '>', 499) }}", ["499"]),
        ("{{ rows[1].Number }} {{ rows[0].ID }} {{ rows[-1].ID.split('-')[1] }}", ["1"]),
        ("{{ rows | where('Due', '<', '2025-03-04') }}", ["2025-03-04"]),
        ("{{ rows | where('Due', '<', today) | map(attribute='Number') | join(', ') }}", []),
    ],
)
def test_a_rule_cannot_hold_the_days_records_or_date(template, required):
    parameters = Parameterizer({}, {"rows"}, "Chase the overdue orders")
    parameters.was_read(
        "rows", [{"Number": "K1", "ID": "12", "Status": "Paid"}, {"Number": "K3", "ID": "13", "Status": "New"}]
    )
    written = parameters.template(template)
    assert list(parameters.required.values()) == required
    assert (written == template) == (not required)


@pytest.mark.parametrize(
    ("page", "target", "saved"),
    [
        (
            "<div class=card><h3>茉莉</h3><p>库存充足</div><div class=card><h3>龙井</h3><p>缺货</p><button>下架</button></div>",
            "下架",
            {"name": "下架", "within": "龙井"},
        ),
        (
            "<ul><li>Rent <button>Hide</button><li>Water <button>Hide</button></ul>",
            {"name": "Hide", "within": "Water"},
            {"name": "Hide", "within": "{{ record }}"},
        ),
        (
            "<table><tr><th>#<th>Name<th>Status<th><tr><td>1<td>Ann<td>New<td><a href=#1>Edit</a><tr><td>2<td>Bo<td>Late<td><a href=#2>Edit</a></table>",
            {"name": "Edit", "within": "Late"},
            {"name": "Edit", "within": "{{ name }}"},
        ),
        (
            "<table><tr><th><a href=#a>Orders</a><td><a href=#1>Add</a><tr><th><a href=#b>Users</a><td><a href=#2>Add</a></table>",
            {"name": "Add", "within": "Users"},
            {"name": "Add", "within": "Users"},
        ),
        (
            "<article><h1>Order A17</h1><div>Total 57 <button>Show</button></div><div>Due <a href=#1>Help</a></div></article>",
            "Show",
            "Show",
        ),
        ("<ul><li><a href=#1>Inbox</a> <b>3</b><li><a href=#2>Past 7 days</a></ul>", "Inbox", "Inbox"),
    ],
)
def test_a_step_names_its_record_and_a_menu_has_none(site, new_bench, path, page, target, saved):
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(page)}, {"click": target})
    save_flow(bench.guarded.trail, path)
    assert check_flow(path, {}, {}).flow.document.data["steps"][1]["click"] == saved


def test_a_pages_question_is_answered_in_each_pass_under_the_loops_approval(site, new_bench):
    ask = "confirm('Delete it for good?') && send(this.closest('tr').cells[0].innerText, 'Done')"
    rows = "".join(f'<tr><td>{key}<td>900<td><button onclick="{ask}">Tidy</button>' for key in ("K1", "K2"))
    bench = new_bench(answers=True)
    bench.do({"open": site.page(f"<h2>Orders</h2><table><tr><th>Number<th>Total<th>{rows}</table>{SEND}")}, TABLE)
    bench.do(LOOP | {"steps": [{"click": {"name": "Tidy", "within": "{{ order.Number }}"}, "dialog": "accept"}]})
    assert (site.events, len(bench.questions)) == (["K1", "K2"], 1)


def test_a_value_that_was_copied_from_a_dropped_detour_is_a_required_input(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    bench.do({"open": show(site, TODAY)}, {"open": "/order?x"}, {"fill": "Note", "value": "K3"}, {"click": "Save"})
    assert save_flow(bench.guarded.trail, path).required == {"note": "K3"}


def test_a_condition_that_no_step_checks_must_be_confirmed_at_each_run(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    bench.do({"open": show(site, TODAY)}, {"click": {"name": "Ship", "within": "K1"}})
    save_flow(bench.guarded.trail, path, task="Ship K1")
    assert check_flow(path, {}, {}).missing_inputs == []
    save_flow(bench.guarded.trail, path, task="If K1 is paid, ship it", replace=True)
    assert [surefoot.run(path, given).status for given in ({}, {"condition_holds": "no"})] == ["invalid"] * 2
    assert replayed(site, path, condition_holds="yes") == ["K1"]


@pytest.mark.parametrize(
    ("task", "used", "found"),
    [
        ("Open A17. If its total is over 1,200.50, ship it", [], "condition limit"),
        ("金额在500以上的话就发货", [], "condition limit"),
        ("给金额最大的订单加备注“如果有问题请来电”", [], "choice"),
        ("Log in if needed, and note 'call if late' on Ann's order", [], ""),
        ("Archive all orders over 400", ["400.00", "Select all"], ""),
        ("Archive all orders over 400", ["Archive"], "choice limit"),
        ("Hand the case over to Bo by 5", [], ""),
    ],
)
def test_the_rule_in_a_tasks_words(task, used, found):
    assert [kind for kind in ("condition", "choice", "limit") if getattr(TaskWords(task), kind)(used)] == found.split()


NAMES = "<ul><li><a href=/order?Ann>Ann</a><li><a href=/order?Bo>Bo</a></ul>"
FLAG = "<td><span style='cursor: pointer' onclick=\"send('x', 'Saved')\">Flag</span>"


@pytest.mark.parametrize(
    ("task", "page", "targets", "required"),
    [
        ("Approve the newest applicant", NAMES, ["Ann", "Save"], ["Ann"]),
        ("Approve Ann, the newest applicant", NAMES, ["Ann", "Save"], []),
        (
            "Pay what is overdue",
            "<button onclick=\"send('x', 'Paid')\">Pay INV-101</button>",
            ["Pay INV-101"],
            ["INV-101"],
        ),
        (
            "Flag late mail",
            f"<table><tr><td>Rent{FLAG}<tr><td>Gas{FLAG}</table>",
            [{"name": "Flag", "within": "Gas"}],
            ["Gas"],
        ),
    ],
)
def test_a_record_is_not_frozen_however_it_is_drawn(site, new_bench, path, task, page, targets, required):
    site.page(FORM, "order")
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(page + SEND)}, *({"click": target} for target in targets))
    assert list(save_flow(bench.guarded.trail, path, task=task).required.values()) == required


@pytest.mark.parametrize("is_removed", [True, False])
def test_a_rule_takes_over_items_that_it_no_longer_picks(site, new_bench, path, is_removed):
    bench = new_bench(waive_approval=True)
    bench.do({"open": (start := show(site, {"K1": 900, "K2": 45}))}, {"click": "K1"}, {"click": "Save"})
    show(site, {"K2": 45} if is_removed else {"K1": 0, "K2": 45})
    bench.do({"open": start}, TABLE, ALIKE, {"expect": "Orders"})
    assert not save_flow(bench.guarded.trail, path, task="Settle every order over 400").required
    show(site, TOMORROW)
    assert replayed(site, path) == ["K2 Post", "K3 Post", "K5 Post"]


def test_a_loop_within_a_loop_shows_its_list_and_is_not_sent_again_in_other_words(site, new_bench):
    bench = new_bench(answers=True)
    bench.do({"open": show(site, TODAY)}, TABLE, {"for_each": ["once"], "steps": [LOOP]})
    assert "K4 | 500.00" in bench.questions[0]
    reworded = {"for_each": LARGE, "steps": [{"click": {"name": "Ship", "within": "{{ item.Number }}"}}]}
    assert "not sent twice" in bench.refusal(reworded).message
    assert site.events == ["K1", "K3", "K4"]


@pytest.mark.parametrize(
    ("task", "step", "may_be_frozen"),
    [
        ("Ship order K1", "{click: {name: Ship, within: K1}}", False),
        ("Ship the paid orders", "{click: {name: Ship, within: K1}}", True),
        ("Approve the newest applicant", "{click: Ann}", True),
    ],
)
def test_a_task_from_the_first_release_may_hold_that_days_records(tmp_path, path, task, step, may_be_frozen):
    path.write_text(f"steps: [{{open: 'http://shop.test/'}}, {step}]")
    remember(tmp_path, task, "http://shop.test/", path)
    assert not recall(tmp_path, task, "http://shop.test/").may_be_frozen
    (entry,) = tmp_path.rglob("*.json")
    entry.write_text(entry.read_text().replace(',"is_traced":true', ""))
    assert recall(tmp_path, task, "http://shop.test/").may_be_frozen == may_be_frozen
