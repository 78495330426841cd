"""Messages for people, and their translations. The console's `t` reads the same catalogues.

As with gettext, the English template is the key. `{name}` is a value, `one|other` are the English forms for `count`,
and a leading `context::` tells apart two uses of the same words.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

Language = Literal["en", "zh"]
LOCALES = Path(__file__).with_name("locales")
_reader: ContextVar[Language] = ContextVar("reader", default="en")


class Translatable(str):
    """English text that keeps its template and values, so that it can be worded in another language later."""

    template: str
    values: dict[str, Any]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, _fill(_english(template, values), values, "en"))
        message.template, message.values = template, values
        return message


@cache
def catalogue(language: Language) -> dict[str, str]:
    """All areas' files as one. English has none."""
    files = sorted((LOCALES / language).glob("*.json"))
    return {template: text for file in files for template, text in json.loads(file.read_bytes()).items()}


def joined(parts: Iterable[str], separator: str) -> Translatable:
    """Like `str.join`, but each part can still be translated."""
    values = {str(index): part for index, part in enumerate(parts)}
    return Translatable("{separator}".join(f"{{{name}}}" for name in values), separator=separator, **values)


@contextmanager
def reading_in(language: Language) -> Iterator[None]:
    """Sets the language of whoever the current request is answered to."""
    token = _reader.set(language)
    try:
        yield
    finally:
        _reader.reset(token)


def translate(text: object, language: Language | None = None) -> str:
    """By default, for the current reader. Whatever is no `Translatable` stays as it is."""
    if not isinstance(text, Translatable):
        return str(text)
    language = language or _reader.get()
    return _fill(catalogue(language).get(text.template) or _english(text.template, text.values), text.values, language)


def from_template(template: str, values: dict[str, Any]) -> Translatable:
    """For a message that was stored, and so is in the catalogues by where it was made."""
    return Translatable(template, **values)


def message_of(error: Exception) -> str:
    """Unlike `str`, it keeps a `Translatable` whole."""
    return next((each for each in error.args if isinstance(each, Translatable) and each == str(error)), str(error))


def _english(template: str, values: dict[str, Any]) -> str:
    forms = template.rpartition("::")[2].split("|")
    return forms[0] if values.get("count") == 1 else forms[-1]


def _fill(form: str, values: dict[str, Any], language: Language) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: translate(values.get(name[1], name[0]), language), form)
