"""Pages that draw a form anew, as a framework may at any moment, in the middle of a step."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = [pytest.mark.shared_tab, pytest.mark.smoke]

REDRAW = """<script>
function redraw(times = 1) {
  const form = document.querySelector('form')
  if (form.dataset.times++ < times) form.replaceWith(form.cloneNode(true))
}
</script>"""


def form(html):
    return f"<form data-times=0 onsubmit='return false'>{html}</form>{REDRAW}"


def test_a_field_that_is_drawn_anew_while_it_is_typed_in_is_filled_afresh(visit):
    session = visit(form("<input aria-label=Name oninput='redraw(2)'>"))
    session.fill("Name", "Ada")
    assert not session.executor.last.seen.came_to_nothing
    assert session.read("Name").output == "Ada"


@pytest.mark.parametrize(
    "field",
    [
        "oninput=\"if (value.length == 3) { navigator.sendBeacon('/record?event=try'); value = ''; redraw(9) }\"",
        "oninput=\"record('try'); redraw(9)\"",
        "type=password oninput=\"navigator.sendBeacon('/record?event=try'); redraw(9)\"",
    ],
    ids=["typed whole", "sent something", "secret"],
)
def test_what_the_site_may_have_counted_as_a_try_is_not_typed_again(visit, site, field):
    session = visit(form(f"<input aria-label=Code {field}>"))
    with refused("rejected"):
        session.fill("Code", "7341"[: 3 if "length" in field else 4])
    site.wait_for("try")
    assert site.events == ["try"]


def test_a_request_of_the_pages_own_clock_does_not_keep_a_field_from_being_filled_afresh(visit):
    poller = "<script>setInterval(() => window.hasTyped && (window.news ||= fetch('/reply?body=news')), 5)</script>"
    # Each key outlasts the poller's interval, and its own timer makes the next key wait for both.
    slowly = "for (const end = Date.now() + 7; Date.now() < end; ); setTimeout(() => {})"
    field = f"<input aria-label=Name oninput='hasTyped = true; {slowly}; if (value.length == 8 && news) redraw()'>"
    session = visit(form(field) + poller)
    session.fill("Name", "Ada Lovelace")
    assert session.read("Name").output == "Ada Lovelace"
    session.read({"css": "form:not([data-times='0'])"})


def test_a_box_that_is_drawn_anew_unticked_is_clicked_once(visit, site):
    box = "<input type=checkbox onchange=\"navigator.sendBeacon('/record?event=try'); checked = false; redraw(9)\">"
    with refused("rejected"):
        visit(form(f"<label>{box} Agree</label>")).check("Agree")
    site.wait_for("try")
    assert site.events == ["try"]


def test_a_list_that_is_drawn_anew_as_it_opens_is_opened_again(visit):
    session = visit(
        form("""<div role=combobox aria-label=Size aria-controls=sizes id=box onclick="sizes.hidden = false">Pick</div>
        <div role=listbox id=sizes hidden onpointerover="this.hidden = this.parentNode.dataset.times == 0; redraw()"
             onclick="box.textContent = event.target.textContent; this.hidden = true"><p role=option>S<p role=option>M</div>""")
    )
    session.select("Size", "M", timeout=3600)
    assert session.read("Size").output == "M"


def test_a_button_that_is_drawn_anew_under_the_press_is_not_pressed_again(visit, site):
    button = "<button onmousedown=\"record('press'); redraw()\" onclick=\"record('click')\">Pay</button>"
    assert "before the release" in visit(form(button)).click("Pay").notes[0]
    assert site.events == ["press"]


POLLER = "<script>setInterval(() => fetch('/reply?body=news'), 10)</script>"
# A worker's requests come with no cause, as a page's own do for a moment on a busy machine.
UNHEARD = """<script>const url = `${origin}/reply?body=news`
    const worker = new Worker(URL.createObjectURL(new Blob([`onmessage = () => fetch('${url}')`])))
    onmousedown = () => { window.isDue = true; setTimeout(() => {}, 300) }
    setInterval(() => { if (window.isDue) fetch(url).then(() => worker.postMessage(0)); window.isDue = false }, 10)
    </script>"""


@pytest.mark.parametrize("poller", ["", POLLER, UNHEARD], ids=["still", "polling", "cause not heard"])
def test_a_click_that_a_redraw_takes_away_is_not_ok(visit, site, poller):
    session = visit(form("<button onmousedown=redraw() onclick=\"record('click')\">Pay</button>") + poller)
    with refused("covered", "nothing shows that it was clicked"):
        session.click("Pay")
    assert site.events == []


def test_a_button_that_answers_the_press_by_a_redraw_has_been_clicked(visit):
    session = visit(form("<button onmousedown=\"out.value = 'Added'; redraw()\">Add</button><output id=out></output>"))
    assert "Added" in session.click("Add").view


@pytest.mark.parametrize("held", ["", "Bob"])
def test_a_field_can_be_filled_after_a_dialog_has_given_the_focus_back_to_it(visit, held):
    session = visit(f"""<input aria-label=Name value="{held}" onclick="window.once ||= !note.showModal()">
        <dialog id=note><p>News</p><button onclick="note.close(); note.remove()">Later</button></dialog>""")
    session.click("Name")
    session.click("Later")
    session.fill("Name", "Ada")
    assert session.read("Name").output == "Ada"


def test_the_search_in_a_row_that_keeps_being_drawn_anew_ends(visit):
    draw = "list.innerHTML = '<tr><td>A17<td><button>Edit</button>'; requestAnimationFrame(draw)"
    session = visit(f"<table id=list></table><script>(function draw() {{ {draw} }})()</script>")
    with refused("not_found"):
        session.click({"name": "Refund", "within": "A17"}, timeout=BRIEF)
