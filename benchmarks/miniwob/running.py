"""Goes through the episodes of a run, one at a time, in one browser."""

import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.miniwob.episode import Halted, Play, Visit
from benchmarks.miniwob.results import Results
from benchmarks.miniwob.serving import EpisodeServer
from surefoot.agent.view_controls import shown_in
from surefoot.browser.chromium import Chromium
from surefoot.models.budget import Budget
from surefoot.vocabulary.settings import Settings

_HEAD = 2


@dataclass(frozen=True)
class Plan:
    pages: Path
    tasks: list[str]
    seeds: range
    max_steps: int
    settings: Settings

    @property
    def episodes(self) -> list[tuple[str, int]]:
        """Seed by seed, so that a run that stops early has met as many tasks as it could."""
        return [(task, seed) for seed in self.seeds for task in self.tasks]

    def missing_from(self, results: Results) -> list[tuple[str, int]]:
        return [key for key in self.episodes if key not in results.episodes]


async def play_missing(plan: Plan, results: Results, browser: Chromium) -> None:
    """Raises `Halted`."""
    budget, missing, total = Budget(plan.settings), plan.missing_from(results), len(plan.episodes)
    for number, (task, seed) in enumerate(missing, total - len(missing) + 1):
        with EpisodeServer(plan.pages, task, seed) as server:
            play = Play(server, plan.settings, browser, budget, plan.max_steps)
            episode = await play.episode()
        results.add(episode)
        outcome = f"reward {episode.reward:+.2f}, claim {episode.claim}, {budget.tokens:,} tokens so far"
        print(f"{number}/{total} {task} seed {seed}: {outcome}", file=sys.stderr)
        if play.fault:
            raise Halted(play.fault)


async def check_starts(plan: Plan, browser: Chromium) -> bool:
    """Whether each episode gives its utterance and a view of more than the title and the address."""
    good = 0
    print("| task | seed | lines in view | refs | utterance |\n| --- | --- | --- | --- | --- |")
    for task, seed in plan.episodes:
        with EpisodeServer(plan.pages, task, seed) as server:
            visit = Visit(server, plan.settings, browser)
            failure = (await visit.run()).error
        lines = len(visit.view.text.splitlines()[_HEAD:])
        good += not failure and lines > 0
        said = f"FAILED: {failure.message}" if failure else server.utterance
        print(f"| {task} | {seed} | {lines} | {len(shown_in(visit.view))} | {said.replace('|', '/')} |", flush=True)
    print(f"\n{good} of {len(plan.episodes)} episodes start, and give an utterance and a view.")
    return good == len(plan.episodes)
