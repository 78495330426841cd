"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from surefoot.vocabulary.errors import Invalid

FlowFile = Annotated[Path, Argument(metavar="FLOW", help="The flow's YAML file.", readable=False)]
Inputs = Annotated[list[str] | None, Option("--input", metavar="NAME=VALUE", help="An input; repeat for each.")]
RunId = Annotated[str, Argument(metavar="RUN", help='A run\'s id, a part of it, or "last".')]
Each = Annotated[
    Path | None, Option("--each", metavar="FILE", help="A pass for each row of a CSV or xlsx file.", readable=False)
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet that has the rows.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Headed = Annotated[bool, Option("--headed", help="Show the browser's window.")]
Cdp = Annotated[str | None, Option("--cdp", metavar="URL", help="Attach to a running Chrome at its debugging address.")]
Proxy = Annotated[str | None, Option("--proxy", metavar="URL", help="An http:// or socks5:// proxy.")]
Locale = Annotated[str | None, Option("--locale", metavar="TAG", help="The browser's language, such as zh-CN.")]
Viewport = Annotated[str | None, Option("--viewport", metavar="WxH", help="The page's size; 1280x720 unless set.")]
Browser = Annotated[str | None, Option("--browser", metavar="PATH", help="The Chrome, Edge or Chromium to start.")]
Insecure = Annotated[bool, Option("--insecure", help="Accept HTTPS certificates that are not trusted.")]
Allow = Annotated[list[str] | None, Option("--allow", metavar="HOST", help="Reach only this host; repeat for more.")]
Timeout = Annotated[str | None, Option("--timeout", metavar="TIME", help="For each step; 10s unless set.")]


def named_values(pairs: list[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for position, pair in enumerate(pairs or (), 1):
        name, equals, value = pair.partition("=")
        name = name.strip()
        # By position, since the text may be a secret.
        if not (equals and name):
            raise Invalid(f"--input number {position} is not written as NAME=VALUE")
        if name in values:
            raise Invalid(f'input "{name}" is given twice')
        values[name] = value
    return values


def hosts(entries: list[str] | None) -> list[str] | None:
    return [host for entry in entries for host in entry.split(",")] if entries else None
