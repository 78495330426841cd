"""The peak memory of `surefoot run` itself, without its browser, replaying an example on the Django admin."""

import contextlib
import re
import time
from pathlib import Path

import psutil

from benchmarks.speed.processes import PATIENCE, Failed, running
from benchmarks.speed.report import Target, at_most, print_table
from benchmarks.speed.sites import ROOT
from benchmarks.speed.tools import Surefoot
from benchmarks.speed.tools.base import SUREFOOT, Tool
from benchmarks.speed.turns import Bench, Rounds, Sample

_FLOW = ROOT / "examples/django/ship-order.yaml"
_MOST_MB = 81


def of_a_replay(bench: Bench) -> list[Target]:
    def turn(_: Tool) -> Sample:
        command = [SUREFOOT, "run", _FLOW, "--input", f"site={bench.sites.django}", "--input", "order=SO-1002"]
        environment = bench.setup.for_surefoot(SUREFOOT_INPUT_PASSWORD="practice-only")
        environment |= {"PYTHONTRACEMALLOC": "1"} if bench.setup.trace else {}
        bench.sites.query("update shop_order set status = 'paid' where number = 'SO-1002'")
        peak, deadline = 0, time.monotonic() + PATIENCE
        with running([str(part) for part in command], environment, bench.setup.folder) as run:
            while run.process.poll() is None and time.monotonic() < deadline:
                peak = max(peak, _resident_bytes(run.process.pid))
                time.sleep(0.02)
            run.finish()
        if bench.sites.query("select status from shop_order where number = 'SO-1002'") != [("shipped",)]:
            raise Failed("the order was not shipped")
        return {"mb": peak / 1e6}

    title = "Memory in a replay"
    ours = [tool for tool in bench.tools() if isinstance(tool, Surefoot)]
    results = bench.take_turns(title, ours, Rounds(1, 1), turn, cold=True)
    print_table(title, ("tool", "rounds", "peak RSS"), results.rows(lambda name: [results.shown(name, "mb", " MB")]))
    return [at_most(f"Memory in a replay: at most {_MOST_MB} MB", results.median(Surefoot.name, "mb"), _MOST_MB, "MB")]


def _resident_bytes(pid: int) -> int:
    """The kernel's high-water mark where there is one. `getrusage` would count the browser too."""
    with contextlib.suppress(OSError):
        if mark := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(mark[1]) * 1024
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0
