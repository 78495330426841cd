"""Which rows of a batch other batches of its flow have sent."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from surefoot.data.reading import Row
from surefoot.flows.batch.row_index import RowIdentities, RowIndex
from surefoot.flows.batch.rows import RowsPlan
from surefoot.flows.plan import KEY, ROWS
from surefoot.flows.preview import known_values, leading_steps
from surefoot.flows.state.corrections import EarlierInputs
from surefoot.flows.state.once_keys import check_ahead
from surefoot.flows.state.signals import FlowStopped
from surefoot.journal.advice import to_settle, worded
from surefoot.journal.journal import Journal
from surefoot.journal.record import RunRecord
from surefoot.journal.reruns import run_or_row
from surefoot.journal.sent_rows import SentRow, sent_rows
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Failure, Status

_MOST_NAMED = 20


@dataclass
class EarlierRows:
    compared: int = 0
    """The journal's latest intent at the comparison."""
    left_out: dict[int, SentRow] = field(default_factory=dict)
    """By row number."""
    blocking: dict[int, SentRow] = field(default_factory=dict)
    """The batch sends nothing until the user says what to do with these."""


def compare_with_earlier(
    identities: RowIdentities,
    journal: Journal,
    batch: RunRecord,
    numbers: Sequence[int],
    own: Collection[int],
    *,
    is_resumed: bool,
) -> EarlierRows:
    """`own` are the rows that this batch has sent or finished itself."""
    rows, origin = identities.rows, journal.origin(batch.id)
    if origin.schedule:
        return EarlierRows()
    has_keys, known = any(step.once for step in rows.plan.flow.steps), origin.known or 0
    sent, compared = sent_rows(journal.database, rows.plan.flow.name, but_batch=batch.id, with_keyed=not has_keys)
    index = RowIndex(identities, (each for each in sent if each.intent > known or not origin.again))
    earlier = EarlierRows(compared)
    numbered = [each for each in zip(numbers, rows.as_read(), strict=True) if each[0] not in own] if sent else []
    matches = {number: match for number, row in numbered if (match := index.take(row))}
    matches |= _half_sent(identities, journal, index.untaken(), [each for each in numbered if each[0] not in matches])
    for number, row in numbered:
        if (match := matches.get(number)) and not (has_keys and _has_used_key(rows, row, batch)):
            # A batch that began later has done a part of this one's work.
            is_left_out = rows.each.skip_sent or (is_resumed and match.intent > known)
            (earlier.left_out if is_left_out else earlier.blocking)[number] = match
    return earlier


def _half_sent(
    identities: RowIdentities, journal: Journal, sent: list[SentRow], numbered: list[tuple[int, Row]]
) -> dict[int, SentRow]:
    """The rows that stopped after a write, and have since been corrected in a cell which they had not yet used."""
    rows, found = identities.rows, {}
    names = {KEY, ROWS, *(name.partition(".")[0] for name in rows.columns)}
    unfinished = [(each, EarlierInputs(journal, f"{each.batch}.{each.row}")) for each in sent if each.status != "ok"]
    unfinished = [(each, inputs) for each, inputs in unfinished if inputs.has_used_any(names)]
    for number, row in numbered if unfinished else ():
        plan, cells = rows.plan_for(row), (None, identities.secret_cells(row))
        if match := next(
            (it for it in unfinished if it[0].secret_cells in cells and it[1].are_corrected_by(plan)), None
        ):
            found[number] = match[0]
            unfinished.remove(match)
    return found


def _has_used_key(rows: RowsPlan, row: Row, batch: RunRecord) -> bool:
    plan = rows.plan_for(row)
    try:
        check_ahead(plan, batch, leading_steps(plan), known_values(plan))
    except FlowStopped:
        return True
    except Invalid:
        pass
    return False


def describe(sent: SentRow) -> str:
    who = run_or_row(sent.batch, sent.row)
    if sent.is_in_doubt:
        return f"{who} may have sent it; check the site, then {to_settle(sent.batch, sent.row)}"
    return f"{who} sent it" + ("" if sent.status in ("ok", "skipped") else ", but did not end ok; resume that run")


def refusal_of(blocking: Mapping[int, SentRow]) -> tuple[Status, Failure]:
    named = ", ".join(map(str, list(blocking)[:_MOST_NAMED])) + ", …" * (len(blocking) > _MOST_NAMED)
    number, first = min(blocking.items(), key=lambda entry: not entry[1].is_in_doubt)
    skip, again = worded("--skip-sent", '"skip what was sent"'), worded("--again", '"send again"')
    message = (
        f"nothing was sent, since an earlier batch has sent {len(blocking)} of the rows: {named} (row {number}: "
        f"{describe(first)}); {skip} leaves them out, and {again} sends them too"
    )
    return "unknown" if first.is_in_doubt else "failed", Failure(reason="blocked", message=message)
