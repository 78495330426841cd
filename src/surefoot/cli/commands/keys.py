"""`surefoot keys`."""

from contextlib import closing
from typing import Annotated

from typer import Argument, Option

from surefoot.cli import options
from surefoot.cli.output.terminal import one_line, say, say_aside, say_json
from surefoot.vocabulary.errors import Invalid


def keys(
    flow: Annotated[str | None, Argument(metavar="[NAME]", help="The flow's name; all flows unless given.")] = None,
    free: Annotated[str | None, Option("--free", metavar="KEY", help="Let the next run send this key again.")] = None,
    site: Annotated[
        str | None, Option("--site", metavar="SITE", help="The key's site, if it was used on several.")
    ] = None,
    limit: Annotated[int, Option("--limit", metavar="N", min=1, max=2**31, help="How many to list.")] = 100,
    as_json: options.Json = False,
) -> int:
    """List the `once` keys that are in use, or free one."""
    from surefoot.journal.journal import Journal
    from surefoot.journal.once_keys import free_key, list_keys
    from surefoot.vocabulary.settings import Settings

    if (free is not None and flow is None) or (site is not None and free is None):
        raise Invalid("to free a key, write: surefoot keys NAME --free KEY [--site SITE]")
    with closing(Journal(Settings.load().home)) as journal:
        if free is None:
            found = list_keys(journal.database, flow, limit)
        else:
            with journal.database.writing() as connection:
                found = free_key(connection, flow or "", free, site)
    if as_json:
        say_json({"status": "ok", "keys": [each.model_dump() for each in found], "error": None})
        return 0
    for each in found:
        run = f"{each.run}.{each.row}" if each.row else each.run
        state = each.outcome.replace("_", " ") if free is None else "freed"
        say(one_line(f"{each.key or '(not stored)'}  {state}  {each.site or 'every site'}  {run}  {each.flow}"))
    if not found:
        say_aside("No key is in use.")
    return 0
