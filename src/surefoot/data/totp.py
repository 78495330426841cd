"""One-time codes for two-step logins. No error quotes the key."""

import re
import warnings
from urllib.parse import urlsplit

from surefoot.vocabulary.errors import Invalid


def current_code(key: str) -> str:
    import pyotp

    key = re.sub(r"\s", "", key)
    try:
        # The site chose the key's length, so pyotp's warning about it is of no use to the user.
        with warnings.catch_warnings(action="ignore"):
            generator = (
                pyotp.parse_uri(_without_label(key))
                if key.lower().startswith("otpauth:")
                else pyotp.TOTP(key.replace("-", ""))
            )
        # Any word is valid base32, and would give a code that is merely wrong. Keys have at least 80 bits.
        if isinstance(generator, pyotp.TOTP) and len(generator.byte_secret()) >= 10:
            return generator.now()
    except (ValueError, ArithmeticError):
        pass
    raise Invalid(
        "the TOTP key is neither 16 or more of the letters A to Z and digits 2 to 7, nor an otpauth://totp/ address; "
        "use the key that the site shows beside its QR code, not a six-digit code"
    )


def _without_label(address: str) -> str:
    """It has no part in a code, and pyotp refuses one that differs from the issuer, as Microsoft's do."""
    parts = urlsplit(address)
    return parts._replace(netloc=parts.netloc.lower(), path="/account").geturl()
