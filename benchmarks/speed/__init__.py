"""Speed and size, side by side with raw Playwright, Playwright MCP, browser-use and agent-browser."""

import argparse
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.installing import NotInstalled
from benchmarks.speed.measures import MEASURES
from benchmarks.speed.processes import Failed
from benchmarks.speed.profile import print_profiles
from benchmarks.speed.report import Target, print_targets
from benchmarks.speed.sites import Sites
from benchmarks.speed.tools import TOOLS
from benchmarks.speed.tools.base import Setup
from benchmarks.speed.turns import Bench
from benchmarks.tokens import TOKENIZER, count_tokens
from surefoot.browser.discovery import BrowserUnavailable, browser_to_start
from surefoot.vocabulary.settings import Settings


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench speed", description=__doc__)
    parser.add_argument("--only", type=_some_of(MEASURES), default=list(MEASURES), help=", ".join(MEASURES))
    parser.add_argument("--tools", type=_some_of(TOOLS), default=list(TOOLS), help=", ".join(TOOLS))
    parser.add_argument("--rounds", type=int, help="in place of each measure's own number")
    options = parser.parse_args(arguments)
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")

    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _measure(options.only, options.tools, options.rounds)
    except (BrowserUnavailable, NotInstalled, Failed) as error:
        print(f"Cannot measure: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)


def _measure(measures: list[str], tools: list[str], rounds: int | None) -> int:
    browser, kinds = browser_to_start(Settings.load().browser), [TOOLS[name] for name in tools]
    count_tokens([""])  # If the tokenizer cannot be installed, nothing need start.
    chromium = subprocess.run([browser, "--version"], capture_output=True, text=True).stdout.split(" built")[0].strip()
    versions = ", ".join(f"{kind.name} {kind.version}" for kind in kinds)
    print(f"## Speed and size\n\n{versions}; {chromium}; {os.cpu_count()} cores; tokens by {TOKENIZER}.\n")

    with contextlib.ExitStack() as lasting:
        # The name is short because sockets go in here.
        folder = Path(lasting.enter_context(tempfile.TemporaryDirectory(prefix="sf-", ignore_cleanup_errors=True)))
        setup = Setup(browser, folder)
        bench = Bench(setup, Sites(setup, lasting), kinds, rounds, lasting)
        targets: list[Target] = []
        for measure in (MEASURES[name] for name in measures):
            targets += (judged := measure(bench))
            if any(target.verdict == "MISSED" for target in judged):
                print_profiles(bench, measure)
    targets += [
        Target(f"{job}: {tool.name} runs", "it failed", "" if tool.is_peer else "MISSED")
        for tool, job in bench.failures
    ]
    if len(tools) < len(TOOLS) and not bench.failures:
        targets = [target for target in targets if target.verdict != "not judged"]
    print_targets(targets)
    return int(any(target.verdict in ("MISSED", "not judged") for target in targets))


def _some_of(names: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        chosen = text.split(",")
        if unknown := [name for name in chosen if name not in names]:
            raise argparse.ArgumentTypeError(f'"{unknown[0]}" is not one of {", ".join(names)}')
        return [name for name in names if name in chosen]

    return parse
