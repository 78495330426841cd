import asyncio
import os
import signal
import subprocess
import sys
import zipfile

import psutil
import pytest
from playwright.async_api import async_playwright

from support.processes import wait_until_gone
from surefoot.browser.chromium import BrowserUnavailable, Chromium
from surefoot.vocabulary.settings import Settings

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

HOLDER = """
import asyncio, signal
from surefoot.browser.chromium import Chromium
from surefoot.vocabulary.settings import Settings

async def main():
    interrupted = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, interrupted.set)
    chromium = await Chromium.start(Settings.load())
    page = await (await chromium.new_context(Settings.load())).new_page()
    print("ready", flush=True)
    await interrupted.wait()
    print(await page.evaluate("new Promise(done => setTimeout(done, 500, 'still here'))"))
    await chromium.close()

asyncio.run(main())
"""


@pytest.fixture
def started():
    """Gives the processes that have started since the test began."""
    before = set(psutil.Process().children(recursive=True))
    return lambda: [process for process in psutil.Process().children(recursive=True) if process not in before]


def main_process(processes):
    return next(process for process in processes if "--remote-debugging-pipe" in " ".join(process.cmdline()))


def hold_a_browser():
    holder = subprocess.Popen([sys.executable, "-c", HOLDER], stdout=subprocess.PIPE, text=True, start_new_session=True)
    assert holder.stdout.readline() == "ready\n"
    return holder, psutil.Process(holder.pid).children(recursive=True)


@pytest.mark.parametrize("fate", [None, signal.SIGKILL, signal.SIGSTOP], ids=["healthy", "dead", "frozen"])
async def test_closing_leaves_no_process(started, site, fate):
    chromium = await Chromium.start(Settings.load())
    context = await chromium.new_context(Settings.load())
    await (await context.new_page()).goto(site.page("<script>new EventSource('/stream')</script>"))
    processes = started()
    assert chromium.connected
    if fate:
        main_process(processes).send_signal(fate)
        await context.close()
    await chromium.close()
    await chromium.close()
    await context.close()
    assert not chromium.connected
    wait_until_gone(processes)


async def test_a_dead_browser_opens_no_context(started):
    chromium = await Chromium.start(Settings.load())
    main_process(started()).kill()
    with pytest.raises(BrowserUnavailable, match="would not open a context"):
        await chromium.new_context(Settings.load())
    assert not chromium.connected
    await chromium.close()


@pytest.mark.parametrize("processes", [1, 2], ids=["the driver", "the browser"])
async def test_a_cancelled_start_leaves_no_process(started, processes):
    starting = asyncio.create_task(Chromium.start(Settings.load()))
    while len(started()) < processes:  # noqa: ASYNC110 (a process sends no event)
        await asyncio.sleep(0.005)
    starting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await starting
    wait_until_gone(started())


def test_the_browser_outlives_a_terminals_ctrl_c_until_python_closes_it():
    holder, processes = hold_a_browser()
    with holder:
        os.killpg(holder.pid, signal.SIGINT)
        assert holder.stdout.read() == "still here\n"
    assert holder.returncode == 0
    wait_until_gone(processes)


def test_nothing_outlives_a_killed_python():
    holder, processes = hold_a_browser()
    with holder:
        holder.kill()
    assert len(processes) > 2
    wait_until_gone(processes)


async def test_every_feature_that_playwright_turns_off_stays_off(started, program):
    def features_off():
        switches = " ".join(main_process(started()).cmdline()).split()
        return set([each for each in switches if each.startswith("--disable-features=")][-1].split("=")[1].split(","))

    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)
        playwrights = features_off()
        await browser.close()
    chromium = await Chromium.start(Settings.load())
    ours = features_off()
    await chromium.close()
    assert playwrights <= ours


async def test_a_context_has_the_settings_viewport_and_locale(visit, site):
    _, page = await visit(site.page(""), viewport="900x500", locale="zh-CN")
    assert await page.evaluate("[innerWidth, innerHeight, navigator.language]") == [900, 500, "zh-CN"]
    assert site.requests[0].headers["Accept-Language"].startswith("zh-CN")


async def test_an_untrusted_certificate_is_refused_unless_insecure(chromium, secure_site):
    context = await chromium.new_context(Settings.load())
    with pytest.raises(Exception, match="ERR_CERT_AUTHORITY_INVALID"):
        await (await context.new_page()).goto(secure_site.page(""))
    await context.close()
    assert secure_site.requests == []


async def test_a_trace_is_saved_on_closing(visit, site, tmp_path):
    context, _ = await visit(site.page("<h1>Traced</h1>"), trace=True)
    await context.close(trace_to=tmp_path / "trace.zip")
    with zipfile.ZipFile(tmp_path / "trace.zip") as trace:
        assert site.url.encode() in trace.read("trace.network")


async def test_closed_contexts_leave_no_task_or_socket_behind(visit, site):
    async def left_after_a_visit():
        context, page = await visit(site.page(""))
        async with context.at_most_once():
            await page.reload()
        await context.close()
        ours = [each for each in psutil.Process().net_connections() if each.laddr.port != site.port]
        return len(asyncio.all_tasks()), len(ours)

    first = await left_after_a_visit()
    for _ in range(3):
        tasks, sockets = await left_after_a_visit()
    assert tasks <= first[0]
    assert sockets <= first[1]
