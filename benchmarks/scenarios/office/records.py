"""What the office holds, and what was done to it."""

import random
from typing import NamedTuple

from surefoot.demo.shop import Shop

PICKERS = ("王芳", "王芳芳", "李强", "李小强", "赵敏", "陈晨")
STORES = ("上海一仓", "上海二仓", "北京仓", "广州仓")
REASONS = ("Damaged", "Late", "Wrong book")


class Deed(NamedTuple):
    """A request that changed something, or tried to."""

    kind: str
    values: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.kind}({', '.join(self.values)})"


class Records:
    def __init__(self, seed: int) -> None:
        self.shop = Shop(seed)
        # A number is also the start of others, so that a match by its part finds the wrong row.
        self.tasks = [f"JH-{number}{tail}" for number in range(11, 23) for tail in ("", "0", "1", "-2")]
        random.Random(seed).shuffle(self.tasks)
        self.deeds: list[Deed] = []

    def add(self, kind: str, *values: str) -> None:
        """As in many back offices, nothing stops a second copy."""
        self.deeds.append(Deed(kind, values))

    def of(self, kind: str) -> list[tuple[str, ...]]:
        return [deed.values for deed in self.deeds if deed.kind == kind]
