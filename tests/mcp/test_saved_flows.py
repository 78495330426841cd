"""A model's inputs cannot take a saved flow out of bounds."""

import pytest

from surefoot.agent.policy import Policy, Secret
from surefoot.mcp.counter import Counter
from surefoot.vocabulary.settings import Settings

pytestmark = pytest.mark.anyio
INPUTS = "inputs: {site: {default: $SITE}, x: {default: Orders}}"


@pytest.fixture
def run(site, tmp_path):
    async def run_flow(text, inputs=None, **policy):
        (tmp_path / "flow.yaml").write_text(text.replace("$SITE", f'"{site.url}"'))
        counter = Counter(Settings.load(), Policy(**policy), tmp_path)
        reply = await counter.serve("run", {"name": "flow", "inputs": inputs or {}}, None)
        assert site.requests == []
        return reply.text

    return run_flow


@pytest.mark.parametrize(
    ("step", "inputs", "reason"),
    [
        ("{click: Pay, irreversible: true, expect: Paid}", {}, "needs_person"),
        ("{click: 删除}", {}, "needs_person"),
        ('{click: "{{ x }}"}', {"x": "Save"}, "needs_person"),
        ('{click: {name: "{{ x }}", within: A17}}', {"x": "Save"}, "needs_person"),
        ('{click: {name: "{{ x }}", role: link}}', {"x": "Delete"}, "needs_person"),
        ('{upload: File, file: "{{ x }}"}', {"x": "flow.yaml"}, "blocked"),
        ('{open: "{{ x }}"}', {"x": "file:///"}, "blocked"),
        ("back", {"site": "http://localhost:1"}, "blocked"),
    ],
)
async def test_what_an_input_steers_is_held_to_the_policy(run, step, inputs, reason):
    assert (await run(f'{INPUTS}\nsteps: [{{open: "{{{{ site }}}}/"}}, {step}]', inputs)).startswith(reason)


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
