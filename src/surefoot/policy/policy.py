"""What a model may do in a browser. Only the user makes a policy; no step and no page can change one."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import TypeAdapter, ValidationError

from surefoot.flows.language.inputs import is_usable_name
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import AllowList
from surefoot.vocabulary.steps import STEPS

ANY_HOST = "*"


def site_of(url: str) -> tuple[str, ...]:
    """The hosts that count as this address's site: its own, with and without "www.". Empty if it has none."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or "*" in parts.hostname:
        return ()
    bare = parts.hostname.removeprefix("www.")
    is_domain = re.search(r"\.[^\d.]", bare)
    return checked_hosts((bare, f"www.{bare}") if is_domain else (parts.hostname,))


def checked_hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    """As an allow-list spells them. Raises `Invalid`."""
    try:
        return TypeAdapter(AllowList).validate_python(hosts)
    except ValidationError as error:
        raise Invalid(first_problem(error)[1]) from None


@dataclass(frozen=True)
class Secret:
    """A value that a model uses by writing `{{ name }}` as the whole `value` of a `fill`, and never sees."""

    value: str = field(repr=False)
    hosts: tuple[str, ...] = ()
    """The only hosts that get it. By default those that the user named or started on, never one that a model chose."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "hosts", checked_hosts(self.hosts))
        if not self.value.strip():
            raise Invalid("a secret is empty")


@dataclass(frozen=True)
class Policy:
    """Raises `Invalid` for a wrong host, verb or secret's name."""

    hosts: tuple[str, ...] = ()
    """Whose pages a tab may show, written as in `allow`, or `("*",)` for all; `site_of(url)` suits a start address.

    If empty: the browser's `allow` setting; else the site that is open already; else the first one that is opened.
    Scripts, pictures and frames of other hosts still load. Only the `allow` setting stops those.
    """
    read_only: bool = False
    """Only look, follow links, search and log in."""
    verbs: frozenset[str] = frozenset(STEPS)
    """The verbs that a model may use. Read-only mode takes some away, so afterwards this is what to offer."""
    files: tuple[Path, ...] = ()
    """The files, and the folders of files, that may be uploaded or opened. The run's own downloads always may."""
    secrets: Mapping[str, Secret] = field(default_factory=dict)
    waive_approval: bool = False
    """Send steps that look irreversible without asking. They still need an `expect`, and are sent at most once."""

    def __post_init__(self) -> None:
        if strangers := self.verbs - STEPS.keys():
            raise Invalid(f'"{min(strangers)}" is not a verb')
        if unusable := [name for name in self.secrets if not is_usable_name(name)]:
            raise Invalid(f'"{unusable[0]}" cannot name a secret; use letters, digits and _')
        object.__setattr__(self, "hosts", (ANY_HOST,) if ANY_HOST in self.hosts else checked_hosts(self.hosts))
        if self.read_only:
            object.__setattr__(self, "verbs", frozenset(verb for verb in self.verbs if STEPS[verb].suits_read_only))
        object.__setattr__(self, "files", tuple(path.expanduser().resolve() for path in self.files))

    def offered_file(self, name: str) -> Path | None:
        """The file that this path means, if it is offered: links are followed, and a folder's hidden files are not.

        A relative path is looked for in the offered folders, and then in the working one.
        """
        try:
            bases = [place if place.is_dir() else place.parent for place in self.files]
            paths = [(base / Path(name).expanduser()).resolve() for base in (*bases, Path())]
            return next((path for path in paths if self._offers(path) and path.is_file()), None)
        except (OSError, ValueError, RuntimeError):
            return None

    def may_open_file(self, url: str) -> bool:
        parts = urlsplit(url)
        is_local = parts.netloc in ("", "localhost") and parts.path.startswith("/") and parts.path[:2] != "//"
        return is_local and self.offered_file(url2pathname(parts.path)) is not None

    def _offers(self, path: Path) -> bool:
        inner = [path.relative_to(place).parts for place in self.files if path.is_relative_to(place)]
        return any(not any(part.startswith(".") for part in parts) for parts in inner)
