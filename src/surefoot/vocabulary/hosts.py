"""The allow-list of hosts."""

import ipaddress
import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator

from surefoot.vocabulary.base import listed
from surefoot.vocabulary.errors import Refusal

NO_HOST = ""
"""Among a secret's hosts, it stands for local files."""
_HOST = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*")


def canonical(host: str) -> str:
    host = host.strip().strip("[]").rstrip(".").lower()
    try:
        return str(ipaddress.ip_address(host))
    except ValueError:
        pass
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def host_pattern(text: str) -> str:
    host = canonical(text)
    if not _HOST.fullmatch(host):
        try:
            ipaddress.ip_address(host)
        except ValueError:
            raise ValueError(
                f'"{text}" is not a host; write it like shop.example.com or *.example.com, with no scheme, port or path'
            ) from None
    return host


AllowList = Annotated[tuple[Annotated[str, AfterValidator(host_pattern)], ...], BeforeValidator(listed)]


def is_allowed(host: str, allow: tuple[str, ...] | None) -> bool:
    """`*.example.com` covers the subdomains of example.com, but not example.com itself."""
    if allow is None:
        return True
    host = canonical(host)
    return any(host.endswith(entry[1:]) if entry.startswith("*.") else host == entry for entry in allow)


def refuse_other_host(url: str, owners: tuple[str, ...]) -> None:
    """Call before a secret that belongs to these hosts goes to this address."""
    host, named = urlsplit(url).hostname or NO_HOST, [owner for owner in owners if owner != NO_HOST]
    if not is_allowed(host, owners):
        problem = f"the secret belongs to {', '.join(named) or 'no one host'}, and is not given to "
        advice = f"; if it should be, as for single sign-on, give the secret hosts: [{', '.join([*named, host])}]"
        raise Refusal("blocked", problem + (host + advice if host else "a page with no host"))


def allowed_by_both(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    """The allow-list of exactly the hosts that both of these allow."""
    return tuple(
        dict.fromkeys(entry for entry in first + second if is_allowed(entry, first) and is_allowed(entry, second))
    )


def origin_of(url: str) -> str:
    return "{}://{}".format(*urlsplit(url))
