import json
import socket
import urllib.request
from urllib.parse import urlencode

import pytest

from surefoot.cli.commands import demo
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def own_signals(monkeypatch):
    monkeypatch.setattr(demo.signal, "signal", lambda *_: None)


def test_the_office_takes_the_login_that_it_prints_until_ctrl_c(monkeypatch, capsys):
    pages = []

    def meanwhile(_seconds):
        told = json.loads(capsys.readouterr().out)
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        with client.open(told["url"], urlencode({name: told[name] for name in ("user", "password")}).encode()) as page:
            pages.append(page.read().decode())
        raise KeyboardInterrupt

    monkeypatch.setattr(demo, "time", type("Clock", (), {"sleep": meanwhile}))
    demo.demo(port=0, as_json=True)
    assert "Sign out" in pages[0]


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Invalid, match="name another with --port"):
        demo.demo(port=taken.getsockname()[1], as_json=False)
