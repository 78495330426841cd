import csv
import io
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest

from surefoot.demo import BackOffice


@pytest.fixture
def office():
    with BackOffice() as office:
        yield office


@pytest.fixture
def ask(office):
    """A client that keeps cookies, and posts when it is given a form."""
    client = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())

    def ask(path, **form):
        with client.open(office.url + path, urlencode(form).encode() if form else None) as answer:
            return answer.read().decode()

    return ask


@pytest.fixture
def clerk(office, ask):
    assert "Sign out" in ask("/", user=office.inputs["user"], password=office.inputs["password"])
    return ask


@pytest.fixture
def true_outputs(office, clerk, tmp_path):
    clerk("/search?words=Emma")
    clerk("/orders?number=A17")
    (tmp_path / "orders.csv").write_bytes(clerk("/export?state=Shipped").encode())
    emma = office.shop.books[0]
    return {
        "books": [{"Title": "Emma", "Author": "Jane Austen", "Price": emma.price, "In stock": emma.stock}],
        "state": next(order.state for order in office.shop.orders if order.number == "A17"),
        "export": str(tmp_path / "orders.csv"),
    }


@pytest.mark.parametrize("path", ["/", "/search?words=Emma", "/orders?number=A17", "/export"])
def test_every_page_asks_a_stranger_to_sign_in(ask, path):
    assert "Sign in" in ask(path)


def test_a_wrong_password_is_refused(office, ask):
    assert "do not match" in ask("/", user="clerk", password="密码")
    assert office.shop.record.sign_ins == 0


def test_signing_out_ends_the_visit(clerk):
    assert "Sign in" in clerk("/sign-out", sure="yes")


def test_a_search_finds_books_by_author_in_any_case(clerk):
    results = clerk("/search?words=austen")
    assert results.count("Jane Austen") == 3
    assert "Middlemarch" not in results


def test_an_order_shows_its_state(office, clerk):
    assert f'role="status">{office.shop.orders[0].state}<' in clerk("/orders?number=a11")


def test_an_export_holds_only_the_chosen_orders(clerk):
    assert [row["state"] for row in csv.DictReader(io.StringIO(clerk("/export?state=Shipped")))] == ["Shipped"] * 3


@pytest.mark.parametrize("path", ["/search?words=", "/orders?number="])
def test_what_was_typed_comes_back_as_text(clerk, path):
    page = clerk(path + "%22%3E%3Cb%3E$x")
    assert "&quot;&gt;&lt;b&gt;$x" in page
    assert "<b>" not in page


@pytest.mark.parametrize(("path", "form"), [("/nowhere", {}), ("/x", {"a": 1})])
def test_there_are_no_other_pages(clerk, path, form):
    with pytest.raises(urllib.error.HTTPError) as refusal:
        clerk(path, **form)
    with refusal.value as answer:
        assert answer.code == 404


def test_outputs_that_match_the_records_agree(office, true_outputs):
    assert office.disagreements(true_outputs) == []


@pytest.mark.parametrize(
    ("output", "wrong"),
    [("books", []), ("state", "Lost"), ("export", __file__), ("export", None)],
    ids=["books", "state", "another file", "no file"],
)
def test_a_wrong_output_is_named(office, true_outputs, output, wrong):
    (problem,) = office.disagreements(true_outputs | {output: wrong})
    assert problem.startswith(f"{output}: the run has")


def test_outputs_count_for_nothing_when_the_server_saw_no_visit(true_outputs):
    with BackOffice() as unvisited:
        assert unvisited.disagreements(true_outputs) == [
            "nobody signed in",
            "books: the server saw no search",
            "state: the server saw no order lookup",
            "export: the server saw no export",
        ]
