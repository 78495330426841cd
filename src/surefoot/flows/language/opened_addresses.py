"""The addresses that steps open by name: written out or given by inputs, and not read from a page or a loaded file."""

import contextlib
import copy
import functools
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows.language.flow_steps import ForEach, MailCode, Run, Set
from surefoot.flows.language.templates import BadTemplate, Template, is_template
from surefoot.flows.language.written import Values, Written, put
from surefoot.flows.language.written_step import Block, Routine, steps_in
from surefoot.vocabulary.steps import Open

_HAS_WHOLE_HOST = re.compile(r"[^/]*//[^/?#]*[/?#]")
_MOST_ITEMS = 100
_UNKNOWN = object()


def opened_addresses(routine: Routine, inputs: Values, given: Callable[[Routine], Values]) -> Iterator[str]:
    """Also in the routines that it runs. `given` has what a routine's templates can use beside its inputs."""
    values = {**given(routine), **inputs}
    for block in routine.blocks:
        yield from _in_block(block, values, given)


def _in_block(block: Block, values: dict[str, Any], given: Callable[[Routine], Values]) -> Iterator[str]:
    for written in block:
        step, scopes = written.outline, [values]
        if isinstance(step, Open) and not written.site:
            yield from _start_of(written.own.data["open"], values)
        elif isinstance(step, MailCode):
            yield from _start_of(written.own.data["mail_code"], values)
        elif isinstance(step, Set):
            values |= _known_entries(written.own, "set", values)
        elif isinstance(step, Run) and (called := written.routine):
            defaults = {name: it.default for name, it in called.inputs.items() if name not in step.inputs}
            yield from opened_addresses(called, defaults | _known_entries(written.own, "with", values), given)
        elif isinstance(step, ForEach) and any(it.kind is Open for it in steps_in((written,), with_called=True)):
            items = _known(written.own, ("for_each",), values)
            scopes += [values | {step.item: item} for item in items[:_MOST_ITEMS]] if isinstance(items, list) else []
        for scope in scopes:
            for inner in (*written.blocks.values(), written.verify):
                yield from _in_block(inner, scope, given)


def _start_of(address: str, values: Values) -> Iterator[str]:
    """What follows the host need not be known."""
    for end in (len(address), *reversed([tag.start() for tag in re.finditer(r"\{[{%]", address)])):
        with contextlib.suppress(BadTemplate, ValueError):
            start = Template(address[:end]).render(values) if is_template(address[:end]) else address[:end]
            if end == len(address) or _HAS_WHOLE_HOST.match(start):
                parts = urlsplit(start.strip())
                if parts.hostname or parts.scheme in ("file", "data"):
                    yield start.strip()
            return


def _known_entries(written: Written, key: str, values: Values) -> dict[str, Any]:
    entries = {name: _known(written, (key, name), values) for name in _mapping(written.data.get(key))}
    return {name: value for name, value in entries.items() if value is not _UNKNOWN}


def _mapping(data: object) -> dict[str, Any]:
    return data if isinstance(data, dict) else {}


def _known(written: Written, place: tuple[str, ...], values: Values) -> Any:
    data = copy.deepcopy(written.data)
    try:
        for inner, template in written.templates.items():
            if inner[: len(place)] == place:
                put(data, inner, template.render(values))
    except BadTemplate:
        return _UNKNOWN
    return functools.reduce(operator.getitem, place, data)
