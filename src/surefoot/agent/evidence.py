"""What counts as evidence that a task is done, and as grounds for its answer."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from surefoot.agent.task import Task
from surefoot.agent.view_controls import shown_in
from surefoot.models.grounding import has_judgement, require_on_page
from surefoot.policy.approval import NotApproved
from surefoot.policy.repeats import SentAlready
from surefoot.session.between_steps import first_holding
from surefoot.session.executor import Executor
from surefoot.session.trail import TrailEntry
from surefoot.text.page_text import PageText
from surefoot.vocabulary import steps
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Unmet
from surefoot.vocabulary.results import View
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.view_lines import ViewData, ViewLine

_WORD = re.compile(r"[^\W_\u2e80-\u9fff]+|[\u3040-\u9fff]")


async def holds(executor: Executor, condition: Condition) -> bool:
    """One look, which is no step. Raises `Refusal` if the page is dead."""
    return await first_holding(executor, [condition], afresh=True) is not None


@dataclass(frozen=True)
class Answer:
    value: Any
    by_model: bool
    sources: tuple[str, ...]


class PagesRead:
    """All that a task has read. Its checks raise `ValueError`, with a message for the model."""

    def __init__(self, start: View, first_step: int) -> None:
        self.first_step = first_step
        """Where the model's steps begin in the trail."""
        self._start = start
        self._pages: dict[str, dict[str, ViewData]] = {}
        self._from_tools: list[ViewData] = []
        self.add(start.url, start.data)

    def add(self, url: str | None, data: object) -> None:
        """With no address, it is what a tool gave."""
        read = data if isinstance(data, ViewData) else ViewData(tuple(map(ViewLine.of, _texts(data))))
        if url is None:
            self._from_tools.append(read)
        else:
            self._pages.setdefault(url, {})[read.text] = read

    def answer(self, task: Task, claim: dict[str, Any], trail: list[TrailEntry], here: str) -> Answer:
        value, schema = claim["answer"], task.shape.schema if task.shape else {}
        if task.shape:
            value = task.shape.check(value)
        elif not value.strip():
            raise ValueError("the answer is empty")
        if sources := claim.get("sources"):
            return Answer(value, True, tuple(dict.fromkeys(self._page_at(source, here) for source in sources)))
        # What the model typed into a field is not what the page says.
        typed = {quoted(value) for each in trail if isinstance(each.step, steps.Fill) for value in each.step.value}
        read = [*(each for page in self._pages.values() for each in page.values()), *self._from_tools]
        text = "\n".join(each.without_refs(nor_values=typed) for each in read)
        try:
            require_on_page(claim["answer"], schema, text)
        except ValueError as error:
            or_cite = ', or add "sources" if it is in your own words' if task.may_summarise else ""
            raise ValueError(f"the answer is {error}; copy it exactly{or_cite}") from None
        is_judged = has_judgement(claim["answer"], schema)
        return Answer(value, is_judged, (here,) if is_judged else ())

    def require_new_evidence(self, evidence: Condition, trail: list[TrailEntry], now: View) -> None:
        """Evidence of an action must be something that was not so when the task began."""
        start, path = self._start, urlsplit(now.url).path
        views = (each for url, page in self._pages.items() if urlsplit(url).path == path for each in page.values())
        same_page = "\n".join(each.without_refs() for each in views)
        same_page += "".join(each.before.text for each in trail if urlsplit(each.url).path == path)
        is_new = (
            any(not _might_say(start.data.without_refs(), text) for text in evidence.text)
            or any(PageText(same_page).has_text(text) for text in evidence.no_text)
            or (evidence.url and unquote(evidence.url) not in unquote(start.url))
            or self._has_changed(evidence, now)
        )
        if not is_new:
            raise ValueError(
                "that was already so before your steps, so it shows nothing; give text that they brought about, "
                "text that they removed from this page, a new address, or a ref with its new state or value"
            )

    def _has_changed(self, evidence: Condition, now: View) -> bool:
        ref = evidence.target.ref if evidence.target else None
        if ref is None or (evidence.state in (None, "visible", "hidden", "focused") and evidence.value is None):
            return False
        return shown_in(self._start).get(ref) != shown_in(now).get(ref)

    def _page_at(self, source: str, here: str) -> str:
        known = {unquote(urldefrag(url).url): url for url in self._pages} | {unquote(url): url for url in self._pages}
        if url := known.get(unquote(urljoin(here, source))):
            return url
        raise ValueError(
            f"{quoted(source)[:200]} is not a page that was read; those are {', '.join(self._pages)[:900]}"
        )


def require_action(trail: list[TrailEntry], *, is_needed: bool) -> None:
    """Raises `ValueError` unless the steps that were meant to do the task went through."""
    loops = [each for each in trail if "for_each" in each.stated and (each.has_written or not each.result.error)]
    if loops and loops[-1].result.error:
        raise ValueError(f"{loops[-1].result.step} stopped before the end of its list; finish it with another for_each")
    actions = [each for each in trail if isinstance(each.step, steps.Action) and not each.step.only_moves]
    actions = [each for each in actions if each.refused_as is not SentAlready]
    if is_needed and not actions:
        raise ValueError("no step has done anything yet")
    sends = [each for each in actions if is_send(each)]
    for last in (*sends[-1:], *(actions[-1:] if is_needed else ())):
        if last.result.error and not (last.has_written and last.refused_as is Unmet):
            raise ValueError(f"{last.result.step} was refused, and nothing has been done in its place")


def is_send(entry: TrailEntry) -> bool:
    """Whether it wrote, or was held back for what it would send."""
    return getattr(entry.step, "irreversible", False) or entry.refused_as is NotApproved


def was_transient(evidence: Condition, trail: list[TrailEntry], now: View) -> bool:
    """Whether it is text that Surefoot saw the last action bring about, and that has gone since, as a toast does."""
    last = next((each for each in reversed(trail) if isinstance(each.step, steps.Action)), None)
    if last is None or last.result.error or list(evidence.written()) != ["text"]:
        return False
    expected = last.step.expect.text if last.step.expect else ()
    alerts = [dialog.message for dialog in last.result.dialogs if dialog.kind == "alert"]
    after = PageText("\n".join([last.after.text, *expected, *alerts, *last.result.messages]))
    still = PageText(now.data.without_refs())
    return all(
        after.has_text(text) and not _might_say(last.before.text, text) and not still.has_text(text)
        for text in evidence.text
    )


def _might_say(page: str, text: str) -> bool:
    """Looser than a condition's matching, so that old text does not pass for new in another spelling."""
    said, sought = (" ".join(_WORD.findall(unicodedata.normalize("NFKC", each).casefold())) for each in (page, text))
    return not sought or bool(re.search(rf"(?<!\bnot )(?<![不未] )(?<!\S){re.escape(sought)}(?!\S)", said))


def _texts(data: object) -> list[str]:
    if isinstance(data, dict):
        return [text for pair in data.items() for text in _texts(list(pair))]
    # With a bar, or two cells could be read as one number or one phrase.
    return [f"{text}|" for item in data for text in _texts(item)] if isinstance(data, list) else [str(data)]
