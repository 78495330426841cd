"""What goes wrong in one run. All of it follows from the seed.

A fault is tied to a request of the job itself, such as the second `POST /receipts`, and not to a count of all requests
or to the clock. So it meets each contender at the same point of the work, however that one gets there.
"""

import random
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

KINDS = ("latency", "dialog", "re-render", "expiry", "500", "relabel", "lost answer")
Fault = Literal["expiry", "500", "500 after saving", "drop after saving"]
Point = tuple[str, int]
"""A route, as "SYSTEM METHOD PATH", and which request for it, from 1."""

_DIALOGS = 2
_RERENDERS_A_PAGE = 2
_NOTICEABLE_SECONDS = 0.1
_NEW_LABELS = {
    "Sign in": ("Log in", "Login"),
    "Export…": ("Export orders…", "Download…"),
    "Download CSV": ("Export CSV", "Download as CSV"),
    "Search": ("Find", "Look up"),
    "Continue": ("Next", "Proceed"),
    "Refund": ("Issue refund", "Confirm refund"),
    "登录": ("登入", "立即登录"),
    "保存": ("提交", "确认保存"),
    "分配": ("指派", "分派"),
    "确定": ("确认", "提交"),
}


@dataclass(frozen=True)
class Course:
    """What any way of doing a job must ask for and press."""

    signing_in: tuple[Point, ...]
    """The sign-in page, its form, and the page that it leads to. A login does not run out at these."""
    pages: tuple[Point, ...]
    buttons: tuple[str, ...]
    reads: tuple[Point, ...] = ()
    """Data, files, and the pages that confirm a write."""
    writes: tuple[Point, ...] = ()
    spoils_write: bool = False
    """Whether the first write always goes wrong, on top of the rest."""


class Chaos:
    """With no course, all is calm."""

    def __init__(self, seed: int, course: Course | None) -> None:
        self.struck: set[str] = set()
        """The kinds that really happened."""
        self.faults: dict[Point, Fault] = {}
        self.labels: dict[str, str] = {}
        self._seed, self._is_calm = repr((seed, course)), course is None
        self._asked: Counter[str] = Counter()
        self._dialogs: dict[Point, dict[str, Any]] = {}
        self._owed: dict[int, dict[str, Any]] = {}
        self._lock = threading.Lock()
        if course:
            self._plan(course, self._chance("plan"))

    def _plan(self, course: Course, chance: random.Random) -> None:
        work = [*course.pages, *course.reads, *course.writes]
        if course.spoils_write:
            self.faults[course.writes[0]] = chance.choice(("500", "500 after saving", "drop after saving"))
            # The last page is needed a second time, to see what became of the write.
            work = [*course.pages, (course.pages[-1][0], 2)]
        self.faults[chance.choice(work)] = "expiry"
        failing = chance.choice([point for point in (*course.signing_in, *work) if point not in self.faults])
        self.faults[failing] = chance.choice(("500", "500 after saving")) if failing in course.writes else "500"
        label = chance.choice(course.buttons)
        self.labels[label] = chance.choice(_NEW_LABELS[label])
        pages = [point for point in (*course.signing_in, *course.pages) if " GET " in point[0]]
        for number, point in enumerate(chance.sample(pages, _DIALOGS)):
            after = chance.choice(("push", "pointerover", "input"))
            delay = chance.randint(0, 600 if after == "push" else 80)
            self._dialogs[point] = {"number": number, "after": after, "ms": delay}

    def _chance(self, *subject: object) -> random.Random:
        return random.Random(repr((self._seed, subject)))

    def arrive(self, route: str) -> Point:
        with self._lock:
            self._asked[route] += 1
            point = route, self._asked[route]
            if dialog := self._dialogs.get(point):
                self._owed[dialog["number"]] = dialog
        return point

    def latency(self, point: Point) -> float:
        if self._is_calm:
            return 0
        chance = self._chance("latency", point)
        seconds = chance.uniform(*chance.choices(((0, 0.08), (0.1, 0.4), (0.6, 1.5)), (70, 25, 5))[0])
        if seconds >= _NOTICEABLE_SECONDS:
            self.struck.add("latency")
        return seconds

    def in_page(self, point: Point) -> dict[str, Any]:
        """For chaos.js. A dialog whose page was left too soon comes on the next one."""
        chance = self._chance("re-render", point)
        rerenders = [
            {"after": after, "nth": chance.randint(1, 3), "ms": chance.randint(0, 400 if after == "load" else 80)}
            for after in chance.sample(("load", "pointerover", "focusin", "input"), _RERENDERS_A_PAGE)
        ]
        with self._lock:
            return {"dialog": next(iter(self._owed.values()), None), "rerenders": [] if self._is_calm else rerenders}

    def dialog_shown(self, number: int) -> None:
        with self._lock:
            self._owed.pop(number, None)
        self.struck.add("dialog")

    def relabelled(self, html: str) -> str:
        for old, new in self.labels.items():
            if f">{old}</button>" in html:
                html = html.replace(f">{old}</button>", f">{new}</button>")
                self.struck.add("relabel")
        return html

    def __str__(self) -> str:
        faults = [f"{fault} at {route} #{nth}" for (route, nth), fault in self.faults.items()]
        return "; ".join([*faults, *(f"{old} is {new}" for old, new in self.labels.items())])
