"""What is typed and chosen becomes one step a field, and replays with other values."""

import json
from urllib.parse import parse_qs

from widgets import kits

FORM = """<h1>Intake</h1><p>Some words to click on idly.</p>
<form method=post action="/reply?to=/done">
<label>Name <input name=name></label> <label>City <input name=city></label>
<label>Password <input name=pw type=password></label> <label>Verification code <input name=otp></label>
<label>Note <textarea name=note></textarea></label>
<label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
<label><input type=checkbox name=gift> Gift</label> <label><input type=checkbox name=rush> Rush</label>
<label><input type=radio name=pay value=card checked> Card</label> <label><input type=radio name=pay value=cash> Cash</label>
<span id=host></span></form><button type=submit onclick="document.forms[0].submit()">Send</button>
<script>host.attachShadow({mode: 'closed'}).innerHTML = '<label>Badge <input onchange="record(this.value)"></label>'</script>"""


def test_keys_composition_and_corrections_fold_into_one_step_a_field(studio, site):
    site.page("<p role=status>Order 17 was saved for hunter2-Zq.</p>", "/done")

    async def chore(person):
        await person.click("text=Some words")
        await person.type("[name=name]", "Adx")
        await person.press("Backspace", "a", "Tab")
        ime = await person.page.context.new_cdp_session(person.page)
        await ime.send("Input.imeSetComposition", {"text": "nanjing", "selectionStart": 7, "selectionEnd": 7})
        await ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
        await ime.send("Input.insertText", {"text": "南京"})
        await person.type("[name=pw]", "hunter2-Zq")
        await person.type("[name=otp]", "048213")
        await person.type("[name=note]", "one\ntwo")
        await person.press("Tab", "ArrowDown", "ArrowDown")
        await person.click("text=Rush", "text=Rush", "text=Gift", "text=Cash")
        box = await person.page.locator("#host").bounding_box()
        await person.page.mouse.click(box["x"] + box["width"] - 9, box["y"] + 9)
        await person.type(None, "B-7")
        await person.click("text=Send")

    assert studio.record(site.page(FORM), chore) == [
        {"fill": "Name", "value": "{{ name }}"},
        {"fill": "City", "value": "{{ city }}"},
        {"fill": "Password", "value": "{{ password }}"},
        {"fill": "Verification code", "value": "{{ code }}"},
        {"fill": "Note", "value": "{{ note }}"},
        {"select": "Size", "value": "{{ size }}"},
        {"check": "Gift"},
        {"check": "Cash"},
        {"fill": "Badge", "value": "{{ badge }}"},
        {"click": "Send", "irreversible": True, "expect": "was saved"},
    ]
    defaults = {name: spec.get("default") for name, spec in studio.flow["inputs"].items()}
    assert list(defaults.values()) == ["Ada", "南京", None, None, "one\ntwo", "Large", "B-7"]
    assert "hunter2" not in repr(studio.saved)
    assert "048213" not in repr(studio.saved)
    assert "# Check: this step takes a code that serves once" in studio.saved.text
    studio.replay(name="Bo", city="北京", password="other-pw", code="111222", note="x", size="Medium", badge="C-9")
    sent = parse_qs([each for each in site.requests if each.method == "POST"][1].body.decode())
    assert [value for (value,) in sent.values()] == ["Bo", "北京", "other-pw", "111222", "x", "Medium", "on", "cash"]
    assert site.events[-1] == "C-9"


def test_element_plus_widgets_become_select_fill_and_check(studio, site):
    def item(label, tag, key, more="", inner=""):
        return f"<el-form-item label={label} id={key}><{tag} v-model=v.{key} {more}>{inner}</{tag}></el-form-item>"

    cities = "<el-option v-for='c in data' :value=c.value :label=c.label></el-option>"
    widgets = (
        item("City", "el-select", "city", "filterable", cities)
        + item("Stops", "el-select", "stops", "multiple", cities)
        + item("Unused", "el-select", "unused", "", cities)
        + item("Due", "el-date-picker", "due", "value-format=YYYY-MM-DD")
        + item("Urgent", "el-switch", "urgent")
    )
    page = kits.element("</el-form-item>" + widgets + "<el-form-item>", {"due": "2025-03-03"}).replace(
        "label=Field", ""
    )

    async def chore(person):
        await person.type("#city .el-select", "Osl")
        await person.click("li:text-is('Oslo'), li:has(:text-is('Oslo'))", "#stops .el-select")
        await person.click("li:has-text('Bergen')", "li:has-text('南京')")
        await person.page.mouse.click(900, 500)
        await person.pause()
        await person.click("#unused .el-select")
        await person.press("Escape")
        await person.click(
            "#due input", "[aria-label='Next Month']", "td.available:has-text('17')", ".el-switch", "text=Save"
        )

    assert studio.record(site.page(page), chore)[:4] == [
        {"select": "City", "value": "{{ city }}"},
        {"select": "Stops", "value": ["{{ stops }}", "{{ stops_2 }}"]},
        {"fill": "Due", "value": "{{ due }}"},
        {"check": "Urgent"},
    ]
    assert [spec["default"] for spec in studio.flow["inputs"].values()] == ["Oslo", "Bergen", "南京", "2025-04-17"]
    studio.replay(city="Tromsø", stops="Oslo", due="2026-01-09")
    assert json.loads(site.events[-1]) == {
        "city": "Tromsø",
        "stops": ["Oslo", "南京"],
        "due": "2026-01-09",
        "urgent": True,
    }


def test_a_hover_menu_after_a_slider_is_no_part_of_the_slider(studio, site):
    menu = "{items: [{key: 1, label: 'Archive'}], onClick: () => record('archived')}"
    around = f"h('div', null, form, h(antd.Dropdown, {{menu: {menu}}}, h('a', null, 'More')))"

    async def chore(person):
        await person.click(".ant-slider")
        await person.hover("text=More")
        await person.click("text=Archive")

    steps = studio.record(site.page(kits.antd("Slider", around=around)), chore)
    assert steps == [{"fill": "Field", "value": "{{ field }}"}, {"hover": "More"}, {"click": "Archive"}]
    assert studio.flow["inputs"] == {"field": {"default": "50"}}


@kits.on(
    antd=(kits.antd("Select", "options: data, showSearch: true"), ".ant-select", "Trom", None),
    layui=(kits.layui(f"<select name=f>{kits.options()}</select>"), ".layui-select-title", "", "dd:text('Tromsø')"),
)
def test_a_kits_drop_down_is_one_select_by_keys_or_by_clicks(studio, site, page):
    html, box, search, option = page

    async def chore(person):
        await person.type(box, search)
        await (person.click(option) if option else person.press("Enter"))
        await person.click("text=Save")

    assert studio.record(site.page(html), chore)[:-1] == [{"select": "Field", "value": "{{ field }}"}]
    assert (
        studio.flow["inputs"] == {"field": {"default": json.loads(site.events[-1])}} == {"field": {"default": "Tromsø"}}
    )
