"""From no process to the first view, and `surefoot --help`."""

import time

from benchmarks.speed.processes import running
from benchmarks.speed.report import Target, at_most, print_table, ratio
from benchmarks.speed.tools import Playwright, Surefoot
from benchmarks.speed.tools.base import SUREFOOT, Tool, timing
from benchmarks.speed.turns import Bench, Rounds, Sample, require

_LAST_TEXT = "Add another"
_MOST_HELP_MS = 300


def cold_start(bench: Bench) -> list[Target]:
    url, tools = bench.sites.page("instant"), bench.tools()
    bench.stop_all()

    def turn(tool: Tool) -> Sample:
        if isinstance(tool, Surefoot):
            return _command(bench, ["look", url], _LAST_TEXT)
        started = time.time()
        tool.start()
        require(_LAST_TEXT, tool.open(url) or tool.view("read").text)
        viewed = time.time()
        tool.stop()
        return _times(started, viewed)

    title = "Cold start"
    results = bench.take_turns(title, tools, Rounds(5, 1), turn, cold=True)
    rows = results.rows(lambda name: (results.shown(name, "ms"), results.shown(name, "end")))
    print_table(title, ("tool", "rounds", "first view", "all ended"), rows)

    ours = [tool for tool in tools if isinstance(tool, Surefoot)]
    helped = bench.take_turns("--help", ours, Rounds(7, 7), lambda _: _command(bench, ["--help"], "Usage"), cold=True)

    def compared(claim: str, key: str, limit: float | None) -> Target:
        theirs = results.medians(key, [Playwright.name])
        return ratio(f"Cold start: {claim}", results.median(Surefoot.name, key), theirs, limit)

    return [
        compared("time to the first view, to raw Playwright's", "ms", 1.16),
        compared("the same, until all has ended", "end", None),
        at_most(f"`surefoot --help` in {_MOST_HELP_MS} ms", helped.median(Surefoot.name, "end"), _MOST_HELP_MS, "ms"),
    ]


def _command(bench: Bench, arguments: list[str], text: str) -> Sample:
    started = time.time()
    with running([SUREFOOT, *arguments], bench.setup.for_surefoot(), bench.setup.folder) as command:
        while text not in command.line():
            pass
        printed = time.time()
        command.finish()
        return _times(started, printed)


def _times(started: float, viewed: float) -> Sample:
    return timing(started, viewed) | {"end": (time.time() - started) * 1000}
