import imaplib
import socketserver
import ssl
import time
from email.message import EmailMessage

import pytest
import trustme

from support.serving import InBackground
from support.site import tls_context

pytestmark = pytest.mark.shared_tab

FLOW = """
    inputs: {box: {}, key: {secret: true}}
    steps:
      - open: $SITE
      - {mail_code: "{{ box }}", user: robot, password: "{{ key }}", from: "@shop.test", as: code}
      - {fill: Code, value: "{{ code }}"}
      - click: Go
"""


class Mailbox(InBackground, socketserver.ThreadingTCPServer):
    """As much of IMAP as a client needs to read mail."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address, self.tls = f"imap://127.0.0.1:{self.server_address[1]}", None
        self.mails, self.seen, self.commands = [], set(), []

    def add(self, sender, html, age=0):
        message = EmailMessage()
        message["From"], message["Subject"] = f"商店 <{sender}>", "登录"
        message.set_content(html, subtype="html", charset="gbk", cte="base64")
        self.mails.append((age, bytes(message)))

    def get_request(self):
        connection, address = super().get_request()
        return (self.tls.wrap_socket(connection, server_side=True) if self.tls else connection), address


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"* OK\r\n")
        for line in self.rfile:
            tag, *words = line.decode().split()
            self.server.commands.append(words[0])
            is_refused = words[0] == "LOGIN" and words[1:] != ['"robot"', '"app-key"']
            self.wfile.write(self._data(*words) + f"{tag} {'NO' if is_refused else 'OK'} done\r\n".encode())

    def _data(self, *words):
        box = self.server
        match words:
            case ["CAPABILITY"]:
                return b"* CAPABILITY IMAP4rev1 ID\r\n"
            case ["UID", "SEARCH", "UNSEEN", *_]:
                return b"* SEARCH%b\r\n" % b"".join(
                    b" %d" % n for n in range(1, len(box.mails) + 1) if n not in box.seen
                )
            case ["UID", "FETCH", uid, "(INTERNALDATE)"]:
                date = imaplib.Time2Internaldate(time.time() - box.mails[int(uid) - 1][0])
                return f"* {uid} FETCH (UID {uid} INTERNALDATE {date})\r\n".encode()
            case ["UID", "FETCH", uid, _]:
                content = box.mails[int(uid) - 1][1]
                return b"* %d FETCH (BODY[]<0> {%d}\r\n%b)\r\n" % (int(uid), len(content), content)
            case ["UID", "STORE", uid, *_]:
                box.seen.add(int(uid))
        return b""


@pytest.fixture
def mailbox(site):
    site.page("<label>Code <input id=code></label><button onclick=record(code.value)>Go</button>")
    with Mailbox() as mailbox:
        mailbox.inputs = {"box": mailbox.address, "key": "app-key"}
        yield mailbox


def test_only_the_senders_new_code_is_typed_and_only_once(run, site, mailbox):
    mailbox.add("noreply@shop.test", "111111", age=600)
    mailbox.add("noreply@shop.test", "<style>b {color: #333333}</style>您的验证码是<b>042917</b>，电话13800138000")
    mailbox.add("noreply@notshop.test", "222222")
    result = run(FLOW, mailbox.inputs)
    assert (result.status, result.outputs, site.events, mailbox.seen) == ("ok", {"code": "***"}, ["042917"], {2})
    again = run(FLOW.replace("as: code", "as: code, timeout: 300ms"), mailbox.inputs)
    assert (again.error.reason, site.events) == ("timeout", ["042917"])


def test_a_login_over_tls(run, site, mailbox, monkeypatch, tmp_path):
    issuer, mailbox.tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert("127.0.0.1").configure_cert(mailbox.tls)
    issuer.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    mailbox.add("noreply@shop.test", "Your code is 515253")
    result = run(FLOW, mailbox.inputs | {"box": mailbox.address.replace("imap", "imaps")})
    assert (result.status, site.events, mailbox.commands.count("LOGIN")) == ("ok", ["515253"], 1)


def test_what_is_refused(run, site, mailbox):
    mailbox.add("noreply@shop.test", "Order 123456, code 654321")
    assert run(FLOW, mailbox.inputs).error.reason == "ambiguous"
    assert "refused the user or password" in run(FLOW, mailbox.inputs | {"key": "wrong"}).error.message
    mailbox.commands.clear()
    assert (
        run(FLOW.replace("secret: true", "secret: true, hosts: [mail.test]"), mailbox.inputs).error.reason == "blocked"
    )
    mailbox.tls = tls_context()
    untrusted = run(FLOW, mailbox.inputs | {"box": mailbox.address.replace("imap", "imaps")})
    assert "certificate" in untrusted.error.message
    assert (mailbox.commands, site.events, mailbox.seen) == ([], [], set())
