"""A run's result as JUnit XML, which CI servers and monitors read."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from surefoot.cli.output.results import ending_lines
from surefoot.flows.early_results import invalid_result
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import RowResult, RunResult

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAGS = {"ok": None, "skipped": "skipped", "failed": "failure"}


@contextmanager
def junit_report(path: Path | None, file_name: str) -> Iterator[Callable[[str, RunResult], RunResult]]:
    """Gives a function that takes the flow's name and the result. A flow that is wrong is reported too."""
    began = time.monotonic()

    def recorded(name: str, result: RunResult) -> RunResult:
        if path:
            _write(path, _as_xml(name, result, time.monotonic() - began))
        return result

    if path:
        # If the process is killed, an earlier report must not pass for this run's.
        _write(path, b"")
    try:
        yield recorded
    except Invalid as error:
        recorded(file_name, invalid_result(error))
        raise


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Invalid(f"{path} cannot be written: {error.strerror}") from None


def _as_xml(name: str, result: RunResult, seconds: float) -> bytes:
    """One test case for the run, and one for each row of a batch."""
    suite = Element("testsuite", name=_text(name), time=f"{seconds:.3f}")
    _add_case(suite, name, name, result).set("time", f"{seconds:.3f}")
    for row in result.rows or ():
        _add_case(suite, name, f"row {row.row}", row)
    tags = Counter(each.tag for each in suite.iter())
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(total, str(tags[tag]))
    (report := Element("testsuites")).append(suite)
    indent(report)
    return bytes(tostring(report, encoding="utf-8", xml_declaration=True))


def _add_case(suite: Element, flow: str, name: str, result: RunResult | RowResult) -> Element:
    case, error = SubElement(suite, "testcase", classname=_text(flow), name=_text(name)), result.error
    if tag := _TAGS.get(result.status, "error"):
        problem = SubElement(case, tag, message=_text(error.message if error else "; ".join(result.notes)))
        if error and result.status != "skipped":
            problem.set("type", error.reason if tag == "failure" else result.status)
            problem.text = _text("\n".join(ending_lines(result.status, error)))
    if result.run:
        SubElement(case, "system-out").text = f"surefoot show {result.run}"
    return case


def _text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
