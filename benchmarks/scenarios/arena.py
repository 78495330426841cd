"""Runs contenders against fresh offices, and judges them."""

import asyncio
import contextlib
import random
import shutil
import sys
import time
import traceback
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import async_playwright

from benchmarks.scenarios.chaos import Chaos
from benchmarks.scenarios.contenders import Agent, Contender, Flows, PlainPlaywright
from benchmarks.scenarios.errand import TaskRequest
from benchmarks.scenarios.jobs import Scenario
from benchmarks.scenarios.judge import Claim, Verdict, judge
from benchmarks.scenarios.model import Relay
from benchmarks.scenarios.office import Office
from benchmarks.scenarios.office.records import Records
from surefoot.browser.chromium import Chromium
from surefoot.browser.discovery import fetched_browser, installed_browser
from surefoot.browser.switches import SWITCHES
from surefoot.journal.entries import StepEntry
from surefoot.journal.journal import Journal
from surefoot.vocabulary.settings import Settings

_CALM_SEED = -1


class CalmRunFailed(Exception):
    """A contender cannot do a job even without chaos."""


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    contender: str
    seed: int
    chaos: Chaos
    verdict: Verdict
    seconds: float
    model_calls: int
    model_traffic: list[str]
    steps: list[StepEntry]


@dataclass(frozen=True)
class Arena:
    folder: Path
    model: str
    model_url: str

    async def run(self, scenario: Scenario, contender: Contender, seed: int, *, is_calm: bool = False) -> Trial:
        records, chaos = Records(seed), Chaos(seed, None if is_calm else scenario.course)
        job, truth = scenario.draw(records, random.Random(f"{scenario.name} {seed}"))
        folder, calm = self._folder(scenario, contender, seed), self._folder(scenario, contender, _CALM_SEED)
        folder.mkdir(parents=True)
        if not is_calm and (calm / "home").exists():
            # The journal and the page memory of the calm run. No run learns from another one's chaos.
            shutil.copytree(calm / "home", folder / "home", ignore=shutil.ignore_patterns("logins", "runs"))
        async with Office(records, chaos) as office, Relay(self.model_url) as relay:
            urls = {system: getattr(office, system) for system in scenario.systems}
            errand = TaskRequest(scenario.name, job, urls, office.password, folder, self.model, relay.url)
            started = time.perf_counter()
            try:
                claim = await contender.do(errand)
            except Exception as fault:  # noqa: BLE001 - a contender's own bug fails its run, and not the others
                traceback.print_exc()
                claim = Claim(False, f"it crashed with {fault!r}")
            seconds = time.perf_counter() - started
        verdict = judge(truth, records.deeds, claim)
        steps = _steps_of(claim.run, errand.home) if claim.run else []
        return Trial(scenario, contender.name, seed, chaos, verdict, seconds, relay.calls, relay.bodies, steps)

    def _folder(self, scenario: Scenario, contender: Contender, seed: int) -> Path:
        return self.folder / scenario.name / type(contender).__name__ / str(seed)

    async def run_all(
        self, scenarios: Sequence[Scenario], contenders: Sequence[Contender], seeds: Sequence[int], jobs: int
    ) -> list[Trial]:
        """The contenders take turns, so that they meet the same load. Raises `CalmRunFailed`."""
        slots = asyncio.Semaphore(jobs)

        async def in_turn(scenario: Scenario, contender: Contender, seed: int) -> Trial:
            async with slots:
                trial = await self.run(scenario, contender, seed, is_calm=seed == _CALM_SEED)
            which, ending = "calm" if seed == _CALM_SEED else seed, "ok" if trial.verdict.is_success else trial.verdict
            print(f"{scenario.name} {which}, {contender.name}: {trial.seconds:.1f} s, {ending}", file=sys.stderr)
            return trial

        scripted = [contender for contender in contenders if not isinstance(contender, Agent)]
        for trial in await asyncio.gather(*(in_turn(each, who, _CALM_SEED) for each in scenarios for who in scripted)):
            if not trial.verdict.is_success:
                raise CalmRunFailed(f"{trial.contender} failed {trial.scenario.name} with no chaos: {trial.verdict}")
        return await asyncio.gather(
            *(in_turn(each, who, seed) for seed in seeds for each in scenarios for who in contenders)
        )


def _steps_of(run: str, home: Path) -> list[StepEntry]:
    with contextlib.closing(Journal(home)) as journal:
        whole = journal.details(run)
        return [*whole.steps, *(step for row in whole.rows if row.run for step in journal.details(row.run).steps)]


@contextlib.asynccontextmanager
async def lined_up(*, with_agent: bool) -> AsyncIterator[list[Contender]]:
    """All get one program and the same switches. Unless a browser is chosen, that is the lighter headless shell."""
    shell = shutil.which("chromium-headless-shell")
    async with async_playwright() as driver, contextlib.AsyncExitStack() as stack:
        chosen = Settings.load().browser or (Path(shell) if shell else None)
        program = installed_browser(chosen) or await fetched_browser(driver)
        ours = await Chromium.start(Settings.load(browser=program))
        stack.push_async_callback(ours.close)
        plain = await stack.enter_async_context(await driver.chromium.launch(executable_path=program, args=SWITCHES))
        yield [Flows(ours), PlainPlaywright(plain), *([Agent(program)] if with_agent else [])]
