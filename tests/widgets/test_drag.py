import pytest

from support.sessions import refused
from widgets.kits import assets, on, plain

pytestmark = pytest.mark.shared_tab

ORDER = "[...f.children].map(item => item.textContent.at(-1)).join('')"


def sortable(settings="", style="", grip=""):
    rows = "".join(
        f"<div style='padding: 12px; border: 1px solid'>{grip}<span>Item {name}</span></div>" for name in "ABCD"
    )
    return assets("sortablejs/Sortable.min.js") + plain(
        f"<div id=f style='{style}'>{rows}</div>", ORDER, f"Sortable.create(f, {{animation: 150, {settings}}})"
    )


@on(
    native_drag=sortable(),
    by_mouse_events=sortable("forceFallback: true"),
    sideways=sortable(style="display: flex"),
    by_a_grip=sortable("handle: 'i'", grip="<i style='cursor: grab'>⠿ </i>"),
)
def test_a_dragged_item_takes_the_place_of_the_one_it_is_dropped_on(visit, saved, page):
    session = visit(page)
    for item, place, order in (("D", "A", "DABC"), ("D", "B", "ABDC"), ("A", "B", "BADC")):
        session.drag(f"Item {item}", f"Item {place}")
        assert saved() == order


def test_an_item_is_dropped_on_a_zone(visit, site):
    visit("""<p draggable=true>Invoice 17</p>
      <div style='height: 200px; border: 1px solid' ondragover='return false' ondrop="record('dropped')">Archive</div>""").drag(
        "Invoice 17", "Archive"
    )
    assert site.events == ["dropped"]


def test_a_list_that_does_not_reorder_is_refused(visit):
    with refused("rejected", "did not move"):
        visit(sortable("disabled: true")).drag("Item D", "Item A")


def test_a_card_goes_before_a_card_of_another_column_or_under_its_heading(visit, saved):
    html = """<style>section { width: 200px; float: left } section div { min-height: 200px } p { padding: 9px }</style>
      <section><h3>To do</h3><div id=e><p>Card A<p>Card B</div></section>
      <section><h3>Done</h3><div id=f><p>Card C<p>Card D</div></section>"""
    script = "for (const list of [e, f]) Sortable.create(list, {group: 'cards'})"
    session = visit(assets("sortablejs/Sortable.min.js") + plain(html, ORDER, script))
    session.drag("Card A", "Card D")
    session.drag("Card B", "Done")
    assert saved() == "CADB"


def test_a_clock_or_unseen_text_is_no_sign_of_a_drop(visit):
    session = visit("""<p>Invoice</p><h2>Archive</h2><p id=clock>9:41</p><p id=log hidden></p>
      <script>onmouseup = () => { clock.textContent = '9:42'; log.textContent = 'up' }</script>""")
    with refused("rejected"):
        session.drag("Invoice", "Archive")


def test_a_drop_that_nothing_takes_is_refused_whatever_else_changes(visit):
    session = visit("""<p draggable=true ondragstart="said.textContent = 'Moving'; fetch('/reply')">Invoice 17</p>
      <div style='height: 200px; border: 1px solid'>Archive</div><p id=said></p>""")
    with refused("rejected", "did not move"):
        session.drag("Invoice 17", "Archive")


def test_a_card_that_springs_back_from_another_column_is_refused(visit):
    html = """<style>section { width: 200px; float: left } p { padding: 9px }</style>
      <section><div id=e><p>Card A<p>Card B</div></section><section><div id=f><p>Card C<p>Card D</div></section>"""
    script = """for (const list of [e, f]) Sortable.create(list, {group: 'cards', onAdd({item}) {
      e.prepend(item); fetch('/reply'); document.body.append('Column is full') }})"""
    with refused("rejected", "did not move"):
        visit(assets("sortablejs/Sortable.min.js") + plain(html, ORDER, script)).drag("Card A", "Card D")
