"""The `client_certificates` key of a flow or a site file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from surefoot.flows.language.document import Document
from surefoot.flows.language.written import Values, Written
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import ClientCertificate

_FILES = ("file", "key", "ca")


def read_certificates(document: Document, listed: Sequence[ClientCertificate]) -> tuple[Written, ...]:
    return tuple(Written(document, ("client_certificates", at), each.written()) for at, each in enumerate(listed))


def certificates_of(
    listed: Sequence[Written], values: Values, secrets: Secrets, named_hosts: tuple[str, ...]
) -> Iterator[ClientCertificate]:
    """With their hosts, and with paths that are relative to the file that names them. Adds to `secrets`."""
    for written in (each for each in listed if not each.pending(values)):
        keys, folder = written.filled(values, secrets), Path(written.document.source.file).absolute().parent
        keys |= {key: str(folder / Path(keys[key]).expanduser()) for key in _FILES if key in keys}
        keys.setdefault("hosts", [host for host in named_hosts if host])
        secrets.add(keys.get("passphrase", ""))
        yield written.parsed(ClientCertificate, keys, values, secrets)
