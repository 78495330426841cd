"""Menus, drags, frames, tabs, dialogs, files and the browser's own controls."""

from pathlib import Path

from widgets.kits import assets

GESTURES = (
    assets("sortablejs/Sortable.min.js")
    + """<style>.menu ul {display: none; position: absolute; margin: 0; background: white}
.menu:hover ul {display: block} #list div {padding: 12px; border: 1px solid}</style>
<div class=menu style="width: 90px">Reports<ul><li><a href=# onclick="record('monthly')">Monthly</a></ul></div>
<p style="margin-top: 60px" ondblclick="record('double'); this.append(' open')">Ledger</p>
<p oncontextmenu="record('right'); this.append(' menu'); return false">Folder</p>
<div id=list><div>Alpha</div><div>Beta</div><div>Gamma</div></div>
<button onclick="record(prompt('Reason?'))">Explain</button> <button onclick="confirm('Sure?') && record('wiped')">Wipe</button>
<canvas width=60 height=30 onclick="record('drawn')"></canvas>
<script>Sortable.create(list, {onEnd: () => record(list.innerText.replaceAll('\\n', ' '))})</script>"""
)


def test_hovers_drags_other_clicks_and_dialogs_replay(studio, site):
    async def chore(person):
        page = person.page
        await person.hover("text=Reports")
        await person.click("text=Monthly")
        await person.click("text=Ledger", click_count=2)
        await person.click("text=Folder", button="right")
        await person.hover("text=Alpha")
        await page.mouse.down()
        box = await page.locator("text=Gamma").bounding_box()
        for down in (-60, -30, 20, 30, 31):
            await page.mouse.move(box["x"] + 50, box["y"] + down, steps=3)
            await person.pause()
        await page.mouse.up()
        page.once("dialog", lambda dialog: dialog.dismiss())
        await person.click("text=Wipe")
        page.once("dialog", lambda dialog: dialog.accept("late"))
        await person.click("text=Explain")

    steps = studio.record(site.page(GESTURES), chore)
    assert [{key: value for key, value in step.items() if key != "expect"} for step in steps] == [
        {"hover": "Reports"},
        {"click": "Monthly"},
        {"double_click": "Ledger"},
        {"click": "Folder", "button": "right"},
        {"drag": "Alpha", "to": "Gamma"},
        {"click": "Explain", "answer": "{{ answer }}"},
    ]
    studio.replay(answer="lost")
    done = ["monthly", "double", "right", "Beta Gamma Alpha"]
    assert site.events == [*done, "late", *done, "lost"]


def test_frames_tabs_and_files_replay(studio, site, tmp_path):
    site.page(
        "<label>Code <input oninput='window.code = this.value'></label><button onclick='record(location.hostname + window.code)'>Apply</button>",
        "/inner",
    )
    site.page("<button onclick='record(\"picked\"); window.close()'>Pick</button>", "/popup")
    site.page("<button onclick='record(\"noted\")'>Note</button>", "/help")
    url = site.page("""<iframe title=Near src=/inner></iframe><iframe title=Far src=$OTHER/inner></iframe>
        <button onclick="window.open('/popup')">Choose</button> <a href=/help target=_blank>Help</a>
        <button onclick="const i = document.createElement('input'); i.type = 'file'; i.onchange = () => record(i.files[0].name); i.click()">Attach</button>
        <a href="/reply?body=rows&attach=rows.csv">Export</a>""")
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text(name)

    async def chore(person):
        page = person.page
        far = page.frame_locator("[title=Far]")
        await person.type(far.locator("input"), "K9")
        await person.click(far.locator("button"))
        async with page.expect_popup() as popup:
            await person.click("text=Choose")
        await person.turn_to(await popup.value)
        async with person.page.expect_event("close"):
            await person.page.click("button", no_wait_after=True)
        await person.turn_to(page)
        async with page.expect_popup() as popup:
            await person.click("text=Help")
        await person.turn_to(await popup.value)
        await person.click("text=Note")
        await person.page.close()
        await person.turn_to(page)
        async with page.expect_file_chooser() as chooser:
            await person.click("text=Attach")
        await (await chooser.value).set_files(tmp_path / "a.txt")
        await person.pause()
        async with page.expect_download():
            await page.click("text=Export")

    steps = studio.record(url, chore)
    verbs = [step if isinstance(step, str) else next(iter(step)) for step in steps]
    assert verbs == ["fill", "click", "click", "click", "click", "click", "close_tab", "upload", "download"]
    assert studio.flow["inputs"]["file"] == {"default": "a.txt"}
    assert (tmp_path / "downloads/rows.csv").read_text() == "rows"
    site.events.clear()
    outputs = studio.replay(code="Z1", file="b.txt")
    assert site.events == ["localhostZ1", "picked", "noted", "b.txt"]
    assert [Path(path).read_text() for path in outputs.values()] == ["rows"]


def test_the_browsers_own_controls_are_steps_and_a_pages_navigations_are_not(studio, site):
    site.page(
        "<button onclick='record(\"b\"); history.back()'>Return</button><button onclick='location.reload()'>Again</button>",
        "/b",
    )
    site.page('<button onclick=\'fetch("/reply", {method: "POST"})\'>Mark</button><a href=/b>Onward</a>', "/a")

    async def chore(person):
        page = person.page
        await person.click("text=Start")
        await page.goto(f"{site.url}/missing")
        await page.goto(f"{site.url}/a")
        await person.click("text=Mark")
        await page.reload()
        await person.click("text=Mark", "text=Onward", "text=Again", "text=Return", "text=Onward", "text=Again")
        await page.go_back()
        await person.click("text=Mark")

    steps = studio.record(site.page("<button onclick='record(1)'>Start</button>"), chore)
    told = [step if isinstance(step, str) else next(iter(step.values())) for step in steps]
    assert told == [
        "Start",
        "/a",
        "Mark",
        "reload",
        "Mark",
        "Onward",
        "Again",
        "Return",
        "Onward",
        "Again",
        "back",
        "Mark",
    ]


def test_a_menu_that_resets_a_named_row_more_by_scrolling_and_a_tab_of_ones_own(studio, site):
    site.page("<button onclick='record(\"inside\")'>Inside</button>", "/other")
    rows = "".join(f"<tr><td>{code}<td><button onclick=record('{code}')>Pack</button>" for code in ("A17", "A18"))
    url = site.page(f"""<select aria-label=Jump onchange="out.textContent = 'Report was sent'; this.selectedIndex = 0">
        <option>-<option>Weekly</select><p id=out role=status></p><table><tr><th>No<th>{rows}</table><a href=/other>Other</a>
        <div id=tall style="height: 900px"></div><script>addEventListener('scroll',
          () => tall.insertAdjacentHTML('afterend', '<button onclick=record("deep")>Deep</button>'), {{once: true}})</script>""")

    async def chore(person):
        await person.press("Tab", "ArrowDown")
        await person.click("tr:has-text('A18') button")
        await person.page.mouse.wheel(0, 500)
        await person.click("text=Deep")
        async with person.page.context.expect_page() as opened:
            await person.click("text=Other", button="middle")
        await person.turn_to(await opened.value)
        await person.click("text=Inside")

    assert studio.record(url, chore, order="A18") == [
        {"select": "Jump", "value": "Weekly", "resets": True, "expect": "Report was sent"},
        {"click": {"name": "Pack", "within": "{{ order }}"}},
        {"scroll": "down"},
        {"click": "Deep"},
        {"open": "/other"},
        {"click": "Inside"},
    ]
    studio.replay(order="A17")
    assert site.events[3:] == ["A17", "deep", "inside"]


def test_a_page_cannot_forge_steps_and_what_cannot_be_repeated_asks_a_person(studio, site):
    url = site.page("""<label>Name <input id=n></label><label><input type=checkbox id=c> Agree</label>
        <label>Plan <select id=s><option>Free<option>Gold</select></label><button id=b onclick="record('paid')">Pay</button>
        <canvas width=60 height=30 onclick="record('drawn')"></canvas>
        <button onclick="forge()">Look</button><script>function forge() {
          b.click(); c.click(); n.focus(); document.execCommand('insertText', false, 'forged');
          s.value = 'Gold'; s.dispatchEvent(new Event('input', {bubbles: true}));
          for (const type of ['pointerdown', 'pointerup']) b.dispatchEvent(new PointerEvent(type, {bubbles: true}));
          n.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
          record(typeof surefootTell + typeof surefootRecorder);
        }</script>""")

    async def chore(person):
        await person.click("text=Look", "canvas")

    steps = studio.record(url, chore)
    assert site.events == ["paid", "undefinedundefined", "drawn"]
    assert steps == [{"click": "Look"}, {"human": "Click the right spot in the drawing"}]
    assert studio.saved.notes == ("step 3 could not be recorded, so it asks a person: it was a place in a canvas",)
    assert "# Check: this step could not be recorded" in studio.saved.text


def test_the_toolbar_points_through_a_hostile_style_a_strict_policy_and_a_modal_dialog(studio, site):
    site.file("/hostile.css", "html > :not(body), [popover] {display: none !important} div {pointer-events: none}")
    site.file(
        "/page.js", "onclick = (event) => event.target.id === 'go' ? (d.showModal(), record('go')) : record('heard')"
    )
    page = """<link rel=stylesheet href=/hostile.css><script src=/page.js></script><dl><dt>Total<dd>{}</dl>
        <h2>Lines</h2><table><tr><th>Item<th>Qty<tr><td>Bolt<td>{}</table><button id=go>Finish</button>
        <dialog id=d><p>All checks passed</p></dialog>"""
    url = site.page(page.format("$4.00", 2)) + "?csp=default-src%20'self'"

    async def chore(person):
        await person.point("read", "dd")
        await person.point("table", "td")
        await person.click("#go")
        await person.point("expect", "dialog p")
        await person.tool("finish")
        assert person.recorder.is_finished.is_set()

    assert studio.record(url, chore) == [
        {"read": "Total", "as": "total"},
        {"table": "Lines", "as": "lines"},
        {"click": "Finish", "expect": "All checks passed"},
    ]
    assert site.events == ["go"]
    site.page(page.format("$9.50", 7))
    assert studio.replay() == {"total": "$9.50", "lines": [{"Item": "Bolt", "Qty": "7"}]}


def test_a_link_in_another_sites_frame_is_not_taken_for_a_typed_address(studio, site):
    site.page("<a href=$SITE/order/7 target=_top>Details</a>", "/framed")
    site.page("<button onclick='record(7)'>Print</button>", "/order/7")

    async def chore(person):
        await person.click(person.page.frame_locator("iframe").locator("a"), "text=Print")

    assert studio.record(site.page("<iframe src=$OTHER/framed></iframe>"), chore) == [
        {"click": "Details"},
        {"click": "Print"},
    ]


def test_a_frame_is_not_taken_for_a_write_of_another_contexts_last_step(studio, site, visit):
    visit("<button onclick=\"confirm('Sure?')\">Blue</button>").click("Blue", dialog="accept")
    site.page("<button onclick='record(7)'>Print</button>", "/framed")

    async def chore(person):
        await person.click(person.page.frame_locator("iframe").locator("button"))

    assert studio.record(site.page("<iframe src=$OTHER/framed></iframe>"), chore) == [{"click": "Print"}]


def test_a_poll_is_told_from_a_write_to_the_same_address(studio, site):
    page = site.page("""<p id=state>Inbox</p><p>Just words</p>
<button onclick="save('delete').then(() => state.append(' Order deleted successfully'))">Delete order</button>
<script>let polls = 0
const save = (body) => fetch('/graphql', {method: 'POST', body})
const poll = () => save('poll').then(() => { polls++; setTimeout(poll, 30) })
poll()</script>""")

    async def chore(person):
        await person.page.wait_for_function("polls > 4")
        await person.click("text=Just words")
        await person.page.wait_for_function("polls > 12")
        await person.click("text=Delete order")

    (step,) = studio.record(page, chore)
    assert (step["click"], step["irreversible"]) == ("Delete order", True)


def test_a_row_that_was_only_clicked_is_a_required_input(studio, site):
    rows = "".join(f"<tr><td>{key}<td>9<td><button onclick=record('{key}')>Pack</button>" for key in ("A17", "A18"))

    async def chore(person):
        await person.click("tr:has-text('A18') button")

    (step,) = studio.record(site.page(f"<table><tr><th>Order<th>Boxes<th>{rows}</table>"), chore)
    assert step["click"] == {"name": "Pack", "within": "{{ order }}"}
    assert studio.flow["inputs"] == {"order": {"description": "It was A18"}}
    studio.replay(order="A17")
    assert site.events == ["A18", "A17"]
