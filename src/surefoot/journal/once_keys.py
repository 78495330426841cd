"""Listing the `once` keys that are in use, and freeing one."""

from datetime import UTC, datetime

from sqlalchemy import Connection, func, select, update

from surefoot.journal.advice import to_settle
from surefoot.journal.claims import HOLDS_KEY, OnceKey
from surefoot.journal.database import Database, storable
from surefoot.journal.entries import KeyEntry
from surefoot.journal.reruns import run_or_row
from surefoot.journal.tables import intents, runs
from surefoot.vocabulary.errors import Invalid

_KEYS = (
    select(intents.c.id, intents.c.once_text.label("key"), intents.c.site, intents.c.step, intents.c.recorded_at)
    .add_columns(func.coalesce(intents.c.outcome, "in_doubt").label("outcome"))
    .add_columns(runs.c.name.label("flow"), func.coalesce(runs.c.batch, runs.c.id).label("run"), runs.c.row)
    .join_from(intents, runs)
    .where(HOLDS_KEY)
    .order_by(intents.c.id.desc())
)


def list_keys(database: Database, flow: str | None = None, limit: int | None = None, text: str = "") -> list[KeyEntry]:
    """The newest first. `text` is a part of the key."""
    query = _KEYS if flow is None else _KEYS.where(runs.c.name == storable(flow))
    query = query.where(intents.c.once_text.icontains(storable(text), autoescape=True)) if text else query
    with database.reading() as connection:
        return [KeyEntry.model_validate(row) for row in connection.execute(query.limit(limit)).mappings()]


def free_key(connection: Connection, flow: str, key: str, site: str | None = None) -> list[KeyEntry]:
    """Lets the next run send it again, and gives the writes that held it. `site` is as `list_keys` gives it."""
    once = OnceKey(flow, key.strip(), site and site.rstrip("/") + "/")
    found = connection.execute(_KEYS.where(intents.c.once == once.stored)).mappings().all()
    found = [row for row in found if once.holds_on(row["site"])]
    held = [KeyEntry.model_validate(row) for row in found]
    if not held:
        raise Invalid(f'the flow "{flow}" has not used the key "{once.key}"' + (f" on {site}" if site else ""))
    if site is None and len(sites := {each.site for each in held if each.site}) > 1:
        raise Invalid(f'"{once.key}" was used on {" and ".join(sorted(sites))}; say which site')
    if doubt := next((each for each in held if each.outcome == "in_doubt"), None):
        advice = f"check the site, then {to_settle(doubt.run, doubt.row)}"
        raise Invalid(f'{run_or_row(doubt.run, doubt.row)} may have sent "{once.key}"; {advice}')
    freed = update(intents).where(intents.c.id.in_([row["id"] for row in found]))
    connection.execute(freed.values(freed_at=datetime.now(UTC)))
    return held
