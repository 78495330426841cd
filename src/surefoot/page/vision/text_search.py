"""From a target's words to what is drawn, by the rules that hold for elements. OCR's doubts count against a match."""

import re
from dataclasses import dataclass, field, replace

from surefoot.page.locate.search import Verb
from surefoot.page.vision.surface_images import Sheet
from surefoot.page.wait.retry import NotYet
from surefoot.pixels import doubts, layout
from surefoot.pixels.drawing import Label
from surefoot.vocabulary.geometry import Box
from surefoot.vocabulary.targets import Target, quoted, spell

_MOST_LISTED = 5
_CAPTIONED = re.compile(r"(.+?)\s*(?::\s+|:(?!\d)|：|(?<!\d):)(\S.*)")


@dataclass(frozen=True)
class Hit:
    sheet: Sheet
    label: Label
    box: Box
    """What is used: the label itself, or the field, cell or value that it names."""
    is_sure: bool = True
    value: str | None = None
    """What follows the colon, when a caption and its value are one label."""

    @property
    def what(self) -> str:
        return f"drawn {quoted(self.sheet.shown(self.label))}"

    @property
    def is_behind(self) -> bool:
        dialog = self.sheet.drawing.dialog
        return dialog is not None and not dialog.has(self.box.centre)


@dataclass
class Finding:
    target: Target
    verb: Verb
    sheets: list[Sheet]
    hits: list[Hit] = field(default_factory=list)

    def one(self) -> Hit:
        left = [hit for hit in self.hits if not hit.is_behind] or self.hits
        if not left:
            raise NotYet("not_found", f"nothing that is drawn matches {self.target}")
        if len(left) > 1:
            raise Twins(self.target, left)
        hit = left[0]
        if not hit.is_sure:
            raise NotYet("not_found", f"{hit.what} may be {self.target}, but cannot be read for certain")
        if hit.is_behind and self.verb in ("click", "fill"):
            raise NotYet("covered", f"{hit.what} is covered by a drawn dialog")
        if not hit.sheet.is_whole:
            raise NotYet("ambiguous", f"{hit.sheet.surface.what} is too large to be read whole, so a twin may hide")
        return hit

    async def near_misses(self) -> tuple[str, ...]:
        wanted = self.target.name or self.target.contains or ""
        scored: list[tuple[float, str]] = []
        for sheet in self.sheets:
            texts = [label.text.strip() for label in sheet.drawing.labels if label not in sheet.secret]
            scored += zip(await sheet.surface.element.frame.call("howAlike", texts, wanted), texts, strict=True)
        likely = [quoted(text) for score, text in sorted(scored, reverse=True) if score > 0.3]
        return tuple(dict.fromkeys(likely))[:_MOST_LISTED]


class Twins(NotYet):
    def __init__(self, target: Target, hits: list[Hit]) -> None:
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


async def find(sheets: list[Sheet], target: Target, verb: Verb) -> Finding:
    hits = [hit for sheet in sheets for hit in await _hits_in(sheet, target, verb)]
    # A caption and the hint in its field name one thing.
    distinct = {(hit.sheet.surface, hit.box): hit for hit in sorted(hits, key=lambda hit: hit.is_sure)}
    return Finding(target, verb, sheets, list(distinct.values()))


async def _hits_in(sheet: Sheet, target: Target, verb: Verb) -> list[Hit]:
    drawing, labels = sheet.drawing, list(sheet.drawing.labels)
    named = await _named(sheet, labels, target.name, target.contains)
    if verb == "read" and target.name:
        named += await _captioned(sheet, target.name)
    if target.role == "button":
        named = [hit for hit in named if layout.is_button(drawing, hit.label)]
    if target.within and not sheet.surface.is_named:
        named = await _inside(sheet, target.within, named, in_columns=verb in ("fill", "read"))
    if target.near:
        labels = [hit.label for hit in named]
        named = [
            replace(hit, is_sure=hit.is_sure and anchor.is_sure)
            for anchor in await _anchors(sheet, Target(name=target.near))
            for hit in named
            if hit.label in layout.nearest(drawing, anchor.label, labels)
        ]
    return [meant for hit in named if (meant := _meant(hit, target, verb))]


def _meant(hit: Hit, target: Target, verb: Verb) -> Hit | None:
    drawing, label = hit.sheet.drawing, hit.label
    if hit.box != label.box or hit.value is not None:
        return hit
    if verb == "fill" or target.role == "textbox":
        return replace(hit, box=box) if (box := layout.field_named(drawing, label)) else None
    if verb == "read" and target.name:
        return replace(hit, box=layout.value_beside(drawing, label) or label.box)
    return hit


async def _named(sheet: Sheet, labels: list[Label], name: str | None, part: str | None) -> list[Hit]:
    hits = [Hit(sheet, label, label.box) for label in labels]
    for command, wanted in (("whichAreNamed", name), ("whichSay", part)):
        if wanted is None:
            continue
        readings = [
            text
            for hit in hits
            for text in (doubts.sure_text(hit.label), doubts.mended(hit.label.without_icon.glyphs, wanted))
        ]
        verdicts = await sheet.surface.element.frame.call(command, readings, wanted)
        hits = [
            replace(hit, is_sure=hit.is_sure and surely and not layout.is_cut_off(sheet.drawing, hit.label))
            for hit, surely, perhaps in zip(hits, verdicts[::2], verdicts[1::2], strict=True)
            if surely or perhaps
        ]
    return hits


async def _captioned(sheet: Sheet, name: str) -> list[Hit]:
    pairs = [(label, parts) for label in sheet.drawing.labels if (parts := _CAPTIONED.fullmatch(label.text))]
    verdicts = await sheet.surface.element.frame.call("whichAreNamed", [parts[1] for _, parts in pairs], name)
    return [
        Hit(sheet, label, label.box, label.is_sure, parts[2])
        for (label, parts), is_named in zip(pairs, verdicts, strict=True)
        if is_named
    ]


async def _anchors(sheet: Sheet, words: Target) -> list[Hit]:
    """A whole cell or heading beats a part of one."""
    labels, wanted = list(sheet.drawing.labels), words.name or words.contains
    if wanted is None:
        return []
    found = await _named(sheet, labels, words.name, None) if words.name else []
    found = found or await _named(sheet, labels, None, wanted)
    if words.within and not sheet.surface.is_inside:
        found = await _inside(sheet, words.within, found, in_columns=False)
    return [hit for hit in found if not hit.is_behind] or found


async def _inside(sheet: Sheet, within: Target, hits: list[Hit], *, in_columns: bool) -> list[Hit]:
    drawing, anchors = sheet.drawing, await _anchors(sheet, within)
    if not anchors:
        return hits if sheet.surface.is_inside else []
    kept = []
    for anchor in anchors:
        own = layout.within(drawing, anchor.label, [hit.label for hit in hits])
        found = [hit for hit in hits if hit.label in own]
        for hit in hits if in_columns and not found else ():
            if cell := layout.cell_at(drawing, hit.label, anchor.label):
                found.append(replace(hit, box=cell))
        kept += [replace(hit, is_sure=hit.is_sure and anchor.is_sure) for hit in found]
    return kept


async def wordings_of(hit: Hit, base: Target, verb: Verb, *, narrowed: bool = False) -> list[Target]:
    """Targets that mean just this, the plainest first: the base, then by the other words of its row or card."""
    sheet = hit.sheet
    others = sorted(sheet.drawing.labels, key=lambda label: label.box.gap_to(hit.box))[:8]
    keys = [*layout.row_of(sheet.drawing, hit.label)[:4], *others]
    words = [label.text.strip() for label in keys if label.is_sure and label not in (hit.label, *sheet.secret)]
    plain = base.written()
    tries = [plain | {key: text} for key in ("within", "near") for text in dict.fromkeys(words)]
    unique: list[Target] = []
    for written in tries if narrowed else [plain, *tries[: len(tries) // 2]]:
        target = Target.model_validate(written, context={"refs": False})
        if [(each.box, each.is_sure) for each in (await find([sheet], target, verb)).hits] == [(hit.box, True)]:
            unique.append(target)
            if narrowed or len(unique) > 3:
                break
    return unique
