"""A policy from the words of a command line."""

import os
from collections.abc import Sequence
from pathlib import Path

from surefoot.flows.language.inputs import variable
from surefoot.policy.policy import Policy, Secret
from surefoot.vocabulary.errors import Invalid


def policy_of(
    *,
    sites: Sequence[str] = (),
    files: Sequence[str] = (),
    secrets: Sequence[str] = (),
    read_only: bool = False,
    yes: bool = False,
) -> Policy:
    """A secret is NAME or NAME@HOST,HOST, and its value is in `SUREFOOT_INPUT_<NAME>`. Raises `Invalid`."""
    named = {}
    for position, entry in enumerate(secrets, 1):
        name, _, hosts = entry.partition("@")
        # By position, since someone may have written the secret itself.
        if not (name.isidentifier() and (value := os.environ.get(variable(name)))):
            raise Invalid(
                f"--secret number {position} must be a NAME or NAME@HOST with its value in SUREFOOT_INPUT_NAME"
            )
        named[name] = Secret(value, tuple(hosts.split(",")) if hosts else ())
    if missing := [name for name in files if not Path(name).expanduser().exists()]:
        raise Invalid(f"--file: there is no {missing[0]}")
    hosts_given = tuple(host for entry in sites for host in entry.split(","))
    return Policy(hosts_given, read_only, files=tuple(map(Path, files)), secrets=named, waive_approval=yes)
