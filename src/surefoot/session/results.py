"""Words a step's result from its observation and its outcome."""

from surefoot.outcome.judge import Outcome
from surefoot.session.attempt import Attempt
from surefoot.session.writes.intents import in_doubt
from surefoot.session.writes.shown_writes import as_shown
from surefoot.vocabulary.observation import Observation
from surefoot.vocabulary.results import Call, Failure, StepResult
from surefoot.vocabulary.view_lines import ViewData

_MOST_CALLS = 50
_SLOW_SECONDS = 1


def result_of(attempt: Attempt, seen: Observation, outcome: Outcome, view: ViewData, seconds: float) -> StepResult:
    """All of it is masked but its output."""
    ctx, healer, refusal = attempt.ctx, attempt.options.healer, outcome.refusal
    calls = [Call(method=each.method, url=each.url, status=each.status, failure=each.failure) for each in seen.calls]
    result = StepResult(
        status=outcome.status,
        number=ctx.number,
        step=str(attempt.step),
        stage=attempt.options.stage,
        url=seen.url,
        view=view.text,
        view_data=view,
        changed=seen.change is not None and seen.change.is_any,
        dialogs=seen.dialogs,
        tabs=seen.tabs,
        downloads=tuple(attempt.downloads),
        calls=tuple(calls[-_MOST_CALLS:]),
        writes=tuple(as_shown(each, ctx.record.secrets) for each in seen.writes[:_MOST_CALLS]),
        messages=tuple(dict.fromkeys(each.text for each in seen.page.messages if each.is_new and not each.is_shown)),
        console_errors=seen.console_errors,
        notes=tuple(_notes(attempt, seen)),
        heals=healer.heals(ctx.number, refusal, has_acted=seen.has_acted and not seen.came_to_nothing)
        if healer
        else (),
        seconds=round(seconds, 4),
        error=_failure(attempt, seen, outcome),
    )
    return ctx.record.secrets.mask(result).model_copy(update={"output": None if refusal else attempt.output})


def _failure(attempt: Attempt, seen: Observation, outcome: Outcome) -> Failure | None:
    if (refusal := outcome.refusal) is None:
        return None
    message = refusal.message
    if outcome.status == "unknown" and seen.has_intent:
        message = in_doubt(attempt.step, message)
    if refusal.reason == "unexpected" and seen.console_errors:
        message += f" (the page logged: {next(iter(seen.console_errors[0].splitlines()), '')})"
    number = refusal.step or attempt.ctx.number
    return Failure(reason=refusal.reason, message=message, step=number, candidates=refusal.candidates)


def _notes(attempt: Attempt, seen: Observation) -> list[str]:
    activity, context = attempt.ctx.activity, attempt.ctx.window.context
    notes = [*activity.notes]
    notes += [f"requests to {host} were dropped, since it is not allowed" for host in context.take_refused()]
    for request in seen.requests:
        if request.is_open and request.seconds > _SLOW_SECONDS:
            notes.append(f"{request.method} {request.url} was still open when the step ended")
        elif request.kind == "frame" and (request.status or 0) >= 400:
            notes.append(f"the frame at {request.url} answered with HTTP {request.status}")
    if activity.plan and not seen.dialogs:
        notes.append("the step planned for a dialog, and none appeared")
    return notes
