"""Which encoding a text file was saved in, found without holding the file in memory."""

import codecs
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_ENOUGH_WORDS = 2000


class Undecodable(ValueError):
    def __init__(self, line: int) -> None:
        super().__init__("this is not UTF-8, UTF-16 or GBK text; save the file as UTF-8")
        self.line = line


def encoding_of(stream: BinaryIO) -> str:
    """An encoding that decodes the whole stream."""
    declared = _declared(stream.read(200))
    try:
        words = _foreign_words(stream, declared or "utf-8")
    except Undecodable:
        if not declared and _is_chinese(stream):
            return "gb18030"
        raise
    if not declared and _is_jumble(words) and _is_chinese(stream):
        return "gb18030"
    return declared or "utf-8"


def _declared(start: bytes) -> str | None:
    marked = next((encoding for mark, encoding in _MARKS if start.startswith(mark)), None)
    if marked or b"\0" not in start:
        return marked
    even, odd = start[::2].count(0), start[1::2].count(0)
    # A stray NUL, as fixed-width exports leave, does not make UTF-16: its line ends would have one too.
    if b"\n" in start and b"\n\0" not in start and b"\0\n" not in start:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _decoded(stream: BinaryIO, encoding: str) -> Iterator[str]:
    stream.seek(0)
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in iter(partial(stream.read, 1 << 16), b""):
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        raise Undecodable(line + error.object.count(b"\n", 0, error.start)) from None


def _foreign_words(stream: BinaryIO, encoding: str) -> list[str]:
    words: list[str] = []
    for text in _decoded(stream, encoding):
        if len(words) < _ENOUGH_WORDS:
            words += _NOT_ASCII.findall(text)
    return words


def _is_chinese(stream: BinaryIO) -> bool:
    """Other encodings often pass for GBK, but then give rare characters: "Prénom" would be read as "Pr閚om"."""
    try:
        words = _foreign_words(stream, "gb18030")
    except Undecodable:
        return False
    everyday = Counter(_is_everyday(character.encode("gb18030")) for word in words for character in word)
    return everyday[True] >= everyday[False]


def _is_everyday(code: bytes) -> bool:
    return code[1] >= 0xA1 and (0xA1 <= code[0] <= 0xA3 or 0xB0 <= code[0] <= 0xD7)


def _is_jumble(words: list[str]) -> bool:
    """A little GBK can be valid UTF-8 too, but then mixes alphabets: "郑伟" gives Hebrew and Greek."""
    codes = (character.encode() for word in words for character in word)
    if not all(len(code) == 2 and _is_everyday(code) for code in codes):
        return False
    return any(
        len({unicodedata.name(letter, "?").split()[0] for letter in word if letter >= "À"}) > 1 for word in words
    )
