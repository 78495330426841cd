"""Playwright's storage state file, which holds cookies and storage."""

import json
from pathlib import Path
from typing import cast

from playwright.async_api import StorageState

from surefoot.vocabulary.errors import Invalid


def read_storage_state(path: Path) -> StorageState:
    """Raises `Invalid`, without quoting the file."""
    try:
        state = json.loads(path.read_bytes())
    except OSError as error:
        raise Invalid(f"the storage state {path} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError):
        state = None
    parts = [state[key] for key in ("cookies", "origins") if key in state] if isinstance(state, dict) else []
    if not parts or not all(isinstance(part, list) and all(isinstance(it, dict) for it in part) for part in parts):
        advice = 'JSON with the lists "cookies" and "origins", as Playwright\'s storage_state() writes it'
        raise Invalid(f"{path} is not a storage state, which is {advice}")
    return cast(StorageState, state)
