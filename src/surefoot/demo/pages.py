"""The back office's HTML. Text is escaped unless it is `Html` already."""

from html import escape
from pathlib import Path
from string import Template

from surefoot.demo.shop import STATES, Book, Order

BOOK_COLUMNS = ("Title", "Author", "Price", "In stock")
_TEMPLATES = Path(__file__).with_name("templates")


class Html(str):
    """Markup that is safe as it is."""


def sign_in(*, refused: bool = False) -> Html:
    problem = _alert("That user name and password do not match.") if refused else Html()
    return page("Welcome", _render("sign_in", problem=problem), links=Html())


def books() -> Html:
    return page("Books", _render("books"), navigation("books"))


def results(words: str, found: list[Book]) -> Html:
    if not found:
        return _alert(f"No book matches “{words}”.")
    return _render("results", head=_row("th", BOOK_COLUMNS), rows=Html("".join(_row("td", book) for book in found)))


def orders(number: str, order: Order | None) -> Html:
    if order:
        found = _render("order", **order._asdict())
    else:
        found = _alert(f"There is no order “{number}”.") if number else Html()
    states = Html("".join(f"<option>{state}</option>" for state in STATES))
    return page("Orders", _render("orders", number=number, found=found, states=states), navigation("orders"))


def missing() -> Html:
    return page("Not found", _alert("There is no such page."), navigation(""))


def page(title: str, content: Html, links: Html) -> Html:
    return _render("layout", title=title, content=content, navigation=links)


def navigation(current: str) -> Html:
    return _render("navigation", **{name: "page" if name == current else "false" for name in ("books", "orders")})


def _alert(text: str) -> Html:
    return Html(f'<p role="alert">{escape(text)}</p>')


def _row(tag: str, cells: tuple[str, ...]) -> Html:
    return Html(f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>")


def _render(template: str, /, **values: str) -> Html:
    text = (_TEMPLATES / f"{template}.html").read_text(encoding="utf-8")
    safe = {name: value if isinstance(value, Html) else escape(value) for name, value in values.items()}
    return Html(Template(text).substitute(safe))
