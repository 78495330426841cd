"""From a request to a queued run: all that can be checked without a worker, and what is stored of it."""

import hashlib
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, insert

from surefoot.data.notifying import check_address
from surefoot.flows.allowed_paths import AllowedPaths, not_allowed
from surefoot.flows.batch.rows import Corrections, RowsPlan, plan_rows
from surefoot.flows.batch.runner import EACH
from surefoot.flows.language.source import FlowError
from surefoot.flows.plan import Plan
from surefoot.flows.planning import make_plan
from surefoot.flows.preview import known_values
from surefoot.flows.recipes import Each
from surefoot.journal.advice import worded_for_service
from surefoot.journal.journal import new_id
from surefoot.journal.reruns import latest_intent
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import QUEUED, runs
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.publishing.bundles import named_within
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Rows, RunRequest
from surefoot.service.results import FlowVersion
from surefoot.service.runs.attempts import SubmissionOptions, enqueue_attempt
from surefoot.service.runs.limits import Limits
from surefoot.service.storage import uploads
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable
from surefoot.text.uploads import UPLOAD
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import canonical
from surefoot.vocabulary.steps import Open

_Values = Iterable[tuple[str, str]]
"""Inputs' names with values."""


@dataclass(frozen=True)
class PreparedRun:
    request: RunRequest
    version: int
    shown_inputs: dict[str, str]
    terms: SubmissionOptions
    plan: Plan | None
    """None if the request is wrong."""
    rows: RowsPlan | None


class Submitter:
    def __init__(self, store: Store, registry: FlowRegistry, limits: Limits) -> None:
        self._store, self._registry, self._limits = store, registry, limits

    def prepare(
        self,
        request: RunRequest,
        *,
        is_interactive: bool = True,
        corrections: Corrections | None = None,
        allowed_paths: tuple[str, ...] | None = None,
        accepted: Mapping[str, str] | None = None,
    ) -> PreparedRun:
        """Raises `Invalid`. Unless `is_interactive`, a wrong request becomes a run that ends `invalid`.

        `allowed_paths` is for a request that is not an admin's, though the `accepted` values among its inputs are.
        """
        flow = self._registry.get(request.flow, request.version)
        request, version = request.model_copy(update={"flow": flow.id}), flow.version
        given = [*request.inputs.items(), *request.defaults.items()]
        # Never left to the worker, which would not refuse it.
        self._check_allowed(flow, [it for it in given if it not in (accepted or {}).items()], allowed_paths)
        shown: dict[str, str] = {}
        hosts: dict[str, float | None] = {}
        plan = batch = None
        try:
            for address in request.notify:
                check_address(address)
            plan, batch = self._plan(request, version, corrections)
            _require_inputs(plan, batch.columns if batch else {})
            shown, hosts = plan.secrets.mask_values(plan.public_inputs), _hosts(plan)
        except Invalid as error:
            if is_interactive or isinstance(error, DatabaseUnavailable):
                raise
        self._check_allowed(flow, cells := _file_cells(batch), allowed_paths)
        gates, rows = self._limits.gates(hosts), request.rows
        terms = SubmissionOptions(
            **request.model_dump(include={"settings", "retries", "backoff"}),
            notifies=bool(request.notify),
            hosts=hosts,
            gates=tuple(gates),
            rows_name=rows and _file_name(rows),
            **(_batch_options(rows) if rows else {}),
            given=tuple(request.inputs),
            uploads=tuple(_uploads_among(flow, [*given, *cells])),
            allowed_paths=allowed_paths,
            columns=batch.columns if batch else {},
            lines=dict(enumerate(batch.lines, 1)) if batch else {},
            # A batch holds one of a site's places.
            concurrency=rows.concurrency if rows and not any(gates.values()) else 1,
        )
        shown |= {EACH: terms.rows_name} if terms.rows_name else {}
        return PreparedRun(request, version, shown, terms, plan, batch)

    def read_rows(self, request: RunRequest) -> RowsPlan:
        """As a batch would understand them. Its other inputs may still be missing."""
        flow = self._registry.get(request.flow, request.version)
        rows = self._plan(request.model_copy(update={"flow": flow.id}), flow.version)[1]
        assert rows
        return rows

    def fingerprint(self, request: RunRequest) -> str:
        rows: list[object] | None = None
        if request.rows:
            # Fingerprints are stored, so a request with no option but the sheet keeps this form.
            options = _batch_options(request.rows)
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
                sealed=vault.seal(request.model_dump(include={"inputs", "defaults", "notify", "language"})),
                sealed_rows=request.rows and vault.seal_bytes(request.rows.content),
                admitted=0,
                retried=0,
                lost=0,
            )
        )
        enqueue_attempt(self._store, connection, run, "queued", Translatable("it was submitted"))
        return run

    def _check_allowed(self, flow: FlowVersion, given: _Values, allowed_paths: tuple[str, ...] | None) -> None:
        """A site's address decides where its secrets are typed. Other paths are checked by the step that uses them."""
        if allowed_paths is None:
            return
        declared = {each.name: each for each in self._registry.with_own_values(flow).inputs}
        allowed = AllowedPaths(allowed_paths, self._store.database.home)
        for name, value in given:
            if name not in declared or not value or value == declared[name].default:
                continue
            if name.endswith(".url") and value.rstrip("/") != (declared[name].default or "").rstrip("/"):
                raise Invalid(Translatable('only an admin may change the address of a site, "{name}"', name=name))
            if declared[name].type == "file" and not (UPLOAD.fullmatch(value) or Path(value) in allowed):
                raise Invalid(not_allowed(value))

    @worded_for_service()
    def _plan(
        self, request: RunRequest, version: int, corrections: Corrections | None = None
    ) -> tuple[Plan, RowsPlan | None]:
        flow, folder = self._registry.read(request.flow, version)
        settings = request.settings | {"home": self._store.database.home}
        given = (request.defaults | request.inputs).items()
        uploads.fetch(self._store, _uploads_among(self._registry.get(request.flow, version), given))
        with named_within(folder):
            if request.rows:
                if request.rows.skip_sent and request.again:
                    raise Invalid("choose either to skip what was sent, or to send it again")
                rows = plan_rows(
                    Path(flow.document.source.file),
                    Each(file=Path(_file_name(request.rows)), **_batch_options(request.rows)),
                    request.inputs,
                    settings,
                    is_check=True,
                    content=request.rows.content,
                    defaults=request.defaults,
                    corrections=corrections,
                )
                return rows.plan, rows
            if flow.unknown:
                raise flow.unknown[0].error
            return make_plan(flow, request.defaults | request.inputs, settings), None


def _require_inputs(plan: Plan, columns: Container[str]) -> None:
    for name in plan.missing_inputs:
        # The others may be found on the worker.
        if not (name in columns or plan.flow.inputs[name].secret or plan.flow.inputs[name].has_own_source):
            raise Invalid(Translatable('input "{name}" is required', name=plan.flow.inputs[name].label or name))


def _uploads_among(flow: FlowVersion, values: _Values) -> list[str]:
    names = {each.name for each in flow.inputs if each.type == "file"}
    return sorted({value for name, value in values if name in names and UPLOAD.fullmatch(value)})


def _file_cells(batch: RowsPlan | None) -> list[tuple[str, str]]:
    if batch is None:
        return []
    columns = {
        name: batch.columns[name]
        for name, it in batch.plan.flow.inputs.items()
        if it.type == "file" and name in batch.columns
    }
    return [(name, row.cells[header]) for name, header in columns.items() for row in batch.as_read()]


def _batch_options(rows: Rows) -> dict[str, Any]:
    return rows.table_options() | rows.model_dump(include={"group_by", "skip_sent"}, exclude_defaults=True)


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
