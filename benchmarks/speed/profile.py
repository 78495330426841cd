"""Where Surefoot's time and memory go in a measure that misses a target, from a traced run of that measure."""

import contextlib
import io
import itertools
import json
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.report import print_table
from benchmarks.speed.turns import Bench, Results

BEFORE, BETWEEN, AFTER = "before the first call", "between calls", "after the last call"
_MOST_ROWS = 12


class Call(NamedTuple):
    label: str
    began: float
    ended: float


def print_profiles(bench: Bench, measure: Callable[[Bench], object]) -> None:
    trace = bench.setup.folder / "trace.jsonl"
    trace.write_text("")
    with bench.traced(trace) as traced, contextlib.redirect_stdout(io.StringIO()):
        measure(traced)
    entries = [json.loads(line) for line in trace.read_text().splitlines()]
    calls = [Call(*entry["call"]) for entry in entries if "call" in entry]
    for job, results in traced.jobs:
        _print_times(job, results, calls)
    if held := [entry["held"] for entry in entries if "held" in entry]:
        _print_memory(held[-1])


def shares(calls: Sequence[Call], began: float, ended: float) -> dict[str, float]:
    """Each moment goes to the latest call that is open then, so the shares add up to the whole."""
    inside = sorted((call for call in calls if began <= call.began < ended), key=lambda call: call.began)
    moments = sorted({began, ended, *(min(moment, ended) for call in inside for moment in call[1:])})
    seconds: dict[str, float] = {}
    opened: list[Call] = []
    for start, end in itertools.pairwise(moments):
        while inside and inside[0].began <= start:
            opened.append(inside.pop(0))
        opened = [call for call in opened if call.ended > start]
        label = opened[-1].label if opened else BEFORE if start == began else BETWEEN if inside else AFTER
        seconds[label] = seconds.get(label, 0) + end - start
    return seconds


def _print_times(job: str, results: Results, calls: Sequence[Call]) -> None:
    for name, samples in results.samples.items():
        windows = [(sample["began"], sample["ended"]) for sample in samples if "began" in sample]
        ms: dict[str, float] = {}
        counts = Counter(call.label for began, ended in windows for call in calls if began <= call.began < ended)
        for window in windows:
            for label, seconds in shares(calls, *window).items():
                ms[label] = ms.get(label, 0) + seconds * 1000 / len(windows)
        rows = [
            (label, f"{value:,.1f}", f"{counts[label] / len(windows):.3g}" if label in counts else "")
            for label, value in _largest(ms)
        ]
        if rows:
            print_table(f"Profile: {job}; {name}", ("waiting for", "mean ms", "calls"), rows)


def _print_memory(files: dict[str, int]) -> None:
    packages: dict[str, float] = {}
    for file, size in files.items():
        package = "modules' code" if file.startswith("<frozen importlib") else _package_of(Path(file))
        packages[package] = packages.get(package, 0) + size / 1e6
    rows = [(package, f"{mb:.1f}") for package, mb in _largest(packages)]
    print_table("Profile: Python's objects at the end of a replay", ("made by", "MB"), rows)


def _package_of(file: Path) -> str:
    inner = (name for outer, name in itertools.pairwise(file.parts) if outer in ("site-packages", "src"))
    return next(inner, "the standard library")


def _largest(amounts: dict[str, float]) -> list[tuple[str, float]]:
    ordered = sorted(amounts.items(), key=lambda item: -item[1])
    rest = [("the rest", sum(value for _, value in ordered[_MOST_ROWS:]))] if ordered[_MOST_ROWS:] else []
    return ordered[:_MOST_ROWS] + rest
