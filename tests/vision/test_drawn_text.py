"""Text that is drawn in a canvas, as a target and in conditions."""

import contextlib
import subprocess
import sys

import pytest

import surefoot
from support.canvases import SMALL, drawn
from support.sessions import BRIEF, headless_shell, refused
from surefoot import StepFailed
from surefoot.page.vision import fallback

ORDER_DESK = """
if (!state.user) {
  text(WORDS[0], 20, 34); field('name', 120, 20, {hint: '...'}); text(WORDS[1], 20, 74); field('secret', 120, 60, {dots: true});
  return button(WORDS[2], 120, 110, () => { record(`login ${state.name} ${state.secret}`); setTimeout(set, 200, {user: 1}); });
}
['A17', 'A170'].forEach((order, row) => {
  text(order, 20, 34 + row * 40); text(state[order] ? WORDS[4] : WORDS[3], 100, 34 + row * 40);
  button(WORDS[5], 220, 20 + row * 40, () => fetch(`/reply?ms=100&event=pay ${order}`, {method: 'POST'}).then(() => set({[order]: 1})));
});
text(WORDS[6] + (state.A17 ? '1,234.50' : '0.00'), 20, 130);
"""
FLOW = """
inputs: {{password: {{secret: true}}}}
steps:
  - open: {url}
  - fill: {0}
    value: {user}
  - fill: {1}
    value: "{{{{ password }}}}"
  - click: {2}
    expect: {{text: {3}, no_text: {4}}}
  - click: {{name: {5}, within: A17}}
    irreversible: true
    expect: {4}
  - read: {total}
    as: total
"""


@pytest.mark.parametrize(
    ("words", "user"),
    [
        (["User name", "Password", "Sign in", "Not paid", "Paid", "Pay", "Total: "], "Ada Byron"),
        (["用户名", "密码", "登 录", "未付款", "已付款", "付款", "合计："], "张三"),
    ],
)
@pytest.mark.slow
def test_a_flow_operates_an_application_that_is_only_a_canvas(site, tmp_path, words, user):
    flow = tmp_path / "flow.yaml"
    url = site.page(f"<script>WORDS = {words}</script>" + drawn(ORDER_DESK))
    flow.write_text(FLOW.format(*words, url=url, user=user, total=words[6].strip(":： ")), encoding="utf-8")
    result = surefoot.run(
        flow, {"password": "Tr0ub4dor"}, model="none", browser=headless_shell(), timeout=20, viewport=SMALL
    )
    assert (result.error, result.outputs, result.model_calls) == (None, {"total": "1,234.50"}, 0)
    assert site.events == [f"login {user} Tr0ub4dor", "pay A17"]


def test_names_match_whole_and_twins_are_refused(site, visit):
    session = visit(
        drawn("""button('Delete all', 10, 10); button('不通过', 110, 10); button('Off', 210, 10, () => {});
        ['A17', 'A18', 'A19'].forEach((order, row) => {
          text(order, 20, 74 + row * 40); text(`${row + 3}0.00`, 110, 74 + row * 40);
          if (row < 2) button('Edit', 220, 60 + row * 40, () => record(`edit ${order}`));
        })""")
    )
    assert "(opaque: its content is drawn in pixels)" in str(session.look())
    assert "drawn: A18 | 40.00 | [Edit]" in str(session.look())
    with refused("not_found", '"Delete all"'):
        session.click("Delete", timeout=BRIEF)
    with refused("not_found"):
        session.click("通过", timeout=BRIEF)
    with refused("ambiguous", '{name: "Edit", within: "A18"}'):
        session.click("Edit")
    for scope in ("within", "near"):
        with refused("not_found"):
            session.click({"name": "Edit", scope: "A19"}, timeout=BRIEF)
    with refused("rejected", "shows no effect"):
        session.click("Off")
    assert site.events == []
    session.click({"name": "Edit", "near": "A18"})
    session.click({"contains": "Delete"})
    assert site.events == ["edit A18", "Delete all"]


def test_a_clock_is_not_the_effect_of_a_click(visit):
    clock = "text('12:00:0' + new Date().getSeconds() % 10, 400, 20); state.timer ??= setInterval(paint, 200)"
    with refused("rejected", "shows no effect"):
        visit(drawn(f"button('Send', 20, 100, () => {{}}); {clock}")).click("Send")


def test_nor_is_a_clock_that_is_drawn_once_a_minute(visit):
    tick = "state.on ??= [addEventListener('click', () => setTimeout(set, 300, {late: 1}))]"
    clock = f"text(state.late ? 'Tue 10:00' : 'Tue 09:59', 300, 20); {tick}"
    with refused("rejected", "shows no effect"):
        visit(drawn(f"button('Send', 20, 100, () => {{}}); {clock}")).click("Send")


@pytest.mark.parametrize("font", ["monospace", "sans-serif"])
@pytest.mark.parametrize("code", ["PO2024", "K4OOX0", "2O904O"])
def test_an_o_is_never_read_as_a_zero(visit, font, code):
    paint = f"const g = c.getContext('2d'); g.font = '20px {font}'; g.fillText('Code: {code}', 20, 40)"
    session = visit(f"<canvas id=c width=400></canvas><script>{paint}</script>")
    with contextlib.suppress(StepFailed):
        assert session.read("Code", timeout=BRIEF).output == code


def test_a_letter_that_may_be_a_digit_is_not_read(visit):
    with refused("unexpected", "may be a digit"):
        visit(drawn("text('Code: WORD4O', 20, 40, {size: 24})")).read("Code", timeout=BRIEF)


def test_conditions_see_what_is_drawn_and_what_was(visit):
    session = visit(
        drawn("""text('Not paid', 10, 20); text('审核未通过', 150, 20); text('Faint warning', 290, 20, {colour: '#e0e0e0'});
        text('The order has not been', 10, 60); text('shipped to the buyer', 10, 78); text('Count: 7', 250, 60);
        text('No', 250, 190); text('Failed', 320, 190);
        button('Go', 10, 120, () => { set({toast: 1}); setTimeout(set, 1200, {toast: 0}); });
        if (state.toast) text('Changes saved', 150, 134)""")
    )
    session.expect({"text": ["Not paid", "未通过"], "no_text": ["Paid", "Error"], "target": "Count", "value": "7"})
    for condition in (
        "Paid",
        "通过",
        "shipped",
        {"no_text": "Faint warning"},
        {"no_text": "Failed"},
        {"target": "Go", "state": "hidden"},
    ):
        with refused("unexpected"):
            session.expect(condition, timeout=BRIEF)
    session.click("Go", expect="Changes saved")
    session.expect({"no_text": "Changes saved"})


def test_text_too_blurred_to_read_is_no_target_and_is_not_taken_for_absent(site, visit):
    session = visit(
        drawn("pen.filter = 'blur(1.6px)'; text('Payment failed', 20, 40, {size: 13}); pen.filter = 'none'")
    )
    with refused("not_found"):
        session.click("Payment failed", timeout=BRIEF)
    with refused("unexpected", "Payment failed"):
        session.expect({"no_text": "Payment failed"}, timeout=BRIEF)


def test_a_drawn_field_is_emptied_and_read_back(site, visit):
    session = visit(
        drawn("""state.city ??= 'Lisbon'; text('City', 20, 20); field('city', 20, 34); field('q', 230, 34, {hint: 'Search'});
        text('Code', 20, 104); field('code', 80, 90, {most: 4}); text('Owner', 20, 144); box(80, 130, 190, 28);
        button('Show', 300, 130, () => record(`${state.city}|${state.q}|${state.code}`))""")
    )
    session.fill("City", "Porto")
    session.fill("Search", "blue")
    session.type(" pens")
    with refused("rejected", '"2468"'):
        session.fill("Code", "246835")
    assert session.read("City").output == "Porto"
    session.click("Show")
    assert site.events == ["Porto|blue pens|2468"]
    with refused("rejected", "the rest was not typed"):
        session.fill("Owner", "Ada")


def test_what_lies_over_a_canvas_is_named_and_hides_no_part_of_a_name(site, visit):
    session = visit(
        drawn("""button('Delete all', 10, 10); button('Save', 200, 10); button('Ask', 10, 170, () => set({asks: 1}));
        if (!state.asks) return;
        pen.fillStyle = '#0008'; pen.fillRect(0, 0, W, H); box(120, 60, 200, 100); text('Really?', 140, 80); button('Save', 180, 120, () => record('sure'))""")
        + "<div role=dialog aria-label=Cookies id=d style='position: absolute; left: 76px; top: 0; width: 300px; height: 50px; background: #fff'><button onclick=d.remove() style='float: right'>OK</button></div>"
    )
    with refused("covered", 'dialog "Cookies"'):
        session.click({"name": "Save", "drawn": True}, timeout=BRIEF)
    with refused("not_found"):
        session.click({"name": "Delete", "drawn": True}, timeout=BRIEF)
    session.click("OK")
    session.click("Ask")
    with refused("covered", "drawn dialog"):
        session.click("Delete all", timeout=BRIEF)
    session.click("Save")
    assert site.events == ["sure"]


def test_a_late_element_is_not_replaced_by_a_picture_of_its_name(site, visit):
    late = "<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', `<button onclick=record('element')>Save</button>`), 3000)</script>"
    visit(drawn("button('Save', 10, 10)") + late).click("Save")
    session = visit("<a href=/>Home</a>" + drawn("button('Save', 10, 10)", 200, 60, "aria-label=Plan"))
    assert "drawn:" not in str(session.look())
    assert session.click("Save", timeout=1).seconds >= 0.9
    assert "drawn: [Save]" in str(session.look())
    assert session.read("Plan").output == "Save"
    assert site.events == ["element", "Save"]


@pytest.mark.parametrize("heading", ["", "<h1>Save</h1>"])
def test_an_element_that_comes_just_after_the_search_still_comes_first(site, visit, monkeypatch, heading):
    list_surfaces = fallback.surfaces

    async def once_the_element_has_come(window, **options):
        monkeypatch.setattr(fallback, "surfaces", list_surfaces)
        button = "<button onclick=record('element')>Save</button>"
        await window.tab.page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", button)
        return await list_surfaces(window, **options)

    session = visit(heading + drawn("button('Save', 10, 10)"))
    monkeypatch.setattr(fallback, "surfaces", once_the_element_has_come)
    session.click("Save")
    assert site.events == ["element"]


def test_the_old_legend_of_a_chart_confirms_no_action(site, visit):
    chart = drawn("text('Approved', 10, 20); if (state.more) text('Forecast', 10, 45)", 200, 60)
    session = visit(
        f"<button onclick=record('approve')>Approve</button><button onclick='set({{more: 1}})'>More</button>{chart}"
    )
    with pytest.raises(surefoot.OutcomeUnknown, match="before the step"):
        session.click("Approve", irreversible=True, expect="Approved", timeout=1)
    session.click("More", expect="Forecast")
    session.expect("Approved")
    assert site.events == ["approve"]


def test_a_canvas_is_reached_in_a_frame_below_the_fold_and_dragged_in(site, visit):
    board = drawn(
        """text('Card', 20, 30); text('Done', 300, 30); text('Tip', 20, 90);
    if (isIn(pointer, {x: 20, y: 80, w: 30, h: 20})) text('Drag the card', 120, 90);
    spots.push({x: 20, y: 20, w: 40, h: 20, drop: ([x]) => record(x > 300 ? 'done' : 'missed')})""",
        height=120,
    )
    site.page(board, "/board")
    session = visit(
        "<div style='height: 1500px'></div><iframe src=$OTHER/board width=480 height=150 style='padding: 9px'></iframe>"
    )
    session.hover("Tip", expect="Drag the card")
    session.drag("Card", "Done")
    assert site.events == ["done"]


def test_a_tall_canvas_of_layers_is_read_whole(site, visit):
    tall = drawn(
        "button('Top', 10, 10); button('Twin', 200, 10); button('Twin', 200, 1100); button('End', 10, 1100)",
        height=1150,
    )
    layer = "<canvas width=440 height=1150 style='position: absolute; left: 0; top: 0; pointer-events: none'></canvas>"
    session = visit(f"<div style='position: relative; width: 440px'>{tall}{layer}</div>")
    with refused("ambiguous"):
        session.click("Twin")
    session.click("End")
    assert site.events == ["End"]


def test_without_the_extra_the_error_names_it(site, visit, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    session = visit(drawn("button('Save', 10, 10)"))
    with refused("not_found", "the ocr extra"):
        session.click("Save", timeout=BRIEF)
    with refused("invalid", "the ocr extra"):
        session.click({"name": "Save", "drawn": True})
    with refused("unexpected", "the ocr extra"):
        session.expect({"no_text": "Save"}, timeout=BRIEF)
    visit("<a href=/>Home</a>" + drawn("", 500, 260)).expect({"no_text": "Error"})


def test_the_executor_loads_nothing_for_pictures():
    check = "import sys, surefoot.session.executor; sys.exit(bool({'PIL', 'numpy', 'onnxruntime'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
