"""What earlier calls sent, for a client that gave up waiting and so never saw their replies.

Some clients do not say that they have given up, so any call that was not quick may have been abandoned.
"""

import time
from dataclasses import dataclass, field

from surefoot.outcome.answers import verdicts_on
from surefoot.policy.repeats import AdmittedWrite, SentWrites

_QUICK_SECONDS = 2
_MOST_TOLD = 10


@dataclass(eq=False)
class PastCall:
    name: str
    arguments: object
    began: float = field(default_factory=time.monotonic)
    is_abandoned: bool = False
    """Whether it was cancelled, or another call came before its reply."""
    writes: list[AdmittedWrite] = field(default_factory=list)
    reply: str = ""
    is_ok: bool = False

    def sent(self) -> list[AdmittedWrite]:
        """Without those that were stopped, or that the site refused."""
        verdicts = ((each, verdicts_on([each.write.record(lambda _: None)], None)) for each in self.writes)
        return [each for each, verdict in verdicts if verdict and verdict[0][1].state != "refused"]

    def summary(self) -> str:
        sent, lines = self.sent(), []
        for write, record, step in sent[:_MOST_TOLD]:
            status = write.record(lambda _: None).status
            answer = f"answered with HTTP {status}" if status else "with no answer seen"
            lines.append(record.secrets.mask(f"  {step}: {write.request.method} {write.request.address}, {answer}"))
        return "\n".join(lines + [f"  and {len(sent) - _MOST_TOLD} more"] * (len(sent) > _MOST_TOLD))


class CallHistory:
    def __init__(self, sent: SentWrites) -> None:
        self._sent = sent
        self._running: PastCall | None = None
        self._unseen: PastCall | None = None
        """The latest call that sent something, if its reply may have been lost."""
        self._untold: list[PastCall] = []

    def on_arrival(self) -> None:
        if self._running:
            self._running.is_abandoned = True

    def repeated_by(self, call: PastCall) -> PastCall | None:
        earlier = self._unseen
        if earlier is None or (earlier.name, earlier.arguments) != (call.name, call.arguments):
            return None
        self._untold = [each for each in self._untold if each is not earlier]
        return earlier

    def begin(self, call: PastCall, *, again: bool) -> None:
        self._running = call
        earlier = self._unseen.sent() if self._unseen and not again else []
        self._sent.unreported = {each.write.request.identity for each in earlier}

    def end(self, call: PastCall) -> None:
        self._running, call.writes = None, list(self._sent.log)
        self._sent.log.clear()
        if call.sent():
            may_be_lost = call.is_abandoned or time.monotonic() - call.began > _QUICK_SECONDS
            self._unseen = call if may_be_lost else None
            self._untold += [call] * may_be_lost

    def on_delivered(self) -> None:
        self._untold.clear()

    def notes_for(self, call: PastCall) -> str:
        """On earlier calls, each of which is told of once."""
        earlier = [each for each in self._untold if each is not call]
        self._untold = [each for each in self._untold if each is call]
        return "".join(
            f"\nnote: an earlier {each.name} call, whose reply you may have missed, sent:\n{each.summary()}"
            for each in earlier
        )
