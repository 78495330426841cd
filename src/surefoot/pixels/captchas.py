"""Recognises a CAPTCHA by the words around it. Surefoot leaves those to a person."""

import re
from dataclasses import replace

from surefoot.pixels.drawing import Drawing, Label
from surefoot.text.words import any_of
from surefoot.vocabulary.geometry import Box

_CUE = re.compile(any_of("captcha"), re.IGNORECASE)
_SENT_BY_MESSAGE = re.compile(r"(?i)短信|手机|邮箱|获取|发送|\b(sms|e-?mail|phone|sent|send)\b")
_CODE = re.compile(r"[A-Za-z0-9 ]{3,12}|.*\d ?[-+×x*] ?\d.*")
_PLAIN_WORDS = re.compile(r"[A-Z][a-z]+(?: [A-Za-z][a-z]+)*")


def mentions_captcha(text: str) -> bool:
    return bool(_CUE.search(text)) and not _SENT_BY_MESSAGE.search(text)


def zones(drawing: Drawing) -> list[Box]:
    """Where a challenge may be, in a drawing that asks for one."""
    cues = [label.box for label in drawing.labels if mentions_captcha(label.text)]
    return [cue.grown(max(400, 24 * cue.height), max(110, 6 * cue.height)) for cue in cues]


def without_challenges(drawing: Drawing) -> Drawing:
    """A drawn CAPTCHA is recognised only after OCR has run, so the text that may be its challenge is withheld."""
    cues = [label.box for label in drawing.labels if mentions_captcha(label.text)]
    areas = zones(drawing)

    def may_be_challenge(label: Label) -> bool:
        if mentions_captcha(label.text) or not any(area.overlap(label.box).area for area in areas):
            return False
        looks_like_code = _CODE.fullmatch(label.text) and not _PLAIN_WORDS.fullmatch(label.text)
        return bool(looks_like_code) or not label.is_sure or any(cue.is_level_with(label.box) for cue in cues)

    def withheld(label: Label) -> Label:
        return replace(label, glyphs=tuple(replace(each, is_sure=False) for each in label.glyphs), is_withheld=True)

    labels = tuple(withheld(label) if may_be_challenge(label) else label for label in drawing.labels)
    return replace(drawing, labels=labels) if areas else drawing
