"""A flow file's text, in whatever encoding it was saved, and errors that point into it."""

import re
from dataclasses import dataclass
from pathlib import Path

from surefoot.text.encoding import decode, line_of
from surefoot.text.messages import Translatable
from surefoot.vocabulary.base import did_you_mean
from surefoot.vocabulary.errors import Invalid

MAX_BYTES = 1_000_000

UNQUOTED_TEMPLATE = 'a value that starts with {{ needs quotes, as in value: "{{ name }}"'
# Typos that YAML reports as something else, or on the line after.
_TYPOS = (
    (r"^```", "it is a Markdown fence; remove the lines with ```"),
    (r"^[ -]*\t|^[ -]*\w+:\t", "it has a tab, and YAML is laid out with spaces"),
    (r"^[ -]*(\w+:)?[\u00a0\u3000]", "it has a non-breaking or full-width space; use ordinary spaces"),
    (r"(^[ -]*|[{,] *)[a-z_]+ *：|^ +\w+：", 'it has a full-width colon (：); use ":" and a space'),
    (r"[{\[].*， *[a-z_]+[:：]", 'it has a full-width comma (，); use ","'),
    (r"^[ -]*[a-z_]+:[^\s/]", "it needs a space after the colon"),
    (r"^ *-[a-z]", "it needs a space after the dash"),
    (r"^[^\"']*[:\[,-] +\{[{%]", UNQUOTED_TEMPLATE),
    (r"^[ -]*\w+: +[^\s\"'{\[&][^#]*:( |$)", 'a value with ": " in it needs quotes'),
)


class FlowError(Invalid):
    def __init__(self, file: str, line: int | None, problem: str) -> None:
        place = f"{file}:{line}" if line else file
        is_translatable = isinstance(problem, Translatable)
        super().__init__(
            Translatable("{place}: {problem}", place=place, problem=problem)
            if is_translatable
            else f"{place}: {problem}"
        )
        self.file, self.line, self.problem = file, line, problem


@dataclass(frozen=True)
class Source:
    file: str
    text: str

    def typo(self, *lines: int) -> FlowError | None:
        """The first of these lines that has a well-known typo."""
        written = dict(enumerate(self.text.split("\n"), 1))
        for line in lines:
            for pattern, problem in _TYPOS:
                if re.search(pattern, written.get(line, "")[:500]):
                    return FlowError(self.file, line, problem)
        return None


def read_source(path: Path) -> Source:
    file = str(path)
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        neighbours = (other.name for other in path.parent.glob("*.y*ml"))
        raise FlowError(file, None, f"there is no such file{did_you_mean(path.name, neighbours)}") from None
    except OSError as error:
        raise FlowError(file, None, f"it cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise FlowError(file, None, f"a flow may have at most {MAX_BYTES:,} bytes")
    # Joined files leave extra byte order marks, and DOS tools a Ctrl-Z.
    text = _decode(file, data).lstrip("\ufeff").rstrip("\x1a")
    return Source(file, re.sub(r"\r+\n|\r", "\n", text))


def _decode(file: str, data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        raise FlowError(file, line_of(error), "this is not UTF-8, UTF-16 or GBK text; save it as UTF-8") from None
