"""A flow with a file of rows: which column gives which input, and a plan for each row."""

import os
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from surefoot.data.cells import CellFault, folded
from surefoot.data.preview import TablePreview, preview
from surefoot.data.reading import Row, Sheet
from surefoot.data.saved_files import FOREIGN, SavedFiles
from surefoot.flows.flow import Flow, load_flow
from surefoot.flows.language.inputs import variable
from surefoot.flows.language.rate_limits import ANY_HOST, spacing
from surefoot.flows.language.source import FlowError
from surefoot.flows.plan import ROW, Plan
from surefoot.flows.planning import make_plan, ready
from surefoot.flows.preview import SAVED_KINDS, preview_steps
from surefoot.flows.recipes import Each
from surefoot.text.secret_words import mentions_secret
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import host_pattern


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

    @property
    def count(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        for numbered in enumerate(self.sheet, 1):
            self.sheet.require_unchanged()
            yield numbered

    def plan_for(self, row: Row) -> Plan:
        """An empty cell stands for the input's default, and leaves a required input missing."""
        declared, values = self.plan.flow.inputs, {}
        for name, header in self.columns.items():
            default = declared[name].default if name in declared else None
            if row.cells[header] or default is not None or name not in declared:
                values[name] = row.cells[header] or default or ""
        return replace(self.plan, inputs=self.plan.inputs | values)

    def preview(self) -> TablePreview:
        """Without the values of secret inputs, and of columns that are named like passwords."""
        inputs = self.plan.flow.inputs
        secret = {header for name, header in self.columns.items() if name in inputs and inputs[name].secret}
        return preview(self.sheet, secret_headers=secret | set(filter(mentions_secret, self.sheet.headers)))

    def check(self, plan: Plan) -> None:
        """Raises `Invalid` if a row's plan cannot run."""
        if empty := [name for name in plan.missing_inputs if name in self.columns]:
            raise Invalid(f'"{self.columns[empty[0]]}" is empty; if it may be, give the input {{default: ""}}')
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
) -> RowsPlan:
    """Raises `Invalid`. For a check, inputs and the model may be missing.

    `content` is that of a file that is not on disk. `defaults` are inputs that give way to a column.
    """
    flow = load_flow(path)
    declared, used = column_names(flow)
    secret = [name for name, spec in flow.inputs.items() if spec.secret and name not in inputs]
    may_hold_secrets = any(not (flow.inputs[name].has_own_source or variable(name) in os.environ) for name in secret)
    try:
        sheet = Sheet(each.file, each, wanted=[*declared, *used], content=content)
    except CellFault as error:
        is_secret = folded(error.column) in map(folded, secret) if error.column else may_hold_secrets
        raise (error.masked if is_secret else error) from None
    columns = {name: header for name in declared if (header := sheet.column(name))}
    if twice := [name for name in columns if name in inputs]:
        raise Invalid(f'input "{twice[0]}" is given, and is also the column "{columns[twice[0]]}" of {each.file}')
    columns |= _undeclared_columns(flow, sheet, each, columns)
    listed = f"the columns of {each.file} are {', '.join(sheet.headers)}"
    if not columns:
        # What was taken for a header may be the first row.
        listed = f"check the header of {each.file}" if may_hold_secrets else listed
        raise Invalid(f"no column is one of the flow's inputs ({', '.join(declared) or 'it has none'}); {listed}")
    inputs = {name: value for name, value in (defaults or {}).items() if name not in columns} | dict(inputs)
    plan = make_plan(flow, inputs, settings, started=started, from_rows=columns)
    if not is_check:
        try:
            plan.require_inputs(but=columns)
        except FlowError as error:
            raise FlowError(error.file, error.line, f"{error.problem}, or give it a column; {listed}") from None
        ready(plan, but=columns)
    lines = array("L", (row.line for row in sheet))
    if not (lines or may_be_empty):
        raise Invalid(f"{each.file} has a header and no rows")
    _check_results(each, plan.settings.home)
    if each.concurrency > 1 and plan.settings.cdp and plan.settings.allow is None:
        raise Invalid(
            "rows cannot run side by side in an attached browser's own profile; add allow, or drop concurrency"
        )
    return RowsPlan(plan, each, sheet, columns, lines, _spacings(plan, each))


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
