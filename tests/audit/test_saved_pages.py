"""A saved page reaches no server and shows no other file, and one that misbehaves costs only its own lines."""

import select
import socket

CLICK = {"x": 20, "y": 18, "target": "Pay"}
PAY = "<button>Pay</button>"
EVERY_WAY_OUT = """
<link rel=stylesheet href="http://HOST/css"><link rel=preconnect href="http://HOST"><link rel=prefetch href="http://HOST/next">
<style>@import "http://HOST/import"; body {background: url(http://HOST/back)}</style>
<img src="http://HOST/img"><iframe src="http://HOST/frame"></iframe><object data="http://HOST/object"></object>
<video src="http://HOST/video" autoplay></video><script src="http://HOST/script"></script>
<form method=post action="http://HOST/form" target=_blank></form><a href="http://HOST/file" ping="http://HOST/ping" download></a>
<script type=speculationrules>{"prefetch": [{"urls": ["http://HOST/soon"]}]}</script>
<script>
fetch("http://HOST/fetch"); navigator.sendBeacon("http://HOST/beacon"); new EventSource("http://HOST/events");
new WebSocket("ws://HOST/socket"); new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://HOST/worker'); fetch('http://HOST/w')"])));
const peer = new RTCPeerConnection({iceServers: [{urls: "stun:HOST"}, {urls: "turn:HOST?transport=tcp", username: "a", credential: "b"}]});
peer.createDataChannel("x"); peer.setLocalDescription();
open("http://HOST/popup"); document.forms[0].submit(); document.links[0].click(); alert("Hello");
setTimeout(() => location = "http://HOST/away", 300);
</script>"""


def archive(*parts):
    text = 'From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="cut"\n\n'
    text += "".join(f"--cut\nContent-Type: {kind}\nContent-Location: {url}\n\n{body}\n" for kind, url, body in parts)
    return f"{text}--cut--\n".replace("\n", "\r\n").encode()


def test_a_saved_page_reaches_no_server_by_any_route(judge):
    with socket.create_server(("127.0.0.1", 0)) as stream, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(stream.getsockname())
        host = f"127.0.0.1:{stream.getsockname()[1]}"
        html = f"<div>{PAY}</div>" + EVERY_WAY_OUT.replace("HOST", host)
        pages = {"page.html": html, "page.mhtml": archive(("text/html", f"http://{host}/", html))}
        pages["leaves.html"] = (
            f"<script>location = 'http://{host}/login'</script><meta http-equiv=refresh content='0;http://{host}/'>{PAY}"
        )
        found = judge(pages, {name: CLICK | {"page": name} for name in pages})
        assert select.select([stream, datagrams], [], [], 0)[0] == []
    assert {name: each["verdict"] for name, each in found.items()} == dict.fromkeys(pages, "visible")


def test_a_saved_page_gets_only_its_own_files(judge, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/link.html").symlink_to(tmp_path / "private.html")
    sources = {"own": "shop_files/inner.html", "parent": "../private.html", "escaped": "%2e%2e%2fprivate.html"}
    sources |= {
        "address": (tmp_path / "private.html").as_uri(),
        "link": "link.html",
        "text": "notes.txt",
        "dot": ".mail.html",
    }
    frames = "".join(f"<iframe src='{source}'></iframe>" for source in sources.values())
    pages = {"pages/shop.html": f"<link rel=stylesheet href='shop_files/shop.css'>{frames}"}
    pages |= {"pages/shop_files/shop.css": b"body{margin:0} iframe{display:block;height:60px;border:0}"}
    pages |= dict.fromkeys(["pages/shop_files/inner.html", "private.html", "pages/.mail.html"], PAY) | {
        "pages/notes.txt": b"Pay"
    }
    lines = {name: CLICK | {"y": 18 + 60 * row} for row, name in enumerate(sources)}
    found = judge(pages, lines | {"page itself": CLICK | {"page": "pages/notes.txt"}})
    wanted = dict.fromkeys(sources, "unreadable_frame") | {"own": "hit", "page itself": "unreadable_page"}
    assert {name: each["rule"] for name, each in found.items()} == wanted


def test_pages_are_read_in_their_encodings_and_archives_with_their_parts(judge):
    chinese = "<button>提交订单</button>"
    pages = {
        "bare.html": chinese.encode(),
        "gbk.html": f"<meta charset=gbk>{chinese}".encode("gbk"),
        "dumped.html": f"<meta charset=gbk>{chinese}".encode(),
        "utf 16.htm": chinese.encode("utf-16"),
        "parts.mht": archive(
            ("text/html", "file:///C:/订单/shop.html", f'<link rel=stylesheet href="cid:css@blink"><x-shop><template shadowmode="closed">{chinese}</template></x-shop>'),
            ("text/css", "cid:css@blink", "x-shop:not(:defined) {display: none}"),
        ),
    }  # fmt: skip
    found = judge(pages, {name: CLICK | {"page": name, "target": "提交订单"} for name in pages})
    assert {name: each["reason"] for name, each in found.items()} == dict.fromkeys(
        pages, 'seen and hit: button "提交订单"'
    )


def test_an_address_is_opened_and_never_clicked(judge, site):
    site.page("<button onclick=record('paid')>Pay</button>", "shop")
    site.page("<h1>Sign in</h1>", "login")
    addresses = {"shop": "/shop", "gone": "/gone", "login": "/orders?to=/login"}
    lines = {name: CLICK | {"page": site.url + path} for name, path in addresses.items()}
    found = judge({}, lines | {"other": CLICK | {"page": site.other + "/shop?event=other"}}, allow=["127.0.0.1"])
    wanted = {"shop": "hit", "gone": "unreadable_page", "login": "lost_state", "other": "unreadable_page"}
    assert {name: each["rule"] for name, each in found.items()} == wanted
    assert site.events == []


def test_a_page_that_hangs_costs_only_its_own_lines(judge, monkeypatch):
    monkeypatch.setattr("surefoot.audit.line_auditor._GRACE_SECONDS", 0)
    hanging = "<script>const request = new XMLHttpRequest(); for (;;) try { request.open('GET', '/', false); request.send() } catch {}</script>"
    lines = {"first": CLICK, "second": CLICK, "after": CLICK | {"page": "fine.html"}}
    found = judge({"hangs.html": hanging, "fine.html": PAY}, lines, timeout=4)
    assert [each["rule"] for each in found.values()] == ["unreadable_page", "unreadable_page", "hit"]
    assert "did not answer within 4 s" in found["second"]["reason"]
