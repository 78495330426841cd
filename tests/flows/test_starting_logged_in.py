import json

import pytest

import surefoot
from support.proxies import Proxy
from support.sessions import PATIENT
from surefoot.flows.starting import start_run
from surefoot.locks import Lock

SHOWS = "<h1></h1><script>document.querySelector('h1').textContent = `${document.cookie} ${localStorage.who}`</script>"
READS = "steps: [open: $SITE/shows, {read: {role: heading}, as: shown}]"


def test_a_run_starts_from_a_storage_state(run, site, tmp_path):
    site.page(SHOWS, "/shows")
    cookies = [{"name": "sid", "value": "7", "domain": "127.0.0.1", "path": "/"}]
    origins = [{"origin": site.url, "localStorage": [{"name": "who", "value": "张三"}]}]
    (path := tmp_path / "auth.json").write_text(json.dumps({"cookies": cookies, "origins": origins}), "utf-8-sig")
    start = start_run(run.write(READS), {}, {"storage_state": path, "timeout": PATIENT})
    assert run.start(start).outputs == {"shown": "sid=7 张三"}
    for content, words in (("[]", "not a storage state"), ('{"cookies": [{}]}', "name")):
        path.write_text(content)
        result = run.start(start)
        assert result.status == "invalid" and words in result.error.message


@pytest.mark.slow
def test_a_profile_lasts_and_is_guarded(run, site, tmp_path):
    site.page(SHOWS, "/shows")
    site.page(
        "<script>document.cookie = 'sid=7'; localStorage.who = 'ann'</script><img src=$OTHER/reply?event=outside>"
        "<form method=post action=/reply?event=paid><button>Pay</button></form>"
    )
    settings = {"profile": tmp_path / "profile", "timeout": PATIENT}
    flow = run.write("allow: [127.0.0.1]\nsteps: [open: $SITE, click: Pay]")
    first = surefoot.run(flow, dry_run=True, **settings)
    assert ([request.method for request in first.would_send], site.events) == (["POST"], [])
    assert "google" not in str(first.notes)
    with Proxy() as proxy:
        second = surefoot.run(run.write(READS), proxy=proxy.url(), allow=["127.0.0.1"], **settings)
    assert (second.outputs, second.notes) == ({"shown": "sid=7 ann"}, ())
    assert f"GET {site.url}/shows" in proxy.asked


def test_a_profile_in_use_is_refused(run, tmp_path):
    lock = Lock(tmp_path / "surefoot.lock")
    result = run.start(start_run(run.write(READS), {}, {"profile": tmp_path}))
    lock.close()
    assert result.status == "invalid" and "is in use" in result.error.message


def test_a_profile_stands_alone(problem, tmp_path):
    assert "give only one" in problem("steps: [open: https://a.test]", profile=tmp_path, storage_state="auth.json")


KEEPS_A_TOKEN = """<main></main><script>
const opening = indexedDB.open("auth", 3), main = document.querySelector("main");
opening.onupgradeneeded = () => opening.result.createObjectStore("users", {keyPath: "id"}).createIndex("name", "name");
const users = () => opening.result.transaction("users", "readwrite").objectStore("users");
function show() {
  users().index("name").get("张三").onsuccess = ({target: {result: user}}) => main.innerHTML = user
    ? `<h1>${user.since.getUTCFullYear()} ${user.key[1]} ${user.roles.has("clerk")}</h1>Log out`
    : "<button onclick=logIn()>Log in</button>";
}
function logIn() {
  record("login");
  users().put({id: 1, name: "张三", since: new Date(0), key: new Uint8Array([4, 5]), roles: new Set(["clerk"])}).onsuccess = show;
}
opening.onsuccess = show;
</script>"""


def test_a_login_in_indexeddb_is_saved(run, site):
    site.page(KEEPS_A_TOKEN)
    run.write("url: $SITE\nlogin: [click: Log in]\nlogged_in: Log out\nlogged_out: Log in", "app.yaml")
    flow = "sites: [app.yaml]\nsteps: [open: app, {read: {role: heading}, as: shown}]"
    assert [run(flow).outputs for _ in range(2)] == [{"shown": "1970 5 true"}] * 2
    assert site.events == ["login"]
