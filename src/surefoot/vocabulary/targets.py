"""How a step says which thing on the page it means."""

import json
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, ValidationInfo, model_validator

from surefoot.vocabulary.base import Model, UnknownKey, Words, WordsList

_REF = re.compile(r"@\d+")
_ROLES = """alert alertdialog application article banner blockquote button caption cell checkbox code columnheader
combobox complementary contentinfo definition dialog document feed figure form frame grid gridcell group heading image
link list listbox listitem log main marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation
note option paragraph progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator
slider spinbutton status switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
treeitem clickable"""
ROLES = frozenset(_ROLES.split())


def _known_role(role: str) -> str:
    role = role.strip().lower()
    role = {"img": "image", "iframe": "frame"}.get(role, role)
    if role not in ROLES:
        raise ValueError(str(UnknownKey(role, ROLES, "role")))
    return role


def _from_words(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    refs_allowed = (info.context or {}).get("refs", True)
    return {"ref" if refs_allowed and _REF.fullmatch(str(value)) else "name": value}


class Target(Model):
    """The words that a person would use for one thing on the page."""

    name: Words | None = None
    """Its whole name, label, placeholder, title, text or caption."""
    contains: Words | None = None
    """A part of its name, in whole words."""
    role: Annotated[str, AfterValidator(_known_role)] | None = None
    """Its ARIA role, such as button, link or status."""
    within: "TargetLike | None" = None
    """The row, card, section, dialog or frame that holds it, or some text in that."""
    near: Words | None = None
    """Text that it is clearly the closest to."""
    columns: WordsList = ()
    """Headers that the table has."""
    css: Words | None = None
    """A CSS selector, as a last resort."""
    ref: str | None = None
    """A ref from the view, such as @12."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.ref is not None and (not _REF.fullmatch(self.ref) or len(self.written()) > 1):
            raise ValueError("a ref looks like @12 and stands alone")
        if not (self.name or self.contains or self.role or self.near or self.columns or self.css or self.ref):
            raise ValueError("a target needs a name, contains, role, near, columns or css")
        return self

    def __str__(self) -> str:
        return self.ref or spell(self.written())


TargetLike = Annotated[Target, BeforeValidator(_from_words)]


def quoted(text: object) -> str:
    return json.dumps(text, ensure_ascii=False)


def spell(target: dict[str, Any]) -> str:
    """A target on one line, valid as YAML."""
    if list(target) == ["name"]:
        return quoted(target["name"])
    parts = (
        f"{key}: {spell(value) if isinstance(value, dict) else value if key == 'role' else quoted(value)}"
        for key, value in target.items()
    )
    return "{" + ", ".join(parts) + "}"
