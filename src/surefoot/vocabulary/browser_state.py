"""What a browser remembers of a site. It opens the site as a password does."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ConfigDict


@dataclass(frozen=True)
class HttpCredentials:
    """The answer to one origin's requests for HTTP authentication."""

    origin: str
    user: str
    password: str = field(repr=False)


class WebStorage(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    origin: str
    local: list[tuple[str, str]] = []
    session: list[tuple[str, str]] = []
    databases: list[dict[str, Any]] = []
    """IndexedDB, as databases.js writes it."""


class BrowserState(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    cookies: list[dict[str, Any]] = []
    storage: list[WebStorage] = []
