"""The episodes as a Markdown table, task by task and in total."""

from collections import Counter
from statistics import mean

from benchmarks.miniwob.results import Episode, Terms

_COLUMNS = "task | episodes | reward | success | above 0 | claims | false ok | steps | model calls | tokens | seconds"


def report(episodes: list[Episode], terms: Terms, *, planned: int) -> str:
    tasks = sorted({each.task for each in episodes})
    rows = [_row(task, [each for each in episodes if each.task == task]) for task in tasks]
    costs = [each.cost for each in episodes if each.cost is not None]
    spent = [
        f"{sum(each.model_calls for each in episodes):,} model calls",
        f"{sum(each.input_tokens for each in episodes):,} input tokens",
        f"{sum(each.output_tokens for each in episodes):,} output tokens",
        f"${sum(costs):.2f}" if costs else "no known price",
        f"{sum(each.seconds for each in episodes):,.0f} s",
    ]
    lines = [
        f"MiniWoB++ with {terms}.",
        *([f"**Incomplete: {len(episodes)} of {planned} episodes.**"] if len(episodes) < planned else []),
        "",
        f"| {_COLUMNS} |",
        "| --- " * len(_COLUMNS.split("|")) + "|",
        *rows,
        _row(f"**all {len(tasks)}**", episodes),
        "",
        f"In all: {', '.join(spent)}.",
        "Success is a raw reward of 1, and a false ok is an `ok` with less. Reward, steps, calls, tokens and seconds",
        "are means for an episode. The tasks' own time limits are lifted; see docs/benchmarks.md for the setting.",
    ]
    return "\n".join(lines)


def _row(name: str, episodes: list[Episode]) -> str:
    claims = Counter(each.claim for each in episodes)
    cells = [
        name,
        str(len(episodes)),
        f"{mean(each.reward for each in episodes):+.2f}",
        f"{mean(each.is_success for each in episodes):.1%}",
        f"{mean(each.reward > 0 for each in episodes):.1%}",
        ", ".join(f"{count} {claim}" for claim, count in claims.most_common()),
        str(sum(each.is_false_ok for each in episodes)),
        f"{mean(each.steps for each in episodes):.1f}",
        f"{mean(each.model_calls for each in episodes):.1f}",
        f"{mean(each.input_tokens + each.output_tokens for each in episodes):,.0f}",
        f"{mean(each.seconds for each in episodes):.1f}",
    ]
    return f"| {' | '.join(cells)} |"
