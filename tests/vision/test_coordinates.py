"""Points of a screenshot."""

import pytest
from PIL import Image

from support.canvases import drawn
from support.sessions import refused
from surefoot.vocabulary.steps import parse_step

PANEL = drawn("""slider(20, 40); text(`Ticks ${state.ticks ?? 0}`, 360, 200);
box(20, 90, 30, 30, state.colour ?? 'green'); spots.push({x: 20, y: 90, w: 30, h: 30, click: () => record('swatch')})""")
SWATCH = {"x": 43, "y": 113}


def in_page(session, script):
    page = session.executor.window.tab.page
    session.run_in_loop(page.evaluate(script))


def set_screen(session, width, ratio):
    tab = session.executor.window.tab
    metrics = {"width": width, "height": 300, "deviceScaleFactor": ratio, "mobile": False}
    session.run_in_loop(tab.send("Emulation.setDeviceMetricsOverride", **metrics))


def test_coordinates_are_stale_after_a_scroll_a_resize_a_change_or_another_page(site, visit):
    session = visit(PANEL + "<div style='height: 900px'></div>")
    for happen, why in [
        (lambda: in_page(session, "scrollTo(0, 2)"), "has scrolled"),
        (lambda: in_page(session, "set({colour: 'blue'})"), "changed at that point"),
        (lambda: set_screen(session, 560, 1), "was resized"),
        (session.reload, "another page"),
    ]:
        shot = session.screenshot().output
        happen()
        with refused("stale", why, shot.name):
            session.click(SWATCH | {"screenshot": shot})
    with refused("stale", "none of this browser's"):
        session.click(SWATCH | {"screenshot": "mine.png"})
    assert site.events == []

    shot = session.screenshot().output
    in_page(session, "set({ticks: 1})")
    session.click(SWATCH | {"screenshot": shot})
    assert site.events == ["swatch"]
    with refused("rejected", "no change"):
        session.click({"x": 300, "y": 150, "screenshot": shot})
    with refused("invalid", "outside"):
        session.click({"x": 900, "y": 150, "screenshot": shot})


def test_a_point_in_a_row_is_stale_once_the_row_holds_another_record(site, visit):
    rows = "".join(
        f"<tr><td width=400>{name}<td><button onclick=record(this.closest('tr').cells[0].innerText)>Delete</button>"
        for name in ("Ada", "Bob")
    )
    session = visit(f"<table id=t style='border-spacing: 0'>{rows}</table>")
    point = {"x": 435, "y": 20, "screenshot": session.screenshot().output}
    in_page(session, "t.rows[0].before(t.rows[1])")
    with refused("stale", "in the row"):
        session.click(point)
    session.click(point | {"screenshot": session.screenshot().output})
    assert site.events == ["Bob"]


def test_device_pixels_and_scaled_copies_land_on_the_same_place(site, session):
    set_screen(session, 520, 2)
    session.open(site.page(drawn("slider(20, 40); button('保存', 20, 100)")))
    shot = session.screenshot().output
    with Image.open(shot) as picture:
        assert picture.size == (1040, 600)
    session.drag({"x": 136, "y": 96, "screenshot": shot}, {"x": 89, "y": 24, "screenshot": shot, "width": 260})
    session.click("保存")
    assert site.events == ["level 75", "保存"]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"click": {"x": 1, "y": 2}}, '"screenshot"'),
        ({"click": {"x": 1, "y": 2, "screenshot": "a.png", "name": "Go"}}, '"name" does not go with a point'),
        ({"select": {"name": "Go", "drawn": True}, "value": "A"}, "must be an element"),
        ({"read": {"looks_like": "a total"}}, '"examine"'),
        ({"expect": {"target": {"name": "Go", "drawn": True}, "state": "checked"}}, "visible or hidden"),
    ],
)
def test_a_wrong_use_of_pixels_is_invalid(step, cause):
    with pytest.raises(ValueError, match=cause):
        parse_step(step)
