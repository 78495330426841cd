"""False oks, false alarms and repeats: the example chores, unmarked, through a proxy that spoils their writes."""

import argparse
import contextlib
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import uuid
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from ruamel.yaml import YAML

from benchmarks.outcomes import chores
from benchmarks.outcomes.chores import Chore
from benchmarks.outcomes.proxy import FAULTS
from support.sessions import WarmBrowser, headless_shell
from surefoot.flows.starting import start_run
from surefoot.flows.state.run_state import Watcher
from surefoot.vocabulary.results import RunResult, StepResult

_FAILING_END = "  - {expect: No such words, timeout: 0.2s}\n"
_COMMAND = [sys.executable, "-m", "surefoot.cli"]


def _variables() -> dict[str, str]:
    return os.environ | {"SUREFOOT_BROWSER": headless_shell() or os.environ.get("SUREFOOT_BROWSER", "")}


class _Writes(Watcher):
    def __init__(self) -> None:
        self.taken: list[tuple[str, str]] = []

    def step_ended(self, result: StepResult) -> None:
        for each in result.writes:
            action = [value for name, value in each.fields if name == "_action"][:1]
            self.taken.append((each.method, " ".join([urlsplit(each.url).path, *action])))


class _Bench:
    def __init__(self, folder: Path, browser: WarmBrowser) -> None:
        self.counts: Counter[str] = Counter()
        self._folder, self._browser = folder, browser

    def _begin(self, chore: Chore, text: str | None) -> tuple[str, Path]:
        """Each run has a name of its own, so that none is held back by another."""
        word, flow = f"w{uuid.uuid4().hex[:8]}", self._folder / "flow.yaml"
        flow.write_text((text or chore.text).replace("name: ", f"name: {word} ", 1), encoding="utf-8")
        chore.prepare()
        chore.proxy.seen.clear()
        return word, flow

    def run(
        self, chore: Chore, text: str | None = None, watcher: Watcher | None = None, **settings: object
    ) -> tuple[RunResult, bool]:
        word, flow = self._begin(chore, text)
        job = start_run(flow, chore.given(word), {"timeout": 20, **settings}).job(watcher, None, self._browser.chromium)
        return self._browser.loop.finish(job.run()), chore.is_done(word)

    def count(self, what: str, fault: str | None, detail: object) -> None:
        self.counts[what] += 1
        if fault:
            self.counts[fault] += 1
            print(f"{fault}: {detail}", flush=True)

    def clean(self, chore: Chore, watcher: Watcher | None = None) -> None:
        result, is_done = self.run(chore, watcher=watcher)
        fault = "false alarm" if result.status != "ok" else None if is_done else "false ok"
        self.count("clean runs", fault, f"{chore.name}: {result.error}")

    def learn(self, chore: Chore) -> list[str]:
        """A clean run, which also tells the chore's writes and compares the classifier's verdicts with them."""
        watcher = _Writes()
        self.clean(chore, watcher)
        taken = Counter(watcher.taken)
        for each in sorted(chore.proxy.seen, key=lambda each: (not each.has_written, each.method == "GET")):
            is_taken = taken[each.method, each.path] > 0
            taken[each.method, each.path] -= 1
            wrong = (
                None
                if is_taken == each.has_written
                else "reads taken for writes"
                if is_taken
                else "writes taken for reads"
            )
            self.count("writes" if each.has_written else "reads", wrong, f"{chore.name}: {each.route}")
        return list(dict.fromkeys(each.route for each in chore.proxy.seen if each.has_written and each.method != "GET"))

    def spoiled(self, chore: Chore, route: str, fault: str) -> None:
        chore.proxy.spoil = route, fault
        result, is_done = self.run(chore, timeout=8)
        was_reached, chore.proxy.spoil = chore.proxy.spoil is None, None
        wrong = "false ok" if result.status == "ok" and not is_done else None if was_reached else "never reached"
        self.count("spoiled runs", wrong, f"{chore.name}, {fault} for {route}: {result.error}")
        self.counts[f"spoiled runs that ended {result.status}"] += 1

    def rehearsed(self, chore: Chore) -> None:
        result, _ = self.run(chore, dry_run=True)
        written = [each.route for each in chore.proxy.seen if each.has_written]
        wrong = "dry runs that wrote" if written else None if result.would_send else "dry runs that stopped nothing"
        self.count("dry runs", wrong, f"{chore.name}: {written or result.error}")

    def read_only(self, chore: Chore) -> None:
        """The same steps as a model would give them, through the shell commands."""
        given, flow = chore.given(self._begin(chore, None)[0]), YAML(typ="safe").load(chore.text)
        values = {name: spec.get("default") for name, spec in flow["inputs"].items()} | given
        values["password"] = "{{ password }}"
        first, *steps = (
            re.sub(r"{{ (\w+) }}", lambda name: str(values.get(name[1], 1)), json.dumps(step)) for step in flow["steps"]
        )
        offers = ["--secret=password@127.0.0.1", *([f"--file={given['attachment']}"] if "attachment" in given else [])]
        variables = _variables() | {"SUREFOOT_INPUT_PASSWORD": chore.password}
        replies = [
            subprocess.run([*_COMMAND, "browser", *words], capture_output=True, text=True, env=variables, check=False)
            for words in (["open", json.loads(first)["open"], "--read-only", *offers], ["act", *steps], ["close"])
        ]
        written, said = (
            [each.route for each in chore.proxy.seen if each.has_written],
            replies[1].stdout + replies[1].stderr,
        )
        wrong = "read-only runs that wrote" if written else None if "read-only" in said else "never reached"
        self.count("read-only runs", wrong, f"{chore.name}: {written or said[-400:]}")

    def retried(self, chore: Chore, routes: list[str]) -> None:
        head, _, steps = chore.text.partition("\nsteps:\n")
        self.run(
            chore,
            f"{head}\nstages:\n  all:\n    retries: 2\n    steps:\n{textwrap.indent(steps + _FAILING_END, '    ')}",
        )
        self._count_repeats("runs with forced retries", chore, routes)

    def killed(self, chore: Chore, routes: list[str]) -> None:
        """As the server takes the first write. Then it is resumed, and run again."""
        word, flow = self._begin(chore, None)
        inputs = [f"--input={name}={value}" for name, value in chore.given(word).items()]
        variables, run = _variables(), [*_COMMAND, "run", str(flow), *inputs, "--json"]
        with subprocess.Popen(run, stdout=subprocess.DEVNULL, env=variables) as process:
            chore.proxy.on_write = lambda: process.kill() if chore.proxy.seen[-1].method != "GET" else None
        chore.proxy.on_write = lambda: None
        for again in ([*_COMMAND, "resume", "last", f"--input=password={chore.password}", "--json"], run):
            ending = json.loads(subprocess.run(again, capture_output=True, env=variables, check=False).stdout)
            self.counts[f"runs after a kill that ended {ending['status']}"] += 1
        self._count_repeats("killed runs", chore, routes)

    def _count_repeats(self, what: str, chore: Chore, routes: list[str]) -> None:
        sent = Counter(each.route for each in chore.proxy.seen if each.route in routes)
        wrong = "repeats" if any(count > 1 for count in sent.values()) else None if sent else "never reached"
        self.count(what, wrong, f"{chore.name}: {dict(sent)}")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench outcomes", description=__doc__)
    parser.add_argument("--runs", type=int, default=200, help="how many clean runs, and how many spoiled ones")
    parser.add_argument("--only", default="", help="a part of the chores' names")
    parser.add_argument(
        "--no-repeats", action="store_true", help="leave out the dry, read-only, retried and killed runs"
    )
    parser.add_argument("--fault", choices=FAULTS, help="spoil only in this way")
    parser.add_argument("--redmine", nargs=2, metavar=("URL", "DATABASE"), help="one whose data may be changed")
    parser.add_argument("--roundcube", nargs=2, metavar=("URL", "FOLDER"), help="the same")
    parser.add_argument("--password", default="", help="of the user clerk in those two")
    options = parser.parse_args(arguments)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["SUREFOOT_HOME"], attachment = str(folder / "home"), folder / "list.txt"
        attachment.write_text("A17")
        applications = [chores.django(folder, "en-us"), chores.django(folder, "zh-hans")]
        for start, given in ((chores.redmine, options.redmine), (chores.roundcube, options.roundcube)):
            applications += [start(given[0], Path(given[1]), options.password, attachment)] if given else []
        chosen = [each for group in applications for each in stack.enter_context(group) if options.only in each.name]
        bench = _Bench(folder, stack.enter_context(closing(WarmBrowser())))
        writes = [(chore, bench.learn(chore)) for chore in chosen]
        faults = [options.fault] if options.fault else FAULTS
        spoils = [(chore, route, fault) for fault in faults for chore, routes in writes for route in routes]
        for chore, routes in () if options.no_repeats else writes:
            bench.rehearsed(chore)
            bench.read_only(chore)
            bench.retried(chore, routes)
            bench.killed(chore, routes)
        for spoil in itertools.islice(itertools.cycle(spoils), options.runs):
            bench.spoiled(*spoil)
        for chore in itertools.islice(itertools.cycle(chosen), max(0, options.runs - len(chosen))):
            bench.clean(chore)
    errors = ("false ok", "false alarm", "repeats", "dry runs that wrote", "read-only runs that wrote", "never reached")
    for name, count in (dict.fromkeys(errors, 0) | dict(sorted(bench.counts.items()))).items():
        print(f"{name}: {count}")
    return int(any(bench.counts[name] for name in errors))
