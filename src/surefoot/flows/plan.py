"""A flow with its inputs and settings: all that can be found wrong before a browser starts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows.checks.steps import check_needs, preview_steps
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import value_of
from surefoot.flows.language.routines import Routine
from surefoot.flows.sites import base_address
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import allowed_by_both, canonical
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings

ROW = "row"
"""In a batch, the name for all of a row's cells. As inputs, they are `row.HEADER`."""


@dataclass(frozen=True)
class Plan:
    flow: Flow
    inputs: dict[str, str]
    """Those of a site as SITE.NAME."""
    settings: Settings
    given_settings: Mapping[str, Any]
    started: datetime
    """What `today` and `now` are, also after a resume."""
    secrets: Secrets = field(init=False, default_factory=Secrets)

    def __post_init__(self) -> None:
        for name, spec in self.flow.inputs.items():
            if spec.secret and name in self.inputs:
                site = name.rpartition(".")[0]
                self.secrets.add(self.inputs[name])
                self.secrets.bind(self.inputs[name], spec.hosts or ((self.host_of(site),) if site else None))

    @property
    def public_inputs(self) -> dict[str, str]:
        """With the defaults, so that giving an input its default value makes no other job."""
        secret = {name for name, spec in self.flow.inputs.items() if spec.secret}
        return {name: value for name, value in self.inputs.items() if name not in secret}

    @property
    def missing_inputs(self) -> list[str]:
        return [name for name in self.flow.inputs if name not in self.inputs]

    @property
    def own_values(self) -> dict[str, Any]:
        """What the flow's own templates have beside `given_values`."""
        own: dict[str, Any] = {name: value for name, value in self.inputs.items() if "." not in name}
        return own | ({ROW: row} if ROW not in self.flow.sites and (row := self.values_of(ROW)) else {})

    def given_values(self, routine: Routine | None = None, *, site: str | None = None) -> dict[str, Any]:
        """What templates have beside a routine's inputs, or those of a site file."""
        values: dict[str, Any] = {"today": f"{self.started:%Y-%m-%d}", "now": f"{self.started:%Y-%m-%d %H:%M:%S}"}
        if site := site or (routine.home_site if routine else None):
            return values | self.values_of(site)
        return values | {name: self.values_of(name) for name in (routine.sites if routine else ())}

    def values_of(self, prefix: str) -> dict[str, str]:
        start = f"{prefix}."
        return {name.removeprefix(start): value for name, value in self.inputs.items() if name.startswith(start)}

    def url_of(self, site: str) -> str:
        return self.inputs[f"{site}.url"]

    def host_of(self, site: str) -> str:
        return _host(self.url_of(site))

    def require_inputs(self, *, but: Collection[str] = ()) -> None:
        if missing := [name for name in self.missing_inputs if name not in but]:
            site, _, own_name = missing[0].rpartition(".")
            problem = f'input "{missing[0]}" is required; {self.flow.inputs[missing[0]].ways_to_give(missing[0])}'
            also = f" (also missing: {', '.join(missing[1:])})" if missing[1:] else ""
            raise (self.flow.sites[site] if site else self.flow).document.error(("inputs", own_name), problem + also)


def make_plan(
    flow: Flow,
    inputs: Mapping[str, object],
    settings: Mapping[str, Any],
    *,
    started: datetime | None = None,
    from_rows: Collection[str] = (),
) -> Plan:
    """Raises `Invalid`, but lets inputs be missing. Those `from_rows` are left out."""
    for name in inputs:
        if name not in flow.inputs:
            has_none = f'unknown input "{name}"; this flow has none'
            raise Invalid(str(UnknownKey(str(name), flow.inputs, "input")) if flow.inputs else has_none)
    values = {}
    for name, spec in flow.inputs.items():
        site = flow.sites.get(name.rpartition(".")[0])
        value = None if name in from_rows else value_of(name, spec, inputs.get(name), (site or flow.routine).folder)
        if value is not None:
            values[name] = value
    given = {name: value for name, value in settings.items() if value is not None}
    plan = Plan(flow, values, _settings(flow, values, given), given, started or datetime.now())
    preview_steps(plan)
    return plan


def check_flow(path: Path, inputs: Mapping[str, object], settings: Mapping[str, Any]) -> Plan:
    """Raises `Invalid`, but lets inputs be missing and needs no model."""
    return make_plan(known_flow(path), inputs, settings)


def plan_run(path: Path, inputs: Mapping[str, object], settings: Mapping[str, Any]) -> Plan:
    """Raises `Invalid`."""
    return ready(check_flow(path, inputs, settings))


def known_flow(path: Path) -> Flow:
    """For a run with no rows, which could give more names."""
    flow = load_flow(path)
    if flow.unknown:
        raise flow.unknown[0].error
    return flow


def ready(plan: Plan, *, but: Collection[str] = ()) -> Plan:
    plan.require_inputs(but=but)
    check_needs(plan)
    return plan


def _host(url: str) -> str:
    return canonical(urlsplit(url).hostname or "")


def _settings(flow: Flow, inputs: dict[str, str], given: dict[str, Any]) -> Settings:
    """A given setting replaces the flow's, but neither allow-list can widen the other."""
    own = dict(flow.settings)
    for name in flow.sites:
        try:
            inputs[f"{name}.url"] = base_address(inputs[f"{name}.url"])
        except ValueError as error:
            raise Invalid(f'input "{name}.url": {error}') from None
    if "allow" in own or any(site.keys.allow is not None for site in flow.sites.values()):
        for name, site in flow.sites.items():
            own["allow"] = (*own.get("allow", ()), _host(inputs[f"{name}.url"]), *(site.keys.allow or ()))
    settings = Settings.load(**own | given)
    if "allow" not in given or "allow" not in own:
        return settings
    allow = allowed_by_both(own["allow"], settings.allow or ())
    if not allow:
        raise Invalid(f"the flow allows only {', '.join(own['allow'])}, and the given allow-list none of that")
    return settings.model_copy(update={"allow": allow})
