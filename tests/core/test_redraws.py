"""Pages that draw a form anew, as a framework may at any moment, in the middle of a step."""

import pytest

from support.sessions import refused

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
    assert session.read("Name").output == "Ada"


def test_a_field_is_not_filled_again_once_its_keys_have_sent_something(visit, site):
    session = visit(
        form("<input aria-label=Code oninput=\"fetch('/code', {method: 'POST'}); record('try'); redraw(9)\">")
    )
    with refused("rejected"):
        session.fill("Code", "123")
    assert site.events == ["try"]


def test_a_list_that_is_drawn_anew_as_it_opens_is_opened_again(visit):
    session = visit(
        form("""<div role=combobox aria-label=Size aria-controls=sizes id=box onclick="sizes.hidden = false">Pick</div>
        <div role=listbox id=sizes hidden onpointerover="this.hidden = this.parentNode.dataset.times == 0; redraw()"
             onclick="box.textContent = event.target.textContent; this.hidden = true"><p role=option>S<p role=option>M</div>""")
    )
    session.select("Size", "M", timeout=3600)
    assert session.read("Size").output == "M"


@pytest.mark.parametrize("terms", [{}, {"irreversible": True, "expect": "Paid"}])
def test_a_button_that_is_drawn_anew_under_the_press_gets_one_press_and_one_click(visit, site, terms):
    button = (
        "<button onmousedown=\"record('press'); redraw()\" onclick=\"record('click'); this.after('Paid')\">Pay</button>"
    )
    visit(form(f"{button}<hr>")).click("Pay", **terms)
    assert site.events == ["press", "click"]


def test_a_like_button_of_another_record_does_not_get_the_click(visit, site):
    rows = "".join(
        f"<p>{name} <button onmousedown='this.parentNode.remove()' onclick=\"record('{name}')\">Hide</button>"
        for name in ("A11", "A22")
    )
    visit(rows).click({"name": "Hide", "within": "A11"})
    assert site.events == []


@pytest.mark.parametrize("held", ["", "Bob"])
def test_a_field_can_be_filled_after_a_dialog_has_given_the_focus_back_to_it(visit, held):
    session = visit(f"""<input aria-label=Name value="{held}" onclick="window.once ||= !note.showModal()">
        <dialog id=note><p>News</p><button onclick="note.close(); note.remove()">Later</button></dialog>""")
    session.click("Name")
    session.click("Later")
    session.fill("Name", "Ada")
    assert session.read("Name").output == "Ada"
