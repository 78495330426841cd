"""Steps as their author wrote them, and the routines that hold them and that they run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from surefoot.flows.language.document import Document, Place, leaves
from surefoot.flows.language.flow_steps import (
    END,
    AnyStep,
    Branch,
    Decide,
    FlowKeys,
    ForEach,
    Run,
    Set,
    StageKeys,
    Wording,
    kind_of,
)
from surefoot.flows.language.inputs import Input
from surefoot.flows.language.templates import Gives, Reference, is_template
from surefoot.flows.language.written import Values, Written, WrittenTest, no_value
from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Action, Open

Block = tuple["WrittenStep", ...]
OTHERWISE, BODY = ("otherwise",), ("steps",)

_TAKE_NOTHING = {("back",), ("reload",), ("close_tab",), ("screenshot",)}
_NEVER_TEMPLATES = ("as", "irreversible", "goto", "run", "call", "item", "on_error", "schema", "secrets")
_GIVE_DATA = ("for_each", "set", "with", "data", "assert")
_GIVE_TEXTS = (("value",), ("attach",), ("notify",), ("options",))


@dataclass(frozen=True)
class Stage:
    name: str
    place: Place
    keys: StageKeys
    steps: Block
    next: str = END
    entry: WrittenTest | None = None
    exit: WrittenTest | None = None


@dataclass(frozen=True)
class Interruption:
    test: WrittenTest
    steps: Block


@dataclass(frozen=True)
class Routine:
    name: str
    document: Document
    place: Place
    inputs: dict[str, Input]
    stages: dict[str, Stage]
    fallback: str | None = None
    interruptions: tuple[Interruption, ...] = ()
    timeout: float | None = None
    sites: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The sites that it lists, and the inputs of each."""
    home_site: str | None = None
    """For a part of a site file, that site."""
    wording: Wording = field(default_factory=Wording)
    final_steps: Block = ()
    """Those under `finally`."""

    @cached_property
    def folder(self) -> Path:
        return Path(self.document.source.file).absolute().parent

    @property
    def blocks(self) -> list[Block]:
        parts = [part.steps for parts in (self.stages.values(), self.interruptions) for part in parts]
        return [*parts, self.final_steps] if self.final_steps else parts


class Context(Protocol):
    """What the steps of one file can refer to. Its methods raise `FlowError`."""

    document: Document

    def with_named_targets(self, place: Place, data: Any) -> Any: ...

    def site_opened(self, address: str) -> str | None: ...

    def routine(self, place: Place, name: str) -> Routine: ...


def read_block(context: Context, place: Place, data: object) -> Block:
    if not (isinstance(data, list) and data):
        document, problem = context.document, f'"{place[-1]}" is a list of one or more steps, each starting with a dash'
        raise document.source.typo(document.line(place), document.line(place) + 1) or document.error(place, problem)
    return tuple(WrittenStep(context, (*place, index), step) for index, step in enumerate(data))


def read_test(context: Context, place: Place, data: object, *, takes_truth: bool = True) -> WrittenTest:
    named = context.with_named_targets(place[:-1], {place[-1]: data})[place[-1]]
    return WrittenTest(context.document, place, named, takes_truth=takes_truth)


class WrittenStep:
    """All of its methods raise `FlowError`."""

    def __init__(self, context: Context, place: Place, data: object) -> None:
        self.document, self.place = context.document, place
        if not isinstance(data, str | dict):
            raise self.document.error(place, "a step is a mapping, such as `click: Save`")
        own: dict[str, Any] = {data: None} if isinstance(data, str) else dict(data)
        try:
            self.kind = kind_of(own)
        except ValueError as error:
            at = (*place, error.key) if isinstance(error, UnknownKey) else place
            raise self.document.syntax_error(at, str(error)) from None
        added = {key: own.pop(key) for key in FlowKeys.model_fields if key in own}
        self.blocks: dict[Place, Block] = {}
        self.tests: dict[Place, WrittenTest] = {}
        if issubclass(self.kind, Action) and added.keys() & {"once", "verify"}:
            own.setdefault("irreversible", True)
        self._take_inner(context, own)
        self._check_leaves(own)
        self.site = context.site_opened(own["open"]) if self.kind is Open and isinstance(own["open"], str) else None
        """The site that an `open` names. What follows the name is kept as a path."""
        if self.site:
            own["open"] = "/" + own["open"].partition("/")[2]
        self.own = Written(self.document, place, context.with_named_targets(place, own), _gives)
        self.outline = self.resolve({}, Secrets(), is_preview=True)
        """The step, with placeholders for its templates."""
        self.is_irreversible = bool(getattr(self.outline, "irreversible", False))
        self.routine = context.routine((*place, "run"), self.outline.run) if isinstance(self.outline, Run) else None
        self.when = read_test(context, (*place, "when"), added["when"]) if "when" in added else None
        self.once = self._read_once(added)
        self.verify = read_block(context, (*place, "verify"), added["verify"]) if "verify" in added else ()

    @property
    def output(self) -> str | None:
        return getattr(self.outline, "output", None)

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names that the step itself gives."""
        return tuple(self.outline.set) if isinstance(self.outline, Set) else (self.output,) if self.output else ()

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        """What its own templates read."""
        parts = filter(None, (self.when, self.own, self.once, *self.tests.values()))
        return tuple(each for part in parts for template in part.templates.values() for each in template.references)

    def resolve(self, values: Values, secrets: Secrets, *, is_preview: bool = False) -> AnyStep:
        return self.own.parsed(self.kind, self.own.filled(values, secrets, is_preview=is_preview), values, secrets)

    def once_key(self, values: Values, secrets: Secrets) -> str | None:
        if self.once is None:
            return None
        if key := str(self.once.filled(values, secrets)["once"]).strip():
            return key
        raise self.once.error(("once",), 'the "once" key is empty')

    def _take_inner(self, context: Context, own: dict[str, Any]) -> None:
        """Leaves an empty list or mapping in the place of each, so that the step's shape can still be checked."""
        for key in {ForEach: BODY, Branch: OTHERWISE, Decide: OTHERWISE}.get(self.kind, ()):
            if key in own:
                self.blocks[key,], own[key] = read_block(context, (*self.place, key), own[key]), []
        if self.kind is Branch and isinstance(own["branch"], list):
            arms = enumerate(own["branch"])
            own["branch"] = [self._take_choice(context, ("branch", index), arm) for index, arm in arms]
        if self.kind is Decide and isinstance(own.get("options"), dict):
            options = own["options"].items()
            own["options"] = {name: self._take_choice(context, ("options", name), it or {}) for name, it in options}

    def _take_choice(self, context: Context, inner: Place, choice: object) -> object:
        if not isinstance(choice, dict):
            return choice
        place, block = (*self.place, *inner), Block()
        if "if" in choice:
            self.tests[inner] = read_test(context, (*place, "if"), choice["if"])
        if "steps" in choice:
            block += read_block(context, (*place, "steps"), choice["steps"])
        if "goto" in choice:
            block += (WrittenStep(context, place, {"goto": choice["goto"]}),)
        self.blocks[inner] = block
        return {key: [] if key in ("if", "steps") else value for key, value in choice.items()}

    def _check_leaves(self, own: dict[str, Any]) -> None:
        for inner, value in leaves(own):
            at, is_data = (*self.place, *inner), inner[0] in (*_GIVE_DATA, "columns", "schema", "options")
            if value is None and inner not in _TAKE_NOTHING:
                raise self.document.syntax_error(at, no_value(inner))
            if inner[-1] == "ref" and not is_data:
                raise self.document.error(at, "a ref lasts only as long as one view of a page; a flow names its target")
            if inner[0] in _NEVER_TEMPLATES and is_template(value):
                raise self.document.error(at, f'"{inner[0]}" cannot be a template')

    def _read_once(self, added: dict[str, Any]) -> Written | None:
        for key in ("once", "verify"):
            if key in added and not self.is_irreversible:
                raise self.own.error((key,), f'"{key}" is for an action, or a step that is marked "irreversible: true"')
        if "once" in added and not (isinstance(added["once"], str) and added["once"].strip()):
            raise self.own.error(("once",), '"once" is a key, such as "{{ invoice }}"')
        return Written(self.document, self.place, {"once": added["once"]}) if "once" in added else None


def _gives(inner: Place) -> Gives:
    return "data" if inner[0] in _GIVE_DATA else "texts" if inner in _GIVE_TEXTS else "text"


def steps_in(block: Block, *, with_called: bool = False) -> Iterator[WrittenStep]:
    """Every step, also those inside others; `with_called` goes on into sub-flows and groups."""
    seen: set[int] = set()
    waiting = list(reversed(block))
    while waiting:
        yield (step := waiting.pop())
        inner = [each for steps in (*step.blocks.values(), step.verify) for each in steps]
        if with_called and step.routine and id(step.routine) not in seen:
            seen.add(id(step.routine))
            inner += [each for steps in step.routine.blocks for each in steps]
        waiting += reversed(inner)
