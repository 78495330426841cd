"""Named tokens and their roles. Only a token's hash is stored."""

import hashlib
import secrets
from typing import Literal, get_args

from sqlalchemy import insert, select, update

from surefoot.journal.database import Database
from surefoot.journal.entries import ReadModel, UtcDatetime, in_utc
from surefoot.journal.service_tables import tokens
from surefoot.journal.write_hold import read_hold
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.storage.actor import audited_change, note_target
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid

Role = Literal["viewer", "operator", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

_LONGEST_NAME = 64
_IS_VALID = tokens.c.revoked_at.is_(None)


class Caller(ReadModel):
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


SERVER_ADMIN = Caller(name="SUREFOOT_TOKEN", role="admin")
"""Whoever has the token that the server was started with."""
COMMAND_LINE = "surefoot token"
"""In the audit log, whoever ran that command."""


class TokenEntry(Caller):
    created_at: UtcDatetime
    revoked_at: UtcDatetime | None


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, role: Role) -> str:
        """Gives the token, which cannot be had again."""
        if name != name.strip() or not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise Invalid(
                Translatable("a name has from 1 to {most} characters, and no space at an end", most=_LONGEST_NAME)
            )
        if name in (SERVER_ADMIN.name, COMMAND_LINE):
            raise Invalid(Translatable("the name {name} is reserved; choose another", name=name))
        note_target(name=name, role=role)
        token = f"sf_{secrets.token_urlsafe(32)}"
        with audited_change(self._database) as connection:
            if connection.scalar(select(tokens.c.name).where(tokens.c.name == name, _IS_VALID)):
                raise Conflict(Translatable('"{name}" has a token; revoke it first, or choose another name', name=name))
            row = {"digest": _digest(token), "name": name, "role": role, "created_at": self._database.now()}
            connection.execute(insert(tokens).values(row))
        return token

    def revoke(self, name: str) -> None:
        note_target(name=name)
        revoking = update(tokens).where(tokens.c.name == name, _IS_VALID).values(revoked_at=self._database.now())
        with audited_change(self._database) as connection:
            if not connection.execute(revoking).rowcount:
                raise NotFound(Translatable('"{name}" has no token', name=name))

    def all(self) -> list[TokenEntry]:
        """The oldest first, with those that were revoked."""
        with self._database.reading() as connection:
            rows = connection.execute(select(tokens).order_by(tokens.c.created_at, tokens.c.name))
            return [TokenEntry.model_validate(row._mapping) for row in rows]

    def caller(self, token: str, *, even_if_held: bool = False) -> Caller | None:
        """A restored journal does not know which of its tokens were revoked later, so they wait as writes do."""
        query = select(tokens).where(tokens.c.digest == _digest(token), _IS_VALID)
        with self._database.reading() as connection:
            found = connection.execute(query).first()
            hold = read_hold(connection) if found and not even_if_held else None
        if found and hold and in_utc(found.created_at) <= hold.since:
            return None
        return Caller(name=found.name, role=found.role) if found else None


def _digest(token: str) -> str:
    # A token has 256 random bits, so it needs no salt and no slow hash.
    return hashlib.sha256(token.encode()).hexdigest()
