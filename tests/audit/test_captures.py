"""Captures, from a run and from people's own Playwright scripts."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

import surefoot
from support.sessions import BRIEF, headless_shell, refused
from surefoot.browser.discovery import installed_browser

# Each control is usable only through something that markup does not hold.
STATEFUL = """<link rel=stylesheet href=/shop.css><style id=late></style>
<label>User <input id=user></label> <label>Password <input type=password></label> <input type=hidden value=token-9f3a>
<p>Signed in as <b>s3cret</b>-name <button title="of s3cret-name">Profile</button> <a href="/out?user=s3cret-name">s3cret-name</a>
<select aria-label=Size><option>Small<option>Large</select>
<div style="height:80px;overflow:auto"><p style="height:700px"></p><button onclick="record('deep')">Deep</button></div>
<div class=row>Order A17 <button>Edit</button></div>
<x-card></x-card><iframe src=$OTHER/inner></iframe><canvas id=chart width=90 height=40></canvas>
<button popovertarget=menu>More</button><div popover id=menu><button onclick="d.showModal()">Remove</button></div>
<dialog id=d><button onclick="d.close()">Yes</button></dialog>
<div style="height:900px"></div><button class=slid>Last</button><button hidden>Purge</button>
<script>
late.sheet.insertRule(".slid {animation: slide 1ms forwards}"); chart.getContext("2d").fillRect(0, 0, 90, 40);
customElements.define("x-card", class extends HTMLElement { connectedCallback() {
  const root = this.attachShadow({mode: "closed"}), sheet = new CSSStyleSheet();
  sheet.replaceSync("button {margin-left: 200px}"); root.adoptedStyleSheets = [sheet]; root.innerHTML = "<button>Inside</button>";
}});
</script>"""
CSS = ".row button {visibility: hidden} .row:hover button {visibility: visible} :not(:defined) {display: none} @keyframes slide {to {translate: 300px}}"


def test_a_captured_run_is_all_visible_without_its_site_and_holds_no_secret(site, new_session, audit_of, home):
    site.file("shop.css", CSS)
    site.page("<p style='height:400px'></p><button>Framed</button>", "inner")
    with new_session(capture=True, secrets=["s3cret-name"]) as session:
        session.open(site.page(STATEFUL))
        session.fill("User", "s3cret-name")
        session.fill("Password", "hunter2-pw")
        session.press("Tab")
        session.select("Size", "Large")
        session.hover("Profile")
        for target in ("Deep", {"name": "Edit", "within": "A17"}, "Inside", "Framed", "More", "Remove", "Yes", "Last"):
            session.click(target)
        with refused("hidden"):
            session.click("Purge", timeout=BRIEF)
    assert site.events == ["deep"]
    asked = len(site.requests)
    assert [request.path for request in site.requests].count("/") == 1

    result = audit_of("last").written()
    names = ["User", "Password", "Size", "Profile", "Deep", "Edit", "Inside", "Framed", "More", "Remove", "Yes", "Last"]
    assert [each["reason"].partition(' "')[2] for each in result["actions"]] == [f'{name}"' for name in names]
    assert result["counts"] == {"visible": 12, "invisible": 0, "unknown": 0}
    assert [(each["id"], each["finding"]) for each in result["claims"]] == [("step-15-1", "hidden")]
    assert len(site.requests) == asked
    folder = home / "runs" / session.run / "capture"
    assert (folder / "step-4-1.png").exists()
    stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert [word for word in (b"s3cret", b"hunter2", b"token-9f3a") if word in stored] == []


def test_a_run_without_captures_says_how_to_get_them(session, audit_of):
    with pytest.raises(surefoot.Invalid, match="run it with --capture"):
        audit_of(session.run)


def test_a_capture_knows_where_the_page_moved(their_page, site, audit_of, tmp_path):
    # It moves at every frame, and so between the state and the screenshot.
    html = """<button>Still</button><button id=b style="position:absolute;top:100px;width:600px">Restless</button>
    <script>let x = 0; (function move() { b.style.left = (x = (x + 7) % 301) + 'px'; requestAnimationFrame(move) })()</script>"""

    async def capture(page):
        await page.goto(site.page(html))
        await surefoot.capture_async(page, tmp_path, point=(20, 18), target="Still")
        await surefoot.capture_async(page, tmp_path, point=(400, 110), target="Restless")

    their_page(capture)
    assert [each.verdict.rule for each in audit_of(tmp_path).actions] == ["hit", "page_moved"]


PAGE = """<button>Pay</button><button style="opacity:0">Ghost</button><iframe src=$OTHER/inner></iframe>
<p style="margin-top:2000px"><button>Far</button></p><i>Twin</i><i>Twin</i>"""


def test_a_synchronous_script_gets_verdicts_and_writes_captures(site, audit_of, tmp_path):
    site.page("<button onclick=record('clicked')>Framed</button>", "inner")

    def script():
        with sync_playwright() as driver:
            page = driver.chromium.launch(executable_path=headless_shell() or installed_browser(None)).new_page()
            for _ in range(2):
                page.goto(site.page(PAGE))
                rules = [surefoot.verdict(page.get_by_text(name)).rule for name in ("Pay", "Ghost", "Far", "Refund")]
                assert rules == ["hit", "transparent", "outside_viewport", "absent"]
            framed = page.frame_locator("iframe").get_by_text("Framed")
            assert surefoot.verdict(framed).verdict == "visible"
            assert surefoot.verdict(framed, point=(900, 500)).rule == "missed"
            assert page.evaluate("scrollY") == 0
            with pytest.raises(surefoot.Invalid, match="matches 2 elements"):
                surefoot.verdict(page.get_by_text("Twin"))
            surefoot.capture(page, tmp_path, target=framed)
            surefoot.capture(page, tmp_path, target=page.get_by_text("Ghost"))
            return surefoot.capture(page, tmp_path)

    # In a thread, since synchronous Playwright takes over the event loop of its own.
    with ThreadPoolExecutor(1) as pool:
        line = pool.submit(script).result()
    with (tmp_path / "actions.jsonl").open("a") as lines:
        lines.write(json.dumps(line | {"x": 600, "y": 400, "target": "Pay"}))
    assert [each.verdict.rule for each in audit_of(tmp_path).actions] == ["hit", "transparent", "missed"]
    assert site.events == []


def test_an_async_script_gets_the_same_and_a_wrong_argument_says_why(their_page, site, tmp_path):
    async def script(page):
        await page.goto(
            site.page("<button>Pay</button><div style='position:fixed;inset:0;background:#0008'>Offer</div>")
        )
        with pytest.raises(surefoot.Invalid, match="sync_api"):
            surefoot.verdict(page.get_by_text("Pay"))
        with pytest.raises(surefoot.Invalid, match="two numbers"):
            await surefoot.capture_async(page, tmp_path, point=(1,))
        return await surefoot.verdict_async(page.get_by_text("Pay"))

    found = their_page(script)
    assert (found.verdict, found.reason) == ("invisible", 'covered: button "Pay" is covered by layer "Offer"')
