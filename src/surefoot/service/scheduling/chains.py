"""Flows in a row, each fed by the outputs of those before it. The end of one link queues the next, durably."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, Text, cast, delete, insert, or_, select, update

from surefoot.journal.database import storable
from surefoot.journal.journal import new_id
from surefoot.journal.reruns import MAY_BE_SENT, job_key
from surefoot.journal.service_tables import chain_runs, chains, schedules
from surefoot.journal.tables import intents, runs
from surefoot.service.errors import Conflict, DatabaseUnavailable, NotFound
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Chain, RunParameters
from surefoot.service.results import ChainRun, LinkRun, Submission
from surefoot.service.runs import alerts
from surefoot.service.runs.attempts import CANCELLED
from surefoot.service.runs.commands import started_by_key, stored_key
from surefoot.service.runs.submission import PreparedRun, Submitter
from surefoot.service.scheduling.links import check_chain, request_for
from surefoot.service.storage.store import Store
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid

_VERSION = 1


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
            connection.execute(insert(chains).values(name=chain.name, definition=_stored(chain)))
        return chain

    def all(self) -> list[Chain]:
        with self._store.database.reading() as connection:
            return [_loaded(each) for each in connection.scalars(select(chains.c.definition).order_by(chains.c.name))]

    def get(self, name: str) -> Chain:
        with self._store.database.reading() as connection:
            if found := connection.scalar(select(chains.c.definition).where(chains.c.name == storable(name))):
                return _loaded(found)
        raise NotFound(f'there is no chain "{name}"')

    def delete(self, name: str) -> None:
        self.get(name)
        with self._store.database.writing() as connection:
            for schedule in connection.execute(select(schedules)).all():
                if schedule.definition["request"]["chain"] == name:
                    raise Conflict(f'the schedule "{schedule.name}" runs this chain; delete that first')
            connection.execute(delete(chains).where(chains.c.name == name))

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
            return [progress_of(connection, row) for row in rows]

    def run(self, chain_run: str) -> ChainRun:
        with self._store.database.reading() as connection:
            if row := connection.execute(select(chain_runs).where(chain_runs.c.id == storable(chain_run))).first():
                return progress_of(connection, row)
        raise NotFound(f'there is no run "{chain_run}" of a chain')

    def prepare(self, name: str, terms: RunParameters, *, is_interactive: bool = True) -> PreparedChain:
        chain = self.get(name)
        links = [
            it.model_copy(update={"version": self._registry.get(it.flow, it.version).version}) for it in chain.links
        ]
        chain = chain.model_copy(update={"links": tuple(links)})
        for given in terms.inputs:
            if given not in chain.inputs:
                raise Invalid(str(UnknownKey(given, chain.inputs, "input")) if chain.inputs else "it has no inputs")
        inputs = {key: spec.default for key, spec in chain.inputs.items() if spec.default is not None} | terms.inputs
        if missing := [key for key in chain.inputs if key not in inputs]:
            raise Invalid(f'input "{missing[0]}" is required')
        terms = RunParameters(**terms.model_dump(include=set(RunParameters.model_fields)) | {"inputs": inputs})
        first = self._submitter.prepare(request_for(links[0], terms, {}, self._registry), is_interactive=is_interactive)
        return PreparedChain(chain, terms, first)

    def enqueue(self, connection: Connection, prepared: PreparedChain, schedule: str | None = None, **keys: Any) -> str:
        """Raises `Conflict`, before it writes anything, if an earlier run of the chain holds this one back."""
        chain_run, inputs = new_id(), prepared.terms.inputs
        public = {name: inputs[name] for name, spec in prepared.chain.inputs.items() if not spec.secret}
        job = job_key(prepared.chain.name, public)
        _check_not_sent(connection, prepared.chain.name, job)
        run = self._submitter.enqueue(connection, prepared.first, schedule=schedule, chain_run=chain_run)
        row: dict[str, Any] = {"id": chain_run, "chain": prepared.chain.name, "runs": [run]}
        row["definition"] = _stored(prepared.chain) | {"job": job}
        sealed, now = self._store.vault.seal(prepared.terms.model_dump()), self._store.database.now()
        values = row | {"sealed": sealed, "schedule": schedule, "started_at": now, "fingerprint": ""} | keys
        connection.execute(insert(chain_runs).values(values))
        return chain_run

    def advance(self, chain_run: str) -> None:
        """Queues the next link if the last has ended ok. It may be called any number of times."""
        this = chain_runs.c.id == chain_run
        with self._store.database.reading() as connection:
            row = connection.execute(select(chain_runs).where(this)).first()
            ended = {each.id: each for each in connection.execute(select(runs).where(runs.c.chain_run == chain_run))}
        if row is None or row.sealed is None or ended[row.runs[-1]].status != "ok":
            return
        links, prepared, error = _loaded(row.definition).links, None, None
        outputs = {link.name: ended[run].result for link, run in zip(links, row.runs, strict=False)}
        was_cancelled = ended[row.runs[-1]].cancelled_at is not None
        try:
            for link in links[len(row.runs) :][:1]:
                if was_cancelled:
                    raise Invalid(CANCELLED)
                terms = RunParameters.model_validate(self._store.vault.open(row.sealed))
                prepared = self._submitter.prepare(
                    request_for(link, terms, outputs, self._registry), is_interactive=False
                )
        except DatabaseUnavailable:
            raise
        except Invalid as problem:
            error = storable(str(problem))
        with self._store.database.writing() as connection:
            now = connection.execute(select(chain_runs).where(this)).one()
            if now.runs != row.runs or now.sealed is None:
                return
            if prepared:
                run = self._submitter.enqueue(connection, prepared, schedule=row.schedule, chain_run=chain_run)
                connection.execute(update(chain_runs).where(this).values(runs=[*row.runs, run]))
                return
            if error and not was_cancelled:
                subject = alerts.AlertSubject(row.runs[-1], row.chain, row.schedule, row.sealed)
                alerts.raise_alert(self._store, connection, subject, "failed", error, None)
                self._store.log(connection, row.runs[-1], "chain", f"its chain stops here: {error}")
            connection.execute(update(chain_runs).where(this).values(error=error, sealed=None))


def progress_of(connection: Connection, row: Row[Any]) -> ChainRun:
    statuses = {
        it.id: it.status for it in connection.execute(select(runs.c.id, runs.c.status).where(runs.c.id.in_(row.runs)))
    }
    links = _loaded(row.definition).links
    begun = [*row.runs, *[None] * (len(links) - len(row.runs))]
    status = "failed" if row.error else statuses.get(row.runs[-1], "ok" if begun[-1] and not row.sealed else "failed")
    parts = [
        LinkRun(name=link.name, flow=link.flow, version=link.version or 0, run=run, status=statuses.get(run))
        for link, run in zip(links, begun, strict=True)
    ]
    status = "running" if status == "ok" and begun[-1] is None else status
    return ChainRun.model_validate({**row._mapping, "status": status, "links": parts})


def _check_not_sent(connection: Connection, chain: str, job: str) -> None:
    """A chain is judged whole, as a batch is: starting it afresh would repeat the links that went well."""
    same = select(chain_runs).where(chain_runs.c.chain == chain, cast(chain_runs.c.definition, Text).contains(job))
    last = connection.execute(same.order_by(chain_runs.c.started_at.desc()).limit(1)).first()
    if last and (status := progress_of(connection, last).status) != "ok":
        own = or_(runs.c.id.in_(last.runs), runs.c.batch.in_(last.runs))
        sent = select(intents.c.step).join(runs).where(own, MAY_BE_SENT, intents.c.job.is_not(None))
        if step := connection.scalar(sent.limit(1)):
            advice = f"resume its run {last.runs[-1]}, or to send it again, save the chain under another name"
            raise Conflict(f"the chain's run {last.id}, with the same inputs, sent {step} and is {status}; {advice}")


def _stored(chain: Chain) -> dict[str, Any]:
    return {"version": _VERSION, "chain": chain.written()}


def _loaded(definition: Mapping[str, Any]) -> Chain:
    if definition["version"] > _VERSION:
        raise Invalid("the chain was saved by a newer Surefoot; upgrade to use it")
    return Chain.model_validate(definition["chain"])
