"""`select`: making exactly some options the choice of a native or drawn drop-down, and reading it back."""

import re
import time
from dataclasses import dataclass, field

from surefoot.network.request_log import Exchange
from surefoot.page.core.frame_context import ElementHandle, Gone
from surefoot.page.core.step_context import StepContext
from surefoot.page.input import keyboard
from surefoot.page.input.pointer import aim
from surefoot.page.locate.search import with_target
from surefoot.page.wait.retry import CutShort
from surefoot.page.wait.settle import settle
from surefoot.page.widgets import cells
from surefoot.page.widgets.choice_groups import choose_in_group
from surefoot.page.widgets.fields import Field, confirm, find_again, inspect, note_unread, operate
from surefoot.page.widgets.listed_choices import choose_by_listing
from surefoot.page.widgets.option_lists import MissingOption, OptionList, no_such_option
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

_PATH = re.compile(r"\s*[/>›→]\s*")
_COMMA = re.compile(r"\s*[,，、;]\s*")
# A box that runs out of room counts the rest, as in "+2".
_OVERFLOW = re.compile(r"\+\s*(\d+)\D*")


async def select(ctx: StepContext, target: Target, values: tuple[str, ...], read_back: bool = True) -> None:
    async def usable(widget: ElementHandle) -> ElementHandle:
        state = await inspect(widget)
        # A list that is always open has nothing to click but its options, which are checked one by one.
        if state.native or state.off or not (state.role == "listbox" or state.kind == "group"):
            await aim(widget)
        return widget

    ends = time.monotonic() + ctx.clock.left
    while True:
        loading = ctx.window.late_requests.calls()
        try:
            return await choose(ctx, target, await with_target(ctx, target, "select", usable), values, read_back)
        except MissingOption as missing:
            if not (loading or missing.is_unfilled) or time.monotonic() > ends:
                raise
        await _await_options(ctx, loading, ends)


async def _await_options(ctx: StepContext, loading: list[Exchange], ends: float) -> None:
    """Until one of the page's requests has ended, and then for a moment, in which it can fill the list."""
    while loading and all(each.is_open for each in loading) and time.monotonic() < ends:
        ctx.clock.restart()
        await ctx.window.next_event(0.1)
    ctx.clock.restart()
    await ctx.window.next_change()


async def choose(
    ctx: StepContext, target: Target, widget: ElementHandle, values: tuple[str, ...], read_back: bool = True
) -> None:
    state = await inspect(widget)
    if state.kind == "prompt":
        widget = await cells.open_prompt(ctx, widget)
        state = await inspect(widget)
    if state.kind == "group":
        return await choose_in_group(ctx, target, widget, values)
    cell = widget if state.kind == "cell" else None
    if cell:
        widget = await cells.open_editor(ctx, cell)
        state = await inspect(widget)
    if state.kind == "list" and target.name and await choose_by_listing(ctx, widget, target.name, values):
        return None
    if len(set(values)) > 1 and state.native and not state.multiple:
        raise Refusal("rejected", f"{widget.what} takes one option, not {len(values)}")
    options = OptionList(ctx, widget, state.multiple or bool(state.chips))
    if state.role == "listbox" and not state.native and (len(values) > 1 or (await options.read())["multiple"]):
        # In a list that is always open, a plain click may replace the whole choice.
        options.modifiers = ("ControlOrMeta",)
    choice = _Selection(ctx, widget, options, {value: [value] for value in values if value.strip()})
    if state.kind == "select":
        await choice.set_native(values)
    elif (listed := await widget.call("listedFor")) is not None and len(values) == 1:
        await choice.type_listed(values[0], listed)
    elif state.shows_typed_text or not await choice.is_held(state):
        await choice.set_drawn(state)
    if cell:
        await cells.close_editor(ctx, cell)
        widget = cell
    if not read_back:
        return None
    again = await find_again(ctx, widget, target, "select")
    if again is None:
        return note_unread(ctx, widget)
    choice.widget, state = again
    if not await choice.is_held(state):
        raise Refusal("rejected", f"{widget.what} holds {_listed(state.chosen)}, not {_listed(list(values))}")
    return None


def _listed(texts: list[str]) -> str:
    return ", ".join(map(quoted, texts)) or "nothing"


@dataclass
class _Selection:
    ctx: StepContext
    widget: ElementHandle
    options: OptionList
    wanted: dict[str, list[str]]
    """For each value, the ways in which the closed box may show it."""
    was_picked: bool = False
    ticks_agree: bool = False
    """The open list had exactly the wanted options ticked."""
    _dropped: set[str] = field(default_factory=set)
    _nested: set[str] = field(default_factory=set)

    async def set_native(self, values: tuple[str, ...]) -> None:
        await self.ctx.prepare_input(self.widget)
        self.ctx.begin_action()
        # Counted first, since the page may send a request and hang before the call returns.
        self.ctx.count_input()
        answer = await self.widget.call("setSelect", values)
        if answer["problem"] or not answer["changed"]:
            self.ctx.take_back_input()
        value, texts = quoted(answer["value"]), answer["texts"]
        if answer["problem"] == "missing":
            raise no_such_option(self.widget, answer["value"], texts, is_blank=answer["isBlank"])
        if answer["problem"] == "ambiguous":
            raise Refusal("ambiguous", f"{self.widget.what} has {value} more than once: {_listed(texts)}")
        if answer["problem"] == "disabled":
            raise Refusal("disabled", f"option {value} of {self.widget.what} is disabled")
        self.wanted = {text: [text] for text in texts}
        await settle(self.ctx)

    async def type_listed(self, value: str, listed: list[str]) -> None:
        found = await self.widget.frame.call("matching", listed, value)
        if not found:
            raise no_such_option(self.widget, value, listed)
        await operate(self.ctx, self.widget)
        await keyboard.type_into(self.ctx, [self.widget], found[0], replace=True)
        await self.options.close()

    async def set_drawn(self, state: Field) -> None:
        await self.widget.call("expectPopup")
        try:
            # New choices come first, so that a missing option leaves the old ones alone.
            await self._pick_missing(even_if_shown=state.shows_typed_text)
            await self._drop_others()
            await self._start_over_if_too_many()
            if self.was_picked or self._dropped:
                await confirm(self.ctx, self.widget)
            await self.options.close()
        except Gone:
            # A choice may redraw the box or load another page.
            if not self.was_picked:
                raise CutShort("rejected", f"{self.widget.what} left the page before anything was chosen") from None

    async def _pick_missing(self, *, even_if_shown: bool = False) -> None:
        under = None
        for value in list(self.wanted):
            shown, _ = self._shown(await inspect(self.widget))
            if under or even_if_shown or not await self._among(shown, value):
                under = await self._pick(value, under)

    async def is_held(self, state: Field) -> bool:
        shown, hidden = self._shown(state)
        missing = [value for value in self.wanted if not await self._among(shown, value)]
        others = await self._others(shown)
        if not self.was_picked and not self._dropped and not self.ticks_agree:
            return not (missing or others or hidden)
        if len(self.wanted) == 1 and not self.options.is_multiple:
            # A box may show a single choice with a description, in pieces, or in a placeholder's grey.
            pieces = [" ".join(state.pieces), " / ".join(state.pieces), *state.pieces, state.text]
            if not missing or (not state.native and await self._among(pieces, missing[0])):
                return True
        if not others and len(missing) == hidden:
            return True
        # A button that only names its list, or counts the ticks, leaves only the list to read the choice from.
        is_summary = bool(shown) and not state.chips and not state.native and not self.options.offered.keys() & shown
        return self.ticks_agree and is_summary

    def _shown(self, state: Field) -> tuple[list[str], int]:
        """The choices that the box spells out, and how many more it only counts."""
        texts = state.chosen
        counts = [match for text in texts if len(texts) > 1 and (match := _OVERFLOW.fullmatch(text))]
        texts = [text for text in texts if not any(text == match[0] for match in counts)]
        is_joined = (self.options.is_multiple or len(self.wanted) > 1) and len(texts) == 1 and not state.chips
        if is_joined and not state.native and texts[0] not in {*self.wanted, *self.options.offered}:
            texts = _COMMA.split(texts[0])
        return texts, sum(int(match[1]) for match in counts)

    async def _among(self, texts: list[str], value: str) -> list[str]:
        """The texts that stand for a value."""
        if texts == self.wanted[value][:1]:
            return texts
        uniform = {_PATH.sub(" / ", text): text for text in texts}
        for spelling in self.wanted[value]:
            if found := await self.widget.frame.call("matching", list(uniform), _PATH.sub(" / ", spelling)):
                return [uniform[text] for text in found]
        # A box may show an option of a tree or a cascade with the path to it.
        leaves = {_PATH.split(text)[-1]: text for text in texts if text not in self.options.offered}
        found = await self.widget.frame.call("matching", list(leaves), value) if value in self._nested else []
        return [leaves[leaf] for leaf in found]

    async def _others(self, texts: list[str]) -> list[str]:
        ours = {text for value in self.wanted for text in await self._among(texts, value)}
        return [text for text in texts if text not in ours]

    async def _pick(self, value: str, under: ElementHandle | None) -> ElementHandle | None:
        """Gives the option if it only unfolded the next level of a cascade."""
        await self.options.open(self.wanted)
        name, under = await self._follow_path(value, under)
        option = await self.options.seek_sole(name, under)
        if option["is_nested"]:
            self._nested.add(value)
        spelled = self.wanted[value][-1]
        self.wanted[value] += [option["text"], option["label"], name]
        if not (option["ticked"] and (option["toggle"] or await self._has_only_ticks())):
            await self._tick(name, under)
        self.was_picked = True
        values = list(self.wanted)
        following = values[values.index(value) + 1 :]
        if not following:
            return None
        label = self.widget.part(option["id"])
        if not option["toggle"] and await self._leads_on(label, option["label"]):
            self.wanted[following[0]].append(f"{spelled} / {following[0]}")
            del self.wanted[value]
            return label
        state = await inspect(self.widget)
        if not (self.options.is_multiple or state.chips or (await self.options.read())["open"]):
            raise Refusal("rejected", f"{self.widget.what} takes one option, and now holds {_listed(state.chosen)}")
        return None

    async def _has_only_ticks(self) -> bool:
        """Whether the list alone tells what is chosen. Where the box does, a tick may be a mere highlight."""
        state = await inspect(self.widget)
        spells_all = state.native or (state.chips and not self._shown(state)[1])
        return self.options.is_multiple and not spells_all

    async def _leads_on(self, label: ElementHandle, name: str) -> bool:
        """Whether the option was a level of a cascade: it opened more options, and is no choice of its own."""
        state = await inspect(self.widget)
        if state.native or (self.options.is_multiple and name in self._shown(state)[0]):
            return False
        try:
            return bool((await self.options.read("", label))["texts"])
        except Gone:
            return False

    async def _follow_path(self, value: str, under: ElementHandle | None) -> tuple[str, ElementHandle | None]:
        """Unfolds all but the last part of "A / B / C", unless that is one option's name."""
        *branches, leaf = [part for part in _PATH.split(value) if part] or [value]
        if not branches or await self.options.in_sight(value, under):
            return value, under
        listing = await self.options.read(branches[0], under)
        if not any(option["branches"] for option in listing["matches"]):
            return value, under
        for branch in branches:
            under = await self.options.unfold(branch, under)
        return leaf, under

    async def _tick(self, name: str, under: ElementHandle | None) -> None:
        shown, hidden = self._shown(await inspect(self.widget))
        await self.options.click(name, under)
        self.was_picked = True
        if hidden:
            now_shown, now_hidden = self._shown(await inspect(self.widget))
            # It was among those that the box only counts, so the click took it out.
            if len(now_shown) + now_hidden < len(shown) + hidden:
                await self.options.seek(name, under)
                await self.options.click(name, under)

    async def _drop_others(self) -> None:
        while True:
            state = await inspect(self.widget)
            self.options.is_multiple |= bool(state.chips)
            others = [text for text in await self._chosen_by_mistake(state) if text not in self._dropped]
            if not others:
                return
            self._dropped.add(others[0])
            if cross := await self.widget.call("remover", others[0]):
                await operate(self.ctx, self.widget.part(cross))
            elif self.options.is_multiple:
                await self._untick(others[0], state)

    async def _start_over_if_too_many(self) -> None:
        """A choice that the box only counts and the list does not mark can be reached only by emptying the box."""
        shown, hidden = self._shown(await inspect(self.widget))
        if not hidden or len(shown) + hidden <= len(self.wanted):
            return
        for _ in range(len(shown) + hidden):
            chips = (await inspect(self.widget)).chips
            if chips and (cross := await self.widget.call("remover", chips[0])):
                await operate(self.ctx, self.widget.part(cross))
        await self._pick_missing()

    async def _untick(self, text: str, state: Field) -> None:
        await self.options.open()
        if not (state.native and state.input) or await self.options.in_sight(text):
            await self.options.seek(text)
            return await self.options.click(text)
        # A list that hides what is chosen, in a box without remove buttons: Backspace takes the last choice away.
        box = self.widget.part(state.input)
        await box.call("focus")
        for _ in state.chosen:
            if text in (await inspect(self.widget)).chosen:
                self.ctx.begin_action()
                await keyboard.type_into(self.ctx, [box], "", replace=True)
                await settle(self.ctx)
        return await self._pick_missing()

    async def _chosen_by_mistake(self, state: Field) -> list[str]:
        shown, hidden = self._shown(state)
        others = await self._others(shown)
        spells_all = not hidden and len(shown) - len(others) >= len(self.wanted)
        if not self.options.is_multiple and self.wanted:
            self.ticks_agree = not spells_all and await self._agree((await self.options.read())["ticked"])
            return []
        if state.native or (spells_all and (self.wanted or state.chips or not self.options.is_multiple)):
            return others
        await self.options.open()
        ticked = (await self.options.read())["selected" if state.chips else "ticked"]
        self.ticks_agree = await self._agree(ticked)
        return await self._others([*state.chips, *ticked])

    async def _agree(self, ticked: list[str]) -> bool:
        return len(ticked) == len(self.wanted) and not await self._others(ticked)
