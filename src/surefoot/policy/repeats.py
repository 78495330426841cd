"""Keeps a model from sending a write again, however it words the step."""

from collections.abc import Container, Hashable
from typing import NamedTuple

from surefoot.journal.record import RunRecord
from surefoot.network.gate import Write
from surefoot.vocabulary.errors import Refusal


class SentAlready(Refusal):
    """A step is held back since its work is done."""


class AdmittedWrite(NamedTuple):
    write: Write
    record: RunRecord
    step: str


class SentWrites:
    """A write is known by its request. One that the gate cannot see is known by its control, as a `key`."""

    def __init__(self) -> None:
        self.log: list[AdmittedWrite] = []
        """Those that were let through. A caller may empty it."""
        self.just_sent: set[Hashable] = set()
        """The keys of controls that went through, and are not used again until something else is done."""
        self.unreported: set[Hashable] = set()
        """The identities of requests that the model may not know were sent. They hold until another is."""
        self._steps: dict[Hashable, tuple[RunRecord, str]] = {}

    def refuse_control(self, what: str, key: Hashable, record_key: Hashable) -> None:
        """Raises `Refusal`, as `refuse_request` does."""
        self._refuse_in_doubt(key, f"{what} was used before")
        if record_key in self.just_sent:
            raise SentAlready("blocked", f"{what} went through already, and is not sent twice")

    def refuse_request(self, write: Write, sent_by_loops: Container[int] = ()) -> None:
        """`sent_by_loops` has the hashes of the requests that a loop has sent for one item."""
        request = write.request
        if write.classification.is_aside:
            return
        what = f"{request.method} {request.address}"
        self._refuse_in_doubt(_destination(write), f"{what} was sent before")
        if request.identity in self.unreported:
            advice = 'if the user wants it twice, repeat the call with "again"'
            raise SentAlready("blocked", f"an earlier call sent this same {what}, so it is not sent twice; {advice}")
        if request.identity in self.just_sent or hash(request.identity) in sent_by_loops:
            raise SentAlready("blocked", f"this same {what} went through already, and is not sent twice")

    def add(self, write: Write, record: RunRecord, step: str) -> None:
        self.log.append(AdmittedWrite(write, record, step))
        if not write.classification.is_aside:
            self.unreported.clear()
            self.add_key(_destination(write), record, step)

    def add_key(self, key: Hashable, record: RunRecord, step: str) -> None:
        """`step` is what the journal calls it, which says whether it is in doubt."""
        self._steps[key] = record, step

    def forget_settled(self) -> None:
        """Call before a step, whose own intent could be taken for that of an earlier one with the same words."""
        self._steps = {key: it for key, it in self._steps.items() if it[1] in it[0].in_doubt.values()}

    def _refuse_in_doubt(self, key: Hashable, said: str) -> None:
        record, step = self._steps.get(key, (None, ""))
        if record and step in record.in_doubt.values():
            raise Refusal("blocked", f"{said}, and what came of that is still in doubt")


def _destination(write: Write) -> Hashable:
    """Without the fields, which a second try may change."""
    return write.request.method, write.request.address, write.request.operations
