"""Menus and drawers that no role announces, and the twins of what they hold."""

import pytest

from support.sessions import BRIEF, refused
from widgets.kits import antd, element

pytestmark = pytest.mark.shared_tab

ICON = "<a href=# aria-label=Delete onclick=\"record('row')\"><svg width=14 height=14><rect width=14 height=14 /></svg></a>"
ROWS = f"<table><tr><th><th>Number<tr><td>{ICON}<td>SO-1<tr><td>{ICON}<td>SO-2</table>"
FLOATS = "position: absolute; padding: 8px; background: white; border: 1px solid"
IN_MENU = {"name": "Delete", "within": {"role": "menu"}}


def item(attributes="", then=""):
    return f"<a href=# {attributes} style='display: block' onclick=\"record('menu'); {then}\">Delete</a>"


def menu(content, attributes=""):
    return f"""<div style='position: relative; margin-left: 300px'><button onclick='m.hidden = false'>More</button>
    <div id=m hidden {attributes} style='{FLOATS}'>{content}</div></div>"""


MENUS = {
    "one link": menu(item()),
    "a list box with a search box": menu(f"<input placeholder=Filter>{item('role=option')}", "role=listbox"),
    "a popover": f"<button popovertarget=m>More</button><div id=m popover style='inset: 32px auto auto 80px'>{item()}</div>",
    "antd": antd(
        "Dropdown",
        "menu: {items: [{key: 'menu', label: 'Delete'}], onClick: item => record(item.key)}, children: h('a', null, 'More')",
    ),
    "element": element(
        """<el-popover trigger=click><template #reference><el-button>More</el-button></template>
        <el-button link @click=pick>Delete</el-button></el-popover>""",
        script="pick() { record('menu') }",
    ),
}


@pytest.mark.parametrize("target", ["Delete", IN_MENU], ids=["by name", "within"])
@pytest.mark.parametrize("html", MENUS.values(), ids=MENUS)
def test_the_item_of_a_menu_that_was_just_opened_is_meant(visit, site, html, target):
    session = visit(html + ROWS)
    session.click("More")
    session.click(target)
    assert site.events == ["menu"]


def test_a_menu_that_nobody_opened_has_no_precedence(visit):
    with refused("ambiguous", "role: menu"):
        visit(menu(item()).replace("id=m hidden", "id=m") + ROWS).click("Delete")


def test_an_item_is_not_pressed_again_in_place_of_the_button_that_confirms_it(visit, site):
    opened = menu(item(then="sure.hidden = false")).replace("<button", "<button aria-expanded=true")
    session = visit(f"{opened}<p id=sure hidden>Sure? <button>Delete</button>")
    session.click("More")
    session.click("Delete")
    with refused("ambiguous"):
        session.click("Delete")
    assert site.events == ["menu"]


NO_MENUS = {
    "a pane of a layout": f"<div style='position: relative; height: 200px'><div style='{FLOATS}'>{item()}</div></div>",
    "a question": f"<div style='{FLOATS}'><p>Remove it?</p><button>Keep</button> <button>Delete</button></div>",
    "a toolbar": f"<div style='{FLOATS}'><button>Copy</button> <button>Delete</button></div>",
}


@pytest.mark.parametrize("html", NO_MENUS.values(), ids=NO_MENUS)
def test_other_placed_boxes_are_no_menus(visit, html):
    with refused("not_found"):
        visit(html).click(IN_MENU, timeout=BRIEF)


def test_what_is_near_an_item_is_sought_in_its_menu(visit, site):
    beside = "<a href=/other style='position: absolute; left: 240px; top: 38px'>Delete</a>"
    session = visit(menu(f"<a href=# style='display: block'>Keep</a>{item()}").replace("id=m hidden", "id=m") + beside)
    session.click({"name": "Delete", "near": "Keep"})
    assert site.events == ["menu"]


def drawer(tint):
    return f"""<style>#d {{ position: fixed; inset: 0 0 0 70%; background: white }}
    #d::before {{ content: ''; position: fixed; inset: 0; background: {tint}; z-index: -1 }}</style>
    <p>Total: 12</p><button>Save</button><div id=d><button onclick="record('drawer')">Save</button></div>"""


def test_a_drawer_may_draw_its_own_backdrop(visit, site):
    session = visit(drawer("#0004"))
    session.click("Save")
    assert site.events == ["drawer"]
    with refused("covered"):
        session.read({"contains": "Total"}, timeout=BRIEF)
    assert visit(drawer("transparent")).read({"contains": "Total"}).output == "Total: 12"


@pytest.mark.parametrize(("style", "writes"), [("", 0), (FLOATS, 1)], ids=["in a sidebar", "dropped down in one"])
def test_a_sidebar_item_leads_to_a_page_whatever_its_name(visit, site, style, writes):
    order = f"<li role=menuitem onclick=\"fetch('{site.page('')}')\">Order</li>"
    session = visit(f"<aside><ul role=menu style='{style}'>{order}</ul></aside>")
    assert len(session.click("Order").writes) == writes
