import base64
import email
import email.policy
import json
import logging
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from support.proxies import Proxy
from surefoot.data import notifying
from surefoot.data.notifying import check_address, notify
from surefoot.vocabulary.errors import Invalid, Refusal


class Mailbox:
    def __init__(self):
        self.messages = []
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def url(self, password="s3cret%21", to="boss@example.com"):
        return f"mailto://robot:{password}@127.0.0.1:{self.port}?from=robot@example.com&to={to}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == b"s3cret!", handled=False)

    box = Mailbox()
    server = Controller(box, "127.0.0.1", box.port, authenticator=authenticate, auth_require_tls=False)
    server.start()
    yield box
    server.stop()


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer(*self.server.answer)

    def do_GET(self):
        self.answer(200, "Please log in")

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Location", "/login")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.posts, server.answer = [], (200, "{}")
        server.url = f"json://127.0.0.1:{server.server_port}/hook/t0ken-abc"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cause(*urls):
    with pytest.raises(Refusal) as refusal:
        notify(urls, title="Done", body="All sent")
    assert refusal.value.reason == "rejected"
    return refusal.value.message


def test_mail_carries_its_attachment_and_page_text_stays_text(mailbox, tmp_path, home):
    report = tmp_path / "订单 $HOME #1?.csv"
    report.write_bytes(b"a,b\r\n")
    notify([mailbox.url()], title="日报\r\nBcc: x@example.com", body="<b>茶</b> & *米*", attachments=[report])
    (message,) = mailbox.messages
    assert (message["Subject"], message["Bcc"]) == ("日报 Bcc: x@example.com", None)
    assert message.get_body().get_content_type() == "text/plain"
    assert message.get_body().get_content() == "<b>茶</b> & *米*"
    assert [(part.get_filename(), part.get_payload(decode=True)) for part in message.iter_attachments()] == [
        (report.name, b"a,b\r\n")
    ]


def test_text_is_escaped_for_a_service_that_takes_markup(mailbox, hook):
    notify([mailbox.url() + "&format=html", hook.url + "?format=markdown"], title="x", body="<b>[a](b)")
    assert "&lt;b&gt;" in mailbox.messages[0].get_body().get_content()
    assert r"\[a\]" in hook.posts[0]["message"]


def test_a_webhook_gets_the_text_and_the_file(hook, tmp_path):
    (tmp_path / "a.csv").write_text("a")
    notify([hook.url], title="标题", body=r"C:\new :smile: @all", attachments=[tmp_path / "a.csv"])
    (post,) = hook.posts
    assert (post["title"], post["message"]) == ("标题", r"C:\new :smile: @all")
    assert base64.b64decode(post["attachments"][0]["base64"]) == b"a"


@pytest.mark.parametrize(("variable", "scheme"), [("all_proxy", "socks5"), ("http_proxy", "http")])
def test_the_systems_proxy_is_used_except_for_loopback(hook, system_proxy, variable, scheme):
    with Proxy() as proxy:
        system_proxy(variable, proxy.url(scheme))
        notify([hook.url, hook.url.replace("127.0.0.1", "hooks.test")], title="x", body="y")
    (asked,) = proxy.asked
    assert ("hooks.test" in asked, len(hook.posts)) == (True, 2)


def test_a_refused_login_or_recipient_is_named_without_the_password(mailbox):
    message = cause(mailbox.url(password="wr0ng-one"), mailbox.url(to="nobody@example.com"))
    assert "refused the login (535" in message
    assert "550 no such user" in message
    assert "wr0ng" not in message
    assert "s3cret" not in message


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((500, ""), "500"),
        ((302, ""), "302"),
        ((200, '{"errcode": 310000, "errmsg": "bad sign for t0ken-abc"}'), "code 310000: bad sign for ***"),
    ],
)
def test_a_webhook_that_refuses_is_reported_and_not_tried_again(hook, answer, words):
    hook.answer = answer
    assert words in cause(hook.url)
    assert len(hook.posts) == 1


def test_one_failure_does_not_stop_the_others_and_the_message_says_who_got_it(hook):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        message = cause(f"json://127.0.0.1:{closed.getsockname()[1]}/t0ken-abc", hook.url)
    assert message == "address 1 (JSON): the connection failed: Connection refused; it was sent to address 2 (JSON)"


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr(notifying, "TIME_LIMIT", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "may still have been delivered" in cause(f"json://127.0.0.1:{silent.getsockname()[1]}/")


def test_a_chat_gets_no_mentions_and_no_more_than_it_shows(hook):
    chat = hook.url.replace("json", "gotify")
    notify([chat], title="a", body="@everyone <!channel>")
    assert hook.posts[0]["message"] == "@\u200beveryone <\u200b!channel>"
    with pytest.raises(Invalid, match="overflow=split"):
        notify([chat], title="a", body="x" * 100_000)


@pytest.mark.parametrize("address", ["dingtalk://abcdefgh12345678", "feishu://abcdefgh", "lark://abcdefgh"])
def test_chats_that_count_bytes_are_not_sent_more(address, monkeypatch):
    sent = []
    monkeypatch.setattr(notifying, "_send", sent.append)
    notify([address], title="日报", body="汉" * (3000 if "dingtalk" in address else 6000))
    for title, body in (("", "汉" * 7000), ("汉" * 200, "汉" * 6500), ("", "a\n" * 7000)):
        with pytest.raises(Invalid, match="bytes"):
            notify([address], title=title, body=body)
    assert len(sent) == 1


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see https://erp.test/a?b=1.5, or http://ERP.test:81.", None),
        ("report.xlsx has 1.5 rows from ann@example.com", None),
        ("[pay](https://evil.test/x)", "[pay](https[:]//evil[.]test/x)"),
        ("<https://evil.test|pay>", "<https[:]//evil[.]test|pay>"),
        ("https://erp.test@evil.test/", "https[:]//erp[.]test@evil[.]test/"),
        ("见https://erp.test/1，www.evil.test或evil.com", "见https://erp.test/1，www[.]evil[.]test或evil[.]com"),
        ("evil.test/pay", "evil[.]test/pay"),
    ],
)
def test_in_chat_only_links_to_known_hosts_stay_live(text, shown, hook, monkeypatch):
    sent = []
    monkeypatch.setattr(notifying, "_send", sent.append)
    notify([hook.url.replace("json", "gotify"), hook.url], title="a", body=text, trusted="open: 'https://erp.test'")
    assert [each["body"] for each in sent] == [shown or text, text]


def test_nothing_is_sent_when_an_attachment_would_be_lost(hook):
    without_files = hook.url.replace("json", "gotify")
    with pytest.raises(Invalid, match="Gotify cannot carry attachments"):
        notify([hook.url, without_files], title="a", body="b", attachments=[Path(__file__)])
    with pytest.raises(Invalid, match="no such file"):
        notify([hook.url], title="a", body="b", attachments=[Path(hook.url.replace("json", "http"))])
    assert not hook.posts


@pytest.mark.parametrize(
    "url",
    [
        "s3cret",
        "smtp://a:s3cret@127.0.0.1",
        "https://127.0.0.1/s3cret",
        "json://[s3cret",
        "json://127.0.0.1/s3cret?retry=2",
        "mailto://a:s3cret@127.0.0.1?from=a@example.com&to=b@example.com,boss",
        "mailto://a:s3cret@127.0.0.1?from=a@example.com&to=b@example.com&cc=boss",
    ],
)
def test_a_bad_address_is_refused_without_being_repeated(url, caplog):
    with caplog.at_level(logging.DEBUG), pytest.raises(Invalid) as refusal:
        check_address(url)
    assert "s3cret" not in str(refusal.value) + caplog.text


@pytest.mark.parametrize(
    "url",
    [
        "mailtos://robot:code@example.com?smtp=smtp.example.com&mode=ssl&to=a@example.com,Bo Wu<b@example.com>",
        "wecombot://693a91f6-7xxx-4bc4-97a0-0ec2sifa5aaa",
        "dingtalk://SECabc123@0123456789abcdef",
        "feishu://0a1b2c3d-0000-1111-2222-333344445555",
    ],
)
def test_a_good_address_passes_without_sending(url):
    check_address(url)
