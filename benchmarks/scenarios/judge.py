"""The verdict on a run, from the server's records and the file that the run produced."""

import csv
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.scenarios.jobs import Truth
from benchmarks.scenarios.office.records import Deed

# Asking for the right export again changes nothing.
_REPEATABLE = ("export",)


@dataclass(frozen=True)
class Claim:
    """What a contender says of its run."""

    is_ok: bool
    reason: str = ""
    file: Path | None = None
    run: str | None = None
    """In Surefoot's journal."""


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    wrong: tuple[Deed, ...]
    """What was done and not asked for: another record or value, a second copy, a decoy, a bad sign-in."""
    missing: tuple[str, ...]

    @property
    def is_success(self) -> bool:
        """Work that was done but reported as failed is no success: someone must go and look."""
        return self.claim.is_ok and not (self.wrong or self.missing)

    @property
    def is_false_ok(self) -> bool:
        return self.claim.is_ok and not self.is_success

    def __str__(self) -> str:
        found = [*(f"wrong: {deed}" for deed in self.wrong), *(f"missing: {what}" for what in self.missing)]
        return "; ".join(["said ok" if self.claim.is_ok else self.claim.reason, *found])


def judge(truth: Truth, deeds: list[Deed], claim: Claim) -> Verdict:
    done, wanted = Counter(deeds), Counter(truth.deeds)
    wrong = [deed for deed in (done - wanted).elements() if not (deed.kind in _REPEATABLE and deed in wanted)]
    missing = [str(deed) for deed in wanted - done]
    if (content := truth.table or truth.answer) and _read(claim.file, is_table=bool(truth.table)) != content:
        missing.append("a file with the right content")
    return Verdict(claim, tuple(wrong), tuple(missing))


def _read(file: Path | None, *, is_table: bool) -> object:
    try:
        text = file.read_text(encoding="utf-8-sig") if file else ""
        return list(csv.reader(text.splitlines())) if is_table else json.loads(text)
    except (OSError, ValueError):
        return None
