import re

import pytest

from widgets.kits import antd, element, layui, options, select2

pytestmark = pytest.mark.shared_tab

EL_OPTIONS = "<el-option v-for='o in data' v-bind=o></el-option>"
PAGES = {
    "element_select": (element(f"<el-select v-model=v>{EL_OPTIONS}</el-select>", "Oslo"), 'combobox "Field" = "Oslo"'),
    "element_chips": (
        element(f"<el-select v-model=v multiple>{EL_OPTIONS}</el-select>", ["Oslo", "南京"]),
        'combobox "Field" = "Oslo, 南京"',
    ),
    "element_switch": (element("<el-switch v-model=v></el-switch>", True), 'switch "Field" (checked)'),
    "element_number": (element("<el-input-number v-model=v></el-input-number>", 7), 'spinbutton "Field" = "7"'),
    "element_slider": (element("<el-slider v-model=v></el-slider>", 7), 'slider "Field" = "7"'),
    "antd_select": (antd("Select", "options: data, allowClear: true", "Oslo"), 'combobox "Field" = "Oslo"'),
    "antd_chips": (
        antd("Select", "options: data, mode: 'multiple'", ["Oslo", "南京"]),
        'combobox "Field" = "Oslo, 南京"',
    ),
    "antd_switch": (antd("Switch", "checkedChildren: 'Yes'", True), 'switch "Field" (checked)'),
    "antd_date": (antd("DatePicker", "value: dayjs('2025-01-15')"), 'textbox "Field" = "2025-01-15"'),
    "layui_select": (layui(f"<select>{options(['Oslo'])}</select>"), 'combobox "Field" = "Oslo"'),
    "layui_switch": (
        layui("<input type=checkbox lay-skin=switch title='ON|OFF' checked>"),
        'checkbox "Field" (checked)',
    ),
    "select2": (select2(f"<select id=f>{options(['Oslo'])}</select>"), 'combobox "Field" = "Oslo"'),
}


@pytest.mark.parametrize(("page", "line"), PAGES.values(), ids=PAGES)
def test_a_widget_is_one_line_with_its_label_and_value(visit, page, line):
    view = re.sub(r" @\d+", "", str(visit(page).look()))
    assert view.partition('button "Save"\n')[2].strip() == line
