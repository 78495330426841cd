"""`surefoot schema`."""

from typing import Annotated

from typer import Option

from surefoot.cli.output.terminal import say_json


def schema(site: Annotated[bool, Option("--site", help="Print that of site files instead.")] = False) -> int:
    """Print the JSON Schema of flows, for an editor."""
    from surefoot.flows.schema import json_schema

    say_json(json_schema("site" if site else "flow"))
    return 0
