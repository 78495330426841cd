"""Runs the built-in agent on MiniWoB++ with a model of yours, and reports the pages' own rewards."""

import argparse
import asyncio
import contextlib
import re
import sys
from collections.abc import AsyncIterator
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.installing import NotInstalled, python_files
from benchmarks.miniwob.episode import Halted
from benchmarks.miniwob.report import report
from benchmarks.miniwob.results import Results, Terms
from benchmarks.miniwob.running import Plan, check_starts, play_missing
from surefoot.browser.chromium import Chromium
from surefoot.models.checks import require_model
from surefoot.models.providers import find_endpoint
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

VERSION = "1.1.0"
_WINDOW = (500, 320)


def main(arguments: list[str]) -> int:
    """Returns 0 if every episode was played, whatever the rewards; 1 if the run stopped short; 2 if it cannot begin."""
    options = _parser().parse_args(arguments)
    try:
        given = {name: getattr(options, name) for name in ("model", "max_tokens", "max_cost")}
        settings = Settings.load(**given, allow=["127.0.0.1"], viewport=_WINDOW)
        if not (options.list or options.check):
            require_model(settings, "MiniWoB++")
        pages = options.pages or python_files("miniwob", VERSION) / "miniwob/html"
        tasks = _tasks(pages, options.tasks)
        if options.list:
            print("\n".join(tasks))
            return 0
        path = options.results or Path(re.sub(r"[^\w.-]+", "-", f"miniwob-{settings.model or 'check'}") + ".jsonl")
        settings = settings.model_copy(update={"home": path.absolute().with_name(f"{path.stem}.runs")})
        plan = Plan(pages, tasks, range(options.seeds), options.max_steps, settings)
        if options.check:
            return asyncio.run(_check(plan))
        source = str(pages.resolve()) if options.pages else f"miniwob {VERSION}"
        model = f"{settings.model} at {urlsplit(find_endpoint(settings, 'MiniWoB++').url).hostname}"
        return _measure(plan, Results(path, Terms(model=model, max_steps=plan.max_steps, pages=source)))
    except (Invalid, NotInstalled) as error:
        print(error, file=sys.stderr)
        return 2


def _measure(plan: Plan, results: Results) -> int:
    why = None
    try:
        if plan.missing_from(results):
            asyncio.run(_play(plan, results))
    except Halted as halted:
        why = str(halted)
    except KeyboardInterrupt:
        why = "interrupted"
    played = [results.episodes[key] for key in plan.episodes if key in results.episodes]
    if played:
        print(report(played, results.terms, planned=len(plan.episodes)))
    if why:
        kept = f"{len(played)} of {len(plan.episodes)} episodes are in {results.path}; the same command goes on"
        print(f"Stopped: {why}\n{kept}", file=sys.stderr)
    return 1 if why else 0


async def _play(plan: Plan, results: Results) -> None:
    async with _browser(plan.settings) as browser:
        await play_missing(plan, results, browser)


async def _check(plan: Plan) -> int:
    async with _browser(plan.settings) as browser:
        return 0 if await check_starts(plan, browser) else 1


@contextlib.asynccontextmanager
async def _browser(settings: Settings) -> AsyncIterator[Chromium]:
    browser = await Chromium.start(settings)
    try:
        yield browser
    finally:
        await browser.close()


def _tasks(pages: Path, patterns: list[str]) -> list[str]:
    names = sorted(page.stem for page in (pages / "miniwob").glob("*.html"))
    if not names:
        raise Invalid(f"there is no task in {pages / 'miniwob'}")
    patterns = [pattern for entry in patterns for pattern in entry.split(",")]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise Invalid(f'--tasks: no task is named "{pattern}"; --list names them')
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError("give a whole number, at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench miniwob", description=__doc__)
    add = parser.add_argument
    add("--model", metavar="PROVIDER:NAME", help="instead of SUREFOOT_MODEL")
    add(
        "--tasks", nargs="+", default=["*"], metavar="NAME", help="names, or patterns such as 'click-*'; all unless set"
    )
    add("--seeds", type=_count, default=1, metavar="N", help="play each task with the seeds 0 to N-1 (default 1)")
    add("--max-steps", type=_count, default=30, metavar="N", help="for each episode (default 30)")
    add("--max-tokens", type=_count, metavar="N", help="stop when this command has spent them")
    add("--max-cost", type=float, metavar="USD", help="stop when this command has spent it")
    add("--results", type=Path, metavar="FILE", help="a JSON line for each episode (default miniwob-MODEL.jsonl)")
    add("--pages", type=Path, metavar="FOLDER", help="your own copy of the package's html folder")
    add("--list", action="store_true", help="only name the tasks")
    add("--check", action="store_true", help="only start each task and look at it, with no model")
    return parser
