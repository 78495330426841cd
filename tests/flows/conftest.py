import textwrap

import pytest

from surefoot.flows.plan import plan_run
from surefoot.vocabulary.errors import Invalid


@pytest.fixture
def write_flow(tmp_path):
    def write(content, name="flow.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def plan(write_flow):
    return lambda content, inputs=None, **settings: plan_run(write_flow(content), inputs or {}, settings)


@pytest.fixture
def steps(plan):
    """The steps as the executor would get them, if earlier steps had given these outputs."""

    def resolve(content, inputs=None, **outputs):
        made = plan(content, inputs)
        return [step.resolve(made.inputs | outputs, made.secrets) for step in made.flow.steps]

    return resolve


@pytest.fixture
def problem(plan, tmp_path):
    """The message that refuses a flow, from the line number on."""

    def refuse(content, inputs=None, **settings):
        with pytest.raises(Invalid) as refusal:
            plan(content, inputs, **settings)
        return str(refusal.value).removeprefix(f"{tmp_path / 'flow.yaml'}:").strip()

    return refuse
