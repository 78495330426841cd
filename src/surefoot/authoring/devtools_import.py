"""A DevTools recording as a flow."""

import itertools
import re
from pathlib import Path, PureWindowsPath
from typing import Any
from urllib.parse import urlsplit

from surefoot.authoring.devtools_export import Export, ExportedStep, read_export
from surefoot.authoring.flow_data import literal, map_text
from surefoot.authoring.flow_text import flow_text, shortened
from surefoot.authoring.parameterize import Parameterizer
from surefoot.authoring.saving import Saved, put_flow
from surefoot.flows.flow import VERSION
from surefoot.text.secret_words import mentions_password, mentions_secret, mentions_secret_or_code
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.keys import chord
from surefoot.vocabulary.steps import parse_step

_POINTER_VERBS = {"click": "click", "doubleClick": "double_click", "hover": "hover"}
_BUTTONS = {"primary": {}, "secondary": {"button": "right"}, "auxiliary": {"button": "middle"}}
_MODIFIERS = ("Control", "Shift", "Alt", "Meta")
_EDITING_KEYS = re.compile(r".|Backspace|Delete|Home|End|Arrow(Left|Right)|CapsLock|Process|Dead|Unidentified")
_CHARACTER_KINDS = ("[a-z]", "[A-Z]", r"\d", r"[^\w@.:/-]")
_PARAMETER = re.compile(r"(?<=[?&#])([\w.-]+)=([^&#]+)")
_CREDENTIAL = re.compile(r"(token|secret|api.?key|jwt)$", re.IGNORECASE)
_DOES_NOTHING = {
    "scroll": "a step scrolls to its own target",
    "emulateNetworkConditions": "a flow does not slow the network",
    "waitForExpression": 'a flow runs no script; if it checks something, write an "expect"',
}


class _Unsupported(Exception):
    """Why a step cannot be written."""


def import_recording(source: Path, path: Path) -> Saved:
    """Raises `Invalid`."""
    export = read_export(source)
    text, notes = _Importer(export).text(export.title.strip() or path.stem)
    put_flow(text, path)
    return Saved(path, text, notes)


class _Importer:
    def __init__(self, export: Export) -> None:
        self._all, self._inputs = export.steps, Parameterizer({}, set())
        self._secrets = {step.value for step in export.steps if step.type == "change" and _is_secret(step)} - {""}
        self._secret_inputs: dict[str, str] = {}
        self._steps: list[dict[str, Any]] = []
        self._remarks: list[tuple[int, str]] = []
        self._notes: list[str] = []
        self._held: list[str] = []
        self._viewport: str | None = None
        self._tab = "main"
        self._left_tabs: set[str] = set()

    def text(self, name: str) -> tuple[str, tuple[str, ...]]:
        for index, step in enumerate(self._all):
            what = f"{step.type} {step.name}".strip()
            try:
                self._add(step, index)
            except _Unsupported as why:
                self._notes.append(f"step {index + 1} of the recording ({what}) is left out: {why}")
                if step.type in _DOES_NOTHING or step.type == "waitForElement":
                    self._remarks.append((len(self._steps), f"follows a {what} that is left out: {why}"))
                else:
                    # Going on without it could act on the wrong thing.
                    self._steps.append({"human": literal(f"Do step {index + 1} of the recording ({what}): {why}")})
        if not self._steps:
            raise Invalid("the recording has no step that does anything")
        flow = {"version": int(VERSION), "name": name, "viewport": self._viewport, "inputs": self._inputs.inputs}
        remarks = [(place, remark) for place, remark in self._remarks if place < len(self._steps)]
        return flow_text(flow | {"steps": self._steps}, remarks), tuple(self._notes)

    def _add(self, step: ExportedStep, index: int) -> None:
        if step.type not in ("keyDown", "keyUp"):
            self._held = [key for key in self._held if _is_still_down(key, self._all[index:])]
        if step.type == "setViewport":
            self._viewport = self._viewport or f"{step.width}x{step.height}"
        elif step.type in ("keyDown", "keyUp") and step.key in _MODIFIERS:
            self._held = [key for key in self._held if key != step.key] + [step.key] * (step.type == "keyDown")
        elif not self._is_implied(step, index):
            self._go_to_tab(step)
            if step.type != "close" or step.target != "main":
                self._steps.append(self._converted(step))

    def _go_to_tab(self, step: ExportedStep) -> None:
        """A flow follows a new tab by itself, and comes back when that closes."""
        if step.target != self._tab and step.target in self._left_tabs:
            self._steps.append({"switch_tab": 1 if step.target == "main" else literal(step.target)})
        self._left_tabs = (self._left_tabs | {self._tab}) - {step.target}
        self._tab = "main" if step.type == "close" else step.target

    def _is_implied(self, step: ExportedStep, index: int) -> bool:
        """Whether another step does its work, as a `fill` does that of the click and the keys before it."""
        if step.type == "keyUp" or (step.type == "navigate" and step.url.startswith(("chrome:", "about:", "edge:"))):
            return True
        following = next(filter(_is_more_than_editing, self._all[index + 1 :]), None)
        if step.type == "keyDown":
            earlier = next(filter(_is_more_than_editing, reversed(self._all[:index])), None)
            is_beside_change = any(each and each.type == "change" for each in (earlier, following))
            is_shortcut = len(step.key) == 1 and set(self._held) - {"Shift"} and step.key.lower() not in "acvxz"
            moves_on = step.key == "Tab" and following is not None and bool(following.selectors)
            return moves_on or (is_beside_change and not (_is_more_than_editing(step) or is_shortcut))
        if following is None or not step.is_on_element_of(following):
            return False
        is_plain = step.type in ("click", "doubleClick", "change") and step.button == "primary"
        return is_plain and (following.type == "change" or (step.type, following.type) == ("click", "doubleClick"))

    def _converted(self, step: ExportedStep) -> dict[str, Any]:
        """Raises `_Unsupported`."""
        if verb := _POINTER_VERBS.get(step.type):
            if step.button not in _BUTTONS or (verb != "click" and step.button != "primary"):
                raise _Unsupported(f"it uses the {step.button} mouse button")
            held = {"modifiers": self._held} if self._held and verb == "click" else {}
            return {verb: self._target(step)} | _BUTTONS[step.button] | held
        try:
            match step.type:
                case "navigate":
                    parse_step({"open": step.url})
                    return {"open": self._address(step.url)}
                case "keyDown":
                    return {"press": chord("+".join([*self._held, "Space" if step.key == " " else step.key]))}
        except ValueError:
            raise _Unsupported("a flow cannot use that address or key") from None
        match step.type:
            case "change":
                return self._entry(step)
            case "close":
                return {"close_tab": None}
            case "waitForElement":
                return {"expect": self._condition(step)}
        raise _Unsupported(_DOES_NOTHING.get(step.type, "a flow has no such step"))

    def _address(self, url: str) -> str:
        """Without its password or token."""
        if urlsplit(url).password:
            self._remark('had a login in its address; give that to the flow as "http_auth"')
            url = url.replace(urlsplit(url).netloc, urlsplit(url).netloc.rpartition("@")[2], 1)
        text, *rest = _PARAMETER.split(url)
        parts = [literal(text)]
        for name, value, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            is_secret = _CREDENTIAL.search(name) or mentions_secret(re.sub(r"[_.-]", " ", name))
            parts += [name, "=", self._secret(value, name) if is_secret else literal(value), literal(after)]
        return "".join(parts)

    def _secret(self, value: str, label: str) -> str:
        """Each has one input, whatever its fields are called."""
        if value not in self._secret_inputs:
            self._secret_inputs[value] = self._new_input(label, "password", {"secret": True})
        return self._secret_inputs[value]

    def _new_input(self, label: str, fallback: str, keys: dict[str, Any]) -> str:
        name = self._inputs.free_name(label, fallback)
        self._inputs.inputs[name] = keys
        return f"{{{{ {name} }}}}"

    def _entry(self, step: ExportedStep) -> dict[str, Any]:
        """The export does not say what kind of field it is, but `fill` also chooses in a drop-down."""
        target, found = self._target(step), step.aria_target or step.css_target or {}
        label = found.get("name") or " ".join(re.findall(r"[^\W_]+", found.get("css", ""))[-1:])
        if step.value in self._secrets:
            return {"fill": target, "value": self._secret(step.value, label)}
        if step.value.startswith("C:\\fakepath\\"):
            keys = {"description": f"The path of a file like {PureWindowsPath(step.value).name}"}
            return {"upload": target, "file": self._new_input(label, "file", keys)}
        is_list = any(re.search(r"(^|[ >/])select(\[\d+\]|[#.:][^ >]*)?$", each[-1]) for each in step.selectors if each)
        if is_list:
            self._remark("has the option's value in the markup; write the text that it shows")
        return {"select" if is_list else "fill": target, "value": self._inputs.entered(step.value, label)}

    def _condition(self, step: ExportedStep) -> dict[str, Any]:
        is_absent = step.count == 0 and step.operator != ">="
        if step.properties or step.attributes or not (is_absent or (step.count == 1 and step.operator != "<=")):
            raise _Unsupported('it counts elements, or tests their properties; write an "expect"')
        return {"target": self._target(step)} | ({"state": "hidden"} if is_absent or not step.visible else {})

    def _target(self, step: ExportedStep) -> Any:
        is_field = any(each.type == "change" and step.is_on_element_of(each) for each in self._all)
        # A field's text selector is what it held.
        by_text = None if is_field or step.type == "change" else step.text_target
        if by_text and any(secret.startswith(text) for text in by_text.values() for secret in self._secrets):
            by_text = None
        if not (target := step.aria_target or by_text or step.css_target):
            raise _Unsupported("only an XPath or a secret names its element")
        if "css" in target:
            self._remark("has only a CSS selector; name its target as a person would, if you can")
        return shortened(map_text(target, lambda text, _: literal(text)), "target")

    def _remark(self, text: str) -> None:
        self._remarks.append((len(self._steps), text))
        self._notes.append(f"step {len(self._steps) + 1} {text}")


def _is_still_down(modifier: str, ahead: list[ExportedStep]) -> bool:
    """The page misses the release of one that switched windows. One that is held may be reported again and again."""
    own = [step.type for step in ahead if step.key == modifier]
    clicks = itertools.takewhile(lambda step: step.type in _POINTER_VERBS or step.key == modifier, ahead)
    return own[:1] == ["keyUp"] or any(step.type == "keyUp" for step in clicks)


def _is_more_than_editing(step: ExportedStep) -> bool:
    is_editing = step.type == "keyDown" and (step.key in _MODIFIERS or _EDITING_KEYS.fullmatch(step.key))
    return not (is_editing or step.type == "keyUp")


def _is_secret(step: ExportedStep) -> bool:
    """The export does not mark a password field, so it goes by its selectors, and with no name by its value."""
    name = (step.aria_target or {}).get("name", "")
    selectors = [each[-1] for each in step.selectors if each and not each[-1].startswith("text/")]
    if any(map(mentions_password, selectors)) or mentions_secret_or_code(name):
        return True
    kinds = sum(bool(re.search(kind, step.value)) for kind in _CHARACTER_KINDS)
    return not name and kinds > 2 and not re.search(r"[\s\\]", step.value)
