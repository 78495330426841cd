"""What OCR's labels surely say, and what they may say. The first is evidence; the second only ever stops a step."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from surefoot.pixels.drawing import Glyph, Label, rows_of
from surefoot.pixels.grouping import is_wide

# Many fonts draw these alike, and OCR picks one with confidence.
_TWINS = ("0Oo", "1lI|")
_UNKNOWN = "ǂ"
"""A letter that is in no word."""
_NEGATIONS = ("not", "no", "never", "cannot", "without")
_WIDE_NEGATIONS = "未不非无没勿末木"
_DANGLING_NEGATION = re.compile(r"(?i)(?:(?:\b(?:not|never|cannot|no)|n't)(?: \w+){0,2}|[未不非无没勿].?)$")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _may_be(glyph: Glyph, character: str) -> bool:
    are_twins = glyph.character != "" and any(glyph.character in twins and character in twins for twins in _TWINS)
    return are_twins or _folded(character) in map(_folded, (glyph.character, *glyph.rivals))


def corrected(glyphs: Sequence[Glyph], wanted: str, *, leniently: bool = True) -> str:
    """The text, with `wanted` in the place of what may be a misreading of it.

    `leniently`, a glyph that OCR is unsure of may be anything or nothing, for up to half of the characters.
    """
    characters = "".join(wanted.split())

    def end_of(place: int, done: int, guesses: int) -> int | None:
        if done == len(characters):
            return place
        if place == len(glyphs):
            return None
        glyph, ways = glyphs[place], []
        may_guess = leniently and not glyph.is_sure and guesses < len(characters) // 2
        if _may_be(glyph, characters[done]):
            ways.append((done + 1, guesses))
        elif may_guess:
            follows_a_gap = done + 1 < len(characters) and done and _may_be(glyph, characters[done + 1])
            ways += [(done + 1, guesses + 1), *([(done + 2, guesses + 1)] if follows_a_gap else [])]
        if done and (not glyph.character.strip() or (not glyph.is_sure and ("" in glyph.rivals or may_guess))):
            ways.append((done, guesses + bool(glyph.character.strip())))
        for way in ways:
            if (state := (place + 1, *way)) not in tried:
                tried.add(state)
                if (end := end_of(*state)) is not None:
                    return end
        return None

    text, place = "", 0
    while place < len(glyphs):
        tried: set[tuple[int, int, int]] = set()
        end = end_of(place, 0, 0) if 0 < len(characters) <= 400 else None
        text, place = (text + glyphs[place].character, place + 1) if end is None else (text + wanted, end)
    return text


def sure_text(label: Label) -> str:
    """With a letter that matches nothing for each doubtful glyph, or a negation if it may be one."""
    text = ""
    for glyph in label.without_icon.glyphs:
        may_negate = any(each and each in _WIDE_NEGATIONS for each in (glyph.character, *glyph.rivals))
        text += glyph.character if glyph.is_sure else "不" if may_negate else _UNKNOWN
    return re.sub(rf"[A-Za-z]*{_UNKNOWN}[A-Za-z{_UNKNOWN}]*", _negation_or_itself, text)


def _negation_or_itself(word: re.Match[str]) -> str:
    pattern = word[0].lower().replace(_UNKNOWN, ".?")
    return "not" if any(re.fullmatch(pattern, negation) for negation in _NEGATIONS) else word[0]


def paragraphs(labels: Iterable[Label]) -> list[list[Label]]:
    """Lines that follow each other as closely as those of one sentence do."""
    found: list[list[Label]] = []
    for label in sorted(labels, key=lambda label: label.box.top):
        above = next((lines for lines in found if _wraps_into(lines[-1], label)), None)
        if above:
            above.append(label)
        else:
            found.append([label])
    return found


def _wraps_into(above: Label, below: Label) -> bool:
    height, gap = max(above.box.height, below.box.height), below.box.top - above.box.bottom
    drift = min(abs(above.box.left - below.box.left), abs(above.box.centre[0] - below.box.centre[0]))
    return -2 <= gap < height and drift < height


def sure_passages(labels: Sequence[Label]) -> list[str]:
    """Each row, and each paragraph. A negation at the end of a line carries over to the next."""
    texts = {label: sure_text(label) for label in labels}
    passages = []
    for lines in paragraphs(labels):
        if len(lines) > 1:
            passages.append(" ".join(sure_text(line) for line in lines))
        for above, below in pairwise(lines):
            if negation := _DANGLING_NEGATION.search(texts[above]):
                texts[below] = negation[0] + ("" if is_wide(negation[0][-1]) else " ") + texts[below]
    return [*passages, *(" ".join(texts[label] for label in row) for row in rows_of(labels))]


def possible_passages(labels: Sequence[Label], wanted: str) -> list[str]:
    wrapped = paragraphs(labels)
    negated = {below for lines in wrapped for above, below in pairwise(lines) if _DANGLING_NEGATION.search(above.text)}
    # Each by itself too, since a "No" in the cell before it negates nothing.
    alone = [[label] for label in labels if label not in negated]
    groups = [
        *alone,
        *(row for row in rows_of(labels) if len(row) > 1),
        *(lines for lines in wrapped if len(lines) > 1),
    ]
    runs = [[glyph for label in group for glyph in (*label.glyphs, Glyph(" "))] for group in groups]
    return [text for run in runs for text in ("".join(glyph.character for glyph in run), corrected(run, wanted))]


def labels_with_secret(labels: Sequence[Label], secrets: Iterable[str]) -> set[Label]:
    """The labels that show a secret, or enough of one, even if it is misread or wraps."""
    keys = [key for secret in secrets if (key := _skeleton(secret))]
    found = {label for label in labels if any(_shows_secret(_skeleton(label.text), key) for key in keys)}
    for lines in (*paragraphs(labels), *rows_of(labels)):
        for pair in pairwise(lines):
            first, second = (_skeleton(label.text) for label in pair)
            if any(key in first[-len(key) + 1 :] + second[: len(key) - 1] for key in keys if len(key) > 3):
                found.update(pair)
    return found


def is_part_of(label: Label, secret: str) -> bool:
    text = _skeleton(label.text)
    common = SequenceMatcher(None, text, _skeleton(secret), autojunk=False).get_matching_blocks()
    return bool(text) and sum(block.size for block in common) >= 0.7 * len(text)


def is_illegible(label: Label) -> bool:
    """Words that are mostly guesses, as tiny or blurred ones are. An icon is too short to count."""
    guesses = sum(not glyph.is_sure and bool(glyph.rivals) for glyph in label.glyphs)
    return len(label.text) >= 4 and guesses > len(label.glyphs) / 2


def _skeleton(text: str) -> str:
    return "".join(filter(str.isalnum, _folded(text))).translate(str.maketrans("0i1", "oll"))


def _shows_secret(text: str, key: str) -> bool:
    if len(key) < 5 or key in text:
        return key in text
    blocks = [
        block for block in SequenceMatcher(None, text, key, autojunk=False).get_matching_blocks() if block.size > 1
    ]
    is_compact = bool(blocks) and blocks[-1].a + blocks[-1].size - blocks[0].a <= len(key) + 2
    return any(block.size >= 10 for block in blocks) or (is_compact and sum(b.size for b in blocks) >= 0.7 * len(key))
