"""What tells a write from a read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from surefoot.vocabulary.base import Model, Words, WordsList


class Classification(NamedTuple):
    kind: Literal["read", "beacon", "write", "unsure"]
    reason: str
    is_aside: bool = False
    """Whether it may be only a counter, or only a GET, so that any other write of the step outweighs it."""

    @property
    def is_write(self) -> bool:
        """In doubt, it is one."""
        return self.kind in ("write", "unsure")


@dataclass(frozen=True)
class Trigger:
    """The step that caused a request and the control that it used: the second witness, after the request itself."""

    mode: Literal["presses", "sets", "loads", "looks"] = "looks"
    is_declared: bool = False
    """Whether the step is marked `irreversible`."""
    accepts_dialog: bool = False
    words: tuple[str, ...] = ()
    kind: Literal["link", "button", "opener", "toggle", "field", "text"] = "text"
    use: Literal["search", "export", "login", ""] = ""
    submits: bool = False
    """Whether it is a form's submit button."""
    has_save_button: bool = False
    """Whether it is a field whose form is sent by a button, so that a change to it only redraws the form."""
    in_record: bool = False
    """Whether it is in a row or a card."""
    follows_entries: bool = False
    """Whether earlier steps entered values on this page."""


class Envelope(Model):
    """How a site's JSON answers say that a request failed."""

    field: Words
    """The key that holds the result, such as `code`; a nested one is written `head.code`."""
    ok: WordsList
    """Its values that mean success."""
    message: Words | None = None
    """The key that holds the site's words."""


@dataclass(frozen=True)
class RequestRules:
    """What a flow or site file says of its requests."""

    reads: tuple[str, ...] = ()
    """Parts of the addresses, or names of the operations, that only read."""
    envelope: Envelope | None = None
    is_repeatable: bool = False
    """Whether the step may come at any time, as those that clear an interruption do."""
    is_login: bool = False
    """Whether the step belongs to a site's login, none of whose requests is a write."""
