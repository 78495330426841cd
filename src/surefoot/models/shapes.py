"""The form that data from a model must have."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, PydanticUserError, ValidationError

from surefoot.vocabulary import patterns
from surefoot.vocabulary.base import UnknownKey, first_problem

Schema = dict[str, Any]
_SCALARS: dict[str, Schema] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
}
_DEEPEST = 40


@dataclass(frozen=True)
class Shape:
    schema: Schema
    """A JSON Schema with no references, so that it can be put inside another."""
    model: type[BaseModel] | None = None

    def check(self, value: Any) -> Any:
        """The value, with `None` for each optional field that it leaves out. Raises `ValueError`."""
        check_schema(value, self.schema)
        self.build(value)
        return _completed(value, self.schema)

    def build(self, value: Any) -> Any:
        """An instance of the pydantic class, if the shape came from one."""
        if self.model is None:
            return value
        try:
            return self.model.model_validate_json(json.dumps(value))
        except ValidationError as error:
            raise ValueError(first_problem(error)[1]) from None


def parse_shape(written: object) -> Shape:
    """From a flow's short form, a JSON Schema or a pydantic class. Raises `ValueError`."""
    if isinstance(written, type) and issubclass(written, BaseModel):
        try:
            schema = written.model_json_schema()
        except PydanticUserError as error:
            raise ValueError(f"{written.__name__} has no JSON Schema: {error.message}") from None
        return Shape(_inlined(schema, schema), written)
    if isinstance(written, Mapping) and _is_json_schema(written):
        return Shape(_valid(_inlined(written, written)))
    return Shape(_from_short_form(written, ""))


def record_of(fields: Mapping[str, Schema], optional: tuple[str, ...] = ()) -> Schema:
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": dict(fields), "required": required, "additionalProperties": False}


def or_null(schema: Schema) -> Schema:
    return schema if _takes_null(schema) else {"anyOf": [schema, {"type": "null"}]}


def fits(value: Any, schema: Schema) -> bool:
    return bool(_validator(schema).is_valid(value))


def check_schema(value: Any, schema: Schema) -> None:
    from jsonschema.exceptions import best_match  # type: ignore[import-untyped]

    if error := best_match(_validator(schema).iter_errors(value)):
        place = error.json_path.removeprefix("$").removeprefix(".")
        message = error.message if len(error.message) < 300 else f"{error.message[:100]} … {error.message[-200:]}"
        raise ValueError(f"{place}: {message}" if place else message)


def branch_for(value: Any, schema: Schema) -> Schema:
    """The alternative of the schema that the value takes."""
    for alternative in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        if isinstance(alternative, dict) and fits(value, alternative):
            return branch_for(value, alternative)
    return schema


def part_of(schema: Schema, key: str | int) -> Schema:
    part = schema.get("items") if isinstance(key, int) else schema.get("properties", {}).get(key)
    return part if isinstance(part, dict) else {}


def _validator(schema: Schema) -> Any:
    from jsonschema import FormatChecker  # type: ignore[import-untyped]

    return _validator_class()(schema, format_checker=FormatChecker(["date"]))


@cache
def _validator_class() -> Any:
    """jsonschema runs patterns through `re`, which has no timeout."""
    from jsonschema import Draft202012Validator, ValidationError, validators

    def pattern(validator: Any, written: str, value: Any, schema: Schema) -> Iterator[Any]:
        if isinstance(value, str) and not patterns.search(written, value):
            yield ValidationError(f"{value!r} does not match {written!r}")

    def matching_keys(written: Iterable[str], value: Any) -> list[tuple[str, str]]:
        keys = value if isinstance(value, dict) else ()
        return [(each, key) for each in written for key in keys if patterns.search(each, key)]

    def pattern_properties(validator: Any, parts: Schema, value: Any, schema: Schema) -> Iterator[Any]:
        for each, key in matching_keys(parts, value):
            yield from validator.descend(value[key], parts[each], path=key)

    def additional_properties(validator: Any, allowed: Any, value: Any, schema: Schema) -> Any:
        matched = {key: True for _, key in matching_keys(schema.get("patternProperties", ()), value)}
        known = {"properties": schema.get("properties", {}) | matched}
        return Draft202012Validator.VALIDATORS["additionalProperties"](validator, allowed, value, known)

    own = {"pattern": pattern, "patternProperties": pattern_properties, "additionalProperties": additional_properties}
    return validators.extend(Draft202012Validator, own)


def _valid(schema: Schema) -> Schema:
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(schema)
    except OverflowError:
        raise ValueError("not a JSON Schema: a pattern repeats something too often") from None
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema: {error.message}") from None
    return schema


def _takes_null(schema: Schema) -> bool:
    return {"type": "null"} in schema.get("anyOf", ())


def _is_json_schema(written: Mapping[Any, Any]) -> bool:
    """`{type: text}` and `{type: number}` are records with a field named "type"."""
    kind = written.get("type")
    return "$schema" in written or "$ref" in written or kind in ("object", "array", "string")


def _inlined(node: Any, root: Mapping[str, Any], depth: int = 0) -> Any:
    if depth > _DEEPEST:
        raise ValueError("a shape cannot hold itself")
    if isinstance(node, list | tuple):
        return [_inlined(item, root, depth + 1) for item in node]
    if not isinstance(node, Mapping):
        return node
    if isinstance(reference := node.get("$ref"), str):
        section, _, name = reference.removeprefix("#/").partition("/")
        if section not in ("$defs", "definitions") or name not in root.get(section, {}):
            raise ValueError(f'"{reference}" is not among the schema\'s own $defs')
        beside = {key: value for key, value in node.items() if key != "$ref"}
        return _inlined({**root[section][name], **beside}, root, depth + 1)
    dropped = ("$defs", "definitions", "$schema", "$id") if depth == 0 or "$defs" in node else ()
    return {key: _inlined(value, root, depth + 1) for key, value in node.items() if key not in dropped}


def _from_short_form(written: object, place: str) -> Schema:
    where = f"{place}: " if place else ""
    if isinstance(written, str):
        kind = written.strip().removesuffix("?")
        if kind not in _SCALARS:
            raise ValueError(f"{where}{UnknownKey(kind, _SCALARS, 'type')}")
        return or_null(_SCALARS[kind]) if written.strip().endswith("?") else dict(_SCALARS[kind])
    if isinstance(written, Mapping) and written:
        fields = {}
        for key, item in written.items():
            name = str(key).removesuffix("?")
            field = _from_short_form(item, f"{place}.{name}".removeprefix("."))
            fields[name] = or_null(field) if str(key).endswith("?") else field
        return record_of(fields, tuple(name for name, field in fields.items() if _takes_null(field)))
    if isinstance(written, list | tuple) and len(written) == 1:
        return {"type": "array", "items": _from_short_form(written[0], place)}
    if isinstance(written, list | tuple) and written and all(isinstance(choice, str) for choice in written):
        return {"type": "string", "enum": list(dict.fromkeys(written))}
    raise ValueError(
        f"{where}write a type ({', '.join(_SCALARS)}), a mapping of fields, "
        "a list of one shape such as [text], or a list of choices such as [paid, open]"
    )


def _completed(value: Any, schema: Schema) -> Any:
    schema = branch_for(value, schema)
    if isinstance(value, list):
        return [_completed(item, part_of(schema, 0)) for item in value]
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        left_out = {name: part_of(schema, name).get("default") for name in fields if _takes_null(part_of(schema, name))}
        given = left_out | {name: _completed(item, part_of(schema, name)) for name, item in value.items()}
        return {name: given[name] for name in (*fields, *given) if name in given}
    return int(value) if isinstance(value, float) and schema.get("type") == "integer" else value
