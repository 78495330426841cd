"""What an audit says of one action."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from surefoot.vocabulary.geometry import Box, Point

Outcome = Literal["visible", "invisible", "unknown"]

RULES: dict[str, tuple[Outcome, str]] = {
    "hit": ("visible", "seen and hit"),
    "hidden": ("invisible", "hidden"),
    "hidden_ancestor": ("invisible", "hidden ancestor"),
    "transparent": ("invisible", "transparent"),
    "outside_viewport": ("invisible", "outside the viewport"),
    "scrolled_out": ("invisible", "scrolled out of its container"),
    "covered": ("invisible", "covered"),
    "transparent_layer": ("invisible", "a transparent layer takes the click"),
    "ignores_pointer": ("invisible", "the click passes through it"),
    "missed": ("invisible", "the point misses the target"),
    "absent": ("invisible", "not on the page"),
    "canvas": ("unknown", "a bare canvas"),
    "unreadable_frame": ("unknown", "a frame cannot be read"),
    "page_moved": ("unknown", "the page moved during the capture"),
    "screenshot_differs": ("unknown", "the screenshot and the page disagree"),
    "lost_state": ("unknown", "the saved page lacks what would decide it"),
    "unclear_target": ("unknown", "it is not clear what was meant"),
    "unreadable_page": ("unknown", "the page cannot be read"),
}
"""For each rule, its verdict and the words that its reasons begin with."""


class Verdict(BaseModel):
    """Whether something could be seen and hit, and by which rule."""

    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)

    verdict: Outcome
    rule: str
    reason: str
    detail: str = Field(default="", exclude=True, repr=False)
    """The reason without its heading."""
    is_out_of_reach: bool = Field(default=False, exclude=True, repr=False)
    """Whether no scrolling would bring it into view."""
    point: Point | None = None
    box: Box | None = None
    """The target's, if it has one."""
    cover: Box | None = None
    """That of whatever lies over the target."""


def ruled(rule: str, detail: str = "", like: Verdict | None = None, **places: Point | Box | None) -> Verdict:
    """The places that are not given are those of `like`."""
    outcome, heading = RULES[rule]
    kept = {"point": like.point, "box": like.box, "cover": like.cover} if like else {}
    reason = f"{heading}: {detail}" if detail else heading
    return Verdict.model_validate(
        {"verdict": outcome, "rule": rule, "reason": reason, "detail": detail} | kept | places
    )
