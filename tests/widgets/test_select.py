import pytest

from support.sessions import BRIEF, refused
from surefoot import StepFailed
from widgets.kits import CITIES, antd, element, items, layui, on, options, plain, select2

pytestmark = pytest.mark.shared_tab

BAYS = [f"Bay {number}" for number in range(1, 121)]
REGIONS = items([("Norway", [("West", ["Bergen", "Voss"]), ("East", ["Oslo"])]), ("Sweden", [("South", ["Lund"])])])
WITH_DISABLED = [*items(["Bergen"]), {"value": "Oslo", "label": "Oslo", "disabled": True}]
DISABLED_OPTION = "<option>Bergen</option><option disabled>Oslo</option>"


def el_select(flags="", value=None, **more):
    option = "<el-option v-for='o in data' :key=o.value v-bind=o></el-option>"
    return element(f"<el-select v-model=v {flags}>{option}</el-select>", value, **more)


def drawn(labels=CITIES, on_pick="box.textContent = event.target.textContent", style=""):
    """No roles and no input: a box, and a list at the end of the page."""
    return plain(
        "<span>Field</span> <span id=box style='display: inline-block; width: 200px; border: 1px solid; cursor: pointer'"
        " onclick='list.hidden = !list.hidden'>Choose…</span>"
        f"<div id=list hidden style='position: absolute; left: 66px; background: white; cursor: pointer; {style}'"
        f" onclick='{on_pick}; list.hidden = true'>{''.join(f'<div>{label}</div>' for label in labels)}</div>",
        "box.textContent",
    )


@on(
    element_searchable=el_select("filterable", "Bergen"),
    antd=antd("Select", "options: data", "Bergen"),
    layui_searchable=layui(f"<select name=f lay-search>{options()}</select>"),
    select2=select2(f"<select id=f>{options()}</select>"),
    native=plain(f"<label>Field <select id=f>{options()}</select></label>", "f.value"),
    drawn=drawn(),
)
def test_the_whole_name_is_chosen_and_a_missing_one_is_refused_with_what_there_is(visit, saved, page):
    session = visit(page)
    session.select("Field", "Oslo")
    assert saved() == "Oslo"
    with refused("rejected", '"Osl"', '"Bergen"', '"Oslo East"', '"南京"'):
        session.select("Field", "Osl")
    assert saved() == "Oslo"
    session.select("Field", "南京")
    assert saved() == "南京"


@on(
    element=el_select(value="Bergen", data=WITH_DISABLED),
    antd=antd("Select", "options: data", "Bergen", WITH_DISABLED),
    layui=layui(f"<select name=f>{DISABLED_OPTION}</select>"),
    select2=select2(f"<select id=f>{DISABLED_OPTION}</select>"),
    native=plain(f"<label>Field <select id=f>{DISABLED_OPTION}</select></label>", "f.value"),
)
def test_a_disabled_option_is_refused(visit, saved, page):
    session = visit(page)
    with refused("disabled", "Oslo"):
        session.select("Field", "Oslo")
    assert saved() == "Bergen"


@on(
    element=el_select("disabled", "Bergen"),
    antd=antd("Select", "options: data, disabled: true", "Bergen"),
    layui=layui(f"<select name=f disabled>{options()}</select>"),
    select2=select2(f"<select id=f disabled>{options()}</select>"),
)
def test_a_disabled_drop_down_is_refused(visit, page):
    with refused("disabled"):
        visit(page).select("Field", "Oslo", timeout=BRIEF)


@on(
    element_collapsed=el_select("multiple collapse-tags filterable", ["Oslo", "Bergen"]),
    antd=antd("Select", "options: data, mode: 'multiple'", ["Bergen", "Oslo"]),
    select2=select2(f"<select id=f multiple>{options(chosen=['Bergen', 'Oslo'])}</select>"),
    native=plain(
        f"<label>Field <select id=f multiple>{options(chosen=['Bergen', 'Oslo'])}</select></label>",
        "[...f.selectedOptions].map(one => one.value)",
    ),
)
def test_a_list_of_values_becomes_exactly_the_choice(visit, saved, page):
    session = visit(page)
    session.select("Field", ["Oslo", "Tromsø", "南京"])
    assert sorted(saved()) == ["Oslo", "Tromsø", "南京"]
    session.select("Field", "Oslo")
    assert saved() == ["Oslo"]


@on(element=el_select(value="Bergen"), antd=antd("Select", "options: data", "Bergen"))
def test_two_values_for_a_single_choice_are_refused(visit, page):
    with refused("rejected"):
        visit(page).select("Field", ["Oslo", "Tromsø"])


FETCH = f"fetch('/reply?ms=300').then(() => {items()}.filter(one => text && one.label.includes(text)))"


@on(
    element=el_select(
        "filterable remote :remote-method=ask", data=[], script=f"async ask(text) {{ this.data = await {FETCH} }}"
    ),
    antd=antd(
        "Select",
        f"options: data, showSearch: true, filterOption: false, onSearch: text => {FETCH}.then(setData)",
        data=[],
    ),
    select2=select2(
        "<select id=f></select>",
        f"""minimumInputLength: 2, ajax: {{delay: 100, transport({{data: {{term: text}}}}, done) {{
          {FETCH}.then(found => done({{results: found.map(one => ({{id: one.value, text: one.label}}))}})) }}}}""",
    ),
)
def test_options_that_load_on_typing_are_searched_for(visit, saved, page):
    visit(page).select("Field", "Oslo")
    assert saved() == "Oslo"


@on(
    element=element("<el-select-v2 v-model=v :options=data></el-select-v2>", "Bay 80", items(BAYS)),
    antd=antd("Select", "options: data", "Bay 80", items(BAYS)),
)
def test_a_virtual_list_is_scrolled_both_ways(visit, saved, page):
    session = visit(page)
    for bay in ("Bay 11", "Bay 120"):
        session.select("Field", bay)
        assert saved() == bay


@on(
    element=element("<el-cascader v-model=v :options=data></el-cascader>", data=REGIONS),
    antd=antd("Cascader", "options: data", data=REGIONS),
)
def test_a_cascade_takes_a_path(visit, saved, page):
    session = visit(page)
    session.select("Field", "Norway / West / Voss")
    assert saved() == ["Norway", "West", "Voss"]
    session.select("Field", ["Sweden", "South", "Lund"])
    assert saved() == ["Sweden", "South", "Lund"]
    with refused("rejected", '"Lund"', '"Bergen"'):
        session.select("Field", "Norway > West > Lund")
    with refused("rejected"):
        session.select("Field", "Sweden")
    assert saved() == ["Sweden", "South", "Lund"]


@on(
    element=element("<el-tree-select v-model=v :data=data></el-tree-select>", data=REGIONS),
    antd=antd("TreeSelect", "treeData: data", data=REGIONS),
)
def test_a_tree_is_unfolded_to_a_name_or_along_a_path(visit, saved, page):
    session = visit(page)
    session.select("Field", "Sweden / South / Lund")
    assert saved() == "Lund"
    session.select("Field", "Voss")
    assert saved() == "Voss"


@on(
    element=element("<el-tree-select v-model=v :data=data multiple show-checkbox></el-tree-select>", ["Lund"], REGIONS),
    antd=antd("TreeSelect", "treeData: data, treeCheckable: true", ["Lund"], REGIONS),
)
def test_a_tree_of_checkboxes_takes_several_leaves(visit, saved, page):
    visit(page).select("Field", ["Voss", "Oslo"])
    assert sorted(saved()) == ["Oslo", "Voss"]


@on(
    element=el_select(
        "multiple",
        around="<el-dialog v-model=shown title=Edit>{}<button onclick='record(vm.v)'>Done</button></el-dialog>",
    ),
    antd=antd(
        "Select",
        "options: data, mode: 'multiple'",
        around="h(antd.Drawer, {open: true, onClose: () => record('closed')}, form, h('button', {onClick: () => record(v)}, 'Done'))",
    ),
)
def test_closing_the_list_leaves_its_dialog_open(visit, site, page):
    session = visit(page)
    session.select("Field", ["Oslo", "Bergen"])
    session.click("Done")
    assert site.events == ["Oslo,Bergen"]


@on(
    element=el_select(around="<div style='height: 620px'></div>{}"),
    antd=antd("Select", "options: data", around="h('div', {style: {marginTop: 640}}, form)"),
)
def test_a_list_may_open_upward(visit, saved, page):
    visit(page).select("Field", "Oslo")
    assert saved() == "Oslo"


def test_a_drop_down_in_a_frame_is_worked_there(visit, site):
    site.page(el_select("multiple"), "/inner")
    session = visit("<iframe src=$OTHER/inner width=800 height=400 style='margin: 60px'></iframe>")
    session.select("Field", ["Oslo", "南京"])
    session.click("Save")
    assert site.events == ['["Oslo","南京"]']


def test_a_drop_down_in_a_table_is_known_by_its_column_and_row(visit, saved):
    cell = "<el-select v-model=row.city><el-option v-for='o in data' v-bind=o></el-option></el-select>"
    table = f"""<el-table :data=v><el-table-column prop=name label=Name></el-table-column>
      <el-table-column label=City v-slot={{row}}>{cell}</el-table-column></el-table>"""
    session = visit(element("", [{"name": "Ada"}, {"name": "Bo"}], around=table))
    session.select({"name": "City", "within": "Bo"}, "Oslo")
    assert saved() == [{"name": "Ada"}, {"name": "Bo", "city": "Oslo"}]


def test_a_choice_that_the_page_does_not_keep_is_refused(visit):
    with refused("rejected", "Oslo"):
        visit(drawn(on_pick="")).select("Field", "Oslo")


def test_two_options_of_one_name_are_ambiguous(visit, saved):
    with refused("ambiguous", "Oslo"):
        visit(drawn(["Oslo", "Bergen", "Oslo"])).select("Field", "Oslo")
    assert saved() == "Choose…"


def test_a_list_that_comes_in_pages_is_searched_for_a_twin(visit, saved):
    paged = """ajax: {transport({data: {term = '', page = 1}}, done) {
      const all = [...Array(45).keys()].map(id => ({id: id + 1, text: id % 40 == 1 ? 'Lee' : 'Bay ' + id}));
      const found = all.filter(one => one.text.includes(term));
      fetch('/reply').then(() => done({results: found.slice(page * 15 - 15, page * 15),
        pagination: {more: page * 15 < found.length}})) }}"""
    session = visit(select2("<select id=f></select>", paged))
    with refused("ambiguous", "Lee"):
        session.select("Field", "Lee")
    with pytest.raises(StepFailed, match="no option") as missing:
        session.select("Field", "Loading more results…")
    assert str(missing.value).count("Loading more") == 1
    session.select("Field", "Bay 3")
    assert saved() == "4"
