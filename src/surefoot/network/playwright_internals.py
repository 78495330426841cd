"""What working beside a user's own Playwright script needs, and Playwright's public API does not offer.

No other file uses Playwright's private names, and Surefoot's own browsers need none of these.
"""

import asyncio
import contextlib
import functools
import json
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from typing import Any, TypeVar, cast

from playwright import sync_api
from playwright._impl._async_base import mapping
from playwright.async_api import BrowserContext, Page, Route

_T = TypeVar("_T")


def route_count(*routed: Page | BrowserContext) -> int:
    return sum(len(each._impl_obj._routes) for each in routed)


def replace_network(route: Route, send: Callable[[], Awaitable[None]], on_body: Callable[[bytes], None]) -> None:
    """Once the other handlers let the request go on, `send` handles it. `on_body` gets an answer that they give."""
    inner: Any = route._impl_obj
    fulfill = inner._inner_fulfill

    async def continue_by_sending(*_: object, **__: object) -> None:
        waiting, inner._inner_fulfill = inner._handling_promise, fulfill
        inner._start_handling()
        try:
            await send()
        finally:
            inner._handling_promise = waiting

    async def fulfill_and_tell(**answer: Any) -> None:
        body = answer["body"] if answer["json"] is None else json.dumps(answer["json"], default=str)
        body = await answer["response"].body() if body is None and answer["response"] else body or b""
        on_body(body.encode() if isinstance(body, str) else body)
        await fulfill(**answer)

    inner._inner_continue, inner._inner_fulfill = continue_by_sending, fulfill_and_tell


@contextlib.contextmanager
def dialog_handlers_passed_over(owner: Page | BrowserContext, pages: Collection[Page]) -> Iterator[None]:
    """The handlers that it has now get no dialog of these pages."""
    inner = owner._impl_obj
    handlers = inner.raw_listeners("dialog")

    def hand_on(dialog: Any) -> None:
        for handler in () if dialog.page and mapping.from_impl(dialog.page) in pages else handlers:
            inner._call_handler("dialog", handler, (dialog,))

    if handlers:
        inner.on("dialog", hand_on)
    for handler in handlers:
        inner.remove_listener("dialog", handler)
    try:
        yield
    finally:
        for handler in reversed(handlers):
            inner.prepend_listener("dialog", handler)
        inner.remove_listener("dialog", hand_on)


def as_async(synchronous: sync_api.Page | sync_api.Locator) -> Any:
    """The same object in the asynchronous API, for work that `run_beside` runs."""
    _keep_wrappers_apart()
    return mapping.from_impl(synchronous._impl_obj)


def run_beside(synchronous: sync_api.Page | sync_api.Locator, work: Coroutine[Any, Any, _T]) -> _T:
    """Runs it on the event loop that the synchronous API drives during each of its calls."""
    task = synchronous._loop.create_task(work)
    try:
        return cast(_T, synchronous._sync(task))
    except KeyboardInterrupt:
        # The step is journalled as interrupted before Ctrl-C goes on.
        task.cancel()
        synchronous._sync(asyncio.wait([task], timeout=15))
        raise


@functools.cache
def _keep_wrappers_apart() -> None:
    """Both APIs wrap the same objects, and would keep their wrappers in the same attribute of each."""
    usual = mapping.from_maybe_impl

    def from_maybe_impl(obj: Any, visited: Any = None) -> Any:
        wrapper = mapping._mapping.get(getattr(obj, "_api_impl_class", type(obj)))
        if not (wrapper and getattr(obj, "_dispatcher_fiber", None)):
            return usual(obj, visited)
        if not hasattr(obj, "_async_wrapper"):
            obj._async_wrapper = wrapper(obj)
        return obj._async_wrapper

    mapping.from_maybe_impl = from_maybe_impl  # type: ignore[method-assign]
