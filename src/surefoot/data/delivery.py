"""The process that sends one notification: a JSON request on standard input, and the cause of failure or null out."""

import json
import logging
import re
import smtplib
import ssl
import sys
from typing import Any

import requests
from apprise import AppriseAttachment, NotifyFormat
from apprise.attachment.file import AttachFile

from surefoot.data.addresses import is_chat, service_at, without_credentials
from surefoot.data.notifying import MAY_HAVE_ARRIVED
from surefoot.network.proxy.upstream import Upstream

RESPONSE_TIMEOUT = 30.0
"""In seconds, for each answer. apprise's 4 would give up on a server that is still accepting an attachment."""

# Chat services act on these even in plain text.
_MENTION = re.compile(r"@(?=everyone|here|all\b|channel\b|room\b)|<(?=at[ >]|[@!#])", re.IGNORECASE)


class _FailureLog(logging.Handler):
    """apprise only returns False, but it logs while it handles the exception, so that is still at hand."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: list[BaseException] = []
        self.warnings: list[str] = []
        self.refusals: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if isinstance(error := sys.exception(), OSError):
            self.errors.append(error)
        if record.levelno >= logging.WARNING:
            self.warnings.append(record.getMessage())

    def watch_http(self) -> None:
        """DingTalk and WeCom refuse with status 200 and an error in the body, which apprise takes for success."""
        send = requests.Session.send

        def watched(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> requests.Response:
            proxy = Upstream(None).proxy_for(request.url or "")
            response = send(session, request, **options | {"proxies": {"all": proxy} if proxy else {}})
            if refusal := _refusal_in(response):
                self.refusals.append(refusal)
            return response

        requests.Session.send = watched  # type: ignore[method-assign,assignment]


def _refusal_in(response: requests.Response) -> str | None:
    try:
        answer = response.json()
    except ValueError:
        return None
    if not (response.ok and isinstance(answer, dict)):
        return None
    words = answer.get("errmsg") or answer.get("msg") or answer.get("error") or "no reason given"
    # Other servers use "code" for success too.
    code = answer.get("code") if "/open-apis/bot/" in response.url else answer.get("errcode")
    if isinstance(code, int) and code:
        return f"the service refused it with code {code}: {words}"
    if answer.get("ok") is False or answer.get("success") is False:
        return f"the service refused it: {words}"
    return None


def _smtp_reply(code: int, words: bytes | str) -> str:
    return f"{code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"


def _explained(error: BaseException) -> str:
    match error:
        case smtplib.SMTPAuthenticationError():
            fix = "many mail services need an authorization code or app password instead of the password"
            return f"the server refused the login ({_smtp_reply(error.smtp_code, error.smtp_error)}); {fix}"
        case smtplib.SMTPRecipientsRefused():
            return f"the server refused the recipient ({_smtp_reply(*next(iter(error.recipients.values())))})"
        case smtplib.SMTPResponseException():
            return f"the server answered {_smtp_reply(error.smtp_code, error.smtp_error)}"
        case smtplib.SMTPServerDisconnected() | requests.ReadTimeout() | TimeoutError():
            return f"the server hung up or did not answer in time; {MAY_HAVE_ARRIVED}"
    # The outer exceptions of `requests` quote the address.
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the server's certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return f"TLS failed ({error.reason}); check the port, and for mail mode=ssl or mode=starttls"
    if isinstance(error, ConnectionResetError):
        return f"the server hung up; {MAY_HAVE_ARRIVED}"
    return f"the connection failed: {getattr(error, 'strerror', None) or error}"


def _without_mentions(text: str, service: Any) -> str:
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    return _MENTION.sub("\\g<0>\u200b", text) if is_chat(service) else text


def deliver(url: str, title: str, body: str, attachments: list[str]) -> str | None:
    service = service_at(url)
    if not re.search("[?&]cto=", url):
        service.socket_connect_timeout = RESPONSE_TIMEOUT
    if not re.search("[?&]rto=", url):
        service.socket_read_timeout = RESPONSE_TIMEOUT
    files = AppriseAttachment()
    for path in attachments:
        file = AttachFile(path)  # type: ignore[no-untyped-call]
        # apprise would expand ~ and $NAME in it.
        file.dirty_path = path
        files.add(file)
    failure_log = _FailureLog()
    failure_log.watch_http()
    logger = logging.getLogger("apprise")
    logger.setLevel(logging.DEBUG)
    logger.addHandler(failure_log)
    # Saying that it is text makes apprise escape it for a service that takes HTML or Markdown.
    sent = service.notify(
        title=_without_mentions(title, service),
        body=_without_mentions(body, service),
        body_format=NotifyFormat.TEXT,
        attach=files or None,
    )
    if sent and not failure_log.refusals:
        # Some services take only pictures, or only one file, and merely warn about the rest.
        dropped = attachments and any("attach" in warning.lower() for warning in failure_log.warnings)
        return (
            "the text was sent, but the service did not take every attachment; send them by mail" if dropped else None
        )
    causes = failure_log.refusals or [_explained(error) for error in failure_log.errors[-1:]] or failure_log.warnings
    cause = "; ".join(dict.fromkeys(causes)) or "the service gave no reason"
    return " ".join(without_credentials(cause, url, service).split())[:500]


if __name__ == "__main__":
    print(json.dumps(deliver(**json.load(sys.stdin))))
