"""A notification address as an apprise service, and text with that address's credentials taken out."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from apprise import Apprise, AppriseAsset, PersistentStoreMode

from surefoot.vocabulary.errors import Invalid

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
    with _unlogged():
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
    if hasattr(service, "smtp_host"):
        _check_recipients(service, url)
    return service


def _check_recipients(service: Any, url: str) -> None:
    """apprise drops a recipient that it cannot read, and sends to the rest."""
    from apprise.utils.parse import is_email

    parts = service.parse_url(url)
    written = [each for key in ("targets", "cc", "bcc") for each in _listed(parts.get(key))]
    if not service.targets or any(_has_bad_recipient(each, is_email) for each in written):
        raise Invalid("a recipient in the notification address is not a mail address; write to=a@x.com,b@x.com")


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def _has_bad_recipient(written: str, is_email: Any) -> bool:
    return any(not is_email(each.strip()) for each in re.split("[,;，；]", written) if each.strip())


@contextmanager
def _unlogged() -> Iterator[None]:
    """apprise logs a bad address, only partly masked."""

    def drop(_: logging.LogRecord) -> bool:
        return False

    logger = logging.getLogger("apprise")
    logger.addFilter(drop)
    try:
        yield
    finally:
        logger.removeFilter(drop)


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
