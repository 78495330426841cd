"""Times `table` on a plain table and on a virtual grid of growing length."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import surefoot

COLUMNS = 6
ROW = f"""const row = (n, tag, cell) => `<${{tag}} role=row>` +
    Array.from({{length: {COLUMNS}}}, (_, at) => `<${{cell}}>${{n}}-${{at}}</${{cell.split(" ")[0]}}>`).join("") +
    `</${{tag}}>`;
const rows = (from, to, ...tags) => Array.from({{length: to - from}}, (_, n) => row(from + n, ...tags)).join("");"""
PAGES = {
    "plain": """<table aria-label=Stock id=grid></table>
        <script>ROW grid.innerHTML = row("C", "tr", "th") + rows(0, COUNT, "tr", "td")</script>""",
    "virtual": """<style>[role=row] { display: flex; height: 30px } [role=row] > * { width: 120px }</style>
        <div role=grid aria-label=Stock><div id=head></div><div id=pane style="height: 600px; overflow: auto">
        <div id=room style="box-sizing: border-box; height: calc(COUNT * 30px)"></div></div></div>
        <script>ROW head.innerHTML = row("C", "div", "b role=columnheader");
        (pane.onscroll = () => {
          const first = Math.floor(pane.scrollTop / 30);
          room.style.paddingTop = first * 30 + "px";
          room.innerHTML = rows(first, Math.min(COUNT, first + 22), "div", "i role=cell");
        })()</script>""",
}


def measure(session: surefoot.Session, page: Path, count: int) -> float:
    session.open(page.as_uri())
    start = time.perf_counter()
    rows = session.table("Stock").output
    seconds = time.perf_counter() - start
    if rows != [{f"C-{at}": f"{row}-{at}" for at in range(COLUMNS)} for row in range(count)]:
        sys.exit(f"{page.stem}: the rows that came back are not those of the page")
    return seconds


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench tables", description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[2500, 5000, 10_000])
    counts = parser.parse_args(arguments).rows
    with tempfile.TemporaryDirectory() as folder, surefoot.Session(timeout=60, home=folder) as session:
        for kind, html in PAGES.items():
            for count in counts:
                page = Path(folder, f"{kind}-{count}.html")
                page.write_text("<!doctype html>" + html.replace("ROW", ROW).replace("COUNT", str(count)))
                seconds = measure(session, page, count)
                print(f"{kind:8}{count:7} rows{seconds:7.2f} s{seconds / count * 1e6:7.0f} µs a row", flush=True)
    return 0
