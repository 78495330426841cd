"""Small helpers for comparing and quoting text."""

import unicodedata


def plain(text: str) -> str:
    """With full-width characters made narrow, and white space collapsed."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def is_blank(value: object) -> bool:
    """Pages print a dash where there is no amount or date."""
    return value is None or (isinstance(value, str) and not value.strip().strip("-–—－"))


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:60]}…"'
