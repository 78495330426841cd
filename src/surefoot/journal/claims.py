"""What keeps one run from repeating itself, and a `once` key from being used twice."""

import hashlib
import json
from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select

from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.reruns import MAY_BE_SENT, AlreadySent, run_or_row
from surefoot.journal.tables import intents, runs


def digest(*parts: object) -> str:
    """Stored with intents, so the way that it is computed can never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class OnceKey:
    flow: str
    key: str

    @property
    def stored(self) -> str:
        return digest(self.flow, self.key)

    def check(self, connection: Connection, run: str, place: str | None, step: str = "") -> None:
        """Differently worded steps of one run may share a key, as when it makes a record and then approves it."""
        holder = connection.execute(
            select(intents, runs.c.row, func.coalesce(runs.c.batch, runs.c.id).label("whole"))
            .join(runs)
            .where(intents.c.once == self.stored, MAY_BE_SENT)
            .where(or_(intents.c.run != run, intents.c.place == (place or ""), intents.c.step == step))
            .order_by(intents.c.id.desc())
        ).first()
        if holder:
            did = "sent" if holder.outcome else "may have sent"
            advice = "" if holder.outcome else "; check the site, then use `surefoot settle`"
            message = f'{run_or_row(holder.whole, holder.row)} {did} {holder.step} for the key "{self.key}"{advice}'
            raise AlreadySent(message, is_in_doubt=holder.outcome is None)


@dataclass(frozen=True)
class Claim:
    """What a flow adds to an intent."""

    place: str
    """Which step of the flow."""
    mark: str
    """Which sending of that step. A run sends each at most once."""
    once: OnceKey | None = None
    revisit_began: int | None = None
    """A sending of the step with the same words, up to the step of this number, forbids this one."""
    fell_back_at: int | None = None
    """Up to this one, so does any sending of the step, or of one with its words."""
    guards_reruns: bool = True
    checkpoint: StoredCheckpoint | None = None

    def check(self, connection: Connection, run: str, step: str) -> None:
        if self.once:
            self.once.check(connection, run, self.place, step)
        # A list that is read again may show the same record differently, so its items do not tell sendings apart.
        is_here, reads_alike = intents.c.place == self.place, intents.c.step == step
        same = or_(
            intents.c.mark == self.mark,
            is_here & reads_alike & (intents.c.number <= (self.revisit_began or 0)),
            (is_here | reads_alike) & (intents.c.number <= (self.fell_back_at or 0)),
        )
        if earlier := connection.execute(select(intents).where(intents.c.run == run, same, MAY_BE_SENT)).first():
            advice = 'if it is meant for another record this time, name that record with "once"'
            message = f"this run already sent {earlier.step} as step {earlier.number}; {advice}"
            raise AlreadySent(message, is_in_doubt=earlier.outcome is None)
