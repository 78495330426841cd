"""The folder of saved flows, and what a model may do with one. A flow's text is trusted; a model's inputs are not."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.agent.bounds import Bounds
from surefoot.agent.judging import risk_of_address
from surefoot.agent.lifting import map_text
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.templates import BadTemplate, Template, is_template
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.destructive import is_command
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.targets import quoted

_PRESSING = ("click", "double_click", "download", "upload", "drag", "to", "next")
# Nothing is known here of what they do with a model's inputs.
_BEYOND_THE_PAGE = {"run", "do", "call", "notify", "load", "save"}
_ROLES_OF_DATA = ("link", "option", "checkbox", "radio", "row", "cell", "treeitem", "tab")


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def new_path(self, name: str) -> Path:
        """In the folder, whatever the name holds."""
        stem = "-".join(re.findall(r"\w+", re.sub(r"\.ya?ml$", "", name.casefold())))[:60]
        if not stem:
            raise Invalid("a flow's name needs letters or digits")
        return self._folder / f"{stem}.yaml"

    def path_of(self, name: str) -> Path:
        paths = self._paths()
        if path := paths.get(name) or paths.get(self.new_path(name).stem):
            return path
        raise Invalid(f"there is no saved flow {quoted(name)}{did_you_mean(name, paths)}")

    def listing(self) -> str:
        return "\n".join(_entry(name, path) for name, path in self._paths().items()) or "No flow has been saved yet."

    def _paths(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(self._folder.glob("*.y*ml"))}


def _entry(name: str, path: Path) -> str:
    try:
        flow = load_flow(path)
    except Invalid as error:
        return f"{name}: cannot be run: {error}"
    inputs = [
        f"{key} (secret)" if spec.secret else key if spec.default is None else f"{key}={quoted(spec.default[:80])}"
        for key, spec in flow.routine.inputs.items()
    ]
    is_final = any(step.is_irreversible for step in flow.steps)
    about = flow.document.data.get("description") or flow.name
    return f"{name}: {about}{' (irreversible)' * is_final}; inputs: {', '.join(inputs) or 'none'}"


def inputs_for(flow: Flow, given: Mapping[str, str], bounds: Bounds) -> dict[str, str]:
    """All of them, so that none is taken from the server's environment, where a model could not otherwise reach."""
    values = dict(given)
    for name, spec in flow.inputs.items():
        if "." in name:
            # A site's address decides where its secrets go, and its inputs which account is used.
            if name in given:
                raise Refusal("blocked", f"{quoted(name)} is a site's input, which only the user can set")
        elif name not in given and spec.secret and name in bounds.policy.secrets:
            owners = bounds.hosts_of(name)
            if spec.hosts is None:
                advice = f"add hosts: [{', '.join(owners)}] to that input"
                raise Refusal("blocked", f"the flow could type the secret {quoted(name)} on any host; {advice}")
            if strangers := [host for host in spec.hosts if not is_allowed(host, owners)]:
                raise Refusal("blocked", f"the secret {quoted(name)} does not belong to {strangers[0]}")
            values[name] = bounds.policy.secrets[name].value
        elif name not in given and spec.default is not None:
            values[name] = spec.default
        elif name not in given:
            advice = f"; the user can give it by starting Surefoot with --secret {name}@HOST" if spec.secret else ""
            raise Invalid(f"input {quoted(name)} is required{advice}")
    return values


def steps_to_approve(flow: Flow, values: dict[str, str], bounds: Bounds) -> list[str]:
    """Those that are or may be irreversible. Raises `Refusal` if an input leads out of bounds."""
    known = {name: "***" if name in flow.inputs and flow.inputs[name].secret else text for name, text in values.items()}
    defaults = {name: spec.default for name, spec in flow.inputs.items() if spec.default is not None}
    risky = []
    for written in (each for each in flow.steps if each.document is flow.document):
        step, usual = _rendered(written.own.data, known), _rendered(written.own.data, defaults)
        if "open" in step:
            _check_address(str(step["open"]), str(usual["open"]), bounds)
        files = step.get("file") if "upload" in step and _is_steered(step.get("file"), usual.get("file")) else []
        for name in files if isinstance(files, list) else [files]:
            if not is_template(name) and bounds.policy.offered_file(str(flow.folder / str(name))) is None:
                raise Refusal("blocked", f"{quoted(name)} is not among the files that the user offered")
        if written.is_irreversible or _looks_final(step, usual) or is_template(str(files)):
            risky.append(quoted({key: value for key, value in step.items() if key not in ("expect", "irreversible")}))
    return risky


def _check_address(url: str, usual: str, bounds: Bounds) -> None:
    is_own_site = urlsplit(url)[:2] == urlsplit(usual)[:2] and (url == usual or not url.startswith("file:"))
    is_path = url.startswith("/") and url[1:2] not in ("/", "\\")
    if "\\" in url.partition("?")[0] and url != usual:
        raise Refusal("blocked", "an address cannot have a backslash in it")
    if not is_path and not (is_own_site and bounds.is_default) and (why := bounds.why_not(url)):
        raise Refusal("blocked", why)


def _looks_final(step: dict[str, Any], usual: dict[str, Any]) -> bool:
    if step.get("dialog") == "accept" or risk_of_address(str(step.get("open", ""))):
        return True
    if step.keys() & _BEYOND_THE_PAGE:
        return True
    for key in (key for key in _PRESSING if key in step):
        role = step[key].get("role") if isinstance(step[key], dict) else None
        name = _words_of(step[key])
        if is_command(name) or (_is_steered(name, _words_of(usual[key])) and role not in _ROLES_OF_DATA):
            return True
    chosen = step.get("value", []) if "select" in step and _is_steered(step.get("value"), usual.get("value")) else []
    return any(map(is_command, chosen if isinstance(chosen, list) else [str(chosen)]))


def _words_of(target: object) -> str:
    if isinstance(target, dict):
        return " ".join(str(target[key]) for key in ("name", "contains", "css") if key in target)
    return str(target)


def _is_steered(value: object, usual: object) -> bool:
    """By a model's input, or by something that the page will say."""
    return value != usual or is_template(str(value))


def _rendered(step: dict[str, Any], values: Mapping[str, str]) -> dict[str, Any]:
    """A template that needs more than these values stays as it is."""

    def render(text: str, key: str) -> str | list[str]:
        try:
            return Template(text, "texts" if key == "value" else "text").render(values) if is_template(text) else text
        except BadTemplate:
            return text

    return dict(map_text(step, render))
