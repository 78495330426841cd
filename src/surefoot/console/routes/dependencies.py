"""The parameters and the polling that routes share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Header, Request

from surefoot.service.service import Service


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


ServiceDependency = Annotated[Service, Depends(_service)]
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=500,
        description="The same request with the same key starts nothing new, and answers 200 with what it started.",
    ),
]


async def poll_times(request: Request, *, every: float, within: float = float("inf")) -> AsyncIterator[None]:
    """The moments at which to look at the database: now, and again until the time is up or the server closes.

    A change may come from another machine, or from a process that knows nothing of this one.
    """
    closing: asyncio.Event = request.app.state.closing
    clock = asyncio.get_running_loop().time
    deadline = clock() + within
    yield
    while not closing.is_set() and (left := deadline - clock()) > 0:
        with suppress(TimeoutError):
            await asyncio.wait_for(closing.wait(), min(every, left))
        yield
