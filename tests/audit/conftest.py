import json

import pytest

from surefoot.audit.runner import audit
from surefoot.audit.sources import read_input
from surefoot.vocabulary.settings import Settings


@pytest.fixture
def audit_of(warm_browser):
    """Audits a file, a folder or a run in the shared browser."""

    def audited(source, *, explain=False, **given):
        settings = Settings.load(**{"timeout": 30, **given})
        work = audit(read_input(str(source), settings.home), settings, explain=explain, browser=warm_browser.chromium)
        return warm_browser.loop.finish(work)

    return audited


@pytest.fixture
def judge(audit_of, tmp_path):
    """Writes pages and lines, and gives the result's actions and claims by id."""

    def judged(pages, lines, **options):
        for name, content in pages.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else f"<!doctype html>{content}".encode()
            )
        written = (json.dumps({"id": name, "page": next(iter(pages), None), **line}) for name, line in lines.items())
        (tmp_path / "actions.jsonl").write_text("\n".join(written))
        result = audit_of(tmp_path / "actions.jsonl", **options).written()
        return {each["id"]: each for each in result["actions"] + result["claims"]}

    return judged


@pytest.fixture
def their_page(warm_browser):
    """Runs `work(page)` on a plain Playwright page, as someone's own script has one: with nothing of Surefoot in it."""

    def with_page(work, **options):
        async def run():
            context = await warm_browser.chromium.playwright.new_context(**options)
            try:
                return await work(await context.new_page())
            finally:
                await context.close()

        return warm_browser.loop.finish(run())

    return with_page
