"""What the three applications hold, read from their own storage."""

import contextlib
import email
import email.policy
import re
import sqlite3
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path


@dataclass(frozen=True)
class Summary:
    """What a mail claims. A count is `None` where it says "not checked"."""

    status: str
    entered: int
    new: int | None
    orders: dict[str, str]
    mismatches: int | None
    tickets: dict[str, str]


@dataclass(frozen=True)
class Records:
    shop_database: Path
    tracker_database: Path
    maildir: Path
    prefix: str
    """Of this benchmark's order numbers, so that it can be repeated on the same data."""

    def orders(self) -> dict[str, tuple[str, str, Decimal]]:
        """The customer, due date and total of each."""
        query = "select number, name, due, total from shop_order join shop_customer c on c.id = customer_id"
        rows = _execute(self.shop_database, f"{query} where number like ?", f"{self.prefix}%")
        return {number: (name, due, Decimal(str(total))) for number, name, due, total in rows}

    def tickets(self) -> list[str]:
        """The order that each is about."""
        rows = _execute(self.tracker_database, "select subject from issues where subject like ?", f"{self.prefix}%")
        return sorted(subject.split()[0] for (subject,) in rows)

    def mails(self) -> set[Path]:
        return set(self.maildir.glob("new/*"))

    def summary(self, path: Path) -> Summary:
        mail = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        entered, status = re.search(r"(\d+) entered, (\w+)", mail["subject"]).groups()
        text = " ".join(mail.get_body(("plain",)).get_content().split())
        new, orders, mismatches, tickets = re.search(
            r"New orders: (\d+|not checked)(.*)Mismatches: (\d+|not checked)(.*)", text
        ).groups()
        return Summary(
            status,
            int(entered),
            int(new) if new.isdigit() else None,
            dict(re.findall(rf"({self.prefix}\d+): (ok|skipped|failed|unknown)", orders)),
            int(mismatches) if mismatches.isdigit() else None,
            dict(re.findall(rf"({self.prefix}\d+): ticket (opened earlier|\w+)", tickets)),
        )

    def add_customer(self, name: str) -> None:
        insert = "insert into shop_customer (name, email) select ?1, ?1 || '@example.test'"
        _execute(self.shop_database, f"{insert} where ?1 not in (select name from shop_customer)", name)

    def add_order(self, number: str, customer: str, due: str, total: Decimal) -> None:
        insert = "insert into shop_order (number, due, total, status, note, customer_id) select ?, ?, ?, 'new', '', id"
        _execute(self.shop_database, f"{insert} from shop_customer where name = ?", number, due, str(total), customer)


def _execute(database: Path, statement: str, *values: str) -> list[tuple]:
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return connection.execute(statement, values).fetchall()
