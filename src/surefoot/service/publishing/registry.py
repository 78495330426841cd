"""Published flows. A version never changes, so a run names the exact text that it ran."""

import functools
import hashlib
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sqlalchemy import RowMapping, func, insert, select

from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import Input, value_of
from surefoot.flows.language.source import FlowError, read_source
from surefoot.flows.planning import make_plan
from surefoot.journal.database import storable
from surefoot.journal.service_tables import flow_files, flow_versions
from surefoot.service.errors import DatabaseUnavailable, NotFound
from surefoot.service.publishing import bundles
from surefoot.service.publishing.bundles import Bundle
from surefoot.service.results import FlowInput, FlowVersion
from surefoot.service.storage.store import Store
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid

_HAS_STEPS = re.compile(r"""^(\{.*)?["']?(steps|stages)["']? *[:：]""", re.MULTILINE)
_NEWEST_FIRST = select(flow_versions).order_by(flow_versions.c.version.desc())


class FlowRegistry:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._scratch = tempfile.TemporaryDirectory(prefix="surefoot-flows-")
        self.read = functools.lru_cache(64)(self._read)
        """A version by its name and number: the flow, and the folder that holds a copy of its files."""
        self.cached_bundle = functools.lru_cache(16)(self.bundle)
        """The same as `bundle`, for a version that is named."""
        self._own_sources = functools.lru_cache(4096)(self._read_own_sources)

    def close(self) -> None:
        self._scratch.cleanup()

    def publish(self, files: Mapping[str, bytes], entry: str) -> FlowVersion:
        """`files` are by relative path, and `entry` is the flow among them. The same files make no new version."""
        return self._publish(Bundle(entry, files))

    def publish_file(self, path: Path) -> FlowVersion:
        """With its sites, its sub-flows and the files that it names."""
        return self._publish(bundles.gather(path))

    def publish_folder(self, folder: Path) -> Iterator[FlowVersion | Invalid]:
        """Every flow in or below it. One that is wrong gives its error, and does not stop the rest."""
        if not folder.is_dir():
            raise Invalid(f"{folder} is not a folder")
        names: dict[str, Path] = {}
        for path in sorted(path for kind in ("yaml", "yml") for path in folder.rglob(f"*.{kind}")):
            try:
                is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
                if not is_hidden and _HAS_STEPS.search(read_source(path).text):
                    name = load_flow(path).name
                    if names.setdefault(name, path) != path:
                        raise FlowError(str(path), None, f'{names[name]} is also named "{name}"')
                    yield self.publish_file(path)
            except DatabaseUnavailable:
                raise
            except Invalid as error:
                yield error

    def latest(self) -> list[FlowVersion]:
        """Of each flow, by name."""
        other = flow_versions.alias()
        newest = select(func.max(other.c.version)).where(other.c.name == flow_versions.c.name).scalar_subquery()
        query = select(flow_versions).where(flow_versions.c.version == newest).order_by(flow_versions.c.name)
        with self._store.database.reading() as connection:
            return [_entry(row) for row in connection.execute(query).mappings()]

    def versions(self, name: str) -> list[FlowVersion]:
        """The newest first."""
        self._find(name, None)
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
            specs, folders = self._own_sources(flow.name, flow.version)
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
        query = _NEWEST_FIRST.where(flow_versions.c.name == storable(name)).limit(1)
        with self._store.database.reading() as connection:
            exact = query if version is None else query.where(flow_versions.c.version == min(version, 2**31 - 1))
            if found := connection.execute(exact).mappings().first():
                return found
            if newest := connection.execute(query).first():
                raise NotFound(f'the flow "{name}" has no version {version}; its latest is {newest.version}')
            names = connection.scalars(select(flow_versions.c.name).distinct()).all()
        raise NotFound(f'no flow named "{name}" is published{did_you_mean(name, names)}')

    def _publish(self, bundle: Bundle) -> FlowVersion:
        with tempfile.TemporaryDirectory(dir=self._scratch.name) as folder, bundles.named_within(Path(folder)):
            bundle, flow = bundles.check(bundle, Path(folder))
            # Names that only a batch's columns give are no fault yet.
            make_plan(flow, {}, {"home": self._store.database.home})
            sealed = bundles.sealed_documents(flow, Path(folder), self._store.vault)
        if len(flow.name) > 200 or not flow.name.isprintable():
            raise FlowError(bundle.entry, None, "a published flow's name is one line of at most 200 characters")
        vault, database = self._store.vault, self._store.database
        # Of the files as they were given, since encryption never gives the same text twice.
        digest = vault.fingerprint([bundle.entry, _digests(bundle), bundle.secrets, *sorted(sealed)])
        bundle = replace(bundle, files={**bundle.files, **sealed})
        digests = _digests(bundle)
        description = flow.document.data.get("description")
        with database.writing() as connection:
            newest = connection.execute(_NEWEST_FIRST.where(flow_versions.c.name == flow.name).limit(1)).first()
            if newest and newest.digest == digest:
                return _entry(newest._mapping)
            stored = connection.scalars(select(flow_files.c.digest).where(flow_files.c.digest.in_(digests.values())))
            for key, path in ({key: path for path, key in digests.items()} | dict.fromkeys(stored, "")).items():
                if path:
                    connection.execute(insert(flow_files).values(digest=key, content=bundle.files[path]))
            row = insert(flow_versions).values(
                name=flow.name,
                version=newest.version + 1 if newest else 1,
                digest=digest,
                entry=bundle.entry,
                files=digests,
                description=description and storable(description),
                inputs=[each.model_dump() for each in _inputs(flow, bundle)],
                sealed=vault.seal(bundle.secrets) if bundle.secrets else b"",
                published_at=database.now(),
            )
            return _entry(connection.execute(row.returning(flow_versions)).mappings().one())


def _digests(bundle: Bundle) -> dict[str, str]:
    return {path: hashlib.sha256(content).hexdigest() for path, content in sorted(bundle.files.items())}


def _inputs(flow: Flow, bundle: Bundle) -> Iterator[FlowInput]:
    for name, spec in flow.inputs.items():
        yield FlowInput(
            name=name,
            default=None if spec.secret else spec.default,
            secret=spec.secret,
            description=spec.description,
            required=not spec.has_own_source and name not in bundle.secrets,
        )


def _entry(row: RowMapping) -> FlowVersion:
    return FlowVersion.model_validate({**row, "files": tuple(row["files"])})
