"""A flow with its inputs and settings."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows.flow import Flow
from surefoot.flows.language.client_certificates import certificates_of
from surefoot.flows.language.http_auth import credentials_for
from surefoot.flows.language.input_types import file_path
from surefoot.flows.language.inputs import SEALED, Input
from surefoot.flows.language.opened_addresses import opened_addresses
from surefoot.flows.language.written_step import Routine
from surefoot.flows.private_files import vault_of
from surefoot.flows.sites import Site
from surefoot.vocabulary.browser_state import HttpCredentials
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import canonical
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import ClientCertificate, Settings

KEY, ROWS = "key", "rows"
"""In a batch with `group_by`, the names for a group's key and rows. As inputs, those are `rows.NUMBER.HEADER`."""
ROW = "row"
"""In a batch, the name for all of a row's cells. As inputs, they are `row.HEADER`."""


@dataclass(frozen=True)
class Plan:
    flow: Flow
    inputs: dict[str, str]
    """Those of a site as SITE.NAME."""
    settings: Settings
    given_settings: Mapping[str, Any]
    started: datetime
    """What `today` and `now` are, also after a resume."""
    group: list[dict[str, str]] | None = None
    secrets: Secrets = field(init=False, default_factory=Secrets)
    http_credentials: list[HttpCredentials] = field(init=False, default_factory=list)
    client_certificates: list[ClientCertificate] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        for name, spec in self.flow.inputs.items():
            if spec.secret and name in self.inputs:
                self.inputs[name] = self.unsealed(spec, self.inputs[name])
                self.secrets.add(self.inputs[name])
        for name, spec in self.flow.inputs.items():
            if spec.secret and name in self.inputs:
                self.secrets.bind(self.inputs[name], spec.hosts or self.named_hosts(name.rpartition(".")[0]))
        self.http_credentials.extend(self._http_credentials())
        for site, owner, values in self._files():
            hosts = self.named_hosts(site) if owner.certificates else ()
            self.client_certificates.extend(certificates_of(owner.certificates, values, self.secrets, hosts))

    def unsealed(self, spec: Input, value: str) -> str:
        """The service encrypts a secret's default in the text that it publishes. Raises `Invalid`."""
        if value != spec.default or not value.startswith(SEALED):
            return value
        try:
            return str(vault_of(self.settings.home).open_text(value.removeprefix(SEALED)))
        except (Invalid, ValueError):
            raise Invalid("a secret's default was encrypted with another key; write the default again") from None

    def named_hosts(self, site: str | None = None) -> tuple[str, ...]:
        """Those that the site file, or else the flow with all its sites, opens by name: a secret's, by default."""
        return tuple(dict.fromkeys(map(host_in, self._named_addresses(site))))

    def _named_addresses(self, site: str | None) -> Iterator[str]:
        if site:
            yield self.url_of(site)
            found = self.flow.sites[site]
            for routine in (*found.names.groups.values(), *filter(None, [found.login])):
                yield from opened_addresses(routine, {}, self.given_values)
        else:
            for name in self.flow.sites:
                yield from self._named_addresses(name)
            yield from opened_addresses(self.flow.routine, self.own_values, self.given_values)

    def _files(self) -> Iterator[tuple[str | None, Site | Flow, dict[str, Any]]]:
        """The sites by name and then the flow, with their values. None while an input or a row is still to come."""
        files: list[tuple[str | None, Site | Flow]] = [*self.flow.sites.items(), (None, self.flow)]
        for site, file in () if self.missing_inputs else files:
            yield site, file, self.given_values(self.flow.routine, site=site) | ({} if site else self.own_values)

    def _http_credentials(self) -> Iterator[HttpCredentials]:
        for site, file, values in self._files():
            written = file.http_auth
            if written and not written.pending(values):
                found = credentials_for(written, values, self.secrets, self._named_addresses(site))
                if not (found or self.flow.unknown):
                    problem = "http_auth needs a site's url or an address that is opened by name"
                    raise written.error((), f"{problem}, and that is among its secret's hosts")
                yield from found

    def has_default_hosts(self, secret: str) -> bool:
        """Whether it is the flow's own, and the flow has not said where it may go."""
        return any(
            it.secret and not it.hosts and self.inputs.get(name) == secret
            for name, it in self.flow.routine.inputs.items()
        )

    @property
    def public_inputs(self) -> dict[str, str]:
        """With the defaults, so that giving an input its default value makes no other job."""
        secret = {name for name, spec in self.flow.inputs.items() if spec.secret}
        return {name: value for name, value in self.inputs.items() if name not in secret}

    @property
    def missing_inputs(self) -> list[str]:
        return [name for name in self.flow.inputs if name not in self.inputs]

    @property
    def files(self) -> dict[str, Path]:
        """Of the file inputs that have a value."""
        names = (name for name, spec in self.flow.inputs.items() if spec.type == "file" and self.inputs.get(name))
        return {name: file_path(self.inputs[name], self.flow.folder_of(name), self.settings.home) for name in names}

    @property
    def own_values(self) -> dict[str, Any]:
        """What the flow's own templates have beside `given_values`."""
        own: dict[str, Any] = {name: value for name, value in self.inputs.items() if "." not in name}
        own |= {name: str(path) for name, path in self.files.items() if "." not in name}
        own |= {} if self.group is None else {ROWS: self.group}
        return own | ({ROW: row} if ROW not in self.flow.sites and (row := self.values_of(ROW)) else {})

    def given_values(self, routine: Routine | None = None, *, site: str | None = None) -> dict[str, Any]:
        """What templates have beside a routine's inputs, or those of a site file."""
        values: dict[str, Any] = {"today": f"{self.started:%Y-%m-%d}", "now": f"{self.started:%Y-%m-%d %H:%M:%S}"}
        if site := site or (routine.home_site if routine else None):
            return values | self.values_of(site)
        return values | {name: self.values_of(name) for name in (routine.sites if routine else ())}

    def values_of(self, prefix: str) -> dict[str, str]:
        start, values = f"{prefix}.", self.inputs | {name: str(path) for name, path in self.files.items()}
        return {name.removeprefix(start): value for name, value in values.items() if name.startswith(start)}

    def url_of(self, site: str) -> str:
        return self.inputs[f"{site}.url"]

    def host_of(self, site: str) -> str:
        return host_in(self.url_of(site))

    def require_inputs(self, *, but: Collection[str] = ()) -> None:
        if missing := [name for name in self.missing_inputs if name not in but]:
            site, _, own_name = missing[0].rpartition(".")
            problem = f'input "{missing[0]}" is required; {self.flow.inputs[missing[0]].ways_to_give(missing[0])}'
            also = f" (also missing: {', '.join(missing[1:])})" if missing[1:] else ""
            raise (self.flow.sites[site] if site else self.flow).document.error(("inputs", own_name), problem + also)


def host_in(url: str) -> str:
    return canonical(urlsplit(url).hostname or "")
