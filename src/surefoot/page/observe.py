"""From what happened in the browser during a step to plain values."""

import contextlib
from collections.abc import Collection
from dataclasses import replace

from surefoot.page.core.frame_context import Gone
from surefoot.page.core.step_context import StepContext
from surefoot.vocabulary.observation import Message, Observation, PageEvidence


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
        has_thrown=activity.has_thrown,
    )


async def read_evidence(ctx: StepContext, input_at: float, standing: Collection[str]) -> PageEvidence:
    """What the frames show of the step's outcome. Raises `Gone` if the page is left meanwhile.

    `standing` are the messages that every page of the site seems to have.
    """
    since, messages, invalid = ctx.window.in_page_time(input_at), [], []
    answers = [await (top := await ctx.tab.top()).call(*ctx.evidence_query)]
    for frame in top.with_frames_inside()[1:]:
        with contextlib.suppress(Gone):
            answers.append(await frame.call(*ctx.evidence_query))
    answers = [each for each in answers if each]
    for answer in answers:
        for each in answer["messages"]:
            is_standing = each["came_with_page"] and each["kind"] != "field" and each["text"] in standing
            messages.append(
                Message(
                    **{key: each[key] for key in each if key != "at"}, is_new=each["at"] >= since and not is_standing
                )
            )
        invalid += [Message(text, "field", field=name) for name, text in answer["invalid"]]
    return PageEvidence(
        tuple(messages),
        tuple(invalid),
        undone=next((each["undone"] for each in answers if each["undone"]), ""),
        shows_login=any(each["showsLogin"] for each in answers),
        asks=next((each["asks"] for each in answers if each["asks"]), ""),
    )


async def shown_text(ctx: StepContext) -> tuple[list[str], list[str]]:
    """The lines of all frames, and the values of their fields."""
    top = await ctx.tab.top()
    answers = [await frame.call("shownText") for frame in top.with_frames_inside()]
    return [line for each in answers for line in each["lines"]], [it for each in answers for it in each["values"]]
