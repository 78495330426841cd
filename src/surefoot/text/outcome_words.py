"""What a page's message says about the outcome of an action."""

import re

from surefoot.text.words import any_of, word_pattern

_PLAIN_FAILURE = word_pattern("failure")
_FAILURE = word_pattern("failure", "form_hints")
_NOT_SUCCESS = word_pattern("failure", "form_hints", "not_success")
_NOT_ABOUT_THIS = word_pattern("irreversible", "no_failure")
_SUCCESS = word_pattern("success")
_NEGATED = re.compile(
    rf"(?:\b{any_of('negation', 'en')} (?:\w+ ){{0,2}}|\b{any_of('possible')} |{any_of('negation', 'zh')}.?)$",
    re.IGNORECASE,
)
_ADVICE = re.compile(rf"(?<=[.!,;。！，；]) ?(?:{word_pattern('advice_openers').pattern})[^.!。！]*", re.IGNORECASE)
_TIMEOUT, _CRASH = word_pattern("timeouts"), word_pattern("crashes")
_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"|「[^」]*」|《[^》]*》")


def _own_words(text: str) -> str:
    """Without what it quotes, such as a record's title, counts of zero, and what to do if something is wrong."""
    return _NOT_ABOUT_THIS.sub(" ", _ADVICE.sub(" ", _QUOTED.sub(" ", text.replace("’", "'"))))


def says_failure(text: str) -> bool:
    """Whether it reports an error or a refusal. "This cannot be undone" is only a warning."""
    return bool(_FAILURE.search(_own_words(text)))


def says_plain_failure(text: str) -> bool:
    """Without words such as "must", which a page also uses to say what comes next."""
    return bool(_PLAIN_FAILURE.search(_own_words(text)))


def mentions_success(text: str) -> bool:
    """Whether it reports that something was done, if only a part."""
    text = _own_words(text)
    return any(not _NEGATED.search(text, 0, found.start()) for found in _SUCCESS.finditer(text))


def says_success(text: str) -> bool:
    """Whether it reports that something was done, and no failure beside it."""
    return mentions_success(text) and not says_plain_failure(text)


def leaves_open(text: str) -> bool:
    """Whether it tells of a timeout or a crash on the server, after which the work may or may not be done."""
    return bool(_TIMEOUT.search(text) or _CRASH.search(text))


def rules_out_success(text: str) -> bool:
    """Wider than `says_failure`: any negation counts, and so does work that is still in progress."""
    return bool(_NOT_SUCCESS.search(text.replace("’", "'")))
