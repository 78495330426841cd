"""What a step expects of the page."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from surefoot.vocabulary.base import Model, Words, WordsList
from surefoot.vocabulary.targets import TextLike

State = Literal[
    "visible", "hidden", "enabled", "disabled", "checked", "unchecked", "expanded", "collapsed", "selected", "focused"
]


def _from_text(value: Any) -> Any:
    return {"text": value} if isinstance(value, str | int | float) else value


class Condition(Model):
    """Holds when all of its parts hold."""

    text: WordsList = ()
    """Text, or a list of texts, that must be visible."""
    no_text: WordsList = ()
    """Text, or a list of texts, that must not be visible."""
    url: Words | None = None
    """A part of the address."""
    target: TextLike | None = None
    """The element that `state` and `value` refer to. Without them, it must be visible."""
    state: State | None = None
    """The target's state."""
    value: str | None = None
    """The target's whole value or text."""
    response: Words | None = None
    """A part of the address of a request that got a response."""
    status: Annotated[int, Field(ge=100, le=599)] | None = None
    """That response's HTTP status; by default, any below 400."""
    any: "tuple[ConditionLike, ...]" = ()
    """Conditions of which at least one holds."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.target is None and (self.state or self.value is not None):
            raise ValueError('"state" and "value" need a "target"')
        if self.target and self.target.drawn and self.state not in (None, "visible", "hidden"):
            raise ValueError("the state of something drawn can only be visible or hidden")
        if self.status and not self.response:
            raise ValueError('"status" needs a "response"')
        if not self.written():
            raise ValueError("a condition needs text, no_text, url, target, response or any")
        return self

    @property
    def all_texts(self) -> list[str]:
        """Those that it, or one of its alternatives, wants to be visible."""
        return [*self.text, *(text for each in self.any for text in each.all_texts)]

    @property
    def shows_something(self) -> bool:
        """Whether it needs something to be there. One that only denies also holds on an error or login page."""
        is_there = self.text or self.url or self.response or (self.target and self.state != "hidden")
        return bool(is_there or (self.any and all(each.shows_something for each in self.any)))


ConditionLike = Annotated[Condition, BeforeValidator(_from_text)]
