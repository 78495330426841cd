"""Refs, such as @12, as a view prints them."""

import re

_PRINTED = re.compile(r" @\d+\b")


def refs_in(view: str) -> set[str]:
    return {ref.strip() for ref in _PRINTED.findall(view)}


def without_refs(view: str) -> str:
    return _PRINTED.sub("", view)
