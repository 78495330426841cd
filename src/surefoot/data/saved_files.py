"""Which files Surefoot wrote, so that it never replaces a person's file or edits."""

import hashlib
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from surefoot.data.cells import fault

FOREIGN = "exists, and Surefoot did not write it or it was changed since"
_LOCK = threading.Lock()


@dataclass(frozen=True)
class SavedFiles:
    home: Path
    overwrite: bool = False

    def is_foreign(self, path: Path) -> bool:
        try:
            return path.is_file() and path.stat().st_size > 0 and _digest(path) not in self._known(path)
        except OSError:
            return True

    def replace(self, path: Path, draft: Path) -> None:
        with _LOCK:
            old, new = _digest(path) if path.is_file() else "", _digest(draft)
            if not self.overwrite and old != new and self.is_foreign(path):
                raise fault(path, None, f"it {FOREIGN}; move it, save under another name, or give save overwrite: true")
            # Both are listed first, so that a crash leaves a known file either way.
            entry = self._entry(path)
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_text(f"{old if old in self._known(path) else ''} {new}")
            draft.replace(path)

    def _entry(self, path: Path) -> Path:
        return self.home / "saved-files" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()

    def _known(self, path: Path) -> list[str]:
        entry = self._entry(path)
        return entry.read_text().split() if entry.exists() else []


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
