"""What the page answers ahead, to save a round trip, must be what it would have answered when asked."""

import pytest

from support.sessions import BRIEF, refused
from surefoot.page.core.frame_context import SOLE_MATCH, FrameContext
from surefoot.page.input.pointer import FIRST_AIM

pytestmark = pytest.mark.shared_tab


def in_page(session, work):
    async def run():
        tab = session.executor.window.tab
        return await work(tab, await tab.top())

    return session.run_in_loop(run())


def test_an_answer_given_ahead_does_not_outlast_a_wait(visit):
    async def work(tab, frame):
        found = await frame.call("find", {"name": "City"}, "fill", then=[("inspect", SOLE_MATCH)] * 2)
        field = frame.element(found["matches"][0]["id"])
        before = await field.call("inspect")
        await tab.page.evaluate("city.value = 'Oslo'")
        return before["text"], (await field.call("inspect"))["text"]

    assert in_page(visit("<input id=city aria-label=City value=Bergen>"), work) == ("Bergen", "Oslo")


@pytest.mark.parametrize(
    "step", [("click", "Save"), ("fill", "City", "Oslo"), ("check", "Agree")], ids=lambda it: it[0]
)
def test_a_plain_target_is_aimed_at_in_the_round_trip_that_finds_it(visit, monkeypatch, step):
    session = visit("<input aria-label=City><input type=checkbox aria-label=Agree><button>Save</button>")
    sent, on_api = [], FrameContext._on_api

    def noting(frame, function, arguments, **options):
        sent.extend(each.get("value") for each in arguments[:1])
        return on_api(frame, function, arguments, **options)

    monkeypatch.setattr(FrameContext, "_on_api", noting)
    getattr(session, step[0])(*step[1:])
    assert not {"aim", "inspect"} & set(sent[sent.index("find") : sent.index("armClick")]), sent


def test_nothing_is_scrolled_ahead(visit):
    async def work(tab, frame):
        await frame.call("find", {"name": "Save"}, "click", then=[FIRST_AIM])
        return await tab.page.evaluate("scrollY")

    assert in_page(visit("<div style='height: 3000px'></div><button>Save</button>"), work) == 0


def test_a_script_that_a_click_loads_has_run_when_the_step_ends(visit, site):
    script = site.file("late.js", "out.value = `Loaded ${++out.dataset.count}`")
    load = f"document.head.append(Object.assign(document.createElement('script'), {{src: '{script}'}}))"
    session = visit(f'<button onclick="{load}">Load</button><output id=out data-count=0></output>')
    for count in range(1, 6):
        assert f"Loaded {count}" in session.click("Load").view


@pytest.mark.parametrize("tasks", [1, 3])
def test_a_value_that_a_framework_takes_back_some_tasks_after_the_blur_is_noticed(visit, tasks):
    session = visit(f"""<input id=city aria-label=City onblur="after({tasks})"><button>Save</button><script>
        function after(tasks) {{
          if (!tasks) return (city.value = "")
          const {{ port1, port2 }} = new MessageChannel()
          port1.onmessage = () => after(tasks - 1)
          port2.postMessage(0)
        }}</script>""")
    session.fill("City", "Bergen")
    with refused("rejected", "once it was left"):
        session.click("Save")


def test_an_error_page_that_leaving_a_field_leads_to_stops_the_next_step(visit, site):
    leave = "document.body.append('Saving'); setTimeout(() => {}, 400); location = '/missing'"
    session = visit(f'<input aria-label=City onchange="{leave}">')
    session.fill("City", "Bergen")
    with refused("navigation", "404"):
        session.hover({"css": "html"})


def test_a_page_that_hangs_as_the_pointer_enters_a_field_times_out(session, site):
    session.open(site.page('<input aria-label=City onmouseover="for (;;);">'))
    with refused("timeout"):
        session.fill("City", "Bergen", timeout=BRIEF)
