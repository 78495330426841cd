"""What a page's message says about the outcome of an action."""

from surefoot.text.words import word_pattern

_FAILURE = word_pattern("failure")
_NOT_SUCCESS = word_pattern("failure", "not_success")
_IRREVERSIBLE = word_pattern("irreversible")


def says_failure(text: str) -> bool:
    """Whether it reports an error or a refusal. "This cannot be undone" is only a warning."""
    return bool(_FAILURE.search(_IRREVERSIBLE.sub(" ", text.replace("’", "'"))))


def rules_out_success(text: str) -> bool:
    """Wider than `says_failure`: any negation counts, and so does work that is still in progress."""
    return bool(_NOT_SUCCESS.search(text.replace("’", "'")))
