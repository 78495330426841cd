"""The public Python surface."""

import asyncio
import re

import pytest

import surefoot
from surefoot.vocabulary.steps import STEPS

pytestmark = pytest.mark.shared_tab


def test_the_public_namespace_is_pinned():
    assert [name for name in dir(surefoot) if getattr(surefoot, name)] == [
        *("AsyncSession", "Invalid", "OutcomeUnknown", "RunResult", "Session", "StepFailed", "StepResult"),
        *(
            "SurefootError",
            "TaskResult",
            "Verdict",
            "View",
            "capture",
            "capture_async",
            "close",
            "resume",
            "resume_async",
        ),
        *("run", "run_async", "verdict", "verdict_async"),
    ]


@pytest.mark.parametrize("kind", [surefoot.Session, surefoot.AsyncSession])
def test_there_is_a_method_for_each_step(kind):
    for_lenders = {"borrow", "executor", "run_in_loop"}
    assert {name for name in dir(kind) if not name.startswith("_")} - for_lenders == {
        *STEPS,
        "do",
        "look",
        "run",
        "step",
    }


PAGE = "<label>Order <input id=o></label><button onclick=\"record(o.value); p.textContent = 'Shipped'\">Search</button><p id=p>"


def test_a_session_runs_in_a_browser_of_its_own(site):
    with surefoot.Session() as session:
        session.open(site.page(PAGE))
        session.fill("Order", "A17")
        assert "Shipped" in session.click("Search").view
    assert site.events == ["A17"]
    with pytest.raises(surefoot.Invalid, match="not open"):
        session.look()


def test_an_async_session_is_the_same_with_await(site):
    async def search():
        async with surefoot.AsyncSession() as session:
            await session.open(site.page(PAGE))
            await session.fill("Order", "A17")
            await session.click("Search")
            return str(await session.look())

    assert "Shipped" in asyncio.run(search())
    assert site.events == ["A17"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda session: session.click({"nme": "Go"}), 'did you mean "name"'),
        (lambda session: session.click("Pay", irreversible=True, repeatable=True), '"repeatable"'),
        (lambda session: session.press("Entr"), 'did you mean "Enter"'),
        (lambda session: session.open("example"), "http://"),
        (lambda session: session.look(page=0), "from 1"),
        (lambda _: surefoot.Session(viewport="wide"), "1280x720"),
    ],
)
def test_a_wrong_argument_is_invalid_and_says_why(session, call, cause):
    with pytest.raises(surefoot.Invalid, match=re.escape(cause)):
        call(session)
