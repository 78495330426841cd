"""A write as a person or a journal may see it."""

import re

from surefoot.text.secret_words import mentions_secret_or_code
from surefoot.vocabulary.observation import WriteRecord
from surefoot.vocabulary.results import SentRequest
from surefoot.vocabulary.secrets import MASK, Secrets

_MOST_FIELDS, _LONGEST_VALUE = 80, 300
_TOKEN = re.compile(r"(?i)token|nonce|csrf|viewstate|session|passw")


def as_shown(write: WriteRecord, secrets: Secrets) -> SentRequest:
    """Masked before it is cut, which could split a secret. A page's own tokens are hidden too."""
    fields = [
        (name, MASK if _TOKEN.search(name) or mentions_secret_or_code(name) else value) for name, value in write.fields
    ]
    return SentRequest(
        method=write.method,
        url=secrets.mask(write.address),
        fields=tuple(
            (secrets.mask(name)[:100], secrets.mask(value)[:_LONGEST_VALUE]) for name, value in fields[:_MOST_FIELDS]
        ),
        why=write.classification.reason,
        status=write.status,
        is_stopped=write.is_stopped,
    )
