"""What a model may answer in one turn: the verbs and refs that are usable now, as a schema and as a check."""

from dataclasses import dataclass
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from surefoot.agent.task import Task
from surefoot.agent.view_controls import Shown
from surefoot.authoring.alike import ALIKE
from surefoot.authoring.flow_data import has_key
from surefoot.models.shapes import Schema, check_schema, record_of
from surefoot.policy.policy import Policy
from surefoot.vocabulary import steps
from surefoot.vocabulary.conditions import Condition, State
from surefoot.vocabulary.targets import Target, Verb, quoted

MOST_IN_A_TURN = 10
Move = dict[str, Any]
"""A step as in a flow, or one of look, call, ask, done and give_up."""
_TEXT: Schema = {"type": "string"}
_TEXTS: Schema = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_YES: Schema = {"type": "boolean"}
_TARGET, _CONDITION = {"$ref": "#/$defs/target"}, {"$ref": "#/$defs/condition"}


def _any_of(fields: dict[str, Schema]) -> Schema:
    return record_of(fields, tuple(fields))


_NUMBER: Schema = {"type": "integer"}
_IN_PIXELS = {"drawn": _YES, "looks_like": _TEXT, "x": _NUMBER, "y": _NUMBER, "screenshot": _TEXT}
_WORDS = _any_of(dict.fromkeys(("name", "contains", "role", "within", "near", "row"), _TEXT) | _IN_PIXELS)
_PLAIN_CONDITION = dict.fromkeys(("text", "no_text", "url"), _TEXT)
_STATE: dict[str, Schema] = {
    "target": _TARGET,
    "state": {"type": "string", "enum": list(get_args(State))},
    "value": _TEXT,
}
_DEFINITIONS = {
    "target": {"anyOf": [_TEXT, _WORDS]},
    "words": _WORDS,
    "condition": _any_of({**_PLAIN_CONDITION, **_STATE, "any": {"type": "array", "items": _any_of(_PLAIN_CONDITION)}}),
}
_CHECKED = {"expect": _CONDITION}
_SENDS = {
    **_CHECKED,
    "irreversible": _YES,
    "refused": _CONDITION,
    "dialog": {"type": "string", "enum": ["accept", "dismiss"]},
    "answer": _TEXT,
}
_NAMED = {"as": _TEXT}
_WHEN: dict[str, Schema] = {"when": {"anyOf": [_TEXT, _CONDITION]}}
_ANY_OBJECT: Schema = {"type": "object", "additionalProperties": True}
_BODY: Schema = {"anyOf": [{"type": "string", "enum": [ALIKE]}, {"type": "array", "items": _ANY_OBJECT}]}
_REGIONS = (
    *("main", "navigation", "banner", "contentinfo", "complementary", "region", "form", "search", "dialog"),
    *("alertdialog", "frame", "table", "grid", "treegrid", "group", "tabpanel", "list", "article", "menu"),
    *("canvas", "video", "embed"),
)
_FIELDS = ("textbox", "searchbox", "spinbutton", "combobox", "slider")
_TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio", "treeitem")
_Takes = Schema | Literal["control", "anything"] | tuple[str, ...]


@dataclass(frozen=True)
class _Verb:
    takes: _Takes
    """Its value; or what its ref may be: a usable control, anything, or a usable control of these roles."""
    keys: dict[str, Schema]
    needs: tuple[str, ...] = ()


_REFS_FOR: dict[Verb, _Takes] = {
    "click": "control",
    "upload": "control",
    "fill": _FIELDS,
    "select": ("combobox", "listbox"),
    "check": _TOGGLES,
    "read": "anything",
    "table": "anything",
}
# Keys and values that a model has no use for.
_WITHHELD = ("columns", "footer", "pattern", "middle")


def _schema_of(annotation: Any) -> Schema:
    """Plainer than pydantic's, since not every provider takes that."""
    if get_origin(annotation) is Literal:
        return {"type": "string", "enum": [each for each in get_args(annotation) if each not in _WITHHELD]}
    if get_origin(annotation) is tuple:
        return _TEXTS
    if get_origin(annotation):
        return _schema_of(get_args(annotation)[0])
    return {str: _TEXT, int: _NUMBER, bool: _YES, NoneType: _YES, Target: _TARGET, Condition: _CONDITION}[annotation]


def _offered(kind: type[steps.Step]) -> _Verb:
    own = {
        name: field
        for name, field in kind.model_fields.items()
        if name not in (*steps.Action.model_fields, *_WITHHELD, kind.verb)
    }
    keys = {name: _schema_of(field.annotation) for name, field in own.items()} | (_NAMED if kind.output_name else {})
    if kind.may_send:
        keys |= _SENDS
    elif kind in (steps.Hover, steps.Type):
        keys |= _CHECKED
    elif kind is steps.Expect:
        keys |= {"timeout": _NUMBER}
    takes = _REFS_FOR[kind.sought_as] if kind.sought_as else _schema_of(kind.model_fields[kind.verb].annotation)
    # A path may be drawn on a canvas, and text selected in a region.
    takes = "anything" if kind in (steps.Drag, steps.SelectText) else takes
    return _Verb(takes, keys | _WHEN, tuple(name for name, field in own.items() if field.is_required()))


_VERBS = {
    **{verb: _offered(kind) for verb, kind in steps.STEPS.items()},
    "for_each": _Verb(_TEXTS, {"item": _TEXT, "steps": _BODY, **_NAMED, **_WHEN}, ("steps",)),
    "set": _Verb(_ANY_OBJECT, _WHEN),
    "load": _Verb(_TEXT, {"sheet": _TEXT, **_NAMED}, ("as",)),
    "look": _Verb(_any_of({"query": _TEXT, "within": _TARGET, "page": _NUMBER, "picture": _YES}), {}),
    "ask": _Verb(_TEXT, {}),
    "give_up": _Verb(_TEXT, {}),
}
_EXAMPLES = {
    "drag": '{"drag": T, "to": T}; or {"drag": T, "path": "10,20 90,20"}, in pixels from the top left of T',
    "select_text": '{"select_text": T} selects its text; add "words" for only a part',
}
_OWN = ("for_each", "set", "load", "look", "ask", "give_up")
_ALONE = ("ask", "give_up", "done")


@dataclass(frozen=True)
class Choice:
    moves: list[Move]
    goal: str | None
    plan: str | None
    notes: str | None


def verb_of(move: Move) -> str:
    """Raises `ValueError` unless it has exactly one."""
    verbs = [key for key in move if key in (*_VERBS, "call", "done") and key != "expect"]
    if len(verbs) > 1 or not (verbs or "expect" in move):
        raise ValueError(f"a step has exactly one verb as a key, and this has {quoted(list(move))[:200]}")
    return verbs[0] if verbs else "expect"


class OfferedSteps:
    def __init__(
        self, task: Task, policy: Policy, shown: dict[str, Shown], *, is_first: bool, has_tabs: bool, has_files: bool
    ) -> None:
        self._task, self._shown, self._is_first = task, shown, is_first
        self._ever = {name: verb for name, verb in _VERBS.items() if name in policy.verbs or name in _OWN}
        self._ever["done"] = _Verb(self._done(), {})
        if task.tools:
            names = {"type": "string", "enum": list(task.tools)}
            self._ever["call"] = _Verb(names, {"with": _ANY_OBJECT})
        lacking = (() if has_tabs else ("switch_tab", "close_tab")) + (() if has_files else ("upload", "load"))
        self._now = {
            name: verb
            for name, verb in self._ever.items()
            if name not in lacking and (self._refs(verb) or not isinstance(verb.takes, tuple))
        }

    @property
    def schema(self) -> Schema:
        offered = [self._step(name, self._subject(verb)) for name, verb in self._now.items()]
        return self._reply({"anyOf": offered}, self._is_first)

    @property
    def steady_schema(self) -> Schema:
        """The same in every turn of a task; `text` then narrows it."""
        verbs = {name: verb.takes if isinstance(verb.takes, dict) else _TARGET for name, verb in self._ever.items()}
        keys = {key: schema for verb in self._ever.values() for key, schema in verb.keys.items()}
        return self._reply(_any_of(verbs | keys), False)

    @property
    def text(self) -> str:
        lines = [f"Verbs offered now: {', '.join(self._now)}"]
        by_roles: dict[tuple[str, ...], str] = {}
        for name, verb in self._now.items():
            if isinstance(verb.takes, tuple):
                by_roles.setdefault(verb.takes, f"Refs for {name}: {' '.join(self._refs(verb))}")
        lines += by_roles.values()
        lines += [example for name, example in _EXAMPLES.items() if name in self._now]
        return "\n".join([*lines, "Other verbs take any ref shown now that is not disabled or covered."])

    def accept(self, answer: Any) -> Choice:
        """Raises `ValueError` for anything that was not offered."""
        if isinstance(answer, dict):
            answer = _without_nulls(answer)
        check_schema(answer, self._reply({"type": "object"}, self._is_first))
        moves = [self._checked(_without_nulls(move)) for move in answer["steps"]]
        if len(moves) > 1 and (alone := [verb for verb in map(verb_of, moves) if verb in _ALONE]):
            raise ValueError(f'"{alone[0]}" must be the only step of its answer')
        return Choice(moves, answer.get("goal"), answer.get("plan"), answer.get("notes"))

    def _checked(self, move: Move) -> Move:
        name = verb_of(move)
        if name not in self._now:
            raise ValueError(f'"{name}" is not offered now')
        verb = self._now[name]
        # Bare text is a condition in a flow too.
        move |= {key: {"text": move[key]} for key in ("expect", "refused") if isinstance(move.get(key), str)}
        is_targeted = not isinstance(verb.takes, dict)
        if is_targeted and isinstance(move[name], str) and move[name] not in self._refs(verb):
            raise ValueError(f"{quoted(move[name])[:80]} is not a ref that is offered for {name} now")
        check_schema(move, {**self._step(name, self._subject(verb)), "$defs": _DEFINITIONS})
        if name == "call":
            self._task.tools[move["call"]].keywords(move.setdefault("with", {}))
        if has_key(move.get("steps"), "css"):
            raise ValueError("a target is named by its words, and never by css")
        if move.get("as") == "answer" or "answer" in move.get("set", ()):
            raise ValueError('"answer" is taken; give "as" another name')
        return move

    def _refs(self, verb: _Verb) -> list[str]:
        if isinstance(verb.takes, dict):
            return []
        if verb.takes == "anything":
            return list(self._shown)
        usable = {ref: each.role for ref, each in self._shown.items() if each.is_usable and each.role not in _REGIONS}
        return [ref for ref, role in usable.items() if verb.takes == "control" or role in verb.takes]

    def _subject(self, verb: _Verb) -> Schema:
        if isinstance(verb.takes, dict):
            return verb.takes
        words = {"$ref": "#/$defs/words"}
        return {"anyOf": [{"type": "string", "enum": refs}, words]} if (refs := self._refs(verb)) else words

    def _step(self, name: str, subject: Schema) -> Schema:
        verb = self._ever[name]
        return record_of({name: subject, **verb.keys}, tuple(key for key in verb.keys if key not in verb.needs))

    def _done(self) -> Schema:
        task = self._task
        fields = {} if task.until else {"evidence": _any_of({**_PLAIN_CONDITION, **_STATE})}
        fields["answer"] = task.shape.schema if task.shape else _TEXT
        if task.may_summarise:
            fields["sources"] = {"type": "array", "items": _TEXT}
        return record_of(fields, ("sources",) if task.shape else ("sources", "answer"))

    def _reply(self, step: Schema, is_first: bool) -> Schema:
        fields: dict[str, Schema] = {
            "goal": {"type": "string", "enum": ["act", "answer"]},
            "plan": _TEXT,
            "notes": _TEXT,
            "steps": {"type": "array", "items": step, "minItems": 1, "maxItems": MOST_IN_A_TURN},
        }
        return {**record_of(fields, ("notes",) if is_first else ("goal", "plan", "notes")), "$defs": _DEFINITIONS}


def _without_nulls(data: dict[str, Any]) -> dict[str, Any]:
    """Some models write out each key that they do not use."""
    return {key: value for key, value in data.items() if value is not None}
