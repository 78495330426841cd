import pytest

from support.sessions import BRIEF, refused
from widgets.kits import antd, assets, element, layui, on, plain

pytestmark = pytest.mark.shared_tab

TYPED = "onChange: event => set(event.target.value)"


def field(attributes="", script=""):
    return plain(f"<label>Field <input id=f {attributes}></label>", "f.value", script)


@on(
    element=element("<el-input v-model=v clearable></el-input>", "old"),
    antd=antd("Input", f"{TYPED}, allowClear: true, prefix: '@'", "old"),
    layui=layui("<input name=f class=layui-input value=old>"),
    plain=field("value=old"),
)
def test_text_replaces_what_a_controlled_input_held(visit, saved, page):
    session = visit(page)
    for text in ("华东 A-17 仓库", ""):
        session.fill("Field", text)
        assert saved() == text


@on(
    element=element("<el-input v-model=v maxlength=4 show-word-limit></el-input>"),
    antd=antd("Input", "onChange: event => set(event.target.value.slice(0, 4))"),
    plain=field("maxlength=4"),
)
def test_a_cut_value_is_refused(visit, page):
    with refused("rejected", '"ABCD"'):
        visit(page).fill("Field", "ABCDEF")


@on(
    element=element("<el-input-number v-model=v :max=100 :precision=2></el-input-number>", 1),
    antd=antd("InputNumber", "max: 100, precision: 2", 1),
    layui=layui("<input name=f type=number lay-affix=number max=100 lay-precision=2 class=layui-input>"),
)
def test_a_number_may_be_padded_but_not_clamped(visit, saved, page):
    session = visit(page)
    session.fill("Field", "86.5")
    assert float(saved()) == 86.5
    with refused("rejected", "100"):
        session.fill("Field", "250")
        session.click("Save")


def test_a_mask_may_add_its_separators(visit, saved):
    mask = r"f.oninput = () => { f.value = f.value.replace(/\D/g, '').replace(/^(\d{3})(\d+)/, '($1) $2') }"
    visit(field(script=mask)).fill("Field", "5550199")
    assert saved() == "(555) 0199"


def test_every_character_is_one_key_as_on_a_us_keyboard(visit, saved):
    script = "let keys = []; f.onkeyup = ({key, code, keyCode}) => keys.push([key, code, keyCode])"
    session, text = visit(plain("<label>Field <input id=f></label>", "keys", script)), "".join(map(chr, range(32, 112)))
    session.fill("Field", text)
    keys = saved()
    assert "".join(key for key, _, _ in keys) == text
    assert [keys[at][1:] for at in (0, 1, 2, 33, 65)] == [
        ["Space", 32],
        ["Digit1", 49],
        ["Quote", 222],
        ["KeyA", 65],
        ["KeyA", 65],
    ]


def test_a_mask_that_works_in_a_timer_gets_its_turn_between_keys(visit, saved):
    script = "f.oninput = () => /(^| )\\d{4}$/.test(f.value) && setTimeout(() => { f.value += ' ' })"
    visit(field(script=script)).fill("Field", "62220212345")
    assert saved() == "6222 0212 345"


def test_each_field_gets_a_real_click(visit, saved):
    script = "let got = []; document.onclick = ({target, isTrusted}) => target.id && isTrusted && got.push(target.id)"
    session = visit(plain("<label>a <input id=a></label><p><label>b <input id=b></label>", "got.slice(0, 2)", script))
    for name in "ab":
        session.fill(name, "x")
    assert saved() == ["a", "b"]


def test_a_field_that_is_drawn_anew_after_each_key_gets_them_all(visit, saved):
    script = """oninput = ({target}) => { const copy = target.cloneNode(); target.replaceWith(copy); copy.focus();
        copy.setSelectionRange(99, 99); setTimeout(() => {}) }"""
    visit(field(script=script)).fill("Field", "Ada King")
    assert saved() == "Ada King"


def test_a_read_only_field_is_refused(visit):
    with refused("disabled", "read-only"):
        visit(field("readonly")).fill("Field", "x", timeout=BRIEF)


@on(
    element=element(
        "<el-autocomplete v-model=data :fetch-suggestions=ask @select=take></el-autocomplete>",
        data="",
        script="ask(text, done) { done(text ? [{value: 'Norland', id: 1}, {value: 'Northgate', id: 2}] : []) }, take(one) { this.v = one.id }",
    ),
    antd=antd(
        "AutoComplete",
        """value: undefined, onChange: null, options: data, onSelect: (_, option) => set(option.key),
        onSearch: () => setData([{value: 'Norland', key: 1}, {value: 'Northgate', key: 2}])""",
        data=[],
    ),
)
def test_a_suggestion_can_be_clicked_after_typing(visit, saved, page):
    session = visit(page)
    session.fill("Field", "Nor")
    session.click("Northgate")
    assert saved() == 2


@on(
    element=element("<el-slider v-model=v :step=5></el-slider>", 10),
    antd=antd("Slider", "step: 5", 10),
    native=field("type=range step=5"),
)
def test_a_slider_goes_to_a_value_on_its_scale(visit, saved, page):
    session = visit(page)
    session.fill("Field", "65")
    assert int(saved()) == 65
    with refused("rejected"):
        session.fill("Field", "140")


@on(
    antd=antd("Input.OTP", "length: 6"),
    plain=plain(
        f"<span>Field</span> <span id=f>{'<input maxlength=1 size=1>' * 6}</span>",
        "[...f.children].map(box => box.value).join('')",
    ),
)
def test_a_code_is_spread_over_its_boxes(visit, saved, page):
    session = visit(page)
    for code in ("048213", "771200"):
        session.fill("Field", code)
        assert saved() == code
    with refused("rejected"):
        session.fill("Field", "1234567")


@on(
    element=element("<el-input-tag v-model=v></el-input-tag>", ["old", "red"]),
    antd=antd("Select", "mode: 'tags'", ["old", "red"]),
)
def test_a_list_becomes_exactly_the_chips(visit, saved, page):
    visit(page).fill("Field", ["red", "green", "蓝色"])
    assert saved() == ["red", "green", "蓝色"]


@on(
    quill=assets("quill/dist/quill.snow.css", "quill/dist/quill.js")
    + plain(
        "<label>Field</label><div id=f><p>old</p><p><b>text</b></p></div>",
        "quill.getText().slice(0, -1)",
        "quill = new Quill('#f', {theme: 'snow'})",
    ),
    codemirror=assets(
        "codemirror/lib/codemirror.css", "codemirror/lib/codemirror.js", "codemirror/addon/edit/closebrackets.js"
    )
    + plain(
        "<label for=f>Field</label><textarea id=f>old\ntext</textarea>",
        "editor.getValue()",
        "editor = CodeMirror.fromTextArea(f, {lineNumbers: true, autoCloseBrackets: true})",
    ),
    framed=plain(
        "<label for=f>Field</label><textarea id=f hidden></textarea><iframe srcdoc='<body contenteditable>old'></iframe>",
        "frames[0].document.body.innerText",
    ),
    element=element("<el-input type=textarea v-model=v></el-input>", "old"),
)
def test_an_editor_takes_several_lines_as_they_are(visit, saved, page):
    text = "if (a) {\n42\n周五 18:00"
    visit(page).fill("Field", text)
    assert saved() == text


CHIPS_BESIDE_A_HIDDEN_FIELD = plain(
    """<label for=f>Field</label><textarea id=f style='position: absolute; left: -5000px'></textarea>
    <ul id=box style='display: flex; border: 1px solid; list-style: none'><li><input style='border: 0'></ul>""",
    "[...box.querySelectorAll('span')].map(chip => chip.textContent)",
    """const input = box.querySelector('input');
    input.onchange = () => {
      const chip = `<li><span>${input.value}</span> <button onclick=parentNode.remove()>✕</button>`;
      input.parentNode.insertAdjacentHTML('beforebegin', chip);
      input.value = '';
    }""",
)


def test_a_hidden_field_is_filled_through_the_chips_box_drawn_for_it(visit, saved):
    session = visit(CHIPS_BESIDE_A_HIDDEN_FIELD)
    session.fill("Field", "ada@example.test")
    assert saved() == ["ada@example.test"]
    session.fill("Field", ["bo@example.test", "cy@example.test"])
    assert saved() == ["bo@example.test", "cy@example.test"]


def test_a_list_does_not_send_the_form_of_a_field_without_chips(visit, site):
    page = """<form onsubmit="record('sent'); return false">Field
      <span style='border: 1px solid; padding: 9px'><input style='border: 0'></span><button>Go</button></form>"""
    with refused("rejected", "chip"):
        visit(page).fill("Field", ["red", "green"])
    assert site.events == []


def test_a_quantity_does_not_spill_into_the_narrow_inputs_after_it(visit, saved):
    html = f"Field <span id=f>{'<input size=2 value=0>' * 4}</span>"
    visit(plain(html, "[...f.children].map(box => box.value)")).fill("Field", "120")
    assert saved() == ["120", "0", "0", "0"]


def test_a_slider_without_keys_is_dragged(visit, saved):
    html = """Field <div id=track style='position: relative; width: 400px; height: 16px; background: silver'>
      <div id=f role=slider aria-valuemin=0 aria-valuemax=50 aria-valuenow=0
        style='position: absolute; width: 16px; height: 16px; margin-left: -8px; background: blue'></div></div>"""
    script = """onmousemove = ({buttons, x}) => {
      if (buttons) f.style.left = (f.ariaValueNow = Math.round((x - track.offsetLeft) / 8)) * 8 + 'px' }"""
    visit(plain(html, "f.ariaValueNow", script)).fill("Field", "37")
    assert saved() == "37"


def test_the_results_of_a_filter_are_not_closed_like_a_list_of_suggestions(visit, site):
    session = visit("""<label>Filter <input type=search aria-controls=found oninput='found.rows[0].hidden = true'></label>
      <table id=found><tr><td>Bergen<tr><td>Oslo</table><button onclick="record('next')">Next</button>
      <script>onclick = ({target}) => target.matches('input, button') || record('stray click');
      onkeydown = ({key}) => { if (key === 'Escape') record(key) }</script>""")
    session.fill("Filter", "Oslo")
    session.click("Next")
    assert site.events == ["next"]


@on(element=element("<el-slider v-model=v range></el-slider>", [10, 20]), antd=antd("Slider", "range: true", [10, 20]))
def test_a_slider_with_two_thumbs_takes_a_span(visit, saved, page):
    visit(page).fill("Field", ["40", "85"])
    assert saved() == [40, 85]


def bare_slider(printed):
    html = """<div>Field <div onclick='' style='position: relative; width: 200px; height: 8px; background: silver'>
      <span id=f tabindex=0 style='position: absolute; width: 16px; height: 16px; background: blue'></span></div>
      <div id=shown>3</div></div>"""
    script = f"""let level = 3; f.onkeydown = ({{key}}) => {{
      level = Math.min(10, level + (key === 'ArrowRight' ? 1 : -1));
      f.style.left = level * 20 + 'px'; shown.textContent = {printed} }}"""
    return plain(html, "level", script)


def test_a_slider_with_no_role_is_set_by_the_number_beside_it(visit, saved):
    session = visit(bare_slider("level"))
    assert 'slider "Field" @2 = "3"' in str(session.look())
    for level in (3, 7):
        session.fill("Field", str(level))
        assert saved() == level
    with refused("rejected"):
        session.fill("Field", "12")


def test_a_number_that_does_not_follow_the_thumb_is_not_its_value(visit):
    with refused("rejected"):
        visit(bare_slider("3")).fill("Field", "3")


def test_a_spinner_that_ignores_typing_is_stepped(visit, saved):
    script = """f.onkeydown = event => { event.preventDefault();
      f.value = Math.min(2, Number(f.value) + ({ArrowUp: 1, ArrowDown: -1}[event.key] ?? 0)) }"""
    session = visit(field("role=spinbutton value=0", script))
    session.fill("Field", "-3")
    assert saved() == "-3"
    with refused("rejected"):
        session.fill("Field", "5")


def test_stacked_sliders_each_have_their_own_number(visit):
    slider = """<div style='position: relative; width: 200px; height: 8px; background: silver'>
      <span tabindex=0 style='position: absolute; width: 9px; height: 9px; background: blue'></span></div><div>{}</div>"""
    view = str(visit(f"<div>{slider.format(4)}{slider.format(8)}<input></div>").look())
    assert all(line in view for line in ('slider @1 = "4"', 'slider @2 = "8"', "textbox @3"))


def test_typing_into_an_unseen_input_counts_if_the_page_draws_it(visit):
    session = visit("""<div onclick=f.focus()><b>Prompt</b> <span id=line></span><input id=f style='opacity: 0'
      onkeydown='event.preventDefault(); if (/^[a-z]$/.test(event.key)) line.append(event.key)'></div>""")
    session.click("Prompt")
    session.type("ls")
    with refused("rejected"):
        session.type("42")
