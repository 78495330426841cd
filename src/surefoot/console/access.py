"""What every request passes before it reaches a route, and the headers that every answer carries."""

import ipaddress
import socket
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from surefoot.console.problems import problem
from surefoot.listening import ALL_INTERFACES, LOOPBACK, bearer_token, has_bearer_token, url_host
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.storage.actor import acting_as
from surefoot.service.tokens import SERVER_ADMIN, Caller, Tokens
from surefoot.text.messages import reading_in
from surefoot.vocabulary.errors import Invalid

READINESS_PATH, METRICS_PATH = "/ready", "/metrics"
_USUAL_PORTS = {"http": 80, "https": 443}
# With trusted types and no policy for them, the browser itself refuses to make markup of a string.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_FOR_ALL = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_FOR_THE_PAGE = _FOR_ALL | {"Content-Security-Policy": _PAGE_POLICY, "Cache-Control": "no-cache"}
_FOR_DATA = _FOR_ALL | {"Content-Security-Policy": "default-src 'none'; sandbox", "Cache-Control": "no-store"}


def _host_and_port(url: str) -> tuple[str, int] | None:
    """The host and port of an http or https address."""
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.username is None and parts.scheme in _USUAL_PORTS:
            return parts.hostname, parts.port or _USUAL_PORTS[parts.scheme]
    except ValueError:
        pass
    return None


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


@dataclass(frozen=True)
class Access:
    """Who may come in, and by which names."""

    token: str = field(repr=False)
    host: str = "127.0.0.1"
    """The address that is listened on."""
    url: str | None = None
    """Where people reach the server, if by another name or through a proxy."""

    def __post_init__(self) -> None:
        if not self.token or not all("!" <= character <= "~" for character in self.token):
            raise Invalid("SUREFOOT_TOKEN can hold only ASCII letters, digits and punctuation, and no spaces")
        if self.url and not _host_and_port(self.url):
            raise Invalid("write --url like https://surefoot.example.com")

    def address(self, port: int) -> str:
        """Where to open the console."""
        if self.url:
            return f"{self.url.rstrip('/')}/"
        name = "localhost" if self.host in ALL_INTERFACES else self.host
        return f"http://{url_host(name)}:{port}/"

    def knows_host(self, header: str) -> bool:
        """A page that has pointed its own name at this machine still sends that name."""
        if not (place := _host_and_port(f"http://{header}")):
            return False
        name, public = place[0], _host_and_port(self.url or "")
        if name in (*LOOPBACK, self.host.lower()) or (public and name == public[0]):
            return True
        return self.host in ALL_INTERFACES and (_is_address(name) or name == socket.gethostname().lower())

    def knows_origin(self, origin: str, host: str) -> bool:
        own = _host_and_port(f"{origin.partition(':')[0]}://{host}")
        return (place := _host_and_port(origin)) is not None and place in (own, _host_and_port(self.url or ""))


def _is_the_page(path: str) -> bool:
    """The console's own files hold no data, and must load before they can ask for the token."""
    return path == "/" or path.startswith("/static/")


class AccessControl:
    """Finds out who calls. Each route then says which role it needs."""

    def __init__(self, app: ASGIApp, access: Access, tokens: Tokens) -> None:
        self._app, self._access, self._tokens = app, access, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return None
        is_open = _is_the_page(scope["path"])

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_FOR_THE_PAGE if is_open else _FOR_DATA)
            await send(message)

        headers = Headers(scope=scope)
        caller = await self._identify(headers, scope["path"])
        if isinstance(caller, Response):
            return await caller(scope, receive, send_with_headers)
        # Not by Accept-Language, which some HTTP clients fill in by themselves: a program's messages stay English.
        is_chinese = headers.get("surefoot-language") == "zh"
        with acting_as(caller.name if caller else None), reading_in("zh" if is_chinese else "en"):
            await self._app({**scope, "state": {"caller": caller}}, receive, send_with_headers)

    async def _identify(self, headers: Headers, path: str) -> Caller | Response | None:
        """A response is a refusal."""
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._access.knows_host(host):
            return problem(403, "this server does not go by that Host; name it with `surefoot serve --url`")
        if origin is not None and not self._access.knows_origin(origin, host):
            return problem(403, "requests from a page of another Origin are refused")
        if _is_the_page(path) or path == READINESS_PATH:
            return None
        if has_bearer_token(self._access.token, headers):
            return SERVER_ADMIN
        # The metrics are how a monitor learns of a hold.
        find = partial(self._tokens.caller, even_if_held=path == METRICS_PATH)
        try:
            if (token := bearer_token(headers)) and (caller := await run_in_threadpool(find, token)):
                return caller
        except DatabaseUnavailable:
            # Not the error's own words, which name the database to someone who may have no token.
            return problem(503, "the token cannot be checked, since the database cannot be reached")
        return problem(
            401, "the bearer token is missing, wrong, revoked, or held after a restore", {"WWW-Authenticate": "Bearer"}
        )
