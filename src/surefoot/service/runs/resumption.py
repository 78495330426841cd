"""What a person changes as a run goes on: its version, inputs and rows. All is checked before it is kept."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select, update

from surefoot.flows.allowed_paths import fixed_paths
from surefoot.flows.batch.numbering import DONE, number_rows
from surefoot.flows.batch.row_index import RowIdentities
from surefoot.flows.batch.rows import Corrections
from surefoot.flows.state.corrections import EarlierInputs
from surefoot.journal.entries import RowEntry
from surefoot.journal.reruns import MAY_BE_SENT, latest_intent
from surefoot.journal.service_tables import submissions
from surefoot.journal.tables import intents, runs
from surefoot.service.errors import Conflict
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import ResumeRequest, Rows, RunRequest
from surefoot.service.runs.attempts import SubmissionOptions
from surefoot.service.runs.submission import PreparedRun, Submitter
from surefoot.service.storage.store import Store
from surefoot.text.messages import Translatable, joined
from surefoot.text.reasons import status_word
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import has_mask


def kept_inputs(state: Row[Any], declared: Container[str]) -> dict[str, str]:
    """What a run that has begun had. A worker's environment or a file may give other values by now."""
    return {name: it for name, it in state.inputs.items() if state.job and name in declared and not has_mask(it)}


def stored_corrections(submitted: Mapping[str, Any]) -> dict[int, dict[str, str]]:
    return {int(line): cells for line, cells in submitted.get("corrections", {}).items()}


@dataclass(frozen=True)
class RunChanges:
    """New values for the columns of the run, and of its submission."""

    run: dict[str, Any]
    submission: dict[str, Any]
    outdated_files: tuple[str, ...]
    """In its copy of the flow's folder, which a worker only adds to."""
    summary: str


class Resumer:
    def __init__(self, store: Store, registry: FlowRegistry, submitter: Submitter) -> None:
        self._store, self._registry, self._submitter = store, registry, submitter

    def prepare(self, state: Row[Any], asked: ResumeRequest, file: Rows | None, *, is_admin: bool) -> RunChanges:
        """`file` replaces a batch's rows. Raises `Invalid`."""
        terms, submitted = SubmissionOptions.model_validate(state.terms), self._store.vault.open(state.sealed)
        flow = self._registry.get(state.name, None if asked.version == "latest" else asked.version or state.version)
        if others := sorted(asked.secrets.keys() - {each.name for each in flow.inputs if each.secret}):
            raise Invalid(f'"{others[0]}" is not a secret input of the flow; give it among the inputs')
        _check_choices(state, terms, asked, file)
        declared = {each.name for each in flow.inputs}
        allowed, kept = terms.allowed_paths, kept_inputs(state, declared)
        if allowed is None and not is_admin and (file or asked.inputs or asked.secrets or asked.corrections):
            allowed = tuple(
                fixed_paths(it for name, it in kept.items() | submitted["inputs"].items() if name in state.inputs)
            )
        submitted["inputs"] = _among(submitted["inputs"], declared) | asked.inputs | asked.secrets
        submitted["defaults"] = _among(submitted.get("defaults", {}), declared)
        entries = {entry.row: entry for entry in self._store.journal.rows(state.id)}
        _check_rows(terms, asked, entries)
        skipping = {"skip_sent": asked.skip_sent or (terms.skip_sent and not asked.again), "skip_rows": asked.skip_rows}
        run: dict[str, Any] = {"version": flow.version}
        submission: dict[str, Any] = {}
        if file or asked.inputs or asked.corrections or flow.version != state.version:
            rows = file or self._stored_rows(state.id, terms)
            request = RunRequest(
                **terms.model_dump(include={"settings", "retries", "backoff"}),
                inputs=submitted["inputs"],
                notify=submitted["notify"],
                defaults=submitted["defaults"] | kept,
                flow=state.name,
                version=flow.version,
                rows=rows and rows.model_copy(update={"concurrency": terms.concurrency, "group_by": terms.group_by}),
            )
            submitted["corrections"] = {} if file else _merged(stored_corrections(submitted), asked, terms)
            # What it has had so far was checked when that was given.
            accepted = {**state.inputs, **(asked.inputs if is_admin else {})}
            prepared = self._submitter.prepare(
                request, corrections=submitted["corrections"], allowed_paths=allowed, accepted=accepted
            )
            terms = prepared.terms.model_copy(update={"lines": self._check_against_sent(state, prepared, entries)})
            run |= {} if state.job else {"inputs": prepared.shown_inputs}
            submission |= {"sealed_rows": self._store.vault.seal_bytes(file.content)} if file else {}
        submission["terms"] = terms.model_copy(update=skipping | {"allowed_paths": allowed}).model_dump(mode="json")
        submission["sealed"] = self._store.vault.seal(submitted)
        old, new = (self._registry.files(state.name, version) for version in (state.version, flow.version))
        outdated = tuple(name for name, content in old.items() if new.get(name) != content)
        return RunChanges(run, submission, outdated, _summary(state, flow.version, asked, file))

    def apply(self, connection: Connection, run: str, changes: RunChanges, *, again: bool) -> None:
        # The person has seen what was sent up to now, and only that.
        overriding = {"again": True, "known": latest_intent(connection)} if again else {}
        connection.execute(update(runs).where(runs.c.id == run).values(changes.run | overriding))
        own = update(submissions).where(submissions.c.run == run)
        connection.execute(own.values(**changes.submission, retried=0, lost=0))
        with self._store.database.translating_errors():
            for name in changes.outdated_files:
                (self._store.database.folder(run) / "flow" / name).unlink(missing_ok=True)

    def _stored_rows(self, run: str, terms: SubmissionOptions) -> Rows | None:
        if terms.rows_name is None:
            return None
        with self._store.database.reading() as connection:
            sealed = connection.execute(select(submissions.c.sealed_rows).where(submissions.c.run == run)).scalar_one()
        return Rows(name=terms.rows_name, content=self._store.vault.open_bytes(sealed), **terms.table_options())

    def _check_against_sent(
        self, state: Row[Any], prepared: PreparedRun, entries: Mapping[int, RowEntry]
    ) -> dict[int, int]:
        """A worker would refuse the same, but only after the change was kept. Gives each row's line."""
        journal = self._store.journal
        if prepared.rows:
            numbers = number_rows(RowIdentities(prepared.rows), journal, list(entries.values()))
            return dict(zip(numbers, prepared.rows.lines, strict=True))
        with self._store.database.reading() as connection:
            step = connection.scalar(select(intents.c.step).where(intents.c.run == state.id, MAY_BE_SENT).limit(1))
        if step and prepared.plan and not EarlierInputs(journal, state.id).are_corrected_by(prepared.plan):
            raise Invalid(
                f"the run has sent {step}, and an input that it had used would change; keep that, or close it"
            )
        return {}


def _among(values: Mapping[str, str], declared: Container[str]) -> dict[str, str]:
    """Another version may have dropped an input."""
    return {name: value for name, value in values.items() if name in declared}


def _check_choices(state: Row[Any], terms: SubmissionOptions, asked: ResumeRequest, file: Rows | None) -> None:
    if terms.settings.get("dry_run"):
        raise Conflict(Translatable("a dry run cannot be resumed; start another"))
    if terms.rows_name is None and (file or asked.corrections or asked.skip_rows or asked.skip_sent):
        raise Invalid(Translatable("run {run} is not a batch, so it has no rows", run=state.id))
    if file and (asked.corrections or asked.skip_rows):
        raise Invalid(Translatable("a new file takes no corrections or rows to skip; make those changes in it"))
    if asked.again and asked.skip_sent:
        raise Invalid(Translatable("choose either to skip what was sent, or to send it again"))
    if asked.again and state.reason != "blocked":
        raise Conflict(Translatable("no earlier run blocks run {run}, so there is nothing to send again", run=state.id))
    if asked.corrections and terms.group_by:
        raise Invalid(Translatable("a row of this batch is a group of lines; correct them in the file, and give that"))


def _check_rows(terms: SubmissionOptions, asked: ResumeRequest, entries: Mapping[int, RowEntry]) -> None:
    for number in (*asked.corrections, *asked.skip_rows):
        entry = entries.get(number)
        if number not in terms.lines:
            raise Invalid(Translatable("the batch has no row {number}", number=number))
        if entry and entry.status in DONE:
            raise Conflict(
                Translatable(
                    "row {number} has ended {status}, and does not run again",
                    number=number,
                    status=status_word(entry.status),
                )
            )
        if entry and entry.is_in_doubt:
            raise Conflict(
                Translatable(
                    "row {number} has a step in doubt; check the site, and say first whether it was sent", number=number
                )
            )


def _merged(earlier: Corrections, asked: ResumeRequest, terms: SubmissionOptions) -> dict[int, dict[str, str]]:
    """By line and header. A column may also be named by its input."""
    merged = {line: dict(cells) for line, cells in earlier.items()}
    for number, cells in asked.corrections.items():
        merged.setdefault(terms.lines[number], {}).update({terms.columns.get(it, it): cells[it] for it in cells})
    return merged


def _summary(state: Row[Any], version: int, asked: ResumeRequest, file: Rows | None) -> str:
    """For the run's history, without values."""
    parts = [
        Translatable("it was resumed"),
        version != state.version and Translatable("with version {version}", version=version),
        asked.inputs and Translatable("with another {names}", names=", ".join(asked.inputs)),
        file and Translatable("with the file {name}", name=file.name),
        *(Translatable("with row {number} corrected", number=number) for number in asked.corrections),
        *(Translatable("without row {number}", number=number) for number in asked.skip_rows),
        asked.skip_sent and Translatable("skipping what was sent"),
        asked.again and Translatable("sending again"),
    ]
    return joined((part for part in parts if isinstance(part, str)), Translatable(", "))
