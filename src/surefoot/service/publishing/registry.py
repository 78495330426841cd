"""Published flows. A version never changes, so a run names the exact text that it ran."""

import functools
import hashlib
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, RowMapping, func, insert, select

from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import Input, value_of
from surefoot.flows.language.source import FlowError, read_source
from surefoot.flows.planning import make_plan
from surefoot.journal.database import storable
from surefoot.journal.service_tables import flow_files, flow_versions
from surefoot.service.errors import Conflict, DatabaseUnavailable, NotFound, Outdated
from surefoot.service.publishing import bundles, diffs
from surefoot.service.publishing.bundles import Bundle
from surefoot.service.results import FlowInput, FlowVersion
from surefoot.service.storage import names
from surefoot.service.storage.actor import audited_change, current_actor, note_target, record_action
from surefoot.service.storage.store import Store, get_fact, set_fact
from surefoot.text.messages import Translatable
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid

_HAS_STEPS = re.compile(r"""^(\{.*)?["']?(steps|stages)["']? *[:：]""", re.MULTILINE)
_IS_RETIRED = flow_versions.c.name.in_(names.retired_ids("flow"))
_VERSIONS = select(
    flow_versions, names.shown_name(flow_versions.c.name).label("shown"), _IS_RETIRED.label("is_retired")
)
_NEWEST_FIRST = _VERSIONS.order_by(flow_versions.c.version.desc())


class CheckedFlow(NamedTuple):
    flow: Flow
    bundle: Bundle
    """As it is stored, with its secret defaults encrypted."""
    digest: str


class FlowRegistry:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._scratch = tempfile.TemporaryDirectory(prefix="surefoot-flows-")
        self.read = functools.lru_cache(64)(self._read)
        """A version by its id and number: the flow, and the folder that holds a copy of its files."""
        self.cached_bundle = functools.lru_cache(16)(self.bundle)
        """The same as `bundle`, for a version that is named."""
        self._nameless: dict[str, Path] = {}
        self._own_sources = functools.lru_cache(4096)(self._read_own_sources)

    def close(self) -> None:
        self._scratch.cleanup()

    def publish(self, files: Mapping[str, bytes], entry: str, replaces: int | None = None) -> FlowVersion:
        """`files` are by relative path, and `entry` is the flow among them. The same files make no new version.

        With `replaces`, that must still be the latest version; 0 says that the flow is new.
        """
        checked = self.check(Bundle(entry, files))
        return self._publish(checked, replaces, needs_replaces=not checked.flow.document.data.get("name"))

    def edited(
        self, name: str, version: int, changed: Mapping[str, bytes], removed: Collection[str], entry: str | None = None
    ) -> CheckedFlow:
        """A version with these changes. Its other files, and the secrets that were beside it, are kept."""
        base = self.bundle(name, version)
        files = {path: content for path, content in base.files.items() if path not in removed}
        return self.check(replace(base, entry=entry or base.entry, files={**files, **changed}), self.id_of(name))

    def publish_edit(self, edit: CheckedFlow, replaces: int) -> FlowVersion:
        return self._publish(edit, replaces)

    def duplicate(self, name: str, new_name: str) -> FlowVersion:
        """Another flow, with the latest files. It shares no runs, `once` keys or holds."""
        latest = self.get(name)
        note_target(new_name=new_name)
        flow, bundle = self.read(latest.id, latest.version)[0], self.bundle(latest.id, latest.version)
        text = bundles.with_name(flow.document.source.text, new_name).encode()
        return self._publish(self.check(replace(bundle, files={**bundle.files, bundle.entry: text})), 0)

    def change(self, name: str, *, new_name: str | None = None, is_retired: bool | None = None) -> FlowVersion:
        """Renames it, retires it or brings it back. Runs that have begun go on, and can be resumed."""
        id = self.get(name).id
        with audited_change(self._store.database) as connection:
            names.change(connection, id, "flow", new_name, is_retired)
        return self.get(id)

    def id_of(self, name: str) -> str:
        with self._store.database.reading() as connection:
            return names.id_of(connection, name)

    def require_in_use(self, id: str) -> None:
        with self._store.database.reading() as connection:
            names.require_in_use(connection, id)

    def publish_file(self, path: Path) -> FlowVersion:
        """With its sites, its sub-flows and the files that it names."""
        checked = self.check(bundles.gather(path))
        is_nameless = not checked.flow.document.data.get("name")
        if is_nameless and (other := self._nameless.setdefault(checked.flow.name, path)).resolve() != path.resolve():
            raise FlowError(str(path), None, f'{other} is also named "{checked.flow.name}"')
        try:
            return self._publish(checked, is_from_disk=True)
        except Outdated as error:
            advice = "merge that into the file, and publish the file in the console"
            raise Conflict(f"{path} lacks an edit; {advice}. {error}") from None

    def publish_folder(self, folder: Path) -> Iterator[FlowVersion | Invalid]:
        """Every flow in or below it. One that is wrong gives its error, and does not stop the rest."""
        if not folder.is_dir():
            raise Invalid(f"{folder} is not a folder")
        paths: dict[str, Path] = {}
        for path in sorted(path for kind in ("yaml", "yml") for path in folder.rglob(f"*.{kind}")):
            try:
                is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
                if not is_hidden and _HAS_STEPS.search(read_source(path).text):
                    name = load_flow(path).name
                    if paths.setdefault(name, path) != path:
                        raise FlowError(str(path), None, f'{paths[name]} is also named "{name}"')
                    yield self.publish_file(path)
            except DatabaseUnavailable:
                raise
            except Invalid as error:
                yield error

    def latest(self, *, with_retired: bool = False) -> list[FlowVersion]:
        """Of each flow, by name."""
        other = flow_versions.alias()
        newest = select(func.max(other.c.version)).where(other.c.name == flow_versions.c.name).scalar_subquery()
        query = _VERSIONS.where(flow_versions.c.version == newest).order_by("shown")
        query = query if with_retired else query.where(~_IS_RETIRED)
        with self._store.database.reading() as connection:
            return [_entry(row) for row in connection.execute(query).mappings()]

    def versions(self, name: str) -> list[FlowVersion]:
        """The newest first."""
        name = self._find(name, None)["name"]
        with self._store.database.reading() as connection:
            rows = connection.execute(_NEWEST_FIRST.where(flow_versions.c.name == name)).mappings()
            return [_entry(row) for row in rows]

    def get(self, name: str, version: int | None = None) -> FlowVersion:
        return _entry(self._find(name, version))

    def with_own_values(self, flow: FlowVersion) -> FlowVersion:
        """Each default that is no secret becomes what a run in this process would use, say from a variable."""
        inputs = list(flow.inputs)
        # A flow that cannot be read any more is still listed.
        with suppress(Invalid):
            specs, folders = self._own_sources(flow.id, flow.version)
            for index, each in enumerate(inputs):
                if not each.secret and (value := value_of(each.name, specs[each.name], None, folders[each.name])):
                    inputs[index] = each.model_copy(update={"default": value, "required": False})
        return flow.model_copy(update={"inputs": tuple(inputs)})

    def files(self, name: str, version: int | None = None) -> Mapping[str, bytes]:
        return self.bundle(name, version).files

    def bundle(self, name: str, version: int | None) -> Bundle:
        found = self._find(name, version)
        with self._store.database.reading() as connection:
            stored = connection.execute(select(flow_files).where(flow_files.c.digest.in_(found["files"].values())))
            contents = {row.digest: row.content for row in stored}
        files = {path: contents[digest] for path, digest in found["files"].items()}
        return Bundle(found["entry"], files, self._store.vault.open(found["sealed"]) if found["sealed"] else {})

    def _read(self, name: str, version: int) -> tuple[Flow, Path]:
        folder = Path(tempfile.mkdtemp(dir=self._scratch.name))
        return bundles.check(self.bundle(name, version), folder)[1], folder

    def _read_own_sources(self, name: str, version: int) -> tuple[dict[str, Input], dict[str, Path]]:
        flow = self.read(name, version)[0]
        return flow.inputs, {name: flow.folder_of(name) for name in flow.inputs}

    def _find(self, name: str, version: int | None) -> RowMapping:
        query = _NEWEST_FIRST.where(flow_versions.c.name == names.stored_id(name)).limit(1)
        with self._store.database.reading() as connection:
            exact = query if version is None else query.where(flow_versions.c.version == min(version, 2**31 - 1))
            if found := connection.execute(exact).mappings().first():
                return found
            if newest := connection.execute(query).first():
                raise NotFound(f'the flow "{name}" has no version {version}; its latest is {newest.version}')
            known = connection.scalars(select(names.shown_name(flow_versions.c.name)).distinct()).all()
        raise NotFound(f'no flow named "{name}" is published{did_you_mean(name, known)}')

    def check(self, bundle: Bundle, id: str | None = None) -> CheckedFlow:
        """All that publishing checks of the files. With `id`, they must be that flow's. Raises `Invalid`."""
        with tempfile.TemporaryDirectory(dir=self._scratch.name) as folder, bundles.named_within(Path(folder)):
            bundle, flow = bundles.check(bundle, Path(folder))
            # Names that only a batch's columns give are no fault yet.
            make_plan(flow, {}, {"home": self._store.database.home})
            sealed = bundles.sealed_documents(flow, Path(folder), self._store.vault)
        line = flow.document.line(("name",))
        if len(flow.name) > 200 or not flow.name.isprintable():
            raise FlowError(bundle.entry, line, "a published flow's name is one line of at most 200 characters")
        if id is not None and flow.name != id:
            problem = Translatable(
                'keep the name "{id}", under which its once keys and holds are stored; use Rename or Duplicate instead',
                id=id,
            )
            raise FlowError(bundle.entry, line, problem)
        # Of the files as they were given, since encryption never gives the same text twice.
        digest = self._store.vault.fingerprint([bundle.entry, _digests(bundle), bundle.secrets, *sorted(sealed)])
        return CheckedFlow(flow, replace(bundle, files={**bundle.files, **sealed}), digest)

    def _publish(
        self,
        checked: CheckedFlow,
        replaces: int | None = None,
        *,
        is_from_disk: bool = False,
        needs_replaces: bool = False,
    ) -> FlowVersion:
        flow, bundle, digest = checked
        vault, database, digests = self._store.vault, self._store.database, _digests(bundle)
        description, own = flow.document.data.get("description"), _NEWEST_FIRST.where(flow_versions.c.name == flow.name)
        with database.writing() as connection:
            newest = connection.execute(own.limit(1)).first()
            if names.id_of(connection, flow.name) != flow.name or (newest and replaces == 0):
                raise Conflict(Translatable('the name "{name}" is taken; choose another', name=flow.name))
            if newest and self._is_same(newest, checked):
                if is_from_disk:
                    set_fact(connection, _file_fact(flow.name), newest.version)
                return _entry(newest._mapping)
            if newest and needs_replaces and replaces is None:
                # Many flows are in a flow.yaml, and a schedule must not come to run another one.
                advice = f'give it a "name", or send replaces={newest.version} if it is a new version of that'
                raise Conflict(f'{bundle.entry} has no name, and differs from the flow "{newest.shown}"; {advice}')
            if newest and is_from_disk:
                # A server that starts again must not put its file over what a person has published since.
                base = _base_of_file(connection, flow.name)
                if self._is_same(base, checked):
                    return _entry(newest._mapping)
                replaces = base.version
            names.require_in_use(connection, flow.name)
            if not (newest and replaces and replaces != newest.version):
                stored = connection.scalars(
                    select(flow_files.c.digest).where(flow_files.c.digest.in_(digests.values()))
                )
                for key, path in ({key: path for path, key in digests.items()} | dict.fromkeys(stored, "")).items():
                    if path:
                        connection.execute(insert(flow_files).values(digest=key, content=bundle.files[path]))
                note_target(flow=names.name_of(connection, flow.name), version=newest.version + 1 if newest else 1)
                row = insert(flow_versions).values(
                    name=flow.name,
                    version=newest.version + 1 if newest else 1,
                    digest=digest,
                    entry=bundle.entry,
                    files=digests,
                    description=description and storable(description),
                    inputs=[each.model_dump(exclude_defaults=True) for each in _inputs(flow, bundle)],
                    sealed=vault.seal(bundle.secrets) if bundle.secrets else b"",
                    published_at=database.now(),
                    published_by=current_actor(),
                )
                connection.execute(row)
                record_action(database, connection)
                return _entry(connection.execute(own.limit(1)).mappings().one())
        changes = diffs.compare(self.files(flow.name, replaces), self.files(flow.name, newest.version))
        raise Outdated(newest.version, newest.published_by, diffs.as_text(changes))

    def _is_same(self, version: Row[*tuple[Any, ...]], checked: CheckedFlow) -> bool:
        bundle, secrets = checked.bundle, self._store.vault.open(version.sealed) if version.sealed else {}
        has_files = (version.entry, version.files, secrets) == (bundle.entry, _digests(bundle), bundle.secrets)
        return has_files or checked.digest == version.digest


def _file_fact(id: str) -> str:
    return f"file of {id}"


def _base_of_file(connection: Connection, id: str) -> Row[*tuple[Any, ...]]:
    """The latest version that a server published from the flow's file, or found equal to it; or else the first."""
    version = flow_versions.c.version
    was_read = flow_versions.c.published_by.is_(None) | version.in_([1, get_fact(connection, _file_fact(id)) or 1])
    return connection.execute(_NEWEST_FIRST.where(flow_versions.c.name == id, was_read).limit(1)).one()


def _digests(bundle: Bundle) -> dict[str, str]:
    return {path: hashlib.sha256(content).hexdigest() for path, content in sorted(bundle.files.items())}


def _inputs(flow: Flow, bundle: Bundle) -> Iterator[FlowInput]:
    for name, spec in flow.inputs.items():
        yield FlowInput(
            **spec.model_dump(include={"secret", "description", "label", "type", "min", "max", "accept"}),
            name=name,
            default=None if spec.secret else spec.default and spec.checked(name, spec.default),
            required=not spec.has_own_source and name not in bundle.secrets,
            choices=tuple((spec.choices or {}).items()),
        )


def _entry(row: RowMapping) -> FlowVersion:
    return FlowVersion.model_validate({**row, "id": row["name"], "name": row["shown"], "files": tuple(row["files"])})
