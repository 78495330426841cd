"""What a model is shown, and what it may do with pixels."""

import base64
import io
import re

import pytest
from PIL import Image

import surefoot
from mcp import Client
from support.benches import benches
from support.canvases import SMALL, drawn
from support.providers import FORMATS, Provider, Status
from support.sessions import headless_shell
from support.tasks import done, turn
from surefoot.authoring.saving import save_flow
from surefoot.mcp.dispatcher import Dispatcher
from surefoot.mcp.server import serving
from surefoot.pixels.reading import read
from surefoot.policy.policy import Policy
from surefoot.vocabulary.settings import Settings

SECRET = "Kx7mQ2pLw9Zr"
CHART = "<h1>Report</h1><section aria-label=Sales><button>Zoom</button> Key " + SECRET + "<br>{}</section>"
DESK = drawn("""slider(20, 190); text(state.said ?? 'Ready', 250, 190);
['A17', 'A18'].forEach((order, row) => {
  text(order, 20, 34 + row * 40); button('Open', 100, 20 + row * 40, () => { record(`open ${order}`); set({said: `Opened ${order}`}); });
  button('Delete', 220, 20 + row * 40, () => { record(`delete ${order}`); set({said: 'Order removed'}); });
})""")


def words_in(png):
    return " ".join(label.text for label in read(Image.open(io.BytesIO(png)).convert("RGB")).labels)


def mark_on(words):
    return lambda asked: {"matches": "one", "mark": int(re.search(rf"(\d+): {words}", asked.text)[1])}


@pytest.mark.parametrize("name", FORMATS)
def test_a_question_goes_with_a_cropped_marked_picture_that_shows_no_secret(site, new_session, name):
    canvas = drawn(f"text('Revenue', 20, 20); text('{SECRET}', 20, 60)", height=100)
    with Provider(name) as provider, new_session(secrets=[SECRET], **provider.settings) as session:
        provider.script({"answer": "rising"})
        session.open(site.page(CHART.format(canvas).replace(f"Key {SECRET}", f"<b>{SECRET}</b>")))
        assert session.examine("Which way?", within="Sales", options=["rising", "falling"]).output == "rising"
        kept = session.screenshot().output.read_bytes()
    ((picture,), text) = provider.asked[0].pictures, provider.asked[0].text
    assert Image.open(io.BytesIO(picture)).height < 140
    assert '1: button "Zoom"' in text
    assert 'drawn "Revenue"' in text
    for shown in (words_in(picture), words_in(kept), text):
        assert "Revenue" in shown
        assert not re.search("(?i)kx7|pLw", shown)


@pytest.mark.slow
def test_a_flow_finds_a_described_thing_and_no_other_step_sends_a_picture(site, tmp_path):
    flow = tmp_path / "flow.yaml"
    flow.write_text(f"""steps:
  - open: {site.page(drawn("slider(20, 40)", height=80))}
  - decide: Is it a slider?
    options: [yes, no]
  - drag: {{looks_like: the slider's handle}}
    to: {{looks_like: three quarters along the track}}
  - click: {{looks_like: a red dot}}
""")
    assert "needs a model" in surefoot.run(flow, model="none").error.message
    with Provider() as provider:
        off_picture, on_track = {"matches": "one", "x": 900, "y": 9}, {"matches": "one", "x": 170, "y": 40}
        provider.script({"choice": "yes"}, mark_on("a drawn shape"), off_picture, on_track, {"matches": "several"})
        result = surefoot.run(flow, browser=headless_shell(), viewport=SMALL, timeout=20, **provider.settings)
    assert (result.error.reason, result.error.step, result.model_calls) == ("ambiguous", 4, 5)
    assert site.events == ["level 75"]
    assert [len(asked.pictures) for asked in provider.asked] == [0, 1, 1, 1, 1]


def test_a_captcha_is_neither_read_nor_shown_nor_clicked(site, new_session):
    code = drawn("text('7KQ4', 20, 20)", width=100, height=40)
    with Provider() as provider, benches(new_session) as new_bench:
        bench = new_bench(settings=provider.settings)
        bench.do({"open": site.page(f"<label>验证码 <input></label>{code}")})
        assert "a CAPTCHA, for a person" in bench.look()
        glimpse = bench.finish(bench.guarded.screenshot())
        assert "7KQ4" not in words_in(glimpse.picture.png)
        point = {"x": 250, "y": 25, "screenshot": glimpse.path.name}
        for step in (
            {"read": {"drawn": True}},
            {"read": {"css": "canvas"}},
            {"examine": "What is it?"},
            {"click": point},
        ):
            assert bench.refusal(step).reason == "needs_person"
        bench.do({"open": site.page(drawn("text('Enter the CAPTCHA', 20, 20); text('7KQ4', 20, 60)"))})
        assert "7KQ4" not in bench.look()
        assert bench.refusal({"expect": {"no_text": "7KQ4"}, "timeout": 0.3}).reason == "unexpected"
        assert bench.refusal({"examine": "What is it?"}).reason == "needs_person"
    assert provider.asked == []


def test_a_drawn_button_needs_approval_however_it_is_aimed_at_and_is_saved_in_words(site, new_session, tmp_path):
    with benches(new_session) as new_bench:
        bench = new_bench(answers=False)
        bench.do({"open": site.page(DESK)})
        shot = bench.finish(bench.guarded.screenshot()).path.name
        for target in ({"name": "Delete", "within": "A18"}, {"x": 232, "y": 82, "screenshot": shot}, {"css": "canvas"}):
            assert bench.refusal({"click": target, "expect": "Order removed"}).reason == "blocked"
        assert all('drawn "Delete" in the row "A18"' in question for question in bench.questions[:2])
        bench.do({"click": {"x": 150, "y": 82, "screenshot": shot}})
        assert bench.refusal({"press": "Enter", "expect": "Order removed"}).reason == "blocked"
        assert bench.refusal({"type": "d", "expect": "Order removed"}).reason == "blocked"
        shot = bench.finish(bench.guarded.screenshot()).path.name
        on_delete = {"x": 270, "y": 42, "screenshot": shot}
        assert bench.refusal({"fill": on_delete, "value": "x", "expect": "Order removed"}).reason == "blocked"
        assert site.events == ["open A18"]
        saved = save_flow(bench.guarded.trail, tmp_path / "open.yaml")
        assert "{name: Open, within: A18, drawn: true}" in saved.text

        shot = bench.finish(bench.guarded.screenshot()).path.name
        bench.do({"drag": {"x": 68, "y": 198, "screenshot": shot}, "to": {"x": 178, "y": 198, "screenshot": shot}})
        with pytest.raises(surefoot.Invalid, match="no words"):
            save_flow(bench.guarded.trail, tmp_path / "drag.yaml")


def test_the_agent_gets_a_picture_only_when_it_asks_for_one(site, new_session):
    look = turn({"look": {"picture": True}})
    with Provider() as provider, new_session(**provider.settings) as session:
        click = turn({"click": {"x": 150, "y": 42, "screenshot": "look-2.png"}})
        provider.script(look, Status(400, "image input is not supported"), look, click, done("Opened A17"))
        session.do("Open order A17", url=site.page(DESK))
    assert site.events == ["open A17"]
    assert "drawn: A17 | [Open] | [Delete]" in provider.asked[0].text
    assert [len(asked.pictures) for asked in provider.asked] == [0, 1, 0, 1, 0]


@pytest.mark.anyio
async def test_an_mcp_client_points_in_a_cropped_screenshot(site, tmp_path):
    settings = Settings.load(browser=headless_shell(), viewport=SMALL, timeout=20)
    async with serving(Dispatcher(settings, Policy(), tmp_path)) as server, Client(server) as client:
        await client.call_tool("act", {"steps": [{"open": site.page("<h1>Desk</h1>" + DESK)}]})
        image, caption = (await client.call_tool("screenshot", {"within": {"css": "canvas"}, "marks": True})).content
        assert Image.open(io.BytesIO(base64.b64decode(image.data))).size == (440, 220)
        x, y = map(int, re.search(r'drawn "Open" at (\d+), (\d+)', caption.text).groups())
        step = {"click": {"x": x, "y": y, "screenshot": "look-1.png"}}
        assert "+ drawn: Opened A17" in (await client.call_tool("act", {"steps": [step]})).content[0].text
        assert "stale" in (await client.call_tool("act", {"steps": ["reload", step]})).content[0].text
    assert site.events == ["open A17"]
