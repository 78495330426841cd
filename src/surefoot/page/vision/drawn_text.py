"""Drawn text as a step's output and as lines of the view."""

import re

from surefoot.page.core.step_context import StepContext
from surefoot.page.vision.pixel_search import drawn_places
from surefoot.page.vision.surface_images import SurfaceImage, image_of
from surefoot.page.vision.surfaces import Surface, for_a_person
from surefoot.page.vision.text_search import TextMatch
from surefoot.page.wait.retry import NotYet
from surefoot.pixels import captchas
from surefoot.pixels.drawing import Label, rows_of
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import Target, quoted

_LETTER_AMONG_DIGITS = re.compile(r"\d[OoIl]\d|\dO\b")
# Many fonts draw I and l alike, so one whose case does not fit its code is a guess.
_I_OR_L = re.compile(r"(?a)\b(?=\w*\d)\w*(?:[A-Z]l[A-Z\d]|\dl[A-Z]|[a-z]I|\dI[a-z])|\bl[A-Z]+\d")


def _is_doubtful(label: Label) -> bool:
    has_twin = any(glyph.may_be_twin for glyph in label.glyphs)
    return has_twin or bool(_LETTER_AMONG_DIGITS.search(label.text) or _I_OR_L.search(label.text))


def text_of(hit: TextMatch) -> str:
    """A value that OCR is unsure of is never given."""
    surface_image, labels = hit.surface_image, hit.surface_image.drawing.inside(hit.box)
    if captchas.mentions_captcha(hit.label.text):
        raise for_a_person(hit.what)
    if surface_image.secret.intersection(labels):
        raise Refusal("blocked", f"{hit.what} holds a secret, which is never read")
    if not labels and not surface_image.picture.is_blank(hit.box.grown(-5, -3)):
        raise NotYet("unexpected", f"what is drawn at {hit.what} cannot be read")
    if unsure := next((label for label in labels if not label.without_icon.is_sure), None):
        raise NotYet("unexpected", f"drawn {quoted(surface_image.shown(unsure))} cannot be read for certain")
    text = hit.value or _joined(surface_image, labels)
    if any(map(_is_doubtful, [hit.label] if hit.value else labels)):
        raise NotYet("unexpected", f"drawn {quoted(text)} has a letter that may be a digit, or the reverse")
    return text


async def all_text_of(ctx: StepContext, surface: Surface) -> str:
    surface_image = await image_of(ctx, surface)
    if not surface_image.is_whole:
        raise Refusal("unexpected", f"{surface.what} is too large to be read whole")
    if captchas.zones(surface_image.drawing):
        raise for_a_person(f"a part of {surface.what}")
    labels = list(surface_image.drawing.labels)
    if unsure := [label for label in labels if not label.without_icon.is_sure or _is_doubtful(label)]:
        ctx.activity.note(f"{len(unsure)} pieces of drawn text could not be read for certain, and are left out")
    return _joined(surface_image, [label for label in labels if label not in unsure])


async def only_surface(ctx: StepContext, target: Target) -> Surface:
    """For `{drawn: true}` with no words."""
    places = await drawn_places(ctx, target)
    if target.within:
        places = [each for each in places if each.is_inside]
    if len(places) != 1:
        count = f"{len(places)} drawn regions match" if places else "no drawn region matches"
        raise NotYet("ambiguous" if places else "not_found", f"{count} {target}")
    return places[0]


def _joined(surface_image: SurfaceImage, labels: list[Label]) -> str:
    return " ".join(surface_image.shown(label) for row in rows_of(labels) for label in row)
