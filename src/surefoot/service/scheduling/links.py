"""The templates of a chain's links: what can be checked beforehand, and the request that each makes."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from surefoot.data.cells import folded
from surefoot.data.reading import Sheet
from surefoot.flows.batch.rows import column_names
from surefoot.flows.flow import Flow
from surefoot.flows.language.inputs import is_usable_name
from surefoot.flows.language.sandbox import as_text
from surefoot.flows.language.templates import BadTemplate, Template, is_template
from surefoot.flows.plan import ROW
from surefoot.service.errors import DatabaseUnavailable
from surefoot.service.publishing.registry import FlowRegistry
from surefoot.service.requests import Chain, ChainLink, Rows, RunParameters, RunRequest
from surefoot.service.scheduling.link_values import CHAIN, ENDING_KEYS, EarlierLinks
from surefoot.text.messages import Translatable, message_of
from surefoot.vocabulary.base import UnknownKey, did_you_mean
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.secrets import Secrets, has_mask


def check_chain(chain: Chain, registry: FlowRegistry) -> None:
    names = [*chain.inputs, *(link.name for link in chain.links)]
    for name in names:
        if not is_usable_name(name) or names.count(name) > 1:
            raise Invalid(f'each input and link needs a name of its own, of letters, digits and _; "{name}" is not')
    secrets = {name for name, spec in chain.inputs.items() if spec.secret}
    if given := [name for name in secrets if chain.inputs[name].default is not None]:
        raise Invalid(f'the secret "{given[0]}" cannot have a default, which would be stored in clear')
    outputs: dict[str, set[str] | None] = {CHAIN: set(ENDING_KEYS)} | dict.fromkeys(chain.inputs)
    for link in chain.links:
        flow = flow_of(link, registry)
        with _naming(link):
            registry.require_in_use(link.flow)
            for name in link.columns:
                if not link.each or name in link.inputs or name not in column_names(flow)[0]:
                    raise Invalid(
                        f'a column can give "{name}" only with "each", and if it is an input that has no value'
                    )
            for name, text in [*link.inputs.items(), *([("", link.each)] if link.each else [])]:
                if name and name not in flow.inputs:
                    raise Invalid(str(UnknownKey(name, flow.inputs, "input")) if flow.inputs else "it has no inputs")
                used = _names_in(text, outputs)
                if name and not used and not is_template(text):
                    flow.inputs[name].checked(name, text)
                is_secret = bool(name) and flow.inputs[name].secret
                if used & secrets and not is_secret:
                    raise Invalid(f'the secret "{min(used & secrets)}" may only go to a secret input')
                if is_secret and not used & (secrets | outputs.keys() - chain.inputs.keys()):
                    raise Invalid(f'"{name}" is a secret; leave it to the worker, or give it a secret of the chain')
            for name, spec in () if link.each else flow.inputs.items():
                if not (name in link.inputs or spec.secret or spec.has_own_source):
                    raise Invalid(Translatable('input "{name}" is required', name=spec.label or name))
        own = {"results", "rows"} if link.each else {name for step in flow.steps for name in step.outputs}
        outputs[link.name] = own.union(ENDING_KEYS)


def flow_of(link: ChainLink, registry: FlowRegistry) -> Flow:
    found = registry.get(link.flow, link.version)
    return registry.read(found.id, found.version)[0]


def fed_inputs(chain: Chain, name: str) -> Iterator[tuple[ChainLink, str | None]]:
    """The links' inputs that get this input of the chain unchanged. None stands for a link's `each`."""
    for link in chain.links:
        for key, text in [*link.inputs.items(), (None, link.each or "")]:
            if re.fullmatch(rf"{{{{\s*{re.escape(name)}\s*}}}}", text):
                yield link, key


def request_for(
    link: ChainLink,
    terms: RunParameters,
    earlier: EarlierLinks,
    registry: FlowRegistry,
    read_file: Callable[[str], bytes],
) -> RunRequest:
    """Raises `Invalid`."""
    values, masked = {CHAIN: earlier.ending} | terms.inputs | earlier.values, earlier.masked
    inputs = dict.fromkeys(link.inputs, "")
    with _naming(link, Secrets(terms.inputs.values())):
        for name, text in link.inputs.items():
            # A report goes out even if a part of it cannot be made from what failed.
            with suppress(BadTemplate) if link.always and not earlier.is_whole else nullcontext():
                inputs[name] = _text(_value(text, values, masked))
        rows = _rows(_value(link.each, values, masked), link, registry, read_file) if link.each else None
    return RunRequest(**terms.model_dump() | {"inputs": inputs}, flow=link.flow, version=link.version, rows=rows)


@contextmanager
def _naming(link: ChainLink, secrets: Secrets | None = None) -> Iterator[None]:
    try:
        yield
    except BadTemplate as error:
        # A filter's error can quote its value.
        raise Invalid(f'link "{link.name}": {(secrets or Secrets()).mask(str(error))}') from None
    except DatabaseUnavailable:
        raise
    except Invalid as error:
        raise Invalid(Translatable('link "{name}": {problem}', name=link.name, problem=message_of(error))) from None


def _names_in(text: str, known: Mapping[str, set[str] | None]) -> set[str]:
    template = Template(text, "data")
    for name, *keys in template.references:
        if name not in known:
            raise Invalid(f'no input or earlier link is named "{name}"{did_you_mean(str(name), known)}')
        if keys and (outputs := known[str(name)]) is not None and keys[0] not in outputs:
            raise Invalid(f'"{name}" has no output "{keys[0]}"{did_you_mean(str(keys[0]), outputs)}')
    return set(template.names)


def _value(text: str, values: Mapping[str, Any], masked: Mapping[str, Any]) -> Any:
    template = Template(text, "data")
    for name, *keys in template.references:
        is_touched = masked.get(str(name)) and (not keys or keys[0] in masked[str(name)])
        if is_touched and any(has_mask(used) for used in template.texts_used(masked)):
            raise Invalid(f"{text} uses an output that held a secret, and so was not stored")
    return template.render(values)


def _text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else as_text(value)


def _rows(value: Any, link: ChainLink, registry: FlowRegistry, read_file: Callable[[str], bytes]) -> Rows:
    if isinstance(value, str):
        try:
            file = Rows(name=Path(value).name, content=read_file(value))
        except (OSError, ValueError):
            raise Invalid(f'"each" gives "{value[:200]}", which is no file that can be read') from None
        if not link.columns:
            return file
        value = [row.cells for row in Sheet(Path(file.name), wanted=list(link.columns.values()), content=file.content)]
    if not (isinstance(value, list) and all(isinstance(row, dict) for row in value)):
        raise Invalid('"each" gives neither rows nor a file')
    value = [_mapped(row, link.columns) for row in value]
    headers = dict.fromkeys([key for row in value for key in row] or _columns_for(link, registry))
    # Not as for a spreadsheet, where a value that looks like a formula is changed.
    stream = io.StringIO()
    table = csv.DictWriter(stream, list(headers), quoting=csv.QUOTE_ALL)
    table.writeheader()
    table.writerows({key: "" if cell is None else _text(cell) for key, cell in row.items()} for row in value)
    return Rows(
        name="rows.csv", content=stream.getvalue().encode("utf-8-sig", errors="replace"), header_row=1, keep=("all",)
    )


def _mapped(row: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    """Each mapped column under its input's name. Any other column that has that name gives way."""
    headers = {folded(key): key for key in row}
    if missing := [column for column in columns.values() if folded(column) not in headers]:
        said = {"column": missing[0], "columns": ", ".join(row)}
        raise Invalid(Translatable('its rows have no column "{column}"; they have {columns}', **said))
    taken = {folded(each) for pair in columns.items() for each in pair}
    rest = {key: cell for key, cell in row.items() if folded(key) not in taken}
    return {name: row[column if column in row else headers[folded(column)]] for name, column in columns.items()} | rest


def _columns_for(link: ChainLink, registry: FlowRegistry) -> list[str]:
    """The header of a batch with no rows."""
    declared, used = column_names(flow_of(link, registry))
    return [name for name in (*declared, *used) if name not in link.inputs] or [ROW]
