"""Tells whose socket a loopback connection comes from, since Chromium gives a SOCKS proxy no password."""

import asyncio
import contextlib
import os
import socket
import struct
import sys
from urllib.parse import urlsplit

_LOOPBACK = "127.0.0.1"
# From sock_diag(7).
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST = 4, 20, 1
_ESTABLISHED, _LISTENING = 1, 10
_HEADER = struct.Struct("=IHHII")
_STATE_AND_USER = struct.Struct("=xB62xI")


class ClientCheck:
    """Accepts the programs of this user, and of the user whose browser is attached at `cdp`."""

    _last_process: int | None = None
    """A browser makes all its connections in one process, so this one is asked first."""

    def __init__(self, cdp: str | None) -> None:
        self._cdp = cdp

    async def accepts(self, client: socket.socket) -> bool:
        theirs, ours = client.getpeername()[1], client.getsockname()[1]
        if sys.platform == "linux" and (found := _state_and_user(theirs, ours)):
            state, user = found
            # The kernel reports a closed socket as root's.
            return state == _ESTABLISHED and (user == os.geteuid() or user == self._attached_user())
        return await asyncio.to_thread(self._is_held_by_own_process, theirs, ours)

    def _attached_user(self) -> int | None:
        with contextlib.suppress(ValueError):
            address = urlsplit(self._cdp or "")
            if address.hostname in (_LOOPBACK, "localhost") and (found := _state_and_user(address.port or 80, 0)):
                return found[1] if found[0] == _LISTENING else None
        return None

    @classmethod
    def _is_held_by_own_process(cls, theirs: int, ours: int) -> bool:
        """Slower, for systems that cannot be asked about one socket."""
        import psutil

        user, ends = psutil.Process().username(), ((_LOOPBACK, theirs), (_LOOPBACK, ours))
        for pid in sorted(psutil.pids(), key=lambda pid: (pid != cls._last_process, -pid)):
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.username() == user and ends in (
                    (tuple(it.laddr), tuple(it.raddr)) for it in process.net_connections("tcp4")
                ):
                    cls._last_process = pid
                    return True
        return False


def _state_and_user(port: int, remote_port: int) -> tuple[int, int] | None:
    """Of the loopback TCP socket with these ports; None if the kernel does not say."""
    if sys.platform != "linux":
        return None
    address = socket.inet_aton(_LOOPBACK)
    any_interface, no_cookie = bytes(4), b"\xff" * 8
    query = struct.pack("=BBxxI", socket.AF_INET, socket.IPPROTO_TCP, 0xFFFFFFFF)
    query += struct.pack("!HH16s16s", port, remote_port, address, address) + any_interface + no_cookie
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_HEADER.pack(_HEADER.size + len(query), _SOCK_DIAG_BY_FAMILY, _REQUEST, 0, 0) + query)
            answer = kernel.recv(4096, socket.MSG_DONTWAIT)
    except OSError:
        return None
    is_found = _HEADER.unpack_from(answer)[1] == _SOCK_DIAG_BY_FAMILY
    return _STATE_AND_USER.unpack_from(answer, _HEADER.size) if is_found else None
