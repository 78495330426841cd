"""The JSON Schema of flows and of site files, made from their models and widened to the short forms."""

from typing import Any, Literal

from pydantic.json_schema import models_json_schema

from surefoot.flows.flow import FlowFileKeys
from surefoot.flows.language.flow_steps import FLOW_STEPS, FlowKeys, InterruptionKeys, StageKeys
from surefoot.flows.sites import SiteKeys
from surefoot.vocabulary.steps import STEPS

Schema = dict[str, Any]
# An editor reads 007 and true as a number and a boolean, where Surefoot reads text.
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_TEMPLATE: Schema = {"type": "string", "pattern": r"\{[{%]"}
_BARE_STEPS = ["back", "reload", "close_tab", "screenshot"]
_SHORT_FORMS: dict[str, Schema] = {
    "Target": _SCALAR,
    "Condition": _SCALAR,
    "Input": {"type": "null"},
    "Option": {"type": ["string", "null"]},
}
_WRITTEN_AS_TEXT = ("timeout", "time_limit", "viewport", "rate")
_ALSO_LISTS = ("columns", "options", "choices")


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


_HELD: dict[str, Schema] = {
    "steps": {"type": "array", "minItems": 1, "items": _ref("Step")},
    "test": _ref("Condition"),
    "stages": {"type": "object", "minProperties": 1, "additionalProperties": _ref("StageKeys")},
    "interruptions": {"type": "array", "items": _ref("InterruptionKeys")},
}


def json_schema(kind: Literal["flow", "site"]) -> Schema:
    top = FlowFileKeys if kind == "flow" else SiteKeys
    verbs = [*STEPS.values(), *FLOW_STEPS.values()]
    models = [top, StageKeys, InterruptionKeys, FlowKeys, *verbs]
    made = models_json_schema([(model, "validation") for model in models])[1]["$defs"]
    definitions = {name: _record(name, schema) for name, schema in made.items()}
    added = definitions.pop("FlowKeys")["properties"]
    for verb in verbs:
        own = definitions[verb.__name__]["properties"]
        own |= added if "irreversible" in own else {"when": added["when"]}
    definitions["Step"] = {"anyOf": [{"enum": _BARE_STEPS}, *(_ref(verb.__name__) for verb in verbs)]}
    whole = definitions.pop(top.__name__)
    if kind == "flow":
        whole["oneOf"] = [{"required": ["steps"]}, {"required": ["stages"]}]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"A Surefoot {kind} file"}
    return head | whole | {"$defs": definitions}


def _record(name: str, made: Schema) -> Schema:
    properties = {key: _property(key, schema) for key, schema in made["properties"].items() if key != "ref"}
    record = {"type": "object", "properties": properties, "additionalProperties": False}
    record |= {"required": made["required"]} if "required" in made else {}
    return {"anyOf": [_SHORT_FORMS[name], record]} if name in _SHORT_FORMS else record


def _property(key: str, made: Schema) -> Schema:
    about = {"description": made["description"]} if "description" in made else {}
    if "holds" in made:
        return about | _HELD[made["holds"]]
    if key in _BARE_STEPS:
        return about | {"enum": [None, True, *made.get("enum", ())]}
    if key in _WRITTEN_AS_TEXT:
        return about | {"type": ["string", "number", "array"]}
    return about | (
        {"anyOf": [_widened(made), {"type": ["array", "string"]}]} if key in _ALSO_LISTS else _widened(made)
    )


def _widened(made: Schema) -> Schema:
    if "anyOf" in made:
        return {"anyOf": [_widened(each) for each in made["anyOf"]]}
    match made.get("type"):
        case "array":
            return {"anyOf": [(item := _widened(made.get("items", {}))), {"type": "array", "items": item}]}
        case "object":
            values = made.get("additionalProperties")
            return {"type": "object", "additionalProperties": _widened(values) if isinstance(values, dict) else True}
        case "string" if "enum" not in made:
            return _SCALAR
    kept: Schema = {key: made[key] for key in ("$ref", "type", "enum") if key in made}
    return {"anyOf": [kept, _TEMPLATE]} if kept.get("type") not in (None, "null") else kept
