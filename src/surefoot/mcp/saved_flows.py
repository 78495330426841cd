"""The folder of saved flows, and what a model may do with one. A flow's text is trusted; a model's inputs are not."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from os.path import expanduser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.authoring.flow_data import map_text, names_in
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import value_of
from surefoot.flows.language.templates import BadTemplate, Template, is_template
from surefoot.flows.language.written_step import steps_in
from surefoot.flows.state.run_state import Watcher
from surefoot.journal.record import RunRecord
from surefoot.policy.approval import Approvals, StepApproval
from surefoot.policy.bounds import Bounds
from surefoot.policy.policy import ANY_HOST
from surefoot.policy.repeats import SentWrites
from surefoot.text.destructive import is_command
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.steps import STEPS, Open, Step, Table
from surefoot.vocabulary.targets import quoted

_TARGET_KEYS = (
    "to",
    "next",
    *(verb for verb, kind in STEPS.items() if kind.sought_as and kind.may_send and not kind.sets_state),
)
# Nothing is known here of what they do with a model's inputs.
_OFF_PAGE_VERBS = {"run", "do", "call", "notify", "mail_code", "load", "save"}
_FILES = ("file", "load", "save", "attach")
_TABLE_LINK = re.compile(r"""\{\{\s*\w+\[(['"])[^'"]+ link\1\]\s*\}\}""")
_FIXES_HOST = re.compile(r"/[^/\\]|https?://[^/?#]+[/?#]")


class SavedFlows:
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


class ApprovingWatcher(Watcher):
    """Puts each step that writes to the user, unless `steps_to_approve` named it before the run."""

    def __init__(
        self, approvals: Approvals, sent: SentWrites, named: Collection[tuple[str, str]], bounds: Bounds
    ) -> None:
        self._approvals, self._sent, self._named, self._bounds = approvals, sent, named, bounds

    def listeners_for(self, step: Step, record: RunRecord) -> tuple[StepApproval]:
        # A table's links are known only now.
        is_limited = not self._bounds.is_default
        if is_limited and isinstance(step, Open) and step.open[0] != "/" and (why := self._bounds.why_not(step.open)):
            raise Refusal("blocked", record.secrets.mask(why))
        written = step.written()
        is_named = bool(written.get("irreversible")) or action_of(written) in self._named
        caption = record.secrets.mask(str(step))
        return (StepApproval(self._approvals, self._sent, record, lambda: caption, is_approved=is_named),)


def action_of(step: Mapping[str, Any]) -> tuple[str, str]:
    """Its verb and the words of its target, however it is spelled."""
    verb = next((key for key in step if key in STEPS and key != "expect"), "")
    return verb, _words_of(step.get(verb))


def _entry(name: str, path: Path) -> str:
    try:
        flow = load_flow(path)
    except Invalid as error:
        return f"{name}: cannot be run: {error}"
    inputs = [
        f"{key} (secret)" if spec.secret else key if spec.default is None else f"{key}={quoted(spec.default[:80])}"
        for key, spec in flow.routine.inputs.items()
    ]
    has_write = any(step.is_irreversible for step in flow.steps)
    about = flow.document.data.get("description") or flow.name
    return f"{name}: {about}{' (irreversible)' * has_write}; inputs: {', '.join(inputs) or 'none'}"


def inputs_for(flow: Flow, given: Mapping[str, str], bounds: Bounds) -> dict[str, str]:
    """All of them, so that none is taken from the server's environment, where a model could not otherwise reach."""
    values = dict(given)
    for name, spec in flow.inputs.items():
        if "." in name:
            # A site's address decides where its secrets go, and its inputs which account is used.
            if name in given:
                raise Refusal("blocked", f"{quoted(name)} is a site's input, which only the user can set")
        elif spec.type == "file" and given.get(name, spec.default) != spec.default:
            # Whole, so that the file which is checked is the one that the run gets.
            values[name] = str((flow.folder / expanduser(given[name])).absolute())
            _check_file(values[name], None, flow.folder, bounds)
        elif name not in given and spec.secret and name in bounds.policy.secrets:
            owners = bounds.hosts_of(name)
            if spec.hosts is None:
                advice = f"add hosts: [{', '.join(owners)}] to that input"
                raise Refusal("blocked", f"the flow could type the secret {quoted(name)} on any host; {advice}")
            if foreign_hosts := [host for host in spec.hosts if not is_allowed(host, owners)]:
                raise Refusal("blocked", f"the secret {quoted(name)} does not belong to {foreign_hosts[0]}")
            values[name] = bounds.policy.secrets[name].value
        elif name not in given and spec.default is not None:
            values[name] = spec.default
        elif name not in given:
            advice = f"; the user can give it by starting Surefoot with --secret {name}@HOST" if spec.secret else ""
            raise Invalid(f"input {quoted(name)} is required{advice}")
    return values


def steps_to_approve(flow: Flow, values: dict[str, str], bounds: Bounds) -> list[dict[str, Any]]:
    """Those that are or may be irreversible. Raises `Refusal` if an input leads out of bounds."""
    given = _given_values(flow, bounds)
    known = {name: "***" if name in flow.inputs and flow.inputs[name].secret else text for name, text in values.items()}
    defaults = {name: spec.default for name, spec in flow.inputs.items() if spec.default is not None}
    model_controlled = _names_reached(
        flow, {name for name, text in known.items() if text not in ("***", defaults.get(name))}
    )
    reads_links = any(isinstance(each.outline, Table) and each.outline.links for each in flow.steps)
    risky = []
    for written in flow.steps:
        # What a sub-flow or a group is given is known only once it runs.
        is_own, data = written.document is flow.document, written.own.data
        step, usual = (_rendered(data, given | (each if is_own else {})) for each in (known, defaults))
        if "open" in step and not (written.site or (reads_links and _TABLE_LINK.fullmatch(str(data["open"])))):
            _check_address(
                str(step["open"]),
                str(usual["open"]),
                bounds,
                model_controlled=names_in(data["open"]) & model_controlled,
            )
        for key in (key for key in _FILES if key in data):
            for text, name in zip(_listed(data[key]), _listed(step[key]), strict=True):
                if names_in(text) & model_controlled:
                    _check_file(name, text if key == "save" else None, flow.folder, bounds)
        if written.is_irreversible or (is_own and (_looks_irreversible(step) or is_template(str(step.get("file"))))):
            risky.append({key: value for key, value in step.items() if key not in ("expect", "irreversible")})
    return risky


def _given_values(flow: Flow, bounds: Bounds) -> dict[str, Any]:
    """What templates have that no model sets. Raises `Refusal` for a site that the user has ruled out."""
    now = datetime.now()
    given: dict[str, Any] = {"today": f"{now:%Y-%m-%d}", "now": f"{now:%Y-%m-%d %H:%M:%S}"}
    for name, site in flow.sites.items():
        url = value_of(f"{name}.url", site.inputs["url"], None, site.folder) or ""
        if not bounds.is_default and (why := bounds.why_not(url)):
            raise Refusal("blocked", why)
        given[name] = {"url": url}
    return given


def _names_reached(flow: Flow, names: set[str]) -> set[str]:
    """With every name that their values may be passed to, in any file."""
    reached = set(names)
    for written in flow.steps:
        data = written.own.data
        passed = data.get("with") if written.routine else data.get("set")
        receivers = written.routine.inputs if written.routine else written.outputs
        assigned = dict(passed) if isinstance(passed, dict) else dict.fromkeys(receivers, passed)
        assigned |= {data.get("item", "item"): data["for_each"]} if "for_each" in data else {}
        if written.output and (written.blocks or data.keys() & {"run", "call"}):
            assigned[written.output] = [each.own.data for each in steps_in((written,))]
        reached |= {name for name, value in assigned.items() if names_in(value) & names}
    return names if reached == names else _names_reached(flow, reached)


def _listed(value: object) -> list[str]:
    return [str(each) for each in value] if isinstance(value, list) else [str(value)]


def _check_file(name: str, saved_as: str | None, folder: Path, bounds: Bounds) -> None:
    """`saved_as` is the template of a file that is written, which stays in the folder that it spells out."""
    if is_template(name):
        raise Refusal("blocked", f"an input decides the file {quoted(name)}, which cannot be checked before the run")
    if saved_as is None:
        if bounds.policy.offered_file(str(folder / name)) is None:
            raise Refusal("blocked", f"{quoted(name)} is not among the files that the user offered")
        return
    own = (folder / expanduser(f"{_fixed_start(saved_as)}_")).parent.resolve()
    if "\0" in name or not (folder / expanduser(name)).resolve().is_relative_to(own):
        raise Refusal("blocked", f"{quoted(name)} is outside {own}, where the flow saves")


def _fixed_start(text: str) -> str:
    return re.split(r"\{[{%]", text)[0]


def _check_address(url: str, usual: str, bounds: Bounds, *, model_controlled: set[str]) -> None:
    if is_template(url):
        is_limited = bounds.policy.hosts not in ((), (ANY_HOST,))
        if _FIXES_HOST.match(_fixed_start(url)):
            url, usual = _fixed_start(url), _fixed_start(usual)
        elif is_limited or model_controlled:
            raise Refusal("blocked", f"the site of {quoted(url)} cannot be checked before the run")
        else:
            return
    try:
        is_own_site = urlsplit(url)[:2] == urlsplit(usual)[:2] and (url == usual or not url.startswith("file:"))
    except ValueError as error:
        raise Invalid(f"{quoted(url)} is not an address: {error}") from None
    is_path = url.startswith("/") and url[1:2] not in ("/", "\\")
    if "\\" in url.partition("?")[0] and url != usual:
        raise Refusal("blocked", "an address cannot have a backslash in it")
    if not is_path and not (is_own_site and bounds.is_default) and (why := bounds.why_not(url)):
        raise Refusal("blocked", why)


def _looks_irreversible(step: dict[str, Any]) -> bool:
    """By its words, since the gate cannot hold every write. Any other is put to the user when it is held."""
    if step.get("irreversible") or step.get("dialog") == "accept" or step.keys() & _OFF_PAGE_VERBS:
        return True
    names = [_words_of(step[key]) for key in _TARGET_KEYS if key in step]
    return any(map(is_command, names + (_listed(step.get("value", [])) if "select" in step else [])))


def _words_of(target: object) -> str:
    if isinstance(target, dict):
        return " ".join(str(target[key]) for key in ("name", "contains", "css", "looks_like") if key in target)
    return str(target)


def _rendered(step: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A template that needs more than these values stays as it is, but for the start of an address."""

    def render(text: str, key: str) -> str | list[str]:
        try:
            return Template(text, "texts" if key == "value" else "text").render(values) if is_template(text) else text
        except BadTemplate:
            start = re.match(r"\{\{[\w. ]+\}\}(?=.)", text) if key == "open" else None
            return f"{render(start[0], key)}{text[start.end() :]}" if start else text

    return dict(map_text(step, render))
