"""Refs, such as @12, as a view prints them."""

import re

_PRINTED = re.compile(r" @\d+\b")


def without_refs(view: str) -> str:
    return _PRINTED.sub("", view)
