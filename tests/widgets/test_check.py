import pytest

from support.sessions import BRIEF, refused
from widgets.kits import antd, element, layui, on, plain

pytestmark = pytest.mark.shared_tab

KNOB = """<style>#f { display: inline-block; width: 44px; height: 22px; border-radius: 11px; background: grey; cursor: pointer }
  #f::after { content: ''; display: block; width: 20px; height: 20px; background: white } #f.on::after { margin-left: 23px }
  </style><span>Field</span> <span id=f onclick="this.classList.toggle('on')"></span>"""


@on(
    element_switch=element("<el-switch v-model=v></el-switch>", False),
    element_checkbox=element("<el-checkbox v-model=v></el-checkbox>", False),
    antd_switch=antd("Switch", "checkedChildren: 'Yes', unCheckedChildren: 'No'", False),
    layui_switch=layui("<input type=checkbox name=f lay-skin=switch title='ON|OFF'>"),
    layui_checkbox=layui("<input type=checkbox name=f>"),
    drawn=plain(KNOB, "f.matches('.on')"),
)
def test_a_switch_or_checkbox_is_set_whatever_it_was(visit, saved, page):
    session = visit(page)
    for step, state in ((session.check, True), (session.check, True), (session.uncheck, False)):
        step("Field")
        assert bool(saved()) is state


@on(
    element=element(
        "<el-radio-group v-model=v><el-radio v-for='o in data' :value=o.value>{{o.label}}</el-radio></el-radio-group>"
    ),
    antd_buttons=antd("Radio.Group", "options: data, optionType: 'button', onChange: event => set(event.target.value)"),
    layui=layui("<input type=radio name=f value=Bergen title=Bergen><input type=radio name=f value=Oslo title=Oslo>"),
)
def test_a_radio_button_is_checked_but_never_unchecked(visit, saved, page):
    session = visit(page)
    session.check("Oslo")
    with refused("rejected", "another"):
        session.uncheck("Oslo")
    assert saved() == "Oslo"


@on(
    element=element("<el-switch v-model=v disabled></el-switch>", False),
    antd=antd("Switch", "disabled: true", False),
    layui=layui("<input type=checkbox name=f lay-skin=switch disabled>"),
)
def test_a_disabled_switch_is_refused(visit, page):
    with refused("disabled"):
        visit(page).check("Field", timeout=BRIEF)


def test_a_switch_that_springs_back_is_refused(visit):
    page = element(
        "<el-switch v-model=v @change=undo></el-switch>",
        False,
        script="async undo() { await fetch('/reply?ms=200'); this.v = false }",
    )
    with refused("rejected", "did not stay checked"):
        visit(page).check("Field")


@on(
    element=element(
        "<el-tree :data=data node-key=value show-checkbox @check='(_, all) => v = all.checkedKeys'></el-tree>"
    ),
    antd=antd(
        "Tree", "treeData: data, checkable: true, fieldNames: {title: 'label', key: 'value'}, onCheck: x => set(x)"
    ),
)
def test_a_node_of_a_tree_is_checked_by_its_name(visit, saved, page):
    visit(page).check("Oslo")
    assert saved() == ["Oslo"]


@on(
    before=plain("Mail <input type=checkbox> Field <input type=checkbox id=f> Post <input type=checkbox>", "f.checked"),
    after=plain(
        "By: <input type=checkbox> Mail <input type=checkbox id=f> Field <input type=checkbox> Post", "f.checked"
    ),
)
def test_unlabelled_checkboxes_in_a_line_have_their_words_on_one_side(visit, saved, page):
    visit(page).check("Field")
    assert saved() is True
