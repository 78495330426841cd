"""Waits for a login code in a mailbox, over IMAP. No error quotes the server, which may repeat the password."""

import contextlib
import email
import email.policy
import imaplib
import ssl
import threading
import time
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import parseaddr
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

from surefoot.network.proxy.upstream import is_loopback
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.patterns import find_all, found_text

_POLL_SECONDS = 1
_ANSWER_SECONDS = 30
_MOST_BYTES = 500_000


@dataclass(frozen=True)
class CodeRequest:
    address: str
    user: str
    password: str = field(repr=False)
    sender: str
    pattern: str
    since: float
    """Mail that arrived earlier is for another login."""


def wait_for_code(request: CodeRequest, stop: threading.Event) -> str | None:
    """From the newest unread mail of that sender, which is then marked as read. None if stopped. Raises `Refusal`."""
    host = urlsplit(request.address).hostname
    try:
        with contextlib.ExitStack() as stack:
            mailbox, passed_over = _connect(request, stack), set[str]()
            while not (code := _newest_code(mailbox, request, passed_over)) and not stop.wait(_POLL_SECONDS):
                mailbox.noop()
            return code
    except ssl.SSLCertVerificationError as error:
        problem = f"the certificate of {host} is not accepted ({error.verify_message})"
        raise Refusal("rejected", f"{problem}; name its issuer's file in SSL_CERT_FILE") from None
    except (OSError, imaplib.IMAP4.error):
        problem = f"the mailbox at {host} cannot be reached, or does not speak IMAP with TLS"
        raise Refusal("rejected", f"{problem}; check its address and port") from None


def _connect(request: CodeRequest, stack: contextlib.ExitStack) -> imaplib.IMAP4:
    parts, tls = urlsplit(request.address), ssl.create_default_context()
    host, folder = parts.hostname or "", unquote(parts.path.strip("/")) or "INBOX"
    mailbox = (
        imaplib.IMAP4_SSL(host, parts.port or 993, ssl_context=tls, timeout=_ANSWER_SECONDS)
        if parts.scheme == "imaps"
        else imaplib.IMAP4(host, parts.port or 143, timeout=_ANSWER_SECONDS)
    )
    stack.callback(_hang_up, mailbox)
    if parts.scheme == "imap" and not is_loopback(host):
        mailbox.starttls(tls)
    if not all(text.isascii() and text.isprintable() for text in (request.user, request.password, folder)):
        raise Refusal("invalid", "a mailbox's user, password and folder must be printable ASCII")
    try:
        mailbox.login(_quoted(request.user), request.password)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error:
        problem = f"{host} refused the user or password"
        raise Refusal("rejected", f"{problem}; many providers need IMAP switched on, and an app password") from None
    if "ID" in mailbox.capabilities:
        # NetEase opens no folder for a client that has not named itself.
        mailbox.xatom("ID", '("name" "Surefoot")')
    if mailbox.select(_quoted(folder))[0] != "OK":
        raise Refusal("rejected", f'{host} does not open the folder "{folder}"')
    return mailbox


def _hang_up(mailbox: imaplib.IMAP4) -> None:
    with contextlib.suppress(OSError):
        mailbox.shutdown()


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _newest_code(mailbox: imaplib.IMAP4, request: CodeRequest, passed_over: set[str]) -> str | None:
    # The search goes by days, in the server's time zone.
    day = imaplib.Time2Internaldate(request.since - 2 * 86400).strip('" ').split()[0]
    unread = set((mailbox.uid("SEARCH", "UNSEEN", "SINCE", day)[1][0] or b"").decode().split())
    for uid in sorted(unread - passed_over, key=int, reverse=True):
        dates = [imaplib.Internaldate2tuple(it) for it in mailbox.uid("FETCH", uid, "(INTERNALDATE)")[1] if it]
        if not any(date and time.mktime(date) >= int(request.since) for date in dates):
            passed_over |= {older for older in unread if int(older) <= int(uid)}
            return None
        passed_over.add(uid)
        answer = mailbox.uid("FETCH", uid, f"(BODY.PEEK[]<0.{_MOST_BYTES}>)")[1]
        content = next((part[1] for part in answer if isinstance(part, tuple)), b"")
        if code := _code_in(email.message_from_bytes(content, policy=email.policy.default), request):
            mailbox.uid("STORE", uid, "+FLAGS", r"(\Seen)")
            return code
    return None


def _code_in(message: EmailMessage, request: CodeRequest) -> str | None:
    sender, wanted = parseaddr(str(message["From"] or ""))[1].lower(), request.sender.strip().lower()
    if sender != wanted and not (wanted.startswith("@") and sender.endswith(wanted)):
        return None
    codes = {found_text(match) for match in find_all(request.pattern, f"{message['Subject'] or ''}\n{_text(message)}")}
    if len(codes) > 1:
        problem = f"the mail from {sender} has {len(codes)} things that could be the code"
        raise Refusal("ambiguous", f"{problem}; give a pattern with the words before it")
    return codes.pop() if codes else None


def _text(message: EmailMessage) -> str:
    body = message.get_body(("plain", "html"))
    try:
        text = str(body.get_content()) if body else ""
    except LookupError:
        raise Refusal("unexpected", "the mail is in an unknown encoding") from None
    if body and body.get_content_subtype() == "html":
        (parser := _ShownText()).feed(text)
        parser.close()
        return " ".join(" ".join(parser.parts).split())
    return text


class _ShownText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_in_script = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_in_script = tag in self.CDATA_CONTENT_ELEMENTS

    def handle_endtag(self, tag: str) -> None:
        self._is_in_script = False

    def handle_data(self, data: str) -> None:
        if not self._is_in_script:
            self.parts.append(data)
