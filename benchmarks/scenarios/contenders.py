"""The ways of doing a job. The two that are measured without a real model each keep one warm browser."""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Protocol

from playwright.async_api import Browser

from benchmarks.scenarios.errand import TaskRequest
from benchmarks.scenarios.jobs import BRIEFING
from benchmarks.scenarios.judge import Claim
from benchmarks.scenarios.plain.clerk import FAILURES, Clerk
from benchmarks.scenarios.plain.scripts import SCRIPTS
from surefoot.browser.chromium import Chromium
from surefoot.flows.starting import each_of, start_run

_FLOWS = Path(__file__).with_name("flows")


class Contender(Protocol):
    name: str

    async def do(self, errand: TaskRequest) -> Claim: ...


class Flows:
    """As `surefoot run` does it, but for the warm browser. It has the model in all six jobs, and may use it or not."""

    name = "Surefoot"

    def __init__(self, browser: Chromium) -> None:
        self._browser = browser

    async def do(self, errand: TaskRequest) -> Claim:
        inputs, rows = dict(errand.job.inputs), errand.folder / "rows.csv"
        for system, url in errand.urls.items():
            inputs |= {f"{system}.url": f"{url}/", f"{system}.password": errand.password}
        if errand.scenario == "query":
            inputs["answer"] = str(errand.answer)
        if errand.job.rows:
            rows.write_bytes(errand.job.rows)
        settings = {"home": errand.home, "model": errand.model, "model_url": errand.model_url}
        each = each_of(rows if errand.job.rows else None)
        start = start_run(_FLOWS / f"{errand.scenario}.yaml", inputs, settings, each=each)
        result = await start.job(browser=self._browser).run()
        reason = f"{result.status} ({result.error.reason}): {result.error.message}" if result.error else ""
        file = result.outputs.get("file")
        return Claim(result.status == "ok", reason, Path(file) if file else None, result.run)


class PlainPlaywright:
    name = "Playwright script"

    def __init__(self, browser: Browser) -> None:
        self._browser = browser

    async def do(self, errand: TaskRequest) -> Claim:
        async with await self._browser.new_context() as context:
            clerk = Clerk(await context.new_page(), errand.password)
            await clerk.get_ready()
            try:
                return Claim(True, file=await SCRIPTS[errand.scenario](clerk, errand))
            except FAILURES as failure:
                return Claim(False, "; then ".join([*clerk.setbacks, str(failure).partition("\n")[0]]))


class Agent:
    """The command itself, with no flow. Its time includes its start and its browser's."""

    name = "surefoot do"

    def __init__(self, browser: Path) -> None:
        self._browser = browser

    async def do(self, errand: TaskRequest) -> Claim:
        places = " ".join(f"The {system} is at {url}/." for system, url in errand.urls.items())
        task = f"{errand.job.words}\n{places} Sign in as clerk, with the secret password.\n{BRIEFING}"
        arguments = [task, "--url", next(iter(errand.urls.values())), "--secret", "password", "--yes", "--no-reuse"]
        if errand.scenario == "query":
            arguments += ["--schema", "{Title: text, Price: text, In stock: text}"]
        settings = {"home": errand.home, "browser": self._browser, "model": errand.model, "model_url": errand.model_url}
        variables = {f"SUREFOOT_{name.upper()}": str(value) for name, value in settings.items()}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "surefoot.cli", "do", *arguments, "--json"),
            env={**os.environ, **variables, "SUREFOOT_INPUT_PASSWORD": errand.password},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
        )
        result = json.loads((await process.communicate())[0])
        errand.answer.write_text(json.dumps(result["outputs"].get("answer")))
        downloads = sorted(errand.home.glob("runs/**/*.csv"), key=os.path.getmtime)
        error = result["error"]
        reason = f"{result['status']} ({error['reason']}): {error['message']}" if error else ""
        return Claim(result["status"] == "ok", reason, downloads[-1] if downloads else errand.answer)
