"""A flow with its inputs and settings: all that can be found wrong before a browser starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.inputs import gather, variable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import allowed_by_both
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Open


@dataclass(frozen=True)
class Plan:
    flow: Flow
    inputs: dict[str, str]
    secrets: Secrets
    settings: Settings

    @property
    def public_inputs(self) -> dict[str, str]:
        """With the defaults, so that giving an input its default value makes no other job."""
        return {name: value for name, value in self.inputs.items() if not self.flow.inputs[name].secret}

    @property
    def missing_inputs(self) -> list[str]:
        return [name for name in self.flow.inputs if name not in self.inputs]


def check_flow(path: Path, inputs: Mapping[str, object], settings: Mapping[str, Any]) -> Plan:
    """Raises `Invalid`, but lets inputs be missing."""
    flow = load_flow(path)
    values = gather(flow.inputs, inputs)
    secrets = Secrets(value for name, value in values.items() if flow.inputs[name].secret)
    site_is_open = False
    for written in flow.steps:
        step = written.preview(values, secrets, flow.folder)
        if isinstance(step, Open):
            if step.open.startswith("/") and not site_is_open:
                problem = "no site is open yet for this path to be relative to; start with a whole address"
                raise flow.document.error((*written.place, "open"), problem)
            site_is_open = True
    return Plan(flow, values, secrets, _settings(flow, settings))


def plan_run(path: Path, inputs: Mapping[str, object], settings: Mapping[str, Any]) -> Plan:
    """Raises `Invalid`."""
    plan = check_flow(path, inputs, settings)
    if plan.missing_inputs:
        name, *others = plan.missing_inputs
        problem = f'input "{name}" is required; give --input {name}=VALUE or set {variable(name)}'
        also = f" (also missing: {', '.join(others)})" if others else ""
        raise plan.flow.document.error(("inputs", name), problem + also)
    return plan


def _settings(flow: Flow, given: Mapping[str, Any]) -> Settings:
    """A given setting replaces the flow's, but neither allow-list can widen the other."""
    settings = Settings.load(**flow.settings | {name: value for name, value in given.items() if value is not None})
    if given.get("allow") is None or "allow" not in flow.settings:
        return settings
    allow = allowed_by_both(flow.settings["allow"], settings.allow or ())
    if not allow:
        raise Invalid(
            f"the flow allows only {', '.join(flow.settings['allow'])}, and the given allow-list none of that"
        )
    return settings.model_copy(update={"allow": allow})
