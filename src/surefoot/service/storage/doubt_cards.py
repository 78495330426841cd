"""What a person needs to find a step in doubt on the site, from that attempt's own entries in the journal."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from surefoot.journal.tables import intents, runs, steps
from surefoot.text.messages import Translatable, joined
from surefoot.vocabulary.results import SentRequest, StepResult
from surefoot.vocabulary.targets import quoted

_MAY_STILL_RUN = Translatable(
    " The function may still be running: stop the run's worker before you say that it did not."
)
_WORKER_LOST = Translatable(
    " Its worker was lost. If that one is only frozen, stop it before you say that the step did not."
)
_ENTERING = ("fill", "select", "check", "uncheck", "type", "upload")
_MOST_STEPS = 100
_LONGEST_LINE = 1000


class DoubtCard(NamedTuple):
    text: str
    """The question, and then a line for each particular."""
    screenshot: str | None
    """The step's own. Another would show what an earlier attempt or step came to."""


def doubt_card(connection: Connection, doubt: Row[Any]) -> DoubtCard:
    """`doubt` is an intent. A step whose worker was killed has no entry of its own."""
    of_run = select(steps).where(steps.c.run == doubt.run).order_by(steps.c.id.desc())
    own = connection.execute(of_run.where(steps.c.number == doubt.number)).first()
    earlier = select(func.max(intents.c.number)).where(intents.c.run == doubt.run, intents.c.number < doubt.number)
    since_last_write = steps.c.number.between((connection.scalar(earlier) or 0) + 1, doubt.number)
    leading = connection.execute(of_run.where(since_last_write).limit(_MOST_STEPS)).all()
    before = next((step for step in leading if step.number < doubt.number), own)
    result = StepResult.model_validate(own.result) if own else None
    ending = connection.scalar(select(runs.c.result).where(runs.c.id == doubt.run)) or {}
    particulars = {
        Translatable("doubt::Key"): doubt.once_text,
        Translatable("doubt::Item"): doubt.item,
        Translatable("doubt::Entered"): "; ".join(reversed(list(_entries(leading)))),
        Translatable("doubt::Page"): before and before.result.get("url"),
        Translatable("doubt::Request"): "; ".join(map(_request, result.writes if result else ())),
        Translatable("doubt::Cause"): result.error.message
        if result and result.error
        else ending.get("error", {}).get("message"),
    }
    numbered = next((step for step in leading if step.position), None)
    question = Translatable(
        "Step {number} ({step}) may have been sent. Look at the site: did it go through?{warning}",
        number=doubt.number - (numbered.number - numbered.position if numbered else 0),
        step=doubt.step,
        warning=_WORKER_LOST if own is None else _MAY_STILL_RUN if "call" in own.arguments else "",
    )
    lines = [Translatable("{name}: {text}", name=name, text=_one_line(it)) for name, it in particulars.items() if it]
    return DoubtCard(joined([question, *lines], "\n"), own.screenshot if own else None)


def _entries(latest_first: Sequence[Row[Any]]) -> Iterator[str]:
    """Since the form's page was opened."""
    for step in takewhile(lambda step: "open" not in step.arguments, latest_first):
        if step.result["status"] != "failed" and any(verb in step.arguments for verb in _ENTERING):
            values = ", ".join(map(quoted, step.arguments.get("value") or step.arguments.get("file") or ()))
            yield step.result["step"] + (values and f" = {values}")


def _request(write: SentRequest) -> str:
    answer = "stopped" if write.is_stopped else f"answered {write.status}" if write.status else "no answer"
    return f"{write.method} {write.url} ({answer}) {', '.join(f'{name}={quoted(it)}' for name, it in write.fields)}"


def _one_line(text: str) -> str:
    """So that a page's text cannot pass for another particular."""
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"
