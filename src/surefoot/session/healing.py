"""Runs a step's handler under the eyes of a mender, which may put another target in place of one that is missing."""

from collections.abc import Awaitable, Callable
from typing import Protocol
from urllib.parse import urlsplit

from surefoot.page.core.frame_context import ElementHandle, Gone, ScriptFailure
from surefoot.page.core.window import Window
from surefoot.page.locate.replacements import Gap, traits_of
from surefoot.page.locate.search import Match, Search
from surefoot.page.view.changes import NOTHING
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Heal
from surefoot.vocabulary.steps import Step
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.traits import Effect, Traits, page_of, without_data

_MOST_MESSAGES = 3
_MOST_REQUESTS = 20


class Unmended(Exception):
    """Why nothing stands in, if there is something to say."""

    def __init__(self, why: str = "", *, is_changed: bool = False) -> None:
        super().__init__(why)
        self.why, self.is_changed = why, is_changed
        """Whether the remembered control is there, under another name."""


class Mender(Protocol):
    """`key` is the step's key that holds the target, such as "click" or "to"."""

    @property
    def keys(self) -> tuple[str, ...]: ...

    def has_drifted(self, key: str, url: str, match: Match) -> bool:
        """Whether the name now only matches words or a field that were there beside the remembered control."""

    def wants_traits(self, key: str, url: str) -> bool: ...

    def matched(self, key: str, url: str, traits: Traits, tier: float) -> None: ...

    async def known_stand_in(self, key: str, gap: Gap) -> Target | None:
        """One that an earlier run has kept, and that need not be waited for."""

    async def stand_in(self, key: str, gap: Gap) -> Target:
        """Raises `Unmended`."""

    def may_confirm(self, message: str) -> bool: ...

    def review(self, effect: Effect) -> Refusal | None:
        """For a step that has ended with no refusal."""

    def heals(self, number: int, refusal: Refusal | None, *, has_acted: bool) -> tuple[Heal, ...]: ...


class _Renamed(Exception):
    def __init__(self, key: str, target: Target) -> None:
        self.key, self.target = key, target


class Mending:
    def __init__(self, window: Window, step: Step, mender: Mender) -> None:
        self._window, self._step, self._mender = window, step, mender
        self._url = window.url
        self._mended: set[str] = set()
        self._missing: tuple[str, Search] | None = None
        self._noted: dict[str, ElementHandle] = {}

    async def run(self, handle: Callable[[Step], Awaitable[object]]) -> object:
        window = self._window
        earlier = window.on_search, window.may_confirm
        window.on_search = self._on_search
        window.may_confirm = lambda message: earlier[1](message) and self._mender.may_confirm(message)
        try:
            while True:
                try:
                    return await self._try(handle)
                except _Renamed as renamed:
                    self._step = self._step.model_copy(update={renamed.key: renamed.target})
                    self._mended.add(renamed.key)
                    self._missing = None
        finally:
            window.on_search, window.may_confirm = earlier

    async def _try(self, handle: Callable[[Step], Awaitable[object]]) -> object:
        try:
            return await handle(self._step)
        except Refusal as refusal:
            is_absence = refusal.reason in ("not_found", "hidden", "covered")
            if not (self._missing and is_absence) or self._window.inputs_sent or self._window.clock.run_is_over:
                raise
            if why := (await self._mend(*self._missing)).why:
                raise Refusal(refusal.reason, f"{refusal.message}; {why}", refusal.candidates) from None
            raise

    async def _mend(self, key: str, found: Search) -> Unmended:
        """Raises `_Renamed` if it can."""
        self._window.clock.restart()
        try:
            raise _Renamed(key, await self._mender.stand_in(key, Gap(self._window, found)))
        except Unmended as unmended:
            return unmended
        except Gone:
            return Unmended()

    async def _on_search(self, found: Search, is_optional: bool = False) -> None:
        key = next((key for key in self._mender.keys if getattr(self._step, key) is found.target), None)
        if key is None:
            return
        url, best, is_own = self._window.url, found.best(), key not in self._mended
        has_drifted = is_own and bool(best) and all(self._mender.has_drifted(key, url, match) for match in best)
        is_shut_out = found.verb not in ("read", "table", "any") and all(match.behind for match in best)
        if not (has_drifted or is_shut_out or all(match.unseen for match in best)):
            self._missing = None
            if len(best) == 1 and self._noted.get(key) != best[0].element and self._mender.wants_traits(key, url):
                self._noted[key] = best[0].element
                try:
                    self._mender.matched(key, url, await traits_of(best[0].element, found.verb), best[0].tier)
                except ScriptFailure as failure:
                    self._window.activity.note(f"{found.target} is not remembered: {failure.message}")
        elif is_optional and is_own:
            if (unmended := await self._mend(key, found)).is_changed:
                raise Refusal("not_found", f"nothing matches {found.target}; {unmended.why}")
        elif is_own and not self._window.inputs_sent:
            self._missing = key, found
            if known := await self._mender.known_stand_in(key, Gap(self._window, found)):
                raise _Renamed(key, known)
            if has_drifted and not best[0].unseen:
                message = f"what {found.target} meant on earlier runs is gone, and only {best[0].element.what} is left"
                raise NotYet("not_found", message)

    def review(self, change: str) -> Refusal | None:
        window, activity = self._window, self._window.activity
        asked = [
            each
            for each in activity.since(window.since)
            if (each.is_call or each.is_navigation) and each.request.url not in activity.polls
        ]
        has_moved = activity.status is not None or page_of(window.url) != page_of(self._url)
        lines = change.splitlines()
        added = [line[2:].strip() for line in lines if line.startswith("+ ")]
        prose = [line for line in added if " @" not in line and "|" not in line]
        requests = (f"{each.request.method} {without_data(urlsplit(each.request.url).path)}" for each in asked)
        effect = Effect(
            page=page_of(window.url) if has_moved else "",
            title=next((line for line in lines[:3] if line.startswith("title: ")), ""),
            requests=tuple(dict.fromkeys(requests))[:_MOST_REQUESTS],
            has_failed_request=any(each.response and each.response.status >= 400 for each in asked),
            dialogs=tuple(dialog.message[:200] for dialog in activity.dialogs),
            opens_tab=bool(activity.tabs),
            downloads=bool(activity.downloads),
            changes_page=change not in ("", NOTHING),
            messages=tuple(line[:200] for line in prose) if len(prose) <= _MOST_MESSAGES and not has_moved else (),
        )
        return self._mender.review(effect)
