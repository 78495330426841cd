"""Values that must stay, and go where they were meant."""

import pytest

from support.sessions import BRIEF, refused

RANGE = """<div id=w style='position: relative; width: 420px'>Price <span style='border: 1px solid; padding: 4px'>
  <input id=a placeholder=From style='border: 0; width: 150px'> ~ <input id=b placeholder=To style='border: 0; width: 150px'></span>
  <div id=panel hidden style='position: absolute; top: 28px; left: 40px; width: 300px; height: 80px; background: #eee'>
  Both ends count <button id=ok>确定</button></div></div><button style='margin-left: 500px' onclick='record(kept)'>Search</button>
  <script>let kept = ['', '']; a.onfocus = b.onfocus = () => panel.hidden = false;
  ok.onclick = () => { kept = [a.value, b.value]; panel.hidden = true };
  onmousedown = event => { if (!w.contains(event.target)) { panel.hidden = true; [a.value, b.value] = kept } }</script>"""


@pytest.mark.parametrize("flow_confirms", [False, True])
def test_a_typed_range_is_confirmed_in_its_own_panel(visit, site, flow_confirms):
    session = visit(RANGE)
    session.fill("From", "10")
    session.fill("To", "20")
    if flow_confirms:
        session.click("确定")
    session.click("Search")
    assert site.events == ["10,20"]


@pytest.mark.parametrize(
    "html",
    [
        "<div>Notes</div><div style='height: 20px; background: #eee'></div><textarea></textarea>",
        "<div><div>Notes</div><div>Called twice</div></div><div style='border: 1px solid; padding: 9px'><textarea></textarea></div>",
        "<div><b>Notes</b><div style='height: 20px'></div></div><textarea placeholder=Reply></textarea>",
    ],
)
def test_a_caption_with_a_value_of_its_own_does_not_name_the_next_field(visit, html):
    with refused("not_found"):
        visit(html).fill("Notes", "x", timeout=BRIEF)


def test_a_caption_with_a_hint_names_a_field_in_a_frame_of_tools(visit, site):
    visit("""<div><div>Notes</div><div style='color: #888'>Seen by staff only</div></div><div style='border: 1px solid; padding: 9px'>
      <textarea placeholder='Write here' oninput='record(value)'></textarea><button>Send</button></div>""").fill(
        "Notes", "x"
    )
    assert site.events == ["x"]


LIST = """<div role=combobox aria-label=Place aria-controls=list tabindex=0 id=f onclick='list.hidden = !list.hidden'
  style='border: 1px solid; width: 200px; height: 22px'></div>"""
FOLDED = """<ul id=list role=tree hidden style='position: absolute; background: white'>
  <li role=treeitem aria-expanded=true>North<ul><li role=treeitem onclick="record('chosen')">Sales</ul>
  <li role=treeitem aria-expanded=false><i onclick="parentNode.ariaExpanded = true; south.hidden = false">▸</i>
  <span>South</span><ul id=south hidden><li role=treeitem>Sales</ul></ul>"""
VIRTUAL = """<div id=list role=listbox hidden style='position: absolute; background: white; height: 200px; width: 200px; overflow: auto'>
  <div id=rows style='height: 800px; position: relative'></div></div><script>
  (list.onscroll = () => { const top = Math.floor(list.scrollTop / 20);
    rows.innerHTML = [...Array(40).keys()].slice(top, top + 11).map(at => `<div role=option onclick="record('chosen')"
      style='position: absolute; height: 20px; top: ${at * 20}px'>${at % 30 == 2 ? 'Sales' : 'Bay ' + at}</div>`).join('') })()</script>"""


@pytest.mark.parametrize("rows", [FOLDED, VIRTUAL], ids=["folded", "virtual"])
def test_a_second_option_of_the_name_counts_though_it_is_not_drawn(visit, site, rows):
    with refused("ambiguous"):
        visit(LIST + rows).select("Place", "Sales")
    assert site.events == []
