import pytest

from widgets.kits import antd, element, layui, on, plain

pytestmark = pytest.mark.shared_tab

MENU = "items: [{key: 'copy', label: 'Copy'}, {key: 'more', label: 'Export', children: [{key: 'csv', label: 'CSV'}]}]"
LAYUI_MENU = "data: [{title: 'Copy'}, {title: 'Export', child: [{title: 'CSV', id: 'csv'}]}], click: item => item.id && record(item.id)"


def antd_menu(trigger):
    return antd(
        "Dropdown",
        f"trigger: ['{trigger}'], menu: {{{MENU}, onClick: item => record(item.key)}}, children: h('a', null, 'Actions')",
    )


def layui_menu(trigger):
    return layui("<a id=f>Actions</a>", f"layui.dropdown.render({{elem: '#f', trigger: '{trigger}', {LAYUI_MENU}}})")


@on(
    element=element(
        """<el-menu mode=horizontal :ellipsis=false @select=pick><el-sub-menu index=a><template #title>Actions</template>
        <el-menu-item index=copy>Copy</el-menu-item><el-sub-menu index=b><template #title>Export</template>
        <el-menu-item index=csv>CSV</el-menu-item></el-sub-menu></el-sub-menu></el-menu>""",
        script="pick(key) { record(key) }",
    ),
    antd=antd_menu("hover"),
    layui=layui_menu("hover"),
)
def test_a_hover_menu_leads_to_its_submenu(visit, site, page):
    session = visit(page)
    session.hover("Actions")
    session.hover("Export")
    session.click("CSV")
    assert site.events == ["csv"]


@on(antd=antd_menu("contextMenu"), layui=layui_menu("contextmenu"))
def test_a_right_click_menu_leads_to_its_submenu(visit, site, page):
    session = visit(page)
    session.click("Actions", button="right")
    session.hover("Export")
    session.click("CSV")
    assert site.events == ["csv"]


@on(
    element=element(
        "<el-popconfirm title=Sure? @confirm=yes><template #reference><el-button>Delete</el-button></template></el-popconfirm>",
        script="yes() { record('deleted') }",
    ),
    antd=antd(
        "Popconfirm",
        "title: 'Sure?', okText: 'Yes', onConfirm: () => record('deleted'), children: h(antd.Button, null, 'Delete')",
    ),
)
def test_a_confirm_pop_over_is_answered(visit, site, page):
    session = visit(page)
    session.click("Delete")
    session.click("Yes")
    assert site.events == ["deleted"]


def test_a_list_that_saves_on_closing_is_closed(visit, site):
    page = plain(
        """<button id=opener aria-haspopup=true onclick='menu.hidden = false'>Labels</button>
        <div id=menu role=menu hidden style='position: absolute; background: white'>
          <div role=menuitemcheckbox aria-checked=true>bug</div><div role=menuitemcheckbox aria-checked=false>docs</div>
          <div role=menuitemcheckbox aria-checked=false>urgent</div></div>""",
        "null",
        """menu.onclick = ({target}) => { target.ariaChecked = target.ariaChecked !== 'true' };
        document.onclick = ({target}) => {
          if (menu.hidden || target.closest('#menu, #opener')) return;
          menu.hidden = true;
          record([...menu.querySelectorAll('[aria-checked=true]')].map(item => item.textContent));
        }""",
    )
    visit(page).select("Labels", ["docs", "urgent"])
    assert site.events == ["docs,urgent"]


def test_a_switch_that_shows_only_on_its_hovered_row_is_checked(visit, site):
    rows = "".join(
        f"<tr><td>{name}<td><label><input type=checkbox onchange=record('{name}')> Pin</label>"
        for name in ("Ada", "Bo")
    )
    visit(f"<style>tr:not(:hover) label {{ visibility: hidden }}</style><table>{rows}</table>").check(
        {"name": "Pin", "within": "Bo"}
    )
    assert site.events == ["Bo"]


def test_a_popup_window_writes_back_to_its_opener(visit, site, saved):
    site.page("<button onclick=\"opener.f.value = 'C-17'; window.close()\">Larkspur</button>", "/pick")
    session = visit(
        plain(
            "<label>Customer <input id=f></label><button onclick=\"window.open('/pick')\">Look up</button>", "f.value"
        )
    )
    session.click("Look up")
    session.click("Larkspur")
    assert saved() == "C-17"


def test_buttons_in_a_bar_that_sets_the_hand_cursor_go_by_their_own_names(visit, saved):
    html = "<div style='cursor: pointer'><span onclick='v = 1'>Reply</span> <span onclick='v = 2'>Forward</span></div>"
    visit(plain(html, "window.v")).click("Forward")
    assert saved() == 2
