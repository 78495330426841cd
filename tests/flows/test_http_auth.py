from base64 import b64encode

import pytest

from support.site import Site
from surefoot.flows.starting import each_of

PASSWORD = "pa55-密码"
HEADER = "Basic " + b64encode(f"ann:{PASSWORD}".encode()).decode()
AUTH = 'inputs: {password: {secret: true}}\nhttp_auth: {user: ann, password: "{{ password }}"}\n'
FORM = (
    "<img src=/reply?event=picture><form method=post action='/reply?event=paid&body=Paid'><button>Pay</button></form>"
)


def test_it_answers_its_own_origin_and_the_gate_still_holds_writes(run, site, home):
    site.authorization = HEADER
    site.page(f"<h1>{HEADER}</h1>{FORM}")
    flow = AUTH + "steps: [open: $SITE, {read: {role: heading}, as: shown}, {click: Pay, expect: Paid}]"
    rehearsed = run(flow, {"password": PASSWORD}, dry_run=True)
    assert [request.method for request in rehearsed.would_send] == ["POST"]
    assert site.events == ["picture"]
    result = run(flow, {"password": PASSWORD})
    assert (result.status, result.outputs, site.events.count("paid")) == ("ok", {"shown": "Basic ***"}, 1)
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert PASSWORD.encode() not in stored and HEADER.encode() not in stored


def test_another_host_or_port_gets_nothing(run, site):
    with Site() as neighbour:
        site.authorization = neighbour.authorization = HEADER
        site.page(f"<iframe src=$OTHER/frame></iframe><a href={neighbour.url}>Next door</a>")
        run.write(f"url: $SITE\n{AUTH}", "wiki.yaml")
        result = run("sites: [wiki.yaml]\nsteps: [open: wiki, click: Next door]", {"wiki.password": PASSWORD})
    assert result.error.step == 2 and "401" in result.error.message
    others = [*neighbour.requests, *(each for each in site.requests if each.path == "/frame")]
    assert len(others) >= 2 and {each.headers["Authorization"] for each in others} == {None}


def test_the_rows_of_a_batch_give_the_address_and_the_user(run, site, tmp_path):
    site.authorization = HEADER
    (tmp_path / "rows.csv").write_text(f"who,address\nann,{site.page('Hello')}\n")
    flow = AUTH.replace("ann", '"{{ who }}"') + 'steps: [open: "{{ address }}"]'
    assert run(flow, {"password": PASSWORD}, each=each_of(tmp_path / "rows.csv")).status == "ok"
    assert site.requests[1].headers["Authorization"] == HEADER


def test_a_wrong_password_is_tried_once(run, site):
    site.authorization = HEADER
    result = run(AUTH + "steps: [open: $SITE/page]", {"password": "wrong-one"})
    assert (result.status, result.error.reason) == ("failed", "navigation") and "401" in result.error.message
    assert sum("Authorization" in each.headers for each in site.requests if each.path == "/page") == 1


@pytest.mark.parametrize(
    ("address", "origins"),
    [
        ("http://Wiki.test:80/a", ["http://wiki.test", "https://wiki.test"]),
        ("https://wiki.test/", ["https://wiki.test"]),
        ("http://[::1]:8080/", ["http://[::1]:8080"]),
    ],
)
def test_the_origins(plan, address, origins):
    made = plan(AUTH + f"steps: [open: '{address}']", {"password": PASSWORD})
    assert [each.origin for each in made.http_credentials] == origins


def test_what_is_refused(problem):
    steps, given = "steps: [open: https://wiki.test/]", {"password": PASSWORD}
    assert 'unknown name "pasword"' in problem(AUTH.replace("{{ password", "{{ pasword") + steps, given)
    assert "password" in problem("http_auth: {user: ann}\n" + steps)
    assert "secret's hosts" in problem(AUTH.replace("true", "true, hosts: [other.test]") + steps, given)
    assert "your own tabs" in problem(AUTH + steps, given, cdp="http://127.0.0.1:9")
