"""What a verb's handler has to work with."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from surefoot.journal.record import RunRecord
from surefoot.page.core.frame_context import Gone
from surefoot.page.core.window import Window
from surefoot.page.locate.search import search
from surefoot.page.wait.retry import NotYet
from surefoot.page.widgets.text_entry import Entry
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import Action, Click, Fill, Hover, Press, Scroll, Step, Table, Type
from surefoot.vocabulary.targets import Target

_KEYS_FOR_SUGGESTIONS = ("ArrowDown", "ArrowUp", "Enter", "Tab")


class EarlierFault(Refusal):
    """A field that an earlier step filled did not keep its value."""

    def __init__(self, refusal: Refusal, number: int) -> None:
        super().__init__(refusal.reason, refusal.message)
        self.number = number


@dataclass
class Desk:
    window: Window
    record: RunRecord
    folder: Path
    """What the paths of uploads are relative to."""
    number: int = 0
    stage: str | None = None
    entry: Entry | None = None
    """The field that was filled last, until it has been left."""
    entry_number: int = 0
    _first_end: Entry | None = None
    """One end of a range, while the next step fills the other."""

    async def make_way_for(self, step: Step) -> None:
        """Leaves the field that was filled last, unless the step goes on working in it."""
        entry, self._first_end = self._last_entry(), None
        if entry is None:
            return
        if isinstance(step, Fill) and await self._is_other_end(entry, step.fill):
            self.entry, self._first_end = None, entry
            return
        if isinstance(step, Type):
            self.entry = None
            return
        if isinstance(step, Action) and not isinstance(step, Press) and not entry.is_moment:
            await self.leave_field(unless_suggesting=True)
            if self.entry is None:
                return
        is_open, _ = await entry.suggestions()
        if is_open and not isinstance(step, Action | Table):
            return
        if (is_open or entry.is_moment) and await self._picks_a_suggestion(entry, step, is_open=is_open):
            self.entry = entry if isinstance(step, Hover | Scroll) else None
            return
        # The focus would open a calendar again, over whatever comes next.
        await self.leave_field(refocus=isinstance(step, Press) or not (isinstance(step, Action) or entry.is_moment))

    async def leave_field(self, *, refocus: bool = False, unless_suggesting: bool = False) -> None:
        entry, self.entry = self._last_entry(), None
        if entry:
            try:
                with contextlib.suppress(Gone):  # its page was left by something else
                    if not await entry.commit(refocus=refocus, unless_suggesting=unless_suggesting):
                        self.entry = entry
            except Refusal as refusal:
                raise EarlierFault(refusal, self.entry_number) from refusal

    def _last_entry(self) -> Entry | None:
        if self.entry and self._first_end:
            self.entry.other_end = self._first_end
        return self.entry

    async def _is_other_end(self, entry: Entry, target: Target) -> bool:
        if not entry.state.ends or entry.other_end:
            return False
        with contextlib.suppress(NotYet, Gone):
            element = (await search(self.window, target, "fill")).one()
            return element != entry.widget and element in map(entry.widget.part, entry.state.ends)
        return False

    async def _picks_a_suggestion(self, entry: Entry, step: Step, *, is_open: bool) -> bool:
        if isinstance(step, Press):
            return is_open and step.press in _KEYS_FOR_SUGGESTIONS
        target = step.over if isinstance(step, Scroll) else getattr(step, step.verb)
        if not isinstance(target, Target):
            return False
        try:
            element = (await search(self.window, target, "click")).one()
        except (NotYet, Gone) as trouble:
            # With the suggestions still open, the refusal can list them.
            return is_open and isinstance(step, Click) and isinstance(trouble, NotYet) and trouble.reason == "ambiguous"
        return (await entry.suggestions(element))[1]
