"""The audit against generated cases whose truth comes from pixels and real clicks, and how long it takes."""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from playwright.async_api import async_playwright

from support.audit_cases import Case, Score, generate
from support.site import Site
from surefoot.browser.discovery import fetched_browser, installed_browser
from surefoot.vocabulary.settings import Settings

LEAST_AGREEMENT, MOST_UNKNOWN = 0.99, 0.05


async def make_cases(site: Site, folder: Path, seed: int, count: int) -> list[Case]:
    async with async_playwright() as driver:
        program = installed_browser(Settings.load().browser) or await fetched_browser(driver)
        browser = await driver.chromium.launch(executable_path=program)
        return await generate(await browser.new_context(), site, folder, seed, count)


def processor_seconds() -> float:
    """Of the processes that have ended, the browser's among them."""
    return os.times().children_user + os.times().children_system


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench audit", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000, help="each action has a page of its own")
    parser.add_argument("--keep", type=Path, help="a folder for the cases and the report")
    given = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch, Site() as site:
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        cases = asyncio.run(make_cases(site, folder, given.seed, given.count))
        command = ["audit", str(folder / "actions.jsonl"), "--json", "--report", str(folder / "report.html")]
        started, spent = time.perf_counter(), processor_seconds()
        done = subprocess.run([sys.executable, "-m", "surefoot.cli", *command], stdout=subprocess.PIPE, check=True)
        seconds, megabytes = time.perf_counter() - started, (folder / "report.html").stat().st_size / 1e6
        spent = processor_seconds() - spent

    score = Score.of(cases, json.loads(done.stdout)["actions"])
    for label, pairs in (("WRONG", score.wrong), ("unknown", score.undecided)):
        for case, action in pairs:
            print(f"{label:8}{action['id']} {case.kind} ({case.form}) is {case.truth}; {action['reason']}")
    agreement, unknown = 1 - len(score.wrong) / score.decided, len(score.undecided) / score.decidable
    print(f"{len({case.kind for case in cases})} kinds; the truth: {dict(Counter(case.truth for case in cases))}")
    print(f"agrees on {score.decided - len(score.wrong)} of {score.decided} decided ({agreement:.1%})")
    print(f"leaves {len(score.undecided)} of {score.decidable} decidable unknown ({unknown:.1%})")
    print(f"{len(cases)} actions took {seconds:.0f} s ({spent:.0f} s of CPU); their report has {megabytes:.1f} MB")
    return int(agreement < LEAST_AGREEMENT or unknown > MOST_UNKNOWN)
