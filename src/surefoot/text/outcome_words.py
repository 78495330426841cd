"""What a page's message says about the outcome of an action."""

import re

from surefoot.text.words import any_of, word_pattern

_PLAIN_FAILURE = word_pattern("failure")
_FAILURE = word_pattern("failure", "form_hints")
_NOT_SUCCESS = word_pattern("failure", "form_hints", "not_success")
_NOT_ABOUT_THIS = word_pattern("irreversible", "no_failure")
_SUCCESS = word_pattern("success")
_NEGATED = re.compile(rf"(?:\b{any_of('negation', 'en')} (?:\w+ ){{0,2}}|{any_of('negation', 'zh')}.?)$", re.IGNORECASE)
_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"|「[^」]*」|《[^》]*》")


def _own_words(text: str) -> str:
    """Without what it quotes, such as a record's title, and without counts of zero."""
    return _NOT_ABOUT_THIS.sub(" ", _QUOTED.sub(" ", text.replace("’", "'")))


def says_failure(text: str) -> bool:
    """Whether it reports an error or a refusal. "This cannot be undone" is only a warning."""
    return bool(_FAILURE.search(_own_words(text)))


def says_plain_failure(text: str) -> bool:
    """Without words such as "must", which a page also uses to say what comes next."""
    return bool(_PLAIN_FAILURE.search(_own_words(text)))


def says_success(text: str) -> bool:
    """Whether it reports that something was done, and no failure beside it."""
    text = _own_words(text)
    is_affirmed = any(not _NEGATED.search(text, 0, found.start()) for found in _SUCCESS.finditer(text))
    return is_affirmed and not _PLAIN_FAILURE.search(text)


def rules_out_success(text: str) -> bool:
    """Wider than `says_failure`: any negation counts, and so does work that is still in progress."""
    return bool(_NOT_SUCCESS.search(text.replace("’", "'")))
