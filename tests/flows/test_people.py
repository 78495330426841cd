"""The warm browser has no window, so the person acts from afar, as when they scan a code with a phone."""

import pytest

from surefoot.flows.starting import start_login, start_resume
from surefoot.flows.state.run_state import Watcher

pytestmark = pytest.mark.shared_tab

SCAN = """<p id=out>Scan the code</p><script>
const show = () => out.textContent = document.cookie.includes('in=1') ? 'Welcome' : out.textContent;
show();
setInterval(async () => { if (await (await fetch('/scanned')).text()) { document.cookie = 'in=1'; show(); } }, 100);
</script><button onclick="record('went on')">Go on</button>"""
ASKING = """
    stages:
      before: {steps: [open: "$SITE/reply?body=a&event=before"]}
      check:
        steps:
          - open: $SITE/
          - {human: Scan the code, %s}
          - click: Go on
"""


class Person(Watcher):
    def __init__(self, site, agrees=True):
        self.asked, self._site, self._agrees = [], site, agrees

    def needs_person(self, request):
        self.asked.append(request)
        self._site.file("/scanned", "yes")

    async def confirmed(self, request, seconds):
        self.asked.append(request)
        return self._agrees


@pytest.fixture(autouse=True)
def page(site):
    site.page(SCAN)
    site.file("/scanned", "")


def test_unattended_it_waits_and_a_resume_starts_that_stage_with_a_window(site, run):
    run.watcher = Person(site)
    result = run(ASKING % "expect: Welcome")
    assert (result.status, result.error.reason, run.watcher.asked) == ("waiting", "needs_person", [])
    start = start_resume("last", {}, {})
    assert start.plan.settings.headed
    assert (run.start(start).error, run.watcher.asked, site.events) == (None, ["Scan the code"], ["before", "went on"])


def test_no_person_is_needed_for_what_already_holds(site, run):
    assert (run(ASKING % "expect: Scan").error, site.events[-1]) == (None, "went on")


def test_a_person_who_does_not_come_leaves_the_run_waiting(site, run):
    result = run(ASKING % "expect: Welcome, timeout: 300ms", headed=True)
    assert (result.status, site.events) == ("waiting", ["before"])


@pytest.mark.parametrize(("agrees", "status"), [(True, "ok"), (False, "waiting")])
def test_with_nothing_to_expect_the_person_says_when_to_go_on(site, run, agrees, status):
    run.watcher = Person(site, agrees)
    assert (run(ASKING % "", headed=True).status, "went on" in site.events) == (status, agrees)


def test_a_login_by_hand_serves_later_unattended_runs(site, run):
    path, run.watcher = run.write("url: $SITE/\nlogged_in: Welcome", "portal.yaml"), Person(site)
    assert (run.start(start_login(path, {}, {})).error, run.watcher.asked) == (None, ["Log in to portal"])
    site.file("/scanned", "")
    assert run("sites: portal.yaml\nsteps: [open: portal, expect: Welcome]").error is None
