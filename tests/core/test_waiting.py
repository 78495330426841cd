"""A step ends when the page has finished reacting to it, and nothing else holds it up."""

import contextlib

import pytest
from playwright.async_api import Error as PlaywrightError

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

SETUP = """<p role=status id=out>Old</p><button onclick="go()">Go</button><script>
const done = () => { out.textContent = 'New' };
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
const get = async ms => (await fetch('/reply?ms=' + ms)).text();
</script>"""

REACTIONS = {
    "a timer": "setTimeout(done, 1900)",
    "a timer given as code": "setTimeout('done()', 300)",
    "timers in a row": "await sleep(900); await sleep(900); await sleep(900); done()",
    "a slow request": "await get(3500); done()",
    "requests in a row": "for (const ms of [300, 301, 302]) await get(ms); done()",
    "the same request twice": "for (let n = 0; n < 2; n++) await get(800); done()",
    "requests that a library chains by instant timers": "const soon = work => setTimeout(() => work(), 0); soon(() => get(1200).then(() => soon(() => get(1201).then(() => soon(() => get(300).then(done))))))",
    "a short wait and then a slow request": "for (let n = 0; n < 3; n++) await sleep(100); await get(3500); done()",
    "a scheduled task": "scheduler.postTask(done, {delay: 300})",
    "an XHR and then a timer": "const x = new XMLHttpRequest(); x.open('GET', '/reply?ms=300'); x.onload = () => setTimeout(done, 300); x.send()",
    "a body read as a stream": "await (await fetch('/reply?ms=200&body=x')).body.getReader().read(); await sleep(200); done()",
    "a failed request": "await fetch('/reply?ms=300&drop=1').catch(() => sleep(200)); done()",
    "a countdown": "let n = 5; const id = setInterval(() => { if (!--n) { clearInterval(id); done() } }, 200)",
    "painted frames": "let n = 30; const next = () => --n ? requestAnimationFrame(next) : done(); next()",
    "an idle callback": "requestIdleCallback(() => setTimeout(done, 200), {timeout: 500})",
    "a script that is loaded": "document.body.append(Object.assign(document.createElement('script'), {src: '/reply?ms=400', onload: done, onerror: done}))",
    "a module that is loaded": "await import('/record.js?ms=400'); done()",
    "a worker": "const w = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(() => postMessage(1), 300)']))); w.onmessage = done; w.postMessage(0)",
    "a message channel": "const c = new MessageChannel(); c.port1.onmessage = () => setTimeout(done, 300); c.port2.postMessage(0)",
    "a fade": "await out.animate({opacity: [1, 0.5]}, 500).finished; done()",
    "a hidden frame that a form is sent to": "const f = Object.assign(document.createElement('iframe'), {hidden: true, src: '/reply?ms=400', onload: done}); document.body.append(f)",
}  # fmt: skip


@pytest.mark.parametrize("reaction", REACTIONS.values(), ids=REACTIONS)
def test_a_click_waits_for(visit, reaction):
    session = visit(f"{SETUP}<script>async function go() {{ {reaction} }}</script>")
    assert "+ New" in " ".join(session.click("Go").view.split())


# A step that these held up would run into the test's own time limit.
ENDLESS = {
    "a clock": "setInterval(() => document.title = Date.now(), 50)",
    "polling by interval": "setInterval(() => get(300), 100)",
    "polling by timer": "(async function poll() { await get(100); setTimeout(poll, 100) })()",
    "polling in a loop": "(async () => { for (let n = 0; ; n++) { await fetch('/reply?ms=50&after=' + n); await sleep(100) } })()",
    "polling by a cursor": "let n = 0; (function poll() { fetch('/reply?ms=100&after=' + n++).then(poll) })()",
    "a stream read by XHR": "const x = new XMLHttpRequest(); x.open('GET', '/stream'); x.send()",
    "polling by XHR": "(function poll() { const x = new XMLHttpRequest(); x.open('GET', '/reply?ms=100'); x.onload = poll; x.send() })()",
    "polling through a message channel": "const c = new MessageChannel(); c.port1.onmessage = () => get(100).then(() => c.port2.postMessage(0)); c.port2.postMessage(0)",
    "a stream that sets off requests": "new EventSource('/stream').onmessage = () => get(500)",
    "a stream read by fetch": "fetch('/stream').then(async reply => { const reader = reply.body.getReader(); for (;;) await reader.read() })",
    "an animation loop": "(function paint() { requestAnimationFrame(paint) })()",
    "a spinner": "out.animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: Infinity})",
    "a long timer": "setTimeout(() => {}, 600000)",
}  # fmt: skip


@pytest.mark.parametrize("endless", ENDLESS.values(), ids=ENDLESS)
@pytest.mark.parametrize("starter", ["load", "click"])
def test_a_step_is_not_held_up_by(session, site, endless, starter):
    on_load, on_click = (endless, "") if starter == "load" else ("", endless)
    session.open(
        site.page(f"{SETUP}<script>{on_load}; function go() {{ get(200).then(done); {on_click} }}</script>"),
        timeout=900,
    )
    session.click("Go", timeout=900)
    assert session.read({"role": "status"}).output == "New"


def test_a_loading_page_is_awaited_through_jquerys_chains(visit):
    chain = "$(() => $.get('/reply?ms=400').then(() => $.get('/reply?ms=401')).then(() => $.get('/reply?ms=402')).then(done))"
    session = visit(f"{SETUP}<script src=/npm/jquery/dist/jquery.min.js></script><script>{chain}</script>")
    assert session.read({"role": "status"}).output == "New"


def test_a_pollers_requests_are_not_put_down_to_the_step(visit):
    session = visit(f"{SETUP}<script>setInterval(() => fetch('/reply?poll'), 50); go = () => get(400)</script>")
    assert [call.url.rpartition("/")[2] for call in session.click("Go").calls] == ["reply?ms=400"]


def test_a_loading_pages_long_poll_is_noted_and_left(session, site):
    result = session.open(site.page("<script>fetch('/reply?ms=900000')</script>"), timeout=900)
    assert any("ms=900000 was still open" in note for note in result.notes)


def test_a_request_that_outlasts_the_timeout_is_noted_and_fails_nothing(visit):
    result = visit(f"{SETUP}<script>go = () => get(900000)</script>").click("Go", timeout=1.5)
    assert any("still open" in note for note in result.notes)


def test_a_picture_that_never_loads_does_not_hold_up_a_page(session, site):
    assert "Ready" in session.open(site.page("<img src='/reply?ms=900000'>Ready"), timeout=900).view


def test_typing_waits_for_a_debounced_search(visit):
    session = visit(
        f"{SETUP}<input aria-label=Title oninput='clearTimeout(this.t); this.t = setTimeout(() => get(300).then(done), 700)'>"
    )
    assert "New" in session.fill("Title", "otter").view


def test_a_click_follows_a_chain_of_redirects(visit, site):
    site.page("<script>setTimeout(() => location.replace('$OTHER/sso?ms=200'), 400)</script>", "start")
    site.page("<meta http-equiv=refresh content='1; url=/back?to=$SITE/end'>", "sso")
    site.page(f"{SETUP}<script>get(300).then(done)</script>", "end")
    result = visit("<a href=/start>Payslips</a>").click("Payslips")
    assert result.url == f"{site.url}/end"
    assert "New" in result.view


def test_a_click_waits_for_a_slow_form(visit):
    assert (
        "Thanks"
        in visit("<form method=post action='/reply?ms=3500&body=Thanks'><button>Send</button></form>")
        .click("Send")
        .view
    )


def test_a_click_waits_for_a_frame_of_another_site_and_for_what_that_tells_its_parent(visit, site):
    site.page(f"{SETUP}<script>go = () => get(300).then(() => parent.postMessage(0, '*'))</script>", "inner")
    session = visit(
        "<iframe src=$OTHER/inner></iframe><h1 id=h>Waiting</h1><script>onmessage = () => setTimeout(() => h.textContent = 'Told', 300)</script>"
    )
    assert "Told" in session.click("Go").view


def test_a_popup_that_closes_itself_hands_back_to_its_opener(visit, site):
    site.page("<button onclick=\"opener.postMessage(0, '*'); window.close()\">Allow</button>", "consent")
    session = visit(
        f"{SETUP}<script>go = () => open('$OTHER/consent?ms=300', '', 'width=400'); onmessage = () => get(400).then(done)</script>"
    )
    assert session.click("Go").tabs == (f"{site.other}/consent?ms=300",)
    session.click("Allow")
    assert session.read({"role": "status"}, timeout=BRIEF).output == "New"


def test_an_opener_that_polls_for_its_popups_end_is_awaited(visit, site):
    site.page("<button onclick=window.close()>Allow</button>", "consent")
    poll = "const id = setInterval(() => { if (popup.closed) { clearInterval(id); get(400).then(done) } }, 500)"
    session = visit(f"{SETUP}<script>function go() {{ const popup = open('/consent'); {poll} }}</script>")
    session.click("Go")
    session.click("Allow")
    assert session.read({"role": "status"}).output == "New"


def test_a_target_is_awaited_until_it_can_be_used(visit, site):
    visit(
        "<button id=b disabled onclick=record('hit')>Go</button><script>setTimeout(() => b.disabled = false, 2600)</script>"
    ).click("Go")
    assert site.events == ["hit"]


def test_a_page_that_never_comes_times_out_and_the_session_goes_on(visit):
    session = visit("<a href='/reply?ms=900000'>Away</a>")
    with refused("timeout", "did not load"):
        session.click("Away", timeout=1)
    session.expect("Away")


def test_a_hung_page_times_out_and_open_replaces_it(visit, site):
    session = visit("<button onclick='for (;;);'>Hang</button>")
    with refused("timeout", "did not answer"):
        session.click("Hang", timeout=BRIEF)
    assert "Fresh" in session.open(f"{site.other}/reply?body=Fresh").view


def test_the_whole_run_has_a_time_limit(new_session, site):
    with new_session(time_limit=1) as session, refused("timeout", "time limit"):
        session.open(f"{site.url}/reply?ms=900000", timeout=900)


def test_a_crashed_page_is_reported_and_open_replaces_it(visit, site):
    session = visit("<button>Go</button>")
    tab = session.executor.window.tab

    async def crash():
        async with tab.page.expect_event("crash"):
            with contextlib.suppress(PlaywrightError):
                await tab.page.goto("chrome://crash")

    session.run_in_loop(crash())
    with refused("crashed", "page has crashed"):
        session.click("Go")
    assert "Fresh" in session.open(f"{site.url}/reply?body=Fresh").view


def test_a_popup_that_closes_before_it_has_loaded_is_not_awaited(visit, site):
    site.page("<script>record('signed in'); close()</script>" + "<!-- padding -->" * 200_000, "/popup")
    visit("<button onclick=\"window.open('$OTHER/popup')\">Connect</button>").click("Connect")
    assert site.events == ["signed in"]
