"""What is remembered of a target's match and of a step's effect. Both are part of the stored page memory."""

import re
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

_DATA = re.compile(r"[^/=&?#]*[\d%][^/=&?#]*")


class _Remembered(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Traits(_Remembered):
    """js/locate/fingerprint.js measures them. A mark is a short digest of some text's letters."""

    kind: Literal["press", "toggle", "field", "password", "file", "value", "table"]
    role: str
    tag: str
    names: tuple[str, ...]
    """The one that shows comes first."""
    mark: str
    attributes: dict[str, str]
    classes: tuple[str, ...]
    place: tuple[int, int]
    neighbours: tuple[str, ...]
    """The marks of the controls around it; for a table, of its headers."""
    neighbour_ids: tuple[str, ...]
    census: str
    """The marks of all the short texts around it, seen or not, with a space between."""
    address: str
    title: str
    dialog: str | None
    """The title of the one that holds it."""
    section: str
    headings: tuple[str, ...]
    """The marks of all the page's headings."""
    section_mark: str
    question: str
    """The words beside a button or a box to tick."""
    chosen: tuple[str, ...]
    """What the drop-downs beside a button are set to."""
    in_record: bool

    def times_said(self, mark: str) -> int:
        return self.census.split().count(mark)


class Effect(_Remembered):
    page: str | None = None
    """Where the step led; empty if it stayed, and `None` if that varies."""
    title: str = ""
    requests: tuple[str, ...] = ()
    """Each as its method and the pattern of its path."""
    has_written: bool | None = None
    """None in what an earlier release remembered."""
    has_failed_request: bool = False
    dialogs: tuple[str, ...] = ()
    opens_tab: bool = False
    downloads: bool = False
    changes_page: bool = False
    messages: tuple[str, ...] = ()
    """The lines of text that appeared, if they were few."""


def without_data(address: str) -> str:
    """With * for each part that has a digit or an escape, as a record's number or a token does."""
    return _DATA.sub("*", address)


def request_pattern(method: str, url: str) -> str:
    return f"{method} {without_data(urlsplit(url).path)}"


def page_of(url: str) -> str:
    """The same for each record's copy of a page, on any port."""
    parts = urlsplit(url)
    route = f"#{parts.fragment.partition('?')[0]}" if parts.fragment.startswith(("/", "!/")) else ""
    return (parts.hostname or "") + without_data((parts.path if parts.scheme != "data" else "") + route)
