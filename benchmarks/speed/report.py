"""Tables and verdicts, in Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Verdict = Literal["met", "MISSED", "not judged", ""]


@dataclass(frozen=True)
class Target:
    claim: str
    figure: str
    verdict: Verdict
    """Empty for a figure that is only given for comparison."""


def at_most(claim: str, ours: float | None, limit: float, unit: str) -> Target:
    if ours is None:
        return unmeasured(claim)
    return Target(claim, f"{ours:,.0f} {unit}", _verdict(ours <= limit))


def ratio(claim: str, ours: float | None, theirs: dict[str, float], limit: float | None, unit: str = "ms") -> Target:
    """Ours against the least of theirs. With no `limit`, it is only for comparison."""
    claim += f" (at most {limit:.3g})" if limit else ""
    if ours is None or not theirs:
        return unmeasured(claim) if limit else Target(claim, "", "")
    name = min(theirs, key=theirs.__getitem__)
    figure = f"{ours / theirs[name]:.3f}: {ours:,.0f} {unit} against {theirs[name]:,.0f} for {name}"
    return Target(claim, figure, _verdict(ours <= limit * theirs[name]) if limit else "")


def holds(claim: str, is_so: bool, figure: str) -> Target:
    return Target(claim, figure, _verdict(is_so))


def unmeasured(claim: str) -> Target:
    return Target(claim, "a tool that it needs was left out or failed", "not judged")


def _verdict(is_met: bool) -> Verdict:
    return "met" if is_met else "MISSED"


def print_table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A short row is padded, and a cell's text cannot break the table."""
    print(f"### {title}\n")
    for row in (head, ["---"] * len(head), *rows):
        cells = [" ".join(str(cell).split()).replace("|", "\\|") for cell in row]
        print(f"| {' | '.join(cells + [''] * (len(head) - len(cells)))} |")
    print(flush=True)


def print_targets(targets: list[Target]) -> None:
    rows = [(target.claim, target.figure, target.verdict) for target in targets if target.figure]
    if rows:
        print_table("Targets", ("target", "figure", "verdict"), rows)
