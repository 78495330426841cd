"""How to restore the page; updated after each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from surefoot.vocabulary import steps
from surefoot.vocabulary.hosts import origin_of
from surefoot.vocabulary.observation import Observation

_LEAVING_NO_MARK = (steps.Hover, steps.Scroll, steps.Download)


@dataclass(frozen=True)
class RestorePoint:
    """Part of the stored form of a checkpoint."""

    address: str | None = None
    """The latest one that is harmless to open again."""
    is_exact: bool = True
    """Whether opening it gives the page as it is."""
    has_left: bool = False
    """Whether the page is, or may be, another than that address's, such as the answer to a form."""
    has_entries: bool = False
    """Whether the page holds something that was entered since it loaded."""
    origin: str = ""
    """What a path is relative to."""
    site: str | None = None
    outdated: Sequence[str] = ()
    """Digests of text that a pass took off this page. A copy that shows it again is back at an earlier record."""

    def after(self, step: steps.Step, seen: Observation) -> Self:
        origin = origin_of(seen.url) if seen.url.startswith("http") else self.origin
        has_entries = not seen.has_loaded and (
            self.has_entries or step.enters_data or isinstance(step, steps.Press | steps.Drag)
        )
        restore_point = replace(self, origin=origin, has_entries=has_entries, outdated=())
        if not seen.has_moved:
            is_marked = isinstance(step, steps.Action) and not isinstance(step, _LEAVING_NO_MARK)
            return replace(restore_point, is_exact=self.is_exact and not is_marked)
        may_be_the_write = seen.has_intent and seen.came_by_get
        if seen.shows_answer_to_post or may_be_the_write or seen.url.startswith("chrome-"):
            return replace(restore_point, is_exact=False, has_left=True)
        # Within one document, what earlier steps did may still be held in the page.
        is_fresh = (seen.has_loaded or self.is_exact) and not has_entries
        is_exact = is_fresh and not seen.has_other_tabs and isinstance(step, steps.Action)
        return replace(restore_point, address=seen.url, is_exact=is_exact, has_left=False)

    @property
    def url(self) -> str:
        """The address, or only the origin if the page has left that address's."""
        return self.address if self.address and self.address.startswith(self.origin) else self.origin

    def worked_on(self) -> Self:
        """By a person, the agent, or a step whose end was not seen."""
        return replace(self, is_exact=False, has_left=True, has_entries=True)

    def reloaded(self, address: str | None) -> Self:
        return replace(self, address=address, is_exact=True, has_left=False, has_entries=False)

    @property
    def has_unsaved_work(self) -> bool:
        """Whether loading the page again would undo a step."""
        return self.has_entries or not (self.is_exact or self.has_left)
