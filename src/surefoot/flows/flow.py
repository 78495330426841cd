"""A flow with its sites and sub-flows, checked as far as their text alone allows."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from surefoot.flows.checks.names import Unknown, check_names
from surefoot.flows.checks.routes import check_routes
from surefoot.flows.language.client_certificates import read_certificates
from surefoot.flows.language.document import Document, Place, parse_document
from surefoot.flows.language.flow_steps import Steps, Wording
from surefoot.flows.language.http_auth import HttpAuthKeys, read_http_auth
from surefoot.flows.language.inputs import Input, check_input_names
from surefoot.flows.language.routines import only_stage, read_interruptions, read_keys, read_stages
from surefoot.flows.language.site_names import NameResolver
from surefoot.flows.language.source import FlowError, Source, read_source
from surefoot.flows.language.written import Written
from surefoot.flows.language.written_step import Routine, WrittenStep, read_block, steps_in
from surefoot.flows.sites import Site, load_site
from surefoot.vocabulary.base import Duration, Timeout, Words, WordsList
from surefoot.vocabulary.hosts import AllowList
from surefoot.vocabulary.settings import ClientCertificate, Locale, Viewport

VERSION = "1"
MAX_FILES = 100
MAX_NESTING = 10


class FlowFileKeys(Wording):
    version: str = VERSION
    """The version of the file format."""
    name: Words | None = None
    """Names the runs, and identifies reruns; by default, the file's name without its extension."""
    description: str | None = None
    """A note for readers."""
    sites: WordsList = ()
    """Site files, relative to the flow."""
    allow: AllowList | None = None
    """The only hosts that the browser may reach, beside those of the sites."""
    timeout: Timeout | None = None
    """The time limit for each wait of a step; by default, 10s."""
    time_limit: Duration | None = None
    """The time limit for the whole run, or for each row of a batch."""
    viewport: Viewport | None = None
    """The page's size; by default, 1280x720."""
    locale: Locale | None = None
    """The browser's language, such as zh-CN."""
    inputs: dict[str, Input] | None = None
    """The inputs, by name."""
    http_auth: HttpAuthKeys | None = None
    """The `user` and `password` for HTTP authentication."""
    client_certificates: list[ClientCertificate] = []
    """Certificates for servers that ask the browser for one."""
    steps: Steps = None
    """The steps, in order."""
    stages: Annotated[dict[str, Any], Field(min_length=1, json_schema_extra={"holds": "stages"})] = {}
    """Named stages, instead of `steps`. The first is where the flow starts."""
    final_steps: Steps = Field(default=None, alias="finally")
    """Steps that run however the others ended."""
    fallback: Words | None = None
    """The stage to go to when the page is not as expected."""
    interruptions: Annotated[list[Any], Field(json_schema_extra={"holds": "interruptions"})] = []
    """Things that may appear at any time, each with an `if` and the `steps` that dismiss it."""


@dataclass(frozen=True)
class Flow:
    routine: Routine
    settings: dict[str, Any]
    """The settings that the flow itself makes."""
    sites: dict[str, Site]
    """Also those of its sub-flows."""
    unknown: tuple[Unknown, ...]
    """Names that only the columns of a batch could give."""
    http_auth: Written | None
    certificates: tuple[Written, ...]

    @property
    def name(self) -> str:
        return self.routine.name

    @property
    def folder(self) -> Path:
        return self.routine.folder

    @property
    def document(self) -> Document:
        return self.routine.document

    @functools.cached_property
    def inputs(self) -> dict[str, Input]:
        """Its own, and those of its sites as SITE.NAME."""
        of_sites = {f"{site.name}.{name}": it for site in self.sites.values() for name, it in site.inputs.items()}
        return self.routine.inputs | of_sites

    def folder_of(self, name: str) -> Path:
        """That of the file which declares this input."""
        return (self.sites.get(name.rpartition(".")[0]) or self.routine).folder

    @functools.cached_property
    def steps(self) -> tuple[WrittenStep, ...]:
        """Every step that it may take, apart from logins and its sites' interruptions."""
        return tuple(steps_in(sum(self.routine.blocks, ()), with_called=True))


def load_flow(path: Path | Source) -> Flow:
    """Raises `FlowError`."""
    loader = _FlowLoader()
    routine, keys = loader.read(parse_document(path if isinstance(path, Source) else read_source(path)))
    http_auth = read_http_auth(routine.document, keys.http_auth)
    certificates = read_certificates(routine.document, keys.client_certificates)
    unknown = check_names(routine, tests=filter(None, (http_auth, *certificates)), lenient=True)
    if loader.limiting and keys.allow is None and all(site.keys.allow is None for site in loader.sites.values()):
        problem = 'one browser serves the whole run, so the flow that runs this one needs an "allow" too'
        raise loader.limiting.error(("allow",), problem)
    settings = keys.model_dump(include={"allow", "timeout", "time_limit", "viewport", "locale"}, exclude_none=True)
    return Flow(routine, settings, loader.sites, unknown, http_auth, certificates)


class _FlowLoader:
    """The files of one run, each read once."""

    def __init__(self) -> None:
        self.sites: dict[str, Site] = {}
        self.limiting: Document | None = None
        """A sub-flow that has an allow-list."""
        self._site_files: dict[Path, Site] = {}
        self._sub_flows: dict[Path, Routine] = {}
        self._reading: list[Path] = []

    def read(self, document: Document) -> tuple[Routine, FlowFileKeys]:
        keys, path = _read_keys(document), Path(document.source.file)
        sites = [self._site(document, index, name) for index, name in enumerate(keys.sites)]
        resolver = NameResolver(
            document, {site.name: site.names for site in sites}, functools.partial(self._sub_flow, document)
        )
        check_input_names(document, ("inputs",), keys.inputs or {}, taken=resolver.site_names)
        self._reading.append(path.resolve())
        routine = Routine(
            name=(keys.name or path.stem).strip(),
            document=document,
            place=(),
            inputs=keys.inputs or {},
            stages=read_stages(resolver, keys.stages) if keys.stages else only_stage(resolver, ("steps",), keys.steps),
            fallback=keys.fallback,
            interruptions=read_interruptions(resolver, keys.interruptions),
            timeout=keys.timeout,
            sites={site.name: tuple(site.inputs) for site in sites},
            wording=keys,
            final_steps=() if keys.final_steps is None else read_block(resolver, ("finally",), keys.final_steps),
        )
        self._reading.pop()
        check_routes(routine)
        return routine, keys

    def _site(self, document: Document, index: int, name: str) -> Site:
        path = _beside(document, ("sites", index), name)
        site = self._site_files.get(path.resolve()) or self._site_files.setdefault(path.resolve(), load_site(path))
        if (other := self.sites.setdefault(site.name, site)) is not site:
            raise document.error(("sites", index), f'{other.document.source.file} is also a site named "{site.name}"')
        return site

    def _sub_flow(self, caller: Document, place: Place, name: str) -> Routine:
        path = _beside(caller, place, name)
        if path.resolve() in self._reading:
            raise caller.error(place, f'"{name}" would run itself; for a cycle, use stages')
        if len(self._reading) > MAX_NESTING or len(self._sub_flows) >= MAX_FILES:
            raise caller.error(place, f"a flow may run at most {MAX_FILES} others, {MAX_NESTING} deep")
        if path.resolve() not in self._sub_flows:
            routine, keys = self.read(parse_document(read_source(path)))
            if routine.final_steps:
                raise routine.document.error(("finally",), '"finally" belongs in the flow that runs this one')
            if key := next((each for each in ("http_auth", "client_certificates") if getattr(keys, each)), None):
                problem = f'"{key}" belongs in a site file, or in the flow that runs this one'
                raise routine.document.error((key,), problem)
            check_names(routine)
            self._sub_flows[path.resolve()] = routine
            self.limiting = routine.document if keys.allow is not None else self.limiting
        return self._sub_flows[path.resolve()]


def _beside(document: Document, place: Place, name: str) -> Path:
    """A missing file is the fault of the line that names it."""
    path = Path(document.source.file).parent / name
    try:
        read_source(path)
    except FlowError as error:
        if error.line is None:
            raise document.error(place, f"{name}: {error.problem}") from None
    return path


def _read_keys(document: Document) -> FlowFileKeys:
    data = document.data
    document.require_version(VERSION, "flows")
    found = "the file is empty" if data is None else "this is not a flow"
    if isinstance(data, dict) and "url" in data and "steps" not in data:
        raise document.error((), 'this is a site file; name it under a flow\'s "sites:"')
    if isinstance(data, dict) and isinstance(data.get("stages"), list):
        raise document.error(("stages",), '"stages" is a mapping of names to stages, with no dashes')
    keys = read_keys(FlowFileKeys, document, (), data, f'{found}; a flow is a mapping with a list under "steps:"')
    if "steps" in data and "stages" in data:
        raise document.error(("stages",), 'a flow has either "steps" or "stages"')
    if "steps" not in data and "stages" not in data:
        raise document.syntax_error((), '"steps" is missing')
    return keys
