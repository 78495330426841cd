"""From what is stored of a run to one that is ready to go, in its own copy of the flow's files."""

from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Row, select

from surefoot.flows.batch.rows import plan_rows
from surefoot.flows.language.inputs import value_of
from surefoot.flows.planning import known_flow, make_plan, ready
from surefoot.flows.recipes import Each
from surefoot.flows.starting import ReadyRun
from surefoot.journal.entries import in_utc
from surefoot.journal.service_tables import schedules, submissions
from surefoot.service.publishing.bundles import named_within
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.runs.attempts import SubmissionOptions
from surefoot.service.runs.resumption import kept_inputs, stored_corrections
from surefoot.service.storage import uploads
from surefoot.service.storage.store import Store


def prepare_attempt(
    store: Store, registry: FlowRegistry, state: Row[Any], terms: SubmissionOptions, folder: Path
) -> ReadyRun:
    """Raises `Invalid`."""
    bundle, submitted = registry.cached_bundle(state.name, state.version), store.vault.open(state.sealed)
    inputs, defaults = submitted["inputs"], submitted.get("defaults", {})
    with store.database.translating_errors():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
    path, settings = bundle.unpack(folder), terms.settings | {"home": store.database.home}
    uploads.fetch(store, terms.uploads)
    started, resumes = _started(store, state), state.id if state.job else None
    defaults |= kept_inputs(state, {each.name for each in registry.get(state.name, state.version).inputs})
    for name in bundle.secrets.keys() - inputs.keys():
        # It stands for its file, which comes after the worker's environment.
        spec = registry.read(state.name, state.version)[0].inputs[name]
        published = spec.model_copy(update={"file": None, "keyring": None, "default": bundle.secrets[name]})
        inputs[name] = value_of(name, published, None, folder)
    with named_within(folder):
        if terms.rows_name is None:
            return ReadyRun(
                ready(make_plan(known_flow(path), defaults | inputs, settings, started=started)),
                None,
                state.again,
                resumes,
            )
        with store.database.reading() as connection:
            sealed = connection.execute(
                select(submissions.c.sealed_rows).where(submissions.c.run == state.id)
            ).scalar_one()
        # Never written to disk, since a column may hold secrets.
        content = store.vault.open_bytes(sealed)
        own = terms.model_dump(include={"concurrency", "group_by", "skip_sent"})
        each = Each(file=Path(terms.rows_name), **own, **terms.table_options())
        # A day with nothing to enter is no fault in a chain.
        rows = plan_rows(
            path,
            each,
            inputs,
            settings,
            started=started,
            may_be_empty=state.chain_run is not None,
            content=content,
            defaults=defaults,
            corrections=stored_corrections(submitted),
        )
        return ReadyRun(rows.plan, rows, state.again, resumes, skip_rows=terms.skip_rows)


def _started(store: Store, state: Row[Any]) -> datetime | None:
    """What `today` and `now` are: for a scheduled run, when it was queued, in the schedule's time zone."""
    if state.recipe:
        return datetime.fromisoformat(state.recipe["started"])
    if state.schedule is None:
        return None
    with store.database.reading() as connection:
        found = connection.scalar(select(schedules.c.definition).where(schedules.c.name == state.schedule))
    if found is None:
        return None
    return in_utc(state.queued_at).astimezone(ZoneInfo(found["request"]["timezone"])).replace(tzinfo=None)
