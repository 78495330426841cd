"""A flow with a file of rows: which column gives which input, and a plan for each row."""

import itertools
import os
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from surefoot.data.cells import CellFault, folded
from surefoot.data.preview import TablePreview, preview
from surefoot.data.reading import Row, Sheet
from surefoot.data.saved_files import FOREIGN, SavedFiles
from surefoot.flows.batch.row_groups import RowGroup, group_rows
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import variable
from surefoot.flows.language.rate_limits import ANY_HOST, spacing
from surefoot.flows.language.source import FlowError
from surefoot.flows.plan import KEY, ROW, ROWS, Plan
from surefoot.flows.planning import make_plan, ready
from surefoot.flows.preview import SAVED_KINDS, preview_steps
from surefoot.flows.recipes import Each
from surefoot.journal.advice import worded
from surefoot.text.messages import Translatable
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import host_pattern

Corrections = Mapping[int, Mapping[str, str]]
"""Cells to use instead of the file's, by line and header."""
_LIKENESS_OF_A_TYPO = 0.8


@dataclass(frozen=True)
class RowsPlan:
    plan: Plan
    """With the inputs that all rows share."""
    each: Each
    sheet: Sheet
    columns: dict[str, str]
    """For each input that the rows give, its header."""
    lines: Sequence[int]
    """Where each row is in the file."""
    spacings: dict[str, float]
    groups: Sequence[RowGroup] | None = None
    corrections: Corrections = field(default_factory=dict)

    @property
    def count(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        for numbered in enumerate(self.as_read(), 1):
            self.sheet.require_unchanged()
            yield numbered

    def as_read(self) -> Iterator[Row]:
        """Whatever has become of the file since."""
        return iter(self.groups) if self.groups is not None else _corrected(self.sheet, self.corrections)

    def inputs_for(self, row: Row) -> dict[str, str]:
        """An empty cell stands for the input's default, and leaves a required input missing."""
        declared, values = self.plan.flow.inputs, {}
        for name, header in self.columns.items():
            default = declared[name].default if name in declared else None
            if row.cells[header] or default is not None or name not in declared:
                values[name] = row.cells[header] or default or ""
            if name in declared and name in values:
                # `check` reports a wrong cell, for its own row only.
                with suppress(Invalid):
                    values[name] = declared[name].checked(name, values[name], self.each.file.parent)
        if isinstance(row, RowGroup):
            members = enumerate(self._members(row), 1)
            values |= {f"{ROWS}.{at}.{header}": cell for at, cells in members for header, cell in cells.items()}
            values = {KEY: row.key} | values | {ROWS: str(len(row.members))}
        return self.plan.inputs | values

    def plan_for(self, row: Row) -> Plan:
        group = self._members(row) if isinstance(row, RowGroup) else None
        return replace(self.plan, inputs=self.inputs_for(row), group=group)

    def _members(self, group: RowGroup) -> list[dict[str, str]]:
        secret = {self.columns[name] for name in self.secret_columns}
        return [{header: cell for header, cell in it.cells.items() if header not in secret} for it in group.members]

    @property
    def secret_columns(self) -> list[str]:
        """By the names of their inputs."""
        return [name for name, spec in self.plan.flow.inputs.items() if spec.secret and name in self.columns]

    def preview(self) -> TablePreview:
        """Without the values of secret inputs, and of columns that are named like passwords."""
        inputs = self.plan.flow.inputs
        secret = {header for name, header in self.columns.items() if name in inputs and inputs[name].secret}
        return preview(self.sheet, secret_headers=secret | set(filter(mentions_secret, self.sheet.headers)))

    def check(self, row: Row) -> None:
        """Raises `Invalid` if the row cannot run."""
        plan = self.plan_for(row)
        if isinstance(row, RowGroup):
            row.require_agreement(self.columns.values())
        if empty := [name for name in plan.missing_inputs if name in self.columns]:
            raise Invalid(f'"{self.columns[empty[0]]}" is empty; if it may be, give the input {{default: ""}}')
        for name in (it for it in self.columns if it in plan.flow.inputs):
            plan.flow.inputs[name].checked(name, plan.inputs[name])
        preview_steps(plan)


def plan_rows(
    path: Path,
    each: Each,
    inputs: Mapping[str, object],
    settings: Mapping[str, Any],
    *,
    started: datetime | None = None,
    is_check: bool = False,
    may_be_empty: bool = False,
    content: bytes | None = None,
    defaults: Mapping[str, str] | None = None,
    corrections: Corrections | None = None,
) -> RowsPlan:
    """Raises `Invalid`. For a check, inputs and the model may be missing.

    `content` is that of a file that is not on disk. `defaults` are inputs that give way to a column.
    """
    flow = load_flow(path)
    if each.group_by:
        if taken := [name for name in (KEY, ROWS) if name in flow.inputs]:
            raise Invalid(f'with group_by, "{taken[0]}" names a part of each group; give the input another name')
        flow = replace(flow, unknown=tuple(it for it in flow.unknown if it.reference[0] not in (KEY, ROWS)))
    declared, used = column_names(flow)
    secret = [name for name, spec in flow.inputs.items() if spec.secret and name not in inputs]
    may_hold_secrets = any(not (flow.inputs[name].has_own_source or variable(name) in os.environ) for name in secret)
    labels = {name: label for name in declared if (label := flow.inputs[name].label)}
    try:
        sheet = Sheet(each.file, each, wanted=[*declared, *labels.values(), *used, *each.group_by], content=content)
    except CellFault as error:
        is_secret = folded(error.column) in map(folded, secret) if error.column else may_hold_secrets
        raise (error.masked if is_secret else error) from None
    columns = {name: header for name, label in labels.items() if (header := sheet.column(label))}
    columns = {name: header for name in declared if (header := sheet.column(name) or columns.get(name))}
    if twice := [name for name in columns if name in inputs]:
        said = {"name": labels.get(twice[0], twice[0]), "column": columns[twice[0]], "file": str(each.file)}
        raise Invalid(Translatable('input "{name}" is given, and is also the column "{column}" of {file}', **said))
    columns |= _undeclared_columns(flow, sheet, each, columns)
    listed = Translatable("the columns of {file} are {columns}", file=str(each.file), columns=", ".join(sheet.headers))
    if not (columns or each.group_by):
        # What was taken for a header may be the first row.
        listed = Translatable("check the header of {file}", file=str(each.file)) if may_hold_secrets else listed
        names = ", ".join(labels.get(name, name) for name in declared) or "it has none"
        raise Invalid(
            Translatable("no column is one of the flow's inputs ({names}); {advice}", names=names, advice=listed)
        )
    absent = [name for name in declared if name not in columns and name not in inputs]
    _refuse_misspelt(sheet, each, columns, [*absent, *(labels[name] for name in absent if name in labels)])
    inputs = {name: value for name, value in (defaults or {}).items() if name not in columns} | dict(inputs)
    plan = make_plan(flow, inputs, settings, started=started, from_rows=columns)
    if not is_check:
        try:
            plan.require_inputs(but=columns)
        except FlowError as error:
            raise FlowError(error.file, error.line, f"{error.problem}, or give it a column; {listed}") from None
        ready(plan, but=columns)
    corrections = corrections or {}
    if stray := [header for cells in corrections.values() for header in cells if header not in sheet.headers]:
        raise Invalid(f'there is no column "{stray[0]}" to correct; {listed}')
    groups = group_rows(sheet, _corrected(sheet, corrections), each.group_by) if each.group_by else None
    lines = array("L", (row.line for row in groups or sheet))
    if not (lines or may_be_empty):
        raise Invalid(Translatable("{file} has a header and no rows", file=str(each.file)))
    _check_results(each, plan.settings.home)
    if each.concurrency > 1 and plan.settings.cdp and plan.settings.allow is None:
        raise Invalid(
            "rows cannot run side by side in an attached browser's own profile; add allow, or drop concurrency"
        )
    return RowsPlan(plan, each, sheet, columns, lines, _spacings(plan, each), groups, corrections)


def _corrected(sheet: Sheet, corrections: Corrections) -> Iterator[Row]:
    return (Row(row.line, row.cells | dict(corrections.get(row.line, {}))) for row in sheet)


def _refuse_misspelt(sheet: Sheet, each: Each, columns: Mapping[str, str], without_column: list[str]) -> None:
    """Or the input would silently take its default."""
    taken = {*columns.values(), *map(sheet.column, each.group_by)}
    for header, name in itertools.product((it for it in sheet.headers if it not in taken), without_column):
        written, meant = folded(header), folded(name)
        is_near = SequenceMatcher(None, written, meant).ratio() >= _LIKENESS_OF_A_TYPO or sorted(written) == sorted(
            meant
        )
        if is_near and re.findall("[0-9]+", written) == re.findall("[0-9]+", meant):
            given = worded(f"--input {name}=VALUE", "that input a value")
            advice = f"correct the header, or if it means something else, give {given}"
            raise Invalid(
                f'the column "{header}" of {each.file} looks like a misspelling of the input "{name}"; {advice}'
            )


def column_names(flow: Flow) -> tuple[list[str], list[str]]:
    """What rows may give: the inputs that the flow declares, and the names that it only uses."""
    # A site's address decides the allow-list and where its secrets go, so no row can set it.
    declared = [name for name in flow.inputs if not name.endswith(".url")]
    used = [str(it.reference[1 if it.reference[0] == ROW else 0]) for it in flow.unknown if it.reference != (ROW,)]
    return declared, used


def _undeclared_columns(flow: Flow, sheet: Sheet, each: Each, declared: dict[str, str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for unknown in flow.unknown:
        name, *keys = map(str, unknown.reference)
        if name == ROW and not keys:
            secret = [header for name, header in declared.items() if flow.inputs[name].secret]
            columns |= {f"{ROW}.{header}": header for header in sheet.headers if header not in secret}
            continue
        wanted = keys[0] if name == ROW else name
        if (header := sheet.column(wanted)) is None:
            problem = f'no input, output or column is named "{wanted}"; {each.file} has {", ".join(sheet.headers)}'
            raise FlowError(unknown.error.file, unknown.error.line, problem)
        columns[f"{ROW}.{wanted}" if name == ROW else name] = header
    return columns


def _check_results(each: Each, home: Path) -> None:
    if each.results is None:
        return
    if each.results.suffix.lower() not in SAVED_KINDS:
        raise Invalid(f"the results file's name must end in {', '.join(SAVED_KINDS)}")
    if each.results.resolve() == each.file.resolve():
        raise Invalid("the results would replace the rows; give the results file another name")
    if SavedFiles(home).is_foreign(each.results):
        raise Invalid(f"{each.results} {FOREIGN}; move it, or give the results file another name")


def _spacings(plan: Plan, each: Each) -> dict[str, float]:
    """A rate for a host beats one for all, and either beats the site's own."""
    given = {}
    try:
        for entry in each.rates:
            host, _, rate = entry.rpartition("=")
            given[host_pattern(host) if host else ANY_HOST] = spacing(rate)
    except ValueError as error:
        raise Invalid(f"wrong rate: {error}") from None
    own = {plan.host_of(name): site.keys.rate for name, site in plan.flow.sites.items() if site.keys.rate}
    return given if ANY_HOST in given else given | {host: seconds for host, seconds in own.items() if host not in given}
