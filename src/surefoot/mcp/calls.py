"""The calls that an outside agent can make. A docstring here is what the model reads, and every word costs tokens."""

import contextlib
import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from surefoot.vocabulary.base import Model
from surefoot.vocabulary.steps import STEPS


def _unpacked(value: object) -> object:
    """Some models send a list or a mapping as the text of its JSON."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


_Unpacked = BeforeValidator(_unpacked)
# Without quotes, each of which costs two tokens in the tool's JSON.
_USAGES = [f"{{{verb}:{kind.usage}}}".replace('"', "") for verb, kind in STEPS.items() if kind.usage]
# Some clients turn a bare {"type": "object"} into one that must be empty.
_ANY_OBJECT: dict[str, Any] = {"type": "object", "additionalProperties": True}


class LookCall(Model):
    """Show the current page as text, with refs such as @12. act already shows what changed."""

    within: Annotated[str | dict[str, Any] | None, _Unpacked] = None
    """Only this region, row or ref."""
    query: str | None = None
    """Put the lines with these words first."""
    page: int = 1
    """Go on with what was left out."""


class ActCall(Model):
    __doc__ = """Do steps in a real browser, in order, stopping at the first refusal.
    Each waits for the page and is checked. Returns each step's result and what changed. A step has one verb:
    VERBS {set:{NAME:V}} {load:FILE,as:NAME}
    T is a ref like @12, a thing's whole visible name, or {name|contains, role, within: row or section text}.
    In a canvas, T is drawn text, or a point of a screenshot: {x, y, screenshot}.
    C is visible text, or {text, no_text, url, any:[C]}.
    A step may add expect:C, dialog:accept|dismiss, button:right, or when:C or a template.
    Never pick records or compute values yourself: state the rule. Text takes Jinja over the outputs named by as.
    After {table:T,next:auto,links:true,as:rows} do
    {for_each:"{{ rows | where('Total','>',400) }}",item:row,steps:[{open:"{{ row['No link'] }}"},{click:Ship}]}
    with no refs inside; or do one item, then steps:alike.
    Filters: where, sort_by, largest(N,COL), smallest, total, first, length, amount, date, join_on. Also today.
    A step that changes the site needs the user's approval, and is judged by the site's answer.
    Never repeat a step whose result is unknown. Fill in a secret by its name, as value:"{{ name }}".
    """.replace("VERBS", " ".join(_USAGES))

    steps: Annotated[
        list[Any], Field(min_length=1, max_length=100, json_schema_extra={"items": _ANY_OBJECT}), _Unpacked
    ]
    again: bool = False
    """Only if the user wants the same thing sent twice."""


class ScreenshotCall(Model):
    """A picture of the viewport, for what the text does not show."""

    within: Annotated[str | dict[str, Any] | None, _Unpacked] = None
    """Only this region or ref."""
    marks: bool = False
    """Number the controls and list their points."""


class SaveCall(Model):
    """Save the steps since the browser opened as a flow that replays with no model.
    What is not from the request, an output or a rule becomes a required input."""

    name: str
    description: str | None = None
    """Always give it: the user's request, in their own words."""
    inputs: dict[str, str] = Field(default_factory=dict)
    """Names for values that were used and will vary, as {order:A17}."""


class FlowsCall(Model):
    """List the saved flows and their inputs. Prefer one to doing a chore by hand."""


class RunCall(Model):
    """Run a saved flow in a browser of its own."""

    name: str
    inputs: dict[str, str] = Field(default_factory=dict)
    again: bool = False


class CloseCall(Model):
    """Close the browser and forget its steps and logins. Do this between chores that you will save."""


CALLS: dict[str, type[Model]] = {
    kind.__name__.removesuffix("Call").lower(): kind
    for kind in (LookCall, ActCall, ScreenshotCall, SaveCall, FlowsCall, RunCall, CloseCall)
}
