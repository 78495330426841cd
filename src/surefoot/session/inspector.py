"""Finding things out about the page around a step, for layers that must not touch the browser."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from typing import Self

from playwright.async_api import Error

from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, Gone, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import search
from surefoot.page.wait.retry import NotYet, retry
from surefoot.session.executor import Executor
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.page_content import Control, VisibleText
from surefoot.vocabulary.targets import Target, Verb

_MOST_TRIED = 60


@dataclass(frozen=True)
class Found:
    """The one element that a target means at this moment."""

    target: Target
    verb: Verb
    control: Control
    _ctx: StepContext
    _element: ElementHandle

    async def wordings(self, known: Collection[str], *, afresh: bool) -> list[Target]:
        """Targets that mean just this element now: the plainest, then others by its row or a `known` value.

        Unless `afresh`, the step's own target counts as the plainest.
        """
        offer = await self._element.call("wordingsOf", self.verb)
        plainest = None if afresh else self.target
        for written in offer["tries"][:_MOST_TRIED] if afresh else ():
            if plainest := await self._if_unique(written):
                break
        base = plainest.written() if plainest else {"role": offer["role"]}
        values = [value for value in known if len(value) > 2]
        cells = [value for value in values if any(value in cell for cell in offer["cells"])]
        keys = [key for _, key in self.control.record_keys] or offer["cells"]
        cells += [cell for cell in offer["cells"] if cell in known or (afresh and "within" in base and cell in keys)]
        tries = [base | {"within": cell} for cell in dict.fromkeys(cells)]
        role = {"role": offer["role"]} if self.control.kind != "text" else {}
        tries += [{"contains": value, **role} for value in values if value in self.control.name != value]
        others = [await self._if_unique(written) for written in tries[:_MOST_TRIED]]
        return [target for target in (plainest, *others) if target]

    async def _if_unique(self, written: dict[str, object]) -> Target | None:
        with contextlib.suppress(ValueError, Refusal):
            target = Target.model_validate(written, context={"refs": False})
            found = await search(self._ctx, target, self.verb)
            one = found.one()
            destinations = {match.element: match.destination for match in found.matches}
            if one == self._element or (destinations[one] and destinations[one] == destinations.get(self._element)):
                return target
            if self.verb == "click" and one.frame is self._element.frame:
                return target if await one.call("standsFor", self._element, self.verb) else None
        return None


async def found_as(ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> Found:
    return Found(target, verb, Control(**await element.call("purposeOf")), ctx, element)


class Inspector:
    """Made by `Inspector.at`. Its methods raise `Refusal` if the page hangs or has crashed."""

    def __init__(self, executor: Executor) -> None:
        self._executor, self._window = executor, executor.window

    @classmethod
    @contextlib.asynccontextmanager
    async def at(cls, executor: Executor, why_not: Callable[[str], str | None]) -> AsyncIterator[Self]:
        """While this lasts, no tab loads an address for which `why_not` gives a reason."""
        window = executor.window

        def is_allowed(address: str, is_tab: bool) -> bool:
            # A frame is a part of its page, but a local page must not show other local files in one.
            is_local = address.startswith("file:") and any(tab.page.url.startswith("file:") for tab in window.tabs)
            if (is_tab or is_local) and (why := why_not(address)):
                window.activity.forbidden = Refusal("blocked", why)
                return False
            return True

        async with contextlib.AsyncExitStack() as stack:
            async with executor.inspecting():
                await stack.enter_async_context(window.context.gate.guarding_pages(is_allowed))
            yield cls(executor)

    @property
    def url(self) -> str:
        return self._window.url

    @property
    def allow(self) -> tuple[str, ...] | None:
        """The browser's own allow-list."""
        return self._window.allow

    @property
    def may_have_socket(self) -> bool:
        return any(tab.may_have_socket for tab in self._window.tabs)

    async def find(self, target: Target, verb: Verb) -> Found | None:
        """One look, with no waiting."""
        async with self._executor.inspecting() as ctx:
            with contextlib.suppress(NotYet, Gone):
                element = (await search(ctx, target, verb, self.queries_about_match(verb))).one()
                return await found_as(ctx, target, verb, element)
        return None

    def queries_about_match(self, verb: Verb) -> list[Query]:
        return [("purposeOf", SOLE_MATCH)]

    def _queries_after_text(self) -> list[Query]:
        return []

    async def focus(self) -> tuple[Control | None, list[Control]]:
        """What has the focus, and the buttons that Enter may press from there."""
        async with self._executor.inspecting() as ctx:

            async def follow() -> tuple[Control | None, list[Control]]:
                frame = await ctx.tab.top()
                while (answer := await frame.call("focusAndButtons")) and "frame" in answer:
                    frame = await ctx.tab.inside(frame.element(answer["frame"]))
                return (
                    (Control(**answer["own"]), [Control(**one) for one in answer["buttons"]]) if answer else (None, [])
                )

            return await retry(ctx, follow)

    async def visible_text(self) -> VisibleText:
        """As much as the page gives; never raises."""
        visible_text = VisibleText()
        with contextlib.suppress(Refusal):
            if self._window.tab.is_hung:
                return visible_text
            async with self._executor.inspecting() as ctx:
                frames = [await ctx.tab.top()]
                for frame in frames:
                    said = await frame.call("pageSays", then=() if frame.owner else self._queries_after_text())
                    visible_text.text += said["text"] + "\n"
                    visible_text.prose += said["prose"]
                    visible_text.headings += said["headings"]
                    visible_text.alerts += said["alerts"]
                    frames += await ctx.tab.shown_frames(frame, said["frames"])
        return visible_text

    async def text_and_cookies(self) -> tuple[VisibleText, int]:
        return await asyncio.gather(self.visible_text(), self._cookies())

    async def _cookies(self) -> int:
        """A digest, which tells only whether they have changed."""
        with contextlib.suppress(Error):
            jar = await self._window.context.playwright.cookies()
            return hash(frozenset((each.get("domain"), each.get("name"), each.get("value")) for each in jar))
        return 0
