"""Whether a request changes something on a server: by the request itself, and then by the step that caused it."""

import re
from collections.abc import Sequence
from typing import Literal
from urllib.parse import unquote

from surefoot.network.outgoing import OutgoingRequest
from surefoot.text.destructive import grave_word, is_command, is_reading, writing_word
from surefoot.text.normalize import quoted
from surefoot.text.words import any_of, word_pattern
from surefoot.vocabulary.writes import Classification, Trigger

_READS, _READ_NOUNS, _WRITES, _GRAVE, _COUNTS, _NEXT = (
    re.compile(any_of(name))
    for name in (
        *("reading_operations", "reading_nouns", "writing_operations", "grave_operations", "counter_operations"),
        "next",
    )
)
_LOADS_FORM, _TWO_WAY = word_pattern("form_operations"), word_pattern("two_way_operations")
_PAGE_NAMES = word_pattern("page_operations")
_OF_A_RECORD = re.compile(r"/\d+/[^/]+/?$")
_OPENS_FORM = word_pattern("form_openers")
_WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
_PAIRS = re.compile(r"\b(log|sign|look|on|auto) (in|on|out|off|up|change|complete)\b")
Party = Literal["own", "other", "opaque"]
"""Whose server it goes to. The page cannot read the answer of an opaque request to another site."""


def classify(
    request: OutgoingRequest, trigger: Trigger | None, party: Party, reads: Sequence[str] = ()
) -> Classification:
    """`trigger` is None for what the page sends by its own clock, or as it loads."""
    if request.method in ("HEAD", "OPTIONS"):
        return Classification("read", f"it is a {request.method}")
    if named := next((each for each in reads if each in unquote(request.url) or each in request.operations), None):
        return Classification("read", f"{quoted(named)} is listed under reads")
    if party == "opaque" and trigger and trigger.is_declared:
        return Classification("unsure", "the step is marked irreversible", is_aside=True)
    if party == "opaque":
        return Classification("beacon", "it goes to another site, and its answer cannot be read")
    if request.method == "GET":
        return _of_get(request, trigger, party)
    says, operation = _what_it_says(request)
    if request.method != "POST":
        return Classification("write", f"it is a {request.method}")
    if says == "read" and trigger and trigger.is_declared:
        return Classification("unsure", "the step is marked irreversible", is_aside=True)
    why = why_it_writes(trigger)
    if says == "read":
        # A token or an authorisation can be what is created, and "read" a state.
        if why and _TWO_WAY.search(_spaced(operation)):
            return Classification("unsure", why, is_aside=True)
        return Classification("read", f"its address says {quoted(operation)}")
    if party == "other" or says == "count":
        aside = "it goes to another site" if party == "other" else f"its address says {quoted(operation)}"
        if why or says == "write":
            return Classification("unsure", why or f"its address says {quoted(operation)}", is_aside=True)
        return Classification("beacon", aside)
    if trigger and not why and trigger.use == "login":
        return Classification("read", "it is a login")
    if says == "write":
        # A form that is drawn anew is posted to the address that would save it.
        is_postback = trigger is not None and trigger.has_save_button and not why and len(request.fields) > 3
        if not (is_postback or (trigger is not None and trigger.mode == "looks")):
            return Classification("write", f"its address says {quoted(operation)}")
    if why:
        return Classification("unsure" if says == "list" else "write", why, is_aside=says == "list")
    if reason := _why_it_reads(trigger) or (says == "list" and f"its address says {quoted(operation)}"):
        return Classification("read", reason)
    return Classification("unsure", "it is posted, and nothing says that it only reads")


def is_counter(request: OutgoingRequest) -> bool:
    return _what_it_says(request)[0] == "count"


def why_it_writes(trigger: Trigger | None) -> str | None:
    """What the step alone says, before any request."""
    if trigger is None:
        return None
    if trigger.is_declared or trigger.accepts_dialog:
        return "the step is marked irreversible" if trigger.is_declared else "the step accepts a dialog"
    if trigger.mode not in ("presses", "sets") or trigger.kind == "opener":
        return None
    # A link, an option or a line of text may be the title of anything, such as a mail about a refund.
    said = [words for words in trigger.words if trigger.kind == "button" or is_command(words)]
    word = next(filter(None, map(writing_word, said)), None)
    if word is None or (trigger.use and not grave_word(word) and not (trigger.use == "search" and _only_saves(word))):
        return None
    return f"its control says {quoted(word)}"


def _only_saves(word: str) -> bool:
    """Unlike "Submit", which a search's own button may say."""
    return not is_command(word)


def _why_it_reads(trigger: Trigger | None) -> str | None:
    if trigger is None or trigger.mode in ("loads", "looks"):
        return "no input caused it"
    if trigger.use:
        return f"its form is for {trigger.use}"
    if trigger.mode == "sets":
        return "a button sends its form, so it only redraws that" if trigger.has_save_button else None
    turns_page = not trigger.follows_entries and any(_NEXT.fullmatch(words.lower()) for words in trigger.words)
    if turns_page or any(map(is_reading, trigger.words)):
        return f"its control says {quoted(trigger.words[0])}"
    return "its control only opens something" if trigger.kind in ("link", "opener") else None


def _of_get(request: OutgoingRequest, trigger: Trigger | None, party: Party) -> Classification:
    if trigger and trigger.mode != "looks" and (party == "own" or trigger.is_declared):
        grave = next((each for each in request.operations if _GRAVE.fullmatch(each.lower())), None)
        # A path such as /pay/7 is where the paying is done, unlike ?action=pay.
        if grave and not (request.is_navigation and _PAGE_NAMES.fullmatch(grave) and f"/{grave}" in request.address):
            return Classification("unsure", f"its address says {quoted(grave)}")
        says, operation = _what_it_says(request)
        # "Edit" and "add" are also the names of their forms, but no switch opens a form.
        is_call = not request.is_navigation and trigger.mode in ("presses", "sets")
        if is_call and says == "write" and (trigger.kind == "toggle" or not _LOADS_FORM.search(_spaced(operation))):
            return Classification("unsure", f"its address says {quoted(operation)}")
        # A link in a menu, such as "Refunds" or "Transfer", leads to a page of that name.
        is_way_around = trigger.kind == "link" and not trigger.in_record
        # "Create" or "Import" opens a form, unless one has just been filled.
        is_way_around |= any(map(_OPENS_FORM.search, trigger.words)) and not (
            trigger.follows_entries or trigger.submits
        )
        if (why := why_it_writes(trigger)) and (trigger.is_declared or not is_way_around) and says in ("write", ""):
            return Classification("unsure", why, is_aside=says != "write")
    return Classification("read", "it is a GET")


def _what_it_says(request: OutgoingRequest) -> tuple[Literal["read", "list", "write", "count", ""], str]:
    """By the first verb in the names of its operation, so that getOrderUpdates reads and saveSearch writes."""
    for operation in request.operations:
        words = _PAIRS.sub(r"\1\2", _spaced(operation)).split()
        if len(words) == 1 and _COUNTS.fullmatch(words[0]) and not _OF_A_RECORD.search(request.address):
            return "count", operation
        verbs = [word for word in words if _READS.fullmatch(word) or _WRITES.fullmatch(word)]
        # As in markRead and tokenCreate, where the reading word is the object.
        if verbs and (verbs[0] == words[0] or not any(map(_WRITES.fullmatch, verbs))) and words[0] != "mark":
            is_write = _WRITES.fullmatch(verbs[0]) or (verbs[-1] == words[-1] and _WRITES.fullmatch(verbs[-1]))
            return "write" if is_write else "read", operation
        if verbs:
            return "write", operation
        if any(map(_READ_NOUNS.fullmatch, words)):
            return "list", operation
    return "", ""


def _spaced(operation: str) -> str:
    return " ".join(_WORD.findall(operation)).lower()
