"""How the guard reaches a server: directly, or through the user's or the system's proxy."""

import asyncio
import base64
import errno
import ipaddress
import os
import re
import socket
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import aiohappyeyeballs

from surefoot.network.proxy.bypass import bypasses_proxy
from surefoot.network.proxy.pending_requests import HostPort

TLS_HANDSHAKE = b"\x16"
_CONNECT_SECONDS = 60
_HEAD_END = b"\r\n\r\n"
_WRONG_CREDENTIALS = "the proxy wants a user name and password that it knows"


class HostUnreachable(Exception):
    """Says why, in a few words and without credentials."""


@dataclass(frozen=True)
class UpstreamConnection:
    server: socket.socket
    opening: bytes = b""
    """What the browser has said already."""
    edit_answer: Callable[[bytes], bytes] | None = None
    """For the first bytes that come back."""


class _Proxy(NamedTuple):
    is_http: bool
    endpoint: HostPort
    user: str
    password: str


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return _is_localhost(host)


class Upstream:
    def __init__(self, proxy: str | None) -> None:
        self._chosen = proxy
        proxies = {"all": proxy} if proxy else urllib.request.getproxies()
        fallback = proxies.get("all") or re.sub(r"^\w+://", "socks5://", proxies.get("socks", ""))
        self._for_plain = proxies.get("http") or fallback
        self._for_tls = proxies.get("https") or fallback

    def is_direct(self, endpoint: HostPort) -> bool:
        if self._chosen:
            return False
        if not (self._for_plain or self._for_tls) or is_loopback(endpoint.host):
            return True
        return bypasses_proxy(endpoint)

    def proxy_for(self, url: str) -> str | None:
        """The proxy that the browser would use for this address, as HTTP libraries want it written."""
        parts = urlsplit(url)
        is_tls = parts.scheme == "https"
        address = self._for_tls if is_tls else self._for_plain
        if not address or self.is_direct(HostPort(parts.hostname or "", parts.port or (443 if is_tls else 80))):
            return None
        # With socks5h the proxy resolves the name, which this machine may be unable to.
        return re.sub(r"^socks5?://", "socks5h://", address) if "://" in address else f"http://{address}"

    async def directly(self, endpoint: HostPort) -> UpstreamConnection:
        return UpstreamConnection(await _dial(endpoint))

    async def by_proxy(self, endpoint: HostPort, browser: socket.socket) -> UpstreamConnection:
        opening = await _opening(browser)
        is_tls = opening.startswith(TLS_HANDSHAKE)
        if not (address := self._for_tls if is_tls else self._for_plain):
            return UpstreamConnection(await _dial(endpoint), opening)
        proxy = _parse(address)
        is_websocket = b"\r\nupgrade: websocket\r\n" in opening.partition(_HEAD_END)[0].lower() + b"\r\n"
        if is_tls or is_websocket or not proxy.is_http:
            return UpstreamConnection(await _tunnel_through(proxy, endpoint), opening)
        # Company proxies refuse CONNECT to port 80.
        try:
            server = await _dial(proxy.endpoint)
        except HostUnreachable as error:
            raise HostUnreachable(f"the proxy {proxy.endpoint} cannot be reached: {error}") from None
        return UpstreamConnection(server, _in_absolute_form(opening, endpoint, proxy), _as_last_answer)


def _is_localhost(host: str) -> bool:
    return host.rstrip(".").rpartition(".")[2] == "localhost"


def _parse(address: str) -> _Proxy:
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        port = parts.port or (80 if parts.scheme == "http" else 1080)
    except ValueError:
        raise HostUnreachable("the system's proxy setting is not an address like http://host:port") from None
    if parts.scheme not in ("http", "socks5", "socks5h") or not parts.hostname:
        raise HostUnreachable("the system's proxy setting is neither http://host:port nor socks5://host:port")
    credentials = unquote(parts.username or ""), unquote(parts.password or "")
    return _Proxy(parts.scheme == "http", HostPort(parts.hostname, port), *credentials)


async def _dial(endpoint: HostPort) -> socket.socket:
    try:
        async with asyncio.timeout(_CONNECT_SECONDS):
            delay = 0.02 if is_loopback(endpoint.host) else 0.25
            return await aiohappyeyeballs.start_connection(await _addresses(endpoint), happy_eyeballs_delay=delay)
    except (socket.gaierror, UnicodeError):
        raise HostUnreachable("no such host") from None
    except OSError as error:
        raise HostUnreachable(_in_words(error)) from None


async def _addresses(endpoint: HostPort) -> list[aiohappyeyeballs.AddrInfoType]:
    host, port = endpoint
    # As in the browser, every name under localhost is this machine, whatever DNS says.
    literals = ("127.0.0.1", "::1") if _is_localhost(host) else (host,)
    try:
        flags = socket.AI_NUMERICHOST
        return [found for ip in literals for found in socket.getaddrinfo(ip, port, 0, socket.SOCK_STREAM, 0, flags)]
    except socket.gaierror:
        return list(await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM))


def _in_words(error: OSError) -> str:
    # When a host's addresses fail in different ways, only the text has their numbers.
    if isinstance(error, ConnectionRefusedError) or f"[Errno {errno.ECONNREFUSED}]" in str(error):
        return "connection refused"
    if isinstance(error, TimeoutError):
        return "connection timed out"
    return os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no way to connect"


async def _tunnel_through(proxy: _Proxy, endpoint: HostPort) -> socket.socket:
    # Late, since few runs have a proxy.
    import python_socks
    from python_socks.async_.asyncio import Proxy

    kind = python_socks.ProxyType.HTTP if proxy.is_http else python_socks.ProxyType.SOCKS5
    client = Proxy(kind, *proxy.endpoint, proxy.user or None, proxy.password or None, rdns=True)
    try:
        return await client.connect(*endpoint, timeout=_CONNECT_SECONDS)
    except python_socks.ProxyError as error:
        if error.error_code == 407 or "authentication" in str(error).lower():
            raise HostUnreachable(_WRONG_CREDENTIALS) from None
        raise HostUnreachable(f"the proxy {proxy.endpoint} answered: {error}") from None
    except OSError as error:
        raise HostUnreachable(f"the proxy {proxy.endpoint} cannot be reached: {_in_words(error)}") from None


async def _opening(browser: socket.socket) -> bytes:
    """The start of a TLS handshake or of some other protocol, or the whole head of an HTTP request."""
    data = b""
    while not data or (data[:1].isalpha() and _HEAD_END not in data):
        if not (more := await asyncio.get_running_loop().sock_recv(browser, 65536)):
            raise ConnectionError("the browser hung up")
        data += more
    return data


def _in_absolute_form(opening: bytes, endpoint: HostPort, proxy: _Proxy) -> bytes:
    head, _, body = opening.partition(_HEAD_END)
    request_line, *headers = head.split(b"\r\n")
    method, _, rest = request_line.partition(b" ")
    lines = [b"%b http://%b%b" % (method, str(endpoint).removesuffix(":80").encode(), rest), b"Connection: close"]
    if proxy.user:
        lines.append(b"Proxy-Authorization: Basic " + base64.b64encode(f"{proxy.user}:{proxy.password}".encode()))
    lines += [header for header in headers if not header.lower().startswith(b"connection:")]
    return b"\r\n".join(lines) + _HEAD_END + body


def _as_last_answer(answer: bytes) -> bytes:
    """Only a connection's first request is rewritten, so the browser must not send a second."""
    if re.match(rb"HTTP/1\.\d 407", answer):
        raise HostUnreachable(_WRONG_CREDENTIALS)
    return answer.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
