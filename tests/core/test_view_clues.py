"""What the view says of things that have no role or no words."""

import re

import pytest

pytestmark = pytest.mark.shared_tab
FIELD = "<label>Seed <input id=f oninput='m.hidden=false'></label>"
MENU = "position:absolute;left:40px;width:170px;background:#fff;border:1px solid"


def body(view):
    return [re.sub(r"@\d+", "@", line) for line in str(view).splitlines() if not re.match("(url|title): ", line)]


def ref_after(view, words):
    return re.search(re.escape(words) + r"[^@\n]*(@\d+)", str(view))[1]


@pytest.mark.parametrize(
    "page",
    [
        f"<div>{FIELD}</div><div id=m hidden style='{MENU}'><div>Barley</div><div><b>Ba</b>sil</div></div>",
        f"<div>{FIELD}</div><div id=m hidden style='{MENU}'><ul><li>Barley<li>Basil</ul></div>",
        "<label for=f>Seed</label><div style='position:relative'><input id=f style='width:100%' oninput='m.hidden=false'>"
        f"<div id=m hidden style='{MENU};top:100%;left:0'><div>Barley</div><div>Basil</div></div></div>",
    ],
)
def test_suggestions_with_no_role_have_refs(visit, site, page):
    session = visit(
        page
        + "<script>document.onclick = (e) => m.contains(e.target) && record(e.target.closest('li, div').innerText)</script>"
    )
    view = session.fill("Seed", "Ba").view
    session.click(ref_after(view, 'clickable "Basil"'))
    assert site.events == ["Basil"]


def test_an_error_under_a_field_is_no_suggestion(visit):
    session = visit(f"<div>{FIELD}</div><div id=m hidden style='position:absolute;left:40px'>Too short</div>")
    assert "+ Too short" in session.fill("Seed", "Ba").view


def test_rows_say_that_they_take_clicks_and_how_they_stand_out(visit, site):
    row = "<tr style='cursor:pointer;{}' class='{}' onclick='record(this.cells[0].innerText)'><td>{}<td>{}"
    session = visit(
        "<table><thead><tr><th>From<th>Paid</thead>"
        + row.format(
            "", "message unread", "Ann", "<i class='fa fa-check' style='display:block;width:12px;height:12px'></i>"
        )
        + row.format("font-weight:bold", "", "Bob", "")
        + row.format("", "row--selected", "Cy", "")
        + row.format("", "not-selected inactive hover:active", "Di", "")
    )
    view = session.look()
    assert body(view)[2:] == [
        ' |Ann|icon "check"| row @ (unread)',
        " |Bob|| row @ (bold)",
        " |Cy|| row @ (selected)",
        " |Di|| row @",
    ]
    session.click(ref_after(view, "|Bob|"))
    assert site.events == ["Bob"]


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr style='cursor:pointer' onclick='record(1)'><td id=c>Ann<td>5</table>",
        "<div style='cursor:pointer' onclick='record(1)'><div id=c>Ann</div><div>5</div></div>",
    ],
)
def test_the_ref_of_a_row_or_card_does_not_pass_to_the_next_record(visit, site, page):
    session = visit(page + "<button onclick='c.innerText=\"Bob\"'>Next</button>")
    ref = re.search(r"(row|clickable) (@\d+)", str(session.look()))[2]
    session.click("Next")
    with pytest.raises(Exception, match="stale"):
        session.click(ref, timeout=0.2)
    assert site.events == []


def test_colours_icons_slots_and_shapes(visit, site):
    box = "display:inline-block;width:20px;height:20px"
    session = visit(
        f"<p>Pick <span style='{box};background:olive'></span></p>"
        f"<p><button style='{box};background:#1e90ff'></button></p>"
        f"<p><span class=trash onclick=1 style=\"{box};background:url('data:image/gif;base64,')\"></span></p>"
        "<table><tr><td>9:00<td id=s style='width:80px;height:20px'></table>"
        "<svg width=100 height=80><circle cx=30 cy=20 r=10 fill=red onclick='record(1)'/><path d='M5 50H95' stroke=blue /></svg>"
        "<svg width=100 height=80><path d='M0 0L90 70L0 70z'/></svg>"
        "<script>s.addEventListener('mousedown', () => {})</script>"
    )
    view = session.look()
    assert body(view) == [
        'Pick colour "olive"',
        'button colour "blue #1e90ff" @',
        'clickable icon "trash" @',
        "table @",
        " |9:00|clickable @|",
        "drawing @ (100x80)",
        " circle @ (red, 20x20 at 30,20)",
        " line @ (blue, 90x0 at 50,50)",
    ]
    session.click(ref_after(view, "circle"))
    assert site.events == ["1"]


def test_a_chart_of_many_shapes_stays_short(visit):
    bars = "".join(
        f"<rect x={n * 3} width=2 height=50 onclick=1 /><line x1={n} x2={n} y2=9 stroke=red />" for n in range(100)
    )
    lines = body(visit(f"<svg width=300 height=80>{bars}</svg>").look())
    assert (len(lines), lines[-1]) == (42, " (160 more shapes; look within the drawing)")


def test_a_query_that_matches_nothing_says_so(visit):
    session = visit("<p>Open orders 订单</p>")
    assert body(session.look(query="Invoices orders 发票"))[0] == '(nothing here matches "Invoices", "发票")'
    assert body(session.look(query="ORDERS 订单")) == ["Open orders 订单"]


def test_a_canvas_that_is_redrawn_is_a_change_and_a_repeated_picture_is_known(visit):
    session = visit(
        "<canvas id=c width=600></canvas><button>Idle</button><button onclick=\"const g = c.getContext('2d');"
        '(window.on = !window.on) ? g.fillRect(9, 9, 2, 2) : g.clearRect(0, 0, 99, 99)">Toggle</button>'
    )
    first = session.look().data.without_refs()
    assert not session.click("Idle").changed
    assert session.click("Toggle").view == "+ (the canvas now shows picture 2)"
    assert session.click("Toggle").changed
    assert session.look().data.without_refs() == first


def test_a_result_quotes_a_toast_that_came_and_went(visit):
    session = visit(
        "<button onclick=\"s.innerText='Dues booked'; setTimeout(() => s.innerText='', 500)\">Book</button><div id=s></div>"
    )
    assert session.click("Book").messages == ("Dues booked",)
