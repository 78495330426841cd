"""Writes a workbook as the supplier sends it: `make_workbook.py orders.xlsx`."""

import sys
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from openpyxl import Workbook

CUSTOMERS = ("青禾", "Larch", "Rowan")
PRODUCTS = (("不锈钢螺栓", Decimal("12.50")), ("铜芯电缆", Decimal("86.40")), ("密封垫圈", Decimal("3.15")))
HEADER = ("订单号", "客户", "交货日期", "品名", "数量", "单价", "金额")


@dataclass(frozen=True)
class Order:
    number: str
    customer: str
    due: date
    lines: tuple[tuple[str, int, Decimal], ...]
    """The product, quantity and price of each."""

    @property
    def total(self) -> Decimal:
        return sum((quantity * price for _, quantity, price in self.lines), Decimal())


def sample_orders(prefix: str = "SO-") -> list[Order]:
    """30 orders of one to three lines, 60 in all."""
    return [
        Order(
            f"{prefix}{1039 + n}",
            CUSTOMERS[n // 2 % 3],
            date(2026, 3, 1) + timedelta(n),
            tuple((name, 1 + n * 7 % 20, price) for name, price in PRODUCTS[: 1 + n % 3]),
        )
        for n in range(30)
    ]


def write_workbook(path: Path, orders: list[Order]) -> None:
    book = Workbook()
    sheet = book.active
    sheet.title = "订单明细"
    sheet.append(["远帆五金有限公司 订单明细表"])
    sheet.merge_cells("A1:G1")
    sheet.append(HEADER)
    for order in orders:
        first = sheet.max_row + 1
        for name, quantity, price in order.lines:
            sheet.append([order.number, order.customer, order.due, name, quantity, price, quantity * price])
        for column in "ABC":
            sheet.merge_cells(f"{column}{first}:{column}{sheet.max_row}")
    sheet.append({"A": "合计", "G": sum(order.total for order in orders)})
    for column in "ABCD":
        sheet.column_dimensions[column].width = 14
    book.save(path)


if __name__ == "__main__":
    write_workbook(Path(sys.argv[1] if len(sys.argv) > 1 else "orders.xlsx"), sample_orders())
