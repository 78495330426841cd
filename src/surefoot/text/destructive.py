"""Words for what cannot be taken back, in English and Chinese.

Only verbs count: "Pay" and 支付 do, while the states "Paid" and 已支付, and the nouns "Payments" and 支付方式, do not.
"""

import re
import unicodedata

from surefoot.text.normalize import plain
from surefoot.text.words import any_of, word_pattern, words


def _verbs(name: str) -> re.Pattern[str]:
    no_state = "".join(f"(?<!{prefix})" for prefix in words("state_prefixes"))
    chinese = f"{no_state}{any_of(name, 'zh')}(?!{any_of('noun_suffixes')})"
    return re.compile(f"(?<![a-z]){any_of(name, 'en')}(?![a-z])|{chinese}")


_GRAVE = _verbs("grave_verbs")
_SENDING = _verbs("sending_verbs")
_SAVING = _verbs("saving_verbs")
_READING = re.compile(f"{any_of('reading_names', 'en')}(?![a-z]).*|.{{0,4}}{any_of('reading_names', 'zh')}.{{0,4}}")
_WARNING = word_pattern("irreversible", "confirmation_prompt")
_ASSENT = re.compile(f"{any_of('assent', 'en')}(?![a-z]).*|{any_of('assent', 'zh')}.{{0,4}}|{any_of('assent_names')}")
_HARMLESS = re.compile(
    f"{any_of('harmless_verbs', 'en')}(?![a-z]).*|.{{0,4}}{any_of('harmless_verbs', 'zh')}.{{0,4}}"
    f"|{any_of('harmless_names')}"
)
_OF_THE_VIEW = word_pattern("view_changes")


def _bare(text: str) -> str:
    """In lower case, with no decoration, and without the space that kits put in 删 除."""
    text = plain(text).casefold().replace("’", "'")
    text = re.sub(r"[^\w']+|_", " ", "".join(each for each in text if unicodedata.category(each) != "Cf"))
    return re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", text).strip()


def grave_word(text: str) -> str | None:
    """The verb in it that spends, destroys or decides, such as "delete" or 支付."""
    found = _GRAVE.search(_OF_THE_VIEW.sub("", _bare(text)))
    return found[0] if found else None


def destructive_word(text: str) -> str | None:
    """A `grave_word`, or else a verb that sends something, such as "send" or 提交, as a search's button may too."""
    found = _SENDING.search(_bare(text))
    return grave_word(text) or (found[0] if found else None)


def is_command(text: str) -> bool:
    """Whether it is a short order to do something destructive, unlike a title that only has such a word in it."""
    word, bare = destructive_word(text), _bare(text)
    if word is None:
        return False
    if not word.isascii():
        return len(bare) <= 8 or bare.startswith(word)
    lead = bare[: bare.find(word)].split()
    return len(bare.split()) <= 5 and set(lead) <= {"yes", "confirm", "and", "permanently", "bulk", "move", "to"}


def warns(text: str) -> bool:
    """Whether it asks as a page does ahead of a step that is final."""
    return bool(_WARNING.search(_bare(text)))


def is_assent(name: str) -> bool:
    """Whether it only agrees, as "OK" and 确定 do, so that its meaning lies in the question."""
    return bool(_ASSENT.fullmatch(_bare(name)))


def is_harmless(name: str) -> bool:
    """Whether it names a search, a login or a way around, which a form may post without changing anything."""
    return bool(_HARMLESS.fullmatch(_bare(name))) and destructive_word(name) is None


def writing_word(text: str) -> str | None:
    """A destructive word, or one that only stores something, such as "save"."""
    found = _SAVING.search(_bare(text))
    return destructive_word(text) or (found[0].strip() if found else None)


def is_reading(name: str) -> bool:
    """Whether it names a search, a login, an export or a page of a list."""
    return name.isdigit() or (bool(_READING.fullmatch(_bare(name))) and writing_word(name) is None)
