"""A flow's data as YAML, laid out as a person would write it."""

import io
import re
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString


def flow_text(flow: dict[str, Any], remarks: Sequence[tuple[int, str]] = ()) -> str:
    """Each remark becomes a comment above the step at its place, counted from 0."""
    laid_out = {key: _inline(value) for key, value in flow.items() if value}
    if flow["inputs"]:
        laid_out["inputs"] = {name: _inline(spec) for name, spec in flow["inputs"].items()}
    laid_out["steps"] = [_step(step) for step in flow["steps"]]
    yaml, text = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 10**6
    yaml.dump(laid_out, text)
    head, _, body = text.getvalue().rpartition("\nsteps:\n")
    written = re.split(r"(?m)^(?=  - )", body)[1:]
    for place, remark in reversed(remarks):
        words = "".join(each if each.isprintable() else " " for each in remark)
        written[place] = f"  # Check: this step {words}\n{written[place]}"
    return f"{head}\nsteps:\n{''.join(written)}"


def _step(step: dict[str, Any] | str) -> object:
    if isinstance(step, str):
        return step
    if list(step.values()) == [None]:
        return next(iter(step))
    return {key: list(map(_step, value)) if key == "steps" else _inline(value) for key, value in step.items()}


def _inline(value: Any) -> Any:
    inline: CommentedMap | CommentedSeq
    if isinstance(value, str):
        return DoubleQuotedScalarString(value) if "{" in value or not value.isprintable() else value
    if isinstance(value, list):
        inline = CommentedSeq(map(_inline, value))
    elif isinstance(value, dict):
        inline = CommentedMap({key: _inline(item) for key, item in value.items()})
    else:
        return value
    inline.fa.set_flow_style()
    return inline


def shortened(data: Any, key: str = "") -> Any:
    """A list of one, a target that is only a name and a condition that is only text each have a short form."""
    if isinstance(data, list):
        items = [shortened(item, key) for item in data]
        return items[0] if len(items) == 1 and key != "any" else items
    if not isinstance(data, dict) or key == "columns":
        return data
    short = {inner: shortened(value, inner) for inner, value in data.items()}
    only = next(iter(short.values())) if key and list(short) in (["name"], ["text"]) else None
    return only if isinstance(only, str) else short
