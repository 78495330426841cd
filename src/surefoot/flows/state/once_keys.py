"""Which site a `once` key is for, and finding that it was used before the steps that lead to its write."""

from collections.abc import Callable, Iterable
from urllib.parse import urljoin, urlsplit

from surefoot.flows.language.flow_steps import CallFunction
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.written import Values
from surefoot.flows.language.written_step import WrittenStep, steps_in
from surefoot.flows.plan import Plan, host_in
from surefoot.flows.state.signals import FlowStopped
from surefoot.journal.claims import KeyUsed, OnceKey
from surefoot.journal.record import RunRecord
from surefoot.vocabulary.steps import Open


def once_key(plan: Plan, key: str, url: str) -> OnceKey:
    """For a write on the page at `url`. With no page, it is for the flow's only site, or else for every site."""
    bases = [plan.url_of(name) for name in plan.flow.sites]
    site = _site(url or (bases[0] if len(bases) == 1 else ""))
    if site is None:
        return OnceKey(plan.flow.name, key)
    known = [base for base in map(_site, bases) if base and site.startswith(base)]
    return OnceKey(plan.flow.name, key, max(known, key=len, default=site[: site.index("/") + 1]))


def _site(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    port = parts.netloc.rpartition(":")[2]
    port = f":{port}" if port.isdigit() and port not in ("80", "443") else ""
    return f"{host_in(url).removeprefix('www.')}{port}{parts.path.rstrip('/')}/"


def require_unused(record: RunRecord, key: OnceKey, place: str | None = None, step: str = "") -> None:
    """Raises `FlowStopped`."""
    try:
        record.check_unclaimed(key, place, step)
    except KeyUsed as used:
        stop = FlowStopped(used.status, used.failure)
        stop.is_skip = used.status == "failed"
        raise stop from None


def check_ahead(
    plan: Plan,
    record: RunRecord,
    steps: Iterable[WrittenStep],
    values: Values,
    url: str | None = "",
    place_of: Callable[[WrittenStep], str | None] = lambda _: None,
) -> None:
    """For those of these steps in a row whose key and site are known already. Raises `FlowStopped`."""
    for step in steps:
        if step.kind is Open and not step.when:
            url = _opened(plan, step, values, url)
        elif any(inner.kind is Open for inner in steps_in((step,), with_called=True)) and not step.verify:
            url = None
        is_known = url is not None and (url or step.kind is CallFunction)
        if is_known and step.once and not (step.when or step.once.pending(values)):
            require_unused(record, once_key(plan, step.once_key(values, plan.secrets) or "", url or ""), place_of(step))


def _opened(plan: Plan, step: WrittenStep, values: Values, url: str | None) -> str | None:
    if step.site:
        return plan.url_of(step.site)
    try:
        opening = step.resolve(values, plan.secrets, is_preview=True)
    except FlowError:
        return None
    if not isinstance(opening, Open) or ("open",) in step.own.pending(values):
        return None
    return (url and urljoin(url, opening.open)) or None if opening.open.startswith("/") else opening.open
