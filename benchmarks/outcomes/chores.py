"""The example chores without their `expect` lines and marks, and how the stored data says that one was done."""

import contextlib
import imaplib
import re
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.outcomes.proxy import SpoilingProxy
from support.django_shop import PASSWORD, served_shop

EXAMPLES = Path(__file__).parents[2] / "examples"
# A menu that resets itself cannot do without its `expect`.
_MARKS = re.compile(r"(?<!resets: true\n)^    (expect|refused|irreversible): .*\n", re.MULTILINE)


@dataclass
class Chore:
    name: str
    proxy: SpoilingProxy
    password: str
    inputs: Callable[[str], dict[str, str]]
    """Given a word that no other run has."""
    is_done: Callable[[str], bool]
    prepare: Callable[[], object] = lambda: None

    @property
    def text(self) -> str:
        return _MARKS.sub("", (EXAMPLES / f"{self.name}.yaml").read_text(encoding="utf-8"))

    def given(self, word: str) -> dict[str, str]:
        return {"site": self.proxy.url, "password": self.password, **self.inputs(word)}


def _rows(database: Path, *queries: str) -> list[tuple[object, ...]]:
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return [row for query in queries for row in connection.execute(query).fetchall()]


@contextlib.contextmanager
def django(folder: Path, language: str) -> Iterator[list[Chore]]:
    file = folder / f"{language}.db"
    tables = ("select * from shop_order", "select * from shop_customer")
    with (
        served_shop(language, file, subprocess.DEVNULL) as shop,
        SpoilingProxy(shop.url, lambda: _rows(file, *tables)) as proxy,
    ):

        def chore(name: str, inputs: Callable[[str], dict[str, str]], query: str) -> Chore:
            def is_done(word: str) -> bool:
                return _rows(file, f"select count(*) {query.format(word)}") == [(1,)]

            return Chore(f"django/{name}", proxy, PASSWORD, inputs, is_done, shop.reset)

        shipped = "from shop_order where status = 'shipped'"
        yield (
            [
                chore("ship-order", lambda _: {}, shipped),
                chore("delete-order", lambda _: {"order": "SO-1022"}, "where (select count(*) from shop_order) = 39"),
                chore(
                    "new-customer-order",
                    lambda word: {"order": word, "customer": f"远帆{word}", "email": "yf@example.test"},
                    "from shop_order o join shop_customer c on c.id = customer_id where name = '远帆' || number",
                ),
            ]
            if language == "en-us"
            else [chore("ship-order.zh", lambda _: {}, shipped)]
        )


@contextlib.contextmanager
def redmine(url: str, database: Path, password: str, attachment: Path) -> Iterator[list[Chore]]:
    tables = ("select id, priority_id from issues", "select id from attachments")
    first = str(_rows(database, "select subject from issues order by id desc limit 1")[0][0])
    urgent = "(select id from enumerations where name = 'Urgent')"

    def make_newest_normal() -> None:
        _rows(database, f"delete from issues where id > (select max(id) from issues where subject = '{first}')")
        _rows(database, "delete from attachments where container_id not in (select id from issues)")
        _rows(database, f"update issues set priority_id = {urgent} - 2 where subject = '{first}'")

    def is_reported(word: str) -> bool:
        joined = "issues i join attachments on container_id = i.id"
        return _rows(database, f"select count(*) from {joined} where subject = '{word}'") == [(1,)]

    def is_urgent(_: str) -> bool:
        return _rows(database, f"select priority_id = {urgent} from issues where subject = '{first}'") == [(1,)]

    with SpoilingProxy(url, lambda: _rows(database, *tables)) as proxy:
        yield [
            Chore(
                "redmine/new-issue",
                proxy,
                password,
                lambda word: {"subject": word, "attachment": str(attachment)},
                is_reported,
            ),
            Chore("redmine/triage", proxy, password, lambda _: {"subject": first}, is_urgent, make_newest_normal),
        ]


@contextlib.contextmanager
def roundcube(url: str, folder: Path, password: str, attachment: Path) -> Iterator[list[Chore]]:
    """`folder` has roundcube.db, and in outbox/new the mail that was sent. IMAP is on the next port."""
    database, outbox, address = folder / "roundcube.db", folder / "outbox/new", urlsplit(url)
    mailbox = imaplib.IMAP4(address.hostname or "", (address.port or 80) + 1)
    mailbox.login("clerk", password)
    mailbox.select()

    def flags() -> list[object]:
        return [mailbox.noop() and mailbox.search(None, flag)[1] for flag in ("FLAGGED", "SEEN")]

    def state() -> object:
        files = [*outbox.glob("*"), *(folder / "tmp").glob("*ATTMNT*")]
        return _rows(database, "select contact_id from contacts"), sorted(files), flags()

    def is_added(word: str) -> bool:
        return _rows(database, f"select count(*) from contacts where surname = '{word}'") == [(1,)]

    def is_sent(word: str) -> bool:
        mails = [file.read_text() for file in outbox.glob("*")]
        return sum(word in mail and attachment.name in mail for mail in mails) == 1

    with SpoilingProxy(url, state) as proxy, mailbox:
        yield [
            Chore(
                "roundcube/add-contact",
                proxy,
                password,
                lambda word: {"surname": word, "email": f"{word}@example.test"},
                is_added,
            ),
            Chore(
                "roundcube/send-mail",
                proxy,
                password,
                lambda word: {"subject": word, "attachment": str(attachment)},
                is_sent,
            ),
            Chore(
                "roundcube/fetch-invoice",
                proxy,
                password,
                lambda _: {"invoice": "INV-1007"},
                lambda _: flags()[0] != [b""],
                lambda: mailbox.store("1:*", "-FLAGS", r"(\Flagged)"),
            ),
        ]
