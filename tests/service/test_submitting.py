"""Publishing and submitting, which need no worker."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from surefoot.flows.starting import start_resume
from surefoot.service.errors import Conflict, NotFound
from surefoot.service.options import Options
from surefoot.service.requests import Chain, ChainLink, ResumeRequest, Rows, RunRequest, SiteLimit
from surefoot.service.service import Service
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow

ORDER = "inputs: {order: {}, pin: {secret: true}}\nsteps:\n- open: $SITE/{{ order }}\n- {read: Total, as: total}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_a_flow_on_disk_brings_the_files_that_it_needs_but_not_its_secrets_and_a_change_is_a_version(idle, tmp_path):
    flow = """sites: [../sites/shop.yaml]
inputs: {scan: {default: 扫描.txt}}
steps:
  - run: part.yaml
  - {upload: Scan, file: "{{ scan }}"}
  - {call: "tools.py:clean", as: clean}
"""
    needed = {
        "flows/order.yaml": flow,
        "flows/part.yaml": "steps: [{load: data/rates.csv, as: rates}]",
        "flows/data/rates.csv": "a\n1\n",
        "flows/扫描.txt": "scan",
        "flows/tools.py": "from kit import text\ndef clean(): pass",
        "flows/kit/text.py": "import shared",
        "flows/shared.py": "",
        "sites/shop.yaml": "url: http://127.0.0.1:9/\ninputs: {password: {secret: true, file: password.txt}}",
    }
    write(tmp_path, needed | {"sites/password.txt": "hunter-2\n", "flows/unused.py": "", "flows/bad.yaml": "steps: 1"})
    flows = idle.service.flows
    wrong, first, part = flows.publish_folder(tmp_path)
    assert ("bad.yaml:1" in str(wrong), part.name, first.entry) == (True, "part", "flows/order.yaml")
    assert flows.files("order") == {name: text.encode() for name, text in needed.items()}
    assert flows.bundle("order", 1).secrets == {"shop.password": "hunter-2"}
    assert not any(b"hunter-2" in file.read_bytes() for file in idle.service.database.home.glob("journal*"))
    assert flows.publish_file(tmp_path / "flows/order.yaml") == first
    write(tmp_path, {"flows/shared.py": "changed = True"})
    assert flows.publish_file(tmp_path / "flows/order.yaml").version == 2
    assert (flows.files("order", 1)["flows/shared.py"], [each.version for each in flows.latest()]) == (b"", [2, 1])


def test_what_is_wrong_with_uploaded_files_is_said_by_their_own_names(idle, tmp_path):
    write(tmp_path, {"outside.yaml": "steps: [{open: about:blank}]"})
    for files, problem in [
        ({"a.yaml": "steps:\n- run: b/c.yaml", "b/c.yaml": "steps:\n- clik: x"}, '^b/c.yaml:2: unknown step "clik"'),
        ({"a.yaml": "sites: [shop.yaml]\nsteps: [back]"}, "^a.yaml:1: shop.yaml: there is no such file"),
        ({"a.yaml": f"steps: [{{run: {tmp_path}/outside.yaml}}]"}, "outside the flow's files"),
        ({"a.yaml": "steps: [back]", "../b": ""}, "not a path inside"),
        ({"a.yaml": "steps: [back]", "/b": ""}, "not a path inside"),
        ({"a.yaml": "steps: [back]", "C:b": ""}, "not a path inside"),
        ({"a.yaml": "steps: [back]", "a.yaml/b": ""}, "a.yaml/b cannot be written"),
        ({"a.yaml": "steps: [back]", "b" * 400: ""}, "name too long"),
        ({"b.yaml": "steps: [back]"}, "not among the files"),
    ]:
        with pytest.raises(Invalid, match=problem):
            idle.service.flows.publish({name: text.encode() for name, text in files.items()}, "a.yaml")
    assert idle.service.flows.latest() == []


def test_one_idempotency_key_is_one_run_even_at_the_same_moment_and_after_the_flow_has_changed(anywhere):
    runs, request = anywhere.service.runs, RunRequest(flow=anywhere.publish(ORDER, "订单"), inputs={"order": "A17"})
    feed = anywhere.service.follow()
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: runs.submit(request, key="键"), range(6)))
    (run,) = {answer.id for answer in answers}
    assert sum(answer.is_new for answer in answers) == 1
    anywhere.publish("steps: [back]", "订单")
    assert runs.submit(request, key="键") == (run, False)
    with pytest.raises(Conflict, match=run):
        runs.submit(request.model_copy(update={"inputs": {"order": "A18"}}), key="键")
    assert ([(each.run, each.status) for each in feed.poll()], feed.poll()) == ([(run, "queued")], [])
    runs.cancel(run)
    assert [(each.run, each.status) for each in feed.poll()] == [(run, "failed")]
    assert anywhere.service.journal.details(run).inputs == {"order": "A17"}


def test_a_wrong_request_is_refused_and_queues_nothing(idle):
    name, inputs = idle.publish(ORDER, "Order"), {"order": "A17"}
    for terms, problem in [
        ({"flow": "Ordr"}, 'did you mean "Order"'),
        ({"version": 2}, "its latest is 1"),
        ({"inputs": {}}, 'input "order" is required'),
        ({"inputs": inputs | {"oder": "1"}}, 'unknown input "oder"'),
        ({"settings": {"timeout": "soon"}}, "not a duration"),
        ({"notify": ["nonsense"]}, "address"),
        ({"inputs": {}, "rows": Rows(name="rows.csv", content=b"order\n")}, "^rows.csv has a header and no rows"),
    ]:
        with pytest.raises(Invalid, match=problem):
            idle.submit(**{"flow": name, "inputs": inputs} | terms)
    with pytest.raises(ValidationError, match='unknown setting "browser"'):
        idle.submit(name, inputs, settings={"browser": "chromium"})
    with pytest.raises(Invalid, match="not a rate"):
        idle.service.limits.put(SiteLimit(host="example.com", rate="fast"))
    with pytest.raises(NotFound):
        idle.service.runs.cancel("nothing")
    assert idle.service.health().queued == 0

    idle.service.runs.cancel(run := idle.submit(name, inputs))
    with pytest.raises(Invalid, match="not a secret input"):
        idle.service.runs.resume(run, ResumeRequest(secrets={"order": "A18"}))
    with pytest.raises(Invalid, match="belongs to the service"):
        start_resume(run, {}, {})


def test_a_chain_is_checked_against_its_flows(idle):
    name = idle.publish(ORDER, "Order")
    for inputs, problem in [
        ({}, 'link "b": input "order" is required'),
        ({"order": "{{ a.totl }}"}, '"a" has no output "totl"; did you mean "total"'),
        ({"order": "{{ b.total }}"}, 'no input or earlier link is named "b"'),
        ({"order": "{{ code }}"}, 'the secret "code" may only go to a secret input'),
        ({"order": "1", "pin": "1234"}, '"pin" is a secret'),
        ({"order": "{{ a.total"}, 'link "b": unexpected end'),
    ]:
        links = [ChainLink(name="a", flow=name, inputs={"order": "1"}), ChainLink(name="b", flow=name, inputs=inputs)]
        with pytest.raises(Invalid, match=problem):
            idle.service.chains.put(Chain(name="Two", inputs={"code": {"secret": True}}, links=links))


def test_a_process_with_another_key_is_refused(idle, home, monkeypatch):
    assert (home / "service.key").stat().st_mode & 0o077 == 0
    for key, problem in (("k" * 32, "used with another key"), ("short", "needs 32 characters")):
        monkeypatch.setenv("SUREFOOT_KEY", key)
        with pytest.raises(Invalid, match=problem):
            Service(Options(home=home, slots=0))
