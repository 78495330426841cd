"""How a step says which thing on the page it means."""

import json
import os
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, ValidationInfo, model_validator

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


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


_Coordinate = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Target(Model):
    """The words that a person would use for one thing on the page."""

    name: Words | None = None
    """Its whole name, label, placeholder, title, text or caption."""
    contains: Words | None = None
    """A part of its name, in whole words."""
    role: Annotated[str, AfterValidator(_known_role)] | None = None
    """Its ARIA role, such as button or status; or `frame`, or `clickable` for a control with no role."""
    within: "TargetLike | None" = None
    """The row, card, section, dialog or frame that holds it, or some text in that."""
    near: Words | None = None
    """Text that it is clearly the closest to."""
    row: PositiveInt | Literal["last"] | None = None
    """Which row of its table or list it is in: a number from 1, or `last`."""
    columns: WordsList = ()
    """Headers that the table has."""
    css: Words | None = None
    """A CSS selector, as a last resort."""
    ref: str | None = None
    """A ref from the view, such as @12. A flow cannot use one."""
    drawn: bool = False
    """If true, it is text in a canvas or a picture, and never an element."""
    looks_like: Words | None = None
    """A description, by which a model finds it in a picture."""
    x: _Coordinate | None = None
    """Pixels from the left edge of `screenshot`."""
    y: _Coordinate | None = None
    """Pixels from the top edge of `screenshot`."""
    screenshot: Annotated[Words | None, BeforeValidator(_path_as_text)] = None
    """The name or path of the screenshot that x and y belong to."""
    width: PositiveInt | None = None
    """The width that the screenshot was scaled to, if x and y are of a scaled copy."""

    @property
    def is_in_pixels(self) -> bool:
        """Whether it is sought in a picture, and never among the elements."""
        return self.drawn or self.looks_like is not None or self.screenshot is not None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.ref is not None and (not _REF.fullmatch(self.ref) or len(self.written()) > 1):
            raise ValueError("a ref looks like @12 and stands alone")
        if self.is_in_pixels or (self.x, self.y, self.width) != (None, None, None):
            self._check_pixel_keys()
        elif not any((self.name, self.contains, self.role, self.near, self.row, self.columns, self.css, self.ref)):
            raise ValueError("a target needs a name, contains, role, near, row, columns or css")
        return self

    def _check_pixel_keys(self) -> None:
        given = set(self.written())
        if given & {"x", "y", "screenshot", "width"}:
            if not given >= {"x", "y", "screenshot"}:
                raise ValueError('a point needs "x", "y" and the "screenshot" that they were read from')
            kind, allowed = "a point", {"x", "y", "screenshot", "width", "looks_like"}
        elif self.looks_like:
            kind, allowed = '"looks_like"', {"looks_like", "within"}
        else:
            kind, allowed = '"drawn"', {"drawn", "name", "contains", "role", "within", "near"}
            if self.role not in (None, "button", "textbox"):
                raise ValueError("the role of something drawn can only be button or textbox")
        if strangers := given - allowed:
            raise ValueError(f'"{min(strangers)}" does not go with {kind}')

    def __str__(self) -> str:
        return self.ref or spell(self.written())


def _an_element(target: Target) -> Target:
    if target.is_in_pixels:
        raise ValueError('this must be an element; "drawn", "looks_like" and points are for the pointer and for fill')
    return target


def _no_point(target: Target) -> Target:
    if target.looks_like or target.screenshot:
        raise ValueError('"looks_like" and points are for the pointer and for fill; name the text or use "examine"')
    return target


Verb = Literal["click", "fill", "select", "check", "upload", "read", "table", "any"]
"""What a target is sought for."""
PlaceLike = Annotated[Target, BeforeValidator(_from_words)]
"""An element, drawn text, a described thing or a point."""
TextLike = Annotated[PlaceLike, AfterValidator(_no_point)]
"""An element, or drawn text."""
TargetLike = Annotated[PlaceLike, AfterValidator(_an_element)]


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
