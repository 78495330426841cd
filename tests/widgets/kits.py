"""Pages with one widget of a real UI kit, under the label "Field", and a Save button that records its value."""

import json

import pytest

SAVE = "<button type=button onclick='record(JSON.stringify(current()))'>Save</button>"
CITIES = ["Bergen", "Oslo East", "Oslo", "Tromsø", "南京"]


def on(**pages):
    """Runs a test once for each page."""
    return pytest.mark.parametrize("page", pages.values(), ids=pages)


def assets(*paths):
    return "".join(
        f"<link rel=stylesheet href=/npm/{path}>" if path.endswith(".css") else f"<script src=/npm/{path}></script>"
        for path in paths
    )


def options(labels=CITIES, chosen=()):
    return "".join(f"<option {'selected' if label in chosen else ''}>{label}</option>" for label in labels)


def items(labels=CITIES):
    """As the Vue and React kits want them; a label with children is a pair."""
    return [
        {"value": label, "label": label}
        if isinstance(label, str)
        else {"value": label[0], "label": label[0], "children": items(label[1])}
        for label in labels
    ]


def plain(html, current, script=""):
    """`current` is a JavaScript expression for the value."""
    return f"{SAVE}<div style='margin: 20px; width: 600px'>{html}</div><script>current = () => {current}; {script}</script>"


def element(template, value=None, data=None, script="", around="{}"):
    """Element Plus. The template binds `v`, and may use `data`."""
    form = f"<el-form label-width=90px><el-form-item label=Field>{template}</el-form-item></el-form>"
    state = f"{{v: {json.dumps(value)}, data: {json.dumps(items() if data is None else data)}, shown: true}}"
    return assets(
        "element-plus/dist/index.css", "vue/dist/vue.global.prod.js", "element-plus/dist/index.full.min.js"
    ) + plain(
        f"<div id=app>{around.replace('{}', form)}</div>",
        "vm.v ?? null",
        f"vm = Vue.createApp({{data: () => ({state}), methods: {{{script}}}}}).use(ElementPlus).mount('#app')",
    )


def antd(component, props="", value=None, data=None, around="form"):
    """Ant Design. `props` is JavaScript, which may use `data`, `v`, `set` and `h`."""
    libraries = ("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js", "dayjs/dayjs.min.js")
    return assets(*libraries, "antd/dist/antd.min.js") + plain(
        "<div id=app></div>",
        "window.held ?? null",
        f"""const h = React.createElement;
        function App() {{
          const [v, set] = React.useState({json.dumps(value)} ?? undefined);
          const [data, setData] = React.useState({json.dumps(items() if data is None else data)});
          window.held = v;
          const field = h(antd.{component}, {{id: 'f', value: v, onChange: x => set(x), {props}}});
          const form = h(antd.Form, null, h(antd.Form.Item, {{label: 'Field', htmlFor: 'f'}}, field));
          return {around};
        }}
        ReactDOM.createRoot(app).render(h(App))""",
    )


def layui(html, script=""):
    row = f"<label class=layui-form-label>Field</label><div class=layui-input-block>{html}</div>"
    return assets("layui/dist/css/layui.css", "layui/dist/layui.js") + plain(
        f"<form class=layui-form><div class=layui-form-item>{row}</div></form>",
        "new FormData(document.forms[0]).get('f')",
        f"layui.use(() => {{ {script} }})",
    )


def select2(html, settings=""):
    return assets(
        "select2/dist/css/select2.min.css", "jquery/dist/jquery.min.js", "select2/dist/js/select2.min.js"
    ) + plain(f"<label for=f>Field</label> {html}", "$('#f').val()", f"$('#f').select2({{width: 400, {settings}}})")
