"""Rows take turns in one tab, and still see nothing of each other."""

import pytest

from surefoot.browser.chromium import Chromium
from surefoot.flows.starting import each_of

pytestmark = pytest.mark.fresh

# Reports what it finds, and then leaves something of each kind, also as it goes away.
PAGE = """<script>
const opened = (request) => new Promise((resolve) => request.onsuccess = resolve);
const leave = () => { document.cookie = "row=1"; localStorage.row = sessionStorage.row = "1" };
(async () => {
  const found = {
    cookie: document.cookie, local: localStorage.length, session: sessionStorage.length,
    name: location.hostname == "127.0.0.1" && (window.name || history.length > 2),
    database: (await indexedDB.databases()).length, cache: (await caches.keys()).length,
  };
  await fetch("/reply?event=fetched&header=Cache-Control:max-age=600").then((answer) => answer.text());
  record(`found ${Object.keys(found).filter((kind) => found[kind])}`);
  leave();
  window.name = "row";
  await Promise.all([opened(indexedDB.open("row")), caches.open("row")]);
  onpagehide = onbeforeunload = leave;
  document.body.append("Ready");
})()</script><body>"""


@pytest.fixture
def contexts(monkeypatch):
    made, new_context = [], Chromium.new_context

    async def counting(browser, settings):
        made.append(await new_context(browser, settings))
        return made[-1]

    monkeypatch.setattr(Chromium, "new_context", counting)
    return made


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text("number\n1\n2\n3\n")
    return each_of(tmp_path / "rows.csv")


def test_a_row_finds_nothing_of_the_last_on_any_of_its_sites(run, site, rows, contexts):
    site.page(PAGE)
    result = run("steps: [{open: '$SITE/?n={{ number }}', expect: Ready}, {open: $OTHER/, expect: Ready}]", each=rows)
    assert (result.status, site.events, len(contexts)) == ("ok", ["fetched", "found "] * 6, 1)


@pytest.mark.parametrize(
    "html",
    [
        "<script>new EventSource('/stream')</script>",
        "<iframe src=$OTHER/reply></iframe>",
        "<script>open('/reply')</script>",
        "<script>new SharedWorker('/record.js', {extendedLifetime: true}); setTimeout(() => {}, 300)</script>",
        "<script>call = new XMLHttpRequest(); call.open('GET', '/reply', true, 'ann', 'secret'); call.send()</script>",
    ],
    ids=["open request", "frame of another site", "second tab", "shared worker", "HTTP login by a script"],
)
def test_a_tab_that_cannot_be_emptied_for_sure_is_not_used_again(run, site, rows, contexts, html):
    site.page(html)
    assert (run("steps: [{open: '$SITE/?n={{ number }}'}]", each=rows).status, len(contexts)) == ("ok", 3)


def test_a_page_cannot_leave_a_request_to_be_sent_after_its_row(run, site, rows):
    site.page("<script>window.fetchLater?.('/reply?event=late', {method: 'POST'}); record('opened')</script>")
    assert (run("steps: [{open: '$SITE/?n={{ number }}'}]", each=rows).status, site.events) == ("ok", ["opened"] * 3)
