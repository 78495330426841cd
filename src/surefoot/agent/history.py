"""What a model is told of its earlier steps: bounded, and changed only at its end until it is summarised."""

from dataclasses import dataclass

from surefoot.agent.offers import Move
from surefoot.models.prompting import Data
from surefoot.vocabulary.results import StepResult
from surefoot.vocabulary.targets import quoted

_LONGEST_CHANGE, _LONGEST_OUTPUT, _LONGEST_LINE = 800, 6000, 240
_MOST_IN_FULL, _MOST_CHARACTERS, _MOST_LINES = 16, 14_000, 40
_MOST_REMARKS = 3


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most} more characters)"


def sent_and_said(result: StepResult) -> list[str]:
    """What the view does not show: the step's writes, and the messages that came and went."""
    sent = [each for each in result.writes if not each.is_stopped and each.method != "GET"][:_MOST_REMARKS]
    lines = [
        f"sent {each.method} {each.url}" + (f", answered with HTTP {each.status}" if each.status else "")
        for each in sent
    ]
    return lines + [f"the page briefly said {quoted(text[:_LONGEST_LINE])}" for text in result.messages[:_MOST_REMARKS]]


@dataclass(frozen=True)
class _Entry:
    line: str
    detail: str


class History:
    """Older steps are summarised by Surefoot, a line for each, since a model is not believed about what happened."""

    def __init__(self) -> None:
        self._recent: list[_Entry] = []
        self._lines: list[str] = []
        self._sent: list[str] = []
        self._forgotten = 0
        self._told = 0

    def add(self, move: Move, label: str, result: StepResult, *, was_sent: bool, advice: str = "") -> None:
        """`label` names the control, whose ref will mean nothing on a later page."""
        did = clipped(quoted(move), 600) + (f" ({label})" if label else "")
        outcome = f"refused ({result.error.reason}): {result.error.message}" if result.error else "ok"
        details = [f"{did}\n{clipped(outcome, _LONGEST_CHANGE)}"]
        if result.error and result.error.candidates:
            details.append(clipped(f"candidates: {'; '.join(result.error.candidates)}", _LONGEST_CHANGE))
        if result.output is not None:
            details.append(_output(result.output))
        details += [clipped(f"{each.kind} box: {quoted(each.message)}", _LONGEST_LINE) for each in result.dialogs[:3]]
        details += [clipped(line, _LONGEST_LINE) for line in sent_and_said(result)]
        details += [clipped(f"note: {note}", _LONGEST_CHANGE) for note in result.notes[:3]]
        details += [_change(result), advice]
        gave = "" if result.output is None else f", gave {quoted(str(result.output))[:80]}"
        line = f"{did[:_LONGEST_LINE]}: {outcome[:100]}{gave}"
        self._recent.append(_Entry(line, "\n".join(filter(None, details))))
        if was_sent:
            self._sent.append(line)

    def parts(self) -> list[str | Data]:
        """Call once in a turn."""
        if len(self._recent) > _MOST_IN_FULL or sum(len(entry.detail) for entry in self._recent) > _MOST_CHARACTERS:
            self._fold()
        self._told = len(self._recent)
        parts: list[str | Data] = []
        if self._lines:
            # What cannot be undone is never forgotten.
            kept = [line for line in self._sent if line not in (*self._lines, *(entry.line for entry in self._recent))]
            head = [
                f"({self._forgotten} steps are left out, but for those that were irreversible)",
                *kept[-_MOST_LINES:],
            ]
            parts += ["Your earlier steps, in short:", Data("\n".join((head if self._forgotten else []) + self._lines))]
        if self._recent:
            parts += ["Your latest steps, and what came of them:", *(Data(entry.detail) for entry in self._recent)]
        return parts

    def _fold(self) -> None:
        """All at once, so that the start of the prompt then stays the same for many turns."""
        self._lines += [entry.line for entry in self._recent[: self._told]]
        self._recent = self._recent[self._told :]
        self._forgotten += max(0, len(self._lines) - _MOST_LINES)
        self._lines = self._lines[-_MOST_LINES:]


def _change(result: StepResult) -> str:
    """A new page is shown whole further down the prompt."""
    url = result.view_data.new_url
    return clipped(f"now at {url}" if url else result.view, _LONGEST_CHANGE)


def _output(output: object) -> str:
    if isinstance(output, list):
        return f"{len(output)} rows:\n" + clipped("\n".join(map(quoted, output)), _LONGEST_OUTPUT)
    return "gave " + clipped(quoted(output if isinstance(output, dict | int | float) else str(output)), _LONGEST_OUTPUT)
