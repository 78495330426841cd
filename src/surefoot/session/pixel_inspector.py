"""An inspector that also knows what is drawn, so that a policy holds for pixels as it does for elements."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.page.core.frame_context import SOLE_MATCH, ElementHandle, Gone, Query
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import TargetListener, search
from surefoot.page.view.budget import DEFAULT_BUDGET
from surefoot.page.view.collect import see
from surefoot.page.vision import text_search
from surefoot.page.vision.fallback import PixelTargetListener, aim_at
from surefoot.page.vision.key_focus import keys_go_to
from surefoot.page.vision.model_images import ModelImage, area_of, show
from surefoot.page.vision.model_queries import next_path
from surefoot.page.vision.pixel_targets import PixelTarget, PointTarget, TextTarget
from surefoot.page.vision.screen import placement_of, snap
from surefoot.page.vision.surface_images import image_of
from surefoot.page.vision.surfaces import Surface, as_surface, for_a_person, surfaces
from surefoot.page.wait.retry import NotYet, retry
from surefoot.pixels import captchas, layout
from surefoot.pixels.drawing import has_ocr, rows_of
from surefoot.pixels.screen import Screen
from surefoot.session.inspector import Found, Inspector, found_as
from surefoot.text.destructive import is_command
from surefoot.text.secret_words import mentions_password
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Point
from surefoot.vocabulary.page_content import Control, DrawnControl, VisibleText
from surefoot.vocabulary.targets import Target, Verb, quoted


def _control(what: str, verb: Verb, *, doubt: str = "") -> DrawnControl:
    """Any drawn words may be a button's."""
    return DrawnControl(
        what=what,
        role="",
        name="",
        words=[],
        kind="field" if verb == "fill" else "button" if verb == "click" else "text",
        address="",
        posts=False,
        use="",
        question="",
        chosen=[],
        record="",
        awaits_button=False,
        is_password=False,
        takes_text=verb == "fill",
        longest=-1,
        text="",
        doubt=doubt,
    )


def _control_of(hit: text_search.TextMatch, verb: Verb) -> DrawnControl:
    surface_image, drawing, name = hit.surface_image, hit.surface_image.drawing, hit.surface_image.shown(hit.label)
    row = [each for each in layout.row_of(drawing, hit.label) if not layout.is_button(drawing, each)]
    # A fill's click presses whatever is drawn in its field.
    orders = [each.text for each in drawing.inside(hit.box) if verb == "fill" and is_command(each.text)]
    above = drawing.inside(drawing.dialog or hit.box.grown(300, 0).joined(hit.box.moved(0, -140)))
    return replace(
        _control(
            hit.what, verb, doubt="" if hit.label.without_icon.is_sure else "its words cannot be read for certain"
        ),
        name=name,
        words=orders or [name],
        kind="button" if orders or verb == "click" else "field" if verb == "fill" else "text",
        question=" ".join(surface_image.shown(each) for each in above if not layout.is_button(drawing, each))[:300],
        record=" ".join(surface_image.shown(each) for each in row if each is not hit.label)[:120],
        is_password=mentions_password(name),
        text=" ".join(each.text for each in drawing.inside(hit.box)),
    )


@dataclass(frozen=True)
class DrawnFound(Found):
    _hit: text_search.TextMatch | None = None

    async def wordings(self, known: Collection[str], *, afresh: bool) -> list[Target]:
        """Never a point, which means nothing in another run."""
        target, hit = self.target, self._hit
        if not afresh:
            return [target.model_copy(update={"drawn": True}) if self._is_wholly_drawn() else target]
        described = [Target(looks_like=target.looks_like, within=target.within)] if target.looks_like else []
        if hit is None or not hit.label.without_icon.is_sure or hit.label in hit.surface_image.secret:
            return described
        base = Target(name=hit.label.without_icon.text.strip(), drawn=True)
        found = await text_search.wordings_of(hit, base, self.verb)
        found = found or await text_search.wordings_of(hit, base, self.verb, narrowed=True)
        return [*found[:1], *(each for each in found[1:] if each.within and each.within.name in known)] or described

    def _is_wholly_drawn(self) -> bool:
        """A flow that says so need not wait to see whether an element comes."""
        return self._hit is not None and not self._hit.surface_image.surface.is_main


@dataclass(frozen=True)
class _PointedElement(Found):
    async def wordings(self, known: Collection[str], *, afresh: bool) -> list[Target]:
        described = (
            [Target(looks_like=self.target.looks_like, within=self.target.within)] if self.target.looks_like else []
        )
        return await super().wordings(known, afresh=True) or described


async def _at_point(
    ctx: StepContext, surface: Surface, point: Point, verb: Verb, what: str
) -> tuple[DrawnControl, text_search.TextMatch | None]:
    if not has_ocr():
        return _control(what, verb, doubt="what is drawn there cannot be read without the ocr extra"), None
    surface_image = await image_of(ctx, surface, may_scroll=False)
    left, top, _, _ = (await placement_of(surface.element)).box
    own = point[0] - left, point[1] - top
    if any(zone.has(own) for zone in captchas.zones(surface_image.drawing)):
        raise for_a_person(what)
    caption = layout.label_at(surface_image.drawing, own, as_field=True) if verb == "fill" else None
    if (label := caption or layout.label_at(surface_image.drawing, own)) is None:
        return _control(what, verb), None
    box = layout.field_named(surface_image.drawing, label) if caption else None
    hit = text_search.TextMatch(surface_image, label, box or label.box)
    return _control_of(hit, verb), hit


async def _found(ctx: StepContext, aim: PixelTarget) -> Found:
    target, verb, surface = aim.target, aim.verb, aim.surface
    if isinstance(aim, TextTarget):
        return DrawnFound(target, verb, _control_of(aim.hit, verb), ctx, aim.surface.element, aim.hit)
    assert isinstance(aim, PointTarget)
    if surface is None:
        element = aim.hit_at_point.meant
        return _PointedElement(target, verb, Control(**await element.call("purposeOf")), ctx, element)
    what = quoted(target.looks_like) if target.looks_like else f"a place in {surface.what}"
    control, hit = await _at_point(ctx, surface, aim.point, verb, what)
    control = replace(control, words=[*control.words, *filter(None, [target.looks_like])])
    return DrawnFound(target, verb, control, ctx, surface.element, hit)


async def _is_in_field(ctx: StepContext, aim: PixelTarget) -> bool:
    if aim.verb == "fill" or aim.surface is None or not has_ocr():
        return aim.verb == "fill"
    if isinstance(aim, TextTarget):
        return layout.field_at(aim.hit.surface_image.drawing, aim.hit.box.centre) is not None
    assert isinstance(aim, PointTarget)
    left, top, _, _ = (await placement_of(aim.surface.element)).box
    drawing = (await image_of(ctx, aim.surface, may_scroll=False)).drawing
    return layout.field_at(drawing, (aim.point[0] - left, aim.point[1] - top)) is not None


async def _with_what_is_drawn(found: Found) -> Found:
    """A click on a canvas itself lands on whatever is drawn in its middle."""
    surface = await as_surface(found._element) if found.verb == "click" else None
    if surface is None or surface.element not in (each.element for each in await surfaces(found._ctx)):
        return found
    if surface.is_captcha:
        raise for_a_person(surface.what)
    doubt = "it is a drawing, and the click would land on whatever is in its middle"
    is_icon = (await placement_of(surface.element)).box.width <= 100
    return found if is_icon else replace(found, control=_control(surface.what, "click", doubt=doubt))


class PixelInspector(Inspector):
    in_drawn_field = False
    """Whether the last place that was aimed at is a field, where letters are no shortcuts."""

    async def find(self, target: Target, verb: Verb) -> Found | None:
        found = await super().find(target, verb)
        async with self._executor.inspecting() as ctx:
            with contextlib.suppress(NotYet, Gone):
                if found:
                    return await _with_what_is_drawn(found)
                if verb in ("click", "fill"):
                    aim = await aim_at(ctx, await search(ctx, target, verb), may_wait=False)
                    return await _found(ctx, aim) if aim else None
        return found

    def queries_about_match(self, verb: Verb) -> list[Query]:
        return [*super().queries_about_match(verb), *([("asSurface", SOLE_MATCH)] if verb == "click" else [])]

    def _queries_after_text(self) -> list[Query]:
        return [("surfacesIn", False, None)] if has_ocr() else []

    async def focus(self) -> tuple[Control | None, list[Control]]:
        async with self._executor.inspecting() as ctx:
            keys = await retry(ctx, lambda: keys_go_to(ctx))
        if not (keys and keys.surface):
            return await super().focus()
        button = _control(keys.surface.what, "click", doubt="nothing shows what that key does in a drawing")
        return _control(keys.surface.what, "fill" if self.in_drawn_field else "any"), [button]

    async def visible_text(self) -> VisibleText:
        visible_text = await super().visible_text()
        with contextlib.suppress(Refusal):
            if self._window.tab.is_hung or not has_ocr():
                return visible_text
            async with self._executor.inspecting() as ctx:
                for surface in await surfaces(ctx):
                    if not surface.is_captcha and (surface.is_main or ctx.vision.has_worked_in(surface.element)):
                        surface_image = await image_of(ctx, surface, may_scroll=False)
                        rows = rows_of([label for label in surface_image.drawing.labels if label.is_sure])
                        visible_text.text += "".join(" ".join(map(surface_image.shown, row)) + "\n" for row in rows)
                        visible_text.prose += [surface_image.shown(row[0]) for row in rows if len(row) == 1]
        return visible_text

    async def screen(self) -> Screen:
        async with self._executor.inspecting() as ctx:
            return await snap(ctx)

    async def model_image(self, within: Target | None, *, with_marks: bool) -> tuple[Path, ModelImage]:
        """A picture for a model, of a region or of the viewport."""
        async with self._executor.inspecting() as ctx:
            path = next_path(ctx, "look")

            async def take() -> ModelImage:
                try:
                    area = await area_of(ctx, within) if within else None
                except NotYet as absent:
                    raise await absent.final() from None
                lines = (await see(ctx, most_per_list=DEFAULT_BUDGET)).lines if with_marks else []
                refs = {
                    each.ref: each.label
                    for line in lines
                    for each in line.elements
                    if line.kind != "section" or each.role == "clickable"
                }
                return await show(ctx, path, area, with_marks=with_marks, refs=refs)

            return path, await retry(ctx, take)


class TargetCheck(TargetListener, PixelTargetListener):
    """Shows `check_target` each element or drawn place just before a step uses it."""

    def __init__(self, inspector: PixelInspector) -> None:
        self._inspector = inspector

    async def check_target(self, found: Found) -> None:
        """May raise `Refusal`."""

    def queries(self, verb: Verb) -> list[Query]:
        return [*self._inspector.queries_about_match(verb), ("wordingsOf", SOLE_MATCH, verb)]

    async def on_target(self, ctx: StepContext, target: Target, verb: Verb, element: ElementHandle) -> None:
        self._inspector.in_drawn_field = False
        await self.check_target(await _with_what_is_drawn(await found_as(ctx, target, verb, element)))

    async def on_pixel_target(self, ctx: StepContext, aim: PixelTarget) -> None:
        await self.check_target(await _found(ctx, aim))
        self._inspector.in_drawn_field = await _is_in_field(ctx, aim)
