"""`table`: all the rows, page after page."""

from surefoot.page.core.step_context import StepContext
from surefoot.page.tables.paging import Pager
from surefoot.page.tables.records import records
from surefoot.page.tables.table_page import MOST_ROWS, TablePage, read_page
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import NONE, Table


async def read_table(ctx: StepContext, step: Table) -> list[dict[str, str]]:
    pages = [await read_page(ctx, step, step.limit)]
    count, most = len(pages[0].rows), step.limit or MOST_ROWS
    pager = Pager(ctx, step, pages[0])
    while step.next not in (None, NONE) and count < most and (page := await pager.turn(step.limit)):
        if not page.goes_on and _repeats_and_adds(page, pages, count):
            pages, count = [], 0
        pages.append(page)
        count += len(page.rows)
    what = pages[-1].table.what
    if len(pages) == 1 and count < most and step.next != NONE:
        await pager.confirm_only_page()
    if count >= MOST_ROWS and not step.limit:
        raise Refusal("unexpected", f"{what} does not end after {MOST_ROWS} rows; give the step a limit")
    if banners := sum(page.banners for page in pages):
        ctx.activity.note(f"rows that run across {what}, such as group headings, were left out: {banners}")
    return await records(await ctx.tab.top(), pages, step)


def _repeats_and_adds(page: TablePage, earlier: list[TablePage], count: int) -> bool:
    """Some lists answer "load more" by drawing all the earlier rows anew."""
    return len(page.rows) > count and page.texts[:count] == tuple(text for each in earlier for text in each.texts)
