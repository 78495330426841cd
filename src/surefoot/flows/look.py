"""Opens one address and takes its view."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from surefoot.flows.job import Ending, Job
from surefoot.vocabulary.base import first_problem
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Failure, View
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings
from surefoot.vocabulary.steps import Step, parse_step
from surefoot.vocabulary.targets import Target, TargetLike

if TYPE_CHECKING:
    from surefoot.journal.journal import Journal
    from surefoot.journal.record import RunRecord
    from surefoot.session.executor import Executor


class Look(Job):
    """Raises `Invalid` for a wrong address or target."""

    def __init__(
        self, address: str, settings: Settings, *, budget: int | None, within: str | None, page: int, query: str | None
    ) -> None:
        super().__init__(settings, Path())
        self.view: View | None = None
        self.on_view: Callable[[View], None] = lambda _: None
        """Called before the browser is closed, which takes a while."""
        self._open = _opening(address)
        self._within = None if within is None else _target(within)
        self._budget, self._page, self._query = budget, page, query

    def _begin(self, journal: "Journal") -> "RunRecord":
        return journal.begin(name=None, inputs={}, secrets=Secrets())

    async def _work(self, executor: "Executor", record: "RunRecord") -> Ending:
        opened = await executor.perform(self._open)
        self._notes += opened.notes
        if opened.status != "ok":
            return opened.status, opened.error
        try:
            self.view = await executor.look(
                budget=self._budget, within=self._within, page=self._page, query=self._query
            )
        except Refusal as refusal:
            return "failed", Failure(reason=refusal.reason, message=refusal.message, candidates=refusal.candidates)
        self.on_view(self.view)
        return "ok", None


def _opening(address: str) -> Step:
    try:
        if "://" not in address and not address.startswith(("data:", "about:")):
            address = Path(address).resolve(strict=True).as_uri()
        return parse_step({"open": address})
    except (OSError, ValueError):
        raise Invalid(f'"{address}" is neither a file nor an address that starts with http:// or https://') from None


def _target(text: str) -> Target:
    """Words, or a target as a flow and a failure's candidates spell it."""
    from surefoot.flows.language.document import parse_document
    from surefoot.flows.language.source import FlowError, Source

    try:
        written = parse_document(Source("within", text)).data if text.startswith(("{", '"')) else text
        return TypeAdapter[Target](TargetLike).validate_python(written, context={"refs": False})
    except FlowError as error:
        raise Invalid(f"within: {error.problem}") from None
    except ValidationError as error:
        raise Invalid(f"within: {first_problem(error)[1]}") from None
