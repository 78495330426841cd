"""Finds the run that a row of a file has had, by the row's values and not by its place."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from surefoot.data.reading import Row
from surefoot.flows.batch.rows import RowsPlan
from surefoot.flows.private_files import vault_of
from surefoot.flows.values import by_value
from surefoot.journal.entries import RowEntry
from surefoot.journal.reruns import job_key
from surefoot.journal.sent_rows import SentRow
from surefoot.text.secret_words import mentions_password
from surefoot.vocabulary.secrets import MASK

_Run = TypeVar("_Run", RowEntry, SentRow)


@dataclass(frozen=True)
class RowIdentity:
    values: dict[str, str]
    """Its public inputs, by value."""
    job: str
    secret_cells: str | None


class RowIdentities:
    def __init__(self, rows: RowsPlan) -> None:
        self.rows = rows
        self._secret = {name for name, spec in rows.plan.flow.inputs.items() if spec.secret}
        # A new password does not make another row.
        self._telling = [name for name in rows.secret_columns if "." not in name and not mentions_password(name)]
        # Unless nothing else tells the rows apart.
        self._telling = self._telling or (rows.secret_columns if self._has_twins() else [])
        self._vault = vault_of(rows.plan.settings.home) if self._telling else None
        self.scheme = self._vault.fingerprint(self._telling)[:8] if self._vault else None
        """Digests of secret cells can be compared only if they start with it."""

    def _has_twins(self) -> bool:
        public = [header for name, header in self.rows.columns.items() if name not in self._secret]
        rows = self.rows.as_read() if self.rows.secret_columns else ()
        return len({tuple(by_value(row.cells[header]) for header in public) for row in rows}) < self.rows.count

    def secret_cells(self, row: Row) -> str | None:
        cells = [row.cells[self.rows.columns[name]] for name in self._telling]
        return f"{self.scheme}{self._vault.fingerprint(cells)[:32]}" if self._vault else None

    def of(self, row: Row) -> RowIdentity:
        public = {name: value for name, value in self.rows.inputs_for(row).items() if name not in self._secret}
        empty = {name: "" for name in self.rows.columns if name not in self._secret}
        return RowIdentity(by_value(empty | public), job_key(self.rows.plan.flow.name, public), self.secret_cells(row))


class RowIndex(Generic[_Run]):
    """Rows are compared in the inputs that both have, so a flow or a file may gain a column."""

    def __init__(self, identities: RowIdentities, runs: Iterable[_Run]) -> None:
        self._identities = identities
        self._by_names: defaultdict[frozenset[str] | None, list[_Run]] = defaultdict(list)
        for run in runs:
            # Only the job's key knows a value that turned out to be a secret.
            is_masked = any(MASK in value for value in run.inputs.values())
            self._by_names[None if is_masked else frozenset(run.inputs)].append(run)
        self._tables: dict[object, defaultdict[object, deque[_Run]]] = {}
        self._taken: set[int] = set()

    def take(self, row: Row) -> _Run | None:
        """Each run only once, so that equal rows are counted."""
        if not self._by_names:
            return None
        identity, rows = self._identities.of(row), self._identities.rows
        for names in self._by_names:
            common = None if names is None else tuple(sorted(names & identity.values.keys()))
            if common is not None and names != identity.values.keys() and set(common) <= rows.plan.inputs.keys():
                continue
            values = identity.job if common is None else tuple(identity.values[name] for name in common)
            for secret_cells in dict.fromkeys((identity.secret_cells, None)):
                queue = self._table(names, common).get((values, secret_cells))
                while queue:
                    if id(run := queue.popleft()) not in self._taken:
                        self._taken.add(id(run))
                        return run
        return None

    def untaken(self) -> list[_Run]:
        return [run for runs in self._by_names.values() for run in runs if id(run) not in self._taken]

    def _table(self, names: frozenset[str] | None, common: tuple[str, ...] | None) -> defaultdict[object, deque[_Run]]:
        if (names, common) not in self._tables:
            table = self._tables[names, common] = defaultdict(deque)
            for run in self._by_names[names]:
                values = run.job if common is None else tuple(by_value(run.inputs[name]) for name in common)
                is_comparable = (run.secret_cells or "").startswith(self._identities.scheme or "-")
                table[values, run.secret_cells if is_comparable else None].append(run)
        return self._tables[names, common]
