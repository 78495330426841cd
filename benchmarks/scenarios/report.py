"""The trials as Markdown tables."""

import statistics
from collections.abc import Iterable, Sequence

from benchmarks.scenarios.arena import Trial
from benchmarks.scenarios.chaos import KINDS
from benchmarks.scenarios.contenders import Flows
from benchmarks.tokens import TOKENIZER, count_tokens

_LEAST_SUCCESS = 0.99
_MOST_TOKENS = 1000


def report(trials: Sequence[Trial], model: str) -> tuple[str, bool]:
    """The text, and whether every target is met."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.scenario.title, trial.contender), []).append(trial)
    results = [(*names, *_figures(group)) for names, group in groups.items()]
    targets = [target for (_, who), group in groups.items() if who == Flows.name for target in _targets(group)]
    strikes = [(*names, *(_strikes(kind, group) for kind in KINDS)) for names, group in groups.items()]
    failures = [
        (trial.scenario.title, trial.contender, trial.seed, trial.verdict, trial.chaos)
        for trial in trials
        if not trial.verdict.is_success
    ]
    figures = ("success", "wrong actions", "false ok", "median time", "slowest", "model calls a run", "tokens a run")
    parts = [
        _table(("scenario", "contender", *figures), results),
        f"The model was {model}. Tokens are {TOKENIZER}, of whole requests and replies; calls and tokens are means.",
        _table(("scenario", "target", "figure", ""), [(*rest, "met" if met else "MISSED") for *rest, met in targets]),
        "The runs in which each kind of chaos really struck:",
        _table(("scenario", "contender", *KINDS), strikes),
        _table(("failed", "contender", "seed", "reason", "chaos"), failures) if failures else "No run failed.",
    ]
    return "\n\n".join(parts), all(met for *_, met in targets)


def _tokens(trial: Trial) -> int:
    return sum(count_tokens(trial.model_traffic))


def _figures(group: list[Trial]) -> tuple[object, ...]:
    return (
        f"{sum(trial.verdict.is_success for trial in group)}/{len(group)}",
        sum(len(trial.verdict.wrong) for trial in group),
        sum(trial.verdict.is_false_ok for trial in group),
        f"{statistics.median(trial.seconds for trial in group):.1f} s",
        f"{max(trial.seconds for trial in group):.1f} s",
        f"{statistics.mean(trial.model_calls for trial in group):.3g}",
        f"{statistics.mean(map(_tokens, group)):,.0f}",
    )


def _targets(group: list[Trial]) -> list[tuple[str, str, object, bool]]:
    title, success = group[0].scenario.title, statistics.mean(trial.verdict.is_success for trial in group)
    faults = sum(len(trial.verdict.wrong) + trial.verdict.is_false_ok for trial in group)
    calls, tokens = sum(trial.model_calls for trial in group), max(map(_tokens, group))
    return [
        (title, f"at least {_LEAST_SUCCESS:.0%} success", f"{success:.1%}", success >= _LEAST_SUCCESS),
        (title, "no wrong action or false ok", faults, faults == 0),
        (title, f"under {_MOST_TOKENS:,} tokens", f"at most {tokens:,}", tokens < _MOST_TOKENS)
        if group[0].scenario.needs_model
        else (title, "no model call", calls, calls == 0),
    ]


def _strikes(kind: str, group: list[Trial]) -> object:
    if kind == "lost answer" and not group[0].scenario.course.writes:
        return "no write"
    return sum(kind in trial.chaos.struck for trial in group)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        f"| {' | '.join(' '.join(str(cell).split()).replace('|', '/') for cell in line)} |" for line in lines
    )
