"""The trials as Markdown tables."""

import statistics
from collections.abc import Iterable, Sequence

from benchmarks.scenarios.arena import Trial
from benchmarks.scenarios.chaos import KINDS
from benchmarks.scenarios.contenders import Flows, PlainPlaywright
from benchmarks.tokens import TOKENIZER, count_tokens
from surefoot.journal.entries import StepEntry
from surefoot.vocabulary.steps import STEPS

_LEAST_SUCCESS = 0.99
_MOST_TOKENS = 1000
_MOST_KINDS_OF_STEP = 6


def report(trials: Sequence[Trial], model: str) -> tuple[str, bool]:
    """The text, and whether every target is met."""
    groups: dict[tuple[str, str], list[Trial]] = {}
    for trial in trials:
        groups.setdefault((trial.scenario.title, trial.contender), []).append(trial)
    results = [(*names, *_figures(group)) for names, group in groups.items()]
    targets, profiles = [], []
    for title in dict.fromkeys(title for title, _ in groups):
        ours = groups[title, Flows.name]
        ratio = _median_time(ours) / _median_time(groups[title, PlainPlaywright.name])
        targets += [*_targets(ours), (title, "no slower than the script", f"{ratio:.2f} of its time", ratio <= 1)]
        profiles += [(title, _profile(ours))] if ratio > 1 else []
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
        *([_table(("slower", "mean seconds a run (steps)"), profiles)] if profiles else []),
        "The runs in which each kind of chaos really struck:",
        _table(("scenario", "contender", *KINDS), strikes),
        _table(("failed", "contender", "seed", "reason", "chaos"), failures) if failures else "No run failed.",
    ]
    return "\n\n".join(parts), all(met for *_, met in targets)


def _median_time(group: list[Trial]) -> float:
    return statistics.median(trial.seconds for trial in group)


def _profile(group: list[Trial]) -> str:
    kinds: dict[str, list[float]] = {}
    for step in (step for trial in group for step in trial.steps):
        kinds.setdefault(_kind_of(step), []).append(step.result.seconds)
    longest = sorted(kinds.items(), key=lambda kind: -sum(kind[1]))[:_MOST_KINDS_OF_STEP]
    rest = sum(trial.seconds for trial in group) - sum(sum(times) for _, times in longest)
    parts = [f"{kind} {sum(times) / len(group):.1f} ({len(times) / len(group):.1f})" for kind, times in longest]
    return ", ".join([*parts, f"the rest {rest / len(group):.1f}"])


def _kind_of(step: StepEntry) -> str:
    # Options come before the verb, and `expect` is both.
    verb = min(step.arguments, key=lambda key: (key not in STEPS, key == "expect", key == "as"))
    return f"healed {verb}" if step.result.heals else f"failed {verb}" if step.result.error else verb


def _tokens(trial: Trial) -> int:
    return sum(count_tokens(trial.model_traffic))


def _figures(group: list[Trial]) -> tuple[object, ...]:
    return (
        f"{sum(trial.verdict.is_success for trial in group)}/{len(group)}",
        sum(len(trial.verdict.wrong) for trial in group),
        sum(trial.verdict.is_false_ok for trial in group),
        f"{_median_time(group):.1f} s",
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
