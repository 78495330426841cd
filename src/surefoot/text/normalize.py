"""Small helpers for comparing and quoting text."""

import unicodedata

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: 0x20}


def narrow(text: str) -> str:
    """ＳＯ－１ as SO-1. Unlike `plain`, it keeps m² apart from m2."""
    return text if text.isascii() else text.translate(_NARROW)


def plain(text: str) -> str:
    """With full-width characters made narrow, and white space collapsed."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def is_blank(value: object) -> bool:
    """Pages print a dash where there is no amount or date."""
    return value is None or (isinstance(value, str) and not value.strip().strip("-–—－"))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'
