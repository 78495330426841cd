"""The HTTP server of `surefoot serve`."""

import asyncio
import socket

import uvicorn

from surefoot.console.access import Access
from surefoot.console.app import make_app
from surefoot.listening import HttpServer
from surefoot.service.service import Service

_SECONDS_TO_FINISH = 5


class ConsoleServer(HttpServer):
    def __init__(self, service: Service, access: Access) -> None:
        self._closing = asyncio.Event()
        config = uvicorn.Config(
            make_app(service, access, self._closing),
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._closing.set()
        await super().shutdown(sockets)
