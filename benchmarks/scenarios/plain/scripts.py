"""A script for each job. It gives the file that it produced, if the job has one, and raises if it fails."""

import asyncio
import csv
import functools
import itertools
import json
import re
from pathlib import Path

from benchmarks.scenarios.errand import TaskRequest
from benchmarks.scenarios.matching import closest
from benchmarks.scenarios.plain.clerk import Clerk, Setback

Row = dict[str, str]


async def export(clerk: Clerk, errand: TaskRequest) -> Path:
    page, file = clerk.page, errand.folder / "orders.csv"

    async def download() -> None:
        await clerk.open(f"{errand.urls['shop']}/orders")
        await clerk.button("Export…", "#export").click()
        dialog = page.get_by_role("dialog", name="Export orders")
        await clerk.choose(dialog.get_by_label("Orders to include"), errand.job.inputs["state"])
        arrival = asyncio.create_task(page.wait_for_event("download"))
        trouble = asyncio.create_task(clerk.trouble.wait_for())
        try:
            await clerk.button("Download CSV", "button:not([formmethod])", dialog).click()
            await asyncio.wait((arrival, trouble), return_when=asyncio.FIRST_COMPLETED)
            if not arrival.done():
                raise Setback("no file came")
            await arrival.result().save_as(file)
        finally:
            arrival.cancel()
            trouble.cancel()
            await asyncio.gather(arrival, trouble, return_exceptions=True)

    await clerk.persist(download)
    return file


async def transfer(clerk: Clerk, errand: TaskRequest) -> None:
    page = clerk.page

    async def collect() -> list[Row]:
        await clerk.open(f"{errand.urls['shop']}/list")
        orders, following = [], page.get_by_role("link", name="Next", exact=True)
        for number in itertools.count(1):
            await clerk.until(page.get_by_text(f"Page {number}", exact=True))
            await page.wait_for_load_state()
            orders += await clerk.rows(page.get_by_role("table", name="All orders"))
            if not await following.count():
                break
            await following.click()
        return orders

    async def enter(order: Row) -> None:
        if await _is_entered(clerk, f"{errand.urls['warehouse']}/shipments", order["Number"]):
            return
        for label, column in (("订单号", "Number"), ("收件人", "Customer"), ("书名", "Book")):
            await clerk.fill(page.get_by_label(label), order[column])
        await _save(clerk)

    for order in await clerk.persist(collect):
        if order["State"] == errand.job.inputs["state"]:
            await clerk.persist(functools.partial(enter, order))


async def batch(clerk: Clerk, errand: TaskRequest) -> None:
    page = clerk.page

    async def enter(row: Row) -> None:
        if await _is_entered(clerk, f"{errand.urls['warehouse']}/receipts", row["单号"]):
            return
        for label in ("单号", "书名", "数量", "到货日期"):
            await clerk.fill(page.get_by_label(label), row[label])
        await clerk.choose(page.get_by_role("combobox", name="仓库"), row["仓库"])
        await page.get_by_role("radio", name=row["质检"], exact=True).check()
        await _save(clerk)

    assert errand.job.rows
    for row in csv.DictReader(errand.job.rows.decode("gbk").splitlines()):
        await clerk.persist(functools.partial(enter, row))


async def _is_entered(clerk: Clerk, address: str, number: str) -> bool:
    await clerk.open(address)
    rows = await clerk.rows(clerk.page.get_by_role("table", name="已登记"))
    return any(next(iter(row.values())) == number for row in rows)


async def _save(clerk: Clerk) -> None:
    await clerk.button("保存", "#save").click()
    await clerk.until(clerk.page.get_by_text("保存成功"))


async def query(clerk: Clerk, errand: TaskRequest) -> Path:
    async def search() -> list[Row]:
        await clerk.open(f"{errand.urls['shop']}/")
        await clerk.button("Search", "#search button").click()
        return await clerk.rows(clerk.page.get_by_role("table", name="Results"))

    books = {book["Title"]: book for book in await clerk.persist(search)}
    title = closest(errand.job.inputs["request"], {title: f"{title} {book['Author']}" for title, book in books.items()})
    errand.answer.write_text(json.dumps({key: books[title][key] for key in ("Title", "Price", "In stock")}))
    return errand.answer


async def dynamic(clerk: Clerk, errand: TaskRequest) -> None:
    page, task, picker = clerk.page, errand.job.inputs["task"], errand.job.inputs["picker"]
    row = page.get_by_role("row").filter(has=page.get_by_role("cell", name=task, exact=True))
    dialog = page.get_by_role("dialog", name=f"分配任务 {task}", exact=True)

    async def assign() -> None:
        await clerk.open(f"{errand.urls['warehouse']}/tasks")
        await clerk.fill(page.get_by_label("任务号"), task)
        await clerk.until(row)
        if "已分配" in await row.inner_text():
            return
        await clerk.click(clerk.button("分配", "[name=assign]", row))
        await clerk.click(dialog.get_by_role("combobox"))
        await clerk.click(dialog.get_by_role("option", name=picker, exact=True))
        await clerk.until(dialog.get_by_role("combobox").filter(has_text=re.compile(f"^{picker}$")))
        await clerk.click(clerk.button("确定", "#confirm", dialog))
        await clerk.until(page.get_by_text("分配成功"))

    await clerk.persist(assign)


async def recovery(clerk: Clerk, errand: TaskRequest) -> None:
    page, inputs, address = clerk.page, errand.job.inputs, f"{errand.urls['shop']}/refunds"

    async def refund() -> None:
        await clerk.open(address)
        await clerk.fill(page.get_by_label("Order number"), inputs["order"])
        await clerk.button("Continue", "#continue").click()
        await clerk.until(page.get_by_role("heading", name=f"Order {inputs['order']}", exact=True))
        await page.wait_for_load_state()
        if await page.get_by_text("Already refunded").count():
            return
        await clerk.fill(page.get_by_label("Amount"), inputs["amount"])
        await clerk.choose(page.get_by_label("Reason"), inputs["reason"])
        await clerk.button("Refund", "#send").click()
        if not page.url.startswith("http"):
            raise Setback("the connection was dropped")
        await clerk.until(page.get_by_text("Refund issued"))

    await clerk.never_resend(address)
    await clerk.persist(refund)


SCRIPTS = {script.__name__: script for script in (export, transfer, batch, query, dynamic, recovery)}
