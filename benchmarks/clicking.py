"""A click with its result, beside raw Playwright's click plus an AI snapshot, taking turns on the same page."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import surefoot
from surefoot.browser.finding import installed_browser

ROUNDS, WARM_UP = 200, 20
MOST_RATIO = 1.5
# The two buttons take turns, so that the pointer has to move for every click.
PAGE = """<!doctype html><title>Stock</title><nav><a href="#orders">Orders</a> <a href="#stock">Stock</a></nav>
<main><h1>Stock</h1><label>Item <input value="Hinge"></label>
<button onclick="count.value++">Add</button> <button onclick="count.value++">Add another</button>
<output id="count">0</output></main>"""
BUTTONS = ("Add", "Add another")


def main() -> int:
    with tempfile.TemporaryDirectory() as folder, surefoot.Session(home=folder) as session, sync_playwright() as driver:
        file = Path(folder, "stock.html")
        file.write_text(PAGE)
        session.open(file.as_uri())
        page = driver.chromium.launch(executable_path=installed_browser(None)).new_page()
        page.goto(file.as_uri())

        def with_playwright(name: str) -> str:
            page.get_by_role("button", name=name, exact=True).click()
            return page.aria_snapshot(mode="ai")

        clickers = {"Surefoot": lambda name: session.click(name).view, "Playwright": with_playwright}
        times: dict[str, list[float]] = {tool: [] for tool in clickers}
        for count in range(1, WARM_UP + ROUNDS + 1):
            for tool, click in clickers.items():
                started = time.perf_counter()
                state = click(BUTTONS[count % 2])
                times[tool].append((time.perf_counter() - started) * 1000)
                if f" {count}" not in state and f'"{count}"' not in state:
                    sys.exit(f"{tool} did not give back the count {count}:\n{state}")

    medians = {tool: statistics.median(samples[WARM_UP:]) for tool, samples in times.items()}
    for tool, samples in times.items():
        slow = statistics.quantiles(samples[WARM_UP:], n=20)[-1]
        print(f"{tool:10} median {medians[tool]:5.1f} ms, 95th percentile {slow:5.1f} ms")
    ratio = medians["Surefoot"] / medians["Playwright"]
    print(f"ratio {ratio:.2f} (the target is at most {MOST_RATIO})")
    return int(ratio > MOST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
