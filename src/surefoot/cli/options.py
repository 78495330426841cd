"""The flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from surefoot.vocabulary.errors import Invalid

FlowFile = Annotated[Path, Argument(metavar="FLOW", help="The flow's YAML file.", readable=False)]
Inputs = Annotated[list[str] | None, Option("--input", metavar="NAME=VALUE", help="An input; repeat for each.")]
RunId = Annotated[str, Argument(metavar="RUN", help='A run\'s id, a part of it, or "last".')]
Each = Annotated[
    Path | None,
    Option("--each", metavar="FILE", help="Run once for each row of a CSV file or workbook.", readable=False),
]
GroupBy = Annotated[
    list[str] | None,
    Option("--group-by", metavar="COLUMN", help="Run once for all rows with the same value in this column."),
]
SkipSent = Annotated[bool, Option("--skip-sent", help="Leave out the rows that an earlier batch has sent.")]
Debug = Annotated[bool, Option("--debug", help="Pause at a failure, to try steps and correct the flow.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
_HEADED = Option("--headed", help="Show the browser's window.")
Headed = Annotated[bool, _HEADED]

# What a model may do; see `policy.flags`.
_Many = list[str] | None
Sites = Annotated[
    _Many, Option("--site", metavar="HOST", help="Show only pages of this host, or '*'; the first site unless set.")
]
Files = Annotated[_Many, Option("--file", metavar="PATH", help="A file or folder that may be uploaded or opened.")]
SecretNames = Annotated[
    _Many, Option("--secret", metavar="NAME[@HOST]", help="Offer $SUREFOOT_INPUT_NAME as {{ NAME }}, for that host.")
]
ReadOnly = Annotated[bool, Option("--read-only", help="Stop every write; searches and logins still work.")]
Yes = Annotated[bool, Option("--yes", help="Send writes without asking for approval.")]

# For a process of the service.
_DATABASE = Option(
    "--database", metavar="URL", help="A PostgreSQL URL; else SUREFOOT_DATABASE, and else SQLite in the home."
)
Database = Annotated[str | None, _DATABASE]
_SERVICE_FLAGS: dict[str, tuple[Any, Any]] = {
    "database": (str | None, _DATABASE),
    "slots": (int | None, Option("--slots", metavar="N", help="How many runs at a time; 2 unless set.")),
    "keep_days": (float | None, Option("--keep-days", metavar="N", help="Prune older runs; none unless set.")),
    "drain": (
        str | None,
        Option("--drain", metavar="TIME", help="How long runs get to end at a stop; 60s unless set."),
    ),
    "patience": (
        str | None,
        Option("--patience", metavar="TIME", help="How long a browser waits for a reply; 10m unless set."),
    ),
    "lease": (
        str | None,
        Option("--lease", metavar="TIME", help="When others take over a silent worker's runs; 15s unless set."),
    ),
}
_BROWSER_FLAGS: dict[str, tuple[Any, Any]] = {
    "headed": (bool, _HEADED),
    "cdp": (str | None, Option("--cdp", metavar="URL", help="Attach to a running Chrome at its debugging address.")),
    "tab": (
        str | None,
        Option("--tab", metavar="WORDS", help="With --cdp, go on in the tab of this title or address."),
    ),
    "profile": (str | None, Option("--profile", metavar="FOLDER", help="Keep the browser's profile between runs.")),
    "storage_state": (str | None, Option("--storage-state", metavar="FILE", help="Start from Playwright's file.")),
    "proxy": (str | None, Option("--proxy", metavar="URL", help="An http:// or socks5:// proxy.")),
    "locale": (str | None, Option("--locale", metavar="TAG", help="The browser's language, such as zh-CN.")),
    "viewport": (str | None, Option("--viewport", metavar="WxH", help="The page's size; 1280x720 unless set.")),
    "browser": (str | None, Option("--browser", metavar="PATH", help="The Chrome, Edge or Chromium to start.")),
    "insecure": (bool, Option("--insecure", help="Accept HTTPS certificates that are not trusted.")),
    "client_certificates": (
        _Many,
        Option("--client-certificate", metavar="HOST=FILE", help="A PEM or PKCS#12 file to show to that host."),
    ),
    "allow": (list[str] | None, Option("--allow", metavar="HOST", help="Reach only this host; repeat for more.")),
    "timeout": (str | None, Option("--timeout", metavar="TIME", help="For each step; 10s unless set.")),
}
_TABLE_FLAGS: dict[str, tuple[Any, Any]] = {
    "sheet": (str | None, Option("--sheet", metavar="NAME", help="The sheet that has the rows.")),
    "header_row": (int | None, Option("--header-row", metavar="LINE", help="The header's line, or 0 for none.")),
    "skip": (_Many, Option("--skip", metavar="ROWS", help="Leave out a line, 7-9, 7-, last, or rows starting so.")),
    "keep": (_Many, Option("--keep", metavar="ROWS", help="Rows that only look like totals or notes, or all.")),
    "encoding": (str | None, Option("--encoding", metavar="NAME", help="The file's encoding, such as gbk.")),
    "subtotals": (str | None, Option("--subtotals", metavar="skip|keep", help="For subtotal rows.")),
    "hidden_rows": (str | None, Option("--hidden-rows", metavar="skip|keep", help="For filtered rows.")),
    "merged_numbers": (str | None, Option("--merged-numbers", metavar="repeat|once", help="For merged cells.")),
}
Given = dict[str, Any]
_Command = Callable[..., int]


def browser_flags(*names: str) -> Callable[[_Command], _Command]:
    """Puts these flags, or all, in the place of a command's keyword `given`, which gets their values as settings."""
    return _flags_as("given", names or tuple(_BROWSER_FLAGS))


def table_flags(command: _Command) -> _Command:
    """Puts the flags for reading the file of `--each` in the place of the keyword `table`."""
    return _flags_as("table", tuple(_TABLE_FLAGS))(command)


def service_flags(command: _Command) -> _Command:
    """Puts the flags of a process of the service in the place of the keyword `process`."""
    return _flags_as("process", tuple(_SERVICE_FLAGS))(command)


def _flags_as(keyword: str, names: tuple[str, ...]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_flags(**arguments: Any) -> int:
            given = {name: arguments.pop(name) for name in names}
            if hosts := given.pop("allow", None):
                given["allow"] = [host for entry in hosts for host in entry.split(",")]
            return command(**{keyword: given}, **arguments)

        parameters = list(inspect.signature(command).parameters.values())
        place = [parameter.name for parameter in parameters].index(keyword)
        parameters[place : place + 1] = map(_parameter, names)
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return with_flags

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, option = (_BROWSER_FLAGS | _TABLE_FLAGS | _SERVICE_FLAGS)[name]
    default = False if kind is bool else None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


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
