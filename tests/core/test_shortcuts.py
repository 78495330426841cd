"""A step leaves out a wait, or single keys, only where the page cannot tell."""

import pytest

from support.sessions import refused

pytestmark = pytest.mark.shared_tab

PANE = "<div id=pane style='height:50px;overflow:auto' {}><div style='height:500px'></div></div>"
LATER = {
    "size": "<script>new ResizeObserver(() => { if (box.offsetWidth > 50) done() }).observe(box);"
    "go = () => box.style.width = '99px'</script>",
    "listener": PANE.format("")
    + "<script>pane.addEventListener('scroll', done); go = () => pane.scrollTop = 99</script>",
    "property": PANE.format("") + "<script>pane.onscroll = done; go = () => pane.scrollTop = 99</script>",
    "markup": PANE.format("onscroll='done()'") + "<script>go = () => pane.scrollTop = 99</script>",
    "autofocus": "<script>go = () => { document.activeElement.blur(); box.innerHTML = '<input autofocus onfocus=done()>' }</script>",
}


@pytest.mark.parametrize("cause", LATER)
def test_what_comes_with_the_next_paint_is_awaited(visit, cause):
    session = visit(
        "<button onclick='go()'>Go</button><output id=out>Waiting</output><div id=box style='width:9px'></div>"
        f"<script>done = () => out.textContent = 'Arrived'</script>{LATER[cause]}"
    )
    assert "Arrived" in session.click("Go").view


@pytest.mark.parametrize(
    "listening",
    [
        "city.addEventListener('keydown', hear)",
        "city.oninput = hear",
        "city.form.setAttribute('onkeyup', 'hear()')",
        "document.onkeypress = hear",
        "addEventListener('beforeinput', hear)",
        "city.onfocus = () => city.addEventListener('keyup', hear)",
    ],
)
def test_a_script_that_listens_hears_each_key(visit, site, listening):
    session = visit(
        f"<form><label>City <input id=city></label></form><script>hear = () => record('key'); {listening}</script>"
    )
    session.fill("City", "Oslo")
    assert site.events == ["key"] * 4


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("<input value=Bergen>", "上海 Pudong"),
        ("<input type=number value=7>", "1.5"),
        ("<textarea>a\nb</textarea>", "c\nd"),
    ],
)
def test_text_that_no_script_hears_replaces_the_old(visit, site, field, value):
    session = visit(f"<label onchange='record(event.target.value)'>Field {field}</label><button>Next</button>")
    session.fill("Field", value)
    session.click("Next")
    assert site.events == [value]


def test_text_that_no_script_hears_is_still_cut_by_its_field(visit):
    with refused("rejected", '"Osl"'):
        visit("<label>City <input maxlength=3></label>").fill("City", "Oslo")


def test_a_script_that_hears_the_pointer_has_its_turn_before_the_press(visit, site):
    session = visit(
        "<p id=menu><button onclick='record(active)'><b>Pick</b></button></p><script>active = 'none';"
        "menu.onpointerover = () => { const c = new MessageChannel(); c.port1.onmessage = () => active = 'pick'; c.port2.postMessage(0) }</script>"
    )
    session.click("Pick")
    assert site.events == ["pick"]


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<p>Nothing here", "not_found"),
        ("<button>Pay</button><div style='position:fixed;inset:0'>Cookies</div>", "covered"),
    ],
)
def test_a_page_at_rest_is_not_given_the_whole_timeout(visit, html, reason):
    with refused(reason):
        visit(html).click("Pay", timeout=3600)


def test_an_expectation_is_not_given_the_whole_timeout_on_a_page_at_rest(visit):
    with refused("unexpected", "once the page was idle", '"Paid" is not visible'):
        visit("<button>Check</button>").click("Check", expect="Paid", timeout=3600)


def test_a_download_that_leads_to_a_page_at_rest_is_not_given_the_whole_timeout(visit, site):
    site.page("<h1>Sign in</h1>", "/login")
    with refused("navigation", "/login, not to a file"):
        visit("<a href=/login>Export</a>").download("Export", timeout=3600)


@pytest.mark.parametrize(
    "handing_on",
    [
        "onmessage = work; next = () => postMessage(0)",
        "const c = new MessageChannel(); c.port1.onmessage = work; next = () => c.port2.postMessage(0)",
        "next = () => new Blob(['x']).text().then(work)",
        "next = () => { indexedDB.open('a').onsuccess = ({target}) => { next = () => target.result"
        ".transaction('s').objectStore('s').get(1).onsuccess = work; work() } };"
        "indexedDB.open('a').onupgradeneeded = ({target}) => target.result.createObjectStore('s')",
        "next = () => AbortSignal.timeout(2100).onabort = work",
        "next = () => { out.textContent = Date.now(); scheduler.yield().then(work) }",
    ],
    ids=["window", "channel", "blob", "database", "signal", "showing progress"],
)
def test_long_work_that_is_handed_on_in_pieces_is_waited_for(visit, handing_on):
    session = visit(
        "<button onclick='ends = Date.now() + 2000; next()'>Pack</button><output id=out></output><script>"
        f"work = () => Date.now() < ends ? next() : out.textContent = 'Packed'; {handing_on}</script>"
    )
    assert "Packed" in session.click("Pack", expect="Packed").view


SHOW = "document.body.innerHTML = `<button onclick=record('paid')>Pay</button>`"


@pytest.mark.parametrize(
    "html",
    [
        f"<script>setTimeout(() => {{ {SHOW} }}, 2400)</script>",
        f"<script>new EventSource('/reply?ms=1600').onerror = (event) => {{ event.target.close(); {SHOW} }}</script>",
        f'<iframe hidden srcdoc="<script>setTimeout(() => parent.show(), 1600)</script>"></iframe><script>show = () => {SHOW}</script>',
        "<style>@keyframes in { from { visibility: hidden } to { visibility: hidden } }</style>"
        "<button style='animation: in 2.4s' onclick=record('paid')>Pay</button>",
    ],
    ids=["timer", "stream", "hidden frame", "animation"],
)
def test_a_page_with_something_ahead_is_waited_for(visit, site, html):
    visit(html).click("Pay")
    assert site.events == ["paid"]


def test_a_drawing_is_awaited_when_an_earlier_loop_takes_up_its_animation(visit):
    session = visit(
        """<svg><text x=9 y=20 onclick="grown = 0">Open</text><text id=item x=9 y=60>Closed</text></svg><script>
        grown = -1; (function tick() {
          if (grown >= 0) item.setAttribute('x', ++grown);
          if (grown < 20) requestAnimationFrame(tick); else item.textContent = 'Spread';
        })()</script>"""
    )
    assert "Spread" in session.click("Open").view


@pytest.mark.parametrize("listening", ["", "oninput='seen = this.value'"])
def test_many_lines_replace_the_old_text_and_the_page_learns_of_them(visit, site, listening):
    lines = "\n".join(f"订单 {number}" for number in range(3000))
    session = visit(
        f"<label>Orders <textarea {listening} onchange='window.seen ??= this.value'>old</textarea></label>"
        "<button onclick='record(seen.split(`\\n`).length + seen.slice(0, 4) + seen.slice(-7))'>Count</button>"
    )
    session.fill("Orders", lines)
    session.click("Count")
    assert site.events == ["3000订单 0订单 2999"]


@pytest.mark.parametrize("end", ["A18", ""])
@pytest.mark.parametrize("rule", ["maxlength=100", "onbeforeinput='return event.data.length < 100'"])
def test_many_lines_that_their_field_refuses_are_rejected(visit, rule, end):
    with refused("rejected"):
        visit(f"<label>Orders <textarea {rule}></textarea></label>").fill("Orders", "A17\n" * 300 + end)


def test_a_page_that_builds_its_value_from_insertions_gets_all_of_many_lines(visit, site):
    session = visit(
        "<label>Orders <textarea onbeforeinput='kept += event.data ?? ``'></textarea></label>"
        "<button onclick='record(kept.length)'>Count</button><script>kept = ''</script>"
    )
    session.fill("Orders", "A17\n" * 300 + "A18")
    session.click("Count")
    assert site.events == ["1203"]


LONG_LIST = "<div><button>Pay</button></div>" * 500


@pytest.mark.parametrize(
    "line",
    [
        "<style>i::after { content: 'Payment due' }</style><p><i></i></p>",
        "<style>i::after { content: 'due' }</style><p>Payment <i></i></p>",
        "<p>Pay<b>ment</b><span hidden>not</span> due</p>",
        "<p>Payment <select><option>due</select></p>",
        "<p>P<b>a</b><span hidden>x</span>yment due</p>",
        "<style>p::before { content: 'Pay' }</style><p>ment due</p>",
        "<p><template shadowrootmode=open>Pay<slot></slot></template>ment due</p>",
        "<p><template shadowrootmode=open><input type=button value='Payment due'></template></p>",
    ],
)
def test_words_in_pieces_are_found_on_a_long_page(visit, line):
    session = visit(LONG_LIST + line)
    assert session.expect("Payment due").status == "ok"
    with refused("unexpected", "still visible"):
        session.expect({"no_text": "Payment due"}, timeout=0.2)


def test_a_sharp_s_is_found_as_it_is_drawn_in_capitals(visit):
    session = visit("<p style='text-transform: uppercase'>Straße gesperrt")
    assert session.expect("STRASSE GESPERRT").status == "ok"
