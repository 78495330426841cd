"""Tools take turns at one job, so that whatever slows the machine slows them all."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.installing import NotInstalled
from benchmarks.speed.processes import Failed
from benchmarks.speed.sites import Sites
from benchmarks.speed.tools.base import Setup, Tool

Sample = dict[str, float]
_PAUSE_SECONDS = 0.05
"""For what a tool goes on doing after it has answered, which is not the next tool's time."""


class Rounds(NamedTuple):
    usual: int
    for_slow_tools: int
    warm_up: int = 1
    """Rounds that come first and are not counted."""
    all_peers_are_slow: bool = False


@dataclass
class Results:
    """By the tool's name. A tool that failed has no samples."""

    tools: Sequence[Tool]
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def values(self, name: str, key: str) -> list[float]:
        return [sample[key] for sample in self.samples.get(name, []) if key in sample]

    def median(self, name: str, key: str) -> float | None:
        values = self.values(name, key)
        return statistics.median(values) if values else None

    def medians(self, key: str, names: Iterable[str]) -> dict[str, float]:
        return {name: median for name in names if (median := self.median(name, key)) is not None}

    def shown(self, name: str, key: str, unit: str = " ms") -> str:
        median = self.median(name, key)
        return "" if median is None else f"{median:,.{int(median < 100 and unit == ' ms')}f}{unit}"

    @property
    def peers(self) -> list[str]:
        return [tool.name for tool in self.tools if tool.is_peer]

    def rows(self, cells: Callable[[str], Sequence[object]]) -> Iterator[Sequence[object]]:
        """The tool, its rounds and its cells, or why it has none."""
        for name in (tool.name for tool in self.tools):
            if name in self.failures:
                yield name, 0, f"FAILED: {self.failures[name]}"
            else:
                yield name, len(self.samples[name]), *cells(name)


class Bench:
    def __init__(self, setup: Setup, sites: Sites, kinds: list[type[Tool]], rounds: int | None, lasting: ExitStack):
        self.setup, self.sites, self.kinds = setup, sites, kinds
        self.jobs: list[tuple[str, Results]] = []
        self.failures: list[tuple[Tool, str]] = []
        self._rounds, self._lasting = rounds, lasting
        self._tools: dict[type[Tool], Tool] = {}

    def tools(self, *variants: type[Tool]) -> list[Tool]:
        """The chosen tools, each followed by those of the variants that derive from it."""
        kinds = [each for kind in self.kinds for each in (kind, *variants) if issubclass(each, kind)]
        for kind in self._tools.keys() - kinds:
            self._tools[kind].stop()
        for kind in kinds - self._tools.keys():
            self._tools[kind] = kind(self.setup)
            self._lasting.callback(self._tools[kind].stop)
        return [self._tools[kind] for kind in kinds]

    @contextmanager
    def traced(self, trace: Path) -> Iterator["Bench"]:
        """A bench for Surefoot alone, whose processes log to `trace`."""
        self.stop_all()
        ours = [kind for kind in self.kinds if not kind.is_peer]
        with ExitStack() as lasting:
            yield Bench(replace(self.setup, trace=trace), self.sites, ours, self._rounds, lasting)

    def stop_all(self) -> None:
        """Refs get longer as a session goes on, so tokens that a target rests on are counted in a new one."""
        for tool in self._tools.values():
            tool.stop()

    def take_turns(
        self,
        job: str,
        tools: Sequence[Tool],
        rounds: Rounds,
        turn: Callable[[Tool], Sample],
        *,
        cold: bool = False,
        once: Sequence[str] = (),
    ) -> Results:
        """Each tool is running when its turn comes, unless `cold`. One that fails is out of this job.

        The figures named in `once` are those of the tool's very first turn.
        """
        if self._rounds:
            slow = min(self._rounds, rounds.for_slow_tools)
            rounds = rounds._replace(usual=self._rounds, for_slow_tools=slow, warm_up=min(rounds.warm_up, self._rounds))
        print(f"{job}: {rounds.usual} rounds", file=sys.stderr)
        results = Results(tools, {tool.name: [] for tool in tools})
        self.jobs.append((job, results))
        first: dict[Tool, Sample] = {}
        for tool, counts in schedule(tools, rounds):
            if tool.name in results.failures:
                continue
            try:
                tool.install()
                if not cold:
                    tool.start()
                time.sleep(_PAUSE_SECONDS)
                sample = turn(tool)
                sample |= first.setdefault(tool, {key: sample[key] for key in once})
            except (Failed, NotInstalled) as error:
                results.failures[tool.name] = reason = str(error)[:300]
                results.samples[tool.name].clear()
                self.failures.append((tool, job))
                print(f"{tool.name} failed: {reason}", file=sys.stderr)
                tool.stop()
            else:
                results.samples[tool.name] += [sample] if counts else []
        return results


def schedule(tools: Sequence[Tool], rounds: Rounds) -> Iterator[tuple[Tool, bool]]:
    """Each turn, and whether it counts. The order rotates, and a slow tool's rounds are spread over the whole."""
    slow_rounds = {n * rounds.usual // rounds.for_slow_tools for n in range(rounds.for_slow_tools)}
    slow_rounds |= {-1}
    for number in range(-rounds.warm_up, rounds.usual):
        first = number % max(len(tools), 1)
        for tool in (*tools[first:], *tools[:first]):
            is_slow = tool.is_slow or (tool.is_peer and rounds.all_peers_are_slow)
            if not is_slow or number in slow_rounds:
                yield tool, number >= 0


def require(text: str, state: str) -> None:
    if text not in state:
        raise Failed(f'its state does not have "{text}": {state[-200:]}')
