"""The flags that bound what a model may do. `agent.flags.policy_of` makes a policy of them."""

from typing import Annotated

from typer import Option

_Many = list[str] | None
Sites = Annotated[
    _Many, Option("--site", metavar="HOST", help="Show only pages of this host, or '*'; the first site unless set.")
]
Files = Annotated[_Many, Option("--file", metavar="PATH", help="A file or folder that may be uploaded or opened.")]
SecretNames = Annotated[
    _Many, Option("--secret", metavar="NAME[@HOST]", help="Offer $SUREFOOT_INPUT_NAME as {{ NAME }}, for that host.")
]
ReadOnly = Annotated[bool, Option("--read-only", help="Only look, follow links, search and log in.")]
Yes = Annotated[bool, Option("--yes", help="Send steps that look irreversible without asking.")]
