"""A company's proxy, on loopback. Whatever host it is asked for, it connects to this machine."""

import base64
import contextlib
import select
import socket
import socketserver
from urllib.parse import urlsplit

from support.serving import InBackground

USER, PASSWORD = "ann", "p@ss word"


class Proxy(InBackground, socketserver.ThreadingTCPServer):
    """Speaks HTTP and SOCKS5, wants a password, and lists what it was asked in `asked`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.asked = []

    def url(self, scheme="http", password="p%40ss%20word"):
        return f"{scheme}://{USER}:{password}@127.0.0.1:{self.server_address[1]}"


class _Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with contextlib.suppress(OSError):
            if first := self.rfile.read(1):
                self._socks() if first == b"\x05" else self._http(first)

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def _socks(self):
        self._counted()
        self.wfile.write(b"\x05\x02")
        self.rfile.read(1)
        if (self._counted().decode(), self._counted().decode()) != (USER, PASSWORD):
            self.wfile.write(b"\x01\x01")
            return
        self.wfile.write(b"\x01\x00")
        by_name = self.rfile.read(4)[3] == 3
        host = self._counted().decode() if by_name else socket.inet_ntoa(self.rfile.read(4))
        port = int.from_bytes(self.rfile.read(2))
        self.server.asked.append(f"SOCKS {host}:{port}")
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self._relay(port)

    def _http(self, first):
        method, target, version = (first + self.rfile.readline()).decode().split()
        headers = []
        while (line := self.rfile.readline()).strip():
            headers.append(line)
        if not any(base64.b64encode(f"{USER}:{PASSWORD}".encode()) in header for header in headers):
            self.wfile.write(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            return
        self.server.asked.append(f"{method} {target}")
        if method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            self._relay(int(target.rpartition(":")[2]))
            return
        # Like some real proxies, it takes no notice of "Connection: close".
        kept = b"".join(header for header in headers if not header.lower().startswith((b"proxy-", b"connection:")))
        address = urlsplit(target)
        path = address._replace(scheme="", netloc="").geturl()
        self._relay(address.port, f"{method} {path} {version}\r\n".encode() + kept + b"\r\n")

    def _relay(self, port, opening=b""):
        with socket.create_connection(("127.0.0.1", port)) as server:
            server.sendall(opening)
            other = {server: self.connection, self.connection: server}
            while True:
                for side in select.select(list(other), [], [])[0]:
                    if not (data := side.recv(65536)):
                        return
                    other[side].sendall(data)
