"""What a saved step expects: something that it really changed, without the data, ids and times of that one run."""

import re
from typing import Any
from urllib.parse import urlsplit

from surefoot.authoring.flow_data import has_key, literal
from surefoot.authoring.parameterize import Parameterizer
from surefoot.session.trail import TrailEntry
from surefoot.text.outcome_words import rules_out_success
from surefoot.text.page_text import PageText
from surefoot.vocabulary.conditions import Condition

_DONE = (
    "success(?:ful(?:ly)?)?|saved|sent|created|updated|deleted|removed|added|submitted|placed|received|confirmed|"
    "completed?|changed|moved|uploaded|published|approved|cancell?ed|paid|thanks?"
)
_SAYS_DONE = re.compile(
    rf"(?:^[A-Z][a-z]+ )?(?:\b[a-z]+ ){{0,3}}\b(?i:{_DONE})\b(?: [a-z]+\b(?![-@.]\w)){{0,3}}"
    r"|成功[\u4e00-\u9fff]{2}|[\u4e00-\u9fff]{0,2}成功|已[\u4e00-\u9fff]{2}|[\u4e00-\u9fff]{2}完成"
)
_SURELY_DONE = re.compile(r"(?i)success|thank|\b(?:has|have) been\b|\bwas\b|成功")
_NOT_YET = re.compile(r"(?i)\b(?:will|sure)\b")
_LOOSE_END = re.compile(r"(?: (?:to|for|on|at|by|in|of|from|with|as|and|the|an?|about|your?))+$")
# Anything in quotes, and any word with a digit, an @ or a slash in it.
_DATA = re.compile(r"[\"“「『《‘][^\"”」』》’]*[\"”」』》’]|[!-~¥€£]*[\d@/][!-~]*")
_TIMES = re.compile(
    r"(?i)\b(?:today|yesterday|tomorrow|ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|"
    r"june|july|august|september|october|november|december|morning|afternoon|evening)\b|[今昨明]天|星期.|[上下]午|晚上"
)


class ExpectationBuilder:
    def __init__(self, parameters: Parameterizer) -> None:
        self.follows_inputs = False
        """Whether an input has been used, after which a heading may be a record's name."""
        self._parameters = parameters

    def of_step(self, each: TrailEntry, stated: Condition | None, *, is_irreversible: bool) -> dict[str, Any]:
        """`stated` is a condition that was seen to hold. Empty if the step changed nothing that would recur."""
        own = self.general(stated, each) if stated else {}
        if own and not is_irreversible:
            return own
        if message := self.message(each, stated):
            # What the site says is better evidence than a guess, unless the guess is about this run's values.
            about_inputs = {key: value for key, value in own.items() if "{{" in str(value) and key != "text"}
            return {"text": [literal(text) for text in message], **about_inputs}
        about_step = self._heading(each, is_about_step=True) or self._new_address(each)
        # A heading says where a step led, and nothing of what it changed.
        any_heading = (
            {}
            if self.follows_inputs or is_irreversible or each.has_written
            else self._heading(each, is_about_step=False)
        )
        return own or about_step or any_heading or self._answer(each)

    def general(self, condition: Condition, each: TrailEntry) -> dict[str, Any]:
        """The parts of a condition that held, and can hold for other values too."""
        general: dict[str, Any] = {}
        must_be_new = getattr(each.step, "irreversible", False)
        new = [text for text in condition.text if not PageText(each.before.text).has_text(text)]
        texts = [self._general_text(text, each.before.text if must_be_new else "") for text in new]
        # What confirms a step in doubt was chosen afterwards, and may have been there all along.
        was_there = each.before.text.casefold() if each.result.status == "unknown" else ""
        general["text"] = [text for text in texts if text and text.casefold() not in was_there]
        general["no_text"] = [self._parameters.text(text) for text in condition.no_text]
        for key, part in (("url", condition.url), ("response", condition.response)):
            piece = self._lasting_part(part or "")
            if len(piece) > 1 and not (must_be_new and key == "url" and piece in each.url):
                general[key] = literal(piece)
        if "response" in general:
            general["status"] = condition.status
        target = condition.target.written() if condition.target else None
        if target and not has_key(target, "ref") and (condition.value is None or self._is_lasting(condition.value)):
            general |= {"target": self._parameters.target(target), "state": condition.state}
            general["value"] = condition.value and self._parameters.text(condition.value)
        held = [one for one in condition.any if _was_seen(one, each)] or list(condition.any)
        alternatives = [one for one in (self.general(one, each) for one in held) if one]
        general = {key: value for key, value in general.items() if value}
        if len(alternatives) == 1 and not general:
            return alternatives[0]
        return general | ({"any": alternatives} if alternatives else {})

    def _is_lasting(self, text: str) -> bool:
        rest = self._parameters.without_values(text)
        return not (re.search(r"\d", rest) or _TIMES.search(rest))

    def _pieces(self, text: str) -> list[str]:
        rest = _TIMES.sub("\n", _DATA.sub("\n", self._parameters.without_values(text)))
        pieces = (piece.strip(" .,:;!#()-–—，。：；！（）") for piece in rest.split("\n"))
        return [piece for piece in pieces if len(piece) > (2 if piece.isascii() else 1)]

    def _general_text(self, text: str, before: str) -> str | None:
        if self._is_lasting(text):
            return self._parameters.text(text)
        pieces = [piece for piece in self._pieces(text) if piece.casefold() not in before.casefold()]
        return literal(max(pieces, key=len)) if pieces else None

    def message(self, each: TrailEntry, stated: Condition | None = None) -> list[str]:
        """The words with which the page said that the step worked."""
        before = each.before.text.casefold()
        lines = [dialog.message for dialog in each.result.dialogs if dialog.kind == "alert"] + each.after.alerts
        prose = [line for line in each.after.prose if len(line) < 200]
        # On a page that only loaded, such a word is part of its content.
        if each.has_written or each.seen.has_posted_page or getattr(each.step, "irreversible", False):
            guesses = [text.casefold() for one in (stated, *stated.any) for text in one.text] if stated else []
            lines += [line for line in prose if any(guess in line.casefold() for guess in guesses)]
            lines += [line for line in prose if _SURELY_DONE.search(line)]
            lines += [line for line in prose if len(line) < 60 and line[-1] in ".!。！"] if not guesses else []
        for line in lines:
            if line.casefold() in before or rules_out_success(line) or _NOT_YET.search(line):
                continue
            pieces = self._pieces(line)
            for found in filter(None, map(_SAYS_DONE.search, pieces)):
                words = _LOOSE_END.sub("", found[0])
                if words.casefold() not in before:
                    # One word is little evidence, so "Issue #12 created" keeps both of its own.
                    is_slight = words.isascii() and " " not in words and words not in pieces[0]
                    return [pieces[0], words] if is_slight and line.startswith(pieces[0]) else [words]
        return []

    def _heading(self, each: TrailEntry, *, is_about_step: bool) -> dict[str, Any]:
        names = " ".join(
            one.name for one in each.resolved_targets.values() if not self._parameters.knows(one.name)
        ).casefold()
        stems = re.findall(r"[a-z]{4}(?=[a-z]*\b)|[\u4e00-\u9fff]{2}", self._parameters.without_values(names))
        for heading in each.after.headings:
            is_own = self._pieces(heading) == [heading] and len(heading) <= 60
            suits = not is_about_step or any(stem in heading.casefold() for stem in stems)
            if is_own and suits and heading.casefold() not in each.before.text.casefold():
                return {"text": [literal(heading)]}
        return {}

    def _answer(self, each: TrailEntry) -> dict[str, Any]:
        """With no words to go by, at least the one request that the step posted must be accepted."""
        posted = [call for call in each.result.calls if call.method != "GET"]
        status = posted[0].status or 0 if len(posted) == 1 else 0
        # A form that is refused comes back as a page; one that is accepted redirects.
        is_redirected = status in (302, 303) and each.seen.was_redirected
        if not (200 <= status < 300 or is_redirected):
            return {}
        address = urlsplit(posted[0].url)._replace(scheme="", netloc="").geturl()
        piece = self._lasting_part(address)
        return {"response": literal(piece)} | ({"status": status} if is_redirected else {}) if len(piece) > 3 else {}

    def _lasting_part(self, address: str) -> str:
        return max(re.split(r"\n|[^/?&=]*[\d%][^/?&=]*", self._parameters.without_values(address)), key=len)

    def _new_address(self, each: TrailEntry) -> dict[str, Any]:
        *leading, last = urlsplit(each.result.url).path.rstrip("/").split("/")
        is_no_slug = not self.follows_inputs or (leading and leading[-1].isdigit())
        is_word = re.fullmatch(r"[a-z_]{3,}", last) and not self._parameters.knows(last)
        return {"url": f"/{last}"} if is_word and is_no_slug and f"/{last}" not in each.url else {}


def tells_nothing(condition: Condition, action: TrailEntry | None) -> bool:
    """For an `expect` step after this action: text that was there before it, or that depends on a loop's items."""
    if action is None or list(condition.written()) != ["text"]:
        return False
    if "for_each" in action.stated and action.replaces and not action.inner:
        # Its items were done one by one, so the page is not one that the loop ends on.
        return True
    if action.inner and action.has_written:
        first = next((each.before.text for each in action.inner if each.before.text), "")
        said = [each.after.text for each in action.inner if each.has_written][-1]
        return all(PageText(said).has_text(text) or PageText(first).has_text(text) for text in condition.text)
    return all(map(PageText(action.before.text).has_text, condition.text))


def _was_seen(condition: Condition, each: TrailEntry) -> bool:
    after = each.after.text.casefold()
    return (
        bool(condition.text or condition.no_text or condition.url)
        and all(text.casefold() in after for text in condition.text)
        and not any(text.casefold() in after for text in condition.no_text)
        and (condition.url or "") in each.result.url
    )
