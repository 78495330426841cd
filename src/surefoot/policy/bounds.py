"""A policy as it applies to one browser: which addresses, files and secrets a step may use."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows.language.document import leaves
from surefoot.policy.policy import ANY_HOST, Policy, site_of
from surefoot.text.secret_words import mentions_password
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.hosts import is_allowed
from surefoot.vocabulary.page_content import Control
from surefoot.vocabulary.steps import Action, Step, Upload
from surefoot.vocabulary.targets import quoted

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_LONGEST_WAIT = 120


class Bounds:
    """Its methods raise `Refusal`."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.hosts = policy.hosts
        """Empty until the first site is opened."""
        self.is_default = not policy.hosts
        """Whether the user left the hosts unsaid, and so may be asked about another."""
        self.downloads: set[Path] = set()
        self.refused_hosts: set[str] = set()
        """Those that `why_not` has refused since the current step began."""
        self._users_hosts = () if ANY_HOST in policy.hosts else policy.hosts

    def start_at(self, url: str, allow: tuple[str, ...] | None) -> None:
        if not self.hosts:
            self.hosts = self._users_hosts = allow or site_of(url)
            self.is_default = allow is None

    def why_not(self, url: str) -> str | None:
        """Why a tab may not show this address, or None if it may."""
        parts = urlsplit(url.removeprefix("blob:"))
        if url == "about:blank" or parts.scheme == "chrome-error":
            return None
        if parts.scheme == "file":
            return None if self.policy.may_open_file(url) else f"{url} is not among the files that the user offered"
        if parts.scheme not in ("http", "https") or not parts.hostname:
            return f"{parts.scheme}: addresses are not opened for a model"
        if ANY_HOST in self.hosts or is_allowed(parts.hostname, self.hosts):
            return None
        self.refused_hosts.add(parts.hostname)
        return f"{parts.hostname} is not among the sites that the user allowed ({', '.join(self.hosts) or 'none yet'})"

    def secret_in(self, step: Step | Mapping[str, Any]) -> str | None:
        """The secret that a `fill` names as its whole value, with `{{ name }}`."""
        data = step.written() if isinstance(step, Step) else step
        value = data.get("value") if "fill" in data else None
        value = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
        named = _PLACEHOLDER.fullmatch(value.strip()) if isinstance(value, str) else None
        return named[1] if named and named[1] in self.policy.secrets else None

    def check(self, step: Step) -> None:
        """What can be told from the step alone."""
        self.check_verb(step)
        if (step.timeout or 0) > _LONGEST_WAIT:
            raise Refusal("invalid", f"timeout: a step may wait at most {_LONGEST_WAIT} s")
        self.check_selectors(step.written())

    def check_verb(self, step: Step) -> None:
        if step.verb not in self.policy.verbs:
            mode = "in read-only mode" if self.policy.read_only else "by the policy"
            raise Refusal("blocked", f"{step.verb} is not allowed {mode}")
        if isinstance(step, Action) and step.repeatable:
            raise Refusal("blocked", "only the user can say that a write is repeatable")

    def check_selectors(self, data: Mapping[str, Any]) -> None:
        """A selector such as [value^=a] would spell a secret out."""
        if self.policy.secrets and any("css" in place for place, _ in leaves(data)):
            raise Refusal("blocked", "css is not allowed while there are secrets; use a name or a ref")

    def made_real(self, step: Step) -> Step:
        """With a secret's value for its name, and an upload's whole paths."""
        if name := self.secret_in(step):
            return step.model_copy(update={"value": (self.policy.secrets[name].value,)})
        if isinstance(step, Upload):
            return step.model_copy(update={"file": tuple(str(self.file(name)) for name in step.file)})
        return step

    def hosts_of(self, name: str) -> tuple[str, ...]:
        if hosts := self.policy.secrets[name].hosts or self._users_hosts:
            return hosts
        raise Refusal("blocked", f"the user has not said which host the secret {quoted(name)} belongs to")

    def check_field_for(self, name: str, field: Control) -> None:
        """A field that shows, cuts or searches for a secret would give it away."""
        if mentions_password(name) and not field.is_password:
            raise Refusal("blocked", f"the secret {quoted(name)} goes only into a password field, not {field.what}")
        is_cut = 0 <= field.longest < len(self.policy.secrets[name].value)
        if not field.takes_text or field.use == "search" or is_cut:
            raise Refusal("blocked", f"{field.what} is no place for the secret {quoted(name)}")

    def file(self, name: str) -> Path:
        """One that the user offered, or that this browser downloaded."""
        downloaded = next((path for path in self.downloads if name == str(path)), None)
        if path := downloaded or self.policy.offered_file(name):
            return path
        offered = ", ".join(map(str, self.policy.files)) or "none"
        raise Refusal("blocked", f"{quoted(name)} is not among the files that the user offered ({offered})")
