"""A good run, a changed page, and what the server recorded of the next run."""

import json

import pytest

from support.tasks import done, turn
from surefoot.cli import _run as command
from surefoot.flows.flow import load_flow
from surefoot.flows.healing.patches import Patches
from surefoot.flows.state.run_state import Watcher

pytestmark = pytest.mark.shared_tab


def flow(*steps, head=""):
    """Each step waits only briefly, since a first heal waits its timeout out."""
    return f"{head}\nsteps:\n  - open: $SITE/\n" + "".join(f"  - {{{step}, timeout: 0.5s}}\n" for step in steps)


def button(name, event="meant", attributes="id=main", script=""):
    return f"<button {attributes} onclick=\"record('{event}'); {script}\">{name}</button>"


HELP = button("Help", "help", "id=help")


@pytest.fixture
def again(site, run):
    """Serves this page and runs the flow of the last call, or a new one; gives the result and this run's events."""
    last = []

    def run_on(html, text=None, inputs=None, **settings):
        last[:] = [text or last[0]]
        site.page(html)
        site.events.clear()
        return run(last[0], inputs, **settings), list(site.events)

    return run_on


def assert_stopped(outcome, *mentions):
    result, events = outcome
    assert (result.status, result.error.reason, events) == ("failed", "not_found", [])
    for words in mentions:
        assert words in result.error.message


def test_a_synonym_is_healed_journalled_and_not_waited_for_again(again, journal, site, run, tmp_path):
    text = flow("click: 查询")
    assert again(f"<h1>订单</h1>{button('查询')}{HELP}", text)[0].heals == ()
    result, events = again(f"<h1>订单</h1><div>{HELP}<p>{button('搜 索', attributes='id=x9')}</div>")
    assert (result.status, events) == ("ok", ["meant"])
    [heal] = result.heals
    assert (heal.step, heal.was, heal.now, heal.by, heal.state, heal.line) == (
        2,
        '"查询"',
        '"搜 索"',
        "lexicon",
        "kept",
        3,
    )
    assert journal.details(result.run).steps[1].result.heals == (heal,)
    # A run that waited this timeout out would outlast the test's own limit.
    result = run(text.replace("timeout: 0.5s", "timeout: 1h"))
    assert (result.status, len(result.heals)) == ("ok", 1)
    assert_stopped(
        again(f"<h1>订单</h1><div>{HELP}<p>{button('搜 索', attributes='id=x9')}</div>", heal=False), "is off"
    )


@pytest.mark.parametrize(
    ("usual", "now", "why"),
    [
        ("'/reply'", "'/reply?event=wrote', {method: 'PUT'}", "good runs did not make"),
        ("'/reply', {method: 'PUT'}", "'/reply?event=wrote&action=refund', {method: 'PUT'}", "destructive"),
    ],
)
def test_a_healed_step_is_stopped_at_a_new_or_destructive_write(again, usual, now, why):
    def page(name, request):
        return f'<button id=main onclick="fetch({request})">{name}</button>{HELP}'

    assert again(page("Continue", usual), flow("click: Continue"))[0].status == "ok"
    for _ in range(2):
        result, events = again(page("Next", now))
        assert_stopped((result, events), why, "surefoot heal")
        assert [heal.state for heal in result.heals] == ["proposed"]


def test_a_heal_is_measured_against_the_flows_wording_and_needs_a_good_run(again):
    assert_stopped(again(button("Continue"), flow("click: Next")))
    again(button("Next"))
    assert again(button("Next page"))[1] == ["meant"]
    again(button("Next"), flow("click: Next", "expect: Never"))
    text = flow("click: Back")
    again(button("Back"), text)
    assert again(button("Previous"))[1] == ["meant"]
    assert_stopped(again(button("Previous page")), "nothing says that it means the same")


def test_what_is_not_the_same_control_or_the_same_act_is_never_taken(again):
    def page(first="", second=HELP, title="Orders"):
        return f"<h1>{title}</h1><section><h2>Filter</h2>{first}{second}</section><section><h2>Archive</h2><p>Old"

    find = button("Find", "other", "id=find")
    again(page(button("Search"), find), flow("click: Search"))
    assert_stopped(again(page("", button("Find", "other"))))  # it stood beside it, and has inherited its id
    assert_stopped(again(page("", find) + button("Look up", "other", "id=far")), "under another heading")
    assert_stopped(again(page(button("Query", "a", "id=a") + button("Look up", "b", "id=b"), find)), "could as well")
    assert_stopped(again(page(button("Search all and delete"), find)), "means more")
    assert_stopped(again(page(button("Reset") + button("Query", "other", "id=new"), find)))
    assert_stopped(again(page(button("Reset", attributes="id=main title=Query"), find)))


def test_an_assent_is_not_healed_under_another_question(again):
    def dialog(question, name):
        return f"<div role=dialog aria-label=Notice><p>{question}</p>{button(name)}</div>"

    again(dialog("Keep these 3 changes?", "OK"), flow("click: OK"))
    assert_stopped(again(dialog("Delete these 3 changes?", "Confirm")), "destructive")
    assert_stopped(again(dialog("Switch to the new design?", "Confirm")), "another question")
    assert_stopped(again(dialog("Ship these 3 changes?", "Confirm")), "another question")
    assert again(dialog("Keep these 12 changes?", "Confirm"))[1] == ["meant"]


def test_a_harmless_chinese_question_needs_no_approval_and_a_namesake_link_is_no_bar(again):
    def page(name):
        return f"<p>确定要保存吗？</p><a href=/terms>确认</a>{button(name)}"

    again(page("确定"), flow("click: 确定"))
    assert again(page("确认"))[1] == ["meant"]


def test_a_heal_never_moves_a_step_to_another_record(again):
    def cards(**names):
        return "".join(
            f"<div id={code}><b>{code}</b>{button(name, code, 'class=go')}</div>" for code, name in names.items()
        )

    again(cards(A17="Ship"), flow("click: {css: '#A17 .go'}"))
    assert_stopped(again(cards(A18="Ship")))
    again(cards(A17="Edit"), flow("click: Edit"))
    assert_stopped(again(cards(B21="Modify", A17="Modify", C3="Modify")))
    text = flow("click: {name: Submit, within: '{{ code }}'}", head="inputs: {code: {}}")
    again(cards(A17="Submit"), text, {"code": "A17"})
    assert_stopped(again(cards(A18="Send", A17="Submit"), None, {"code": "A18"}))


def test_a_pager_that_is_not_needed_is_not_healed_to_a_forms_button(again):
    table = "<table><tr><th>Code<tr><td>A17</table>"
    pager = "<button onclick=\"document.querySelector('td').textContent = 'A18'; disabled = true\">Next</button>"
    again(table + pager, flow("table: {columns: [Code]}, next: Next, as: rows"))
    result, events = again(table + button("Continue"))
    assert (result.outputs, events) == ({"rows": [{"Code": "A17"}]}, [])


def test_a_heading_or_field_with_the_old_name_is_not_clicked_in_its_place(again):
    beside = "<h1>Search</h1><input placeholder=Search onclick=\"record('field')\">"
    again(beside + button("Search"), flow("click: Search"))
    assert_stopped(again(beside + button("Clear")), "is gone")
    assert again(beside + button("Find"))[1] == ["meant"]


def test_fields_values_tables_and_pagers_are_healed_and_stay_in_their_row(again):
    def page(phone, total, parts, edit, following):
        rows = "".join(f"<tr><td>{code}<td>{button(edit, code, '')}" for code in ("A16", "A17"))
        return f"""<h1>Stock</h1><label>{phone} <input name=tel onchange="record(value)"></label>
            <dl><dt>{total}<dd>12.50<dt>Tax<dd>2.00</dl>
            <table><caption>{parts}<tr><th>Code<th>Action<tbody id=rows>{rows}</table>
            <button id=more onclick="rows.innerHTML = '<tr><td>A18<td>-'; disabled = true">{following}</button>"""

    steps = ("fill: Phone, value: '555'", "read: Total, as: total", "click: {name: Edit, within: '{{ code }}'}")
    text = flow(*steps, "table: Parts, next: Next, columns: [Code], as: rows", head="inputs: {code: {}}")
    good, _ = again(page("Phone", "Total", "Parts", "Edit", "Next"), text, {"code": "A16"})
    result, events = again(page("Telephone", "Sum", "Components", "Modify", "Next page"), None, {"code": "A17"})
    assert (result.error, events, len(result.heals)) == (None, ["555", "A17"], 5)
    assert result.outputs == good.outputs == {"total": "12.50", "rows": [{"Code": f"A{n}"} for n in (16, 17, 18)]}
    result, _ = again(page("Phone", "Total", "Parts", "Edit", "Onward"), None, {"code": "A17"})
    assert (result.error.reason, result.error.step) == ("not_found", 5)


def test_a_templated_name_is_not_healed_but_a_selector_is(again):
    again(button("Search"), flow("click: '{{ name }}'", head="inputs: {name: {default: Search}}"))
    assert_stopped(again(button("Find")))
    again(button("Search") + HELP, flow("click: {css: '#main'}"))
    assert again(button("Search", attributes="id=b7") + HELP)[1] == ["meant"]


def test_a_heal_without_its_effect_is_dropped_and_not_tried_again(again):
    def page(name, says):
        return button(name, script=f"note.textContent = '{says}'") + "<p id=note>"

    again(page("Save", "Draft saved"), flow("click: Save"))
    result, events = again(page("Store", "Draft discarded"))
    assert (result.error.reason, events, result.heals[0].state) == ("unexpected", ["meant"], "dropped")
    assert 'did not say "Draft saved"' in result.error.message
    assert_stopped(again(page("Store", "Draft discarded"), again=True), "did not do what it should")


@pytest.mark.parametrize(
    ("step", "old", "new"),
    [("click: Submit, irreversible: true, expect: Done", "Submit", "Send"), ("click: 删除", "删除", "移除")],
)
def test_an_irreversible_or_destructive_step_is_healed_only_with_approval(again, run, step, old, new):
    class Approver(Watcher):
        async def approves(self, question):
            asked.append(question)
            return True

    asked, script = [], "document.body.append('Done')"
    again(button(old, script=script), flow(step))
    outcome = again(button(new, script=script))
    assert_stopped(outcome, "only a person can approve")
    assert outcome[0].heals[0].state == "proposed"
    run.watcher = Approver()
    for _ in range(2):
        result, events = again(button(new, script=script))
        assert (result.status, events, len(asked)) == ("ok", ["meant"], 1)


def test_a_model_judges_only_what_the_lexicon_does_not_and_only_once(again, provider):
    again(button("Export") + HELP, flow("click: Export"))
    provider.always = {"meaning": "same"}
    assert_stopped(again(button("Import") + HELP, **provider.settings), "opposite")
    assert provider.asked == []
    provider.script({"meaning": "unsure"})
    assert_stopped(again(button("Get a copy") + HELP, **provider.settings), "the model does not find")
    for calls in (1, 0):
        result, events = again(button("Get a copy") + HELP, **provider.settings)
        assert (events, result.heals[0].by, result.model_calls) == (["meant"], "model", calls)


def test_a_flow_extends_the_lexicon(again):
    again(
        button("Post journal"),
        flow("click: Post journal", head="synonyms: [[post, book]]\nopposites: [[journal, ledger]]"),
    )
    assert again(button("Book journal"))[1] == ["meant"]
    assert_stopped(again(button("Post ledger")), "opposite")


def test_heals_are_applied_to_the_flow_and_site_files_with_their_comments(site, run, home, tmp_path, capsys):
    def page(first, second, third):
        site.page(
            "".join(
                button(name, event, f"id={event}") for name, event in zip((first, second, third), "abc", strict=True)
            )
        )

    site_file = run.write("url: $SITE/\ntargets:\n  look: {name: Search, role: button}  # top right\n", "shop.yaml")
    text = "sites: [shop.yaml]\ntimeout: 2s\nsteps:\n  # 第一步\n  - open: shop\n  - click: shop.look\n  - click: '刷新'  # again\n  - click: Delete\n"
    page("Search", "刷新", "Delete")
    run(text)
    page("Find", "重新加载", "Delete")
    assert run(text).status == "ok"
    page("Find", "重新加载", "Remove")
    assert run(text).error.reason == "not_found"
    path = tmp_path / "flow.yaml"
    path.write_bytes(text.replace("\n", "\r\n").encode("gbk"))
    assert command(["heal"]) == 0
    shown = capsys.readouterr()
    assert "+  - click: '重新加载'  # again" in shown.out
    assert ("Remove" in shown.out, "add --approve" in shown.err) == (False, True)
    assert command(["heal", str(path), "--apply", "--approve", "--json"]) == 0
    assert [heal["state"] for heal in json.loads(capsys.readouterr().out)["heals"]] == ["kept", "kept", "proposed"]
    healed = text.replace("刷新", "重新加载").replace("Delete", "Remove")
    assert path.read_bytes() == healed.replace("\n", "\r\n").encode("gbk")
    assert site_file.read_text().endswith("look: {name: Find, role: button}  # top right\n")
    assert Patches(load_flow(path), home, with_approval=True).all == []
    assert run(healed).heals == ()


STAGED = """
    inputs: {state: {}}
    timeout: 2s
    stages:
      narrow:
        description: Show only the orders in one state.
        steps:
          - open: $SITE/
          # The box at the top.
          - fill: State
            value: "{{ state }}"  # any case
          - click: Apply
          - {read: {role: status}, as: shown}
        exit: "Only {{ state }}"
"""
FILTER = """<label>State <input id=box></label>
    <button onclick="record(box.value); note.textContent = 'Only ' + box.value">Apply</button>"""


def test_a_stage_goes_to_the_model_only_on_request_and_its_steps_are_kept(again, provider, home, tmp_path):
    moved = f"<button onclick='drawer.hidden = false'>Filters</button><div id=drawer hidden>{FILTER}</div><p role=status id=note>"
    result, events = again(moved, STAGED, {"state": "paid"}, **provider.settings)
    assert (result.error.reason, events, provider.asked) == ("hidden", [], [])
    steps = ({"fill": 'textbox "State"', "value": "paid"}, {"click": 'button "Apply"'})
    provider.script(turn({"click": 'button "Filters"'}), turn(*steps), done(None))
    result, events = again(moved, None, {"state": "paid"}, heal_stages=True, **provider.settings)
    assert (result.outputs, events, result.heals[0].by) == ({"shown": "Only paid"}, ["paid"], "agent")
    assert "Show only the orders in one state." in provider.asked[0].text
    result, events = again(moved, None, {"state": "open"}, heal_stages=True)
    assert (result.outputs, events, result.model_calls) == ({"shown": "Only open"}, ["open"], 0)
    Patches(load_flow(tmp_path / "flow.yaml"), home, with_approval=False).apply()
    healed = (tmp_path / "flow.yaml").read_text()
    assert all(part in healed for part in ("# The box at the top.", "# any case", "- click: Filters"))
    assert again(moved, healed, {"state": "late"})[1] == ["late"]


def test_a_stage_whose_exit_holds_already_is_not_handed_over(again, provider):
    result, _ = again("<p role=status>Only paid", STAGED, {"state": "paid"}, heal_stages=True, **provider.settings)
    assert (result.error.reason, provider.asked) == ("not_found", [])
    assert "holds already" in result.error.message


def test_memory_holds_no_secret_and_a_damaged_or_newer_file_costs_only_the_heal(again, home):
    text = flow("click: Search", head="inputs: {key: {secret: true}}")
    again("<h1>Key hunter22</h1>" + button("Search"), text, {"key": "hunter22"})
    [file] = (home / "memory").iterdir()
    assert "hunter22" not in file.read_text()
    file.write_text(json.dumps({"version": 99}))
    result, events = again(button("Search"), None, {"key": "hunter22"})
    assert (events, json.loads(file.read_text())) == (["meant"], {"version": 99})
    assert "newer Surefoot" in result.notes[0]
    file.write_text('{"version": 1, "targ')
    assert again(button("Search"), None, {"key": "hunter22"})[0].notes == ()


def test_a_name_that_is_only_late_wins_over_the_synonym_in_its_place(again):
    search, find = (button(name, "' + this.textContent + '") for name in ("Search", "Find"))
    again(search + HELP, flow("click: Search").replace("0.5s", "1h"))
    poll = "let polls = 0; setInterval(() => ++polls == 5 && (main.textContent = 'Search'), 400)"
    assert again(f"{find}{HELP}<script>{poll}</script>")[1] == ["Search"]
