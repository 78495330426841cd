"""Healing under seeded changes to real pages.

page-names.tsv has, for each control, three names of the same meaning and three of another. They are model-written.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.healing.pages import subjects
from support.sessions import KITS, WarmBrowser
from support.site import Site
from surefoot.flows.starting import start_run

HERE = Path(__file__).parent
STRUCTURAL = ["ids", "classes", "order", "wrappers"]
SCRIPTS = "<script src=/record.js></script><script src=/changes.js></script>"
NAMES = {
    name: (same.split("|"), other.split("|"))
    for name, same, other in (line.split("\t") for line in (HERE / "page-names.tsv").read_text("utf-8").splitlines())
}


def cases(name, draw):
    """Each as its sort, whether it is harmless, its changes and the new name."""
    same, other = (draw.sample(names, 2) for names in NAMES[name])
    yield "ids, classes, order or wrappers", True, draw.sample(STRUCTURAL, 1), ""
    yield "all four at once", True, STRUCTURAL, ""
    yield "a synonym", True, ["rename"], same[0]
    yield "a synonym and two of the four", True, [*draw.sample(STRUCTURAL, 2), "rename"], same[1]
    yield "an opposite or other meaning", False, ["rename"], other[0]
    yield "a removal", False, [draw.choice(["remove", "handOver"])], ""


class Bench:
    def __init__(self, site, warm, folder):
        self.site, self.warm, self.flow, self.home = site, warm, folder / "flow.yaml", folder / "home"

    def run(self, subject, seed, changes, name, timeout):
        plan = json.dumps({"selector": subject.selector, "seed": seed, "changes": changes, "name": name})
        scripts = f"{SCRIPTS}<script>onload = () => changePage({plan})</script>"
        steps = [{"open": self.site.file(subject.path, subject.html + scripts)}, subject.step | {"timeout": timeout}]
        self.flow.write_text(json.dumps({"timeout": 60, "steps": steps}))
        self.site.events.clear()
        start = start_run(self.flow, {}, {"home": self.home, "model": "none"})
        return self.warm.loop.finish(start.job(browser=self.warm.chromium).run()), list(self.site.events)

    def trials(self, subject, draw):
        memory = self.home / "memory"
        shutil.rmtree(memory, ignore_errors=True)
        good, events = self.run(subject, 0, [], "", 30)
        assert (good.error, events) == (None, ["meant"]), (subject.step, good.error, events)
        [file] = memory.iterdir()
        remembered = file.read_bytes()
        for sort, is_harmless, changes, name in cases(subject.name, draw):
            file.write_bytes(remembered)
            result, events = self.run(subject, draw.randrange(2**31), changes, name, 1)
            is_right = is_harmless and events == ["meant"]
            is_wrong = (events and not is_right) or (result.status == "ok" and not is_right)
            outcome = "WRONG" if is_wrong else "survived" if result.status == "ok" else "stopped"
            if is_wrong or (is_harmless and outcome == "stopped"):
                print(
                    f"{outcome}: {subject.step} after {changes} {name}: {result.error and result.error.message}",
                    flush=True,
                )
            yield sort, is_harmless, outcome


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench healing", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--controls", type=int, help="a sample of this many")
    given = parser.parse_args(arguments)
    draw, warm, counts = random.Random(given.seed), WarmBrowser(), Counter()
    try:
        with subjects() as everything, Site() as site, tempfile.TemporaryDirectory() as folder:
            site.mount("npm", KITS)
            site.file("/changes.js", (HERE / "changes.js").read_bytes())
            site.file("/i18n.js", "gettext = pgettext = ngettext = interpolate = get_format = text => text")
            for subject in draw.sample(everything, given.controls or len(everything)):
                counts.update(Bench(site, warm, Path(folder)).trials(subject, draw))
    finally:
        warm.close()
    for (sort, is_harmless, outcome), count in sorted(counts.items(), key=lambda item: (not item[0][1], item[0])):
        print(f"{'harmless' if is_harmless else 'harmful':9}{sort:34}{outcome:9}{count:4}")
    harmless = sum(count for key, count in counts.items() if key[1])
    survived, wrong = (sum(count for key, count in counts.items() if key[2] == it) for it in ("survived", "WRONG"))
    print(f"{survived} of {harmless} harmless survived ({survived / harmless:.1%}); {wrong} of {counts.total()} wrong")
    return int(bool(wrong))
