"""The time and tokens of a view: the first of a freshly loaded page, and then the same again."""

from benchmarks.speed.completeness import Inventory, has_every_cell, lost_by_surefoot
from benchmarks.speed.processes import Failed
from benchmarks.speed.report import Target, holds, print_table, ratio, unmeasured
from benchmarks.speed.tools import Surefoot
from benchmarks.speed.tools.base import Tool
from benchmarks.speed.tools.libraries import SurefootWhole
from benchmarks.speed.turns import Bench, Results, Rounds, Sample, require
from benchmarks.tokens import count_tokens


def of_the_list(bench: Bench) -> list[Target]:
    title = "Django admin list of 100 rows"
    bench.stop_all()
    results, whole = _views(bench, title, bench.sites.admin("order/"), "SO-1001", Rounds(7, 2))
    complete = [name for name in results.peers if _has_every_cell(results, name)]

    def compared(claim: str, key: str, limit: float | None, unit: str = "ms") -> Target:
        ours = results.median(SurefootWhole.name, key)
        return ratio(f"Whole view of the list: {claim}", ours, results.medians(key, complete), limit, unit)

    return [
        compared("time to the fastest whole view's", "ms", 1 / 3),
        compared("the same, looking again", "again", None),
        compared("tokens to the fewest", "tokens", 1 / 3, "tokens"),
        whole,
    ]


def of_other_pages(bench: Bench) -> list[Target]:
    form = bench.sites.admin("order/17/change/")
    return [
        _views(bench, "Django admin form", form, "SO-1017", Rounds(3, 1))[1],
        _views(bench, "UI-kit page", bench.sites.page("kit"), "SO-1001", Rounds(3, 1))[1],
    ]


def of_large_tables(bench: Bench) -> list[Target]:
    rounds = Rounds(3, 1, warm_up=0, all_peers_are_slow=True)
    small, small_whole = _views(bench, "1,000 rows", bench.sites.table(1000), "SO-10001", rounds)
    large, large_whole = _views(bench, "10,000 rows", bench.sites.table(10000), "SO-10001", rounds)

    def growth(claim: str, name: str, limit: float | None) -> Target:
        ms = small.median(name, "ms")
        base = {"1,000 rows": ms} if ms else {}
        return ratio(f"{claim} of 10,000 rows: time to that of 1,000", large.median(name, "ms"), base, limit)

    ours, theirs = large.median(Surefoot.name, "ms"), large.medians("ms", large.peers)
    return [
        ratio("Default view of 10,000 rows: time to the fastest peer's", ours, theirs, 1 / 20),
        growth("Default view", Surefoot.name, 10),
        growth("Whole view", SurefootWhole.name, None),
        small_whole,
        large_whole,
    ]


def _views(bench: Bench, page: str, url: str, text: str, rounds: Rounds) -> tuple[Results, Target]:
    """Also judges whether Surefoot's whole view has lost anything."""
    inventories: list[Inventory] = []
    lost: set[str] = set()
    is_large = rounds.all_peers_are_slow

    def turn(tool: Tool) -> Sample:
        if not inventories:
            inventories.append(bench.sites.inventory(tool, url))
        inventory = inventories[0]
        if not (inventory.rows or inventory.others):
            raise Failed("the page lists nothing to check a view against")
        bench.sites.load(tool, url)
        view = tool.view("read")
        require(text, view.text)
        sample = view.timing
        if not (is_large and tool.is_peer):
            sample["again"] = tool.view("read").seconds * 1000
        if is_large:
            bench.sites.leave(tool)
        if isinstance(tool, SurefootWhole):
            lost.update(lost_by_surefoot(view.text, inventory))
        return sample | {"tokens": count_tokens([view.text])[0], "whole": has_every_cell(view.text, inventory)}

    def cells(name: str) -> tuple[str, ...]:
        whole = "yes" if _has_every_cell(results, name) else "no"
        return results.shown(name, "ms"), results.shown(name, "again"), results.shown(name, "tokens", ""), whole

    title = f"The view: {page}"
    results = bench.take_turns(title, bench.tools(SurefootWhole), rounds, turn, once=["tokens"])
    print_table(title, ("tool", "rounds", "first look", "again", "tokens", "has every cell"), results.rows(cells))

    claim = f"Whole view, {page}: no control or cell lost"
    if not results.samples.get(SurefootWhole.name):
        return results, unmeasured(claim)
    rows, others = inventories[0]
    controls = sum(row.controls for row in rows) + len(others)
    found = f"{sum(len(row.cells) for row in rows):,} cells and {controls:,} controls"
    return results, holds(claim, not lost, f"{len(lost)} lost, such as {min(lost)}" if lost else f"all of {found}")


def _has_every_cell(results: Results, name: str) -> bool:
    return all(results.values(name, "whole"))
