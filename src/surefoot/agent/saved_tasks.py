"""Which saved flow does a task that was done before on a site."""

import contextlib
import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel

from surefoot.authoring.task_words import TaskWords
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.document import leaves
from surefoot.flows.language.flow_steps import ForEach
from surefoot.flows.language.templates import is_template
from surefoot.vocabulary.errors import Invalid

# One word or code. Chinese has no breaks, so a Chinese value may be only about as long as the one that it replaces.
_WORD, _CHINESE = r"[^\s,;!?\"“”\u2e80-\u9fff\uff00-\uffef]+", r"[\u4e00-\u9fff]"


class _IndexEntry(BaseModel):
    task: str
    flow: Path
    digest: str
    is_traced: bool = False
    """Whether each of its records was traced to the task, a page or a rule. The first release did not do that."""


@dataclass(frozen=True)
class SavedTask:
    flow: Path
    inputs: dict[str, str]
    """The values that this wording of the task has in place of the recorded ones."""
    defaults: dict[str, str]
    secrets: tuple[str, ...]
    sends: bool
    """Whether it has an irreversible step, or a loop, whose writes need not be marked."""
    is_edited: bool
    may_be_frozen: bool = False
    """Whether it may hold the records or values of the day on which it was saved."""


def remember(home: Path, task: str, url: str, flow: Path) -> None:
    """Never raises: the flow is saved, and forgetting it costs only a model's calls."""
    with contextlib.suppress(OSError):
        entry = _IndexEntry(task=_plain(task), flow=flow.absolute(), digest=_digest(flow.read_bytes()), is_traced=True)
        folder = _folder(home, url)
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        folder.mkdir(exist_ok=True)
        (folder / f"{_digest(entry.task.encode())}.json").write_text(entry.model_dump_json(), encoding="utf-8")


def recall(home: Path, task: str, url: str) -> SavedTask | None:
    """A flow for the same words but for the values of its inputs; the one with the fewest such values."""
    found = []
    for file in sorted(_folder(home, url).glob("*.json")):
        # A flow may since have been moved or broken.
        with contextlib.suppress(OSError, ValueError, Invalid):
            entry = _IndexEntry.model_validate_json(file.read_bytes())
            if recalled := _match(entry, _plain(task)):
                found.append(recalled)
    return min(found, key=lambda each: len(each.inputs), default=None)


def _match(entry: _IndexEntry, task: str) -> SavedTask | None:
    flow, content = load_flow(entry.flow), entry.flow.read_bytes()
    declared, sends = flow.inputs, any(step.is_irreversible or step.kind is ForEach for step in flow.steps)
    defaults = {name: spec.default for name, spec in declared.items() if spec.default and not spec.secret}
    inputs = _new_values(entry.task, task, defaults)
    if inputs is None or any(spec.default is None and not spec.secret for spec in declared.values()):
        return None
    secrets = tuple(name for name, spec in declared.items() if spec.secret)
    may_be_frozen = not entry.is_traced and _may_be_frozen(flow, defaults, TaskWords(entry.task))
    return SavedTask(entry.flow, inputs, defaults, secrets, sends, _digest(content) != entry.digest, may_be_frozen)


def _may_be_frozen(flow: Flow, defaults: dict[str, str], task: TaskWords) -> bool:
    """The task has a rule, or the flow has a value, a row or a code that the task does not give."""
    values = list(defaults.values())
    for place, text in leaves(flow.document.data["steps"]):
        is_target = "expect" not in place and (place[-1] == "name" or place[-1] in ("click", "check", "select"))
        if not is_template(text) and ("within" in place or (is_target and re.search(r"\d", str(text)))):
            values.append(str(text))
    has_rule = task.condition() or task.choice() or task.limit()
    return bool(has_rule) or not all(task.gives(value, is_choice=True) for value in values)


def _new_values(recorded: str, task: str, defaults: dict[str, str]) -> dict[str, str] | None:
    if task == recorded:
        return {}
    # A value that two inputs share could stand for either.
    names = {value: name for name, value in defaults.items() if list(defaults.values()).count(value) == 1}
    if not names:
        return None
    any_value = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pieces = re.split(rf"(?<![A-Za-z0-9])({any_value})(?![A-Za-z0-9])", recorded)
    pattern = "".join(f"({_like(piece)})" if place % 2 else re.escape(piece) for place, piece in enumerate(pieces))
    if not (match := re.fullmatch(pattern, task)):
        return None
    pairs = set(zip(pieces[1::2], match.groups(), strict=True))
    if len(pairs) != len(set(pieces[1::2])):
        return None
    return {names[old]: new for old, new in sorted(pairs) if new != old}


def _like(value: str) -> str:
    """So that "order B2 and delete the rest" is not taken for another order."""
    if re.fullmatch(f"{_CHINESE}+", value):
        return f"{_CHINESE}{{1,{len(value) + 1}}}"
    words = (
        (rf"(?=\S*\d){_WORD}" if re.search(r"\d", word) else _WORD) if re.fullmatch(_WORD, word) else re.escape(word)
        for word in value.split()
    )
    return " ".join(words)


def _folder(home: Path, url: str) -> Path:
    # By the whole address, since the flow opens that one: "delete this order" is another task on another page.
    parts = urlsplit(url)
    return (
        home / "tasks" / _digest(parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/").geturl().encode())
    )


def _plain(task: str) -> str:
    return " ".join(task.split()).rstrip(".。")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
