"""From what happened in the browser during a step to plain values."""

from dataclasses import replace

from surefoot.page.core.step_context import StepContext
from surefoot.vocabulary.observation import Observation


def observe(ctx: StepContext, known: Observation) -> Observation:
    """Adds to what the caller knows. It asks the page nothing, so it also works on one that has hung or crashed."""
    activity, window = ctx.activity, ctx.window
    was_asked = activity.unplanned is not None and activity.unplanned.kind != "alert"
    return replace(
        known,
        url=ctx.url,
        has_acted=ctx.inputs_sent > 0,
        is_cut_short=activity.is_cut_short,
        requests=tuple(each.record() for each in activity.own),
        has_loaded=activity.status is not None,
        error_page=activity.error_page(ctx.url),
        dialogs=tuple(activity.dialogs),
        is_stopped_by_dialog=was_asked and not activity.requested_before_dialog,
        tabs=tuple(tab.page.url for tab in activity.tabs),
        has_other_tabs=len(window.tabs) > 1,
        has_downloads=bool(activity.downloads),
        shows_answer_to_post=window.shows_answer_to_post,
        console_errors=tuple(activity.console_errors),
    )
