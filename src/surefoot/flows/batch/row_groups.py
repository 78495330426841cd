"""The rows of a batch that make one run together, such as the lines of an order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from surefoot.data.queries import comparable_text
from surefoot.data.reading import Row, Sheet
from surefoot.flows.values import by_value
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid


@dataclass(frozen=True)
class RowGroup(Row):
    """Its own cells are the first of each column that are not empty."""

    key: str
    members: tuple[Row, ...]

    def require_agreement(self, headers: Iterable[str]) -> None:
        """For the columns that give the group one value. Raises `Invalid`."""
        for header in headers:
            for row in self.members:
                if row.cells[header] and by_value(row.cells[header]) != by_value(self.cells[header]):
                    problem = f'"{header}" on line {row.line} differs from the rest of its group'
                    raise Invalid(f'{problem}; correct it, or take each line\'s own from "rows"')


def group_rows(sheet: Sheet, rows: Iterable[Row], names: Sequence[str]) -> list[RowGroup]:
    """In the order of each key's first row. Raises `Invalid`."""
    headers = []
    for name in names:
        if (header := sheet.column(name)) is None:
            advice = did_you_mean(name, sheet.headers) or f"; the columns are {', '.join(sheet.headers)}"
            raise Invalid(f'there is no column "{name}" to group by{advice}')
        headers.append(header)
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        if not any(key := tuple(comparable_text(row.cells[header]) for header in headers)):
            raise Invalid(f'line {row.line} has no "{headers[0]}", so it belongs to no group; fill it in')
        groups.setdefault(key, []).append(row)
    return [RowGroup(them[0].line, _first_cells(them), " ".join(key), tuple(them)) for key, them in groups.items()]


def _first_cells(rows: list[Row]) -> dict[str, str]:
    return {header: next((row.cells[header] for row in rows if row.cells[header]), "") for header in rows[0].cells}
