import signal

import psutil
import pytest

from support.console import TOKEN, Api, ServeProcess
from surefoot.cli.app import invoke
from surefoot.listening import listen
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.slow


def test_it_publishes_a_folder_and_serves_loopback_to_the_bearer_of_a_token_that_it_never_prints(home, tmp_path):
    (tmp_path / "good.yaml").write_text("steps: [open: 'http://127.0.0.1:9']")
    (tmp_path / "wrong.yaml").write_text("steps: [clik: Pay]")
    flags = ("--slots", "0", "--flows", tmp_path)
    with ServeProcess(home / "log", *flags, SUREFOOT_HOME=str(home), SUREFOOT_TOKEN=TOKEN) as server:
        with Api(server.link().rstrip("/")) as api:
            assert [flow["name"] for flow in api.read("/api/flows")["flows"]] == ["good"]
            assert api.get("/api/runs", headers={"Authorization": None}).status_code == 401
            assert {it.laddr.ip for it in server.net_connections() if it.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
            with api.get("/api/events", stream=True) as stream:
                server.send_signal(signal.SIGINT)
                # It is ended, and not cut off.
                assert stream.text == "event: ready\ndata: {}\n\n"
        assert server.wait(60) == 0
    assert 'wrong.yaml:1: unknown step "clik"' in server.log.read_text()
    assert TOKEN not in server.log.read_text()


def test_a_port_that_is_taken_stops_it_before_anything_starts(home):
    with listen("127.0.0.1", 0) as taken, pytest.raises(Invalid, match="cannot listen on"):
        invoke(["serve", "--port", str(taken.getsockname()[1])])
    assert list(home.iterdir()) == []
