"""What flows and chains are called, and whether they are retired.

`once` keys, holds, checkpoints and page memory are all stored under a flow's or a chain's first name, its id. So a
rename changes only what is shown and what it can be asked for by, and no write can be sent twice because of one.
"""

from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, func, insert, literal, select, update

from surefoot.journal.database import storable
from surefoot.journal.service_tables import chains, flow_versions, published_names, schedules
from surefoot.journal.tables import runs
from surefoot.service.errors import Conflict
from surefoot.service.storage.actor import note_target
from surefoot.text.messages import Translatable

Kind = Literal["flow", "chain"]
_NAMES = published_names.c


def shown_name(id: ColumnElement[Any], kind: Kind = "flow") -> ColumnElement[str]:
    given = select(_NAMES.name).where(_NAMES.kind == kind, _NAMES.id == id).correlate_except(published_names)
    return func.coalesce(given.scalar_subquery(), id)


def name_of(connection: Connection, id: str, kind: Kind = "flow") -> str:
    return connection.execute(select(shown_name(literal(id), kind))).scalar_one()


def stored_id(name: str, kind: Kind = "flow") -> ColumnElement[str]:
    """`name` may be the id itself."""
    found = select(_NAMES.id).where(_NAMES.kind == kind, _NAMES.name == storable(name))
    return func.coalesce(found.scalar_subquery(), storable(name))


def id_of(connection: Connection, name: str, kind: Kind = "flow") -> str:
    return connection.execute(select(stored_id(name, kind))).scalar_one()


def retired_ids(kind: Kind) -> Any:
    return select(_NAMES.id).where(_NAMES.kind == kind, _NAMES.is_retired)


def require_in_use(connection: Connection, id: str, kind: Kind = "flow") -> None:
    if connection.scalar(retired_ids(kind).where(_NAMES.id == id)):
        name = name_of(connection, id, kind)
        raise Conflict(Translatable('"{name}" is retired; an admin can bring it back', name=name))


def require_free(connection: Connection, name: str, kind: Kind, but_for: str | None = None) -> None:
    """The name of a flow that has only run from a file is taken too, since its keys and holds are under it."""
    columns = (flow_versions.c.name, runs.c.name) if kind == "flow" else (chains.c.name,)
    id = id_of(connection, name, kind)
    if id != but_for and any(connection.scalar(select(it).where(it == id).limit(1)) for it in columns):
        raise Conflict(Translatable('the name "{name}" is taken; choose another', name=name))


def change(connection: Connection, id: str, kind: Kind, name: str | None, is_retired: bool | None) -> None:
    """`None` leaves it as it is. It needs an exclusive transaction."""
    if name is not None:
        require_free(connection, name, kind, but_for=id)
    if is_retired and (users := _users(connection, id, kind)):
        message = Translatable(
            "it is still used by {users}; first pause each such schedule, and change or retire each such chain",
            users=", ".join(f'"{each}"' for each in users),
        )
        raise Conflict(message)
    note_target(new_name=name, state=None if is_retired is None else "retired" if is_retired else "in_use")
    values = {key: it for key, it in {"name": name, "is_retired": is_retired}.items() if it is not None}
    own = update(published_names).where(_NAMES.kind == kind, _NAMES.id == id)
    if not connection.execute(own.values(id=id, **values)).rowcount:
        usual = {"kind": kind, "id": id, "name": id, "is_retired": False}
        connection.execute(insert(published_names).values(usual | values))


def _users(connection: Connection, id: str, kind: Kind) -> list[str]:
    firing = connection.execute(select(schedules).where(~schedules.c.paused))
    users = [row.name for row in firing if row.definition["request"][kind] == id]
    in_use = select(shown_name(chains.c.name, "chain"), chains.c.definition)
    for name, definition in connection.execute(in_use.where(chains.c.name.not_in(retired_ids("chain")))):
        if kind == "flow" and any(link["flow"] == id for link in definition["chain"]["links"]):
            users.append(name)
    return users
