"""Writes a model's `for_each`, `set`, `load` and `when` as it stated them, but for the records and values in them."""

from typing import Any

from surefoot.authoring.expectations import ExpectationBuilder
from surefoot.authoring.flow_data import literal, map_text
from surefoot.authoring.flow_text import shortened
from surefoot.authoring.parameterize import Parameterizer
from surefoot.flows.language.templates import has_template, is_template
from surefoot.session.trail import TrailEntry
from surefoot.vocabulary import steps
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import has_mask

_WORDS = ("name", "contains", "within", "near")


class StatedWriter:
    def __init__(self, entry: TrailEntry, parameters: Parameterizer, expectations: ExpectationBuilder) -> None:
        self._entry, self._parameters, self._expectations = entry, parameters, expectations

    def written(self) -> dict[str, Any]:
        written: dict[str, Any] = self._step(self._entry.stated, ())
        if has_mask(str(written)):
            raise Invalid(f"{self._entry.result.step} has a secret written out in it, which a flow cannot keep")
        return written

    def _step(self, data: Any, place: tuple[str | int, ...]) -> Any:
        if not isinstance(data, dict):
            return data
        parameters = self._parameters
        taken = [each for each in self._entry.inner if each.place == place]
        for each in taken[:1]:
            for target, resolved in each.resolved_targets.items():
                keys = [key for key in each.step.target_keys() if getattr(each.step, key) == target]
                if not any(has_template(data.get(key)) for key in keys):
                    parameters.pick_record(resolved)
        if taken and taken[0].secret is not None:
            data = {key: value for key, value in data.items() if key != "value"}
        written = {key: self._part(key, value, data) for key, value in data.items() if key != "steps"}
        if "steps" in data:
            return written | {
                "steps": [self._step(step, (*place, "steps", at)) for at, step in enumerate(data["steps"])]
            }
        if taken and taken[0].secret is not None:
            written["value"] = parameters.secret(taken[0].secret, _label(data), taken[0].secret_hosts)
        return written if "set" in data else shortened(self._with_evidence(written, taken))

    def _part(self, key: str, value: Any, step: dict[str, Any]) -> Any:
        parameters = self._parameters

        def change(text: str, inner: str) -> str:
            if is_template(text):
                return parameters.template(text)
            if key == "for_each":
                return parameters.entered(text, inner or str(step.get("item", "item")))
            if key in ("load", "file"):
                return parameters.file(text)
            if key == "open":
                return parameters.address(text)
            if key in ("set", "value", "type"):
                return parameters.constant(text, inner or _label(step))
            is_words = key in (*steps.STEPS, "to") and key != "expect" and inner in ("", *_WORDS)
            return parameters.stated_words(text, "record") if is_words else text

        return map_text(_numbers_as_text(value) if key in ("for_each", "set", "value") else value, change)

    def _with_evidence(self, written: dict[str, Any], taken: list[TrailEntry]) -> dict[str, Any]:
        if not any(getattr(each.step, "irreversible", False) for each in taken):
            return written
        # An irreversible step is refused if its expectation is left over from the pass before.
        is_fresh = not taken[0].place or any(
            each.seen.pages and each.place != taken[0].place for each in self._entry.inner
        )
        if "expect" in written:
            return (
                written | {"irreversible": True}
                if is_fresh
                else {k: v for k, v in written.items() if k != "irreversible"}
            )
        first, *others = (self._expectations.message(each) for each in taken)
        is_usual = is_fresh and first and others and all(other == first for other in others)
        return written | {"irreversible": True} | ({"expect": {"text": list(map(literal, first))}} if is_usual else {})


def _numbers_as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _numbers_as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_numbers_as_text, value))
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _label(step: dict[str, Any]) -> str:
    target = step.get("fill") or step.get("select") or ""
    return str(target.get("name", "") if isinstance(target, dict) else target)
