"""A step as its author wrote it, which becomes a `Step` once its templates have values."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from surefoot.flows.document import Document, Place, leaves
from surefoot.flows.templates import BadTemplate, Template, is_template
from surefoot.vocabulary.base import UnknownKey, did_you_mean, first_problem
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.steps import Step, Upload, parse_step, step_kind

_TAKE_NOTHING = {("back",), ("reload",), ("close_tab",), ("screenshot",)}
_NEVER_TEMPLATES = {("as",), ("irreversible",)}
# For a value that is not known yet, so that the rest of its step can still be checked. "1" suits most keys.
_STAND_INS: dict[str | int, str] = {
    "open": "about:blank",
    "role": "button",
    "state": "visible",
    "status": "200",
    "button": "left",
    "dialog": "accept",
    "scroll": "down",
    "screenshot": "page",
}
# Masking anything shorter would garble the rest of the text.
_SHORTEST_DERIVED_SECRET = 4


def no_value(place: Place) -> str:
    key = next(part for part in reversed(place) if isinstance(part, str))
    return f'"{key}" has no value; text that is empty, is null or starts with # needs quotes'


class WrittenStep:
    """All of its methods raise `FlowError`."""

    def __init__(self, document: Document, place: Place, data: object) -> None:
        self._document, self.place = document, place
        if not isinstance(data, str | dict):
            raise document.error(place, "a step is a mapping, such as `click: Save`")
        self._data: dict[str, Any] = {data: None} if isinstance(data, str) else data
        try:
            step_kind(self._data)
        except ValueError as error:
            at = (*place, error.key) if isinstance(error, UnknownKey) else place
            raise document.misshapen(at, str(error)) from None
        self._templates: dict[Place, Template] = {}
        for inner, value in leaves(self._data):
            self._read(inner, value)
        self.output: str | None = getattr(self.preview({}, Secrets(), None), "output", None)

    def _read(self, inner: Place, value: str | None) -> None:
        at = (*self.place, *inner)
        if value is None and inner not in _TAKE_NOTHING:
            raise self._document.misshapen(at, no_value(inner))
        if inner[-1] == "ref" and inner[0] != "columns":
            raise self._document.error(at, "a ref lasts only as long as one view of a page; a flow names its target")
        if value and is_template(value):
            if inner in _NEVER_TEMPLATES:
                raise self._document.error(at, f'"{inner[0]}" cannot be a template')
            try:
                self._templates[inner] = Template(value, may_give_list=inner == ("value",))
            except BadTemplate as error:
                raise self._document.error(at, f"wrong template: {error}") from None

    def check_names(self, known: set[str], later: set[str]) -> None:
        for inner, template in self._templates.items():
            for name in template.names:
                if name in known:
                    continue
                advice = did_you_mean(name, known) or '; declare it under "inputs", or name an earlier output with "as"'
                problem = f'"{name}" is not read until later' if name in later else f'unknown name "{name}"{advice}'
                raise self._document.error((*self.place, *inner), problem)

    def preview(self, values: Mapping[str, Any], secrets: Secrets, folder: Path | None) -> Step:
        """The step with a stand-in for each template that needs more than these values, checked as far as can be.

        Files to upload are looked for in `folder`, if there is one.
        """
        data, pending = copy.deepcopy(self._data), set()
        for inner, template in self._templates.items():
            if all(name in values for name in template.names):
                _put(data, inner, self._render(inner, values, secrets))
            else:
                _put(data, inner, _STAND_INS.get(inner[-1], "1"))
                pending.add(inner)
        try:
            step = parse_step(data, refs=False)
        except ValidationError as error:
            inner, problem = first_problem(error)
            if inner in self._templates and self._uses_secret(inner, values, secrets):
                problem = f"{inner[0]}: the secret does not suit this key"
            raise self._document.misshapen((*self.place, *inner), secrets.mask(problem)) from None
        if folder and isinstance(step, Upload):
            for index, name in enumerate(step.file):
                if not pending & {("file",), ("file", index)} and not _is_file(folder / name):
                    problem = f'there is no file "{name}" to upload; paths are relative to the flow'
                    raise self._document.error((*self.place, "file", index), secrets.mask(problem))
        return step

    def resolve(self, values: Mapping[str, Any], secrets: Secrets, folder: Path) -> Step:
        """The step to perform. `values` holds every input and every earlier output."""
        assert all(name in values for template in self._templates.values() for name in template.names)
        return self.preview(values, secrets, folder)

    def _uses_secret(self, inner: Place, values: Mapping[str, Any], secrets: Secrets) -> bool:
        """If so, an error's own words could quote a part of it, which masking would not recognise."""
        return any(values.get(name) in secrets.values for name in self._templates[inner].names)

    def _render(self, inner: Place, values: Mapping[str, Any], secrets: Secrets) -> str | list[str]:
        uses_secret = self._uses_secret(inner, values, secrets)
        try:
            rendered = self._templates[inner].render(values)
        except BadTemplate as error:
            cause = "it cannot be computed from a secret" if uses_secret else secrets.mask(str(error))
            raise self._document.error((*self.place, *inner), f"wrong template: {cause}") from None
        for text in [rendered] if isinstance(rendered, str) else rendered:
            if uses_secret and len(text) >= _SHORTEST_DERIVED_SECRET and secrets.mask(text) == text:
                secrets.add(text)
        return rendered


def _put(data: Any, place: Place, value: object) -> None:
    for key in place[:-1]:
        data = data[key]
    data[place[-1]] = value


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
