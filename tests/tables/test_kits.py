"""The tables of real UI kits."""

import json

import pytest

from support.sessions import refused

pytestmark = pytest.mark.shared_tab

ELEMENT = """<link rel=stylesheet href=/npm/element-plus/dist/index.css>
<script src=/npm/vue/dist/vue.global.prod.js></script><script src=/npm/element-plus/dist/index.full.min.js></script>"""
ANTD = """<script src=/npm/react/umd/react.production.min.js></script>
<script src=/npm/react-dom/umd/react-dom.production.min.js></script>
<script src=/npm/dayjs/dayjs.min.js></script><script src=/npm/antd/dist/antd.min.js></script>"""
LAYUI = "<link rel=stylesheet href=/npm/layui/dist/css/layui.css><script src=/npm/layui/dist/layui.js></script>"
DATATABLES = """<script src=/npm/jquery/dist/jquery.min.js></script>
<script src=/npm/datatables.net/js/dataTables.min.js></script>"""
AG_GRID = "<script src=/npm/ag-grid-community/dist/ag-grid-community.min.js></script>"


def stock(count, width=3, run=1):
    """Rows come in runs of identical ones."""
    return [{f"C{column}": f"{row // run}-{column}" for column in range(width)} for row in range(count)]


def page_of(kit, rows, script, markup=""):
    return f"""{kit}<h2>Stock</h2><div id=app style="width: 600px">{markup}</div><script>
        const rows = {json.dumps(rows)}, names = {json.dumps(list((rows or stock(1))[0]))};
        const keyed = rows.map((row, key) => ({{...row, key, id: key}}));
        {script}</script>"""


def element(rows, markup):
    data = """{rows: keyed, names, page: 1, columns: names.map((key, at) =>
        ({key, dataKey: key, title: key, width: 250, fixed: at == 0 ? 'left' : at == 3 ? 'right' : undefined}))}"""
    script = f"Vue.createApp({{data: () => ({data}), methods: {{record}}}}).use(ElementPlus).mount(app)"
    return page_of(ELEMENT, rows, script, markup)


def antd(rows, props, extra=""):
    columns = f"[...names.map((key, at) => ({{title: key, dataIndex: key, width: 250, fixed: !at}})), {extra}]"
    table = f"React.createElement(antd.Table, {{dataSource: keyed, columns: {columns}, {props}}})"
    return page_of(ANTD, rows, f"ReactDOM.createRoot(app).render({table})")


def layui(rows, options, extra=""):
    columns = f"[...names.map((field, at) => ({{field, title: field, width: 250, fixed: at ? '' : 'left'}})), {extra}]"
    script = f"layui.table.render({{elem: '#grid', data: rows, cols: [{columns}], {options}}})"
    return page_of(LAYUI, rows, script, "<table id=grid></table>")


def datatables(rows, options):
    script = f"new DataTable('#grid', {{data: rows, columns: names.map(data => ({{data, title: data}})), {options}}})"
    return page_of(DATATABLES, rows, script, "<table id=grid></table>")


def ag_grid(rows, options="", extra=""):
    columns = f"[...names.map((field, at) => ({{field, headerName: field, pinned: !at}})), {extra}]"
    script = f"app.style.height = '400px'; agGrid.createGrid(app, {{rowData: rows, columnDefs: {columns}, {options}}})"
    return page_of(AG_GRID, rows, script)


ELEMENT_COLUMNS = """<el-table-column type=selection></el-table-column>
    <el-table-column v-for="(name, at) in names" :prop=name :label=name width=250 :fixed=!at></el-table-column>"""
PAGED = {
    "element": lambda rows: element(
        rows,
        f"""<el-table :data="rows.slice(page * 10 - 10, page * 10)" height=300 show-summary>{ELEMENT_COLUMNS}</el-table>
        <el-pagination v-model:current-page=page :total=rows.length layout="total, sizes, prev, pager, next, jumper">
        </el-pagination>""",
    ),
    "antd": lambda rows: antd(rows, "rowSelection: {}, scroll: {x: 800, y: 240}"),
    "layui": lambda rows: layui(rows, "page: true, height: 300"),
    "datatables": lambda rows: datatables(rows, "order: [], scrollY: 150"),
    "ag-grid": lambda rows: ag_grid(rows, "pagination: true, paginationPageSize: 20"),
}
VIRTUAL = {
    "element": lambda rows: element(
        rows, "<el-table-v2 :columns=columns :data=rows :width=600 :height=400 fixed></el-table-v2>"
    ),
    "antd": lambda rows: antd(rows, "virtual: true, pagination: false, scroll: {x: 1000, y: 400}"),
    "ag-grid": ag_grid,
}


@pytest.mark.parametrize("kit", PAGED)
def test_a_paged_table_with_a_fixed_header_and_column_is_read_whole(visit, kit):
    assert visit(PAGED[kit](stock(25))).table("Stock", next="auto").output == stock(25)


@pytest.mark.parametrize("kit", PAGED)
def test_an_empty_table_gives_no_rows(visit, kit):
    assert visit(PAGED[kit]([])).table("Stock", next="auto").output == []


@pytest.mark.parametrize("kit", VIRTUAL)
def test_a_virtual_grid_with_fixed_columns_and_identical_rows_is_read_whole(visit, kit):
    rows = stock(90, width=4, run=25)
    assert visit(VIRTUAL[kit](rows)).table("Stock").output == rows


def test_a_grid_that_draws_only_the_columns_in_view_is_read_across(visit):
    rows = stock(14, width=10)
    assert visit(ag_grid(rows)).table("Stock").output == rows


def test_grouped_headers_filters_and_pinned_totals_of_a_grid_are_not_data(visit):
    group = "{headerName: 'Both', children: [{field: 'C0', headerName: 'A'}, {field: 'C1', headerName: 'B'}]}"
    options = "pinnedBottomRowData: [{C0: 'Total'}], defaultColDef: {width: 130, filter: true, floatingFilter: true}"
    rows = visit(ag_grid(stock(40, width=2), options, group)).table("Stock", footer=True).output
    assert rows[:-1] == [row | {"Both / A": row["C0"], "Both / B": row["C1"]} for row in stock(40, width=2)]
    assert rows[-1]["C0"] == "Total"


ACTIONS = {
    "element": lambda rows: element(
        rows,
        f"""<el-table :data=rows>{ELEMENT_COLUMNS}<el-table-column fixed=right v-slot="{{row}}">
        <button @click="record(row.C0)">Ship</button></el-table-column></el-table>""",
    ),
    "antd": lambda rows: antd(
        rows,
        "scroll: {x: 900}",
        "{fixed: 'right', render: (_, row) => React.createElement('button', {onClick: () => record(row.C0)}, 'Ship')}",
    ),
    "layui": lambda rows: layui(
        rows,
        "",
        """{fixed: 'right', width: 90, templet: row => `<button onclick="record('${row.C0}')">Ship</button>`}""",
    ),
    "ag-grid": lambda rows: ag_grid(
        rows,
        "",
        """{pinned: 'right', cellRenderer: ({data}) => `<button onclick="record('${data.C0}')">Ship</button>`}""",
    ),
}


@pytest.mark.parametrize("kit", ACTIONS)
def test_an_action_in_a_fixed_column_is_found_within_its_row(visit, site, kit):
    page = visit(ACTIONS[kit](stock(5)))
    page.click({"name": "Ship", "within": "3-0"})
    page.click({"name": "Ship", "within": "1-1"})
    assert site.events == ["3-0", "1-0"]


@pytest.mark.parametrize("kit", PAGED)
def test_a_pager_asks_for_a_next_only_if_it_has_more_pages(visit, kit):
    assert visit(PAGED[kit](stock(4))).table("Stock").output == stock(4)
    with refused("unexpected", "next: auto"):
        visit(PAGED[kit](stock(25))).table("Stock")


@pytest.mark.parametrize("kit", ACTIONS)
def test_an_action_in_a_fixed_column_is_found_by_its_rows_number(visit, site, kit):
    page = visit(ACTIONS[kit](stock(5)))
    page.click({"name": "Ship", "row": 2})
    page.click({"name": "Ship", "row": "last"})
    assert site.events == ["1-0", "4-0"]


@pytest.mark.parametrize("kit", VIRTUAL)
def test_a_row_of_a_virtual_grid_is_scrolled_to(visit, kit):
    page = visit(VIRTUAL[kit](stock(60, width=4)))
    assert page.read({"name": "41-1", "within": "41-0"}).output == "41-1"
    assert [page.read({"name": "C1", "row": row}).output for row in ("last", 2)] == ["59-1", "1-1"]
