"""Asking a model whether a control's new name means what its old one did."""

from typing import Any

from surefoot.models.asking import Asker, Question
from surefoot.models.prompting import Data
from surefoot.models.shapes import check_schema, record_of

_SCHEMA = record_of({"meaning": {"type": "string", "enum": ["same", "different", "unsure"]}})


async def means_the_same(asker: Asker, old: str, new: str, *, role: str, context: str) -> bool:
    """Raises `Refusal`."""

    def accept(answer: Any) -> bool:
        check_schema(answer, _SCHEMA)
        return bool(answer["meaning"] == "same")

    parts: list[str | Data] = [
        f"The control's role: {role}",
        "Around it:",
        Data(context),
        "Old name:",
        Data(old),
        "New name:",
        Data(new),
    ]
    return await asker.ask(Question("heal", parts, _SCHEMA, accept))
