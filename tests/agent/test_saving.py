"""A trail becomes a flow that reads well and does the same chore for other values."""

import pytest

import surefoot
from support.benches import benches
from support.sessions import BRIEF
from surefoot.agent.saved_tasks import recall, remember
from surefoot.authoring.saving import save_flow
from surefoot.flows.planning import check_flow
from surefoot.policy.policy import Secret

pytestmark = [pytest.mark.usefixtures("quick_start"), pytest.mark.shared_tab]

ORDERS = """<h1>Order list</h1><a href=/help>Help</a><table><tr><th>Number<th>Customer<th>
    <tr><td>A17<td>Ada<td><a href=/order?n=A17&t=57.00>Open</a><tr><td>A18<td>Bo<td><a href=/order?n=A18&t=94.50>Open</a></table>"""
ORDER = """<h1 id=h></h1><dl><dt>Total<dd id=t></dl><label>Note <input id=note></label><button id=b>Refund</button><p id=out></p>
    <script>const q = new URLSearchParams(location.search); h.textContent = q.get('n'); t.textContent = q.get('t');
    b.onclick = () => { record(`${q.get('n')}: ${note.value}`);
      out.textContent = `Refund R-${Date.now()} was sent successfully at ${new Date().toLocaleTimeString()}.` }</script>"""


@pytest.fixture
def new_bench(shared_tab):
    with benches(shared_tab.session) as make:
        yield make


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chore.yaml"


def steps_of(bench, path, **options):
    save_flow(bench.guarded.trail, path, replace=True, **options)
    return check_flow(path, {}, {}).flow.document.data["steps"]


def test_a_chore_with_detours_and_refs_is_saved_plainly_and_replays_for_another_record(site, new_bench, path):
    site.page("<h1>Help</h1>", "help")
    site.page(ORDER, "order")
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(ORDERS)}, {"click": "Help"}, {"back": None}, {"scroll": "down"})
    bench.refusal({"click": "Open"})
    bench.do({"click": bench.ref('"Open"')}, {"read": "57.00"}, {"fill": "Note", "value": "oops"})
    bench.do(
        {"fill": bench.ref('"Note"'), "value": "Refund of 57.00"},
        {"click": "Refund", "expect": {"any": ["Done", "sent"]}},
    )
    saved = save_flow(bench.guarded.trail, path, name="Refund an order", inputs={"order": "A17"})
    assert (
        saved.text
        == f"""\
version: 1
name: Refund an order
inputs:
  order: {{default: A17}}
steps:
  - open: {site.url}/
  - click: {{name: Open, within: "{{{{ order }}}}"}}
  - read: Total
    as: total
  - fill: Note
    value: "Refund of {{{{ total }}}}"
  - click: Refund
    irreversible: true
    expect: was sent successfully
"""
    )
    result = surefoot.run(path, {"order": "A18"})
    assert (result.status, result.outputs, result.model_calls) == ("ok", {"total": "94.50"}, 0)
    assert site.events == ["A17: Refund of 57.00", "A18: Refund of 94.50"]
    with pytest.raises(surefoot.Invalid, match="exists already"):
        save_flow(bench.guarded.trail, path)
    assert path.read_text() == saved.text


def test_text_from_a_page_never_becomes_a_template_and_secrets_are_not_kept(site, new_bench, path):
    page = """<label>密码 <input type=password></label><label>Key <input></label><label>订单号 <input onchange=record(value)></label>
        <button onclick="out.innerHTML = '<h1>{% if key %}Go</h1>'">{{ key }} go</button><div id=out></div>"""
    bench = new_bench(secrets={"key": Secret("k-9876-zebra", ("127.0.0.1",))})
    bench.do({"open": site.page(page)}, {"fill": "密码", "value": "written-out"}, {"fill": "Key", "value": "{{ key }}"})
    bench.do({"fill": "订单号", "value": "{{ '{{' }} 7*7 }}"}, {"click": bench.ref('go"')})
    saved = save_flow(bench.guarded.trail, path)
    assert "zebra" not in saved.text
    assert "written-out" not in saved.text
    plan = check_flow(path, {"密码": "x-pass", "key": "x-key"}, {})
    assert [name for name, spec in plan.flow.inputs.items() if spec.secret] == ["密码", "key"]
    assert surefoot.run(path, {"密码": "x-pass", "key": "x-key"}).status == "ok"
    assert site.events == ["{{ 7*7 }}"] * 2


def test_a_detour_stays_if_it_may_have_left_something_behind(site, new_bench, path):
    site.page("Noted", "other")
    page = """<label>Note <input></label> <a href=/other>Add to cart</a> <a href=/other?b>Help</a>
        <a href="/other?header=Set-Cookie:%20lang=zh">中文</a>"""
    bench = new_bench()
    bench.do({"open": site.page(page)}, {"click": "Add to cart"}, "back", {"click": "中文"}, "back")
    bench.do({"fill": "Note", "value": "draft"}, {"click": "Help"}, "back")
    assert [step["click"] for step in steps_of(bench, path) if "click" in step] == ["Add to cart", "中文", "Help"]


def test_a_click_that_happened_is_kept_without_the_expectation_that_failed(site, new_bench, path):
    bench = new_bench()
    bench.do(
        {"open": site.page("<button onclick=\"out.innerHTML = '<h2>Details</h2>'\">More</button><div id=out></div>")}
    )
    bench.refusal({"click": "More", "expect": "Everything", "timeout": BRIEF})
    bench.refusal({"open": "/missing"})
    bench.do("back")
    assert steps_of(bench, path)[1:] == [{"click": "More", "expect": "Details"}]


def test_a_step_in_doubt_is_saved_only_with_new_evidence(site, new_bench, path):
    bench = new_bench(waive_approval=True)
    bench.do(
        {
            "open": site.page(
                "<p>Welcome</p><button onclick=\"out.textContent = '订单 8812 排队中'\">提交</button><p id=out>"
            )
        }
    )
    assert bench.take({"click": "提交", "expect": "成功", "timeout": BRIEF}).status == "unknown"
    with pytest.raises(surefoot.Invalid, match="in doubt"):
        steps_of(bench, path)
    bench.do({"expect": {"text": ["Welcome", "订单 8812 排队中"]}})
    assert steps_of(bench, path)[1:] == [{"click": "提交", "irreversible": "true", "expect": "排队中"}]


def test_a_cell_that_was_typed_is_looked_up_again_by_its_row(site, new_bench, path):
    page = """<table><tr><th>No<th>It's }} due<tr><td>A17<td>57.00<tr><td>A18<td>94.50</table>
        <label>Order <input></label><label>Amount <input onchange=record(value)></label>"""
    bench = new_bench()
    bench.do({"open": site.page(page)}, {"table": {"role": "table"}})
    bench.do({"fill": "Order", "value": "A17"}, {"fill": "Amount", "value": "57.00"})
    save_flow(bench.guarded.trail, path)
    assert surefoot.run(path, {"order": "A18"}).status == "ok"
    assert site.events == ["94.50"]


def test_a_result_is_found_by_what_was_searched_and_a_click_that_wrote_is_marked(site, new_bench, path):
    page = """<label>Search <input></label><a href=#issue onclick=''>Bug #12 (New): Check SO-1012</a>
        <button onclick="fetch('/reply', {method: 'POST'}).then(() => out.innerHTML = '<p>Updated issues<p>Issue #12 updated.')">Keep</button><div id=out></div>"""
    bench = new_bench(waive_approval=True)
    bench.do({"open": site.page(page + "<p>" + "A long list. " * 20)}, {"fill": "Search", "value": "SO-1012"})
    bench.do({"click": bench.ref('Check SO-1012"')}, {"click": "Keep"})
    assert steps_of(bench, path)[2:] == [
        {"click": {"contains": "{{ search }}", "role": "link"}},
        {"click": "Keep", "irreversible": "true", "expect": {"text": ["Issue", "updated"]}},
    ]


def test_a_recalled_flow_is_known_to_send_through_its_sub_flow(tmp_path):
    (tmp_path / "pay.yaml").write_text("steps: [{click: Pay, irreversible: true, expect: Paid}]")
    (tmp_path / "flow.yaml").write_text("steps: [{open: 'http://127.0.0.1/'}, {run: pay.yaml}]")
    remember(tmp_path, "Pay it", "http://127.0.0.1/", tmp_path / "flow.yaml")
    assert recall(tmp_path, "Pay it", "http://127.0.0.1/").sends


def test_the_only_button_of_a_list_is_saved_with_its_row(site, new_bench, path):
    rows = "<tr><td>A17<td><tr><td>A18<td><button onclick=\"this.after('Shown')\">Details</button>"
    bench = new_bench()
    bench.do({"open": site.page(f"<table><tr><th>Number<th>{rows}</table>")})
    bench.do({"click": bench.ref('"Details"')})
    assert steps_of(bench, path)[1]["click"] == {"name": "Details", "within": "A18"}
