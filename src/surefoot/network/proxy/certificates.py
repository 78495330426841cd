"""Client certificates. For their hosts only, the proxy ends the browser's TLS and makes its own to the server.

Playwright's option would put a second proxy between the browser and ours. That turns a spoiled connection into a clean
end, after which the browser resends, and it judges the certificate of every host by Node.js's list.
"""

import base64
import functools
import hashlib
import os
import ssl
import tempfile
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes, PublicKeyTypes

from surefoot.network.proxy.channels import SocketChannel, TlsChannel
from surefoot.network.proxy.upstream import HostUnreachable
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import ClientCertificate

if TYPE_CHECKING:
    from cryptography.x509 import Certificate

_MOST_BYTES = 1_000_000
_PEM = b"-----BEGIN"
# One request at a time on a connection is what lets a tunnel tell an unanswered one.
_PROTOCOLS = ["http/1.1"]
_ABOUT_OUR_CERTIFICATE = ("CERTIFICATE", "UNKNOWN_CA", "HANDSHAKE_FAILURE", "ACCESS_DENIED", "DECRYPT_ERROR")


def trusting_switch() -> str:
    """Has a browser accept the proxy's key. It is made for this process, and shown only to its browsers."""
    pin = base64.b64encode(hashlib.sha256(_public_bytes(_own_key().public_key())).digest()).decode()
    return f"--ignore-certificate-errors-spki-list={pin}"


def tls_with(certificate: ClientCertificate, *, insecure: bool) -> ssl.SSLContext:
    """For connections to the certificate's hosts. Raises `Invalid`."""
    files = [None if name is None else _read(name) for name in (certificate.file, certificate.key, certificate.ca)]
    return _tls_with(certificate, *files, insecure)


async def decrypt(
    browser: SocketChannel, server: SocketChannel, host: str, tls: ssl.SSLContext, report: Callable[[str | None], None]
) -> tuple[TlsChannel, TlsChannel]:
    """Raises `HostUnreachable`. `report` is told why the server turns the connection down later, or that it did not."""
    to_browser, to_server = TlsChannel(browser, _tls_to_browser()), TlsChannel(server, tls, host.rstrip("."))
    to_server.on_received = lambda error: report(_in_words(error) if error else None)
    try:
        await to_server.shake_hands()
    except OSError as error:
        raise HostUnreachable(_in_words(error)) from None
    await to_browser.shake_hands()
    return to_browser, to_server


def _in_words(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        advice = "name its issuer's file in the client certificate's \"ca\", or in SSL_CERT_FILE"
        return f"the site's certificate is not accepted ({error.verify_message}); {advice}"
    reason = getattr(error, "reason", None) or "the connection was closed"
    said = reason.lower().replace("_", " ")
    if any(each in reason for each in _ABOUT_OUR_CERTIFICATE):
        return f"the site refused the client certificate ({said}); check that it was issued for this site"
    return f"TLS with the client certificate failed ({said})"


def _read(name: str) -> bytes:
    try:
        with Path(name).expanduser().open("rb") as stream:
            return stream.read(_MOST_BYTES)
    except (OSError, ValueError) as error:
        raise Invalid(f"the certificate file {name} cannot be read: {getattr(error, 'strerror', error)}") from None


@functools.lru_cache(16)
def _tls_with(
    certificate: ClientCertificate, content: bytes, key: bytes | None, ca: bytes | None, insecure: bool
) -> ssl.SSLContext:
    tls = ssl.create_default_context()
    # A browser is not strict about a company's older issuer either.
    tls.verify_flags &= ~ssl.VERIFY_X509_STRICT
    tls.post_handshake_auth = True
    if insecure:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    try:
        if ca is not None:
            tls.load_verify_locations(cadata=ca.decode("ascii", "ignore") if _PEM in ca else ca)
    except (ssl.SSLError, ValueError):
        raise Invalid(f"{certificate.ca} holds no certificate in PEM or DER") from None
    try:
        return _presenting(tls, *_key_and_chain(certificate, content, key))
    except ssl.SSLError as error:
        raise Invalid(f"the certificate {certificate.file} cannot be used: {error.reason}") from None


def _key_and_chain(
    certificate: ClientCertificate, content: bytes, key_content: bytes | None
) -> "tuple[PrivateKeyTypes, list[Certificate]]":
    from cryptography import x509
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import pkcs12

    name, key_content = certificate.file, key_content or content
    passphrase = (certificate.passphrase or os.environ.get("SUREFOOT_CERTIFICATE_PASSPHRASE", "")).encode() or None
    if _PEM in content and b"PRIVATE KEY-----" not in key_content:
        raise Invalid(f'{certificate.key or name} holds no private key in PEM; name the file that does under "key"')
    try:
        if _PEM in content:
            chain = x509.load_pem_x509_certificates(content)
            key = serialization.load_pem_private_key(key_content, passphrase if b"ENCRYPTED" in key_content else None)
        else:
            found, leaf, others = pkcs12.load_key_and_certificates(content, passphrase)
            if found is None or leaf is None:
                raise Invalid(f"{name} lacks the certificate or its private key; export it again with both")
            key, chain = found, [leaf, *others]
    except (ValueError, TypeError, UnsupportedAlgorithm):
        cause = "its passphrase is wrong" if passphrase else "it needs a passphrase"
        raise Invalid(f"the certificate {name} does not open: {cause}, or it is neither PEM nor PKCS#12") from None
    own = next((each for each in chain if _public_bytes(each.public_key()) == _public_bytes(key.public_key())), None)
    if own is None:
        raise Invalid(f"the private key does not belong to the certificate in {name}")
    if own.not_valid_after_utc < datetime.now(UTC):
        raise Invalid(f"the certificate {name} expired on {own.not_valid_after_utc:%Y-%m-%d}; have it renewed")
    return key, [own, *(each for each in chain if each is not own)]


def _presenting(tls: ssl.SSLContext, key: PrivateKeyTypes, chain: "Sequence[Certificate]") -> ssl.SSLContext:
    """The library takes a key only from a file, so it is there for a moment, encrypted with a throwaway password."""
    password, pem = os.urandom(32).hex().encode(), serialization.Encoding.PEM
    sealed = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(password))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "certificate.pem")).write_bytes(sealed + b"".join(it.public_bytes(pem) for it in chain))
        tls.load_cert_chain(path, password=password)
    tls.set_alpn_protocols(_PROTOCOLS)
    return tls


@functools.cache
def _own_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


@functools.cache
def _tls_to_browser() -> ssl.SSLContext:
    from cryptography import x509

    key, name, now = _own_key(), x509.Name.from_rfc4514_string("CN=Surefoot"), datetime.now(UTC)
    lifetime = now - timedelta(days=1), now + timedelta(days=365)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *lifetime)
    return _presenting(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), key, [builder.sign(key, hashes.SHA256())])


def _public_bytes(key: PublicKeyTypes) -> bytes:
    return key.public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
