"""Flows in a row, each fed by the outputs of those before it. The end of one link queues the next, durably."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, delete, insert, select, update

from surefoot.flows.batch.numbering import DONE
from surefoot.journal.database import storable
from surefoot.journal.journal import new_id
from surefoot.journal.reruns import MAY_BE_SENT, job_key
from surefoot.journal.service_tables import chain_runs, chains, inbox, schedules
from surefoot.journal.tables import QUEUED, RUNNING, intents, runs
from surefoot.service.errors import Conflict, DatabaseUnavailable, Held, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Chain, RunParameters, RunRequest
from surefoot.service.results import ChainRun, Submission
from surefoot.service.runs import alerts
from surefoot.service.runs.attempts import CANCELLED
from surefoot.service.runs.commands import close_run, started_by_key, stored_key
from surefoot.service.runs.holds import ask_to_release
from surefoot.service.runs.submission import PreparedRun, Submitter
from surefoot.service.scheduling.chain_progress import ChainProgress, loaded_chain, stored_chain
from surefoot.service.scheduling.link_values import EarlierLinks, earlier_links
from surefoot.service.scheduling.links import check_chain, request_for
from surefoot.service.storage import inbox_items
from surefoot.service.storage.queues import ADVANCE, MAINTENANCE
from surefoot.service.storage.store import Store
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid


@dataclass(frozen=True)
class PreparedChain:
    chain: Chain
    """With each link's version."""
    terms: RunParameters
    first: PreparedRun


class Chains:
    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter) -> None:
        self._store, self._registry, self._submitter = store, registry, submitter

    def put(self, chain: Chain) -> Chain:
        """Adds or replaces it. Runs of it that have begun go on as they were."""
        check_chain(chain, self._registry)
        with self._store.database.writing() as connection:
            connection.execute(delete(chains).where(chains.c.name == chain.name))
            connection.execute(insert(chains).values(name=chain.name, definition=stored_chain(chain)))
        return chain

    def all(self) -> list[Chain]:
        with self._store.database.reading() as connection:
            return [
                loaded_chain(each) for each in connection.scalars(select(chains.c.definition).order_by(chains.c.name))
            ]

    def get(self, name: str) -> Chain:
        with self._store.database.reading() as connection:
            if found := connection.scalar(select(chains.c.definition).where(chains.c.name == storable(name))):
                return loaded_chain(found)
        raise NotFound(f'there is no chain "{name}"')

    def delete(self, name: str) -> None:
        """Its runs stay, and do not hold back a later chain of that name."""
        self.get(name)
        with self._store.database.writing() as connection:
            for schedule in connection.execute(select(schedules)).all():
                if schedule.definition["request"]["chain"] == name:
                    raise Conflict(f'the schedule "{schedule.name}" runs this chain; delete that first')
            connection.execute(delete(chains).where(chains.c.name == name))
            for row in connection.execute(select(chain_runs).where(chain_runs.c.chain == name)).all():
                _set(connection, row.id, definition=row.definition | {"job": None})
                _stop_asking(connection, ChainProgress(connection, row))

    def start(self, name: str, terms: RunParameters, *, key: str | None = None) -> Submission:
        """`terms` has the chain's inputs; the rest of them holds for each link."""
        key, fingerprint = stored_key(key), self._store.vault.fingerprint([name, terms.written()])
        prepared = self.prepare(name, terms)
        with self._store.database.writing() as connection:
            if earlier := started_by_key(connection, chain_runs, key, fingerprint):
                return Submission(earlier, is_new=False)
            return Submission(self.enqueue(connection, prepared, key=key, fingerprint=fingerprint), is_new=True)

    def runs(self, name: str | None = None, limit: int = 50) -> list[ChainRun]:
        """The newest first."""
        query = select(chain_runs).order_by(chain_runs.c.started_at.desc()).limit(limit)
        with self._store.database.reading() as connection:
            rows = connection.execute(query.where(chain_runs.c.chain == storable(name)) if name else query).all()
            return [ChainProgress(connection, row).shown() for row in rows]

    def run(self, chain_run: str) -> ChainRun:
        with self._store.database.reading() as connection:
            return ChainProgress(connection, _find(connection, chain_run)).shown()

    def prepare(self, name: str, terms: RunParameters, *, is_interactive: bool = True) -> PreparedChain:
        chain = self._with_versions(self.get(name))
        for given in terms.inputs:
            if given not in chain.inputs:
                raise Invalid(str(UnknownKey(given, chain.inputs, "input")) if chain.inputs else "it has no inputs")
        inputs = {key: spec.default for key, spec in chain.inputs.items() if spec.default is not None} | terms.inputs
        if missing := [key for key in chain.inputs if key not in inputs]:
            raise Invalid(f'input "{missing[0]}" is required')
        terms = RunParameters(**terms.model_dump(include=set(RunParameters.model_fields)) | {"inputs": inputs})
        first = request_for(chain.links[0], terms, EarlierLinks(), self._registry)
        return PreparedChain(chain, terms, self._submitter.prepare(first, is_interactive=is_interactive))

    def enqueue(self, connection: Connection, prepared: PreparedChain, schedule: str | None = None, **keys: Any) -> str:
        """Raises `Held`, before it writes anything, if an earlier run of the chain holds this one back."""
        chain_run, inputs = new_id(), prepared.terms.inputs
        public = {name: inputs[name] for name, spec in prepared.chain.inputs.items() if not spec.secret}
        # A dry run is not held back, and must not pass for the last run of its job.
        job = None if prepared.terms.settings.get("dry_run") else job_key(prepared.chain.name, public)
        if job:
            _check_not_sent(connection, prepared.chain.name, job)
        run = self._submitter.enqueue(connection, prepared.first, schedule=schedule, chain_run=chain_run)
        row: dict[str, Any] = {"id": chain_run, "chain": prepared.chain.name, "runs": [run]}
        row["definition"] = stored_chain(prepared.chain) | {"job": job}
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
        saved = {link.name: link for link in self._with_versions(self.get(row.chain)).links}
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
            self._store.log(connection, progress.current_run, "chain", "its chain was resumed")
            self._store.queues.add(connection, MAINTENANCE, ADVANCE, chain_run)

    def close(self, chain_run: str) -> None:
        """Gives it up, with its links that did not end ok. It then holds nothing back."""
        with self._store.database.writing() as connection:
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
        for index, state in enumerate(progress.links):
            try:
                if progress.may_begin(index) and (request := self._request(progress, index)):
                    return index, self._submitter.prepare(request, is_interactive=False)
            except DatabaseUnavailable:
                raise
            except Invalid as problem:
                state.error = None if state.run_id else storable(str(problem))
        return 0, None

    def _request(self, progress: ChainProgress, index: int) -> RunRequest | None:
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
        request = request_for(state.link, terms, earlier, self._registry)
        return None if state.run and state.run.fingerprint == self._submitter.fingerprint(request) else request

    def _report_error(self, connection: Connection, progress: ChainProgress, error: str) -> None:
        row, run = progress.row, progress.current_run
        self._store.log(connection, run, "chain", f"a link of its chain cannot begin: {error}")
        if error != CANCELLED:
            subject = alerts.AlertSubject(run, row.chain, row.schedule, row.sealed)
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
        advice = "let it end" if progress.status in (QUEUED, RUNNING) else "resume it, or close it to give up the rest"
        message = f"the chain's run {last.id}, with the same inputs, sent {step} and is {progress.status}; {advice}"
        raise Held(message, progress.current_run)
