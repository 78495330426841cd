"""The bookshop's data, and its record of what it was asked."""

import csv
import io
import random
import secrets
from dataclasses import dataclass, field
from typing import NamedTuple

STATES = ("Paid", "Packed", "Shipped", "Returned")
_TITLES = (
    ("Emma", "Jane Austen"),
    ("Persuasion", "Jane Austen"),
    ("Pride and Prejudice", "Jane Austen"),
    ("Jane Eyre", "Charlotte Brontë"),
    ("Middlemarch", "George Eliot"),
    ("Frankenstein", "Mary Shelley"),
    ("Moby-Dick", "Herman Melville"),
    ("红楼梦", "曹雪芹"),
)
_CUSTOMERS = ("Ada Okafor", "Li Wei", "Marta Novák", "Sam O'Neill", "Priya Raman", "Quill & Ink Ltd")


class Book(NamedTuple):
    title: str
    author: str
    price: str
    stock: str


class Order(NamedTuple):
    number: str
    customer: str
    title: str
    total: str
    state: str


# Prices, stock and states differ each time, so a run can only know them by reading the page.
def _books(chance: random.Random) -> list[Book]:
    return [Book(*title, f"${chance.randint(7, 39)}.99", str(chance.randint(1, 60))) for title in _TITLES]


def _orders(books: list[Book], chance: random.Random) -> list[Order]:
    states = chance.sample(STATES * 3, 12)
    return [
        Order(f"A{number}", chance.choice(_CUSTOMERS), book.title, book.price, state)
        for number, (state, book) in enumerate(zip(states, chance.choices(books, k=12), strict=True), start=11)
    ]


@dataclass
class ShopRecord:
    """What the server answered, oldest first."""

    sign_ins: int = 0
    searches: list[list[Book]] = field(default_factory=list)
    lookups: list[Order] = field(default_factory=list)
    exports: list[bytes] = field(default_factory=list)


class Shop:
    def __init__(self, seed: int | None = None) -> None:
        chance = random.Random(seed)
        self.user = "clerk"
        self.password = secrets.token_urlsafe(12)
        self.session = secrets.token_urlsafe()
        self.books = _books(chance)
        self.orders = _orders(self.books, chance)
        self.record = ShopRecord()

    def sign_in(self, user: str, password: str) -> bool:
        known = user == self.user and secrets.compare_digest(password.encode(), self.password.encode())
        self.record.sign_ins += known
        return known

    def search(self, words: str) -> list[Book]:
        found = [book for book in self.books if words.strip().casefold() in f"{book.title} {book.author}".casefold()]
        self.record.searches.append(found)
        return found

    def look_up(self, number: str) -> Order | None:
        order = next((order for order in self.orders if order.number == number.strip().upper()), None)
        if order:
            self.record.lookups.append(order)
        return order

    def export(self, state: str) -> bytes:
        """The orders in that state as CSV, or all of them for any other word."""
        text = io.StringIO()
        rows = [order for order in self.orders if order.state == state or state not in STATES]
        csv.writer(text).writerows([Order._fields, *rows])
        self.record.exports.append(text.getvalue().encode())
        return self.record.exports[-1]
