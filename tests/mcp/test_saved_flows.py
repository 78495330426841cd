"""A model's inputs cannot take a saved flow out of bounds."""

import pytest

from surefoot.mcp.dispatcher import Dispatcher
from surefoot.policy.policy import Policy, Secret
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
INPUTS = "inputs: {site: {default: $SITE}, x: {default: Orders}}"


@pytest.fixture
def run(site, tmp_path):
    async def run_flow(text, inputs=None, **policy):
        (tmp_path / "flow.yaml").write_text(text.replace("$SITE", f'"{site.url}"'))
        dispatcher = Dispatcher(Settings.load(), Policy(**policy), tmp_path)
        reply = await dispatcher.serve("run", {"name": "flow", "inputs": inputs or {}}, None)
        assert site.requests == []
        return reply.text

    return run_flow


@pytest.mark.parametrize(
    ("step", "inputs", "reason"),
    [
        ("{click: Pay, irreversible: true, expect: Paid}", {}, "needs_person"),
        ("{click: 删除}", {}, "needs_person"),
        ('{click: {name: "{{ x }}", within: A17}}', {"x": "Pay"}, "needs_person"),
        ('{click: {name: "{{ x }}", role: link}}', {"x": "Delete"}, "needs_person"),
        ('{upload: File, file: "{{ x }}"}', {"x": "flow.yaml"}, "blocked"),
        ('{open: "{{ x }}"}', {"x": "file:///"}, "blocked"),
        ("back", {"site": "http://localhost:1"}, "blocked"),
    ],
)
async def test_what_an_input_steers_is_held_to_the_policy(run, step, inputs, reason):
    assert (await run(f'{INPUTS}\nsteps: [{{open: "{{{{ site }}}}/"}}, {step}]', inputs)).startswith(reason)


async def test_a_file_input_must_be_among_the_offered_files(run):
    assert (await run("inputs: {x: {type: file}}\nsteps: [{open: $SITE}]", {"x": "flow.yaml"})).startswith("blocked")


async def test_the_servers_environment_gives_no_input(run, monkeypatch):
    monkeypatch.setenv("SUREFOOT_INPUT_KEY", "hunter2-Zebra")
    assert "is required" in await run(
        "inputs: {key: {}}\nsteps: [{open: $SITE}]", secrets={"key": Secret("hunter2-Zebra")}
    )


async def test_a_flow_stays_within_the_named_sites_and_is_not_run_read_only(run):
    assert (await run("steps: [{open: $SITE}]", hosts=("localhost",))).startswith("blocked")
    assert (await run("steps: [{open: $SITE}]", read_only=True)).startswith("blocked")


@pytest.mark.parametrize("spec", ["{secret: true, hosts: [127.0.0.1]}", "{secret: true}"])
async def test_a_secret_is_not_given_to_a_flow_for_another_host(run, spec):
    flow = f"inputs: {{key: {spec}}}\nsteps: [{{open: $SITE}}]"
    assert (await run(flow, secrets={"key": Secret("hunter2-Zebra", ("localhost",))})).startswith("blocked")


@pytest.mark.parametrize(
    ("steps", "x"),
    [
        ('{set: {to: "{{ x }}"}}, {open: "{{ to }}"}', "$OTHER"),
        ('{for_each: ["{{ x }}"], steps: [{open: "{{ item }}"}]}', "$OTHER"),
        ('{open: "{{ x }}/?day={{ today }}"}', "$OTHER"),
        ('{read: Total, as: total}, {open: "{{ x }}/{{ total }}"}', "$OTHER"),
        ('{run: inner.yaml, with: {to: "{{ x }}"}}', "$OTHER"),
        ('{set: {to: "{{ x }}"}}, {upload: File, file: "{{ to }}"}', "inner.yaml"),
        ('{load: "{{ x }}.csv", as: rows}', "private"),
        ('{save: "out/{{ x }}.json", data: [1]}', "../private"),
    ],
)
async def test_an_input_is_followed_through_other_names_and_files(run, site, tmp_path, steps, x):
    (tmp_path / "inner.yaml").write_text('inputs: {to: {}}\nsteps: [{open: "{{ to }}"}]')
    flow, inputs = f"{INPUTS}\nsteps: [{{open: $SITE}}, {steps}]", {"x": x.replace("$OTHER", site.other)}
    assert (await run(flow, inputs, waive_approval=True)).startswith("blocked")


async def test_an_input_may_still_pick_a_page_or_name_a_file(run):
    steps = """[{open: $SITE}, {set: {to: "{{ x }}"}}, {open: "{{ site }}/orders/{{ to }}"},
        {save: "out/{{ x }}-{{ today }}.json", data: [1]}]"""
    assert (await run(f"{INPUTS}\nsteps: {steps}", {"x": "A17"})).startswith("needs_person")


@pytest.mark.parametrize("flow", ["sites: [shop.yaml]\nsteps: [open: shop/orders]", "steps: [run: inner.yaml]"])
async def test_site_files_and_sub_flows_stay_within_the_named_sites(run, site, tmp_path, flow):
    (tmp_path / "shop.yaml").write_text(f"url: {site.url}")
    (tmp_path / "inner.yaml").write_text(f"steps: [{{open: '{site.url}'}}]")
    assert "not among the sites" in await run(flow, hosts=("localhost",), waive_approval=True)


async def test_an_input_that_is_no_address_is_invalid(run):
    assert (await run(f'{INPUTS}\nsteps: [{{open: "{{{{ x }}}}"}}]', {"x": "http://["})).startswith("invalid")


async def test_a_loop_follows_a_tables_links_only_within_the_named_sites(site, tmp_path, quick_start):
    rows = f"<tr><td><a href=/reply?event=near>A1</a><td>1<tr><td><a href={site.other}/reply?event=far>A2</a><td>2"
    start = site.page(f"<h2>Orders</h2><table><tr><th>No<th>Total{rows}</table>")
    (tmp_path / "flow.yaml").write_text(f"""steps:
      - open: {start}
      - {{table: Orders, links: true, as: rows}}
      - {{for_each: "{{{{ rows }}}}", steps: [open: "{{{{ item['No link'] }}}}"]}}""")
    dispatcher = Dispatcher(Settings.load(), Policy(hosts=("127.0.0.1",)), tmp_path)
    reply = await dispatcher.serve("run", {"name": "flow"}, None)
    assert ("not among the sites" in reply.text, site.events) == (True, ["near"])
