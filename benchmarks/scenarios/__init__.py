"""Six back-office jobs under seeded chaos: Surefoot's flows beside plain Playwright, judged by the server's records."""

import argparse
import asyncio
import contextlib
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.scenarios.arena import Arena, CalmRunFailed, Trial, lined_up
from benchmarks.scenarios.jobs import SCENARIOS
from benchmarks.scenarios.model import scripted_answer
from support.providers import Provider
from surefoot.models.providers import find_endpoint
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings


def main(arguments: list[str]) -> int:
    options, started = _options(arguments), time.perf_counter()
    # Late, since the tests use this package without the tokenizer.
    from benchmarks.scenarios.report import report

    with contextlib.ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            if is_real := (settings := Settings.load()).model is not None:
                endpoint = find_endpoint(settings, "the benchmark")
                arena, model = Arena(folder, str(endpoint), endpoint.url), f"{endpoint}, from SUREFOOT_MODEL"
            else:
                provider = stack.enter_context(Provider(model="scripted"))  # type: ignore[no-untyped-call]
                provider.always = scripted_answer
                arena, model = Arena(folder, provider.model, provider.url), "scripted, in OpenAI's wire format"
            trials = asyncio.run(_run(arena, options, with_agent=is_real))
        except (Invalid, CalmRunFailed) as error:
            print(error, file=sys.stderr)
            return 2
    text, is_met = report(trials, model)
    minutes, last = (time.perf_counter() - started) / 60, options.seed + options.runs - 1
    print(f"Seeds {options.seed} to {last}, {options.jobs} runs at a time, in {minutes:.1f} minutes.\n\n{text}")
    return 0 if is_met else 1


async def _run(arena: Arena, options: argparse.Namespace, *, with_agent: bool) -> list[Trial]:
    scenarios = [SCENARIOS[name] for name in dict.fromkeys(options.scenarios or SCENARIOS)]
    async with lined_up(with_agent=with_agent) as contenders:
        return await arena.run_all(
            scenarios, contenders, range(options.seed, options.seed + options.runs), options.jobs
        )


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench scenarios", description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"of {', '.join(SCENARIOS)}; all unless given")
    parser.add_argument("--runs", type=int, default=50, help="for each scenario and contender (%(default)s)")
    parser.add_argument("--seed", type=int, default=1, help="of the first run; the others count on (%(default)s)")
    parser.add_argument("--jobs", type=int, default=4, help="runs at a time (%(default)s)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder for each run's journal and files")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.scenarios if name not in SCENARIOS]:
        parser.error(f'there is no scenario "{unknown[0]}"; they are {", ".join(SCENARIOS)}')
    if min(options.runs, options.jobs) < 1 or options.seed < 0:
        parser.error("--runs and --jobs are at least 1, and --seed at least 0")
    if options.keep:
        if options.keep.exists():
            parser.error(f"{options.keep} exists already")
        options.keep = options.keep.absolute()
    return options
