"""What happened at each step, in the detail that a flow can be written from. Plain data, with secrets masked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.page_content import Control, VisibleText
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target


@dataclass(frozen=True)
class ResolvedTarget:
    """The element that one of a step's targets meant."""

    wordings: tuple[Target, ...]
    """Targets that meant it alone at that moment, the plainest first; none if no words did."""
    name: str = ""
    kind: str = ""
    """link, button, opener, toggle, field or text."""
    role: str = ""
    record_keys: tuple[tuple[str, str], ...] = ()
    """What tells its row or card from the others, the best first, each with its column's header."""
    is_only_one: bool = False
    """Whether the other records lack such a control, so that there was none to choose."""

    @classmethod
    def of(cls, control: Control, wordings: Iterable[Target], secrets: Secrets) -> Self:
        keys = tuple((header, key) for header, key in control.record_keys if secrets.mask(key) == key)
        return cls(tuple(wordings), secrets.mask(control.name), control.kind, control.role, keys, control.is_only_one)


class StatedStep(Step):
    """Stands in a trail for a `for_each`, `set` or `load`, or for a step with a `when`."""

    verb = "stated"
    stated: str

    def __str__(self) -> str:
        return self.stated


@dataclass(frozen=True)
class TrailEntry:
    step: Step
    """As it was performed, but with `{{ name }}` for a secret."""
    result: StepResult
    """Its output is masked too. Its number is 0 if the policy refused it."""
    url: str = ""
    """The address beforehand."""
    resolved_targets: dict[Target, ResolvedTarget] = field(default_factory=dict)
    secret: str | None = None
    """The name of the secret that it filled in. Empty for a password that was written out, and is not kept."""
    secret_hosts: tuple[str, ...] = ()
    before: VisibleText = field(default_factory=VisibleText)
    after: VisibleText = field(default_factory=VisibleText)
    seen: Observation = field(default_factory=Observation)
    """Only its requests, whether it acted, and whether it led to a new document."""
    changed_cookies: bool = False
    caveats: tuple[str, ...] = ()
    """What a person should check, each as the rest of a sentence that begins "step 3"."""
    by_hand: str | None = None
    """What was done in a way that no step can repeat. The flow then asks a person for it, in place of `step`."""
    refused_as: type[Refusal] | None = None
    """The kind of its refusal, which a page cannot forge as it can the words."""
    has_written: bool = False
    """Whether it sent a write that the site did not refuse."""
    request_hashes: frozenset[int] = frozenset()
    """Of the identities of those writes."""
    is_search: bool = False
    """Whether it used the field or the button of a search."""
    stated: dict[str, Any] = field(default_factory=dict)
    """The step as the model wrote it, if it has a template or is a `StatedStep`."""
    inner: "tuple[TrailEntry, ...]" = ()
    """What a `StatedStep` did on the page. These are in the trail too, before it."""
    place: tuple[str | int, ...] | None = None
    """For one of those, the keys that lead to its step in `stated`."""
    replaces: frozenset[int] = frozenset()
    """For a loop, the numbers of the earlier steps that did some of its items one by one."""
