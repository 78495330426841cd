"""Which hosts `no_proxy` exempts from the system's proxy."""

import ipaddress
import re
import urllib.request
from fnmatch import fnmatchcase

from surefoot.network.proxy.pending_requests import HostPort
from surefoot.vocabulary.hosts import canonical

_SCHEME_PORTS = {"http": 80, "https": 443}
_WITH_PORT = re.compile(r"(\[.*\]|[^:]*):(\d{1,5})")


def bypasses_proxy(endpoint: HostPort) -> bool:
    rules = re.split(r"[,;\s]+", urllib.request.getproxies_environment().get("no", "").lower())
    # The library knows the exemptions in the settings of macOS and Windows.
    return any(_matches(rule, endpoint) for rule in rules if rule) or bool(urllib.request.proxy_bypass(str(endpoint)))


def _matches(rule: str, endpoint: HostPort) -> bool:
    """As in Chrome, a range covers only hosts that are written as addresses, since no name is resolved."""
    host = canonical(endpoint.host)
    if rule == "<local>":
        return "." not in host and ":" not in host
    scheme, _, pattern = rule.rpartition("://")
    # A connection does not say its scheme, so the usual port stands for it.
    port = _SCHEME_PORTS.get(scheme, 0) if scheme else endpoint.port
    if found := _WITH_PORT.fullmatch(pattern):
        pattern, port = found[1], int(found[2])
    if port != endpoint.port:
        return False
    pattern = re.sub(r"[\[\]]", "", pattern)
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(pattern, strict=False)
    except ValueError:
        pattern = canonical(pattern.lstrip("."))
        return fnmatchcase(host, pattern) or fnmatchcase(host, f"*.{pattern}")
