"""From each entry of a trail to a flow's step."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from surefoot.authoring.expectations import ExpectationBuilder, tells_nothing
from surefoot.authoring.flow_data import has_key, literal, map_text, names_in
from surefoot.authoring.flow_text import shortened
from surefoot.authoring.parameterize import Parameterizer
from surefoot.authoring.stated_writer import StatedWriter
from surefoot.flows.language.templates import has_template, is_template
from surefoot.session.trail import ResolvedTarget, StatedStep, TrailEntry
from surefoot.text.destructive import is_command
from surefoot.vocabulary import steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import has_mask
from surefoot.vocabulary.targets import Target


class FlowWriter:
    def __init__(self, kept: list[TrailEntry], parameters: Parameterizer, shown_in: Path | None = None) -> None:
        self.notes: list[str] = []
        self.remarks: list[tuple[int, str]] = []
        """The notes about steps, by each step's place."""
        self._kept, self._folder, self._parameters = kept, shown_in, parameters
        self._was_shown = shown_in is not None
        self._expectations = ExpectationBuilder(parameters)
        self._steps: list[dict[str, Any]] = []
        self._outputs: set[str] = set()
        self._site = ""
        self._is_repeated = False
        self._unseen: deque[TrailEntry] = deque()

    def flow(self, trail: Sequence[TrailEntry]) -> dict[str, Any]:
        """`trail` has the dropped steps too, from whose pages a value may have been copied."""
        self._unseen = deque(each for each in trail if each.result.number)
        if not isinstance(self._kept[0].step, steps.Open) and self._kept[0].url.startswith(("http", "file")):
            self._steps.append({"open": self._address(self._kept[0].url)})
        self._write_steps()
        if self._kept[-1].step.activates and not self._kept[-1].has_written and "expect" not in self._steps[-1]:
            self.notes.append("nothing checks what the last step did; end with an expect step")
            self.remarks.append((len(self._steps) - 1, "has nothing that checks what it did; add an expect"))
        used = names_in(self._steps)
        inputs = {name: spec for name, spec in self._parameters.inputs.items() if name in used}
        self.notes += [f'no step uses the value of "{name}"' for name in self._parameters.given if name not in inputs]
        self.notes += _unused_readings(self._steps, used)
        return {"inputs": inputs, "steps": self._steps}

    def repeated_steps(self, site: str) -> list[dict[str, Any]]:
        """For a loop. They expect only what the model stated, since one item cannot show what is the same for all."""
        self._site, self._is_repeated = site, True
        self._write_steps()
        return self._steps

    def _write_steps(self) -> None:
        pending, last_action = list(self._kept), None
        while pending:
            each = pending.pop(0)
            while self._unseen and self._unseen[0].result.number < each.result.number:
                earlier = self._unseen.popleft()
                self._parameters.provenance.was_shown(earlier.after.text, earlier.result.output)
            self._parameters.provenance.was_shown(each.before.text)
            if isinstance(each.step, StatedStep):
                self._steps.append(self._stated(each))
            elif each.stated or not (
                isinstance(each.step, steps.Expect) and tells_nothing(each.step.expect, last_action)
            ):
                stated = self._confirmation(each, pending) if each.result.status == "unknown" else each.step.expect
                if step := self._step(each, None if each.result.status == "failed" else stated):
                    self._steps.append(shortened(step))
            self._parameters.provenance.was_shown(each.after.text)
            self._site = each.result.url
            last_action = each if isinstance(each.step, steps.Action) or each.inner or each.replaces else last_action

    def _stated(self, each: TrailEntry) -> dict[str, Any]:
        parameters, written = self._parameters, StatedWriter(each, self._parameters, self._expectations).written()
        self._expectations.follows_inputs = True
        if "for_each" in written and not (each.inner or each.replaces):
            self._note("had no item to work on, so its steps have not been tried")
        if "as" in written:
            written["as"] = self._output(each, written["as"])
        for name, value in written.get("set", {}).items():
            parameters.renamed.pop(name, None)
            self._outputs.add(name)
            if has_template(value) and each.result.output:
                parameters.was_read(name, each.result.output[name])
        return written

    def _note(self, text: str) -> None:
        self.notes.append(f"step {len(self._steps) + 1} {text}")
        self.remarks.append((len(self._steps), text))

    def _confirmation(self, each: TrailEntry, pending: list[TrailEntry]) -> Condition | None:
        looks = takewhile(lambda one: not isinstance(one.step, steps.Action), pending)
        place = next((place for place, one in enumerate(looks) if isinstance(one.step, steps.Expect)), None)
        if place is None:
            raise Invalid(
                f"{each.result.step} is in doubt; if the page shows that it went through, "
                "say how with an expect step right after it, and save again"
            )
        self._note("was in doubt when it was recorded; check its expectation")
        return pending.pop(place).step.expect

    def _step(self, each: TrailEntry, stated: Condition | None) -> dict[str, Any] | None:
        step, used = each.step, set(self._parameters.used)
        for caveat in each.caveats:
            self._note(caveat)
        if each.by_hand:
            return {"human": literal(each.by_hand)}
        templated = {
            key: map_text(value, lambda text, _: self._parameters.template(text) if is_template(text) else text)
            for key, value in each.stated.items()
            if has_template(value) and not (key == "value" and each.secret is not None)
        }
        if isinstance(step, steps.Expect) and templated:
            return templated
        if isinstance(step, steps.Expect):
            general = self._expectations.general(step.expect, each)
            if self._was_shown and not general:
                self._note("expects a number or time that may be different in another run")
                general = map_text(step.expect.written(), lambda text, _: literal(text))
            return {"expect": general} if general else None
        plain = {key: value for key, value in step.written().items() if key not in templated}
        if each.secret is None and has_mask(str([plain.get(key) for key in (step.verb, "value", "answer")])):
            raise Invalid(f"{each.result.step} has a secret inside other text, which a flow cannot keep")
        written: dict[str, Any] = {step.verb: None} | map_text(plain, lambda text, _: literal(text))
        for key in ("expect", "refused", "irreversible", "as", "timeout"):
            written.pop(key, None)
        for key, target in step:
            if isinstance(target, Target) and key not in templated:
                written[key] = self._target(each, target)
        if not templated.keys() & {"value", "open", "type", "file"}:
            written |= self._values(each)
        if self._was_shown and plain.get("answer") and each.secret is None:
            written["answer"] = self._parameters.entered(plain["answer"], "answer")
        self._expectations.follows_inputs |= bool(templated) or (
            self._parameters.used != used and not self._is_part_of_login(each)
        )
        if each.result.error and each.result.dialogs:
            written.setdefault("dialog", "accept")
        written |= self._evidence(each, stated) | templated
        if "expect" not in written:
            written.pop("resets", None)
        if step.timeout and step.timeout > 10:
            written["timeout"] = f"{step.timeout:g}s"
        if isinstance(step, steps.Examine) or has_key(written, "looks_like"):
            self._note("asks a model at each run")
        if step.output_name or plain.get("capture"):
            written["as"] = self._output(each, getattr(step, "output", None))
        return written

    def _is_export_format(self, each: TrailEntry) -> bool:
        """Whether the chosen option names the kind of file that a step downloads."""
        kinds = {path.suffix[1:].casefold() for one in self._kept for path in one.result.downloads}
        return any(kinds & set(re.findall(r"\w+", value.casefold())) for value in getattr(each.step, "value", ()))

    def _is_part_of_login(self, each: TrailEntry) -> bool:
        at = next(at for at, other in enumerate(self._kept) if other is each)
        return any(other.secret is not None and other.url == each.url for other in self._kept[max(at - 1, 0) : at + 4])

    def _evidence(self, each: TrailEntry, stated: Condition | None) -> dict[str, Any]:
        step = each.step
        if self._is_repeated:
            general = stated and self._expectations.general(stated, each)
            return {"expect": general} if general else {}
        is_irreversible = isinstance(step, steps.Action) and step.irreversible
        evidence: dict[str, Any] = {"irreversible": True} if is_irreversible else {}
        # The answer to a write is evidence in itself.
        needs_evidence = (is_irreversible and not each.has_written) or (isinstance(step, steps.Select) and step.resets)
        shows_effect = stated or is_irreversible or needs_evidence or step.activates
        if expect := shows_effect and self._expectations.of_step(each, stated, is_irreversible=is_irreversible):
            evidence["expect"] = expect
            if isinstance(step, steps.Action) and step.refused:
                evidence["refused"] = map_text(step.refused.written(), lambda text, _: literal(text))
        elif needs_evidence and not has_template(each.stated.get("expect")):
            if not self._was_shown:
                raise Invalid(f"all that showed the effect of {each.result.step} was this run's own data")
            mark = "irreversible" if is_irreversible else "resets"
            self._note(f"needs `{mark}: true` and an expect, but the page showed nothing that would recur")
            return {}
        return evidence

    def _output(self, each: TrailEntry, wanted: str | None) -> str:
        name = wanted
        if not name or name in self._outputs:
            target = next((one.wordings[0] for one in each.resolved_targets.values() if one.wordings), None)
            label = (target.name or target.contains or "") if target and each.step.verb != "download" else ""
            name = self._parameters.free_name(name or label, each.step.output_name or "answer")
        self._parameters.renamed |= {wanted: name} if wanted else {}
        self._outputs.add(name)
        self._parameters.was_read(name, each.result.output)
        return name

    def _values(self, each: TrailEntry) -> dict[str, Any]:
        step, parameters = each.step, self._parameters
        label = next((one.name for one in each.resolved_targets.values()), "")
        if each.secret is not None:
            return {step.text_key: parameters.secret(each.secret, label, each.secret_hosts)}
        if isinstance(step, steps.Open):
            return {"open": self._address(urljoin(each.url, step.open))}
        if isinstance(step, steps.Type):
            return {"type": parameters.entered(step.type, "text")}
        if isinstance(step, steps.Upload):
            return {"file": [self._file(file) for file in step.file]}
        if isinstance(step, steps.Table) and step.columns and list(step.columns) == list(step.columns.values()):
            # Unlike a mapping's keys, a list's headers could be read as templates.
            return {} if any("{" in header for header in step.columns) else {"columns": list(step.columns)}
        if not isinstance(step, steps.Fill | steps.Select):
            return {}
        # A choice that says what to do is a part of the task, not one of its values.
        is_order = label.casefold() in ("action", "actions", "操作", "动作") or any(map(is_command, step.value))
        if isinstance(step, steps.Select) and (step.resets or is_order) and not self._is_repeated:
            return {}
        is_choice = isinstance(step, steps.Select)
        is_given = self._is_part_of_login(each) or (is_choice and self._is_export_format(each))
        return {
            "value": [parameters.entered(value, label, is_choice=is_choice, is_given=is_given) for value in step.value]
        }

    def _file(self, file: str) -> str:
        template, path = self._parameters.file(file), Path(file)
        for spec in self._parameters.inputs.values():
            if self._folder is None or spec.get("default") != file:
                continue
            if not (path.is_absolute() and path.is_file()):
                self._note("needs the path of its file, which is not known")
                spec["description"] = f"A file like {Path(spec.pop('default')).name}"
            elif path.is_relative_to(self._folder):
                spec["default"] = str(path.relative_to(self._folder))
        return template

    def _address(self, url: str) -> str:
        parts, site = urlsplit(url), urlsplit(self._site)
        is_same_site = parts.netloc and parts[:2] == site[:2] and parts.path[:2] != "//"
        short = parts._replace(scheme="", netloc="", path=parts.path or "/").geturl() if is_same_site else url
        return self._parameters.address(url if self._parameters.is_link(url) else short, is_given=not self._site)

    def _target(self, each: TrailEntry, target: Target) -> Any:
        resolved = each.resolved_targets.get(target)
        wordings = resolved.wordings if resolved else () if has_key(target.written(), "ref") else (target,)
        if not wordings or wordings[0].screenshot:
            raise Invalid(
                f"no words tell the target of {each.result.step} from the others, and a flow has no refs or points"
            )
        if each.secret is not None or not resolved:
            return map_text(wordings[0].written(), lambda text, _: literal(text))
        self._parameters.pick_record(resolved)
        self._parameterize_codes(wordings)
        chosen = max(wordings, key=lambda wording: self._picks_by_value(wording, resolved))
        if isinstance(each.step, steps.Action) and not resolved.record_keys:
            names = (chosen.name if resolved.kind != "field" else None, chosen.within.name if chosen.within else None)
            self._parameters.pick_codes(" ".join(filter(None, names)))
        best = chosen.written()
        if "css" in best:
            self._note("has no words for its target, and uses a selector")
        return self._worded(best, resolved, is_read=isinstance(each.step, steps.Read))

    def _parameterize_codes(self, wordings: tuple[Target, ...]) -> None:
        for wording in wordings:
            for words in (wording.name, wording.within and wording.within.name):
                if words and self._parameters.is_code_of_task(words):
                    self._parameters.entered(words, "record")

    def _picks_by_value(self, wording: Target, resolved: ResolvedTarget) -> int:
        """A row is best picked by the value that the flow is about."""
        own = wording.name or wording.contains or ""
        if self._parameters.has_code(own) and not any(map(str.isdigit, self._parameters.without_values(own))):
            return 3
        if self._parameters.knows(own) and (_may_be_data(resolved) or self._parameters.is_sure_of(own)):
            return 2
        return int(wording.within is not None and self._parameters.knows(wording.within.name or ""))

    def _worded(self, written: dict[str, Any], resolved: ResolvedTarget, *, is_read: bool) -> dict[str, Any]:
        worded: dict[str, Any] = self._parameters.target(written)
        for key in ("name", "contains"):
            words = written.get(key)
            if words and not (
                self._parameters.is_sure_of(words) or self._parameters.has_code(words) or _may_be_data(resolved)
            ):
                worded[key] = literal(words)
            elif words and worded[key] != literal(words) and resolved.role in ("link", "option") and not is_read:
                # So that no value of the input can make it a button.
                worded.setdefault("role", resolved.role)
        return worded


def _unused_readings(written: list[dict[str, Any]], used: set[str]) -> list[str]:
    """Whoever read them may have decided by them, and the flow cannot."""
    last_write = max((at for at, step in enumerate(written) if has_key(step, "irreversible")), default=0)
    names = [step["as"] for step in written[:last_write] if "as" in step and step.keys() & {"read", "table", "load"}]
    advice = "if it decided what was done, say how with when or for_each"
    return [f'"{name}" is read before a write, and no step uses it; {advice}' for name in names if name not in used]


def _may_be_data(resolved: ResolvedTarget) -> bool:
    return resolved.kind in ("text", "toggle") or resolved.role in ("link", "option", "treeitem", "menuitem")
