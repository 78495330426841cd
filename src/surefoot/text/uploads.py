"""How an input names a file that was uploaded to the service."""

import re

UPLOAD = re.compile(r"upload:([0-9a-f]{32})/([^/\\:\x00]*[^/\\:\x00. ])")
"""A digest of its content, and its name. It is the same text on every machine."""


def without_upload_name(value: str) -> str:
    """For comparing inputs. A file that is downloaded twice becomes "bills (1).csv", and is still the same file."""
    return f"upload:{upload[1]}" if (upload := UPLOAD.fullmatch(value)) else value
