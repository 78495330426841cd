"""A result that comes 800 ms after the click: is it in the click's answer, and how long after its arrival?"""

import re

from benchmarks.speed.processes import Failed
from benchmarks.speed.report import Target, at_most, holds, print_table, unmeasured
from benchmarks.speed.tools import Surefoot, SurefootMcp
from benchmarks.speed.tools.base import Action, Tool
from benchmarks.speed.turns import Bench, Rounds, Sample

_MOST_LAG_MS = 80


def late_results(bench: Bench) -> list[Target]:
    return [*_brought_by(bench, "timer"), *_brought_by(bench, "fetch")]


def _brought_by(bench: Bench, cause: str) -> list[Target]:
    def turn(tool: Tool) -> Sample:
        tool.open(bench.sites.page("late"))
        answer = tool.act(Action("click", "button", f"By {cause}"), tool.view("watch").text)
        sample = answer.timing
        if arrival := re.search(r"Report ready at (\d+)", answer.text):
            return sample | {"lag": answer.ended * 1000 - int(arrival[1])}
        if "Working" not in answer.text:
            raise Failed(f"its state shows no click: {answer.text[-200:]}")
        return sample

    def returned(name: str) -> str:
        return f"{len(results.values(name, 'lag'))} of {len(results.samples[name])}"

    def cells(name: str) -> tuple[str, ...]:
        lags = results.values(name, "lag")
        worst = f"{max(lags):,.0f} ms" if lags else ""
        return results.shown(name, "ms"), returned(name), results.shown(name, "lag"), worst

    title = f"A result 800 ms after the click, by a {cause}"
    results = bench.take_turns(title, bench.tools(), Rounds(5, 2, warm_up=0), turn)
    print_table(title, ("tool", "rounds", "answers after", "has the result", "lag", "worst lag"), results.rows(cells))

    targets = []
    for name in (Surefoot.name, SurefootMcp.name):
        claim, samples = f"Late result by a {cause}, {name}", results.samples.get(name)
        is_always = bool(samples) and all("lag" in sample for sample in samples or ())
        always = f"{claim}: always returned"
        targets.append(holds(always, is_always, returned(name)) if samples else unmeasured(always))
        targets.append(at_most(f"{claim}: within {_MOST_LAG_MS} ms", results.median(name, "lag"), _MOST_LAG_MS, "ms"))
    return targets
