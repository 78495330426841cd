"""Saved chains, with their versions and names."""

import io
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field
from ruamel.yaml import YAML
from sqlalchemy import Connection, delete, insert, select

from surefoot.journal.entries import UtcDatetime
from surefoot.journal.service_tables import chain_versions, chains, published_names
from surefoot.service.errors import NotFound, Outdated
from surefoot.service.publishing import diffs
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Chain
from surefoot.service.results import FileDiff, FlowInput
from surefoot.service.scheduling.chain_progress import loaded_chain, stored_chain
from surefoot.service.scheduling.links import check_chain, fed_inputs
from surefoot.service.storage import names
from surefoot.service.storage.actor import audited_change, current_actor, record_action
from surefoot.service.storage.store import Store, upsert


class SavedChain(Chain):
    """With the names that it and its flows have now."""

    id: str = ""
    """Its first name."""
    version: int = 1
    saved_at: UtcDatetime | None = None
    saved_by: str | None = None
    is_retired: bool = False
    form: tuple[FlowInput, ...] = Field(default=())
    """Its inputs, each with the type and the label of a flow's input that gets it unchanged."""


class ChainDefinitions:
    def __init__(self, store: Store, registry: FlowRegistry) -> None:
        self._store, self._registry = store, registry

    def put(self, chain: Chain, replaces: int | None = None) -> SavedChain:
        """Adds or replaces it. Runs of it that have begun go on as they were.

        With `replaces`, that must still be the latest version; 0 says that the chain is new.
        """
        links = tuple(it.model_copy(update={"flow": self._registry.id_of(it.flow)}) for it in chain.links)
        chain = Chain(name=chain.name, description=chain.description, inputs=chain.inputs, links=links)
        check_chain(chain, self._registry)
        with self._store.database.writing() as connection:
            id = names.id_of(connection, chain.name, "chain")
            newest = next(iter(_versions(connection, id, 1)), None)
            if replaces == 0:
                names.require_free(connection, chain.name, "chain")
            names.require_in_use(connection, id, "chain")
            definition = stored_chain(chain.model_copy(update={"name": id}))
            is_outdated = newest and replaces and replaces != newest.version
            if not (is_outdated or (newest and newest.definition == definition)):
                if newest is None:
                    remove(connection, id)
                elif not newest.is_stored:
                    _add_version(connection, id, newest.version, newest.definition)
                upsert(connection, chains.c.name, id, {"definition": definition})
                saved = {"saved_at": self._store.database.now(), "saved_by": current_actor()}
                _add_version(connection, id, newest.version + 1 if newest else 1, definition, **saved)
                record_action(self._store.database, connection)
        if newest and replaces and is_outdated:
            raise Outdated(newest.version, newest.saved_by, diffs.as_text(self.compare(id, replaces, newest.version)))
        return self.get(id)

    def all(self, *, with_retired: bool = False) -> list[SavedChain]:
        with self._store.database.reading() as connection:
            ids = connection.scalars(select(chains.c.name).order_by(names.shown_name(chains.c.name, "chain"))).all()
        return [chain for id in ids for chain in self._shown(id, 1) if with_retired or not chain.is_retired]

    def get(self, name: str) -> SavedChain:
        return self.versions(name, 1)[0]

    def versions(self, name: str, limit: int | None = None) -> list[SavedChain]:
        """The newest first."""
        return self._shown(self.stored(name).name, limit)

    def stored(self, name: str) -> Chain:
        """With ids for its own name and its flows'."""
        query = select(chains.c.definition).where(chains.c.name == names.stored_id(name, "chain"))
        with self._store.database.reading() as connection:
            if found := connection.scalar(query):
                return loaded_chain(found)
        raise NotFound(f'there is no chain "{name}"')

    def compare(self, name: str, old: int, new: int) -> list[FileDiff]:
        versions = {each.version: each for each in self.versions(name)}
        if missing := {old, new} - versions.keys():
            raise NotFound(f'the chain "{name}" has no version {min(missing)}')
        return diffs.compare(*({versions[new].name: _as_yaml(versions[each])} for each in (old, new)))

    def change(self, name: str, *, new_name: str | None = None, is_retired: bool | None = None) -> SavedChain:
        """Renames it, retires it or brings it back. Runs of it that have begun go on, and still hold others back."""
        chain = self.stored(name)
        with audited_change(self._store.database) as connection:
            for link in chain.links if is_retired is False else ():
                names.require_in_use(connection, link.flow)
            names.change(connection, chain.name, "chain", new_name, is_retired)
        return self.get(chain.name)

    def form_of(self, chain: Chain) -> list[FlowInput]:
        form = []
        for name, spec in chain.inputs.items():
            fed: dict[str, Any] = {}
            for link, key in reversed(list(fed_inputs(chain, name))):
                declared = (it for it in self._registry.get(link.flow, link.version).inputs if it.name == key)
                fed |= next((it.model_dump(exclude_defaults=True) for it in declared), {} if key else {"type": "file"})
            own = {"name": name, "default": spec.default, "secret": spec.secret, "required": spec.default is None}
            form.append(
                FlowInput.model_validate(fed | own | {"description": spec.description or fed.get("description")})
            )
        return form

    def _shown(self, id: str, limit: int | None) -> list[SavedChain]:
        with self._store.database.reading() as connection:
            saved = [_saved(connection, id, row) for row in _versions(connection, id, limit)]
        return [it.model_copy(update={"form": tuple(self.form_of(it))}) for it in saved[:1]] + saved[1:]


def remove(connection: Connection, id: str) -> None:
    connection.execute(delete(chains).where(chains.c.name == id))
    connection.execute(delete(chain_versions).where(chain_versions.c.name == id))
    connection.execute(delete(published_names).where(published_names.c.kind == "chain", published_names.c.id == id))


class _Version(NamedTuple):
    version: int
    definition: dict[str, Any]
    saved_at: datetime | None = None
    saved_by: str | None = None
    is_stored: bool = True


def _versions(connection: Connection, id: str, limit: int | None) -> list[_Version]:
    """The newest first. During an upgrade, an older server can still save a chain, and adds no version for it."""
    if (current := connection.scalar(select(chains.c.definition).where(chains.c.name == id))) is None:
        return []
    query = select(*chain_versions.c["version", "definition", "saved_at", "saved_by"]).where(
        chain_versions.c.name == id
    )
    stored = [
        _Version(*row) for row in connection.execute(query.order_by(chain_versions.c.version.desc()).limit(limit))
    ]
    if stored and stored[0].definition == current:
        return stored
    return [_Version(stored[0].version + 1 if stored else 1, current, is_stored=False), *stored][:limit]


def _add_version(connection: Connection, id: str, version: int, definition: dict[str, Any], **saved: object) -> None:
    connection.execute(insert(chain_versions).values(name=id, version=version, definition=definition, **saved))


def _saved(connection: Connection, id: str, row: _Version) -> SavedChain:
    chain = loaded_chain(row.definition)
    return SavedChain(
        id=id,
        name=names.name_of(connection, id, "chain"),
        description=chain.description,
        inputs=chain.inputs,
        links=tuple(it.model_copy(update={"flow": names.name_of(connection, it.flow)}) for it in chain.links),
        version=row.version,
        saved_at=row.saved_at,
        saved_by=row.saved_by,
        is_retired=id in connection.scalars(names.retired_ids("chain")),
    )


def _as_yaml(chain: SavedChain) -> bytes:
    written, stream = chain.written(), io.BytesIO()
    YAML().dump({key: written[key] for key in ("description", "inputs", "links") if key in written}, stream)
    return stream.getvalue()
