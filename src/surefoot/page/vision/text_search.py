"""From a target's words to what is drawn, by the rules that hold for elements. Uncertain OCR counts against a match."""

import re
from dataclasses import dataclass, field, replace

from surefoot.page.vision.surface_images import SurfaceImage
from surefoot.page.wait.retry import NotYet
from surefoot.pixels import layout, uncertainty
from surefoot.pixels.drawing import Label
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.targets import Target, Verb, quoted, spell

_MOST_LISTED = 5
_CAPTIONED = re.compile(r"(.+?)\s*(?::\s+|:(?!\d)|：|(?<!\d):)(\S.*)")


@dataclass(frozen=True)
class TextMatch:
    surface_image: SurfaceImage
    label: Label
    box: Box
    """What is used: the label itself, or the field, cell or value that it names."""
    is_sure: bool = True
    value: str | None = None
    """What follows the colon, when a caption and its value are one label."""

    @property
    def what(self) -> str:
        return f"drawn {quoted(self.surface_image.shown(self.label))}"

    @property
    def is_behind(self) -> bool:
        dialog = self.surface_image.drawing.dialog
        return dialog is not None and not dialog.has(self.box.centre)


@dataclass
class TextMatches:
    target: Target
    verb: Verb
    sheets: list[SurfaceImage]
    hits: list[TextMatch] = field(default_factory=list)

    def one(self) -> TextMatch:
        left = [hit for hit in self.hits if not hit.is_behind] or self.hits
        if not left:
            raise NotYet("not_found", f"nothing that is drawn matches {self.target}")
        if len(left) > 1:
            raise AmbiguousText(self.target, left)
        hit = left[0]
        if not hit.is_sure:
            raise NotYet("not_found", f"{hit.what} may be {self.target}, but cannot be read for certain")
        if hit.is_behind and self.verb in ("click", "fill"):
            raise NotYet("covered", f"{hit.what} is covered by a drawn dialog")
        if not hit.surface_image.is_whole:
            raise NotYet(
                "ambiguous", f"{hit.surface_image.surface.what} is too large to be read whole, so a twin may hide"
            )
        return hit

    async def near_misses(self) -> tuple[str, ...]:
        wanted = self.target.name or self.target.contains or ""
        scored: list[tuple[float, str]] = []
        for surface_image in self.sheets:
            texts = [label.text.strip() for label in surface_image.drawing.labels if label not in surface_image.secret]
            scored += zip(await surface_image.surface.element.frame.call("howAlike", texts, wanted), texts, strict=True)
        likely = [quoted(text) for score, text in sorted(scored, reverse=True) if score > 0.3]
        return tuple(dict.fromkeys(likely))[:_MOST_LISTED]


class AmbiguousText(NotYet):
    def __init__(self, target: Target, hits: list[TextMatch]) -> None:
        self._hits, self._target = hits, target
        super().__init__("ambiguous", f"{len(hits)} drawn things match {target}")

    async def final(self) -> "NotYet":
        listed, candidates = [], []
        for hit in self._hits[:_MOST_LISTED]:
            wording = next(iter(await wordings_of(hit, self._target, "click", narrowed=True)), None)
            candidates += [spell(wording.written())] if wording else []
            x, y = hit.box.centre
            doubt = "" if hit.is_sure else " (not read for certain)"
            listed.append(f"{hit.what}{doubt} " + (f"as {candidates[-1]}" if wording else f"at {x:.0f}, {y:.0f}"))
        more = f"; and {len(self._hits) - len(listed)} more" if len(self._hits) > len(listed) else ""
        refusal = NotYet("ambiguous", f"{self.message}: {'; '.join(listed)}{more}")
        refusal.candidates = tuple(candidates)
        return refusal


async def find(sheets: list[SurfaceImage], target: Target, verb: Verb) -> TextMatches:
    hits = [hit for surface_image in sheets for hit in await _hits_in(surface_image, target, verb)]
    # A caption and the hint in its field name one thing.
    distinct = {(hit.surface_image.surface, hit.box): hit for hit in sorted(hits, key=lambda hit: hit.is_sure)}
    return TextMatches(target, verb, sheets, list(distinct.values()))


async def _hits_in(surface_image: SurfaceImage, target: Target, verb: Verb) -> list[TextMatch]:
    drawing, labels = surface_image.drawing, list(surface_image.drawing.labels)
    named = await _named(surface_image, labels, target.name, target.contains)
    if verb == "read" and target.name:
        named += await _captioned(surface_image, target.name)
    if target.role == "button":
        named = [hit for hit in named if layout.is_button(drawing, hit.label)]
    if target.within and not surface_image.surface.is_named:
        named = await _inside(surface_image, target.within, named, in_columns=verb in ("fill", "read"))
    if target.near:
        labels = [hit.label for hit in named]
        named = [
            replace(hit, is_sure=hit.is_sure and anchor.is_sure)
            for anchor in await _anchors(surface_image, Target(name=target.near))
            for hit in named
            if hit.label in layout.nearest(drawing, anchor.label, labels)
        ]
    return [meant for hit in named if (meant := _meant(hit, target, verb))]


def _meant(hit: TextMatch, target: Target, verb: Verb) -> TextMatch | None:
    drawing, label = hit.surface_image.drawing, hit.label
    if hit.box != label.box or hit.value is not None:
        return hit
    if verb == "fill" or target.role == "textbox":
        return replace(hit, box=box) if (box := layout.field_named(drawing, label)) else None
    if verb == "read" and target.name:
        return replace(hit, box=layout.value_beside(drawing, label) or label.box)
    return hit


async def _named(
    surface_image: SurfaceImage, labels: list[Label], name: str | None, part: str | None
) -> list[TextMatch]:
    hits = [TextMatch(surface_image, label, label.box) for label in labels]
    for command, wanted in (("whichAreNamed", name), ("whichSay", part)):
        if wanted is None:
            continue
        readings = [
            text
            for hit in hits
            for text in (uncertainty.sure_text(hit.label), uncertainty.corrected(hit.label.without_icon.glyphs, wanted))
        ]
        verdicts = await surface_image.surface.element.frame.call(command, readings, wanted)
        hits = [
            replace(hit, is_sure=hit.is_sure and surely and not layout.is_cut_off(surface_image.drawing, hit.label))
            for hit, surely, perhaps in zip(hits, verdicts[::2], verdicts[1::2], strict=True)
            if surely or perhaps
        ]
    return hits


async def _captioned(surface_image: SurfaceImage, name: str) -> list[TextMatch]:
    pairs = [(label, parts) for label in surface_image.drawing.labels if (parts := _CAPTIONED.fullmatch(label.text))]
    verdicts = await surface_image.surface.element.frame.call("whichAreNamed", [parts[1] for _, parts in pairs], name)
    return [
        TextMatch(surface_image, label, label.box, label.is_sure, parts[2])
        for (label, parts), is_named in zip(pairs, verdicts, strict=True)
        if is_named
    ]


async def _anchors(surface_image: SurfaceImage, words: Target) -> list[TextMatch]:
    """A whole cell or heading beats a part of one."""
    labels, wanted = list(surface_image.drawing.labels), words.name or words.contains
    if wanted is None:
        return []
    found = await _named(surface_image, labels, words.name, None) if words.name else []
    found = found or await _named(surface_image, labels, None, wanted)
    if words.within and not surface_image.surface.is_inside:
        found = await _inside(surface_image, words.within, found, in_columns=False)
    return [hit for hit in found if not hit.is_behind] or found


async def _inside(
    surface_image: SurfaceImage, within: Target, hits: list[TextMatch], *, in_columns: bool
) -> list[TextMatch]:
    drawing, anchors = surface_image.drawing, await _anchors(surface_image, within)
    if not anchors:
        return hits if surface_image.surface.is_inside else []
    kept = []
    for anchor in anchors:
        own = layout.within(drawing, anchor.label, [hit.label for hit in hits])
        found = [hit for hit in hits if hit.label in own]
        for hit in hits if in_columns and not found else ():
            if cell := layout.cell_at(drawing, hit.label, anchor.label):
                found.append(replace(hit, box=cell))
        kept += [replace(hit, is_sure=hit.is_sure and anchor.is_sure) for hit in found]
    return kept


async def wordings_of(hit: TextMatch, base: Target, verb: Verb, *, narrowed: bool = False) -> list[Target]:
    """Targets that mean just this, the plainest first: the base, then by the other words of its row or card."""
    surface_image = hit.surface_image
    others = sorted(surface_image.drawing.labels, key=lambda label: label.box.gap_to(hit.box))[:8]
    keys = [*layout.row_of(surface_image.drawing, hit.label)[:4], *others]
    words = [label.text.strip() for label in keys if label.is_sure and label not in (hit.label, *surface_image.secret)]
    plain = base.written()
    tries = [plain | {key: text} for key in ("within", "near") for text in dict.fromkeys(words)]
    unique: list[Target] = []
    for written in tries if narrowed else [plain, *tries[: len(tries) // 2]]:
        target = Target.model_validate(written, context={"refs": False})
        if [(each.box, each.is_sure) for each in (await find([surface_image], target, verb)).hits] == [(hit.box, True)]:
            unique.append(target)
            if narrowed or len(unique) > 3:
                break
    return unique
