"""A notification address as an apprise service, and text with that address's credentials taken out."""

import logging
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from apprise import Apprise, AppriseAsset, PersistentStoreMode

from surefoot.vocabulary.errors import Invalid

_LOADING = threading.Lock()
_FORMS = (
    "write it like mailtos://USER:PASSWORD@HOST?to=ADDRESS, jsons://HOST/PATH or wecombot://KEY, "
    "and percent-encode any of @ : / ? # & % in a password"
)


def service_at(url: str) -> Any:
    asset = AppriseAsset(
        app_id="Surefoot",
        app_desc="Surefoot",
        # Services would fetch these icons from apprise's site.
        image_url_mask="",
        image_url_logo="",
        storage_mode=PersistentStoreMode.MEMORY,
        interpret_emojis=False,
        pgp_autogen=False,
        pem_autogen=False,
        # A redirected POST turns into a GET, whose 200 would pass for delivery.
        http_redirects=False,
    )
    with _quietly() as complaints:
        try:
            service: Any = Apprise.instantiate(url, asset=asset)
        except (ValueError, TypeError, LookupError):
            service = None
    if service is None:
        if re.match("https?://", url, re.IGNORECASE):
            raise Invalid("the notification address is a web address; for a webhook, start it with jsons:// or json://")
        raise Invalid(f"the notification address names no known service, or lacks a part that it needs; {_FORMS}")
    if service.retry or service.optional:
        problem = "retry= could deliver twice, and optional= would hide a failure"
        raise Invalid(f"remove retry= and optional= from the notification address: {problem}")
    # apprise drops a recipient that it cannot read, and sends to the rest.
    if any(re.match("dropp|ignor|skip", complaint, re.IGNORECASE) for complaint in complaints):
        raise Invalid("a recipient or an option in the notification address cannot be read; check each one")
    if counts_bytes(service) and service.overflow_mode != "upstream":
        # apprise splits by characters, and writes DingTalk's as JSON escapes, two for an emoji.
        service.body_maxlen //= 12 if service.service_name == "DingTalk" else 4
    if _is_mail(service):
        _check_recipients(service, url)
    return service


def is_chat(service: Any) -> bool:
    return not _is_mail(service) and service.service_name not in ("JSON", "XML", "Form")


def counts_bytes(service: Any) -> bool:
    return str(service.service_name) in ("WeCom Bot", "DingTalk", "Feishu", "Lark (Feishu)")


def _is_mail(service: Any) -> bool:
    return hasattr(service, "smtp_host")


def _check_recipients(service: Any, url: str) -> None:
    parts = service.parse_url(url)
    written = ",".join(each for key in ("targets", "cc", "bcc") for each in _listed(parts.get(key)))
    recipients = [each for each in re.split("[,;，；]", written) if each.strip()]
    if not service.targets or any("@" not in each for each in recipients):
        raise Invalid("a recipient in the notification address is not a mail address; write to=a@x.com,b@x.com")


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


@contextmanager
def _quietly() -> Iterator[list[str]]:
    """Gathers apprise's log instead, where a bad address is only partly masked. Its plugins also warn on import."""
    complaints: list[str] = []

    def divert(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            complaints.append(record.getMessage())
        return False

    logger = logging.getLogger("apprise")
    with _LOADING, warnings.catch_warnings(action="ignore"):
        logger.addFilter(divert)
        try:
            yield complaints
        finally:
            logger.removeFilter(divert)


def without_credentials(text: str, url: str, service: Any) -> str:
    """Any part of an address may be a token, so all go but the server's name."""
    parts = {*re.split(r"[/:@?&=#,]", url.partition("://")[2]), url, service.password or "", service.user or ""}
    # Where the host is not a server's name, it is the token.
    parts -= {host for host in (service.host, getattr(service, "smtp_host", "")) if host and "." in host}
    parts -= {str(service.port), "from", "mode", "smtp", "user", "pass", "name"}
    parts = {part for part in parts if len(part) > 3 or (part and part == service.password)}
    spellings = {
        spelling
        for part in parts
        for plain in (part, unquote(part))
        for spelling in (plain, quote(plain, safe=""), quote_plus(plain), repr(plain.encode())[2:-1])
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), "***", text, flags=re.IGNORECASE)
