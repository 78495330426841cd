import os
import socket
import sys

import anyio
import pytest
from playwright.async_api import Error

from support.proxies import Proxy
from surefoot.network.proxy.pending_requests import HostPort
from surefoot.network.proxy.upstream import Upstream

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


@pytest.fixture
def proxy(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with Proxy() as proxy:
        yield proxy


def as_shop(url):
    """A name that only the proxy knows."""
    return url.replace("127.0.0.1", "shop.test")


async def test_each_plain_request_goes_to_an_http_proxy_in_absolute_form(visit, site, proxy):
    shop = as_shop(site.url)
    _, page = await visit(as_shop(site.page("")), proxy=proxy.url())
    await page.evaluate("fetch('/reply?a=1', {method: 'POST', body: 'x'.repeat(500000)})")
    assert {f"GET {shop}/", f"GET {shop}/record.js", f"POST {shop}/reply?a=1"} <= set(proxy.asked)
    assert [len(request.body) for request in site.requests if request.method == "POST"] == [500_000]


async def test_https_goes_through_an_http_proxy_by_connect(visit, secure_site, proxy):
    await visit(as_shop(secure_site.url) + "/reply?event=in", proxy=proxy.url())
    assert (secure_site.events, set(proxy.asked)) == (["in"], {f"CONNECT shop.test:{secure_site.port}"})


async def test_a_websocket_goes_through_an_http_proxy_by_connect(visit, site, proxy):
    _, page = await visit(as_shop(site.page("")), proxy=proxy.url())
    await page.evaluate("new Promise(done => { new WebSocket('/reply?event=in').onclose = () => done() })")
    assert site.events == ["in"]
    assert f"CONNECT shop.test:{site.port}" in proxy.asked


async def test_a_socks_proxy_gets_the_password_and_resolves_the_name(visit, site, proxy):
    await visit(as_shop(site.url) + "/reply?event=in", proxy=proxy.url("socks5"))
    assert (site.events, set(proxy.asked)) == (["in"], {f"SOCKS shop.test:{site.port}"})


async def test_a_refused_host_is_never_named_to_the_proxy(visit, site, proxy):
    with pytest.raises(Error):
        await visit(as_shop(site.url), proxy=proxy.url(), allow="other.test")
    assert proxy.asked == []


@pytest.mark.parametrize("scheme", ["http", "socks5"])
@pytest.mark.parametrize("url", ["http://shop.test/", "https://shop.test/"])
async def test_a_wrong_password_is_explained(visit, proxy, scheme, url):
    context, page = await visit(proxy=proxy.url(scheme, password="wrong"))
    with pytest.raises(Error):
        await page.goto(url)
    assert context.why_unreachable(url) == "the proxy wants a user name and password that it knows"


@pytest.mark.parametrize("url", ["http://shop.test/", "https://shop.test/"])
async def test_a_proxy_that_is_down_is_explained(visit, url):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        context, page = await visit(proxy=f"http://ann:secret@{address}")
        with pytest.raises(Error):
            await page.goto(url)
    assert context.why_unreachable(url) == f"the proxy {address} cannot be reached: connection refused"


async def test_the_systems_proxy_is_used_for_all_but_loopback(visit, site, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url())
    await visit(site.url + "/reply?event=direct")
    assert proxy.asked == []
    await visit(as_shop(site.url) + "/reply?event=proxied")
    assert site.events == ["direct", "proxied"]


async def test_a_system_proxy_of_an_unknown_kind_is_explained(visit, proxy, monkeypatch):
    monkeypatch.setenv("http_proxy", proxy.url("socks4"))
    context, page = await visit()
    with pytest.raises(Error):
        await page.goto("http://shop.test/")
    assert "neither http://host:port nor socks5://host:port" in context.why_unreachable("http://shop.test/")


def test_no_proxy_exempts_hosts_from_the_systems_proxy_but_not_from_a_chosen_one(proxy, monkeypatch):
    monkeypatch.setenv("https_proxy", proxy.url())
    monkeypatch.setenv("no_proxy", ".intranet.test")
    wiki, shop = HostPort("wiki.intranet.test", 443), HostPort("shop.test", 443)
    assert Upstream(None).is_direct(wiki)
    assert not Upstream(None).is_direct(shop)
    assert not Upstream(proxy.url()).is_direct(wiki)


async def test_the_browser_tells_nobody_about_a_login_form(visit, site, proxy):
    fields = "".join(f"<input name={name}>" for name in ("name", "email", "address", "zip"))
    form = f"<form method=post action=/reply?ms=500>{fields}<input type=password><button>Log in</button></form>"
    _, page = await visit(as_shop(site.page(form)), proxy=proxy.url())
    await page.fill("[type=password]", "correct horse")
    await page.click("button")
    await page.wait_for_url("**/reply*")
    assert [asked for asked in proxy.asked if "shop.test" not in asked] == []


ASKS_THE_PROXY = """
import os, socket, sys
user, proxy, site = map(int, sys.argv[1:])
os.setuid(user)
with socket.socket() as link:
    link.connect(("127.0.0.1", proxy))
    link.sendall(bytes([5, 1, 0, 5, 1, 0, 1, 127, 0, 0, 1]) + site.to_bytes(2))
    link.sendall(b"GET /record?event=%d HTTP/1.1\\r\\nHost: a\\r\\nConnection: close\\r\\n\\r\\n" % user)
    while link.recv(4096):
        pass
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can start a program as another user")
@pytest.mark.parametrize("kernel_tells", [True, False])
async def test_the_guard_serves_no_program_of_another_user(visit_in_shell, site, monkeypatch, kernel_tells):
    if not kernel_tells:
        monkeypatch.setattr("surefoot.network.proxy.clients._state_and_user", lambda *_: None)
    context, _ = await visit_in_shell(site.url + "/reply?event=browser")
    port = context._proxy.address.rpartition(":")[2]
    for user in ("65534", "0"):
        command = [sys.executable, "-c", ASKS_THE_PROXY, user, port, str(site.port)]
        await anyio.run_process(command, check=user == "0")
    assert site.events == ["browser", "0"]
