"""Whether a downloaded file is in truth a sign-in page or an error."""

import html
import json
import re

from surefoot.text.encoding import decode
from surefoot.text.outcome_words import says_failure
from surefoot.text.words import any_of
from surefoot.vocabulary.targets import quoted

JUDGED_BYTES = 200_000
_LONGEST_MESSAGE = 300
# Sites really do export HTML under these names.
_SHEETS, _LETTERS = {".xls", ".xlsx"}, {".doc"}
_TEXT_DATA = {".csv", ".tsv", ".json", ".xml"}
_BINARY = {
    *_SHEETS,
    *_LETTERS,
    *[".docx", ".pptx", ".ods", ".ofd", ".pdf", ".zip", ".gz", ".7z", ".rar", ".png", ".jpg", ".jpeg"],
}
_HTML = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(?:!doctype html|(?:html|head|body|title|script|meta|h1|form)\b)", re.I)
_PASSWORD = re.compile(r"<input\b[^<>]*\btype=[\"']?password", re.I)
_TITLE = re.compile(r"<(?:title|h1|message)\b[^<>]*>([^<]*)", re.I)
_ERROR_TITLE = re.compile(
    r"(?:http |error )?[45]\d\d(?:$| ?[-:–] | (?:bad|not found|internal|forbidden|unauth|service|gateway))"
    rf"|{any_of('error_page')}(?:$| ?[-|:–·])",
    re.I,
)
_XML_ERROR = re.compile(r"\s*(?:<\?[^>]*>\s*)?<Error>")
_SCRIPT = re.compile(r"<script\b.*?</script>|<title\b.*?</title>", re.I | re.S)
_LOGIN_ADDRESS = re.compile(rf"[=(] ?[\"'][^\"'\s]*[/=]{any_of('login_operations')}(?![a-z])[^\"'\s]*[\"']", re.I)


def asks_for_login(answer: str) -> bool:
    """Whether it is a whole page that is a login form, or only a script that goes to one."""
    if not _HTML.match(answer):
        return False
    if not re.sub(r"<[^<>]*>", "", _SCRIPT.sub("", answer)).strip():
        return bool(_LOGIN_ADDRESS.search(answer))
    fields = re.findall(r"<(?:input|select|textarea)\b(?![^<>]*type=[\"']?(?:hidden|submit|checkbox))", answer, re.I)
    return "<html" in answer.lower() and len(_PASSWORD.findall(answer)) == 1 and len(fields) <= 3


def why_no_file(suffix: str, start: bytes) -> str | None:
    """By the end of its name and its first `JUDGED_BYTES`."""
    suffix = suffix.lower()
    if not start:
        return "it is empty" if suffix in _BINARY else None
    if b"\0" in start[:1000] or start.startswith(b"%PDF"):
        return None
    is_short = len(start) <= _LONGEST_MESSAGE
    if not (is_short or start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in b"<{"):
        return None
    text = decode(start, "replace").strip()
    if _HTML.match(text) or _XML_ERROR.match(text):
        return _why_page(suffix, text)
    is_table = suffix in (".csv", ".tsv")
    is_message = suffix in _BINARY | {".csv", ".tsv"} and _is_json_object(text)
    if is_short and "\n" not in text and (suffix in _BINARY or (is_table and not re.search("[,;\t]", text))):
        is_message |= says_failure(text) or bool(_ERROR_TITLE.match(text))
    return f"it holds the message {quoted(text[:_LONGEST_MESSAGE])}" if is_message else None


def _why_page(suffix: str, markup: str) -> str | None:
    titles = [" ".join(html.unescape(title).split()) for title in _TITLE.findall(markup)[:2]]
    called = f", {quoted(titles[0])}" if titles else ""
    if _PASSWORD.search(markup):
        return f"it is a sign-in page{called}"
    if any(map(_ERROR_TITLE.match, titles)) or _XML_ERROR.match(markup):
        return f"it is a sign-in or error page{called}"
    is_export = suffix in _LETTERS or (suffix in _SHEETS and "<table" in markup.lower())
    return f"it is a web page{called}" if suffix in _BINARY | _TEXT_DATA and not is_export else None


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False
