"""Why a step did not end ok."""

from typing import Literal

Reason = Literal[
    "not_found",
    "ambiguous",
    "hidden",
    "covered",
    "disabled",
    "rejected",
    "unexpected",
    "navigation",
    "blocked",
    "timeout",
    "crashed",
    "interrupted",
    "invalid",
    "model",
    "needs_person",
    "stale",
]
