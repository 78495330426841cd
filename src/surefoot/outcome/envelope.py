"""A failure that a server reports inside its answer."""

import contextlib
import json
from typing import Any

from surefoot.text.outcome_words import says_failure, says_success
from surefoot.vocabulary.writes import Envelope

_FLAGS = ("success", "ok", "succeeded", "issuccess", "succ")
_CODES = ("code", "errcode", "errno", "errorcode", "retcode", "ret", "resultcode", "returncode", "statuscode", "status")
_MESSAGES = ("message", "msg", "errmsg", "errormessage", "errormsg", "retmsg", "resultmsg", "detail", "reason", "info")
_GOOD_CODES = ("0", "200", "201", "202", "204", "20000", "ok", "success", "true")
_BAD_STATES = ("error", "fail", "failure")
_LONGEST = 300


def failure_in(body: str, envelope: Envelope | None = None) -> str | None:
    """The site's words, if the answer says that the request failed."""
    parsed = _parsed(body)
    if isinstance(parsed, list):
        # GraphQL and JSON-RPC answer a batch with a list of envelopes.
        batch = [
            each
            for each in parsed
            if isinstance(each, dict) and each.keys() <= {"data", "errors", "error", "id", "jsonrpc"}
        ]
        return next(filter(None, map(_common_failure, batch)), None)
    if not isinstance(parsed, dict):
        return None
    if envelope and (result := _at(parsed, envelope.field)) is not None:
        if _text(result).lower() in (each.lower() for each in envelope.ok):
            return None
        said = _at(parsed, envelope.message) if envelope.message else _message(_keyed(parsed))
        return _words(said) or f"{envelope.field} is {_text(result)}"
    return _common_failure(parsed)


def words_in(body: str) -> str:
    """What an answer with an error's status says for itself."""
    parsed = _parsed(body)
    if isinstance(parsed, dict):
        return _common_failure(parsed) or _message(_keyed(parsed)) or _words(parsed)
    return "" if body.lstrip().startswith("<") else " ".join(body.split())[:_LONGEST]


def _common_failure(answer: dict[str, Any]) -> str | None:
    keyed = _keyed(answer)
    message, errors = _message(keyed), keyed.get("errors") or keyed.get("error")
    # Some say "error": 0 or "none", and a record may have a count of errors.
    has_errors = errors is True or (
        isinstance(errors, str | list | dict) and _words(errors).lower() not in ("", "none", *_GOOD_CODES)
    )
    flag = next((keyed[name] for name in _FLAGS if isinstance(keyed.get(name), bool)), None)
    if flag is not None:
        return None if flag else message or (has_errors and _words(errors)) or "success is false"
    if has_errors:
        return message if errors is True and message else _words(errors)
    state = next(
        (_text(keyed[name]).lower() for name in ("status", "result") if isinstance(keyed.get(name), str | bool)), ""
    )
    # A record has an id, and its status and code are its own.
    if "id" in keyed:
        return None
    if state in _BAD_STATES or (state in ("failed", "false") and message):
        return message or f"the status is {state}"
    code = next((_text(keyed[name]) for name in _CODES if isinstance(keyed.get(name), int | str)), "0")
    if not message or says_success(message) or message.lower() in _GOOD_CODES:
        return None
    is_good = code.lower() in _GOOD_CODES or not code.strip("0")
    # Sites disagree on 1, and on what a code of letters means, so there the words decide.
    is_plain = code.lstrip("-").isdigit() and code != "1"
    return message if not is_good and (is_plain or says_failure(message)) else None


def _parsed(body: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(body)
    return None


def _keyed(answer: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", ""): value for key, value in answer.items()}


def _message(keyed: dict[str, Any]) -> str:
    return next(filter(None, (_words(keyed.get(name)) for name in _MESSAGES if isinstance(keyed.get(name), str))), "")


def _at(answer: Any, path: str) -> object:
    for key in path.split("."):
        answer = answer.get(key) if isinstance(answer, dict) else None
    return answer


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _words(value: object) -> str:
    """Of a text, or of errors that are listed or filed under their fields."""
    if isinstance(value, dict):
        parts = (
            [_message(_keyed(value))]
            if _message(_keyed(value))
            else [f"{key}: {_words(each)}" for key, each in value.items() if each]
        )
    elif isinstance(value, list):
        parts = [_words(each) for each in value]
    else:
        parts = ["" if value is None else " ".join(_text(value).split())]
    return "; ".join(filter(None, parts))[:_LONGEST]
