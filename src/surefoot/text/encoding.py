"""Bytes to text."""

import json
import re
from collections.abc import Sequence

MAX_JSON_DEPTH = 64
UNICODE_OR_GBK = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030")
# Each further encoding makes a short file harder to tell; CP949 would garble short GBK files.
EXPORT_ENCODINGS = (*UNICODE_OR_GBK, "big5", "cp932", "cp1252", "cp1251")


def encoding_of(data: bytes, candidates: Sequence[str] = UNICODE_OR_GBK) -> str:
    import chardet

    # chardet scores every byte, and takes GBK among much English for CP1252. Cutting by fours keeps UTF-16 aligned.
    sample = re.sub(rb"([\t-~]{4})(?:[\t-~]{4})++", rb"\1", data)
    # A word or two is too little for chardet, and GBK's most common characters are rarely another encoding's text.
    if re.fullmatch(rb"(?:[\x00-\x7f]|[\xa1-\xa3\xb0-\xd7][\xa1-\xfe])*+", sample):
        candidates = UNICODE_OR_GBK
    found = chardet.detect(sample, include_encodings=candidates, no_match_encoding=None, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(encoding_of(data), errors)


def decode_json(data: bytes) -> object:
    """Raises `ValueError`, and `RecursionError` for nesting that could not be masked, stored or printed."""
    level = [value := json.loads(decode(data))]
    for _ in range(MAX_JSON_DEPTH + 1):
        containers = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list)
        )
        if not (level := [item for items in containers for item in items]):
            return value
    raise RecursionError


def line_of(error: UnicodeDecodeError) -> int:
    return error.object.count(b"\n", 0, error.start) + 1
