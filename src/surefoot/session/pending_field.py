"""The field that was filled last. Many commit only when they are left, so it is read back before the next step."""

import contextlib

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import search
from surefoot.page.wait.retry import NotYet
from surefoot.page.widgets.text_entry import Entry
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import Action, Click, Fill, Press, Scroll, Step, Table, Type
from surefoot.vocabulary.targets import Target

_KEYS_FOR_SUGGESTIONS = ("ArrowDown", "ArrowUp", "Enter", "Tab")


class PendingField:
    def __init__(self) -> None:
        self.entry: Entry | None = None
        self.was_spared = False
        """Whether the latest step went on working in the field."""
        self._number = 0
        """Of the step that filled it."""
        self._first_end: Entry | None = None
        """One end of a range, while the next step fills the other."""

    def hold(self, entry: Entry | None, number: int) -> None:
        self.entry, self._number = entry, number

    def forget(self, numbers: list[int]) -> None:
        """If one of these steps filled it."""
        self.entry = None if self._number in numbers else self.entry

    async def make_way_for(self, ctx: StepContext, step: Step) -> None:
        """Leaves the field that was filled last, unless the step goes on working in it."""
        entry, self._first_end, self.was_spared = self._entry_in(ctx), None, False
        if entry is None:
            return
        if isinstance(step, Fill) and await self._is_other_end(entry, step.fill):
            self.entry, self._first_end = None, entry
            return
        if entry.cell and isinstance(step, Press):
            # The key is what ends the editing, and the cell is read back after it.
            self.entry = None if step.press == "Escape" else entry
            return
        if isinstance(step, Type):
            self.entry = None
            return
        if isinstance(step, Action) and not isinstance(step, Press) and not entry.may_need_ok:
            await self.leave(ctx, unless_suggesting=True)
            if self.entry is None:
                return
        is_open, _ = await entry.suggestions()
        if is_open and not isinstance(step, Action | Table):
            return
        if (is_open or entry.may_need_ok) and await self._picks_a_suggestion(entry, step, is_open=is_open):
            self.entry, self.was_spared = entry if step.only_moves else None, True
            return
        # The focus would open a calendar again, over whatever comes next.
        await self.leave(ctx, refocus=isinstance(step, Press) or not (isinstance(step, Action) or entry.may_need_ok))

    async def leave(self, ctx: StepContext, *, refocus: bool = False, unless_suggesting: bool = False) -> None:
        entry, self.entry = self._entry_in(ctx), None
        if entry:
            try:
                with contextlib.suppress(Gone):  # its page was left by something else
                    if not await entry.commit(refocus=refocus, unless_suggesting=unless_suggesting):
                        self.entry = entry
            except Refusal as refusal:
                earlier = Refusal(refusal.reason, refusal.message)
                earlier.step = self._number
                raise earlier from refusal

    async def leave_unless_suggesting(self, ctx: StepContext) -> None:
        if (entry := self._entry_in(ctx)) and not (await entry.suggestions())[0]:
            await self.leave(ctx, refocus=True)

    def _entry_in(self, ctx: StepContext) -> Entry | None:
        if self.entry and self._first_end:
            self.entry.other_end = self._first_end
        self.entry = self.entry and self.entry.in_step(ctx)
        return self.entry

    async def _is_other_end(self, entry: Entry, target: Target) -> bool:
        if not entry.state.ends or entry.other_end:
            return False
        with contextlib.suppress(NotYet, Gone):
            element = (await search(entry.ctx, target, "fill")).one()
            return element != entry.widget and element in map(entry.widget.part, entry.state.ends)
        return False

    async def _picks_a_suggestion(self, entry: Entry, step: Step, *, is_open: bool) -> bool:
        if isinstance(step, Press):
            return is_open and step.press in _KEYS_FOR_SUGGESTIONS
        target = step.over if isinstance(step, Scroll) else getattr(step, step.verb)
        if not isinstance(target, Target):
            return False
        try:
            element = (await search(entry.ctx, target, "click")).one()
        except (NotYet, Gone) as trouble:
            # With the suggestions still open, the refusal can list them.
            return is_open and isinstance(step, Click) and isinstance(trouble, NotYet) and trouble.reason == "ambiguous"
        return (await entry.suggestions(element))[1]
