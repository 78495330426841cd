"""Memory and speed over a long batch."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from support.office import PASSWORD, SITE_FILE, Office

FLOW = """
sites: [shop.yaml]
timeout: 60s
steps:
  - open: shop/new
  - {fill: Number, value: "{{ number }}"}
  - {click: Save, irreversible: true, expect: Invoice saved}
  - {read: {role: status}, as: receipt}
"""


def megabytes(process: psutil.Process) -> dict[str, float]:
    """Proportional set sizes, so that pages which Chromium's processes share count once."""
    sizes = {"surefoot": process.memory_full_info().pss, "driver": 0, "browser": 0}
    for child in process.children(recursive=True):
        try:
            sizes["driver" if child.ppid() == process.pid else "browser"] += child.memory_full_info().pss
        except psutil.Error:
            continue
    return {name: size / 1e6 for name, size in sizes.items()}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench batch", description=__doc__)
    parser.add_argument("--rows", type=int, default=1000)
    rows = parser.parse_args(arguments).rows
    with Office() as office, tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), [f"A{row}" for row in range(1, rows + 1)]
        (folder / "shop.yaml").write_text(SITE_FILE.replace("$OFFICE", office.url))
        (folder / "flow.yaml").write_text(FLOW)
        (folder / "rows.csv").write_text("\n".join(["number", *numbers]))
        command = [sys.executable, "-m", "surefoot.cli", "run", "flow.yaml", "--each", "rows.csv", "--concurrency", "2"]
        variables = os.environ | {"SUREFOOT_HOME": str(folder / "home"), "SUREFOOT_INPUT_SHOP_PASSWORD": PASSWORD}
        started = time.monotonic()
        with psutil.Popen([*command, "--json"], cwd=folder, env=variables, stdout=subprocess.PIPE) as process:

            def sample(number: str) -> None:
                if int(number[1:]) % max(rows // 10, 1) == 0:
                    sizes = ", ".join(f"{name} {size:.0f} MB" for name, size in megabytes(process).items())
                    print(f"row {number[1:]:>5} at {time.monotonic() - started:4.0f} s: {sizes}", flush=True)

            office.on_save = sample
            result = json.loads(process.communicate()[0])
        agrees = sorted(office.saved) == sorted(numbers)
        print(f"{result['status']}; each row saved once: {agrees}; logins: {len(office.logins)}")
    return int(result["status"] != "ok" or not agrees)
