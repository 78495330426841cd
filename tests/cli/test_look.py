import pytest

pytestmark = pytest.mark.slow
PAGE = "<title>Shop</title><nav aria-label=Menu><a href=/a>Orders</a></nav><main><button>Save</button></main>"


def test_look_prints_a_local_file_as_a_model_would_get_it(forked, tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    done = forked("look", "page.html")
    assert (done.code, "Orders" in done.out, 'button "Save"' in done.out) == (0, True, True)


def test_look_can_be_narrowed_to_a_target(forked, site):
    view = forked("look", site.page(PAGE), "--within", "{role: main}", "--json").json
    assert (view["status"], view["title"], "Save" in view["text"], "Orders" in view["text"]) == (
        "ok",
        "Shop",
        True,
        False,
    )


def test_a_long_page_comes_in_pages_or_whole(forked, site):
    url = site.page("".join(f"<p>This is paragraph number {number} of many.</p>" for number in range(400)))
    first = forked("look", url, "--budget", "300", "--json").json
    assert (first["more"], "number 0 " in first["text"], "number 399 " in first["text"]) == (True, True, False)
    second = forked("look", url, "--budget", "300", "--page", "2", "--json").json
    assert (second["page"], "number 0 " in second["text"]) == (2, False)
    assert "number 399 " in forked("look", url, "--budget", "300", "--query", "399").out
    assert forked("look", url, "--all").out.count("paragraph number") == 400


def test_a_page_that_does_not_load_fails(forked, site):
    done = forked("look", f"{site.url}/absent", "--json")
    assert (done.code, done.json["error"]["reason"]) == (1, "navigation")


def test_a_part_that_is_not_there_fails(forked, site):
    done = forked("look", site.page(PAGE), "--within", "Basket", "--timeout", "3s", "--json")
    assert (done.code, done.json["error"]["reason"]) == (1, "not_found")
