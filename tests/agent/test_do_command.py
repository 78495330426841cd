"""`surefoot do`, and the memory of its saved flows."""

import json
import os
import pty
import subprocess
import sys

import pytest

from support.providers import Provider
from support.tasks import FIND, PAID, PAY, SHOP, done, turn
from surefoot.agent.saved_tasks import recall, remember

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-W", "error", "-m", "surefoot.cli", "do"]


@pytest.fixture
def provider():
    with Provider("compatible") as provider:
        yield provider


@pytest.fixture
def do(site, provider, tmp_path, quick_start):
    def run(task, *flags, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE):
        arguments = [*COMMAND, task, "--url", site.page(SHOP), "--json", *flags]
        environment = os.environ | provider.environment
        ended = subprocess.run(arguments, cwd=tmp_path, env=environment, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr)  # fmt: skip
        return ended.returncode, json.loads(ended.stdout)

    return run


def test_a_task_leaves_a_flow_that_does_it_for_another_order_with_no_model(site, provider, do):
    read = turn({"read": {"role": "status"}, "as": "state"})
    provider.script(FIND, read, PAY, done("Payment received", answer={"total": 1234.5}))
    code, result = do("Pay order A17", "--yes", "--save", "pay.yaml", "--schema", "{total: number}")
    assert (code, result["status"], result["model_calls"], result["flow"]) == (0, "ok", 4, "pay.yaml"), result
    assert result["outputs"] == {"state": "Order A17 is open, total $1,234.50", "answer": {"total": 1234.5}}

    code, result = do("Pay order B22", "--model", "none")
    assert code == 2
    assert "pay.yaml does this task with no model; --reuse runs it" in result["error"]["message"]
    assert "add --yes" in do("Pay order B22", "--reuse")[1]["error"]["message"]

    code, result = do("Pay order B22", "--reuse", "--yes")
    assert (code, result["model_calls"], result["outputs"]) == (0, 0, {"state": "Order B22 is open, total $1,234.50"})
    assert site.events == ["find A17", "pay A17", "find B22", "pay B22"]
    assert len(provider.asked) == 4


def test_a_person_at_a_terminal_replies_and_approves_and_a_rerun_sends_nothing(site, provider, do):
    provider.script(turn({"ask": "哪个订单？"}), FIND, PAY, PAID, turn({"ask": "Anything else?"}))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"A17\ny\n\n")
    code, result = do("支付我的订单", "--then", "Tidy up", stdin=terminal, stderr=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert (code, result["status"], result["error"]["reason"]) == (3, "waiting", "needs_person"), result
    assert "The user replied: A17" in provider.asked[1].text

    code, again = do("支付我的订单", "--then", "Tidy up")
    assert (code, again["error"]["reason"], again["model_calls"]) == (1, "blocked", 0)
    assert site.events == ["find A17", "pay A17"]


@pytest.mark.parametrize(
    ("recorded", "asked", "inputs"),
    [
        ("Ship A17 to Alder Foods", "Ship  A17 to Alder Foods.", {}),
        ("Ship A17 to Alder Foods", "Ship B2 to Birch Ltd", {"order": "B2", "buyer": "Birch Ltd"}),
        ("把订单A17发给张三", "把订单B2发给李小四", {"order": "B2", "name": "李小四"}),
        ("Ship A17", "Cancel A17", None),
        ("Ship A17", "Ship everything", None),
        ("Ship A17", "Ship B2 and delete B3", None),
        ("Ship A17", "Ship B2,B3", None),
        ("Ship A170", "Ship B20", None),
        ("Ship A17 and print A17", "Ship B2 and print B3", None),
        ("发给张三", "发给李四然后删除订单", None),
    ],
)
def test_a_flow_is_recalled_for_the_same_words_with_other_values(home, tmp_path, recorded, asked, inputs):
    flow, url = tmp_path / "ship.yaml", "http://127.0.0.1:1/orders"
    declared = "{order: {default: A17}, buyer: {default: Alder Foods}, name: {default: 张三}}"
    flow.write_text(f"name: Ship\ninputs: {declared}\nsteps: [open: '{url}']", encoding="utf-8")
    remember(home, recorded, url, flow)
    recalled = recall(home, asked, url)
    assert (recalled and recalled.inputs) == inputs
    assert recall(home, asked, f"{url}/7") is None
    flow.unlink()
    assert recall(home, asked, url) is None
