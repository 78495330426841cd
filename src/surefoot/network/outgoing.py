"""A request that is about to leave, and what can be read from it."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from email import message_from_bytes, policy
from functools import cached_property
from urllib.parse import parse_qsl, urlsplit

from surefoot.text.encoding import decode

_MOST_BYTES = 1_000_000
_OPERATION_KEYS = ("action", "act", "op", "do", "cmd", "method", "operation", "oper", "operationname")
_GRAPHQL = re.compile(r"(?:\s|#.*)*+(mutation|query|subscription|\{)")
_VOLATILE_KEY = re.compile(
    r"(?i)_|_?t|ts|rnd|random|sign|signature|.*(stamp|nonce|token|retry|retries|attempt|request_?id).*"
)
_VOLATILE_VALUE = re.compile(r"1[7-9]\d{8}(\d{3})?(\.\d+)?|0\.\d{8,}|\d{4}-\d\d-\d\dT[\d:.]+Z")


@dataclass(frozen=True)
class OutgoingRequest:
    method: str
    url: str
    body: bytes = b""
    content_type: str = ""
    is_navigation: bool = False
    is_authorized: bool = False
    """Whether it has an Authorization header."""

    @property
    def address(self) -> str:
        """Without the query."""
        return urlsplit(self.url)._replace(query="", fragment="").geturl()

    @cached_property
    def fields(self) -> tuple[tuple[str, str], ...]:
        """Those of the query and then of the body, whether that is a form or JSON."""
        return (*parse_qsl(urlsplit(self.url).query, keep_blank_values=True), *self._body_fields())

    def _body_fields(self) -> list[tuple[str, str]]:
        if not self.body or len(self.body) > _MOST_BYTES:
            return [("", f"({len(self.body)} bytes)")] if self.body else []
        if self.content_type.startswith("multipart/"):
            message = message_from_bytes(
                f"Content-Type: {self.content_type}\n\n".encode() + self.body, policy=policy.HTTP
            )
            return [
                (
                    str(part.get_param("name", "", "content-disposition")),
                    part.get_filename() or decode(bytes(part.get_payload(decode=True) or b""), "replace"),
                )
                for part in message.iter_parts()
            ]
        text = decode(self.body, "replace")
        with contextlib.suppress(ValueError, RecursionError):
            return list(_flattened("", json.loads(text)))
        return parse_qsl(text, keep_blank_values=True) if "=" in text and " " not in text else [("", text)]

    @cached_property
    def operations(self) -> tuple[str, ...]:
        """The names that it gives to what it does, the most telling first."""
        keys = [(re.sub(r"^\d+\.|^_+", "", key).lower(), value) for key, value in self.fields]
        graphql = {
            found[1] for key, value in keys if key == "query" and "{" in value and (found := _GRAPHQL.match(value))
        }
        named = [value.rpartition(".")[2] for key, value in keys if key in _OPERATION_KEYS and len(value) < 80]
        parts = [part.partition(".")[0] for part in urlsplit(self.url).path.split("/")]
        path = [part for part in reversed(parts) if part and not re.fullmatch(r"[\d-]+|[\da-f-]{16,}", part)]
        return (*(["write" if "mutation" in graphql else "query"] if graphql else []), *named, *path[:1])

    @cached_property
    def content(self) -> tuple[tuple[str, str], ...]:
        """It is the same for a retry, which may have a new time stamp, token or multipart boundary."""
        return _lasting(self.fields)

    @cached_property
    def identity(self) -> tuple[object, ...]:
        return self.method, self.address, self.content


def _lasting(fields: Iterable[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (key, value)
        for key, value in fields
        if not (_VOLATILE_KEY.fullmatch(key.rpartition(".")[2]) or _VOLATILE_VALUE.fullmatch(value))
    )


def _flattened(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{key}.{name}" if key else str(name), inner)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value)
