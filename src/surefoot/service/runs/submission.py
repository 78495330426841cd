"""From a request to a queued run: all that can be checked without a worker, and what is stored of it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from urllib.parse import urlsplit

from sqlalchemy import Connection, insert

from surefoot.data.notifying import check_address
from surefoot.flows.batch.rows import plan_rows
from surefoot.flows.batch.runner import EACH
from surefoot.flows.language.source import FlowError
from surefoot.flows.plan import Plan
from surefoot.flows.planning import make_plan
from surefoot.flows.preview import known_values
from surefoot.flows.recipes import Each
from surefoot.journal.journal import new_id
from surefoot.journal.reruns import latest_intent
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import QUEUED, runs
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.publishing.bundles import named_within
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Rows, RunRequest
from surefoot.service.runs.attempts import SubmissionOptions, enqueue_attempt
from surefoot.service.runs.limits import Limits
from surefoot.service.storage.store import Store
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import canonical
from surefoot.vocabulary.steps import Open


@dataclass(frozen=True)
class PreparedRun:
    request: RunRequest
    version: int
    shown_inputs: dict[str, str]
    terms: SubmissionOptions


class Submitter:
    def __init__(self, store: Store, registry: FlowRegistry, limits: Limits) -> None:
        self._store, self._registry, self._limits = store, registry, limits

    def prepare(self, request: RunRequest, *, is_interactive: bool = True) -> PreparedRun:
        """Raises `Invalid`. Unless `is_interactive`, a wrong request becomes a run that ends `invalid`."""
        version = self._registry.get(request.flow, request.version).version
        shown: dict[str, str] = {}
        hosts: dict[str, float | None] = {}
        try:
            for address in request.notify:
                check_address(address)
            plan = self._plan(request, version)
            shown, hosts = plan.secrets.mask_values(plan.public_inputs), _hosts(plan)
        except Invalid as error:
            if is_interactive or isinstance(error, DatabaseUnavailable):
                raise
        gates, rows = self._limits.gates(hosts), request.rows
        terms = SubmissionOptions(
            **request.model_dump(include={"settings", "retries", "backoff"}),
            notifies=bool(request.notify),
            hosts=hosts,
            gates=tuple(gates),
            rows_name=rows and _file_name(rows),
            **(rows.table_options() if rows else {}),
            # A batch holds one of a site's places.
            concurrency=rows.concurrency if rows and not any(gates.values()) else 1,
        )
        return PreparedRun(request, version, shown | ({EACH: terms.rows_name} if terms.rows_name else {}), terms)

    def fingerprint(self, request: RunRequest) -> str:
        rows: list[object] | None = None
        if request.rows:
            # Fingerprints are stored, so a request with no option but the sheet keeps this form.
            options = request.rows.table_options()
            rows = [hashlib.sha256(request.rows.content).hexdigest(), options.pop("sheet", None), *options.items()]
        return self._store.vault.fingerprint([request.model_dump(exclude={"rows"}, exclude_defaults=True), rows])

    def enqueue(
        self, connection: Connection, prepared: PreparedRun, *, key: str | None = None, **origin: str | None
    ) -> str:
        """`origin` is its `schedule` and its `chain_run`."""
        run, request, vault, now = new_id(), prepared.request, self._store.vault, self._store.database.now()
        connection.execute(
            insert(runs).values(
                id=run,
                name=request.flow,
                version=prepared.version,
                inputs=prepared.shown_inputs,
                again=request.again,
                status=QUEUED,
                turn=0,
                known=latest_intent(connection),
                started_at=now,
                queued_at=now,
                **origin,
            )
        )
        connection.execute(
            insert(submissions).values(
                run=run,
                key=key,
                fingerprint=self.fingerprint(request),
                terms=prepared.terms.model_dump(mode="json"),
                sealed=vault.seal({"inputs": request.inputs, "defaults": request.defaults, "notify": request.notify}),
                sealed_rows=request.rows and vault.seal_bytes(request.rows.content),
                admitted=0,
                retried=0,
                lost=0,
            )
        )
        enqueue_attempt(self._store, connection, run, "queued", "it was submitted")
        return run

    def _plan(self, request: RunRequest, version: int) -> Plan:
        flow, folder = self._registry.read(request.flow, version)
        columns: dict[str, str] = {}
        settings = request.settings | {"home": self._store.database.home}
        with named_within(folder):
            if request.rows:
                each = Each(file=Path(_file_name(request.rows)), **request.rows.table_options())
                path, content = Path(flow.document.source.file), request.rows.content
                rows = plan_rows(
                    path, each, request.inputs, settings, is_check=True, content=content, defaults=request.defaults
                )
                plan, columns = rows.plan, rows.columns
            elif flow.unknown:
                raise flow.unknown[0].error
            else:
                plan = make_plan(flow, request.defaults | request.inputs, settings)
        for name in plan.missing_inputs:
            # The others may be found on the worker.
            if not (name in columns or flow.inputs[name].secret or flow.inputs[name].has_own_source):
                raise Invalid(f'input "{name}" is required')
        return plan


def _file_name(rows: Rows) -> str:
    return PureWindowsPath(rows.name).name.strip(".") or "rows.csv"


def _hosts(plan: Plan) -> dict[str, float | None]:
    """Those of its sites, and those that it opens by an address that is known now."""
    hosts: dict[str, float | None] = {}
    values = known_values(plan)
    for written in plan.flow.steps:
        if written.kind is Open:
            with suppress(FlowError, ValueError):
                step = written.resolve(values, plan.secrets, is_preview=True)
                if isinstance(step, Open) and (host := _host_in(step.open, written.own.data["open"])):
                    hosts[host] = None
    return hosts | {plan.host_of(name): site.keys.rate for name, site in plan.flow.sites.items()}


def _host_in(address: str, as_written: str) -> str | None:
    """An address that waits for an output has a stand-in, but its host may be written out."""
    start = as_written.partition("{")[0]
    return canonical(urlsplit(start if start.count("/") > 2 else address).hostname or "") or None
