"""`surefoot mcp`."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from surefoot.cli import options
from surefoot.cli.output.terminal import say, say_aside
from surefoot.session.head_start import early_driver, run_loop
from surefoot.vocabulary.errors import Invalid

if TYPE_CHECKING:
    from surefoot.policy.policy import Policy
    from surefoot.vocabulary.settings import Settings


@options.browser_flags("allow", "headed", "cdp", "insecure", "timeout")
def mcp(
    sites: options.Sites = None,
    files: options.Files = None,
    secrets: options.SecretNames = None,
    read_only: options.ReadOnly = False,
    yes: options.Yes = False,
    flows: Annotated[Path | None, Option("--flows", metavar="FOLDER", help="Where flows are saved and found.")] = None,
    port: Annotated[
        int | None,
        Option("--port", metavar="N", min=0, max=65535, help="Serve HTTP instead of stdio; 0 picks a free port."),
    ] = None,
    host: Annotated[
        str | None, Option("--host", metavar="ADDRESS", help="The address to listen on; 127.0.0.1 unless set.")
    ] = None,
    home: Annotated[
        Path | None, Option("--home", metavar="FOLDER", help="The home folder, instead of SUREFOOT_HOME.")
    ] = None,
    config: Annotated[bool, Option("--print-config", help="Print a client's entry for these flags, and end.")] = False,
    *,
    given: options.Given,
) -> int:
    """Give a browser to an MCP client, such as Claude Code or Cursor."""
    from surefoot.policy.flags import policy_of
    from surefoot.vocabulary.settings import Settings

    if host and port is None:
        raise Invalid("--host needs a --port")
    settings = Settings.load(**given, home=home)
    policy = policy_of(sites=sites or (), files=files or (), secrets=secrets or (), read_only=read_only, yes=yes)
    if config:
        say(json.dumps(_client_entry(settings.home, has_home=home is not None), ensure_ascii=False, indent=2))
        if os.environ.get("SUREFOOT_DATABASE"):
            say_aside('Put SUREFOOT_DATABASE under the entry\'s "env" too; it may hold a password, so it is left out.')
        return 0
    return _serve(settings, policy, (flows or settings.home / "flows").expanduser().absolute(), host, port)


@early_driver()
def _serve(settings: "Settings", policy: "Policy", flows: Path, host: str | None, port: int | None) -> int:
    from secrets import token_urlsafe

    from surefoot.listening import listen, url_host
    from surefoot.mcp.dispatcher import Dispatcher
    from surefoot.mcp.transports import serve_http, serve_stdio

    dispatcher = Dispatcher(settings, policy, flows)
    if port is None:
        say_aside(f"The home is {settings.home}")
        run_loop(serve_stdio(dispatcher))
        return 0
    host, token = host or "127.0.0.1", os.environ.get("SUREFOOT_TOKEN", "")
    with listen(host, port) as listener:
        say_aside(f"Serving MCP at http://{url_host(host)}:{listener.getsockname()[1]}/mcp")
        if not token:
            token = token_urlsafe()
            say_aside(f"The bearer token is {token} (set SUREFOOT_TOKEN to choose one)")
        run_loop(serve_http(dispatcher, listener, host, token))
    return 0


def _client_entry(home: Path, *, has_home: bool) -> dict[str, object]:
    """Clients pass on few environment variables, so it names the home that this shell's other commands use."""
    flags = [flag for flag in sys.argv[sys.argv.index("mcp") + 1 :] if flag != "--print-config"]
    arguments = ["-m", "surefoot.cli", "mcp", *flags, *(() if has_home else ("--home", str(home)))]
    return {"mcpServers": {"surefoot": {"command": sys.executable, "args": arguments}}}
