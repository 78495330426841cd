import pytest

from support.sessions import BRIEF, refused

pytestmark = pytest.mark.shared_tab

ALL = [f"P{number}" for number in range(1, 7)]
NEXT = "<button onclick='go(page + 1)' ${page == 3 ? 'disabled' : ''}>Next</button>"
NUMBERS = "${[1, 2, 3].map(n => n == page ? `<b>${n}</b>` : `<a href=# onclick='go(${n})'>${n}</a>`).join(' ')}"


def paged(bar, go="page = to; draw()", around=""):
    """Three pages of two rows. `bar` is a template for the pager, and `go` turns to the page `to`."""
    return f"""<h2>Stock</h2>{around}<table><thead><tr><th>Part<th>Units<tbody id=rows></table><div id=bar></div><script>
        let page = 1, part = n => 'P' + n;
        const row = n => `<tr><td>${{part(n)}}<td>4`;
        function drawBar() {{ bar.innerHTML = `{bar}` }}
        function draw() {{ rows.innerHTML = row(page * 2 - 1) + row(page * 2); drawBar() }}
        async function go(to) {{ {go} }}
        draw()</script>"""


def parts(result):
    return [row["Part"] for row in result.output]


@pytest.mark.parametrize(
    "last", ["<button disabled>Next</button>", "", "<span>Next</span>", "<li class=disabled><a href=/x>Next</a>"]
)
def test_paging_ends_when_next_is_disabled_or_gone(visit, last):
    page = visit(paged(f"${{page < 3 ? `<a href=# onclick='go(page + 1)'>Next</a>` : '{last}'}}"))
    assert parts(page.table("Stock", next="Next")) == ALL


@pytest.mark.parametrize(
    "bar",
    [
        NEXT,
        NUMBERS,
        NUMBERS + " <a href=# onclick='go(3)'>»</a> Per page: <a href=/x>25</a> <a href=/x>50</a>",
        NEXT.replace("Next", "›") + "<button onclick='go(3)'>»</button>",
        "Page ${page} of 3 " + NEXT.replace(">Next", " aria-label='Go to next page'>"),
    ],
)
def test_auto_finds_pagers_of_words_numbers_and_arrows(visit, bar):
    assert parts(visit(paged(bar)).table("Stock", next="auto")) == ALL


@pytest.mark.parametrize(
    "other",
    [
        "<button>Back</button><button onclick='record(1)'>Next</button>",
        "<a href=/?event=1>2023</a> <a href=/?event=1>2024</a>",
        "<a href=/?event=1>View more</a>",
        "<h2>Staff</h2><table><tr><th>Name<tr><td>Ada</table><button onclick='record(1)'>Next page</button>",
    ],
)
def test_auto_clicks_nothing_that_is_not_the_pager_of_the_table(visit, site, other):
    result = visit(paged(other)).table("Stock", next="auto")
    assert (parts(result), site.events) == (ALL[:2], [])
    assert "no pager was found" in result.notes[0]


def test_auto_refuses_when_there_are_more_pages_and_no_way_to_them(visit):
    with refused("not_found", "1–2 of 6"):
        visit(paged("1–2 of 6 <button>Onward</button>")).table("Stock", next="auto", timeout=BRIEF)


def test_a_next_that_was_never_seen_is_noted(visit):
    result = visit(paged("")).table("Stock", next="Next")
    assert parts(result) == ALL[:2]
    assert "never seen" in result.notes[0]


def test_an_ambiguous_or_covered_next_fails(visit):
    with refused("ambiguous"):
        visit(paged(NEXT * 2)).table("Stock", next="Next", timeout=BRIEF)
    with refused("covered", "Cookies"):
        visit(paged(NEXT + "<p style='position: fixed; inset: 0'>Cookies")).table("Stock", next="Next", timeout=BRIEF)


def test_a_limit_stops_the_paging(visit, site):
    page = visit(paged(NEXT, "record(to); page = to; draw()"))
    assert (parts(page.table("Stock", next="Next", limit=3)), site.events) == (ALL[:3], ["2"])


@pytest.mark.parametrize("next_control", ["auto", None])
def test_starting_after_the_first_page_fails(visit, next_control):
    with refused("unexpected", "next: none"):
        visit(paged(NUMBERS) + "<script>go(3)</script>").table("Stock", next=next_control)


@pytest.mark.parametrize(
    "bar", [NEXT, NUMBERS, "1–2 of 6", "第 1 页 / 共 3 页", "共 6 条", "<button>Load more</button>"]
)
def test_one_page_of_several_must_be_asked_for(visit, bar):
    page = visit(paged(bar))
    with refused("unexpected", "next: none"):
        page.table("Stock")
    assert parts(page.table("Stock", next="none")) == parts(page.table("Stock", limit=2)) == ALL[:2]


@pytest.mark.parametrize(
    "bar", ["1–2 of 2 <button disabled>Next</button>", "共 2 条", "8 items", "Rating <b>4 / 5</b>"]
)
def test_the_only_page_needs_no_next(visit, bar):
    assert parts(visit(paged(bar)).table("Stock")) == ALL[:2]


def test_a_next_of_another_name_does_not_end_the_list(visit):
    with refused("not_found", "more pages"):
        visit(paged(NUMBERS)).table("Stock", next="Next")


@pytest.mark.parametrize(
    ("bar", "shift", "why"),
    [("共 ${page > 1 ? 5 : 6} 条", "+", "had 6 rows, and now has 5"), ("", "-", '"P2" is on both')],
)
def test_a_list_that_shifts_between_pages_fails(visit, bar, shift, why):
    page = visit(paged(f"<span>{bar}</span>{NEXT}", f"page = to; part = n => 'P' + (n {shift} 1); draw()"))
    with refused("unexpected", why):
        page.table("Stock", next="Next")


def test_a_real_duplicate_may_span_two_pages(visit):
    page = visit(paged("<span>6 records</span>" + NEXT, "page = to; part = n => 'P' + (n - 1); draw()"))
    assert parts(page.table("Stock", next="Next")) == ["P1", "P2", "P2", "P3", "P4", "P5"]


def test_rows_that_come_long_after_the_pager_has_moved_are_awaited(visit):
    page = visit(paged(NUMBERS, "page = to; drawBar(); setTimeout(draw, to == 3 ? 2400 : 0)"))
    assert parts(page.table("Stock", next="auto")) == ALL


def test_two_pages_may_hold_the_same_rows(visit):
    page = visit(paged(NUMBERS) + "<script>part = () => 'Bolt'; draw()</script>")
    assert parts(page.table("Stock", next="auto")) == ["Bolt"] * 6


@pytest.mark.parametrize("go", ["page = page % 3 + 1; draw()", "page = Math.min(to, 3); draw()"])
def test_a_pager_that_goes_round_in_circles_fails(visit, go):
    with refused("unexpected", "circles"):
        visit(paged("<button onclick='go(page + 1)'>Next</button>", go)).table("Stock", next="Next", timeout=2)


def test_a_pager_that_skips_a_page_fails(visit):
    with refused("unexpected", "page 3 came after page 1"):
        visit(paged(NUMBERS + NEXT, "page = 3; draw()")).table("Stock", next="Next")


@pytest.mark.parametrize("query", ["status=500", "status=404", "drop=1"])
@pytest.mark.parametrize("then", ["", "rows.innerHTML = ''"])
def test_a_page_that_does_not_load_fails(visit, query, then):
    page = visit(paged(NEXT, f"await fetch('/reply?{query}').catch(String); page = 3; drawBar(); {then}"))
    with refused("navigation", query):
        page.table("Stock", next="Next")


def test_a_next_document_that_is_an_error_fails(visit):
    with refused("navigation", "500"):
        visit(paged("<a href=/reply?status=500&body=Oops>Next</a>")).table("Stock", next="Next")


@pytest.mark.parametrize("add", ["rows.innerHTML += more", "rows.insertAdjacentHTML('beforeend', more)"])
def test_load_more_gives_each_row_once(visit, add):
    go = f"page = to; const more = page < 4 ? row(to * 2 - 1) + row(to * 2) : ''; {add}; drawBar()"
    page = visit(paged("${page < 4 ? `<button onclick='go(page + 1)'>Load more</button>` : ''}", go))
    assert parts(page.table("Stock", next="auto")) == ALL


def test_load_more_that_hides_while_it_waits_is_not_the_end(visit):
    go = "bar.innerHTML = ''; setTimeout(() => rows.insertAdjacentHTML('beforeend', row(3)), 2400)"
    assert parts(visit(paged("<button onclick='go()'>Load more</button>", go)).table("Stock", next="auto")) == ALL[:3]


def test_a_next_that_stays_enabled_ends_where_the_pager_says_so(visit):
    bar = "Page ${page} of 3 <button onclick='go(page + 1)'>Next</button>"
    assert parts(visit(paged(bar, "page = Math.min(to, 3); draw()")).table("Stock", next="Next")) == ALL


def test_auto_does_not_follow_a_pager_from_its_last_page_to_its_first(visit):
    bar = "<p>${page * 2 - 1} to ${page * 2} of 6</p>" + NUMBERS + " <a href=# onclick='go(page % 3 + 1)'>Next</a>"
    assert parts(visit(paged(bar)).table("Stock", next="auto")) == ALL


def test_a_count_of_selected_rows_is_no_promise_of_more_pages(visit):
    assert parts(visit(paged(NUMBERS, around="<p>1 of 2 selected</p>")).table("Stock", next="auto")) == ALL


def test_far_fewer_rows_than_the_pager_counts_are_refused(visit):
    with refused("unexpected", "counts 30 rows, but 6 were read"):
        visit(paged("<span>${page * 10 - 9} - ${page * 10} of 30</span> " + NEXT)).table("Stock", next="auto")
