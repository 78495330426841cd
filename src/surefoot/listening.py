"""What Surefoot's HTTP servers share: the socket, the bearer token, and stopping on a signal."""

import contextlib
import hmac
import signal
import socket
import threading
from collections.abc import Iterator

import uvicorn
from starlette.datastructures import Headers

from surefoot.vocabulary.errors import Invalid

LOOPBACK = ("127.0.0.1", "localhost", "::1")
ALL_INTERFACES = ("0.0.0.0", "::")


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Invalid(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # asyncio does not set it on this kind of socket, and each answer would then wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def bearer_token(headers: Headers) -> str:
    """Empty if there is none."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return given if scheme.lower() == "bearer" else ""


def has_bearer_token(token: str, headers: Headers) -> bool:
    return hmac.compare_digest(bearer_token(headers).encode("latin-1"), token.encode())


class HttpServer(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own handling raises the signal again, before the browser is closed."""
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, self.handle_exit)
        yield
