"""The two things that a model is asked of a picture: what it shows, and where a described thing is."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from surefoot.page.core.step_context import StepContext
from surefoot.page.core.vision_state import VisionModel
from surefoot.page.vision.model_images import ModelImage, area_of, show
from surefoot.page.vision.named_screenshots import require_fresh
from surefoot.page.vision.pixel_targets import PointTarget
from surefoot.page.vision.surfaces import for_a_person
from surefoot.page.wait.retry import retry
from surefoot.pixels.captchas import mentions_captcha
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, Verb, quoted

_MOST_TRIES = 2


async def examine(ctx: StepContext, question: str, options: Sequence[str], within: Target | None) -> str:
    viewer = _viewer(ctx, question, '"examine"')
    showing = await retry(ctx, lambda: _shown(ctx, within))
    with ctx.clock.paused():
        return await viewer.examine(question, options, showing.picture)


async def described(ctx: StepContext, target: Target, verb: Verb) -> PointTarget:
    """The model is asked again only if the place changed while it was thinking."""
    description, eyes = target.looks_like or "", ctx.vision
    viewer = _viewer(ctx, description, '"looks_like"')
    for tries in itertools.count(1):
        showing = await _shown(ctx, target.within)
        if (pointing := eyes.pointed_out.get((description, showing.picture))) is None:
            with ctx.clock.paused():
                pointing = await viewer.point_out(description, showing.picture)
            eyes.pointed_out = dict([*list(eyes.pointed_out.items())[-1:], ((description, showing.picture), pointing)])
        ctx.clock.restart()
        if pointing.count != 1:
            seen = "several things that look" if pointing.count else "nothing that looks"
            raise Refusal(
                "ambiguous" if pointing.count else "not_found", f"the model sees {seen} like {quoted(description)}"
            )
        shot = showing.shot
        point = showing.marks[pointing.mark - 1].centre if pointing.mark else shot.on_screen(*pointing.point or (0, 0))
        try:
            return PointTarget(target, verb, shot, point, await require_fresh(ctx, shot, point))
        except Refusal as refusal:
            if refusal.reason != "stale" or tries == _MOST_TRIES:
                raise
    raise AssertionError


def _viewer(ctx: StepContext, words: str, needed_by: str) -> VisionModel:
    if mentions_captcha(words):
        raise for_a_person(quoted(words))
    if ctx.vision.model is None:
        raise Refusal("invalid", f"{needed_by} needs a model, and none can be asked from here")
    return ctx.vision.model


async def _shown(ctx: StepContext, within: Target | None) -> ModelImage:
    showing = await show(ctx, next_path(ctx, "shown"), await area_of(ctx, within), with_marks=True)
    showing.require_clear()
    return showing


def next_path(ctx: StepContext, stem: str) -> Path:
    paths = (ctx.vision.folder() / f"{stem}-{number}.png" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())
