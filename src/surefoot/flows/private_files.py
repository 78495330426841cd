"""Browser state on disk, encrypted: saved logins, and what a checkpoint needs to stay logged in."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.journal.vault import Vault

VERSION = 2
_IN_CLEAR = 1


def login_path(home: Path, site: str, inputs: Mapping[str, str]) -> Path:
    """One for each account. The hash is a slow one, since the user's name may be a secret or beside one."""
    account = json.dumps(sorted(inputs.items())).encode()
    key = hashlib.scrypt(account, salt=site.encode(), n=2**14, r=8, p=1, dklen=8).hex()
    return home / "logins" / f"{site}-{key}.json"


def checkpoint_path(home: Path, run: str) -> Path:
    return home / "checkpoints" / f"{run}.json"


def read_state(path: Path) -> BrowserState | None:
    """A file that is missing, damaged or encrypted with another key only costs a login."""
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > VERSION:
            raise Invalid(f"{path} is from a newer Surefoot; upgrade, or delete the file")
        if data["version"] == _IN_CLEAR:
            state = BrowserState.model_validate(data)
            with contextlib.suppress(Invalid):
                write_state(path, state)
            return state
        vault = vault_of(_home_of(path))
        with contextlib.suppress(Invalid):
            return BrowserState.model_validate(vault.open_text(data["sealed"]))
    except (OSError, ValueError, LookupError, TypeError):
        pass
    return None


def write_state(path: Path, state: BrowserState) -> None:
    write_private(path, {"version": VERSION, "sealed": vault_of(_home_of(path)).seal_as_text(state.model_dump())})


def vault_of(home: Path) -> "Vault":
    """Imported late, since a run with no login has nothing to encrypt."""
    from surefoot.journal.vault import Vault

    try:
        return Vault(home)
    except OSError as error:
        raise Invalid(f"the key in {home} cannot be read or made: {error.strerror}; or set SUREFOOT_KEY") from None


def _home_of(path: Path) -> Path:
    return path.parents[1]


def write_private(path: Path, data: object) -> None:
    """As JSON, whole or not at all."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
        with os.fdopen(descriptor, "w", encoding="ascii") as stream:
            stream.write(json.dumps(data))
        Path(draft).replace(path)
    except OSError as error:
        raise Invalid(f"{path} cannot be written: {error.strerror}") from None


def remove_state(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
