"""What happened at each step, in the detail that a flow can be written from. Plain data, with secrets masked."""

from dataclasses import dataclass, field

from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.page_content import VisibleText
from surefoot.vocabulary.results import StepResult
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
