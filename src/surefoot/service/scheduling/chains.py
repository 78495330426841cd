"""Flows in a row, each fed by the outputs of those before it. The end of one link queues the next, durably."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, insert, select, update

from surefoot.flows.allowed_paths import AllowedPaths, fixed_paths, not_allowed, paths_named_by
from surefoot.flows.batch.numbering import DONE
from surefoot.journal.database import storable
from surefoot.journal.journal import new_id
from surefoot.journal.reruns import MAY_BE_SENT, job_key
from surefoot.journal.service_tables import chain_runs, inbox, schedules
from surefoot.journal.tables import QUEUED, RUNNING, intents, is_run_or_its_row, runs
from surefoot.service.errors import Conflict, DatabaseUnavailable, Held, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Chain, ChainLink, RunParameters, RunRequest
from surefoot.service.results import ChainRun, Submission
from surefoot.service.runs import alerts
from surefoot.service.runs.attempts import CANCELLED
from surefoot.service.runs.commands import close_run, started_by_key, stored_key
from surefoot.service.runs.holds import ask_to_release
from surefoot.service.runs.submission import PreparedRun, Submitter
from surefoot.service.scheduling.chain_definitions import ChainDefinitions, remove
from surefoot.service.scheduling.chain_progress import ChainProgress, LinkState, loaded_chain, stored_chain
from surefoot.service.scheduling.link_values import EarlierLinks, earlier_links
from surefoot.service.scheduling.links import fed_inputs, flow_of, request_for
from surefoot.service.storage import inbox_items, names, uploads
from surefoot.service.storage.actor import audited_change, note_target
from surefoot.service.storage.queues import ADVANCE, MAINTENANCE
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable
from surefoot.text.reasons import status_word
from surefoot.text.uploads import UPLOAD
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid


@dataclass(frozen=True)
class PreparedChain:
    chain: Chain
    """With each link's version."""
    terms: RunParameters
    first: PreparedRun
    is_admin: bool


class Chains(ChainDefinitions):
    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter) -> None:
        super().__init__(store, registry)
        self._submitter = submitter

    def delete(self, name: str) -> None:
        """Its runs stay, and do not hold back a later chain of that name."""
        name = self.stored(name).name
        with audited_change(self._store.database) as connection:
            for schedule in connection.execute(select(schedules)).all():
                if schedule.definition["request"]["chain"] == name:
                    raise Conflict(f'the schedule "{schedule.name}" runs this chain; delete that first')
            remove(connection, name)
            for row in connection.execute(select(chain_runs).where(chain_runs.c.chain == name)).all():
                _set(connection, row.id, definition=row.definition | {"job": None})
                _stop_asking(connection, ChainProgress(connection, row))

    def start(self, name: str, terms: RunParameters, *, key: str | None = None, is_admin: bool = True) -> Submission:
        """`terms` has the chain's inputs; the rest of them holds for each link."""
        name = self.stored(name).name
        key, fingerprint = stored_key(key), self._store.vault.fingerprint([name, terms.written()])
        prepared = self.prepare(name, terms, is_admin=is_admin)
        with self._store.database.writing() as connection:
            if earlier := started_by_key(connection, chain_runs, key, fingerprint):
                return Submission(earlier, is_new=False)
            return Submission(self.enqueue(connection, prepared, key=key, fingerprint=fingerprint), is_new=True)

    def runs(self, name: str | None = None, limit: int = 50) -> list[ChainRun]:
        """The newest first."""
        query = select(chain_runs).order_by(chain_runs.c.started_at.desc()).limit(limit)
        with self._store.database.reading() as connection:
            query = query.where(chain_runs.c.chain == names.stored_id(name, "chain")) if name else query
            rows = connection.execute(query).all()
            return [ChainProgress(connection, row).shown(connection) for row in rows]

    def run(self, chain_run: str) -> ChainRun:
        with self._store.database.reading() as connection:
            return ChainProgress(connection, _find(connection, chain_run)).shown(connection)

    def prepare(
        self, name: str, terms: RunParameters, *, is_interactive: bool = True, is_admin: bool = True
    ) -> PreparedChain:
        chain = self._with_versions(self.stored(name))
        with self._store.database.reading() as connection:
            names.require_in_use(connection, chain.name, "chain")
        for given in terms.inputs:
            if given not in chain.inputs:
                raise Invalid(str(UnknownKey(given, chain.inputs, "input")) if chain.inputs else "it has no inputs")
        inputs = {key: spec.default for key, spec in chain.inputs.items() if spec.default is not None} | terms.inputs
        if missing := [key for key in chain.inputs if key not in inputs]:
            raise Invalid(Translatable('input "{name}" is required', name=missing[0]))
        allowed = None if is_admin else self._allowed_paths(chain, [])
        inputs = {key: self._checked(chain, key, value, allowed) for key, value in inputs.items()}
        terms = RunParameters(**terms.model_dump(include=set(RunParameters.model_fields)) | {"inputs": inputs})
        request = request_for(chain.links[0], terms, EarlierLinks(), self._registry, partial(self._read_file, allowed))
        first = self._submitter.prepare(
            request, is_interactive=is_interactive, allowed_paths=allowed, accepted=_fixed(chain.links[0], request)
        )
        return PreparedChain(chain, terms, first, is_admin)

    def _checked(self, chain: Chain, name: str, value: str, allowed: tuple[str, ...] | None) -> str:
        """Now, and not when a later link begins, after the earlier ones have written."""
        for link, key in fed_inputs(chain, name):
            spec = flow_of(link, self._registry).inputs.get(key or "")
            value = spec.checked(name, value) if spec else value
            if value and (key is None or (spec and spec.type == "file")):
                if UPLOAD.fullmatch(value):
                    uploads.content_of(self._store, value)
                elif allowed is not None and Path(value) not in AllowedPaths(allowed, self._store.database.home):
                    raise Invalid(not_allowed(value))
        return value

    def _allowed_paths(self, chain: Chain, begun: Sequence[LinkState]) -> tuple[str, ...]:
        """For a run that an operator started: what the chain and its flows name, and the earlier links' files."""
        texts = [text for link in chain.links for text in (link.each, *link.inputs.values())]
        paths = [*fixed_paths([*texts, *(spec.default for spec in chain.inputs.values())])]
        paths += [path for link in chain.links for path in paths_named_by(flow_of(link, self._registry))]
        with self._store.database.reading() as connection:
            queries = (select(runs.c.id).where(is_run_or_its_row(it.run_id)) for it in begun if it.run_id)
            return (*paths, *(str(self._store.database.folder(id)) for it in queries for id in connection.scalars(it)))

    def _read_file(self, allowed: tuple[str, ...] | None, name: str) -> bytes:
        if UPLOAD.fullmatch(name):
            return uploads.content_of(self._store, name)
        if allowed is not None and Path(name) not in AllowedPaths(allowed, self._store.database.home):
            raise Invalid(not_allowed(name))
        return Path(name).read_bytes()

    def enqueue(self, connection: Connection, prepared: PreparedChain, schedule: str | None = None, **keys: Any) -> str:
        """Raises `Held`, before it writes anything, if an earlier run of the chain holds this one back."""
        chain_run, inputs = new_id(), prepared.terms.inputs
        note_target(chain_run=chain_run)
        public = {name: inputs[name] for name, spec in prepared.chain.inputs.items() if not spec.secret}
        # A dry run is not held back, and must not pass for the last run of its job.
        job = None if prepared.terms.settings.get("dry_run") else job_key(prepared.chain.name, public)
        if job:
            _check_not_sent(connection, prepared.chain.name, job)
        run = self._submitter.enqueue(connection, prepared.first, schedule=schedule, chain_run=chain_run)
        row: dict[str, Any] = {"id": chain_run, "chain": prepared.chain.name, "runs": [run]}
        files = [value for value in inputs.values() if UPLOAD.fullmatch(value)]
        row["definition"] = stored_chain(prepared.chain) | {"job": job, "is_admin": prepared.is_admin, "uploads": files}
        sealed, now = self._store.vault.seal(prepared.terms.model_dump()), self._store.database.now()
        values = row | {"sealed": sealed, "schedule": schedule, "started_at": now, "fingerprint": ""} | keys
        connection.execute(insert(chain_runs).values(values))
        return chain_run

    def advance(self, chain_run: str) -> None:
        """Queues the next link that is to run, unless one is going. It may be called any number of times."""
        with self._store.database.reading() as connection:
            row = connection.execute(select(chain_runs).where(chain_runs.c.id == chain_run)).first()
            if row is None or row.sealed is None or (progress := ChainProgress(connection, row)).going:
                return
        index, prepared = self._next_link(progress)
        errors = {each.link.name: each.error for each in progress.links if each.error}
        with self._store.database.writing() as connection:
            now = _find(connection, chain_run)
            is_changed = (now.runs, now.definition, now.sealed) != (row.runs, row.definition, row.sealed)
            # Whatever has changed it calls this again.
            if is_changed or [it.run for it in ChainProgress(connection, now).links] != [
                it.run for it in progress.links
            ]:
                return
            for name in errors.keys() - row.definition.get("errors", {}).keys():
                self._report_error(connection, progress, errors[name])
            begun = list(row.runs)
            if prepared:
                begun += [None] * (index + 1 - len(begun))
                begun[index] = self._submitter.enqueue(connection, prepared, schedule=row.schedule, chain_run=chain_run)
            definition = row.definition | ({"errors": errors} if errors else {})
            _set(connection, chain_run, runs=begun, definition=definition, error=next(iter(errors.values()), None))
            if not prepared:
                self._come_to_rest(connection, ChainProgress(connection, _find(connection, chain_run)))

    def resume(self, chain_run: str) -> None:
        """Tries again the links that could not begin. Those that have not begun are taken as they are saved now."""
        with self._store.database.reading() as connection:
            row = _find(connection, chain_run)
        saved = {link.name: link for link in self._with_versions(self.stored(row.chain)).links}
        with self._store.database.writing() as connection:
            progress = ChainProgress(connection, row := _find(connection, chain_run))
            if progress.is_closed or row.sealed is None:
                raise Conflict(f"the chain's run {chain_run} is over; start another")
            if not row.error:
                raise Conflict(f"none of its links failed to begin; it has come to run {progress.current_run}")
            links = tuple(it.link if it.run_id else saved.get(it.link.name, it.link) for it in progress.links)
            chain = loaded_chain(row.definition).model_copy(update={"links": links})
            definition = row.definition | stored_chain(chain) | {"errors": {}}
            _set(connection, chain_run, definition=definition, error=None)
            connection.execute(
                update(runs).where(runs.c.chain_run == chain_run, runs.c.status.in_(DONE)).values(cancelled_at=None)
            )
            _stop_asking(connection, progress)
            self._store.log(connection, progress.current_run, "chain", Translatable("its chain was resumed"))
            self._store.queues.add(connection, MAINTENANCE, ADVANCE, chain_run)

    def close(self, chain_run: str) -> None:
        """Gives it up, with its links that did not end ok. It then holds nothing back."""
        with audited_change(self._store.database) as connection:
            progress = ChainProgress(connection, row := _find(connection, chain_run))
            if progress.going:
                raise Conflict(f"its run {progress.current_run} is still going; cancel that first")
            if progress.status == "ok":
                raise Conflict(f"the chain's run {chain_run} has ended ok, so there is nothing to close")
            for each in progress.links:
                if each.run and each.run.fingerprint is not None and not each.is_done:
                    close_run(self._store, connection, each.run.id)
            _stop_asking(connection, progress)
            _set(connection, chain_run, definition=row.definition | {"closed": True}, sealed=None)

    def _with_versions(self, chain: Chain) -> Chain:
        links = [
            it.model_copy(update={"version": self._registry.get(it.flow, it.version).version}) for it in chain.links
        ]
        return chain.model_copy(update={"links": tuple(links)})

    def _next_link(self, progress: ChainProgress) -> tuple[int, PreparedRun | None]:
        """Sets the `error` of those before it that cannot begin."""
        definition = progress.row.definition
        for index, state in enumerate(progress.links):
            try:
                if not progress.may_begin(index):
                    continue
                is_admin = definition.get("is_admin", True)
                allowed = None if is_admin else self._allowed_paths(loaded_chain(definition), progress.links[:index])
                if request := self._request(progress, index, allowed):
                    return index, self._submitter.prepare(
                        request, is_interactive=False, allowed_paths=allowed, accepted=_fixed(state.link, request)
                    )
            except DatabaseUnavailable:
                raise
            except Invalid as problem:
                state.error = None if state.run_id else storable(str(problem))
        return 0, None

    def _request(self, progress: ChainProgress, index: int, allowed: tuple[str, ...] | None) -> RunRequest | None:
        """None for a link that has run. But a report runs again if it has other news, and made no write."""
        state, before = progress.links[index], progress.links[:index]
        if state.run_id and not (state.run and state.link.always and not state.link.each and not state.run.closed_at):
            return None
        if not state.link.always and any(it.run and it.run.cancelled_at for it in before):
            raise Invalid(CANCELLED)
        is_write = MAY_BE_SENT & (intents.c.job.is_not(None) | intents.c.once.is_not(None))
        with self._store.database.reading() as connection:
            if connection.scalar(select(intents.c.id).where(intents.c.run == state.run_id, is_write).limit(1)):
                return None
            earlier = earlier_links(connection, self._registry, before, for_report=state.link.always)
        terms = RunParameters.model_validate(self._store.vault.open(progress.row.sealed))
        request = request_for(state.link, terms, earlier, self._registry, partial(self._read_file, allowed))
        return None if state.run and state.run.fingerprint == self._submitter.fingerprint(request) else request

    def _report_error(self, connection: Connection, progress: ChainProgress, error: str) -> None:
        row, run = progress.row, progress.current_run
        self._store.log(
            connection, run, "chain", Translatable("a link of its chain cannot begin: {error}", error=error)
        )
        if error != CANCELLED:
            subject = alerts.AlertSubject(run, row.chain, row.schedule, row.sealed, "chain")
            alerts.raise_alert(self._store, connection, subject, "failed", error, None)

    def _come_to_rest(self, connection: Connection, progress: ChainProgress) -> None:
        if progress.is_closed or all(each.is_done for each in progress.links):
            _stop_asking(connection, progress)
            _set(connection, progress.row.id, sealed=None)
            # For those who follow it.
            changed = update(runs).where(runs.c.id == progress.current_run)
            connection.execute(changed.values(changed_at=self._store.database.now()))
        elif progress.row.schedule and progress.holding_step(connection):
            ask_to_release(self._store, connection, progress.current_run, progress.row.schedule)


def _fixed(link: ChainLink, request: RunRequest) -> dict[str, str]:
    """The inputs that are as the chain's author wrote them."""
    return dict(link.inputs.items() & request.inputs.items())


def _find(connection: Connection, chain_run: str) -> Row[Any]:
    if row := connection.execute(select(chain_runs).where(chain_runs.c.id == storable(chain_run))).first():
        return row
    raise NotFound(f'there is no run "{chain_run}" of a chain')


def _set(connection: Connection, chain_run: str, **values: object) -> None:
    connection.execute(update(chain_runs).where(chain_runs.c.id == chain_run).values(values))


def _stop_asking(connection: Connection, progress: ChainProgress) -> None:
    for run in filter(None, progress.row.runs):
        inbox_items.close(connection, run, inbox.c.kind == "held")


def _check_not_sent(connection: Connection, chain: str, job: str) -> None:
    """A chain is judged whole, as a batch is: starting it afresh would repeat the links that went well."""
    same = select(chain_runs).where(chain_runs.c.chain == chain, cast(chain_runs.c.definition, Text).contains(job))
    last = connection.execute(same.order_by(chain_runs.c.started_at.desc()).limit(1)).first()
    if last and (step := (progress := ChainProgress(connection, last)).holding_step(connection)):
        is_going = progress.status in (QUEUED, RUNNING)
        advice = Translatable("let it end") if is_going else Translatable("resume it, or close it to give up the rest")
        message = Translatable(
            "the chain's run {run}, with the same inputs, sent {step} and is {status}; {advice}",
            run=last.id,
            step=step,
            status=status_word(progress.status),
            advice=advice,
        )
        raise Held(message, progress.current_run)
