"""Whether a label, a name or a question is about a password or another secret."""

import re

from surefoot.text.words import any_of, word_pattern

_PASSWORD = re.compile(any_of("password"), re.IGNORECASE)
_PASSWORD_LABEL = re.compile(rf"(?:(?:\w+ )?{any_of('password', 'en')}|\w{{0,4}}{any_of('password', 'zh')})\W*", re.I)
_SECRET = word_pattern("password", "other_secret")
_CODE = word_pattern("one_time_code")


def mentions_password(text: str) -> bool:
    """Also inside an identifier, such as `adminPwd`."""
    return bool(_PASSWORD.search(" ".join(text.split())))


def is_password_label(label: str) -> bool:
    """True of "New password:", but not of "Password hint"."""
    return bool(_PASSWORD_LABEL.fullmatch(" ".join(label.split())))


def mentions_secret(text: str) -> bool:
    """A password, a PIN or a key: a secret that stays valid."""
    return bool(_SECRET.search(text))


def mentions_secret_or_code(text: str) -> bool:
    return mentions_secret(text) or bool(_CODE.search(text))
