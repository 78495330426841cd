"""A short, lasting name for plain data."""

import hashlib
import json


def digest(*parts: object) -> str:
    """Stored with intents, so the way that it is computed can never change."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
