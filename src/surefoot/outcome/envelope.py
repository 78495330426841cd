"""A failure that a server reports inside its answer."""

import contextlib
import json
import re
from typing import Any

from surefoot.text.outcome_words import says_failure, says_plain_failure, says_success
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
    return _common_failure(parsed) or _wrapped_failure(parsed)


def _wrapped_failure(answer: dict[str, Any]) -> str | None:
    """ASP.NET puts its answer under `d`, and a GraphQL mutation lists its errors in its own result."""
    if answer.keys() == {"d"}:
        return failure_in(_text(answer["d"]))
    data = answer.get("data") if answer.keys() <= {"data", "extensions"} else None
    for result in data.values() if isinstance(data, dict) else ():
        if not isinstance(result, dict):
            continue
        has_nothing_else = not any(it for key, it in result.items() if key not in ("errors", "__typename"))
        if errors := result.get("userErrors") or (has_nothing_else and result.get("errors")):
            return _words(errors)
    return None


def affirms(body: str) -> bool:
    """Whether an answer with no failure in it says by itself that the request worked."""
    keyed = _keyed(parsed) if isinstance(parsed := _parsed(body), dict) else {}
    codes = [_text(keyed[name]).lower() for name in _CODES if name in keyed]
    is_good = any(keyed.get(name) is True for name in _FLAGS) or any(code in _GOOD_CODES for code in codes)
    return is_good or "id" in keyed or says_success(_message(keyed))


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
    if not message:
        return f"the code is {code}" if re.fullmatch(r"[45]\d\d|-\d+", code) else None
    if says_success(message) or message.lower() in _GOOD_CODES:
        return None
    is_good = code.lower() in _GOOD_CODES or not code.strip("0")
    # Sites disagree on 1, and on what a code of letters means, so there the words decide.
    is_plain = code.lstrip("-").isdigit() and code != "1"
    if is_good:
        # Some sites use 0 for a failure, and then bring no data.
        return message if says_plain_failure(message) and not keyed.get("data") else None
    return message if is_plain or says_failure(message) else None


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
