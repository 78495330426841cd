"""A part of a file as its author wrote it, which becomes data once its templates have values."""

import copy
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from pydantic import Field, ValidationError

from surefoot.flows.language.document import Document, Place, leaves
from surefoot.flows.language.source import FlowError
from surefoot.flows.language.templates import BadTemplate, Gives, Template, is_template
from surefoot.vocabulary.base import Model, first_problem
from surefoot.vocabulary.conditions import Condition, ConditionLike
from surefoot.vocabulary.secrets import Secrets

Values = Mapping[str, Any]
_M = TypeVar("_M", bound=Model)
# For a value that is not known yet, so that the rest can still be checked. "1" suits most keys.
_PLACEHOLDERS: dict[str | int, Any] = {
    "open": "about:blank",
    "mail_code": "imaps://mail.invalid",
    "role": "button",
    "state": "visible",
    "status": "200",
    "button": "left",
    "dialog": "accept",
    "scroll": "down",
    "screenshot": "page",
    "pdf": "page",
    "modifiers": ["Shift"],
    "budget": "100",
    "options": ["1"],
}
# Masking anything shorter would garble the rest of the text.
_SHORTEST_DERIVED_SECRET = 4


def no_value(place: Place) -> str:
    key = next(part for part in reversed(place) if isinstance(part, str))
    return f'"{key}" has no value; text that is empty, is null or starts with # needs quotes'


class Written:
    """Some keys of the mapping at `place`. All of its methods raise `FlowError`."""

    def __init__(
        self, document: Document, place: Place, data: dict[str, Any], gives: Callable[[Place], Gives] = lambda _: "text"
    ) -> None:
        self.document, self.place, self.data = document, place, data
        self.templates: dict[Place, Template] = {}
        for inner, value in leaves(data):
            if is_template(value):
                try:
                    self.templates[inner] = Template(value, gives(inner))
                except BadTemplate as error:
                    raise self.error(inner, f"wrong template: {error}") from None

    def error(self, inner: Place, problem: str) -> FlowError:
        return self.document.error((*self.place, *inner), problem)

    def pending(self, values: Values) -> set[Place]:
        """Where the templates are that need more than these values."""
        return {at for at, template in self.templates.items() if not all(name in values for name in template.names)}

    def filled(self, values: Values, secrets: Secrets, *, is_preview: bool = False) -> dict[str, Any]:
        """A preview has a placeholder for each template that is pending."""
        data, pending = copy.deepcopy(self.data), self.pending(values) if is_preview else set()
        for inner in self.templates:
            value = _PLACEHOLDERS.get(inner[-1], "1") if inner in pending else self._render(inner, values, secrets)
            put(data, inner, value)
        return data

    def parsed(self, kind: type[_M], data: dict[str, Any], values: Values, secrets: Secrets) -> _M:
        try:
            return kind.model_validate(data, context={"refs": False})
        except ValidationError as error:
            inner, problem = first_problem(error)
            if self.secrets_used(inner[:1], values, secrets):
                # The error's own words could quote a part of the secret, which masking would not recognise.
                problem = f"{inner[0]}: the secret does not suit this key"
            raise self.document.syntax_error((*self.place, *inner), secrets.mask(problem)) from None

    def secrets_used(self, keys: Iterable[str | int], values: Values, secrets: Secrets) -> list[str]:
        """By the templates under these keys."""
        templates = [template for inner, template in self.templates.items() if inner[0] in keys]
        return [text for template in templates for text in _secrets_in(template, values, secrets)]

    def _render(self, inner: Place, values: Values, secrets: Secrets) -> Any:
        template = self.templates[inner]
        used = _secrets_in(template, values, secrets)
        try:
            rendered = template.render(values)
        except BadTemplate as error:
            cause = "it cannot be computed from a secret" if used else secrets.mask(str(error))
            raise self.error(inner, f"wrong template: {cause}") from None
        passed_on = set(template.texts_used(values)) if used else set()
        for _, text in leaves(rendered) if used else ():
            is_new = isinstance(text, str) and not secrets.is_secret(text) and text not in passed_on
            if is_new and len(text) >= _SHORTEST_DERIVED_SECRET:
                secrets.bind(text, secrets.hosts_for(used))
                if secrets.mask(text) == text:
                    secrets.add(text)
        return rendered


def _secrets_in(template: Template, values: Values, secrets: Secrets) -> list[str]:
    return [text for text in template.texts_used(values) if secrets.is_secret(text)] if secrets.values else []


def put(data: Any, place: Place, value: object) -> None:
    for key in place[:-1]:
        data = data[key]
    data[place[-1]] = value


class _Conditions(Model):
    when: ConditionLike | None = None
    entry: ConditionLike | None = None
    exit: ConditionLike | None = None
    logged_in: ConditionLike | None = None
    logged_out: ConditionLike | None = None
    if_: ConditionLike | None = Field(default=None, alias="if")


class WrittenTest(Written):
    """A condition on the page. With `takes_truth`, it can also be a lone expression that gives true or false."""

    def __init__(self, document: Document, place: Place, data: object, *, takes_truth: bool) -> None:
        self._key = str(place[-1])
        for inner, value in leaves(data, place):
            if value is None:
                raise document.syntax_error(inner, no_value(inner))
        super().__init__(
            document, place[:-1], {self._key: data}, lambda at: "data" if takes_truth and len(at) == 1 else "text"
        )
        whole = self.templates.get((self._key,))
        self.is_about_page = not (whole and whole.is_expression)
        if self.is_about_page:
            self.condition({}, Secrets(), is_preview=True)

    def condition(self, values: Values, secrets: Secrets, *, is_preview: bool = False) -> Condition:
        parsed = self.parsed(_Conditions, self.filled(values, secrets, is_preview=is_preview), values, secrets)
        return next(condition for _, condition in parsed if isinstance(condition, Condition))

    def resolve(self, values: Values, secrets: Secrets) -> Condition | bool:
        if self.is_about_page:
            return self.condition(values, secrets)
        truth = self.filled(values, secrets)[self._key]
        if not isinstance(truth, bool):
            advice = "compare it, as in {{ x == 'yes' }}, or write {text: …} for text on the page"
            raise self.error((self._key,), f'"{self._key}" must give true or false; {advice}')
        return truth
