"""Compares rows and items by value, so that a spreadsheet's rewriting of a cell does not make it another."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from surefoot.text.uploads import without_upload_name
from surefoot.vocabulary.results import plain

# With a leading zero it is a code, and 007 is not 7.
_NUMBER = re.compile(r"\+?(-?)(0|[1-9][0-9]{0,2}(?:,[0-9]{3})+|[1-9][0-9]*)(?:\.([0-9]*?)0*)?")
_DATE = re.compile(r"([0-9]{4})[-/年]0?([0-9]{1,2})[-/月]0?([0-9]{1,2})日?(?:[ T]0?([0-9]{1,2}:[0-9]{2})(?::00)?)?")


def by_value(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {str(key): by_value(item) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [by_value(item) for item in data]
    text = unicodedata.normalize("NFKC", "" if data is None else without_upload_name(str(plain(data)))).strip()
    if len(text) > 40:
        return text
    if number := _NUMBER.fullmatch(text):
        return f"{number[1]}{number[2].replace(',', '')}.{number[3] or ''}".removesuffix(".")
    if date := _DATE.fullmatch(text):
        return f"{date[1]}-{date[2]}-{date[3]} {date[4] or '0:00'}"
    return text.lower() if text.lower() in ("true", "false") else text
