"""`surefoot demo`."""

import contextlib
import signal
import sys
import time
from typing import TYPE_CHECKING, Annotated

from typer import Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_aside, say_json
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.vocabulary.results import RunResult

PORT = 8700
# Fixed, so that the manual can give it. The office is on loopback, and all that it holds is made up.
PASSWORD = "practice-only"


def demo(
    as_json: options.Json = False,
    headed: options.Headed = False,
    serve: Annotated[bool, Option("--serve", help="Only keep the site up, for flows of your own.")] = False,
    port: Annotated[
        int | None, Option("--port", metavar="N", min=0, max=65535, help="Serve on this port instead of 8700.")
    ] = None,
) -> int:
    """Run a flow on a bundled practice site; needs no network."""
    if serve or port is not None:
        _serve(port, as_json=as_json)
        return 0
    from surefoot.cli.output.results import report

    return report(_run(headed=headed, as_json=as_json), as_json=as_json)


def _run(*, headed: bool, as_json: bool) -> "RunResult":
    from surefoot.cli.running import run_watched
    from surefoot.demo import FLOW, BackOffice
    from surefoot.flows.starting import start_run
    from surefoot.vocabulary.results import Failure

    with BackOffice() as office:
        if not as_json:
            say_aside(f"Running {FLOW}\non a practice back office at {office.url}")
        result = run_watched(start_run(FLOW, office.inputs, {"headed": headed}), as_json)
        if result.status != "ok":
            return result
        if disagreements := office.disagreements(result.outputs):
            failure = Failure(reason="unexpected", message=f"the back office disagrees: {'; '.join(disagreements)}")
            return result.model_copy(update={"status": "failed", "error": failure})
    return result.model_copy(update={"notes": (*result.notes, "the back office's own records agree with the outputs")})


def _serve(port: int | None, *, as_json: bool) -> None:
    """Returns on Ctrl-C or SIGTERM."""
    from surefoot.demo import BackOffice

    port = PORT if port is None else port
    office = BackOffice(port=port)
    office.shop.password = PASSWORD
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        try:
            stack.enter_context(office)
        except OSError as error:
            raise Invalid(f"cannot listen on port {port}: {error.strerror}; name another with --port") from None
        if as_json:
            say_json({"status": "ok", "url": office.url, "user": office.shop.user, "password": PASSWORD, "error": None})
        else:
            say(f"The practice back office is at {office.url} (user {office.shop.user}, password {PASSWORD})")
            say_aside("Ctrl-C stops it.")
        sys.stdout.flush()
        # Of the ways to block, this is the one that Ctrl-C also ends on Windows.
        while True:
            time.sleep(3600)
