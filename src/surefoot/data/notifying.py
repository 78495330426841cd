"""Mail, webhooks and chat through apprise.

apprise runs in a process of its own (`delivery`): a thread that overran its time could still deliver later, and its
log, which is the only place where it gives a cause, holds credentials.
"""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from surefoot.data.cells import fault
from surefoot.data.links import defang_links
from surefoot.vocabulary.errors import Invalid, Refusal

TIME_LIMIT = 120.0
"""In seconds, for each address."""
MAX_ATTACHED = 50_000_000
_ENVELOPE_BYTES = 100
MAY_HAVE_ARRIVED = "it may still have been delivered"


class MaybeDelivered(Refusal):
    """The failure came after the message had left."""


def check_address(url: str) -> None:
    _service(url)


def notify(urls: Sequence[str], *, title: str, body: str, attachments: Sequence[Path] = (), trusted: str = "") -> None:
    """Checks everything before it sends anything, then tries each address once.

    In chat, only links to the hosts that `trusted` names stay live.
    """
    if not urls:
        raise Invalid("there is no address to notify")
    if not (title.strip() or body.strip() or attachments):
        raise Invalid("the notification is empty; give it a title or a body")
    _check_files(attachments)
    # A subject is one line, and a mail program would decode "=?utf-8?…?=" into anything.
    title = " ".join(re.sub(r"[\0-\x1f\x7f]", " ", title).split()).replace("=?", "=\u200b?")
    if not body.strip():
        body = title or ", ".join(path.name for path in attachments)
    services = [_service(url) for url in urls]
    texts = [_text_for(service, title, body, trusted) for service in services]
    for service, text in zip(services, texts, strict=True):
        _check_fit(service, **text, attachments=len(attachments))
    files = [str(path.absolute()) for path in attachments]
    failures, sent = [], []
    for number, (url, service, text) in enumerate(zip(urls, services, texts, strict=True), 1):
        name = f"address {number} ({service.service_name})" if len(urls) > 1 else str(service.service_name)
        if cause := _send({"url": url.strip(), **text, "attachments": files}):
            failures.append(f"{name}: {cause}")
        else:
            sent.append(name)
    if failures:
        kind = MaybeDelivered if any(MAY_HAVE_ARRIVED in failure for failure in failures) else Refusal
        raise kind("rejected", "; ".join(failures) + (f"; it was sent to {', '.join(sent)}" if sent else ""))


def _service(url: str) -> Any:
    from surefoot.data.addresses import service_at

    return service_at(url.strip())


def _text_for(service: Any, title: str, body: str, trusted: str) -> dict[str, str]:
    from surefoot.data.addresses import is_chat

    parts = {"title": title, "body": body}
    return {name: defang_links(text, trusted) if is_chat(service) else text for name, text in parts.items()}


def _check_files(attachments: Sequence[Path]) -> None:
    size = 0
    for path in attachments:
        if re.search(r"[\0-\x1f]", path.name):
            raise fault(repr(path.name), None, "an attachment's name cannot hold control characters; rename it")
        try:
            if not path.is_file():
                raise fault(path, None, "there is no such file to attach; an attachment is a file on this computer")
            path.open("rb").close()
            size += path.stat().st_size
        except OSError as error:
            raise fault(path, None, f"it cannot be attached: {error.strerror}") from None
        if size > MAX_ATTACHED:
            raise fault(path, None, f"attachments may have at most {MAX_ATTACHED:,} bytes in all; send a link instead")


def _check_fit(service: Any, title: str, body: str, attachments: int) -> None:
    from surefoot.data.addresses import counts_bytes, is_chat

    name = service.service_name
    text = f"{title}\r\n{body}" if title and (service.overflow_amalgamate_title or not service.title_maxlen) else body
    length, unit = (_bytes_in(text, name), "bytes") if counts_bytes(service) else (len(text), "characters")
    if is_chat(service) and service.overflow_mode == "upstream" and length > service.body_maxlen:
        fix = "shorten it, or add overflow=split to the address"
        raise Invalid(f"the text has {length:,} {unit}, and {name} takes {service.body_maxlen:,}; {fix}")
    is_slack_webhook = name == "Slack" and service.mode != "bot"
    if attachments and (is_slack_webhook or not service.attachment_support):
        raise Invalid(f"{name} cannot carry attachments; send them by mail, and notify {name} in a step without them")
    if attachments > 1 and service.overflow_mode == "truncate":
        raise Invalid(f"with overflow=truncate, {name} sends only the first attachment; remove that from the address")


def _bytes_in(text: str, service_name: str) -> int:
    """WeCom limits the text. The others limit the whole request, which has JSON's escapes and its keys."""
    if service_name == "WeCom Bot":
        return len(text.encode(errors="replace"))
    return len(json.dumps(text, ensure_ascii=service_name == "DingTalk").encode(errors="replace")) + _ENVELOPE_BYTES


def _send(request: dict[str, object]) -> str | None:
    """The cause of the failure, if any."""
    # -P keeps a stray file in the working folder from being imported. Credentials go by pipe, where `ps` cannot see.
    command = [sys.executable, "-P", "-m", "surefoot.data.delivery"]
    try:
        done = subprocess.run(command, input=json.dumps(request).encode(), capture_output=True, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        return f"there was no answer in {TIME_LIMIT:g}s; {MAY_HAVE_ARRIVED}"
    except OSError as error:
        return f"the sender could not start: {error.strerror}"
    if done.returncode:
        return f"the sender stopped with code {done.returncode}; {MAY_HAVE_ARRIVED}"
    cause: str | None = json.loads(done.stdout.splitlines()[-1])
    return cause
