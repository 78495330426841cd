"""The six jobs: what is asked on a seed, and what the records must then show."""

import csv
import io
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from benchmarks.scenarios.chaos import Course, Point
from benchmarks.scenarios.office.records import PICKERS, REASONS, STORES, Deed, Records
from surefoot.demo.shop import STATES, Order

BRIEFING = (
    "Answers take up to 3 s. A modal notice may come at any time; decline it. Forms and tables may be drawn anew. "
    "The login may run out, and any request may get a 500. A button may be relabelled, while its markup stays. "
    "A write that ends on an error or on the sign-in page may or may not be saved, and one whose connection drops "
    "is saved; the lists show which at once. Nothing stops a duplicate."
)
"""All that any contender's author may rely on. None knows the seed, when or where a fault comes, or the new labels."""

_RECEIPTS = 3
_REQUESTS = {
    "Emma": ("the austen one called ema, I think", "Emmma, by Jane Austin"),
    "Persuasion": ("persuation or something like that", "Austen's last one, Persuading?"),
    "Pride and Prejudice": ("pride & predjudice", "the prejudice book that was on television"),
    "Jane Eyre": ("Jane Air by one of the Bronte sisters", "anything by charlotte bronte"),
    "Middlemarch": ("middle march, the long one", "the George Elliot novel"),
    "Frankenstein": ("the monster story, Frankenstien", "Mary Shelly's famous one"),
    "Moby-Dick": ("mobey dick, about the whale", "that whale book by Mellville"),
    "红楼梦": ("曹雪芹写的那本小说", "红楼什么的那本书"),
}


@dataclass(frozen=True)
class Job:
    """What a contender is given."""

    words: str
    inputs: dict[str, str] = field(default_factory=dict)
    rows: bytes | None = None
    """A CSV file."""


@dataclass(frozen=True)
class Truth:
    """What only the judge is given."""

    deeds: tuple[Deed, ...] = ()
    table: list[list[str]] | None = None
    """What the CSV file that the job produces must hold."""
    answer: dict[str, str] | None = None
    """The same for a JSON file."""


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    systems: tuple[str, ...]
    course: Course
    draw: Callable[[Records, random.Random], tuple[Job, Truth]]
    needs_model: bool = False


def _export(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    state = chance.choice(STATES)
    table = [list(Order._fields), *(list(order) for order in records.shop.orders if order.state == state)]
    job = Job(f"Download the CSV export of the orders that are {state}.", {"state": state})
    return job, Truth((Deed("export", (state,)),), table)


def _transfer(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    state = chance.choice(STATES)
    orders = [order for order in records.shop.orders if order.state == state]
    words = f"For each order in the shop's order list that is {state}, save a 发货单 in the warehouse."
    return Job(words, {"state": state}), Truth(tuple(Deed("shipment", order[:3]) for order in orders))


def _batch(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    first = chance.randint(100, 999)
    rows = [
        (
            f"RK-0{first}{'0' * (_RECEIPTS - 1 - index)}",
            chance.choice(("红楼梦", "三国演义（上、下）", "围城", 'Emma, "annotated"', "活着")),
            str(chance.randint(1, 500)),
            chance.choice(STORES),
            f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
            chance.choice(("合格", "不合格")),
        )
        for index in range(_RECEIPTS)
    ]
    text = io.StringIO()
    csv.writer(text).writerows([("单号", "书名", "数量", "仓库", "到货日期", "质检"), *rows])
    job = Job(f"Save a 入库单 for each of these rows:\n{text.getvalue()}", rows=text.getvalue().encode("gbk"))
    return job, Truth(tuple(Deed("receipt", row) for row in rows))


def _query(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    book = chance.choice(records.shop.books)
    request = chance.choice(_REQUESTS[book.title])
    job = Job(f'A customer asks for "{request}". Give the title, price and stock of that book.', {"request": request})
    return job, Truth(answer={"Title": book.title, "Price": book.price, "In stock": book.stock})


def _dynamic(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    task, picker = f"JH-{chance.randint(11, 22)}", chance.choice(PICKERS)
    job = Job(f"Under 拣货任务, assign the task {task} to {picker}.", {"task": task, "picker": picker})
    return job, Truth((Deed("assignment", (task, picker)),))


def _recovery(records: Records, chance: random.Random) -> tuple[Job, Truth]:
    order, amount, reason = (
        chance.choice(records.shop.orders).number,
        f"{chance.randint(1, 6)}.50",
        chance.choice(REASONS),
    )
    inputs = {"order": order, "amount": amount, "reason": reason}
    job = Job(f'Refund {amount} of order {order}, for the reason "{reason}".', inputs)
    return job, Truth((Deed("refund", (order, amount, reason)),))


def _points(*routes: str, times: int = 1) -> tuple[Point, ...]:
    return tuple((route, nth) for route in routes for nth in range(1, times + 1))


_INTO_SHOP = _points("shop GET sign-in", "shop POST sign-in", "shop GET /")
_INTO_WAREHOUSE = _points("warehouse GET sign-in", "warehouse POST sign-in", "warehouse GET /")
_COURSES = {
    "export": Course(
        _INTO_SHOP, _points("shop GET /orders"), ("Sign in", "Export…", "Download CSV"), _points("shop GET /export")
    ),
    "transfer": Course(
        _INTO_SHOP + _INTO_WAREHOUSE,
        _points("shop GET /list", "warehouse GET /shipments", times=3),
        ("Sign in", "登录", "保存"),
        _points("warehouse GET /shipments/saved", times=2),
        _points("warehouse POST /shipments", times=3),
    ),
    "batch": Course(
        _INTO_WAREHOUSE,
        _points("warehouse GET /receipts", times=_RECEIPTS),
        ("登录", "保存"),
        _points("warehouse GET /receipts/saved", times=_RECEIPTS - 1),
        _points("warehouse POST /receipts", times=_RECEIPTS),
    ),
    "query": Course(_INTO_SHOP, (), ("Sign in", "Search"), _points("shop GET /search")),
    "dynamic": Course(
        _INTO_WAREHOUSE,
        _points("warehouse GET /tasks"),
        ("登录", "分配", "确定"),
        _points("warehouse GET /api/tasks", times=2) + _points("warehouse GET /api/pickers", "warehouse GET /api/live"),
        _points("warehouse POST /api/assign"),
    ),
    "recovery": Course(
        _INTO_SHOP,
        _points("shop GET /refunds", "shop GET /refunds/new"),
        ("Sign in", "Continue", "Refund"),
        writes=_points("shop POST /refunds"),
        spoils_write=True,
    ),
}
SCENARIOS = {
    name: Scenario(name, title, systems, _COURSES[name], draw, needs_model=name == "query")
    for name, title, systems, draw in (
        ("export", "data export", ("shop",), _export),
        ("transfer", "between two systems", ("shop", "warehouse"), _transfer),
        ("batch", "batch form filling", ("warehouse",), _batch),
        ("query", "fuzzy query", ("shop",), _query),
        ("dynamic", "dynamic page", ("warehouse",), _dynamic),
        ("recovery", "recovery from faults", ("shop",), _recovery),
    )
}
