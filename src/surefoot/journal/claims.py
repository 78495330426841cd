"""What keeps one run from repeating itself, and a `once` key from being used twice."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, or_, select

from surefoot.journal.advice import to_settle
from surefoot.journal.checkpoints import StoredCheckpoint
from surefoot.journal.reruns import IN_DOUBT, MAY_BE_SENT, AlreadySent, run_or_row
from surefoot.journal.tables import intents, runs
from surefoot.text.digest import digest

HOLDS_KEY = intents.c.once.is_not(None) & intents.c.freed_at.is_(None) & MAY_BE_SENT


class KeyUsed(AlreadySent):
    """Another run, row or pass has the `once` key."""


@dataclass(frozen=True)
class OnceKey:
    flow: str
    key: str
    site: str | None = None
    """A host and port, perhaps with a path, and ending in a slash. With none, the key holds everywhere."""

    @property
    def stored(self) -> str:
        return digest(self.flow, self.key)

    def holds_on(self, site: str | None) -> bool:
        return not (site and self.site) or site.startswith(self.site) or self.site.startswith(site)

    def check(self, connection: Connection, run: str, place: str | None, step: str = "") -> None:
        """Differently worded steps of one run may share a key, as when it makes a record and then approves it."""
        holders = connection.execute(
            select(intents, runs.c.row, func.coalesce(runs.c.batch, runs.c.id).label("whole"))
            .join(runs)
            .where(intents.c.once == self.stored, HOLDS_KEY)
            .where(or_(intents.c.run != run, intents.c.place == (place or ""), intents.c.step == step))
            .order_by(IN_DOUBT.desc(), intents.c.id.desc())
        )
        if holder := next((each for each in holders.all() if self.holds_on(each.site)), None):
            did = "sent" if holder.outcome else "may have sent"
            advice = "" if holder.outcome else f"; check the site, then {to_settle(holder.whole, holder.row)}"
            message = f'{run_or_row(holder.whole, holder.row)} {did} {holder.step} for the key "{self.key}"{advice}'
            raise KeyUsed(message, is_in_doubt=holder.outcome is None)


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
    item: str | None = None
    """With no key, what the loop is working on, for a person who settles a doubt."""

    def check(self, connection: Connection, run: str, step: str) -> None:
        if self.once:
            self.once.check(connection, run, self.place, step)
        # A list that is read again may show the same record differently, so its items do not tell sendings apart.
        is_here, reads_alike = intents.c.place == self.place, intents.c.step == step
        same = intents.c.mark == self.mark
        if self.revisit_began:
            same |= is_here & reads_alike & (intents.c.number <= self.revisit_began)
        if self.fell_back_at:
            same |= (is_here | reads_alike) & (intents.c.number <= self.fell_back_at)
        if earlier := connection.execute(select(intents).where(intents.c.run == run, same, MAY_BE_SENT)).first():
            advice = 'if it is meant for another record this time, name that record with "once"'
            message = f"this run already sent {earlier.step} as step {earlier.number}; {advice}"
            raise AlreadySent(message, is_in_doubt=earlier.outcome is None)
