"""Each measure prints its tables and gives its targets."""

from collections.abc import Callable

from benchmarks.speed.measures import click, form, late, memory, rows, start, views
from benchmarks.speed.report import Target
from benchmarks.speed.turns import Bench

MEASURES: dict[str, Callable[[Bench], list[Target]]] = {
    "list": views.of_the_list,
    "pages": views.of_other_pages,
    "click": click.on_the_instant_page,
    "kit-click": click.on_the_kit_page,
    "late": late.late_results,
    "form": form.ten_steps,
    "rows": rows.a_batch,
    "tables": views.of_large_tables,
    "start": start.cold_start,
    "memory": memory.of_a_replay,
}
