"""What `read`, `table` and `expect` take for text: what is drawn, and not what is covered."""

import pytest

from support.sessions import BRIEF, refused

DOT = "<span style='display:inline-block;width:9px;height:9px;border-radius:50%;background:{}'></span>"
DRAWN = {
    "a sign": ("<style>b::before{content:'−'}</style><b>7.50</b>", "−7.50"),
    "a unit": ("<style>b::after{content:attr(data-unit);margin-left:4px}</style><b data-unit=kg>12</b>", "12 kg"),
    "no ornament": ("<style>b::before{content:'▸'} b::after{content:'.';visibility:hidden}</style><b>12</b>", "12"),
    "no closed tooltip": ("<style>b::after{content:'Copy';opacity:0}</style><b>12</b>", "12"),
    "raised cents": ("€19<sup>90</sup>", "€19.90"),
    "cents moved up": ("<span>¥19</span><span style='position:relative;top:-6px'>90</span>", "¥19.90"),
    "a footnote": ("120<sup>1</sup>", "120^1"),
    "an old price": ("<del>30</del><span>24</span>", "30 24"),
    "digits that are only marked": ("12<mark>34</mark>", "1234"),
    "a cut end": ("<a title='华东区第二仓库'>华东区…</a>", "华东区第二仓库"),
    "a cut middle": ("<span title=0x12ab99cd><b>0x12...cd</b></span>", "0x12ab99cd"),
    "a title that says something else": ("<span title='Started at 9'>Running…</span>", "Running…"),
    "a tick": ("<i class='fa fa-lg fa-check' style='display:inline-block;width:9px;height:9px'></i>", "check"),
    "a coloured dot": (DOT.format("#52c41a"), "green icon"),
    "white on white": ("4<span style='color:#fff'> hidden</span>", "4"),
    "white on a neighbour": (
        "<div style='position:relative'><div style='position:absolute;inset:0;background:navy'></div>"
        "<span style='position:relative;color:#fff'>60%</span></div>",
        "60%",
    ),
    "a layer in the value": (
        "<div style='position:relative'>Sent<div style='position:absolute;inset:0;background:#fee'>Lost</div></div>",
        "Lost",
    ),
}


@pytest.mark.parametrize(("html", "text"), DRAWN.values(), ids=DRAWN)
def test_a_value_is_read_as_it_is_drawn(visit, html, text):
    page = visit(
        f"<meta charset=utf-8><table aria-label=Stock><tr><th>Part<th>Value<tr><td>Bolt<td id=it>{html}</table>"
    )
    assert page.table("Stock").output == [{"Part": "Bolt", "Value": text}]
    assert page.read({"css": "#it"}).output == text


def test_icons_with_no_name_are_told_apart_and_buttons_are_no_data(visit):
    icon = "<svg width=12 height=12><path d='{}'/></svg>"
    tick, cross = icon.format("M0 6L4 12L12 0"), icon.format("M0 0L12 12M12 0L0 12")
    rows = "".join(f"<tr><td>Bolt<td>{each}<td><button>{cross}</button>" for each in (tick, cross, tick))
    rows = visit(f"<table aria-label=Stock><tr><th>Part<th>Paid<th>Do{rows}</table>").table("Stock").output
    assert rows[0] == rows[2] != rows[1]
    assert all(row["Paid"] and not row["Do"] for row in rows)


def test_expect_and_the_view_have_what_a_style_sheet_writes(visit):
    page = visit("<style>b::before{content:'-'}</style><p>Balance <b>45</b><p>Fee $2<sup>50</sup>")
    page.expect({"text": ["Balance -45", "$2.50"], "no_text": ["Balance 45", "250"]}, timeout=BRIEF)
    assert "Balance -45\nFee $2.50" in str(page.look())


CONTENT = "<p id=it>Seat booked</p><table aria-label=Seats><tr><th>Row<th>Seat<tr><td>4<td>C</table>"
PANEL = "<div style='position:absolute;inset:0;background:#fee;{}'>Sold out</div>"
BACKDROP = "<div style='position:fixed;inset:0;background:#0006;z-index:5'><p style='margin:300px'>Signed out</div>"
COVERED = {
    "a panel": f"<div style='position:relative'>{CONTENT}{PANEL.format('')}</div>",
    "a panel below the fold that lets clicks through": (
        f"<div style='position:relative;margin-top:200vh'>{CONTENT}{PANEL.format('pointer-events:none')}</div>"
    ),
    "a panel in the same grid cell": (
        f"<div style='display:grid'><div style='grid-area:1/1'>{CONTENT}</div>"
        "<div style='grid-area:1/1;z-index:1;background:#fff'>Sold out</div></div>"
    ),
    "a backdrop": CONTENT + BACKDROP,
    "a native dialog": f"{CONTENT}<dialog id=d>Signed out</dialog><script>d.showModal()</script>",
    "a backdrop over its frame": f"<iframe srcdoc='{CONTENT}'></iframe>{BACKDROP}",
}


@pytest.mark.parametrize("html", COVERED.values(), ids=COVERED)
def test_nothing_is_read_under(visit, html):
    page = visit(html)
    with refused("covered"):
        page.read({"css": "#it"}, timeout=BRIEF)
    with refused("covered"):
        page.table("Seats", timeout=BRIEF)
    with refused("unexpected"):
        page.expect("Seat booked", timeout=BRIEF)


READABLE = {
    "as a toast above a dialog": f"{BACKDROP}<div style='position:fixed;top:0;z-index:9;pointer-events:none'>{CONTENT}</div>",
    "under a bar that scrolling frees": (
        f"<div style='margin:600px 0'>{CONTENT}</div><div style='position:fixed;inset:580px 0 0;background:#eee'></div>"
    ),
    "under a tooltip": f"{CONTENT}<div role=tooltip style='position:absolute;inset:0 70% 70% 0;background:#333'></div>",
    "under a clear layer": f"{CONTENT}<div style='position:fixed;inset:0'></div>",
    "over a background": f"{PANEL.format('')}<div style='position:relative'>{CONTENT}</div>",
    "beside a pane whose rows are scrolled away": (
        "<div style='height:9px;overflow:auto;position:relative'>"
        f"<div style='position:absolute;width:100%;height:400px;background:#eee'></div></div>{CONTENT}"
    ),
}


@pytest.mark.parametrize("html", READABLE.values(), ids=READABLE)
def test_text_is_read(visit, html):
    page = visit(html)
    assert page.read({"css": "#it"}).output == "Seat booked"
    assert page.table("Seats").output == [{"Row": "4", "Seat": "C"}]
    page.expect("Seat booked")


def test_text_under_a_panel_has_gone_but_text_behind_a_dialog_has_not(visit):
    visit(COVERED["a panel"]).expect({"no_text": "Seat booked"})
    with refused("unexpected", "behind a dialog"):
        visit(COVERED["a backdrop"]).expect({"no_text": "Seat booked"}, timeout=BRIEF)


def test_text_below_a_page_that_cannot_scroll_is_not_visible(visit):
    visit("<body style='overflow:hidden'><p style='position:absolute;top:100%'>Saved").expect({"no_text": "Saved"})
