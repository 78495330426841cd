"""Waiting until the page has finished reacting to an action. js/wait/settle.js does the part inside each frame."""

import asyncio
import re
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from surefoot.network.proxy.tunnel import plain_failure
from surefoot.network.request_log import Exchange
from surefoot.page.core.frame_context import ElementHandle, FrameContext, Gone, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.targets import quoted

_LOADING_SECONDS = 3
_POPUP_SECONDS = 2
_REFRESH = re.compile(r"\s*([0-2])\s*[;,]\s*\S")
_PROMPT_SECONDS = 0.5
_UNREADABLE_FRAME_SECONDS = 1
# Each round in the page is short, so that what only the browser knows is looked at between rounds.
_ROUND_SECONDS = 0.5


@dataclass
class _Round:
    is_calm: bool = True
    is_parsed: bool = True
    has_unreadable_frame: bool = False


async def settle(ctx: StepContext, *, follow_tabs: bool = True) -> None:
    """Raises a `Refusal` for an unplanned dialog, or a navigation that is forbidden, fails or does not end."""
    ctx.clock.restart()
    last = _Round()
    unreadable_since, has_lost_page = None, False
    while ctx.clock.left:
        raise_for_trouble(ctx)
        if follow_tabs and (opened := _tab_to_follow(ctx)):
            ctx.window.switch_to(opened)
        if _is_under_way(ctx):
            await ctx.window.next_event(min(0.1, ctx.clock.left))
            continue
        tab = ctx.tab
        try:
            last = _Round()
            await _settle_opener(ctx, tab, last)
            await _settle_frames(ctx, tab, await tab.top(), last)
        except Gone:
            # The first time, it was nearly always the page that the action left, and the next one is there.
            if has_lost_page:
                await ctx.window.next_event(0.02)
            has_lost_page = True
            continue
        if last.has_unreadable_frame:
            unreadable_since = unreadable_since or time.monotonic()
            last.is_calm &= time.monotonic() - unreadable_since > _UNREADABLE_FRAME_SECONDS
        is_current = tab is ctx.tab and not (follow_tabs and _tab_to_follow(ctx))
        if last.is_calm and is_current and not _is_under_way(ctx):
            break
    raise_for_trouble(ctx)
    stuck = [each for each in ctx.activity.since(ctx.since) if each.is_open and each.is_for_top]
    if not ctx.clock.left and (stuck or not last.is_parsed):
        address = stuck[-1].request.url if stuck else ctx.url
        raise Refusal("timeout", f"{address} did not load within {ctx.clock.timeout:g} s")
    ctx.clock.restart()


def settling_ahead(ctx: StepContext, frame: FrameContext, reading: ElementHandle | None = None) -> list[Query]:
    """For the call that ends an action: what `settle`, the read-back and the judge will ask of a frameless page.

    The call's own answer is lost if the action leaves the page meanwhile, so its caller must be able to do without.
    """
    if frame.owner or frame.children or ctx.clock.left < _ROUND_SECONDS:
        return []
    return [_round_of(ctx), *([("inspect", reading)] if reading and reading.frame is frame else []), ctx.evidence_query]


def _round_of(ctx: StepContext) -> Query:
    return "settle", ctx.since_in_page, min(_ROUND_SECONDS, ctx.clock.left) * 1000


def _tab_to_follow(ctx: StepContext) -> Tab | None:
    opened = [tab for tab in ctx.activity.tabs if tab in ctx.window.tabs]
    return opened[-1] if opened and opened[-1] is not ctx.tab else None


async def _settle_opener(ctx: StepContext, current: Tab, round_: _Round) -> None:
    """When an action changes tabs, part of the reaction happens in the opener."""
    acted_in = ctx.acted_in
    if acted_in is None or acted_in is current:
        return
    if acted_in not in ctx.window.tabs:
        # An opener often polls to learn that its popup has closed, which goes back to the click that opened it.
        ctx.since, ctx.acted_in = acted_in.opened_since, current
        await (await current.top()).call("nextTick", ctx.since_in_page)
    elif current.page.url == "about:blank":
        # It may be about to give the blank tab an address.
        await _settle_frames(ctx, acted_in, await acted_in.top(), round_)


async def _settle_frames(ctx: StepContext, tab: Tab, frame: FrameContext, round_: _Round) -> None:
    known = [child for child in frame.children.values() if not child.is_gone]
    if not all(exchange.is_call for exchange in ctx.activity.since(ctx.since)):
        # A script that came meanwhile may not have run when the page gave its answer ahead.
        frame.forget_answers()

    async def settle_child(child: FrameContext) -> None:
        try:
            await _settle_frames(ctx, tab, child, round_)
        except Gone:
            round_.is_calm = False

    # Frames wait side by side, so that ten of them cost one paint.
    own = frame.call(*_round_of(ctx))
    report: dict[str, Any] = (await asyncio.gather(own, *map(settle_child, known)))[0] if known else await own
    has_company = bool(known or frame.owner)
    round_.is_calm &= report["quiet"] and not (report["waited"] and has_company)
    if frame.owner is None:
        round_.is_parsed = report["parsed"]
        ctx.activity.status = ctx.activity.status if report["status"] is None else report["status"]
    shown = [iframe["id"] for iframe in report["frames"] if not iframe["unseen"]]
    frame.children = {handle: child for handle, child in frame.children.items() if handle in shown}
    for handle in shown:
        if frame.children.get(handle) not in known:
            try:
                await tab.inside(frame.element(handle))
                round_.is_calm = False
            except Gone:
                round_.has_unreadable_frame = True


def _is_under_way(ctx: StepContext) -> bool:
    """Whether a document, a script or a popup is on its way, none of which a script in the page can see."""
    activity, now = ctx.activity, time.time()
    recent = activity.since(ctx.since)
    is_loading_page = any(exchange.is_for_top for exchange in recent)
    # A document that came before the probe may have kept a `fetch` that the probe cannot follow.
    is_older = ctx.tab.was_loaded_unseen and ctx.window.context.shared
    unfollowed = [each for each in recent if is_older and not (each.cause or each.response)]
    loads = [each for each in recent if each.is_open and (not each.is_call or each in unfollowed)]
    last_answer = max([ctx.since, *(each.ended for each in recent if each.is_call or each.is_for_top)])
    for load in loads:
        # Nothing tells who asked for a script. One that does not follow the action or a response is likely a poll.
        lag = load.started - last_answer
        is_ours = not is_loading_page and (lag < _PROMPT_SECONDS or load.is_navigation)
        if load.is_for_top or is_ours or (now - load.started < _LOADING_SECONDS and lag < _LOADING_SECONDS):
            return True
    page = next((each for each in reversed(recent) if each.is_for_top), None)
    refresh = _REFRESH.match(page.response.headers.get("refresh", "")) if page and page.response else None
    if page and refresh and now < page.ended + int(refresh[1]) + 1:
        return True
    popups = activity.popups_announced
    awaits_popup = len(popups) > len(activity.tabs) + len(activity.downloads)
    if awaits_popup and now - max([popups[-1], *(each.ended for each in recent if each.is_for_top)]) < _POPUP_SECONDS:
        return True
    return ctx.tab.is_leaving


def raise_for_trouble(ctx: StepContext) -> None:
    if ctx.activity.forbidden:
        raise ctx.activity.forbidden
    if dialog := ctx.activity.unplanned:
        said = f" {quoted(dialog.message)}" if dialog.message else ""
        advice = 'add "dialog: accept" or "dialog: dismiss" to the step that opens it'
        asked = sum(each.kind != "alert" for each in ctx.activity.dialogs)
        if ctx.activity.plan and asked > ctx.activity.plan.questions:
            advice = f'to answer it too, add "questions: {ctx.activity.plan.questions + 1}" to the step'
        raise Refusal("unexpected", f"an unplanned {dialog.kind} dialog{said} appeared and was dismissed; {advice}")
    loads = [exchange for exchange in ctx.activity.exchanges if exchange.is_navigation]
    left_page = any(exchange.is_for_top for exchange in loads)
    for exchange in loads:
        address = urlsplit(exchange.request.url)
        # A frame that a page brings along is a background request; one that is sent elsewhere is a navigation.
        is_sent_away = not left_page and exchange.leaves_a_page
        if address.hostname and not is_allowed(address.hostname, ctx.window.allow):
            if exchange.is_for_top or is_sent_away:
                raise Refusal("blocked", f"{address.hostname} is not among the allowed hosts ({exchange.request.url})")
        elif exchange.is_for_top and exchange.failure and not _was_called_off(exchange):
            raise unreachable(ctx.window, exchange.request.url, exchange.failure)


def _was_called_off(exchange: Exchange) -> bool:
    """A download, an empty response or a newer navigation ends a request this way."""
    return "ERR_ABORTED" in (exchange.failure or "") or "ERR_HTTP_RESPONSE_CODE_FAILURE" in (exchange.failure or "")


def unreachable(window: Window, url: str, failure: str) -> Refusal:
    return Refusal("navigation", f"{url} did not load: {window.context.why_unreachable(url) or plain_failure(failure)}")
