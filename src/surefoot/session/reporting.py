"""Puts a step's result together."""

import time

from surefoot.page.core.window import Window
from surefoot.page.view.changes import NOTHING
from surefoot.session.attempt import Attempt
from surefoot.session.desk import Desk, EarlierFault
from surefoot.session.options import Footing
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.steps import Step

_MOST_CALLS = 50
_SLOW_SECONDS = 1


class StillInDoubt(Refusal):
    """A step is not sent, since it may already have been."""


def report(
    desk: Desk, step: Step, attempt: Attempt, refusal: Refusal | None, change: str, started: float
) -> StepResult:
    activity, in_doubt = desk.window.activity, attempt.is_in_doubt
    if in_doubt and not refusal:
        refusal = Refusal("invalid", "its confirmation could not be written to the journal")
    result = StepResult(
        status="unknown" if in_doubt or isinstance(refusal, StillInDoubt) else "failed" if refusal else "ok",
        number=desk.number,
        step=str(step),
        stage=desk.stage,
        url=desk.window.url,
        view=change,
        changed=change not in ("", NOTHING),
        dialogs=tuple(activity.dialogs),
        tabs=tuple(tab.page.url for tab in activity.tabs),
        downloads=tuple(attempt.downloads),
        calls=tuple(exchange.as_call() for exchange in activity.calls()[-_MOST_CALLS:]),
        console_errors=tuple(activity.console_errors),
        notes=tuple(_notes(desk)),
        heals=attempt.heals(refusal),
        seconds=round(time.monotonic() - started, 4),
        error=_failure(desk, step, refusal, in_doubt) if refusal else None,
    )
    return desk.record.secrets.mask(result).model_copy(update={"output": None if refusal else attempt.output})


def footing_after(window: Window, attempt: Attempt, url_before: str) -> Footing:
    loads = [each for each in window.activity.exchanges.values() if each.is_for_top]
    has_loaded = window.activity.status is not None
    return Footing(
        url=window.url,
        has_moved=has_loaded or window.url != url_before,
        has_loaded=has_loaded,
        status=next((each.response.status for each in reversed(loads) if each.response), None),
        came_by_get=any(each.request.method == "GET" and not each.request.redirected_from for each in loads),
        shows_answer_to_post=window.shows_answer_to_post,
        has_other_tabs=len(window.tabs) > 1,
        came_to_nothing=window.activity.came_to_nothing,
        intent=attempt.intent,
        appeared=attempt.appeared,
    )


def _failure(desk: Desk, step: Step, refusal: Refusal, in_doubt: bool) -> Failure:
    message = refusal.message
    if in_doubt:
        message = f"{step} was sent, and nothing confirms or denies it: {message}"
    if refusal.reason == "unexpected" and (errors := desk.window.activity.console_errors):
        message += f" (the page logged: {errors[0].splitlines()[0] if errors[0] else ''})"
    number = refusal.number if isinstance(refusal, EarlierFault) else desk.number
    return Failure(reason=refusal.reason, message=message, step=number, candidates=refusal.candidates)


def _notes(desk: Desk) -> list[str]:
    activity = desk.window.activity
    notes = list(activity.notes)
    notes += [
        f"requests to {host} were dropped, since it is not allowed" for host in desk.window.context.take_refused()
    ]
    for exchange in activity.exchanges.values():
        request, response = exchange.request, exchange.response
        if exchange.is_open and request.url not in activity.polls and time.time() - exchange.started > _SLOW_SECONDS:
            notes.append(f"{request.method} {request.url} was still open when the step ended")
        elif exchange.is_navigation and not exchange.is_for_top and response and response.status >= 400:
            notes.append(f"the frame at {request.url} answered with HTTP {response.status}")
    if activity.plan and not activity.dialogs:
        notes.append("the step planned for a dialog, and none appeared")
    return notes
