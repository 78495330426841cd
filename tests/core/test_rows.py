"""Which of several like things a target means, and what counts as a row."""

import pytest

from support.sessions import BRIEF, refused

HIT, MISS = "onclick=\"record('hit')\"", "onclick=\"record('miss')\""
DROP, OTHER = f"<button {HIT}>Drop</button>", f"<button {MISS}>Drop</button>"
TREE = f"""<ul role=tree><li role=treeitem><span {MISS}>Stock</span><ul role=group>
    <li role=treeitem {HIT}>Stock<li role=treeitem>Moves</ul></ul>"""


def table(*rows):
    return "<table><tr><th>Part<th>Action" + "".join(f"<tr>{row}" for row in rows) + "</table>"


def pane(cells):
    return "<table cellspacing=0>" + "".join(f"<tr style='height:30px'><td>{cell}" for cell in cells) + "</table>"


CLICKS = {
    "a row by number, past a heading and a row without the button": (
        table("<td colspan=2>Metal", "<td>Bolt<td>", f"<td>Nut<td>{DROP}", f"<td>Peg<td>{OTHER}"),
        {"name": "Drop", "row": 2},
    ),
    "the last row, before a line that adds one": (
        table(f"<td>Nut<td>{OTHER}", f"<td>Nut<td>{DROP}", "<td colspan=2><a href=#>Add a line</a>"),
        {"name": "Drop", "row": "last"},
    ),
    "a row of a list": (f"<ul><li>Bolt<li>Nut {DROP}<li>Peg {OTHER}</ul>", {"name": "Drop", "row": 2}),
    "within a numbered row": (
        table(f"<td>Nut<td>{OTHER}", f"<td>Nut<td>{DROP}"),
        {"name": "Drop", "within": {"row": 2}},
    ),
    "a cell by header and row": (table(f"<td {MISS}>Nut<td>", f"<td {HIT}>Peg<td>"), {"name": "Part", "row": 2}),
    "near a control that has no text": (
        f"<p>{DROP} <input type=submit value=Sort><p style='margin-top:90px'>{OTHER}",
        {"name": "Drop", "near": "Sort"},
    ),
    "near words on a panel that covers its twin": (
        f"<p style='margin-left:60px'>{OTHER}<div style='position:fixed;inset:0 70% 0 0;background:#eee'><p>{DROP} Undo",
        {"name": "Drop", "near": "Undo"},
    ),
    "a child with its parent's name": (TREE, {"name": "Stock", "near": "Moves"}),
    "a menu's item by its neighbour": (
        f"<ul style='cursor:pointer;line-height:2'><li {MISS}>Stock<li>Setup<li {HIT}>Stock<li>Moves</ul>",
        {"name": "Stock", "near": "Moves"},
    ),
    "a text and not its tooltip": (
        f"<span {HIT}>Drop</span><div role=tooltip style='position:absolute;cursor:pointer'><span>Drop</span></div>",
        "Drop",
    ),
    "a row that takes clicks": (
        f"<table><tr {MISS} style=cursor:pointer><td>P1<td>4<tr {HIT} style=cursor:pointer><td>P2<td>4",
        "P2",
    ),
    "a row of boxes that takes clicks": (
        f"<style>p{{display:flex;cursor:pointer}} span{{width:80px}}</style><p {HIT}><span>P2</span><span>4</span><span>kg</span>",
        "P2",
    ),
    "a button before a cell of its name": (f"{DROP}<table><tr {MISS} style=cursor:pointer><td>P1<td>Drop", "Drop"),
    "columns pinned on both sides": (
        f"<div style='display:flex'>{pane(['P1', 'P2'])}{pane(['four', 'five'])}{pane([OTHER, DROP])}</div>",
        {"name": "Drop", "within": "P2"},
    ),
    "cells that hold layout tables": (
        table(
            *(
                f"<td><table><tr><td>#<td>{n}</table><td><table><tr><td>{b}</table>"
                for n, b in (("P1", OTHER), ("P2", DROP))
            )
        ),
        {"name": "Drop", "within": "P2"},
    ),
    "a row by the whole of a shortened cell": (
        table(f"<td title=Washer-10>Wash…<td>{OTHER}", f"<td title=Washer-12>Wash…<td>{DROP}"),
        {"name": "Drop", "within": "Washer-12"},
    ),
}


@pytest.mark.parametrize(("html", "target"), CLICKS.values(), ids=CLICKS)
def test_a_click_finds(visit, site, html, target):
    visit(f"<meta charset=utf-8>{html}").click(target)
    assert site.events == ["hit"]


REFUSALS = {
    "a last row without the button": (
        table(f"<td>Nut<td>{OTHER}", "<td>Peg<td>"),
        {"name": "Drop", "row": "last"},
        "not_found",
    ),
    "a row past the end": (table(f"<td>Nut<td>{OTHER}"), {"name": "Drop", "row": 2}, "not_found"),
    "a row in each of two tables": (table(f"<td>Nut<td>{OTHER}") * 2, {"name": "Drop", "row": 1}, "ambiguous"),
    "near a row without the button": (
        table(f"<td>Nut<td>{OTHER}", "<td>Peg<td>"),
        {"name": "Drop", "near": "Peg"},
        "not_found",
    ),
    "a parent and a child of one name": (TREE, "Stock", "ambiguous"),
}


@pytest.mark.parametrize(("html", "target", "reason"), REFUSALS.values(), ids=REFUSALS)
def test_a_click_is_refused_for(visit, site, html, target, reason):
    with refused(reason):
        visit(html).click(target, timeout=BRIEF)
    assert site.events == []


LINES = {
    "a table": ("<input placeholder=Qty><table><tr><th>Item<th>Qty{}</table>", "<tr><td><input><td><input class=q>"),
    "boxes under a header": (
        "<style>p{{display:flex}} p>*{{width:200px}}</style><p><b>Item</b><b>Qty</b></p><div>{}</div>",
        "<p><span><input></span><span><input class=q></span></p>",
    ),
    "cards": ("{}", "<div class=card><p><label>Item <input></label><p><label>Qty <input class=q></label></div>"),
}


@pytest.mark.parametrize(("around", "line"), LINES.values(), ids=LINES)
@pytest.mark.parametrize("count", [1, 3])
def test_the_last_line_of_like_fields_is_filled(visit, site, around, line, count):
    page = visit(
        around.format(line * count)
        + "<script>oninput = () => record([...document.querySelectorAll('.q')].map(q => q.value).join())</script>"
    )
    page.fill({"name": "Qty", "row": "last"}, "7")
    assert site.events[-1] == "," * (count - 1) + "7"


def test_a_value_above_a_field_is_not_its_header(visit):
    line = "<p style='display:grid;grid:auto/200px 200px'><span>{}</span><span>{}</span></p>"
    with refused("not_found"):
        visit(line.format("Owner", "Ada") + line.format("Age", "<input>")).fill("Ada", "7", timeout=BRIEF)


def test_a_row_is_ticked_by_its_name_but_a_state_is_not(visit, site):
    rows = f"<tr><td><input type=checkbox {MISS}><td>P1<td>4<tr><td><input type=checkbox {HIT}><td>P2<td>4</table>"
    visit(f"<table><tr><th><th>Part<th>Units{rows}").check("P2")
    with refused("not_found"):
        visit(f"<table><tr><th>Active<th>Part<th>Units{rows}").check("P2", timeout=BRIEF)
    assert site.events == ["hit"]


def virtual(name="'P' + n"):
    return f"""<div id=pane style="height:200px;overflow:auto" onscroll=draw()>
        <div id=room style="height:3000px;position:relative"></div></div><script>
        const row = n => `<div class=row style="position:absolute;top:${{n * 30}}px"><span>${{{name}}}</span>
          <button onclick="record(${{n}})">Drop</button></div>`;
        function draw() {{
          const first = Math.min(90, Math.floor(pane.scrollTop / 30));
          if (first !== window.drawn) room.innerHTML = Array.from({{length: 10}}, (_, at) => row(first + at)).join('');
          window.drawn = first;
        }}
        draw()</script>"""


def test_a_row_that_is_not_drawn_yet_is_scrolled_to(visit, site):
    page = visit(virtual())
    for target in ({"within": "P71"}, {"within": "P12"}, {"row": "last"}, {"row": 1}):
        page.click({"name": "Drop", **target})
    assert site.events == ["71", "12", "99", "0"]


def test_twins_that_are_not_drawn_yet_are_ambiguous(visit):
    with refused("ambiguous"):
        visit(virtual("'P' + n % 50")).click({"name": "Drop", "within": "P30"})


def test_a_frame_that_its_parent_builds_is_read(visit, site):
    page = visit("""<iframe id=f></iframe><script>const row = document.createElement('p');
        row.innerHTML = 'P2 <button>Drop</button>'; row.lastChild.onclick = () => record('hit');
        addEventListener('keydown', () => f.contentDocument.body.append(row))</script>""")
    page.look()
    page.press("x")
    page.click({"name": "Drop", "within": "P2"})
    assert site.events == ["hit"]


def test_the_target_itself_is_never_the_advice(visit):
    with pytest.raises(Exception, match="no field matches") as caught:
        visit("<button>Total</button>").fill("Total", "7", timeout=BRIEF)
    assert str(caught.value).count("Total") == 1


def test_the_room_of_a_header_that_another_lies_over_is_not_taken_for_rows(visit):
    head = "<thead><tr><th width=100>Order<th width=100>Total</thead>"
    rows = "".join(f"<tr><td>A{number}<td>{number}" for number in range(1, 60))
    session = visit(f"""<div><table style='position: absolute; background: white'>{head}</table>
      <table>{head.replace("<thead", "<thead style='visibility: hidden'")}{rows}</table></div>""")
    session.scroll("down")
    assert session.read({"name": "Order", "row": 1}).output == "A1"
