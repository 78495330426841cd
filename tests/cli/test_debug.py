import os
import pty
import signal

import pytest

pytestmark = pytest.mark.slow

FLOW = """
    timeout: 1s
    inputs: {key: {secret: true, default: hunter22}}
    steps: [open: $SITE, {fill: 口令, value: "{{ key }}"}, click: Send]
"""


def read_until_prompt(stream):
    said = b""
    while not said.endswith(b"debug> "):
        said += stream.read(1) or pytest.fail(said.decode())
    return said.decode()


@pytest.mark.parametrize("ending", ["continue", "interrupt"])
def test_at_a_terminal(start, flow, site, quick_start, ending):
    site.page(
        "<form method=post action=/reply?event=sent><label>口令 <input></label><button>Send order</button></form>"
    )
    keyboard, terminal = pty.openpty()
    process = start("run", flow(FLOW), "--debug", "--json", stdin=terminal)
    os.close(terminal)
    with os.fdopen(keyboard, "wb", buffering=0) as keys:
        said = read_until_prompt(process.stderr)
        assert "candidates:" in said and "Send order" in said
        keys.write("read: 口令\n".encode())
        assert read_until_prompt(process.stderr).startswith("***")
        if ending == "continue":
            flow(FLOW.replace("Send", "Send order"))
            keys.write(b"continue\n")
        else:
            process.send_signal(signal.SIGINT)
        finished = process.finish()
    assert (finished.code, site.events) == ((0, ["sent"]) if ending == "continue" else (1, []))
    assert finished.json["run"]
