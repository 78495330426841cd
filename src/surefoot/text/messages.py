"""Messages for people, and their translations. The console's `t` reads the same catalogues.

As with gettext, the English template is the key. `{name}` is a value, `one|other` are the English forms for `count`,
and a leading `context::` tells apart two uses of the same words.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

Language = Literal["en", "zh"]
LOCALES = Path(__file__).with_name("locales")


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


def translate(text: object, language: Language) -> str:
    """Whatever is no `Translatable` stays as it is."""
    if not isinstance(text, Translatable):
        return str(text)
    return _fill(catalogue(language).get(text.template) or _english(text.template, text.values), text.values, language)


def message_of(error: Exception) -> str:
    """Unlike `str`, it keeps a `Translatable` whole."""
    return next((each for each in error.args if isinstance(each, Translatable) and each == str(error)), str(error))


def _english(template: str, values: dict[str, Any]) -> str:
    forms = template.rpartition("::")[2].split("|")
    return forms[0] if values.get("count") == 1 else forms[-1]


def _fill(form: str, values: dict[str, Any], language: Language) -> str:
    return re.sub(r"\{(\w+)\}", lambda name: translate(values.get(name[1], name[0]), language), form)
