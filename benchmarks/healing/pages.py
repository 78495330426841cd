"""Real pages, and the steps that the benchmark takes on them."""

import contextlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import requests

from widgets.kits import assets

DJANGO = Path(__file__).parents[2] / "tests/django_admin/project/serve.py"
# For each page, the selector, the verb, and the English and Chinese names of some of its controls.
ADMIN = {
    "login/": [
        ("#id_username", "fill", "Username", "用户名"),
        ("#id_password", "fill", "Password", "密码"),
        ("[type=submit]", "click", "Log in", "登录"),
    ],
    "shop/order/": [
        ("#changelist-search [type=submit]", "click", "Search", "搜索"),
        (".object-tools .addlink", "click", "Add order", "增加 订单"),
        (".export_link", "click", "Export", "导出"),
        ("#logout-form button", "click", "Log out", None),
        ("#user-tools a[href*=password]", "click", "Change password", "修改密码"),
        (".breadcrumbs a", "click", "Home", "首页"),
    ],
    "shop/order/1/change/": [
        ("#id_number", "fill", "Number", "订单号"),
        ("#id_status", "select", "Status", "状态"),
        ("#id_total", "fill", "Total", "金额"),
        ("#id_due", "fill", "Due", None),
        ("#id_note", "fill", "Note", "备注"),
        ("[name=_save]", "click", "Save", "保存"),
        ("[name=_continue]", "click", "Save and continue editing", "保存并继续编辑"),
        (".historylink", "click", "History", "历史"),
    ],
    "shop/customer/1/change/": [("#id_name", "fill", "Name", "名称"), ("#id_email", "fill", "Email", "邮箱")],
    "shop/order/export/": [
        ("#id_format", "select", "Format", "格式"),
        ("#content [type=submit]", "click", "Submit", "提交"),
    ],
}
CHOICES = {"Status": "Paid", "状态": "已付款", "Format": "csv", "格式": "csv"}


class Subject(NamedTuple):
    path: str
    html: str
    selector: str
    step: dict

    @property
    def name(self):
        return next(iter(self.step.values()))


def _step(verb, name):
    return {verb: name} | ({} if verb == "click" else {"value": CHOICES.get(name, "42")})


def _admin(stack, language):
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    command = [sys.executable, DJANGO, "0", language, Path(folder, "db")]
    server = stack.enter_context(
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    )
    stack.callback(server.kill)
    url, *_, password = server.stdout.readline().split()
    client = stack.enter_context(requests.Session())
    for path, controls in ADMIN.items():
        html = client.get(f"{url}/admin/{path}").text
        if path == "login/":
            login = {"username": "clerk", "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            client.post(f"{url}/admin/login/?next=/admin/", login)
        html = re.sub(r'(href|src)="/(static|admin/jsi18n)/', rf'\1="{url}/\2/', html).replace(
            f"{url}/admin/jsi18n/", "/i18n.js"
        )
        for selector, verb, *names in controls:
            if name := names[language != "en-us"]:
                yield Subject(f"/{language}/{path}", html, selector, _step(verb, name))


def _element(fields, buttons):
    items = "".join(
        f"<el-form-item label='{name}'><el-input class=f{at} v-model='v[{at}]'></el-input></el-form-item>"
        for at, name in enumerate(fields)
    )
    bar = "".join(f"<el-button class=b{at}>{name}</el-button>" for at, name in enumerate(buttons))
    libraries = ("element-plus/dist/index.css", "vue/dist/vue.global.prod.js", "element-plus/dist/index.full.min.js")
    return f"""{assets(*libraries)}
        <h1>员工</h1><div id=app><el-form inline>{items}<el-form-item>{bar}</el-form-item></el-form></div>
        <script>Vue.createApp({{data: () => ({{v: []}})}}).use(ElementPlus).mount('#app')</script>"""


def _antd(fields, buttons):
    libraries = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js", "dayjs/dayjs.min.js")
    return f"""{assets(*libraries, "antd/dist/antd.min.js")}<h1>Staff</h1><div id=app></div><script>
        const h = React.createElement;
        const fields = {fields}.map((label, at) =>
          h(antd.Form.Item, {{label, name: 'n' + at, className: 'f' + at}}, h(antd.Input)));
        const buttons = {buttons}.map((name, at) => h(antd.Button, {{className: 'b' + at}}, name));
        ReactDOM.flushSync(() => ReactDOM.createRoot(app).render(
          h(antd.Form, {{layout: 'inline'}}, ...fields, h(antd.Space, null, ...buttons))))
        </script>"""


def _kits():
    for page, fields, buttons in (
        (_element, ["关键字", "手机号", "部门", "开始日期"], ["查询", "重置", "新建", "刷新"]),
        (_antd, ["Keyword", "Phone", "Department", "Start date"], ["Query", "Reset", "New", "Refresh"]),
    ):
        path, html = f"/{page.__name__}", f"<!doctype html><meta charset=utf-8>{page(fields, buttons)}"
        yield from (Subject(path, html, f".f{at} input", _step("fill", name)) for at, name in enumerate(fields))
        yield from (Subject(path, html, f".b{at}", _step("click", name)) for at, name in enumerate(buttons))


@contextlib.contextmanager
def subjects():
    """Django's own server keeps serving their styles and scripts."""
    with contextlib.ExitStack() as stack:
        yield [*_admin(stack, "en-us"), *_admin(stack, "zh-hans"), *_kits()]
