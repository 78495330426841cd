import asyncio
import socket

import pytest
from playwright.async_api import Error

pytestmark = [pytest.mark.anyio, pytest.mark.slow]

# Each is a promise that settles once the browser has tried to reach `url`.
WAYS_OUT = {
    "fetch": "fetch(url, {mode: 'no-cors'})",
    "redirect": "fetch('/reply?to=' + encodeURIComponent(url), {mode: 'no-cors'})",
    "image": "Object.assign(new Image(), {src: url}).decode()",
    "frame": "new Promise(onload => Object.assign(document.querySelector('iframe'), {src: url, onload}))",
    "websocket": "new Promise(done => { new WebSocket(url.replace('http', 'ws')).onclose = done })",
    "worker": "new Promise(done => { new Worker('/worker.js').onmessage = done })",
    "shared worker": "new Promise(done => { new SharedWorker('/shared.js').port.onmessage = done })",
    "service worker": "navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready)",
}


async def go_out(visit, site, way, allow):
    reach = "fetch('$OTHER/reply?event=out', {mode: 'no-cors'}).catch(() => {})"
    site.file("/worker.js", f"{reach}.then(() => postMessage(1))")
    site.file("/shared.js", f"onconnect = event => {reach}.then(() => event.ports[0].postMessage(1))")
    site.file("/service.js", f"oninstall = event => event.waitUntil({reach})")
    context, page = await visit(site.page("<iframe></iframe>"), allow=allow)
    await page.evaluate(f"url => {WAYS_OUT[way]}.then(() => {{}}, () => {{}})", f"{site.other}/reply?event=out")
    return context


@pytest.mark.parametrize("way", WAYS_OUT)
async def test_a_host_is_reached_only_when_it_is_on_the_list(visit, site, way):
    context = await go_out(visit, site, way, ["127.0.0.1"])
    assert (site.events, context.take_refused()) == ([], ["localhost"])
    context = await go_out(visit, site, way, ["127.0.0.1", "localhost"])
    assert (site.events, context.take_refused()) == (["out"], [])


@pytest.mark.parametrize("way", ["fetch", "redirect", "websocket"])
async def test_the_list_holds_for_https(visit, secure_site, way):
    context = await go_out(visit, secure_site, way, ["127.0.0.1"])
    assert (secure_site.events, context.take_refused()) == ([], ["localhost"])


async def test_a_popup_cannot_leave_the_list(visit, site):
    context, page = await visit(site.page('<a href="$OTHER/reply?event=out" target=_blank>Go</a>'), allow="127.0.0.1")
    async with context.playwright.expect_page() as popup:
        await page.click("a")
    await (await popup.value).wait_for_load_state()
    assert (site.events, context.take_refused()) == ([], ["localhost"])


async def test_a_refused_host_is_reported_once(visit, site):
    context, _ = await visit(site.page("<img src=$OTHER/a><img src=$OTHER/b>"), allow="127.0.0.1")
    assert context.take_refused() == ["localhost"]
    assert context.take_refused() == []


async def test_a_wildcard_covers_names_under_localhost(visit, site):
    await visit(f"http://shop.localhost:{site.port}/reply?event=in", allow="*.localhost")
    assert site.events == ["in"]


async def test_contexts_of_one_browser_have_their_own_lists_and_cookies(visit, site):
    await visit(f"{site.other}/reply?header=Set-Cookie: who=ann")
    with pytest.raises(Error):
        await visit(f"{site.other}/reply?event=out", allow="127.0.0.1")
    await visit(f"{site.other}/reply?event=in")
    assert site.events == ["in"]
    assert not any(request.headers["Cookie"] for request in site.requests if "event" in request.path)


async def test_webrtc_sends_nothing_around_the_guard(visit, site):
    _, page = await visit(site.page(""), allow="127.0.0.1")
    with socket.socket(type=socket.SOCK_DGRAM) as stun:
        stun.bind(("127.0.0.1", 0))
        stun.setblocking(False)
        candidates = await page.evaluate(
            """async port => {
                const peer = new RTCPeerConnection({iceServers: [{urls: `stun:127.0.0.1:${port}`}]});
                const found = [];
                peer.createDataChannel("data");
                peer.setLocalDescription();
                await new Promise(done => {
                    peer.onicecandidate = ({candidate}) => candidate ? found.push(candidate.protocol) : done();
                });
                return found;
            }""",
            stun.getsockname()[1],
        )
        assert "udp" not in candidates
        with pytest.raises(BlockingIOError):
            stun.recv(1000)


async def test_a_closed_port_is_explained(visit):
    context, page = await visit()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        assert context.why_unreachable(url) is None
        with pytest.raises(Error):
            await page.goto(url)
    assert context.why_unreachable(url) == "connection refused"


async def test_an_unknown_host_is_explained(visit, monkeypatch):
    async def knows_no_name(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "unknown")

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", knows_no_name)
    monkeypatch.setenv("no_proxy", "*")
    context, page = await visit()
    with pytest.raises(Error):
        await page.goto("https://bücher.test/")
    assert context.why_unreachable("https://Bücher.test/shelf") == "no such host"
