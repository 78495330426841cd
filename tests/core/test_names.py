"""Which words find which thing."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

HIT = "onclick=\"record('hit')\""
MISS = "onclick=\"record('miss')\""

FOUND = {
    "case and spacing do not matter": (f"<button {HIT}>确 定</button><button {MISS}>确定并继续</button>", "确定"),
    "capitals drawn by a style": (f"<button {HIT} style='text-transform:uppercase'>save</button>", "SAVE"),
    "decoration at the ends": (f"<a href=# {HIT}>« Back…</a>", "Back"),
    "a plus before a word is an icon": (f"<button {HIT}>+ 新增</button>", "新增"),
    "an emoji": (f"<button {HIT}>🗑️ Delete</button>", "Delete"),
    "a glyph from a style": (f"<style>b::before{{content:'\\f1f8'}}</style><button {HIT}><b></b>Bin</button>", "Bin"),
    "a ligature icon": (f"<button {HIT}><i style='font-family:Material Icons'>add</i> New</button>", "New"),
    "a sign is no decoration": (f"<button {MISS}>5</button><button {HIT}>-5</button>", "-5"),
    "nor are pluses": (f"<button {HIT}>C</button><button {MISS}>C++</button>", "C"),
    "nor is a comparison": (f"<button {HIT}>&lt;10</button><button {MISS}>&gt;10</button>", "<10"),
    "a name's only character": (f"<button {HIT}>&gt;</button><button {MISS}>&gt;&gt;</button>", ">"),
    "decoration that is spelt out": (f"<button {HIT}>Price ↑</button><button {MISS}>Price ↓</button>", "Price ↑"),
    "a count in brackets": (f"<a href=# {HIT}>待审核（12）</a>", "待审核"),
    "a count in a badge": (f"<button {HIT}>Inbox<span style='background:red'>99+</span></button>", "Inbox"),
    "a shortened count": (f"<button {HIT}>Stars <span style='background:red'>1.2k</span></button>", "Stars"),
    "a curly apostrophe": (f"<button {HIT}>Yes, I’m sure</button>", "Yes, I'm sure"),
    "a title": (f"<button title=Print {HIT}><svg width=16 height=16></svg></button>", "Print"),
    "an icon's own title": (f"<span {HIT}><svg width=16 height=16><title>Print</title></svg></span>", "Print"),
    "an image": (f"<a href=# {HIT}><img alt=Home width=20 height=20></a>", "Home"),
    "a submit input": (f"<input type=submit value=' 登 录 ' {HIT}>", "登录"),
    "visible text under another label": (f"<button aria-label='Close dialog' {HIT}>Done</button>", "Done"),
    "text without its screen-reader part": (
        f"<button {HIT}>Edit<span style='position:absolute;clip:rect(0 0 0 0)'> order 7</span></button>",
        "Edit",
    ),
    "a button before a heading and a field": (
        f"<h1>Search</h1><input aria-label=Search {MISS}><button {HIT}>Search</button>",
        "Search",
    ),
    "plain text with a delegated listener": (
        '<ul onclick="record(event.target.id)"><li id=miss>North</li><li id=hit>South</li></ul>',
        "South",
    ),
    "one of two spans with a delegated listener": (
        '<p onclick="record(event.target.id)"><span id=miss>Edit</span> | <span id=hit>Copy</span></p>',
        "Copy",
    ),
    "a card by its title": (f"<a href=# {HIT} style='display:block'><h3>Reports</h3><p>By month</p></a>", "Reports"),
    "a menu entry beside its submenu": (
        '<ul onclick="record(event.target.id)"><li id=hit>File<ul><li id=miss>Open</li></ul></li></ul>',
        "File",
    ),
    "text in several pieces": (f"<div {HIT}><b>Nor</b>thgate <i>Paper</i></div>", "Northgate Paper"),
    "a part, in whole words": (
        f"<button {MISS}>Unpaid bills</button><button {MISS}>Not paid</button><button {HIT}>Mark paid now</button>",
        {"contains": "paid"},
    ),
    "its words before another's tooltip": (
        f"<button title='Attach a file' {MISS}>Clip</button><button {HIT}>Attach a file</button>",
        "Attach a file",
    ),
    "a role": (f"<a href=# {MISS}>Save</a><button {HIT}>Save</button>", {"name": "Save", "role": "button"}),
    "a selector": (f"<button {MISS}>Go</button><button id=go {HIT}>Go</button>", {"css": "#go"}),
    "a nameless control near some text": (
        f"<p>Alerts <button {MISS}>&nbsp;</button></p><p>Backups <button {HIT}>&nbsp;</button></p>",
        {"near": "Backups"},
    ),
    "a closed shadow root": (
        "<x-a>Redeem</x-a><script>const root = document.querySelector('x-a').attachShadow({mode: 'closed'});"
        "root.innerHTML = '<button><slot></slot></button>'; root.firstChild.onclick = () => record('hit')</script>",
        {"name": "Redeem", "role": "button"},
    ),
    "a closed shadow root in the markup": (
        f"<div><template shadowrootmode=closed><button {HIT}>Redeem</button></template></div>",
        "Redeem",
    ),
    "a form whose fields shadow its properties": (
        f"<form><input name=parentNode><input name=children><input name=id><input name=style>"
        f"<input name=role><button type=button {HIT}>Go</button></form>",
        "Go",
    ),
    "text in a drawing": (f"<svg><text x=10 y=20 {HIT}>Zone B</text></svg>", "Zone B"),
}


@pytest.mark.parametrize(("html", "target"), FOUND.values(), ids=FOUND)
def test_a_target_is_found_by(visit, site, html, target):
    visit(html).click(target, timeout=5)
    assert site.events == ["hit"]


NOT_FOUND = {
    "a longer name": (f"<button {MISS}>Delete all</button>", "Delete"),
    "a longer name in pieces": (f"<button {MISS}><span>Delete</span> <span>all</span></button>", "Delete"),
    "a longer name in flexed pieces": (
        f"<button {MISS} style='display:flex;gap:4px'><span>Delete</span><span>all</span></button>",
        "Delete",
    ),
    "a longer name on two lines": (f"<button {MISS}><span>Delete</span><br><span>all</span></button>", "Delete"),
    "a stressed word in a clickable": (f"<div {MISS}><b>Delete</b> all</div>", "Delete"),
    "a longer name in a clickable": (
        f"<div {MISS} style='cursor:pointer'><span>Delete</span> <span>all</span></div>",
        "Delete",
    ),
    "a longer name in a clickable with no cursor": (
        f"<div {MISS}><span>Delete</span> <span>all</span></div>",
        "Delete",
    ),
    "a negated name in pieces": (
        f"<main {MISS}><p>Review</p><div><span>不</span><span>通过</span></div></main>",
        "通过",
    ),
    "a heading over a longer name": (f"<h1>Delete</h1><button {MISS}>Delete all</button>", "Delete"),
    "a negated name": (f"<button {MISS}>不通过</button>", "通过"),
    "a negated part": (f"<button {MISS}>Don't <b>delete</b> it</button>", {"contains": "delete"}),
    "a number that is part of the name": (f"<button {MISS}>Bay 67</button>", "Bay"),
    "another count": (f"<button {MISS}>Delete (30)</button>", "Delete (3)"),
    "other digits": (f"<button {MISS}>1 2</button>", "12"),
}


@pytest.mark.parametrize(("html", "target"), NOT_FOUND.values(), ids=NOT_FOUND)
def test_a_target_does_not_match(visit, site, html, target):
    with refused("not_found"):
        visit(html).click(target, timeout=BRIEF)
    assert site.events == []


AMBIGUOUS = {
    "two buttons": f"<button {MISS}>Go</button><div style='height:150vh'></div><button {MISS}>Go</button>",
    "one of them disabled": f"<button disabled>Go</button><button {MISS}>Go</button>",
    "one of them covered": f"<button>Go</button><i style='position:fixed;inset:0 auto auto 0;padding:30px'></i>"
    f"<p style='margin:90px'><button {MISS}>Go</button>",
    "a link and a clickable": f"<a href=/a>Go</a><div {MISS}>Go</div>",
    "links to different places": "<a href=/a>Go</a> <a href=/b>Go</a>",
    "links that only run scripts": f"<a href=# {MISS}>Go</a> <a href=# {MISS}>Go</a>",
    "one of them under a banner's tint": f"<div style='position:relative;height:100vh'><i style='position:absolute;inset:-8px;background:#0004'></i><button style='position:relative' {MISS}>Go</button></div><p style='padding:300px'><button {MISS}>Go</button>",
    "links that a script tells apart": "<a href=/a data-id=1>Go</a> <a href=/a data-id=2>Go</a>",
    "one of them in a frame": f"<button {MISS}>Go</button><iframe srcdoc='<button>Go</button>'></iframe>",
}


@pytest.mark.parametrize("html", AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_the_first_match_is_never_taken_with(visit, site, html):
    with refused("ambiguous", "2 things"):
        visit(html).click("Go", timeout=BRIEF)
    assert site.events == []


def test_links_to_one_address_count_as_one(visit, site):
    visit("<a href='/reply?event=went'>Go</a> <a href='/reply?event=went'>Go</a>").click("Go")
    assert site.events == ["went"]


def test_a_late_button_is_awaited_though_a_heading_has_its_name(visit, site):
    visit(
        f"<h1>Sign in</h1><p id=p></p><template id=t><button {HIT}>Sign in</button></template><script>setTimeout(() => p.append(t.content), 2300)</script>"
    ).click("Sign in")
    assert site.events == ["hit"]


def test_a_miss_offers_targets_that_work(visit, site):
    session = visit(f"<button {HIT}>Export list</button><button {MISS}>Close</button>")
    with refused("not_found", '"Export list"') as refusal:
        session.click("Export", timeout=BRIEF)
    assert refusal.value.result.error.candidates[0] == '"Export list"'


def test_twins_are_listed_as_targets_that_tell_them_apart(visit):
    session = visit("<table><tr><td>A17<td><button>Refund</button><tr><td>A18<td><button>Refund</button></table>")
    with refused("ambiguous") as refusal:
        session.click("Refund", timeout=BRIEF)
    assert refusal.value.result.error.candidates == (
        '{name: "Refund", within: "A17"}',
        '{name: "Refund", within: "A18"}',
    )


def test_near_refuses_when_nothing_is_clearly_closest(visit):
    with refused("ambiguous"):
        visit("<p><button>&nbsp;</button> Stock <button>&nbsp;</button>").click({"near": "Stock"}, timeout=BRIEF)


def test_a_wrong_selector_is_named(visit):
    with refused("invalid", "css"):
        visit("<p>Hello").click({"css": "p["})


FIELDS = {
    "a padded label": ("<label>姓名拼音：<input></label><label>姓&emsp;名：<input id=it></label>", "姓名"),
    "a label with a star": ("<label for=it><span>*</span> Email:</label><input id=it>", "Email"),
    "a placeholder": ("<input placeholder='Search…' id=it>", "Search"),
    "the cell to its left": ("<table><tr><td>From:<td><input><td>To: *<td><input id=it></table>", "To"),
    "the text before it": ("From <input> To <input id=it>", "To"),
    "the line above it": ("<div>From</div><div><input></div><div>To</div><div><input id=it></div>", "To"),
    "its column": (
        "<table><tr><th>Item<th>Qty<tr><td>Nut<td><input><tr><td>Bolt<td><input id=it></table>",
        {"name": "Qty", "within": "Bolt"},
    ),
    "several labels": ("<b id=a>Cargo</b> <i id=b>weight</i><input id=it aria-labelledby='a b'>", "Cargo weight"),
    "a label whose id is used twice": (
        "<label for=a>Name</label><input id=a><br><label for=a>City</label><input id=a oninput=\"id = 'it'\">",
        "City",
    ),
    "the button after it": ("<input id=it> <button>搜索</button>", "搜索"),
}


@pytest.mark.parametrize(("html", "target"), FIELDS.values(), ids=FIELDS)
def test_a_field_is_found_by(visit, site, html, target):
    visit(html + "<script>oninput = event => record(event.target.id)</script>").fill(target, "7", timeout=5)
    assert site.events == ["it"]


def test_targets_reach_into_nested_frames_of_other_sites(visit, site):
    site.page("<label>Plate <input id=plate></label><button onclick='record(plate.value)'>Renew</button>", "form")
    site.page("<iframe src='$OTHER/form?ms=200' style='border:12px solid;padding:20px;scale:.8'></iframe>", "shell")
    session = visit("<div style='height:150vh'></div><iframe src=/shell width=500 height=300></iframe>")
    session.fill("Plate", "KD 482")
    session.click("Renew")
    assert site.events == ["KD 482"]


def test_a_frame_with_no_document_element_is_passed_over(visit, site):
    visit(
        f"<iframe id=f></iframe><button {HIT}>Go</button><script>setTimeout(() => f.contentDocument.open())</script>"
    ).click("Go")
    assert site.events == ["hit"]


def test_targets_reach_into_a_frameset(session, site):
    site.page("<a href='/work' target=main>Orders</a>", "menu")
    site.page(f"<button {HIT}>New</button>", "work")
    session.open(site.file("set.html", "<frameset cols=200,*><frame src=/menu><frame name=main></frameset>"))
    session.click("Orders")
    session.click("New")
    assert site.events == ["hit"]


def test_a_strict_policy_and_replaced_built_ins_change_nothing(session, site):
    site.file("old.js", "Array.from = JSON.stringify = window.Map = window.Promise = Array.prototype.map = () => 0")
    site.file("app.js", "go.onclick = () => setTimeout(() => { out.textContent = 'Done' }, 200)")
    url = site.page(
        "<script src=old.js></script><button id=go>Go</button><output id=out></output><script src=app.js></script>"
    )
    session.open(url + "?csp=default-src 'self';require-trusted-types-for 'script'")
    session.click("Go")
    assert session.read({"role": "status"}, timeout=BRIEF).output == "Done"
