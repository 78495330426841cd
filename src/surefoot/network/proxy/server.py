"""A SOCKS5 proxy on loopback, through which every connection of one context goes."""

import asyncio
import contextlib
import socket
import ssl
from functools import partial

from surefoot.network.proxy.certificates import decrypt
from surefoot.network.proxy.channels import SocketChannel
from surefoot.network.proxy.clients import ClientCheck
from surefoot.network.proxy.pending_requests import HostPort, PendingRequests
from surefoot.network.proxy.tunnel import Tunnel
from surefoot.network.proxy.upstream import TLS_HANDSHAKE, HostUnreachable, Upstream
from surefoot.vocabulary.hosts import is_allowed

# From RFC 1928.
_VERSION, _CONNECT, _BY_NAME = 5, 1, 3
_NO_AUTHENTICATION = b"\x05\x00"
_GRANTED, _NOT_ALLOWED, _UNREACHABLE = (bytes([_VERSION, code, 0, 1]) + bytes(6) for code in (0, 2, 4))


class ProxyServer:
    def __init__(
        self, allow: tuple[str, ...] | None, upstream: Upstream, pending: PendingRequests, clients: ClientCheck
    ) -> None:
        self.allow = allow
        self._certificates: list[tuple[tuple[str, ...], ssl.SSLContext]] = []
        self._decrypting: set[asyncio.Task[object]] = set()
        self._upstream = upstream
        self._pending = pending
        self._clients = clients
        self._refused: dict[str, None] = {}
        self.failures: dict[HostPort, str] = {}
        """Why the last connection to each endpoint failed."""
        self._loop = asyncio.get_running_loop()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self._listener.setblocking(False)
        self.address = f"socks5://127.0.0.1:{self._listener.getsockname()[1]}"
        self._tasks = {asyncio.create_task(self._accept())}

    def take_refused(self) -> list[str]:
        refused, self._refused = self._refused, {}
        return list(refused)

    def present(self, certificates: list[tuple[tuple[str, ...], ssl.SSLContext]]) -> None:
        """The hosts and the TLS of each client certificate. A connection that was made with an earlier one ends."""
        for task in self._decrypting if certificates != self._certificates else ():
            task.cancel()
        self._certificates = certificates

    def refuses(self, endpoint: HostPort) -> bool:
        """By the allow-list. It is noted for `take_refused`."""
        if is_allowed(endpoint.host, self.allow):
            return False
        self._refused[endpoint.host] = None
        return True

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self._listener.close()

    async def _accept(self) -> None:
        while True:
            with contextlib.suppress(ConnectionError):
                browser, _ = await self._loop.sock_accept(self._listener)
                self._start(browser)

    def _start(self, browser: socket.socket) -> None:
        task = asyncio.create_task(self._serve(browser))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: browser.close())

    async def _serve(self, browser: socket.socket) -> None:
        # The browser drops connections whenever it likes.
        with contextlib.suppress(OSError):
            if not await self._clients.accepts(browser):
                return
            browser.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            endpoint = await self._asked_for(browser)
            if self.refuses(endpoint):
                self.failures[endpoint] = "not on the allow-list"
                await self._loop.sock_sendall(browser, _NOT_ALLOWED)
            elif self._pending.is_cut_off(endpoint):
                self.failures[endpoint] = "the server stopped answering"
                await self._loop.sock_sendall(browser, _UNREACHABLE)
            else:
                await self._connect(browser, endpoint)

    async def _connect(self, browser: socket.socket, endpoint: HostPort) -> None:
        direct, is_granted = self._upstream.is_direct(endpoint), False
        tls = next((tls for hosts, tls in self._certificates if is_allowed(endpoint.host, hosts)), None)
        try:
            if direct:
                link = await self._upstream.directly(endpoint)
            else:
                # Which proxy to ask, and how, depends on what the browser says first.
                await self._loop.sock_sendall(browser, _GRANTED)
                link = await self._upstream.by_proxy(endpoint, browser)
            with link.server:
                if direct:
                    await self._loop.sock_sendall(browser, _GRANTED)
                is_granted, ends = True, (SocketChannel(browser, link.opening), SocketChannel(link.server))
                if tls and (await ends[0].peek()).startswith(TLS_HANDSHAKE):
                    task = asyncio.current_task()
                    assert task
                    self._decrypting.add(task)
                    task.add_done_callback(self._decrypting.discard)
                    ends = await decrypt(*ends, endpoint.host, tls, partial(self._note_failure, endpoint))
                else:
                    self._note_failure(endpoint, None)
                await Tunnel(*ends, endpoint, self._pending, link.edit_answer).run()
        except HostUnreachable as error:
            self._note_failure(endpoint, str(error))
            if direct and not is_granted:
                await self._loop.sock_sendall(browser, _UNREACHABLE)

    def _note_failure(self, endpoint: HostPort, why: str | None) -> None:
        self.failures.pop(endpoint, None)
        self.failures |= {endpoint: why} if why else {}

    async def _asked_for(self, browser: socket.socket) -> HostPort:
        version, methods = await self._read(browser, 2)
        if version != _VERSION:
            raise ConnectionError("not SOCKS5")
        await self._read(browser, methods)
        await self._loop.sock_sendall(browser, _NO_AUTHENTICATION)
        _, command, _, kind = await self._read(browser, 4)
        if command != _CONNECT:
            raise ConnectionError("not a request to connect")
        if kind == _BY_NAME:
            (length,) = await self._read(browser, 1)
            host = (await self._read(browser, length)).decode("latin-1")
        else:
            family, length = (socket.AF_INET, 4) if kind == 1 else (socket.AF_INET6, 16)
            host = socket.inet_ntop(family, await self._read(browser, length))
        return HostPort(host.strip("[]"), int.from_bytes(await self._read(browser, 2)))

    async def _read(self, browser: socket.socket, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := await self._loop.sock_recv(browser, count - len(data))):
                raise ConnectionError("the browser hung up")
            data += more
        return data
