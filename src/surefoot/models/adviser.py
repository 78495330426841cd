"""The two things that a flow may ask of a model: to choose, and to copy."""

from collections.abc import Mapping
from typing import Any

from surefoot.models.asking import Asker, Question
from surefoot.models.budget import Budget
from surefoot.models.grounding import require_on_page
from surefoot.models.prompting import Data
from surefoot.models.shapes import Shape, check_schema, or_null, record_of
from surefoot.vocabulary.errors import Refusal

__all__ = ["Adviser", "Budget"]

NONE_OF_THESE = "none of these"


class Adviser(Asker):
    """Cheap to make: the provider's library is loaded at the first call. Faults raise `Refusal`."""

    async def decide(self, question: str, options: Mapping[str, str], page: str) -> str | None:
        """The name of one of the options, which map names to descriptions, or `None` for none of these."""
        names: dict[str, str] = {}
        for name in options:
            shown = self._secrets.mask(name)
            names[f"{shown} ({len(names) + 1})" if shown in (*names, NONE_OF_THESE) else shown] = name
        schema = record_of({"choice": {"type": "string", "enum": [*names, NONE_OF_THESE]}})
        lines = [f"- {shown}: {options[name]}" if options[name] else f"- {shown}" for shown, name in names.items()]

        def accept(answer: Any) -> str | None:
            check_schema(answer, schema)
            return names.get(answer["choice"])

        asked = "\n".join([f"Question: {question}", "Options:", *lines, f"- {NONE_OF_THESE}"])
        return await self.ask(Question("decide", [Data(page), asked], schema, accept))

    async def extract(self, what: str, shape: Shape, page: str) -> Any:
        """Plain JSON data of this shape, in which all text, numbers and dates are on the page."""
        page = self._secrets.mask(page)

        def accept(answer: Any) -> Any:
            check_schema(answer, record_of({"data": {}}))
            if answer["data"] is None:
                return None
            data = shape.check(answer["data"])
            require_on_page(answer["data"], shape.schema, page)
            return data

        schema = record_of({"data": or_null(shape.schema)})
        data = await self.ask(Question("extract", [Data(page), f"Extract: {what}"], schema, accept))
        if data is None and schema["properties"]["data"] != shape.schema:
            raise Refusal("model", self._secrets.mask(f"the model did not find this on the page: {what}"))
        return data
