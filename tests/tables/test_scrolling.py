"""Virtual grids, endless lists and rows that come late."""

import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab


def virtual(count, text="'P' + n", on_scroll="draw()", height="30"):
    """A grid that draws only the rows in view, in elements that it reuses. `text` and `height` are for row `n`."""
    return f"""<style>[role=row] {{ display: flex; width: 100% }} [role=row] > * {{ width: 90px }}</style>
        <div role=grid aria-label=Stock style="width: 300px">
        <div role=row><b role=columnheader>Part</b><b role=columnheader>Units</b></div>
        <div id=pane style="height: 240px; overflow: auto"><div id=room style="position: relative"></div></div></div>
        <script>
        const tops = [0];
        for (let n = 0; n < {count}; n++) tops.push(tops[n] + ({height}));
        room.style.height = tops.at(-1) + 'px';
        room.innerHTML = '<div role=row><i role=cell></i><i role=cell>4</i></div>'.repeat(10);
        function draw(text = n => {text}) {{
          const first = Math.min(tops.findLastIndex(top => top <= pane.scrollTop), {count} - 10);
          for (let n = first; n < first + 10; n++) {{
            const row = room.children[n % 10];
            row.style = `position: absolute; top: ${{tops[n]}}px; height: ${{tops[n + 1] - tops[n]}}px`;
            if (text) row.firstChild.textContent = text(n);
          }}
        }}
        let timer;
        pane.onscroll = () => {{ {on_scroll} }};
        draw()</script>"""


def parts(page, **options):
    return [row["Part"] for row in page.table("Stock", **options).output]


def numbered(count):
    return [f"P{number}" for number in range(count)]


def test_a_virtual_grid_is_read_whole_from_wherever_it_stands_and_is_left_there(visit):
    page = visit(virtual(200, height="30 + n % 3 * 9") + "<script>pane.scrollTop = 3000</script>")
    assert parts(page) == numbered(200)
    assert "P80" in str(page.look())


def test_runs_of_identical_rows_keep_their_length(visit):
    assert parts(visit(virtual(100, "'P' + Math.floor(n / 35)"))) == ["P0"] * 35 + ["P1"] * 35 + ["P2"] * 30


def test_a_limit_stops_the_scrolling(visit):
    assert parts(visit(virtual(100_000)), limit=25) == numbered(25)


@pytest.mark.parametrize("meanwhile", ["", "draw(null)", "draw(n => 'row ' + n)"], ids=["late", "stale", "stand-in"])
def test_rows_are_read_only_once_they_are_filled_in(visit, meanwhile):
    page = visit(virtual(40, on_scroll=f"{meanwhile}; clearTimeout(timer); timer = setTimeout(draw, 60)"))
    assert parts(page) == numbered(40)


def test_a_grid_that_stops_drawing_is_refused(visit):
    with refused("timeout", "after row"):
        parts(visit(virtual(100, on_scroll="if (pane.scrollTop < 500) draw()")), timeout=1)


def test_a_grid_whose_rows_shift_as_it_scrolls_is_refused(visit):
    with refused("unexpected", "cannot be read whole"):
        parts(visit(virtual(100, "'P' + (pane.scrollTop > 500 ? n + 50 : n)")), timeout=1)


def endless(address="/reply?ms=30"):
    return f"""<h2>Stock</h2><table><thead><tr><th>Part<th>Units<tbody id=rows></table>
        <p id=end>More below</p><p style="height: 900px">Imprint</p><script>
        function add() {{
          for (let left = 40; left--; ) rows.insertRow().innerHTML = `<td>P${{rows.rows.length - 1}}<td>4`;
        }}
        add();
        new IntersectionObserver(async ([{{isIntersecting}}]) => {{
          if (isIntersecting && rows.rows.length < 160 && (await fetch('{address}')).ok) add();
        }}).observe(end)</script>"""


def test_an_endless_list_is_scrolled_until_it_stops_growing(visit):
    assert parts(visit(endless())) == numbered(160)


def test_an_endless_list_whose_request_fails_or_hangs_is_refused(visit):
    with refused("navigation", "503"):
        parts(visit(endless("/reply?status=503")))
    with refused("timeout", "did not load"):
        parts(visit(endless("/reply?ms=60000")), timeout=1)


def test_a_cell_that_keeps_changing_does_not_upset_a_long_table(visit):
    rows = "".join(f"<tr><td>P{number}<td class=age>0" for number in range(80))
    tick = "setInterval(() => document.querySelectorAll('.age').forEach(age => age.textContent++), 10)"
    assert parts(visit(f"<h2>Stock</h2><table><tr><th>Part<th>Age{rows}</table><script>{tick}</script>")) == numbered(
        80
    )


def loading(marks="", rows=""):
    return f"<h2>Stock</h2><table {marks}><thead><tr><th>Part<th>Units<tbody id=rows>{rows}</table>"


def test_rows_that_come_after_the_page_has_settled_are_awaited(visit):
    page = visit(loading() + "<script>fetch('/reply?ms=3600').then(() => rows.innerHTML = '<tr><td>P0<td>4')</script>")
    assert parts(page) == ["P0"]


@pytest.mark.parametrize(
    "html",
    [
        loading("aria-busy=true", "<tr><td>Old<td>4"),
        loading(rows="<tr><td colspan=2>Loading…"),
        f"<div style='position: relative; width: 200px'>{loading('width=200', '<tr><td>Old<td>4' * 3)}"
        "<i style='position: absolute; left: 70px; bottom: 30px'>加载中</i></div>",
    ],
    ids=["busy", "row", "layer"],
)
def test_a_table_that_never_finishes_loading_is_refused(visit, html):
    with refused("timeout", "marked busy" if "aria-busy" in html else "still loading"):
        parts(visit(html), timeout=BRIEF)


def still_grid(marks, beside=""):
    """Eight rows that never move, and are filled from the row `first` on."""
    return f"""<div style="display: flex; width: 300px"><table aria-label=Stock {marks}>
        <thead><tr><th>Part<th>Units<tbody id=rows></table>{beside}</div><script>
        function draw(first) {{
          const row = n => `<tr style="height: 30px" aria-rowindex=${{n + 2}}><td>P${{n}}<td>4`;
          rows.innerHTML = Array.from({{length: 8}}, (_, at) => row(first + at)).join('');
        }}
        draw(0)</script>"""


def test_a_grid_is_scrolled_by_the_bare_scroll_bar_at_its_side(visit):
    bar = """<div style="width: 18px; height: 240px; margin-top: 22px; overflow: auto"
        onscroll="draw(Math.round(scrollTop / 30))"><div style="height: 1500px"></div></div>"""
    assert parts(visit(still_grid("cellspacing=0", bar))) == numbered(50)


def test_a_grid_that_declares_rows_which_cannot_be_reached_is_refused(visit):
    with refused("unexpected", "more rows than the 8"):
        parts(visit(still_grid("aria-rowcount=51")))


def wheeled(step, start=0):
    return f"""{still_grid("id=grid")}<script>let at = {start}; draw(at);
        grid.onwheel = ({{deltaY}}) => draw(at = Math.max(0, Math.min(22, at + {step})))</script>"""


@pytest.mark.parametrize("step", ["Math.round(deltaY / 30)", "Math.sign(deltaY) * 3"], ids=["far", "by notches"])
def test_a_grid_that_moves_only_by_the_wheel_is_read_whole(visit, step):
    assert parts(visit(wheeled(step, start=5))) == numbered(30)


def test_a_grid_that_the_wheel_moves_past_some_rows_is_refused(visit):
    with refused("unexpected", "cannot be read whole"):
        parts(visit(wheeled("Math.sign(deltaY) * 11")))


DRAWN_BAR = "<div style='width: 8px'><div style='height: 25%; background: grey'></div></div>"


@pytest.mark.parametrize("sign", [DRAWN_BAR, "<div><p>30 rows</p></div>"])
def test_a_grid_that_shows_signs_of_more_rows_is_read_by_the_wheel_or_refused(visit, sign):
    with refused("unexpected", "more rows than the 8"):
        parts(visit(still_grid("", sign)))
    listener = "addEventListener('wheel', e => draw(at = Math.max(0, Math.min(22, at + Math.round(e.deltaY / 30)))))"
    assert parts(visit(f"{still_grid('', sign)}<script>let at = 0; {listener}</script>")) == numbered(30)


def test_a_table_that_only_listens_to_the_wheel_is_read_as_it_is(visit):
    assert parts(visit(wheeled("0"))) == numbered(8)


def test_columns_that_are_drawn_as_they_pass_under_a_frozen_one_keep_their_headers(visit):
    page = visit("""<style>[role=row] { display: flex; width: 900px } [role=row] > * { flex: 0 0 100px }
        [role=row] > :first-child { position: sticky; left: 0 }</style>
        <div role=grid aria-label=Stock id=pane style="width: 400px; overflow: auto"></div><script>
        (pane.onscroll = () => {
          const all = [...Array(9).keys()], first = Math.max(1, Math.floor(pane.scrollLeft / 100));
          const cell = n => `<i role=cell style="margin-left: ${n === first ? n * 100 - 100 : 0}px">v${n}</i>`;
          pane.innerHTML = `<div role=row>${all.map(n => `<b role=columnheader>C${n}</b>`).join('')}</div>
            <div role=row>${[0, ...all.slice(first, first + 5)].map(cell).join('')}</div>`;
        })()</script>""")
    assert page.table("Stock").output == [{f"C{number}": f"v{number}" for number in range(9)}]
