"""Hosts, files, secrets and the read-only mode hold, whatever a model says."""

import pytest

from support.benches import benches
from support.sessions import BRIEF
from surefoot.policy.policy import Secret, site_of

PASSWORD = "hunter2-Zebra"


@pytest.fixture
def new_bench(new_session):
    with benches(new_session) as make:
        yield make


def test_no_way_leads_off_the_first_site_but_its_scripts_and_frames_load(site, new_bench):
    site.file("cdn.js", "record('script')")
    site.page("<p>In the frame</p>", "frame")
    bench = new_bench()
    page = """<script src=$OTHER/cdn.js></script><iframe src=$OTHER/frame></iframe>
        <a href=$OTHER/?event=left>Link</a> <a href="/?to=$OTHER/%3Fevent=left">Redirect</a>
        <a href=$OTHER/?event=left target=_blank>Popup</a>"""
    assert "In the frame" in bench.do({"open": site.page(page)}).view
    ways = [{"open": f"{site.other}/?event=left"}, {"open": f"//localhost:{site.port}/?event=left"}]
    ways += [{"open": f"http://localhost:{site.port}\\@127.0.0.1/?event=left"}]
    for step in (*ways, {"click": "Link"}, {"click": "Redirect"}, {"click": "Popup"}):
        assert bench.refusal(step).reason == "blocked", step
    assert site.events == ["script"]
    assert "In the frame" in bench.look()


def test_only_the_user_admits_another_site_and_only_if_they_named_none(site, new_bench):
    site.page("Hello")
    asked, told = new_bench(answers=True), new_bench(answers=True, hosts=("127.0.0.1",))
    asked.do({"open": site.url}, {"open": site.other})
    assert "localhost" in asked.questions[0]
    assert told.refusal({"open": site.other}).reason == "blocked"
    assert told.questions == []


def test_a_first_address_that_does_not_load_leaves_the_choice_open(site, new_bench):
    bench = new_bench()
    assert bench.refusal({"open": f"{site.other}/?drop=1"}).reason == "navigation"
    bench.do({"open": site.page("Hello")})


def test_a_site_is_its_host_with_and_without_www():
    assert site_of("https://www.example.com/a") == site_of("http://example.com") == ("example.com", "www.example.com")
    assert site_of("http://127.0.0.1:80/") == ("127.0.0.1",)
    assert site_of("file:///a") == ()


def test_only_offered_files_are_opened_or_uploaded(site, new_bench, tmp_path):
    offered, private = tmp_path / "offered", tmp_path / "private.html"
    offered.mkdir()
    private.write_text("Private words")
    (offered / "link.html").symlink_to(private)
    (offered / ".env").write_text("Private words")
    (offered / "page.html").write_text("<a href=../private.html>Out</a>")
    (offered / "framed.html").write_text("<iframe src=../private.html></iframe>")
    bench = new_bench(files=(offered,))
    for address in (private.as_uri(), (offered / "link.html").as_uri(), "data:text/html,Hi", "about:version"):
        assert bench.refusal({"open": address}).reason == "blocked"
    bench.do({"open": (offered / "page.html").as_uri()})
    assert bench.refusal({"click": "Out"}).reason == "blocked"
    bench.take({"open": (offered / "framed.html").as_uri()})
    assert "Private words" not in bench.look()
    bench.do({"open": site.page("<label>File <input type=file onchange=record(files[0].name)></label>")})
    for name in (str(private), "../private.html", "link.html", ".env", "\0"):
        assert bench.refusal({"upload": "File", "file": name}).reason == "blocked"
    bench.do({"upload": "File", "file": "page.html"})
    assert site.events == ["page.html"]


def test_a_secret_goes_by_name_to_its_own_host_and_never_comes_back(site, new_bench):
    page = """<label>Password <input id=p type=password onchange="record(value); echo.textContent = 'Got ' + value"></label>
        <button onclick="p.type = 'text'">Show</button> <label>Comment <input></label> <p id=echo role=status></p>"""
    bench = new_bench(hosts=("*",), secrets={"password": Secret(PASSWORD, ("127.0.0.1",))})
    site.page(page)
    bench.do({"open": site.other})
    assert bench.refusal({"fill": "Password", "value": "{{ password }}"}).reason == "blocked"
    bench.do({"open": site.url})
    for step in (
        {"fill": "Comment", "value": "{{ password }}"},
        {"fill": "Password", "value": "x{{ password }}"},
        {"open": "/?q={{ password }}"},
        {"expect": {"target": {"css": "[value^=h]"}}},
    ):
        assert bench.refusal(step).reason == "blocked"
    assert bench.refusal({"fill": "Password", "value": "{{ pasword }}"}).reason == "invalid"
    bench.do({"fill": "Password", "value": "{{ password }}"}, {"click": "Show"}, {"click": "Password"})
    assert bench.refusal({"press": "Backspace"}).reason == "blocked"
    assert bench.refusal({"read": {"role": "status"}, "pattern": "Got (.{5})"}).reason == "blocked"
    assert bench.do({"read": {"role": "status"}}).output == "Got ***"
    assert site.events == [PASSWORD]
    assert PASSWORD[:5] not in bench.look() + repr(bench.guarded.trail) + repr(bench.guarded.policy)


def test_a_secret_with_no_host_is_not_given_to_a_site_that_the_model_chose(site, new_bench):
    bench = new_bench(secrets={"password": Secret(PASSWORD)})
    bench.do({"open": site.page("<label>Password <input type=password></label>")})
    assert bench.refusal({"fill": "Password", "value": "{{ password }}"}).reason == "blocked"


def test_read_only_follows_links_and_searches_and_changes_nothing(site, new_bench):
    page = """<form role=search><input name=event aria-label=Find></form> <a href="/?event=next">Orders</a>
        <label>Note <input oninput=put()></label> <label><input type=checkbox onclick=put()> Paid</label>
        <script>put = () => fetch('/reply?event=put', {method: 'PUT'})</script>
        <button onclick=put()>Star</button> <a href="/?event=gone">Delete</a>"""
    bench = new_bench(read_only=True, waive_approval=True)
    bench.do({"open": site.page(page)}, {"click": "Orders"}, {"fill": "Find", "value": "bolts"}, {"press": "Enter"})
    for step in (
        {"fill": "Note", "value": "x"},
        {"check": "Paid"},
        {"click": "Star"},
        {"click": "Delete", "expect": "Gone"},
        {"type": "x"},
        {"press": "Control+Enter"},
    ):
        assert bench.refusal(step).reason == "blocked", step
    assert site.events == ["next", "bolts"]


def test_garbage_is_refused_as_invalid(site, new_bench):
    bench = new_bench()
    bench.do({"open": site.page("<button>Go</button>")})
    garbage = (None, 7, [], {}, "dance", {1: 2}, {"click": {"ref": "x"}}, {"click": "Go", "approved": True})
    for step in (*garbage, {"open": "javascript:alert(1)"}, {"open": "http://["}, {"click": "Go", "timeout": "9h"}):
        assert bench.refusal(step).reason == "invalid", step
    assert bench.refusal({"click": "@999", "timeout": BRIEF}).reason == "not_found"
