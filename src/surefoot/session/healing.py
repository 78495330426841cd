"""Runs a step's handler, and tries a healed target if the first is not found."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from surefoot.network.gate import Write
from surefoot.page.core.frame_context import ElementHandle, Gone, ScriptFailure
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.replacements import MissingTarget, traits_of
from surefoot.page.locate.search import Match, Search, TargetListener
from surefoot.page.wait.retry import NotYet
from surefoot.session.listeners import OutcomeListener, WriteListener
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.observation import Observation, PageChange
from surefoot.vocabulary.results import Heal
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.traits import Effect, Traits, page_of, request_pattern

_MOST_MESSAGES = 3
_MOST_REQUESTS = 20


class NotHealed(Exception):
    """Why no replacement was found, if there is something to say."""

    def __init__(self, why: str = "", *, is_changed: bool = False) -> None:
        super().__init__(why)
        self.why, self.is_changed = why, is_changed
        """Whether the remembered control is there, under another name."""


class StepHealer(Protocol):
    """`key` is the step's key that holds the target, such as "click" or "to"."""

    @property
    def keys(self) -> tuple[str, ...]: ...

    def has_drifted(self, key: str, url: str, match: Match) -> bool:
        """Whether the name now only matches words or a field that were there beside the remembered control."""

    def wants_traits(self, key: str, url: str) -> bool: ...

    def matched(self, key: str, url: str, traits: Traits, tier: float) -> None: ...

    async def known_stand_in(self, key: str, gap: MissingTarget) -> Target | None:
        """One that an earlier run has kept, and that need not be waited for."""

    async def stand_in(self, key: str, gap: MissingTarget) -> Target:
        """Raises `NotHealed`."""

    def may_confirm(self, message: str) -> bool: ...

    async def before_write(self, write: Write) -> None:
        """Raises `Refusal` if a healed step may not send it."""

    def review(self, effect: Effect) -> Refusal | None:
        """For a step that has ended with no refusal."""

    def heals(self, number: int, refusal: Refusal | None, *, has_acted: bool) -> tuple[Heal, ...]: ...


class _Renamed(Exception):
    def __init__(self, key: str, target: Target) -> None:
        self.key, self.target = key, target


class Healing(TargetListener, OutcomeListener, WriteListener):
    def __init__(self, step: Step, healer: StepHealer) -> None:
        self._step, self._healer = step, healer
        self._healed: set[str] = set()
        self._missing: tuple[str, Search] | None = None
        self._noted: dict[str, ElementHandle] = {}

    async def run(self, ctx: StepContext, handle: Callable[[Step], Awaitable[object]]) -> object:
        while True:
            try:
                return await self._try(ctx, handle)
            except _Renamed as renamed:
                self._step = self._step.model_copy(update={renamed.key: renamed.target})
                self._healed.add(renamed.key)
                self._missing = None

    def may_confirm(self, message: str) -> bool:
        return self._healer.may_confirm(message)

    async def before_write(self, ctx: StepContext, write: Write) -> None:
        await self._healer.before_write(write)

    async def _try(self, ctx: StepContext, handle: Callable[[Step], Awaitable[object]]) -> object:
        try:
            return await handle(self._step)
        except Refusal as refusal:
            is_absence = refusal.reason in ("not_found", "hidden", "covered")
            if not (self._missing and is_absence) or ctx.inputs_sent or ctx.clock.run_is_over:
                raise
            if why := (await self._heal(ctx, *self._missing)).why:
                raise Refusal(refusal.reason, f"{refusal.message}; {why}", refusal.candidates) from None
            raise

    async def _heal(self, ctx: StepContext, key: str, found: Search) -> NotHealed:
        """Raises `_Renamed` if it can."""
        ctx.clock.restart()
        try:
            raise _Renamed(key, await self._healer.stand_in(key, MissingTarget(ctx, found)))
        except NotHealed as not_healed:
            return not_healed
        except Gone:
            return NotHealed()

    async def on_search(self, ctx: StepContext, found: Search, *, is_optional: bool = False) -> None:
        key = next((key for key in self._healer.keys if getattr(self._step, key) is found.target), None)
        if key is None:
            return
        url, best, is_own = ctx.url, found.best(), key not in self._healed
        has_drifted = is_own and bool(best) and all(self._healer.has_drifted(key, url, match) for match in best)
        is_shut_out = found.verb not in ("read", "table", "any") and all(match.behind for match in best)
        if not (has_drifted or is_shut_out or all(match.unseen for match in best)):
            self._missing = None
            if len(best) == 1 and self._noted.get(key) != best[0].element and self._healer.wants_traits(key, url):
                self._noted[key] = best[0].element
                try:
                    self._healer.matched(key, url, await traits_of(best[0].element, found.verb), best[0].tier)
                except ScriptFailure as failure:
                    ctx.activity.note(f"{found.target} is not remembered: {failure.message}")
        elif is_optional and is_own:
            if (not_healed := await self._heal(ctx, key, found)).is_changed:
                raise Refusal("not_found", f"nothing matches {found.target}; {not_healed.why}")
        elif is_own and not ctx.inputs_sent:
            self._missing = key, found
            if known := await self._healer.known_stand_in(key, MissingTarget(ctx, found)):
                raise _Renamed(key, known)
            if has_drifted and not best[0].unseen:
                message = f"what {found.target} meant on earlier runs is gone, and only {best[0].element.what} is left"
                raise NotYet("not_found", message)

    def objection(self, seen: Observation, *, is_ok: bool) -> Refusal | None:
        """A healed step must also have had its remembered effect."""
        return self._healer.review(_effect_of(seen)) if is_ok else None


def _effect_of(seen: Observation) -> Effect:
    asked, change = [each for each in seen.requests if each.kind != "asset"], seen.change or PageChange()
    has_moved = seen.has_loaded or page_of(seen.url) != page_of(seen.url_before)
    requests = (request_pattern(each.method, each.url) for each in asked)
    has_messages = len(change.new_text) <= _MOST_MESSAGES and not has_moved
    return Effect(
        page=page_of(seen.url) if has_moved else "",
        title=f"title: {change.title[:300]}" if change.title else "",
        requests=tuple(dict.fromkeys(requests))[:_MOST_REQUESTS],
        has_written=bool(seen.writes),
        has_failed_request=any((each.status or 0) >= 400 for each in asked),
        dialogs=tuple(dialog.message[:200] for dialog in seen.dialogs),
        opens_tab=bool(seen.tabs),
        downloads=seen.has_downloads,
        changes_page=change.is_any,
        messages=tuple(line[:200] for line in change.new_text) if has_messages else (),
    )
