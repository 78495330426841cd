"""Forty rows into a form of five fields, from the command's start to its end."""

import json
import sys
import time
from pathlib import Path
from urllib.parse import parse_qsl

from benchmarks.speed.processes import Failed, running
from benchmarks.speed.report import Target, print_table, ratio
from benchmarks.speed.tools import Playwright, Surefoot
from benchmarks.speed.tools.base import SUREFOOT, Tool, timing
from benchmarks.speed.tools.libraries import WORKERS, PlaywrightTyping
from benchmarks.speed.turns import Bench, Rounds, Sample

_ROWS = [
    {
        "Name": f"{('Mei Larsen', '王小明', 'Ada Okafor')[n % 3]} {n}",
        "Company": f"Alder Foods {n}",
        "Email": f"buyer{n}@alder.test",
        "Phone": f"555-01{n:02}",
        "City": ("Bergen", "上海")[n % 2],
    }
    for n in range(40)
]


def a_batch(bench: Bench) -> list[Target]:
    url, folder = bench.sites.page("contact"), bench.setup.folder
    bench.sites.page("contact-saved")
    rows, flow = folder / "contacts.csv", folder / "contacts.yaml"
    lines = [",".join(_ROWS[0]), *(",".join(row.values()) for row in _ROWS)]
    rows.write_text("\n".join(lines), encoding="utf-8")
    fills = [{"fill": name, "value": f"{{{{ {name} }}}}"} for name in _ROWS[0]]
    flow.write_text(json.dumps({"steps": [{"open": url}, *fills, {"click": "Save", "expect": "was saved"}]}))
    tools = [tool for tool in bench.tools(PlaywrightTyping) if isinstance(tool, Surefoot | Playwright)]
    bench.stop_all()

    def turn(tool: Tool) -> Sample:
        way = "typing" if isinstance(tool, PlaywrightTyping) else "fill"
        command: list[str | Path] = (
            [SUREFOOT, "run", flow, "--each", rows, "--again", "--json"]
            if isinstance(tool, Surefoot)
            else [sys.executable, WORKERS / "rows_with_playwright.py", bench.setup.launch, url, rows, way]
        )
        bench.sites.take_posts()
        started = time.time()
        with running(command, bench.setup.for_surefoot(), folder) as process:
            process.finish()
            ended = time.time()
        if [dict(parse_qsl(body.decode())) for body in bench.sites.take_posts()] != _ROWS:
            raise Failed("the server did not get each row once")
        return timing(started, ended)

    title = "A batch of 40 rows"
    results = bench.take_turns(title, tools, Rounds(3, 3, warm_up=0), turn, cold=True)
    print_table(title, ("tool", "rounds", "whole command"), results.rows(lambda name: [results.shown(name, "ms")]))

    def compared(claim: str, peer: type[Tool], limit: float | None) -> Target:
        return ratio(f"Batch: {claim}", results.median(Surefoot.name, "ms"), results.medians("ms", [peer.name]), limit)

    return [
        compared("time to Playwright's, clicking, typing and checking", PlaywrightTyping, 1 / 2),
        compared("time to Playwright's with a bare `fill`", Playwright, None),
    ]
