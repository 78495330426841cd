"""Encrypts what must be kept and nobody may read: saved logins, and the service's inputs, addresses and typed keys."""

import base64
import hashlib
import hmac
import json
import os
import secrets
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from surefoot.locks import Lock
from surefoot.vocabulary.errors import Invalid

KEY_FILE = "service.key"
_VERSION = b"\x01"
_NONCE_BYTES = 12
_SHORTEST_KEY = 32


class Vault:
    def __init__(self, home: Path) -> None:
        """The key is SUREFOOT_KEY, or else a file in the home that the first process makes."""
        key = (os.environ.get("SUREFOOT_KEY") or _key_in(home / KEY_FILE)).strip().encode()
        if len(key) < _SHORTEST_KEY:
            raise Invalid(f"the encryption key needs {_SHORTEST_KEY} characters; make one with `openssl rand -hex 32`")
        self._cipher = AESGCM(hmac.digest(key, b"seal", hashlib.sha256))
        self._signing = hmac.digest(key, b"fingerprint", hashlib.sha256)

    def seal_bytes(self, content: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return _VERSION + nonce + self._cipher.encrypt(nonce, content, _VERSION)

    def open_bytes(self, sealed: bytes) -> bytes:
        if not sealed.startswith(_VERSION):
            raise Invalid("it was stored by a newer Surefoot; upgrade to use it")
        try:
            return self._cipher.decrypt(sealed[1 : 1 + _NONCE_BYTES], sealed[1 + _NONCE_BYTES :], _VERSION)
        except InvalidTag:
            raise Invalid("what is stored for it was encrypted with another key; submit or save it again") from None

    def seal(self, data: Any) -> bytes:
        return self.seal_bytes(json.dumps(data).encode())

    def open(self, sealed: bytes) -> Any:
        return json.loads(self.open_bytes(sealed))

    def seal_as_text(self, data: Any) -> str:
        return base64.urlsafe_b64encode(self.seal(data)).decode()

    def open_text(self, sealed: str) -> Any:
        """Raises `ValueError` if it is damaged."""
        return self.open(base64.urlsafe_b64decode(sealed))

    def fingerprint(self, data: Any) -> str:
        """Equal for equal data, and of no use for guessing a secret in it."""
        return hmac.new(self._signing, json.dumps(data, sort_keys=True).encode(), hashlib.sha256).hexdigest()


def _key_in(path: Path) -> str:
    if not path.exists():
        (locks := path.with_name("locks")).mkdir(mode=0o700, exist_ok=True)
        try:
            # Or the rename could replace the key of a process that was quicker.
            with closing(Lock(locks / "key", wait=30)):
                if not path.exists():
                    _write_key(path)
        except sqlite3.Error as error:
            raise Invalid(f"{path} cannot be made ({error}); set SUREFOOT_KEY instead") from None
    return path.read_text(encoding="latin-1")


def _write_key(path: Path) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w", encoding="ascii") as stream:
        stream.write(secrets.token_hex(32))
        stream.flush()
        os.fsync(descriptor)
    Path(draft).replace(path)
