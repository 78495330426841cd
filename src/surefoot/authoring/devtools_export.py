"""The JSON that the Recorder panel of Chrome DevTools exports, as @puppeteer/replay defines it."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from surefoot.flows.language.source import read_source
from surefoot.vocabulary.base import first_problem, listed
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.targets import ROLES

Chain = Annotated[list[str], BeforeValidator(listed)]
"""Selectors for an element's ancestors, and lastly for itself."""
_ARIA_ROLE = re.compile(r"\[\s*role\s*=\s*[\"'](\w+)[\"']\s*\]")
_OTHER_KINDS = ("aria/", "text/", "xpath/")
# DevTools cuts a longer text to the shortest start of it that is unique.
_SHORTEST_CUT_TEXT = 12


class ExportedStep(BaseModel):
    type: str
    target: str = "main"
    frame: list[int] = []
    selectors: list[Chain] = []
    url: str = ""
    value: str = ""
    key: str = ""
    button: str = "primary"
    name: str = ""
    width: int = 0
    height: int = 0
    operator: str = ">="
    count: int = 1
    visible: bool = True
    properties: dict[str, Any] = {}
    attributes: dict[str, Any] = {}

    def is_on_element_of(self, other: "ExportedStep") -> bool:
        """A field's text selector is its value, which two fields may share."""
        own = [chain for chain in self.selectors if chain and not chain[-1].startswith("text/")]
        css = [chain for chain in own if not chain[-1].startswith("aria/")]
        is_same_document = (self.target, self.frame) == (other.target, other.frame)
        return is_same_document and any(chain in other.selectors for chain in css or own)

    @property
    def aria_target(self) -> dict[str, Any] | None:
        """An icon or a span has no name, and stands for the named thing around it."""
        chain = next((each for each in self.selectors if each and each[-1].startswith("aria/")), [])
        parts = [_aria_part(each.removeprefix("aria/")) for each in chain if each.startswith("aria/")]
        while parts and "name" not in parts[-1] and parts[-1].get("role") in (None, "image", "paragraph"):
            parts.pop()
        named = [each["name"] for each in parts[:-1] if "name" in each]
        if not parts or not (named or "name" in parts[-1]):
            return None
        return parts[-1] | ({"within": named[-1]} if named else {})

    @property
    def text_target(self) -> dict[str, Any] | None:
        text = next((each[-1][5:].strip() for each in self.selectors if each and each[-1].startswith("text/")), "")
        return {"name" if len(text) < _SHORTEST_CUT_TEXT else "contains": text} if text else None

    @property
    def css_target(self) -> dict[str, Any] | None:
        """The last of a chain is enough, since a target reaches into shadow roots."""
        plain = (each[-1] for each in self.selectors if each and not each[-1].startswith(_OTHER_KINDS))
        return next(({"css": each.removeprefix("pierce/")} for each in plain), None)


class Export(BaseModel):
    title: str
    steps: list[ExportedStep]


def read_export(path: Path) -> Export:
    """Raises `Invalid`, without quoting the file, which may hold a password."""
    advice = "in the Recorder panel, export it as JSON"
    try:
        return Export.model_validate(json.loads(read_source(path).text))
    except ValidationError as error:
        place, problem = first_problem(error)
        step = f"step {place[1] + 1}: " if len(place) > 1 and isinstance(place[1], int) else ""
        raise Invalid(f"{path} is not a DevTools recording ({step}{problem}); {advice}") from None
    except (ValueError, RecursionError):
        raise Invalid(f"{path} is not JSON; {advice}") from None


def _aria_part(selector: str) -> dict[str, str]:
    found = _ARIA_ROLE.search(selector)
    role = {"img": "image"}.get(found[1], found[1]) if found else ""
    # An icon font's glyph is a character for private use.
    name = " ".join(re.sub(r"[\ue000-\uf8ff]", "", _ARIA_ROLE.sub("", selector)).split())
    return ({"name": name} if name else {}) | ({"role": role} if role in ROLES else {})
