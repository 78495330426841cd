"""Typing into a drawing, and reading it back from the pixels."""

from dataclasses import dataclass

from surefoot.page.core.step_context import StepContext
from surefoot.page.vision import pixel_pointer
from surefoot.page.vision.key_focus import KeyFocus, keys_go_to
from surefoot.page.vision.pixel_targets import PixelTarget, PointTarget, TextTarget
from surefoot.page.vision.redraw import ScreenBefore, reaction
from surefoot.page.vision.screen import placement_of, snap
from surefoot.page.vision.surface_images import SurfaceImage, image_from, image_of, laid_on, read_pixels, require_ocr
from surefoot.page.vision.surfaces import Surface, for_a_person
from surefoot.pixels import layout, uncertainty
from surefoot.pixels.drawing import Glyph, Label, rows_of
from surefoot.text.field_values import same_value
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.hosts import refuse_other_host
from surefoot.vocabulary.targets import quoted

_MOST_ERASINGS, _MOST_READINGS = 8, 3
_SHORTEST_TAIL = 6


async def fill(ctx: StepContext, place: PixelTarget, values: tuple[str, ...]) -> None:
    surface = place.surface
    assert surface
    if len(values) > 1 or "\n" in values[0] or "\t" in values[0]:
        raise Refusal("rejected", f"{place.what} is drawn, so it takes one value of one line, with no tab")
    value, box = values[0], await _field_box(ctx, place, surface)
    await _refuse_other_host(ctx, surface)
    await reaction(ctx, await pixel_pointer.press(ctx, place), awaits_change=False)
    keys = await keys_go_to(ctx)
    if keys is None or not (keys.surface or await _is_editor_over(keys, surface, box)):
        raise Refusal("rejected", f"{place.what} did not take the focus")
    field = _Field(ctx, surface, box, keys, place.what, _landmarks(place, box))
    await field.erase()
    if is_secret := ctx.vision.secrets.mask(value) != value:
        ctx.vision.state_of(surface.element).secret_places.append((value, box))
    # The first character shows whether keys come here at all, before a secret is typed into something else.
    if value and not await field.changes_by(value[:1]):
        raise Refusal("rejected", f"{place.what} did not take what was typed; the rest was not typed")
    if value[1:]:
        await field.labels()
        await field.changes_by(value[1:])
    await field.read_back(value, hint=place.target.name or "", is_secret=is_secret)


def _landmarks(place: PixelTarget, box: Box) -> list[Label]:
    """The words by which the field is known: its caption, and the start of the row that it was picked by."""
    if not isinstance(place, TextTarget):
        return []
    before = [
        each
        for each in place.hit.surface_image.drawing.labels
        if each.box.is_level_with(box) and each.box.right < box.left
    ]
    row = before[:2] if place.target.within or place.target.near else []
    return [each for each in (place.hit.label, *row) if each.is_sure and not box.has(each.box.centre)]


async def _field_box(ctx: StepContext, place: PixelTarget, surface: Surface) -> Box:
    """Filling begins with a click, which must not press a button."""
    if isinstance(place, TextTarget):
        drawing, box = place.hit.surface_image.drawing, place.hit.box
    else:
        assert isinstance(place, PointTarget)
        drawing = (await image_of(ctx, surface, may_scroll=False)).drawing
        left, top, _, _ = (await placement_of(surface.element)).box
        if (frame := layout.field_at(drawing, (place.point[0] - left, place.point[1] - top))) is None:
            raise Refusal(
                "rejected", f"no field is drawn at {place.what}; one with no box takes a click and a type step"
            )
        box = frame
    if any(
        layout.is_button(drawing, each) and each.box.left - box.left > 12 and not each.text[-1].isdigit()
        for each in drawing.inside(box)
    ):
        raise Refusal("rejected", f"{place.what} leads to a button, which takes no text")
    return box


async def _is_editor_over(keys: KeyFocus, surface: Surface, box: Box) -> bool:
    """Grids lay a real input over the cell that is being edited."""
    place = box.moved(*(await placement_of(surface.element)).box[:2])
    return keys.is_field and (await placement_of(keys.holder)).box.overlap(place).area > 0


async def _refuse_other_host(ctx: StepContext, surface: Surface) -> None:
    if ctx.secret_hosts is not None:
        refuse_other_host(await surface.element.frame.call("origin"), ctx.secret_hosts)


@dataclass
class _Field:
    ctx: StepContext
    surface: Surface
    box: Box
    keys: KeyFocus
    what: str
    landmarks: list[Label]

    async def changes_by(self, text: str = "", presses: tuple[str, ...] = (), *, awaits: bool = True) -> bool:
        ctx, before = self.ctx, await ScreenBefore.now(self.ctx)
        ctx.begin_action()
        await ctx.about_to_send()
        for key in presses:
            await ctx.tab.page.keyboard.press(key)
        await _type(ctx, text, is_field=self.keys.is_field)
        await reaction(ctx, before, awaits_change=awaits)
        self.keys = await keys_go_to(ctx) or self.keys
        place = self.box.moved(*(await placement_of(self.surface.element)).box[:2])
        return before.screen.change_to(await snap(ctx), place.grown(-1)) is not None

    async def labels(self) -> tuple[SurfaceImage, list[Label]]:
        # With what lies over it, which may be its editor.
        surface_image = await image_of(self.ctx, self.surface, may_scroll=False, unveiled=False)
        for landmark in self.landmarks:
            there = [
                glyph
                for each in surface_image.drawing.labels
                if each.box.overlap(landmark.box).area
                for glyph in each.glyphs
            ]
            if landmark.text not in uncertainty.corrected(there, landmark.text):
                raise Refusal("rejected", f"{self.what} moved while it was being filled")
        # By itself, since text that touches the border may be read as one line with the caption.
        own = await read_pixels(self.ctx, surface_image.picture.crop(self.box.grown(-1)), surface_image.picture.scale)
        return surface_image, list(own.labels)

    async def erase(self) -> None:
        """Few drawings know Control+A, and some would type the "a". In a grid, End would move to another cell."""
        if self.keys.kind == "field":
            await self.changes_by(presses=("ControlOrMeta+a", "Backspace"), awaits=False)
            return
        for _ in range(_MOST_ERASINGS):
            surface_image, labels = await self.labels()
            if not labels and surface_image.picture.is_blank(self.box.grown(-5, -3)):
                return
            count = sum(len(label.text) + 1 for label in labels) + 12
            # One key shows whether the rest would come here. A hint stays, whatever is pressed.
            if not await self.changes_by(presses=("Backspace",), awaits=False):
                return
            await self.changes_by(presses=("Backspace",) * count, awaits=False)

    async def read_back(self, value: str, *, hint: str, is_secret: bool) -> None:
        # A caret that touches the last letter blinks off in time.
        for _ in range(_MOST_READINGS):
            surface_image, labels = await self.labels()
            if self.keys.kind == "field" and same_value(value, (await self.keys.holder.call("readOut"))["text"]):
                return None
            glyphs = [glyph for label in labels for glyph in (*label.glyphs, Glyph(" "))][:-1]
            text = "".join(glyph.character for glyph in glyphs)
            if _shows(value, glyphs) or (not value and text.casefold() == hint.casefold()):
                return None
            if is_secret and _is_dots(text) and not surface_image.picture.is_blank(self.box.grown(-5, -3)):
                return self.ctx.activity.note(f"{self.what} hides what is typed, so it could not be read back")
            is_full = (
                bool(labels) and labels[-1].box.right - labels[0].box.left > self.box.width - 3 * self.box.height / 2
            )
            tail = "".join(text[2:].split()).casefold()
            if is_full and len(tail) >= _SHORTEST_TAIL and "".join(value.split()).casefold().endswith(tail):
                return self.ctx.activity.note(f"only the end of the value fits in {self.what} to be read back")
            await (await self.ctx.tab.top()).call("nextChange", 300)
        is_secret |= any(each.box.overlap(self.box).area for each in surface_image.secret)
        held = "something else" if is_secret else quoted(text)
        raise Refusal("rejected", f"{self.what} did not keep the value: it shows {held}")


def _shows(value: str, glyphs: list[Glyph]) -> bool:
    """The typed text decides between two similar characters that OCR is unsure of, and nothing else."""
    readings = "".join(glyph.character for glyph in glyphs), uncertainty.corrected(glyphs, value, leniently=False)
    return any(same_value(value, reading) for reading in readings)


def _is_dots(text: str) -> bool:
    return len({each for each in text if each.isalnum()} - set("oO0ec")) == 0


async def type_text(ctx: StepContext, keys: KeyFocus, text: str) -> None:
    """At the caret of a drawing, which must then show the text once more than before."""
    surface = keys.surface
    assert surface
    if surface.is_captcha:
        raise for_a_person(surface.what)
    if "\n" in text or "\t" in text:
        raise Refusal("rejected", f"{surface.what} takes a line break or a tab only from a press step")
    require_ocr()
    await _refuse_other_host(ctx, surface)
    earlier = await image_of(ctx, surface, may_scroll=False, unveiled=False)
    before = await ScreenBefore.now(ctx)
    ctx.begin_action()
    await ctx.about_to_send()
    await _type(ctx, text, is_field=keys.is_field)
    has_reacted = await reaction(ctx, before)
    if ctx.vision.secrets.mask(text) != text:
        change = before.screen.change_to(await snap(ctx))
        left, top, _, _ = (await placement_of(surface.element)).box
        ctx.vision.state_of(surface.element).secret_places += [(text, change.moved(-left, -top))] if change else []
        return ctx.activity.note(f"a secret that is typed into {surface.what} is not read back")
    for _ in range(_MOST_READINGS):
        picture = laid_on(None, await snap(ctx), await placement_of(surface.element))
        if _echoes(await image_from(ctx, surface, picture), text) > _echoes(earlier, text) or (
            has_reacted and not text.strip()
        ):
            return None
        await (await ctx.tab.top()).call("nextChange", 300)
    raise Refusal("rejected", f"{surface.what} does not show what was typed")


def _echoes(surface_image: SurfaceImage, text: str) -> int:
    rows = [[glyph for label in row for glyph in label.glyphs] for row in rows_of(surface_image.drawing.labels)]
    seen = "".join(uncertainty.corrected(row, text, leniently=False) for row in rows)
    return "".join(seen.split()).casefold().count("".join(text.split()).casefold())


async def _type(ctx: StepContext, text: str, *, is_field: bool) -> None:
    keyboard = ctx.tab.page.keyboard
    for character in text:
        if character.isascii() or is_field:
            await keyboard.type(character)
            continue
        # With no field to compose in, a drawing gets only key events.
        await ctx.tab.send("Input.dispatchKeyEvent", type="keyDown", key=character, text=character)
        await ctx.tab.send("Input.dispatchKeyEvent", type="keyUp", key=character)
