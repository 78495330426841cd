"""A click, with the state back, on pages that answer at once."""

import re
from collections import Counter

from benchmarks.speed.processes import Failed
from benchmarks.speed.report import Target, print_table, ratio
from benchmarks.speed.tools import Playwright, PlaywrightMcp, Surefoot, SurefootMcp
from benchmarks.speed.tools.base import Action, Tool
from benchmarks.speed.turns import Bench, Results, Rounds, Sample
from benchmarks.tokens import count_tokens

# The two buttons take turns, so that the pointer has to move for every click.
_CLICKS = (Action("click", "button", "Add"), Action("click", "button", "Add another"))


def on_the_instant_page(bench: Bench) -> list[Target]:
    results = _clicks(bench, "instant", "Click and state back, instant page", Rounds(60, 10, warm_up=10))
    return _ratios(results, "Click", 1 / 2, 1 / 10)


def on_the_kit_page(bench: Bench) -> list[Target]:
    results = _clicks(bench, "kit", "Click and state back, UI-kit page", Rounds(12, 2, warm_up=3))
    return _ratios(results, "Click on the UI-kit page", None, None)


def _ratios(results: Results, what: str, limit: float | None, mcp_limit: float | None) -> list[Target]:
    ours, over_mcp = results.median(Surefoot.name, "ms"), results.median(SurefootMcp.name, "ms")
    return [
        ratio(f"{what}: time to raw Playwright's", ours, results.medians("ms", [Playwright.name]), limit),
        ratio(
            f"{what}: time over MCP to Playwright MCP's",
            over_mcp,
            results.medians("ms", [PlaywrightMcp.name]),
            mcp_limit,
        ),
    ]


def _clicks(bench: Bench, page: str, title: str, rounds: Rounds) -> Results:
    views: dict[Tool, str] = {}
    counts: Counter[Tool] = Counter()

    def turn(tool: Tool) -> Sample:
        if tool not in views:
            bench.sites.load(tool, bench.sites.page(page))
            views[tool] = tool.view("watch").text
        counts[tool] += 1
        answer = tool.act(_CLICKS[counts[tool] % 2], views[tool])
        if not re.search(rf"Added {counts[tool]}\b", answer.text):
            raise Failed(f"its state does not have the count {counts[tool]}: {answer.text[-200:]}")
        return answer.timing | {"tokens": count_tokens([answer.text])[0]}

    def cells(name: str) -> tuple[str, ...]:
        times = sorted(results.values(name, "ms"))
        return results.shown(name, "ms"), f"{times[len(times) * 9 // 10]:,.0f} ms", results.shown(name, "tokens", "")

    results = bench.take_turns(title, bench.tools(), rounds, turn)
    print_table(title, ("tool", "rounds", "median", "90th percentile", "tokens"), results.rows(cells))
    return results
