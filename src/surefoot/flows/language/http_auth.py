"""The `http_auth` key of a flow or a site file."""

from base64 import b64encode
from collections.abc import Iterable
from urllib.parse import urlsplit

from surefoot.flows.language.document import Document
from surefoot.flows.language.written import Values, Written
from surefoot.vocabulary.base import Model
from surefoot.vocabulary.browser_state import HttpCredentials
from surefoot.vocabulary.hosts import canonical, is_allowed
from surefoot.vocabulary.secrets import Secrets

_DEFAULT_PORTS = {"http": 80, "https": 443}


class HttpAuthKeys(Model):
    user: str
    password: str


def read_http_auth(document: Document, keys: HttpAuthKeys | None) -> Written | None:
    return Written(document, ("http_auth",), keys.model_dump()) if keys else None


def credentials_for(
    written: Written, values: Values, secrets: Secrets, addresses: Iterable[str]
) -> list[HttpCredentials]:
    """For the origins of these addresses, within the hosts of the secrets that it uses. Adds to `secrets`."""
    keys = HttpAuthKeys.model_validate(written.filled(values, secrets))
    secrets.add(keys.password)
    secrets.add(b64encode(f"{keys.user}:{keys.password}".encode()).decode())
    hosts = secrets.hosts_for(written.secrets_used(written.data, values, secrets))
    origins = dict.fromkeys(origin for address in addresses for origin in _origins(address, hosts))
    return [HttpCredentials(origin, keys.user, keys.password) for origin in origins]


def _origins(address: str, hosts: tuple[str, ...] | None) -> list[str]:
    """As a browser writes them. A plain address also stands for the HTTPS one that it may redirect to."""
    parts = urlsplit(address)
    try:
        host, port = canonical(parts.hostname or ""), parts.port
    except ValueError:
        return []
    if parts.scheme not in _DEFAULT_PORTS or not is_allowed(host, hosts):
        return []
    host = f"[{host}]" if ":" in host else host
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        return [f"{parts.scheme}://{host}:{port}"]
    return [f"{parts.scheme}://{host}", f"https://{host}"]
