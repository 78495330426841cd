"""Kinds of drop-down met in kits that are not installed here, each cut down to plain markup."""

import pytest

from support.sessions import refused
from widgets.kits import CITIES, on, options, plain

pytestmark = pytest.mark.shared_tab

STYLE = """<style>#box { display: inline-block; width: 300px; border: 1px solid; cursor: pointer; position: relative }
  #box > i { float: right } #list { position: absolute; left: 66px; width: 300px; background: white; cursor: pointer }
  </style>"""
BOX = "<div id=box tabindex=0><span id=shown>Choose…</span><i>▾</i></div>"
OPENS = """box.onclick = () => { list.hidden = !list.hidden };
  document.onclick = ({target}) => { if (!target.closest('#box, #list')) list.hidden = true };"""
PICKS = "list.onclick = ({target}) => { shown.textContent = target.textContent; list.hidden = true };"


def rows(labels=CITIES, attributes=""):
    return "".join(f"<div {attributes}>{label}</div>" for label in labels)


def drop_down(box=BOX, content=None, script=PICKS, current="shown.textContent", after=""):
    html = f"{STYLE}<span>Field</span> {box}<div id=list hidden>{content or rows()}</div>{after}"
    return plain(html, current, OPENS + script)


@on(
    with_no_role_or_input=drop_down(),
    with_an_input_of_no_width=drop_down(
        "<div id=box><input readonly style='width: 0; padding: 0; border: 0'><span id=shown>Choose…</span></div>"
    ),
    around_its_hidden_select=drop_down(
        f"<div id=box><select id=f hidden>{options()}</select><span id=shown>Bergen</span></div>",
        script=PICKS + "list.onmouseup = ({target}) => { f.value = target.textContent }",
    ),
)
def test_a_drawn_box_is_one_control_with_its_label_and_value(visit, saved, page):
    session = visit(page)
    session.select("Field", "Oslo")
    assert saved() == "Oslo"
    [line] = [line for line in str(session.look()).splitlines() if "Field" in line or "Oslo" in line]
    assert 'combobox "Field"' in line
    assert '= "Oslo"' in line


def test_a_question_that_follows_a_choice_is_left_unanswered(visit, site):
    question = """<div id=ask hidden style='position: absolute; left: 66px; background: white; padding: 9px'>
      <ul><li>This notifies the customer.</ul><button onclick="record('confirmed')">OK</button></div>"""
    script = PICKS + "list.onmouseup = () => { ask.hidden = false }; document.onkeydown = () => record('key')"
    session = visit(drop_down(script=script, after=question))
    session.select("Field", "Oslo")
    session.expect("This notifies the customer")
    assert site.events == []


def test_an_option_called_done_is_not_taken_for_a_button(visit, saved):
    script = "list.onclick = ({target}) => { shown.textContent = target.textContent }"
    visit(drop_down(content=rows(["Open", "Done"]), script=script)).select("Field", "Open")
    assert saved() == "Open"


TICKS = rows(attributes="role=menuitemcheckbox aria-checked=false").replace("false", "true", 1)
TOGGLES = """ticked = () => [...list.querySelectorAll('[aria-checked=true]')].map(one => one.textContent);
  list.onmouseup = ({target}) => { if (target.role) target.ariaChecked = target.ariaChecked !== 'true' };"""


@on(
    joined_by_commas=drop_down(
        BOX.replace("Choose…", "Bergen"),
        TICKS,
        TOGGLES + "list.onclick = () => { shown.textContent = ticked().join(', ') }",
        "ticked()",
    ),
    counted=drop_down(
        BOX.replace("Choose…", "1 chosen"),
        TICKS,
        TOGGLES + "list.onclick = () => { shown.textContent = ticked().length + ' chosen' }",
        "ticked()",
    ),
    applied_by_a_button=drop_down(
        BOX.replace("Choose…", "Bergen"),
        TICKS + "<button onclick=\"shown.textContent = ticked().join(', '); list.hidden = true\">Apply</button>",
        TOGGLES,
        "shown.textContent.split(', ')",
    ),
)
def test_a_box_without_chips_takes_several_values(visit, saved, page):
    session = visit(page)
    for values in (["Oslo", "南京"], ["Oslo"]):
        session.select("Field", values)
        assert saved() == values


def test_a_list_behind_a_clear_veil_is_closed_by_clicking_the_veil(visit, saved):
    script = (
        TOGGLES
        + """veil = document.createElement('div');
      veil.style = 'position: fixed; inset: 0';
      veil.onclick = () => { veil.remove(); shown.textContent = ticked().join(', ') };
      box.onmouseup = () => setTimeout(() => list.before(veil))"""
    )
    visit(drop_down(content=TICKS, script=script)).select("Field", ["Bergen", "Oslo"])
    assert saved() == "Bergen, Oslo"


def test_a_tree_without_roles_is_unfolded_by_its_turning_arrows(visit, saved):
    node = "<div><i style='transition: transform .1s'>▸</i> <span>Norway</span></div>"
    script = """list.querySelector('i').addEventListener('click', event => { event.stopPropagation(); leaf.hidden = false });"""
    content = f"{node}<div id=leaf hidden style='padding-left: 40px'>Oslo</div>"
    visit(drop_down(content=content, script=PICKS + script)).select("Field", "Oslo")
    assert saved() == "Oslo"


def test_the_icon_of_an_option_is_not_taken_for_an_arrow(visit, saved):
    session = visit(drop_down(content=rows(["<i>★</i> <span>Bergen</span>", "<i>★</i> <span>Norway</span>"])))
    for value in ("Oslo", "Norway / Oslo"):
        with refused("rejected", "no option"):
            session.select("Field", value)
    assert saved() == "Choose…"


def loading_list(total, batch=10, twin=None):
    script = f"""list.style = 'max-height: 100px; overflow: auto';
      more = () => {{ for (let i = 0, n; i < {batch} && (n = list.children.length) < {total}; i++)
        list.append(Object.assign(document.createElement('div'), {{textContent: 'Bay ' + (n == {twin or 0} ? 2 : n)}})) }};
      list.onscroll = async () => {{ if (list.scrollTop + 105 > list.scrollHeight) {{ await fetch('/reply?ms=50'); more() }} }};
      more();"""
    return drop_down(content=rows(["None"]), script=PICKS + script)


def test_a_list_that_loads_more_as_it_scrolls_is_followed(visit, saved):
    visit(loading_list(50)).select("Field", "Bay 35")
    assert saved() == "Bay 35"


@on(with_a_twin_further_down=loading_list(50, twin=45), with_no_end=loading_list("Infinity", batch=600))
def test_an_option_that_may_have_a_twin_among_those_not_loaded_is_refused(visit, saved, page):
    with refused("ambiguous", "Bay 2"):
        visit(page).select("Field", "Bay 2")
    assert saved() == "Choose…"


def test_an_option_may_be_called_loading(visit, saved):
    visit(drop_down(content=rows(["Waiting", "Loading"]))).select("Field", "Loading")
    assert saved() == "Loading"


def test_text_typed_earlier_does_not_count_as_the_choice(visit, saved):
    script = (
        "chosen = null; list.onclick = ({target}) => { chosen = box.value = target.textContent; list.hidden = true }"
    )
    visit(drop_down("<input id=box value=Oslo>", script=script, current="chosen")).select("Field", "Oslo")
    assert saved() == "Oslo"


def test_a_list_that_opens_only_by_its_arrow_is_opened_there(visit, saved):
    box = """<span id=wrap style='display: inline-block; border: 1px solid'><input id=box style='border: 0'><a
      id=arrow style='cursor: pointer'>▾</a></span>"""
    script = """box.onclick = document.onclick = null; arrow.onclick = () => { list.hidden = false };
      list.onclick = ({target}) => { box.value = target.textContent; list.hidden = true }"""
    visit(drop_down(box, script=script, current="box.value").replace("#box {", "#none {")).select("Field", "Oslo")
    assert saved() == "Oslo"


def test_an_input_with_a_datalist_takes_one_of_its_options(visit, saved):
    session = visit(plain(f"<label>Field <input id=f list=l></label><datalist id=l>{options()}</datalist>", "f.value"))
    session.select("Field", "oslo")
    with refused("rejected", '"Bergen"'):
        session.select("Field", "Osl")
    assert saved() == "Oslo"


def test_a_list_box_that_is_always_open_is_not_closed(visit, saved):
    html = f"<div role=listbox aria-label=Field aria-multiselectable=true id=f>{rows(attributes='role=option')}</div>"
    script = """f.onclick = ({target}) => { target.ariaSelected = target.ariaSelected !== 'true' };
      f.firstChild.ariaSelected = true; onkeydown = ({key}) => key == 'Escape' && f.replaceChildren()"""
    current = "[...f.querySelectorAll('[aria-selected=true]')].map(one => one.textContent)"
    visit(plain(html, current, script)).select("Field", ["Oslo", "南京"])
    assert saved() == ["Oslo", "南京"]


def test_a_list_that_hides_each_chosen_option_keeps_all_the_values(visit, saved):
    script = """list.onclick = ({target}) => {
      shown.insertAdjacentHTML('beforebegin', `<b style='background: silver'>${target.textContent}<a>✕</a></b> `);
      target.hidden = shown.hidden = true }"""
    current = "[...box.querySelectorAll('b')].map(chip => chip.firstChild.data)"
    visit(drop_down(script=script, current=current)).select("Field", ["Oslo", "Tromsø", "南京"])
    assert saved() == ["Oslo", "Tromsø", "南京"]


def test_a_list_is_picked_from_while_it_polls_and_its_late_timer_is_still_awaited(visit, site):
    opening = "box.onmousedown = () => { setInterval(() => {}, 50); setTimeout(() => record('late'), 1200) }"
    visit(drop_down(script=PICKS + opening)).select("Field", "Oslo")
    assert site.events == ["late"]
