"""One side of a tunnel: a socket as it is, or with TLS on it."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from typing import TypeVar

_CHUNK = 256 * 1024
_T = TypeVar("_T")


class SocketChannel:
    def __init__(self, connection: socket.socket, unread: bytes = b"") -> None:
        """`unread` was taken from the socket already."""
        self.socket, self._unread = connection, unread
        self._loop = asyncio.get_running_loop()

    async def peek(self) -> bytes:
        self._unread = await self.receive()
        return self._unread

    async def receive(self) -> bytes:
        """Nothing at the end. Raises `OSError`, as `send` does."""
        data, self._unread = self._unread, b""
        return data or await self._loop.sock_recv(self.socket, _CHUNK)

    async def send(self, data: bytes) -> None:
        await self._loop.sock_sendall(self.socket, data)


class TlsChannel(SocketChannel):
    """Not asyncio's streams, which would take the socket over: a tunnel decides itself how that ends."""

    def __init__(self, raw: SocketChannel, context: ssl.SSLContext, server_name: str | None = None) -> None:
        """With no `server_name`, this end is the server."""
        super().__init__(raw.socket)
        self.on_received: Callable[[ssl.SSLError | None], None] = lambda _: None
        self._raw, self._incoming, self._outgoing = raw, ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_name is None, server_name)
        self._reading, self._writing = asyncio.Lock(), asyncio.Lock()

    async def shake_hands(self) -> None:
        await self._complete(self._tls.do_handshake)

    async def receive(self) -> bytes:
        try:
            data = await self._complete(lambda: self._tls.read(_CHUNK))
        except (ssl.SSLEOFError, ssl.SSLZeroReturnError):
            return b""
        except ssl.SSLError as error:
            self.on_received(error)
            raise
        self.on_received(None)
        return data

    async def send(self, data: bytes) -> None:
        await self._complete(lambda: self._tls.write(data))

    async def _complete(self, operation: Callable[[], _T]) -> _T:
        """Either direction may have to write and to read, as when a server asks for the certificate late."""
        while True:
            try:
                result = operation()
            except ssl.SSLWantReadError:
                await self._flush()
                await self._fill()
            else:
                await self._flush()
                return result

    async def _flush(self) -> None:
        if data := self._outgoing.read():
            async with self._writing:
                await self._raw.send(data)

    async def _fill(self) -> None:
        is_being_filled = self._reading.locked()
        async with self._reading:
            if not (is_being_filled or self._incoming.pending):
                data = await self._raw.receive()
                self._incoming.write(data) if data else self._incoming.write_eof()
