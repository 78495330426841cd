"""Makes a plan, and finds all that can be wrong with it before a browser starts."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from surefoot.flows.checks.first_stage import starting_at
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import value_of
from surefoot.flows.plan import Plan, host_in
from surefoot.flows.preview import check_needs, preview_steps
from surefoot.flows.sites import base_address
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import allowed_by_both
from surefoot.vocabulary.settings import Settings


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
        value = None if name in from_rows else value_of(name, spec, inputs.get(name), flow.folder_of(name))
        if value is not None:
            values[name] = value
    given = {name: value for name, value in settings.items() if value is not None}
    chosen = _settings(flow, values, given)
    if chosen.stage:
        flow = replace(flow, routine=starting_at(flow.routine, chosen.stage, has_page=chosen.tab is not None))
    plan = Plan(flow, values, chosen, given, started or datetime.now())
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
    for certificate in plan.client_certificates:
        from surefoot.network.proxy.certificates import tls_with

        if not (certificate.hosts or plan.flow.unknown):
            raise Invalid(f'the certificate {certificate.file} needs "hosts", since no address is opened by name')
        tls_with(certificate, insecure=plan.settings.insecure)
    if plan.http_credentials and plan.settings.cdp and not plan.settings.needs_fresh_context:
        raise Invalid(
            "http_auth would also serve your own tabs in the attached browser; "
            "remove it and log in there, or add allow to get a fresh context"
        )
    return plan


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
            own["allow"] = (*own.get("allow", ()), host_in(inputs[f"{name}.url"]), *(site.keys.allow or ()))
    settings = Settings.load(**own | given)
    if "allow" not in given or "allow" not in own:
        return settings
    allow = allowed_by_both(own["allow"], settings.allow or ())
    if not allow:
        raise Invalid(f"the flow allows only {', '.join(own['allow'])}, and the given allow-list none of that")
    return settings.model_copy(update={"allow": allow})
