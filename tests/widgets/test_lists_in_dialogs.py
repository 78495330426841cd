"""A drawn drop-down in a small dialog, over a page that goes on changing."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

PICKER = """<span id=label>Picker</span>
    <div id=box role=combobox tabindex=0 aria-labelledby=label aria-controls=list onclick="{}">Choose</div>
    <div id=list role=listbox hidden onclick="box.textContent = event.target.textContent; this.hidden = true">
      <p role=option>Ada<p role=option>Bob</div>
    <button onclick="record('cancel')">Cancel</button>"""


@pytest.mark.parametrize(
    "around",
    [
        "<dialog id=ask>{}</dialog><script>ask.showModal()</script>",
        "<div style='border: 1px solid'><h2>Assign</h2>{}</div>",
    ],
    ids=["dialog", "card"],
)
def test_a_small_frame_around_a_box_with_no_border_is_no_part_of_it(visit, site, around):
    session = visit(around.format(PICKER.format("list.hidden = false")))
    view = str(session.look())
    assert 'combobox "Picker"' in view
    assert 'button "Cancel"' in view
    session.select("Picker", "Bob")
    assert (session.read("Picker").output, site.events) == ("Bob", [])


def test_rows_that_change_behind_the_dialog_are_not_its_options(visit):
    redraw = "rows.innerHTML = '<li>JH-14<li>JH-15'; rows.style.top = `${box.getBoundingClientRect().bottom}px`"
    session = visit(f"""<div style="position: relative"><ul id=rows style="position: relative; margin: -8px 0"></ul></div>
        <dialog id=ask>{PICKER.format(redraw)}</dialog><script>ask.showModal()</script>""")
    with refused("rejected", "opened no list"):
        session.select("Picker", "JH-15", timeout=BRIEF)
