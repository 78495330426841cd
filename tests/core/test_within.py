"""`within` stays inside one row, card, section, dialog or frame."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

# Each is one record, with {key} for its words and {action} for its button.
RECORDS = {
    "table rows": ("<table>", "<tr><td>{key}<td>Shipped<td>{action}"),
    "list items": ("<ul>", "<li>{key} <span>Shipped</span> {action}"),
    "div rows": ("<div>", "<div class=row style='display:flex'><div class=c>{key}</div><div class=c>Shipped</div><div class=c>{action}</div></div>"),
    "lines of text": ("<div>", "<div>Parcel {key} is on its way {action}</div>"),
    "paragraphs in a box": ("<div style='border:1px solid'>", "<p><b>{key}</b> {action}</p>"),
    "cards with headings": ("<main>", "<div class=card><div><h3>{key}</h3><span>New</span></div><p>Shipped</p><footer>{action}</footer></div>"),
    "cards of plain lines": ("<div>", "<div class=card><div>{key}</div><div>Shipped</div><div>{action}</div></div>"),
    "cards side by side": ("<div style='display:flex'>", "<div class=col><div style='border:1px solid'><p>{key}</p><p>Shipped {action}</p></div></div>"),
    "cards of different classes": ("<div>", "<div class='x{key}'><b>{key}</b><p>Shipped</p>{action}</div>"),
    "flat headings": ("<div>", "<h2>{key}</h2><p>Shipped</p>{action}"),
    "sections": ("<div>", "<section><h2>{key}</h2><ul><li>{action}</ul></section>"),
    "fieldsets": ("<form onsubmit='return false'>", "<fieldset><legend>{key}</legend>{action}</fieldset>"),
    "definitions": ("<dl>", "<dt>{key}</dt><dd>Shipped {action}</dd>"),
    "rows in a dialog": ("<div role=dialog><h2>Members</h2>", "<div class=row>{key} (owner) {action}</div>"),
    "lines with breaks": ("<div>", "Order {key} shipped {action}<br>"),
    "cards with a table of facts": ("<div>", "<article><table><tr><th>Order<td>{key}</table>{action}</article>"),
    "items in two halves": ("<ul>", "<li style='display:flex'><div><div>{key}</div><div>Ann</div></div><div><div>Admin</div>{action}</div></li>"),
    "comments inside comments": ("<div>", "<div class=comment><b>{key}</b><p>Thanks</p>{action}<div class=replies>"),
    "flat titles": ("<div>", "<div class=title>{key}</div><p>Shipped</p>{action}"),
    "a flat grid": ("<div style='display:grid;grid-template-columns:1fr 1fr'>", "<span>{key}</span><span>{action}</span>"),
    "rows known by a field": ("<table>", "<tr><td><input value={key}><td>{action}"),
    "named frames": ("<div>", '<iframe title={key} srcdoc="{action}"></iframe>'),
    "frames with the words inside": ("<div>", '<iframe srcdoc="<p>{key}</p>{action}"></iframe>'),
}  # fmt: skip


def page(kind, keys, without=()):
    opening, record = RECORDS[kind]
    button = "<button onclick=top.record(this.name) name={}>Cancel</button>".format
    return opening + "".join(record.format(key=key, action="" if key in without else button(key)) for key in keys)


@pytest.mark.parametrize("kind", RECORDS)
def test_only_the_named_record_is_acted_on_among(visit, site, kind):
    visit(page(kind, ["A170", "A17", "A17-2"])).click({"name": "Cancel", "within": "A17"}, timeout=5)
    assert site.events == ["A17"]


@pytest.mark.parametrize("kind", RECORDS)
@pytest.mark.parametrize("keys", [["A16", "A17"], ["A17", "A18"]], ids=["last", "first"])
def test_a_record_without_the_button_never_borrows_one_among(visit, site, kind, keys):
    with refused("not_found"):
        visit(page(kind, keys, without=["A17"])).click({"name": "Cancel", "within": "A17"}, timeout=BRIEF)
    assert site.events == []


@pytest.mark.parametrize(
    "echo",
    [
        "<h1>Results for A17</h1>",
        "<p role=status>Order <b>A17</b> was deleted</p>",
        "<p>Filter: <span>A17</span></p>",
        "<input value=A17>",
    ],
)
def test_words_that_echo_a_missing_row_do_not_stand_for_another(visit, site, echo):
    with refused("not_found"):
        visit(f"<section>{echo}{page('table rows', ['A170'])}").click(
            {"name": "Cancel", "within": "A17"}, timeout=BRIEF
        )
    assert site.events == []


@pytest.mark.parametrize(
    ("wanted", "shown"),
    [("report.pdf", "report.pdf.bak"), ("ann@x.com", "jo.ann@x.com"), ("A17", "<mark>A17</mark><span>0</span>")],
)
def test_a_longer_code_is_another_code(visit, wanted, shown):
    with refused("not_found"):
        visit(f"<table><tr><td>{shown}<td><button>Cancel</button></table>").click(
            {"name": "Cancel", "within": wanted}, timeout=BRIEF
        )


def test_a_row_that_is_reused_for_another_record_under_the_pointer_is_not_clicked(visit, site):
    swap = "onmouseover=\"if (!this.done) [a.textContent, b.textContent] = ['A18', this.done = 'A17']\""
    rows = "".join(
        f"<tr><td id={cell}>{key}<td><button onclick=record({cell}.textContent)>Refund</button>"
        for cell, key in (("a", "A17"), ("b", "A18"))
    )
    visit(f"<table {swap}>{rows}</table>").click({"name": "Refund", "within": "A17"})
    assert site.events == ["A17"]


def test_a_whole_cell_beats_a_part_of_one(visit, site):
    visit(page("table rows", ["李雯雯", "李雯"])).click({"name": "Cancel", "within": "李雯"})
    assert site.events == ["李雯"]


def test_two_rows_with_the_words_are_ambiguous(visit):
    with refused("ambiguous"):
        visit(page("table rows", ["A16", "A17"])).click({"name": "Cancel", "within": "Shipped"}, timeout=BRIEF)


def test_scopes_nest(visit, site):
    tables = [
        f"<h2>{title}</h2><table><tr><td>A17<td><button onclick=record('{title}')>Open</button></table>"
        for title in ("Orders", "Returns")
    ]
    visit("".join(tables)).click({"name": "Open", "within": {"name": "A17", "within": "Returns"}})
    assert site.events == ["Returns"]


def test_a_branch_of_a_tree_does_not_borrow_from_its_leaves(visit, site):
    session = visit("<ul><li>Fruit<ul><li>Pear <button onclick=record('pear')>Remove</button></ul></ul>")
    with refused("not_found"):
        session.click({"name": "Remove", "within": "Fruit"}, timeout=BRIEF)
    session.click({"name": "Remove", "within": "Pear"})
    assert site.events == ["pear"]


@pytest.mark.parametrize("within", ["Leave now?", "unsaved changes", {"role": "dialog"}])
def test_a_dialog_is_known_by_its_title_its_text_or_its_role(visit, site, within):
    visit(
        "<button>OK</button><div role=dialog><header><b>Leave now?</b></header><p>There are unsaved changes.</p>"
        "<footer><button onclick=record('dialog')>OK</button></footer></div>"
    ).click({"name": "OK", "within": within})
    assert site.events == ["dialog"]


def test_a_section_reaches_into_its_frame(visit, site):
    site.page("<button onclick='record(location.search)'>Pay</button>", "pay")
    sections = [
        f"<section><h2>{name}</h2><iframe src='$OTHER/pay?{name}'></iframe></section>" for name in ("Gas", "Water")
    ]
    visit("".join(sections)).click({"name": "Pay", "within": "Water"})
    assert site.events == ["?Water"]


def test_a_floating_list_is_a_menu(visit, site):
    visit(
        "<a href=#top>Priority</a><div style='position:absolute;top:99px;border:1px solid'>"
        "<ul><li><a href=#>Edit</a><li><a href=# onclick=record('menu')>Priority</a></ul></div>"
    ).click({"name": "Priority", "within": {"role": "menu"}})
    assert site.events == ["menu"]


@pytest.mark.parametrize("hiding", ["display:none", "visibility:hidden", "opacity:0"])
def test_a_row_is_hovered_to_show_its_controls(visit, site, hiding):
    style = f"<style>tr:not(:hover) button {{{hiding}}} button {{transition: opacity .2s}}</style>"
    session = visit(style + page("table rows", ["A16", "A17"]))
    session.hover("A16")
    session.click({"name": "Cancel", "within": "A17"})
    assert site.events == ["A17"]


def test_a_row_is_hovered_to_have_its_controls_drawn(visit, site):
    draw = "this.lastChild.innerHTML = `<button onclick=record('${this.id}')>Cancel</button>`"
    rows = "".join(f'<li id={key} onmouseenter="{draw}"><b>{key}</b><span></span></li>' for key in ("A16", "A17"))
    visit(f"<ul>{rows}</ul>").click({"name": "Cancel", "within": "A17"})
    assert site.events == ["A17"]
