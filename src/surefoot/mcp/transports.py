"""Serving MCP on standard input and output, or over streamable HTTP."""

import asyncio
import os
import signal
import socket

import uvicorn
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from surefoot.listening import ALL_INTERFACES, LOOPBACK, HttpServer, has_bearer_token, url_host
from surefoot.mcp.dispatcher import Dispatcher
from surefoot.mcp.server import serving

_SECONDS_TO_FINISH = 2


def _stop_signal() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def serve_stdio(dispatcher: Dispatcher) -> None:
    """Until the client hangs up. Meanwhile the transport sends whatever else is printed to standard error."""
    stop = _stop_signal()
    async with serving(dispatcher) as server:

        async def talk() -> None:
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())

        talking, stopping = asyncio.create_task(talk()), asyncio.create_task(stop.wait())
        await asyncio.wait([talking, stopping], return_when=asyncio.FIRST_COMPLETED)
        talking.cancel()
    if stop.is_set():
        # The thread that reads standard input cannot be stopped, and would keep the process alive.
        os._exit(0)
    talking.result()


async def serve_http(dispatcher: Dispatcher, listener: socket.socket, host: str, token: str) -> None:
    """At /mcp, until a signal comes."""
    names = [url_host(name) for name in (*LOOPBACK, host)]
    names += [socket.gethostname()] if host in ALL_INTERFACES else []
    port = listener.getsockname()[1]
    security = TransportSecuritySettings(
        allowed_hosts=[f"{name}{any_port}" for name in names for any_port in ("", ":*")],
        allowed_origins=[f"http://{name}:{port}" for name in names],
    )
    async with serving(dispatcher) as server:
        app = _for_bearer_of(token, server.streamable_http_app(transport_security=security))
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_SECONDS_TO_FINISH)
        await HttpServer(config).serve([listener])


def _for_bearer_of(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and not has_bearer_token(token, Headers(scope=scope)):
            refusal = PlainTextResponse("The bearer token is missing or wrong.", 401, {"WWW-Authenticate": "Bearer"})
            return await refusal(scope, receive, send)
        await app(scope, receive, send)

    return guarded
