"""Fields that are called, read and edited by what a person sees of them."""

import pytest

from support.sessions import BRIEF, refused


def drop_down(shown, options, chosen="option.innerHTML", attributes="role=listbox"):
    return f"""<style>mark {{ margin-right: 6px }}</style>
      <div role=combobox aria-label=Store aria-controls=list tabindex=0 id=f onclick='list.hidden = !list.hidden'
      style='border: 1px solid; width: 240px; height: 22px; position: relative'>{shown}</div>
      <div id=list {attributes} hidden style='position: absolute; background: white'>{options}</div>
      <script>list.onclick = event => {{ const option = event.target.closest('[role]');
        f.innerHTML = {chosen}; list.hidden = true; record(option.textContent) }}</script>"""


def test_a_badge_or_a_live_region_is_no_part_of_a_value(visit, site):
    options = "<div role=option><mark>华东</mark>上海</div><div role=option><mark>华北</mark>北京</div>"
    said = "<span aria-live=polite style='position: absolute; inset: 0; z-index: -1'>2 results</span>"
    session = visit(drop_down("<mark>华东</mark>上海" + said, options))
    assert session.read("Store").output == "上海"
    session.select("Store", "北京")
    assert site.events == ["华北北京"]


def test_a_box_may_show_the_path_to_its_choice_but_not_another_leaf(visit):
    tree = """<div role=treeitem aria-expanded=true>North<div role=group style='margin-left: 20px'>
      <div role=treeitem>Hull</div><div role=treeitem>York</div></div></div>"""
    session = visit(drop_down("", tree, "'North > York'", "role=tree"))
    session.select("Store", "York")
    with refused("rejected", "North > York"):
        session.select("Store", "Hull")


def test_a_field_is_called_by_the_unit_after_it_or_by_what_it_shows(visit, site):
    choices = "onchange='record(id + value)'><option>0<option>5</select>"
    session = visit(f"""<p>Length <select id=h {choices} Hours <select id=m {choices} Minutes
      <p>Days <input oninput="record('days')"> Weeks <input oninput="record('weeks')">
      <p>时长 <input oninput="record('小时')"> 小时 <input oninput="record('分钟')"> 分钟
      <p><select aria-label=Filter onchange='record(value)'><option value=0>All depots<option>Hull</select>""")
    session.select("Hours", "5")
    session.select("Minutes", "5")
    session.fill("Weeks", "1")
    session.fill("分钟", "1")
    session.select("All depots", "Hull")
    assert site.events == ["h5", "m5", "weeks", "分钟", "Hull"]


def test_the_words_of_a_drawn_drop_down_are_no_caption_of_the_next_field(visit, site):
    session = visit("""<div style='display: flex'><div style='border: 1px solid; cursor: pointer' onclick='list.hidden = false'>
      <span id=f>Pick a bay</span> <span>▾</span></div><input oninput="record('typed')"></div>
      <ul id=list hidden style='position: absolute; margin: 0; cursor: pointer'
      onclick='record(f.textContent = event.target.textContent); hidden = true'><li>East<li>West</ul>""")
    session.select("Pick a bay", "West")
    assert site.events == ["West"]


def test_the_label_of_a_hidden_input_names_the_editor_beside_it_and_no_other_field(visit, site):
    session = visit("""<label for=a>Summary</label><p>Shown first<p>in the report<p>and the mail
      <div><input type=hidden id=a><div contenteditable oninput='record(textContent)' style='border: 1px solid'></div></div>
      <label for=b>Owner</label><div><input type=hidden id=b><p>Ada</p><input placeholder=Reply></div>""")
    session.fill("Summary", "x")
    with refused("not_found"):
        session.fill("Owner", "x", timeout=BRIEF)
    assert site.events == ["x"]


def test_a_picker_that_shows_only_its_caption_is_read_from_the_list_below_it(visit, site):
    session = visit("""<div><div role=combobox tabindex=0 aria-controls=list onclick='list.hidden = false' onblur='save()'>Reviewers</div>
      <p id=below>Ana Li</p></div><div id=list role=listbox hidden style='position: absolute; top: 30px; background: white'
      onmousedown='return false'><div role=option>Ana</div><div role=option>Ana Li</div><div role=option>Bo</div></div>
      <script>const chosen = new Set(['Ana Li']);
      list.onclick = ({target: {textContent: name}}) => chosen.delete(name) || name == 'Bo' || chosen.add(name);
      function save() { list.hidden = true; record(below.textContent = [...chosen].join(', ')) }</script>""")
    session.select("Reviewers", "Ana")
    assert site.events == ["Ana"]
    with refused("rejected", "lists"):
        session.select("Reviewers", ["Ana", "Bo"])


def test_a_list_box_takes_several_choices_with_control_held(visit, site):
    session = visit("""<ul id=f role=listbox aria-multiselectable=true aria-label=Bays>
      <li role=option aria-selected=true>A<li role=option>B<li role=option>C</ul><script>f.onclick = ({target, ctrlKey}) => {
      const was = target.ariaSelected == 'true'; if (!ctrlKey) for (const one of f.children) one.ariaSelected = false;
      target.ariaSelected = !was }</script><button onclick="record([...f.children].map(one => one.ariaSelected))">Go</button>""")
    session.select("Bays", ["B", "C"])
    session.click("Go")
    assert site.events == ["false,true,true"]


def test_a_click_holds_its_modifiers_and_lets_them_go(visit, site):
    site.page("There", "second")
    session = visit("""<button onclick='record([event.shiftKey, event.ctrlKey, held])'>Row</button><a href=/second>Open</a>
      <script>let held = 0; onkeydown = () => held++; onkeyup = () => held--</script>""")
    session.click("Row", modifiers=["shift", "Control"])
    session.click("Row")
    assert site.events == ["true,true,2", "false,false,0"]
    assert session.click("Open", modifiers="Control").url == f"{site.url}/second"


def test_a_date_is_typed_in_the_format_of_the_placeholder(visit, site):
    session = visit(
        "<label>Due <input id=f placeholder=dd/mm/yyyy></label><button onclick='record(f.value)'>Go</button>"
    )
    session.fill("Due", "2026-03-04")
    session.click("Go")
    assert site.events == ["04/03/2026"]


def test_an_editor_may_take_its_keys_through_an_edit_context(visit, site):
    session = visit("""<div id=f role=textbox aria-label=Query tabindex=0 style='border: 1px solid'>old</div><script>
      const text = f.editContext = new EditContext({text: 'old'});
      f.onkeydown = event => event.ctrlKey && event.key == 'a' && (text.updateSelection(0, text.text.length), false) || undefined;
      text.ontextupdate = () => f.textContent = text.text</script><button onclick='record(text.text)'>Go</button>""")
    session.fill("Query", "select 仓库")
    session.click("Go")
    assert site.events == ["select 仓库"]


# The editor is one input that is laid over the cell, stays when it is left, and takes only numbers.
SHEET = """<table role=grid><tr><th>Item<th>Count<th>Unit<tr><td>Bolt<td tabindex=-1>10<td>box<tr><td>Nut<td tabindex=-1>10<td>bag</table>
  <input id=f hidden style='position: absolute; width: 50px'><script>let cell;
  function edit({target}) { if (target.cellIndex != 1) return; const {left, top} = (cell = target).getBoundingClientRect();
    Object.assign(f, {hidden: false, value: cell.textContent}); Object.assign(f.style, {left: left + 'px', top: top + 'px'}); f.focus() }
  ondblclick = edit;
  onkeydown = event => { if (event.key == 'F2') edit(event);
    if (event.key == 'Enter' && !f.hidden) { f.hidden = true;
      if (!isNaN(f.value)) record(cell.parentNode.cells[0].textContent + (cell.textContent = f.value)) } }</script>"""


@pytest.mark.parametrize("presses_enter", [False, True])
def test_a_cell_becomes_a_field_and_is_read_back_as_a_cell(visit, site, presses_enter):
    session = visit(SHEET)
    for item, count in (("Nut", "8"), ("Bolt", "many")):
        session.fill({"name": "Count", "within": item}, count)
        if presses_enter:
            session.press("Enter")
    with refused("rejected", 'holds "10"'):
        session.click("Bolt")
    assert site.events == ["Nut8"]


def test_a_cell_that_does_not_open_is_refused_and_a_selected_one_takes_typing(visit, site):
    session = visit(SHEET)
    with refused("disabled", "does not become a field"):
        session.fill({"name": "Unit", "within": "Nut"}, "kg")
    session.click({"name": "10", "within": "Bolt"})
    session.type("12")
    session.press("Enter")
    assert site.events == ["Bolt12"]


def test_a_prompt_with_a_text_cursor_is_filled_through_the_field_that_it_becomes(visit, site):
    session = visit("""<div id=spot><p tabindex=0 role=button style='cursor: text' onfocus='edit(spot)'>Write a note</p></div>
      <div id=other><p style='cursor: text' onclick='edit(other)'>Add a title</p></div>
      <button onclick="record('pressed')">Reply</button>
      <script>edit = place => setTimeout(() => { place.innerHTML = '<p contenteditable role=document></p>';
        place.firstChild.focus(); place.firstChild.onblur = () => record(place.textContent) })</script>""")
    session.fill("Write a note", "Dock 4")
    session.fill("Add a title", "Closed")
    with refused("not_found"):
        session.fill("Reply", "Yes", timeout=BRIEF)
    assert site.events == ["Dock 4", "Closed"]


def test_a_date_goes_through_the_browsers_calendar_where_a_text_field_has_that_as_its_icon(visit):
    session = visit("""<label for=f>Due</label> <span style='position: relative'><input id=f><input type=date tabindex=-1
      style='position: absolute; right: 0; width: 20px; opacity: 0'
      onchange="f.value = value.replace(/(.*)-(.*)-(.*)/, '$2/$3/$1')"></span>""")
    session.fill("Due", "2026-11-03")
    assert session.read("Due").output == "11/03/2026"


def test_inputs_with_clear_borders_are_the_ends_of_one_range(visit):
    end = "<input style='border: 0; border-bottom: 2px solid transparent; background: none'>"
    session = visit(f"Period <span style='display: inline-block; border: 1px solid'>{end}{end}</span>")
    session.fill("Period", ["2024-01-01", "2024-10-31"])
    assert session.read("Period (end)").output == "2024-10-31"


def test_the_cell_that_shows_a_dialogs_value_is_not_taken_for_its_field(visit, site):
    session = visit("""<dialog open id=d style='top: 200px'><label>Qty <input id=f></label>
      <button onclick="row.innerHTML = `<td tabindex=0>${f.value} u`; d.remove()">Back</button></dialog>
      <table><tr><th>Qty<tr id=row></table><button onclick="record('saved')">Save</button>""")
    session.fill("Qty", "250")
    session.click("Back")
    session.click("Save", irreversible=True)
    assert site.events == ["saved"]


def test_a_field_goes_by_its_label_without_the_word_for_a_star(visit, site):
    session = visit("""<label>Email <small>(required)</small><input onchange='record(value)'></label>
      <label>备注（选填）<input onchange='record(value)'></label> <label>Price (net) <input></label>""")
    session.fill("Email", "a")
    session.fill("备注", "b")
    with refused("not_found"):
        session.fill("Price", "1", timeout=BRIEF)
    assert site.events == ["a", "b"]


def test_a_cell_is_edited_by_its_pencil_and_by_no_other_icon(visit, site):
    session = visit("""<table><tr><th>Order<th>Amount
      <tr><td>A17<td><span id=v>5</span> <button aria-label=Edit onclick='p.hidden = false; f.focus()'>✎</button>
      <tr><td>A18<td>6 <button aria-label=Delete onclick="record('deleted')">✕</button></table>
      <div id=p hidden style='position: absolute; top: 60px; left: 60px; background: white'><input id=f>
      <button onclick='v.textContent = f.value; p.hidden = true'>OK</button></div>""")
    session.fill({"name": "Amount", "within": "A17"}, "7")
    session.click("OK")
    assert session.read({"name": "Amount", "within": "A17"}).output.startswith("7")
    with refused("not_found"):
        session.fill({"name": "Amount", "within": "A18"}, "7", timeout=BRIEF)
    assert site.events == []


def test_a_label_names_the_tree_beside_it(visit, site):
    def field(name):
        leaf = f"<li><input type=checkbox onchange=\"record('{name}')\"> <span>Hull</span>"
        return (
            f"<div style='display: flex'><label>{name}</label><ul style='border: 1px solid'><li>North{leaf}</ul></div>"
        )

    visit(field("Reads") + field("Writes")).check({"name": "Hull", "within": "Writes"})
    assert site.events == ["Writes"]


def test_chips_are_made_in_a_box_that_is_itself_the_combobox(visit):
    session = visit("""<div role=combobox aria-label=Tags style='border: 1px solid; width: 400px'><input style='border: 0'
      onkeydown="if (event.key == 'Enter') { insertAdjacentHTML('beforebegin', `<mark>${value}<i>×</i></mark>`); value = '' }"
      ></div>""")
    session.fill("Tags", ["red", "green"])
    assert session.read("Tags").output == "red, green"


def test_a_cascade_that_unfolds_under_the_pointer_is_not_clicked_on_the_way(visit, site):
    levels = """<div role=option aria-haspopup=true onmouseenter='next.hidden = false'>North</div>
      <div id=next hidden style='position: absolute; left: 100%; top: 0'><div role=option>York</div></div>"""
    visit(drop_down("", levels, "option.textContent")).select("Store", "North / York")
    assert site.events == ["York"]
