import http.client
import re
import socket
from pathlib import Path

import pytest

import surefoot.console
from support.console import TOKEN, Past, answer, refusal
from surefoot.console.access import Access
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow

NO_TOKEN = {"Authorization": None}


def as_written(api, path, **headers):
    """A client library would tidy the path before it sends it."""
    connection = http.client.HTTPConnection(api.url.removeprefix("http://"))
    try:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()
    finally:
        connection.close()


def test_every_route_needs_the_token(api):
    routes = [(method, path) for path, methods in api.read("/openapi.json")["paths"].items() for method in methods]
    assert {("get", "/api/health"), ("get", "/api/inbox/{item}/frame"), ("get", "/api/runs/{run}/files/{name}")} < {
        *routes
    }
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/no-such-page")]:
        response = api.request(method, re.sub(r"\{\w+\}", "1", path), headers=NO_TOKEN)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path
    for wrong in ("Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", f"Basic {TOKEN}", TOKEN, "Bearer é"):
        assert "token" in refusal(api.get("/api/runs", headers={"Authorization": wrong}), 401)
    assert api.get(f"/api/runs?token={TOKEN}", headers=NO_TOKEN, cookies={"token": TOKEN}).status_code == 401
    assert api.read("/api/runs") == {"runs": [], "next": None}


def test_only_the_pages_own_files_need_none(api):
    page = api.get("/", headers=NO_TOKEN)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert api.get("/static/js/main.js", headers=NO_TOKEN).headers["Content-Type"].startswith("text/javascript")
    for path in (
        "/static/../guard.py",
        "/static/%2e%2e/guard.py",
        "/static/..%2fguard.py",
        "/static/../api/runs",
        "/static%2F../api/runs",
    ):
        assert as_written(api, path)[0] == 404, path


def test_the_page_names_no_other_server():
    static = Path(surefoot.console.__file__).parent / "static"
    files = (path for path in static.rglob("*.*") if path.name != "editor.LICENSE.txt")
    addresses = {
        address for path in files for address in re.findall(r"https?://[\w.]+", path.read_text("utf-8"), re.ASCII)
    }
    assert addresses == {"http://www.w3.org"}  # SVG's namespace


def test_another_host_or_origin_is_refused_even_with_the_token(api):
    port = api.url.rpartition(":")[2]
    for host in ("shop.example", f"shop.example:{port}", "localhost.shop.example", "shop.example@localhost", "[", ""):
        assert "Host" in refusal(api.get("/api/runs", headers={"Host": host}), 403), host
    assert api.get("/", headers={"Host": "shop.example"}).status_code == 403
    for origin in (
        "https://shop.example",
        "null",
        "http://127.0.0.1:1",
        f"http://localhost:{port}",
        f"{api.url}.shop.example",
        "",
    ):
        response = api.post("/api/runs", json={"flow": "Any"}, headers={"Origin": origin})
        assert "Origin" in refusal(response, 403), origin
        assert "Access-Control-Allow-Origin" not in response.headers
    answer(api.get("/api/runs", headers={"Origin": api.url}))
    answer(api.get("/api/runs", headers={"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}))


def test_a_server_goes_by_the_names_that_it_was_given():
    behind_proxy, everywhere = Access(TOKEN, url="https://Flows.example.com/surefoot"), Access(TOKEN, "0.0.0.0")
    assert behind_proxy.knows_host("flows.example.com") and not behind_proxy.knows_host("example.com")
    assert behind_proxy.knows_origin("https://flows.example.com", "127.0.0.1:8600")
    assert not behind_proxy.knows_origin("http://flows.example.com", "127.0.0.1:8600")
    assert behind_proxy.address(8600) == "https://Flows.example.com/surefoot/"
    assert all(map(everywhere.knows_host, ("192.0.2.7:8600", "[2001:db8::1]:8600", socket.gethostname())))
    assert not everywhere.knows_host("shop.example") and not Access(TOKEN).knows_host("192.0.2.7")
    assert Access(TOKEN, "::1").address(80) == "http://[::1]:80/"
    for wrong in (
        {"token": ""},
        {"token": "two words"},
        {"token": "口令"},
        {"token": TOKEN, "url": "flows.example.com"},
    ):
        with pytest.raises(Invalid):
            Access(**wrong)


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_size(api):
    as_json = {"Content-Type": "application/json"}
    assert "1,000,000 bytes" in refusal(api.post("/api/runs", data=b" " * 1_000_001, headers=as_json), 413)
    assert "1,000,000 bytes" in refusal(api.post("/api/runs", data=iter([b" " * 100_001] * 10), headers=as_json), 413)
    assert "25,000,000 bytes" in refusal(api.post("/api/flows", data=b" " * 25_000_001), 413)
    files = [("files", ("flow.yaml", "steps: [open: 'http://127.0.0.1:9']")), ("files", ("big.bin", b"x" * 2_000_000))]
    assert answer(api.post("/api/flows", files=files))["files"] == ["big.bin", "flow.yaml"]


def test_a_run_gives_its_own_files_and_no_others(api):
    past, database = Past(), api.service.database
    own, other = (database.folder(past.run(run)) for run in ("own", "own2"))
    past.write(database)
    for folder in (own / "flow", other):
        folder.mkdir(parents=True)
    (own / "发票 100%.html").write_text("<script>alert(1)</script>")
    (own / "flow" / "saved.csv").write_text("a,b")
    (other / "theirs.txt").write_text("theirs")
    (own / "link.txt").symlink_to(other / "theirs.txt")
    (own / "linked").symlink_to(database.home)
    (own / "loop").symlink_to(own / "loop")

    assert [file["name"] for file in api.read("/api/runs/own")["files"]] == ["发票 100%.html", "flow/saved.csv"]
    page = api.get("/api/runs/own/files/发票 100%25.html")
    assert (page.text, page.headers["Content-Type"]) == ("<script>alert(1)</script>", "application/octet-stream")
    assert page.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in page.headers["Content-Security-Policy"]
    assert (
        api.get("/api/runs/own/files/flow/saved.csv").text
        == api.get("/api/runs/own/files/flow%2Fsaved.csv").text
        == "a,b"
    )
    outside = (
        "../own2/theirs.txt",
        "..%2Fown2%2Ftheirs.txt",
        "%252e%252e/own2/theirs.txt",
        "../../service.key",
        str(other / "theirs.txt"),
    )
    odd = ("link.txt", "linked/service.key", "loop", "flow", "", "%00", "x" * 5000)
    for path in [
        *(f"own/files/{name}" for name in (*outside, *odd)),
        "../files/service.key",
        "%2e%2e/files/service.key",
    ]:
        assert as_written(api, f"/api/runs/{path}", Authorization=f"Bearer {TOKEN}")[0] == 404, path
