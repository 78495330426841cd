"""What a flow may ask of a model: to choose, to copy, and to look at a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from surefoot.models.asking import Asker, Question, refuses_pictures
from surefoot.models.budget import Budget
from surefoot.models.grounding import require_on_page
from surefoot.models.prompting import Data
from surefoot.models.shapes import Shape, check_schema, or_null, record_of
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.pictures import Picture, Pointing

__all__ = ["Adviser", "Budget"]

_T = TypeVar("_T")
NONE_OF_THESE = "none of these"
_COUNTS = ("none", "one", "several")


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

    async def examine(self, question: str, options: Sequence[str], picture: Picture) -> str:
        """One of the options, or with none the model's own words."""
        names = {self._secrets.mask(name): name for name in options}
        form = {"type": "string", "enum": list(names)} if names else {"type": "string"}
        schema = record_of({"answer": or_null(form), "is_captcha": {"type": "boolean"}}, ("is_captcha",))

        def accept(reply: Any) -> Any:
            check_schema(reply, schema)
            return reply

        asked = "\n".join([f"Question: {question}", *(["Options:"] if names else []), *(f"- {name}" for name in names)])
        reply = await self._ask_about(picture, Question("examine", [asked], schema, accept))
        if reply.get("is_captcha"):
            raise Refusal("needs_person", "the model takes the picture for a CAPTCHA, which only a person may solve")
        if not (answer := (reply["answer"] or "").strip()):
            raise Refusal("model", self._secrets.mask(f"the model cannot tell this from the picture: {question}"))
        return names.get(reply["answer"], answer)

    async def point_out(self, description: str, picture: Picture) -> Pointing:
        number = or_null({"type": "integer"})
        fields = {"matches": {"type": "string", "enum": list(_COUNTS)}, "mark": number, "x": number, "y": number}
        schema = record_of(fields, ("mark", "x", "y"))

        def accept(reply: Any) -> Pointing:
            check_schema(reply, schema)
            mark, x, y = (reply.get(key) for key in ("mark", "x", "y"))
            if reply["matches"] != "one":
                return Pointing(_COUNTS.index(reply["matches"]))
            if mark is not None:
                if not 1 <= mark <= len(picture.marks):
                    raise ValueError(f"there is no mark {mark}")
                return Pointing(1, mark=int(mark))
            if x is None or y is None or not (0 <= x < picture.width and 0 <= y < picture.height):
                raise ValueError(f"give a mark, or x and y within {picture.width} by {picture.height}")
            return Pointing(1, point=(x, y))

        return await self._ask_about(picture, Question("find", [f"Find: {description}"], schema, accept))

    async def _ask_about(self, picture: Picture, question: Question[_T]) -> _T:
        marks: list[str | Data] = ["The marks are on:", Data(picture.legend)] if picture.marks else []
        size = f"The picture is {picture.width} by {picture.height} pixels."
        try:
            return await self.ask(replace(question, parts=[picture, size, *marks, *question.parts]))
        except Refusal as refusal:
            if refuses_pictures(refusal):
                raise Refusal("model", f"{refusal.message}; this step needs a model that takes pictures") from None
            raise
