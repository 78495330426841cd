"""Limits hold wherever a host is reached. The site counts how many of its pages load at once."""

import threading

import pytest

from support.processes import wait_until
from support.services import browser_environment
from surefoot.service.options import Options
from surefoot.service.requests import Rows, SiteLimit
from surefoot.service.service import Service

pytestmark = pytest.mark.slow


class Crowd:
    """Keeps each of the office's requests until `release` is set."""

    def __init__(self, office):
        self.inside, self.most, self.release = [], 0, threading.Event()
        office.needs_login, office.on_request = False, self.serve

    def serve(self):
        self.inside.append(1)
        self.most = max(self.most, len(self.inside))
        self.release.wait()
        self.inside.pop()


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in browser_environment().items():
            patch.setenv(name, value)
        with Service(Options(home=tmp_path_factory.mktemp("limits"), slots=2, drain=1)) as service:
            yield service


@pytest.fixture
def crowd(office, service):
    yield (crowd := Crowd(office))
    crowd.release.set()
    for limit in service.limits.all():
        service.limits.put(SiteLimit(host=limit.host))


def waits(client, run):
    return [event.text for event in client.events(run) if event.kind == "limited"]


def test_the_rows_of_a_batch_of_addresses_take_turns(client, office, crowd):
    client.service.limits.put(SiteLimit(host="127.0.0.1", concurrency=1))
    rows = Rows(
        name="a.csv", content=("url\n" + "".join(f"{office.url}/{n}\n" for n in range(4))).encode(), concurrency=4
    )
    run = client.submit(client.publish("inputs: {url: {}}\nsteps: [{open: '{{ url }}'}]", "Addresses"), rows=rows)
    wait_until(lambda: waits(client, run) and crowd.inside)
    crowd.release.set()
    assert ([row.status for row in client.ended(run).rows], crowd.most) == (["ok"] * 4, 1)
    assert waits(client, run) == ["it waits for 127.0.0.1, which takes 1 run or row at a time"]


@pytest.mark.parametrize("steps", ["[{open: $OTHER/}, {click: Office}", "[{open: '$OTHER/go?to=$OFFICE/'}"])
def test_a_link_or_a_redirect_waits_for_longer_than_its_steps_timeout(client, site, office, crowd, steps):
    client.service.limits.put(SiteLimit(host="127.0.0.1", concurrency=1))
    site.page(f'<a href="{office.url}/">Office</a>')
    first = client.submit(client.publish("steps: [{open: $OFFICE/}]", "First"))
    wait_until(lambda: crowd.inside)
    second = client.submit(
        client.publish(f"\ntimeout: 3s\nsteps: {steps}, {{read: {{role: heading}}, as: it}}]", "Second")
    )
    wait_until(lambda: waits(client, second))
    threading.Timer(3.5, crowd.release.set).start()
    assert (client.ended(first).status, client.ended(second).outputs, crowd.most) == ("ok", {"it": "Home"}, 1)


def test_two_runs_that_each_have_what_the_other_needs_both_end(client, site, office, crowd):
    for host in ("127.0.0.1", "localhost"):
        client.service.limits.put(SiteLimit(host=host, concurrency=1))
    both = [office.url, office.url.replace("127.0.0.1", "localhost")]
    rows = Rows(name="a.csv", content="a,b\n{0},{1}\n{1},{0}\n".format(*both).encode(), concurrency=2)
    flow = "inputs: {a: {}, b: {}}\nsteps: [{open: '{{ a }}'}, {open: '{{ b }}'}]"
    run = client.submit(client.publish(flow, "Crosswise"), rows=rows)
    wait_until(lambda: len(crowd.inside) == 2)
    crowd.release.set()
    assert [row.status for row in client.ended(run).rows] == ["ok", "ok"]


def test_a_new_limit_binds_queued_runs_and_they_take_no_slot(client, site, office, crowd):
    site.page("<h1>Other</h1>")
    flow = client.publish("steps: [{open: $OFFICE/}]", "Queued")
    busy = [client.submit(client.publish("steps: [{open: $OFFICE/busy}]", "Busy")) for _ in range(2)]
    wait_until(lambda: len(crowd.inside) == 2)
    queued = [client.submit(flow) for _ in range(3)]
    client.service.limits.put(SiteLimit(host="127.0.0.1", concurrency=1))
    later = Crowd(office)
    crowd.release.set()
    try:
        assert client.ended(client.submit(client.publish("steps: [{open: $OTHER/}]", "Free"))).status == "ok"
        wait_until(lambda: later.inside)
        assert sorted(client.row(run).status for run in queued) == ["queued", "queued", "running"]
    finally:
        later.release.set()
    assert ({client.ended(run).status for run in busy + queued}, later.most) == ({"ok"}, 1)
    assert waits(client, queued[-1]) == ["it queues for 127.0.0.1, which has a limit"]
