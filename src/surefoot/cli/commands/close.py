"""`surefoot close`."""

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_json


def close(run: options.RunId, as_json: options.Json = False) -> int:
    """Give a run up, so that it holds no other back. Nothing is sent."""
    from surefoot.flows.starting import close_run

    closed = close_run(run, {})
    if as_json:
        say_json({"status": "ok", "run": closed, "error": None})
    else:
        say(f'run {closed} is closed; a new run will send its writes again, but for those with a "once" key')
    return 0
