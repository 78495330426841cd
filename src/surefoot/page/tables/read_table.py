"""`table`: all the rows, page after page."""

from surefoot.page.core.step_context import StepContext
from surefoot.page.tables.paging import Pager
from surefoot.page.tables.records import records
from surefoot.page.tables.table_page import MOST_ROWS, TablePage, read_page
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.steps import Table


async def read_table(ctx: StepContext, step: Table) -> list[dict[str, str]]:
    pages = [await read_page(ctx, step, step.limit)]
    count = len(pages[0].rows)
    pager = Pager(ctx, step, pages[0])
    while step.next and count < (step.limit or MOST_ROWS) and (page := await pager.turn(step.limit)):
        if not page.goes_on and _repeats_and_adds(page, pages, count):
            pages, count = [], 0
        pages.append(page)
        count += len(page.rows)
    what = pages[-1].table.what
    is_cut_short = len(pages) == 1 and pages[0].is_short and count < (step.limit or MOST_ROWS)
    if is_cut_short and not (await pages[0].table.call("findPager", 1))["exists"]:
        raise Refusal("unexpected", f"{what} says that it has more rows than the {count} that scrolling brings")
    if count >= MOST_ROWS and not step.limit:
        raise Refusal("unexpected", f"{what} does not end after {MOST_ROWS} rows; give the step a limit")
    if banners := sum(page.banners for page in pages):
        ctx.activity.note(f"rows that run across {what}, such as group headings, were left out: {banners}")
    return await records(await ctx.tab.top(), pages, step)


def _repeats_and_adds(page: TablePage, earlier: list[TablePage], count: int) -> bool:
    """Some lists answer "load more" by drawing all the earlier rows anew."""
    return len(page.rows) > count and page.texts[:count] == tuple(text for each in earlier for text in each.texts)
