"""A rehearsal against a real server, which must record nothing."""

import pytest

import surefoot
from surefoot.flows.starting import each_of

pytestmark = pytest.mark.shared_tab

PAGE = """<button onclick="fetch('/reply?event=search', {method: 'POST'})">Search</button>
<form method=post action=/reply?event=order><input aria-label=Item name=item><input type=hidden name=csrf value=abc><button>Go on</button></form>
<script>fetch('/reply?event=seen', {method: 'PUT'})</script>"""
STEPS = "[open: $SITE/, click: Search, {fill: Item, value: '{{ item }}'}, click: Go on, expect: Never]"


def items(requests):
    return [dict(request.fields)["item"] for request in requests]


def test_a_run_goes_as_far_as_its_first_write_and_holds_nothing_back(run, site, journal):
    site.page(PAGE)
    flow = f"inputs: {{item: {{}}}}\nsteps: {STEPS}\nfinally: [{{open: '$SITE/reply?event=report'}}]"
    result = run(flow, {"item": "墨粉"}, dry_run=True)
    assert (result.status, site.events, items(result.would_send)) == ("ok", ["search"], ["墨粉"])
    assert dict(result.would_send[0].fields)["csrf"] == "***"
    assert not journal.details(result.run).intents
    assert run(flow, dry_run=True, inputs={"item": "a\nb"}).status == "failed"
    assert "dry run cannot be resumed" in run.resume().error.message


def test_each_row_and_each_pass_is_rehearsed(run, site, tmp_path):
    site.page(PAGE)
    (tmp_path / "rows.csv").write_text("item\nBolt\nNut\n")
    batch = run(f"steps: {STEPS}", each=each_of(tmp_path / "rows.csv"), dry_run=True)
    assert [(row.status, items(row.would_send)) for row in batch.rows] == [("ok", ["Bolt"]), ("ok", ["Nut"])]
    loop = run(f"steps: [{{for_each: [a, b], item: item, steps: {STEPS}}}, fail: Too far]", dry_run=True)
    assert (loop.status, items(loop.would_send), site.events) == ("ok", ["a", "b"], ["search"] * 4)
    run(f"steps: {STEPS.replace(', expect: Never', '')}", each=each_of(tmp_path / "rows.csv"))
    assert site.events.count("order") == 2


@pytest.mark.fresh
@pytest.mark.parametrize(
    "send",
    [
        "new Image().src = '/reply?event=pay'",
        "navigator.sendBeacon('/reply?event=pay')",
        "record('pay')",
        "fetch('$OTHER/reply?event=pay', {method: 'POST', mode: 'no-cors'})",
    ],
)
def test_a_marked_step_sends_nothing_by_any_way(run, site, send):
    site.page(f'<button onclick="{send}">Go on</button>')
    result = run("steps: [open: $SITE/, {click: Go on, irreversible: true, expect: Paid}]", dry_run=True)
    assert (result.status, site.events) == ("ok", [])


def test_a_session_raises_at_the_write_with_what_it_would_send(new_session, site):
    with new_session(dry_run=True) as session:
        session.open(site.page(PAGE))
        session.fill("Item", "Bolt")
        with pytest.raises(surefoot.StepFailed, match="dry run") as stopped:
            session.click("Go on")
    assert (items(stopped.value.result.writes), site.events) == (["Bolt"], [])
