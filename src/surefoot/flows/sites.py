"""A site file: the address, hosts, names, step groups and login of one system."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from surefoot.flows.checks.names import check_names
from surefoot.flows.checks.routes import check_auxiliary, check_routes
from surefoot.flows.language.client_certificates import read_certificates
from surefoot.flows.language.document import Document, Place, parse_document
from surefoot.flows.language.flow_steps import Steps, Test, Wording
from surefoot.flows.language.http_auth import HttpAuthKeys, read_http_auth
from surefoot.flows.language.inputs import Input, check_input_names, is_usable_name
from surefoot.flows.language.rate_limits import Rate
from surefoot.flows.language.routines import only_stage, read_interruptions, read_keys
from surefoot.flows.language.site_names import NameResolver, SiteNames
from surefoot.flows.language.source import read_source
from surefoot.flows.language.written import Written, WrittenTest
from surefoot.flows.language.written_step import Interruption, Routine, read_test
from surefoot.vocabulary.base import Model, Words
from surefoot.vocabulary.hosts import AllowList
from surefoot.vocabulary.settings import ClientCertificate
from surefoot.vocabulary.targets import TextLike

VERSION = "1"
_SELF = "site"


def base_address(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or "{{" in url:
        raise ValueError("write it like https://shop.example.com/admin/")
    return url.strip()


class GroupKeys(Model):
    description: str | None = None
    inputs: dict[str, Input] | None = None
    """Its parameters, which `with` gives."""
    steps: Steps


class SiteKeys(Wording):
    version: str = VERSION
    name: Words | None = None
    """What flows call it; by default, the file's name."""
    description: str | None = None
    url: Annotated[str, AfterValidator(base_address)]
    """Its first page, which shows whether the user is logged in. Required."""
    allow: AllowList | None = None
    """The other hosts that it needs. With this key, even as [], the browser reaches no others."""
    rate: Rate | None = None
    """How many rows of a batch it takes, such as 30/m."""
    inputs: dict[str, Input] | None = None
    http_auth: HttpAuthKeys | None = None
    """The `user` and `password` for HTTP authentication."""
    client_certificates: list[ClientCertificate] = []
    """Certificates for servers that ask the browser for one."""
    targets: dict[str, TextLike] = {}
    """Targets that steps can give as SITE.NAME."""
    groups: dict[str, GroupKeys] = {}
    """Steps that `run: SITE.NAME` takes."""
    login: Steps = None
    """Steps that log in, starting from `url`."""
    logged_in: Test = None
    """A condition that holds on every page while the user is logged in."""
    logged_out: Test = None
    """A condition that holds on the login page."""
    interruptions: Annotated[list[Any], Field(json_schema_extra={"holds": "interruptions"})] = []


@dataclass(frozen=True)
class Site:
    name: str
    document: Document
    keys: SiteKeys
    inputs: dict[str, Input]
    """With `url`, so that a run can be pointed at another installation."""
    names: SiteNames
    login: Routine | None
    logged_in: WrittenTest | None
    logged_out: WrittenTest | None
    interruptions: tuple[Interruption, ...]
    http_auth: Written | None
    certificates: tuple[Written, ...]

    @property
    def folder(self) -> Path:
        return Path(self.document.source.file).absolute().parent


def load_site(path: Path) -> Site:
    """Raises `FlowError`."""
    document = parse_document(read_source(path))
    document.require_version(VERSION, "site files")
    keys = read_keys(SiteKeys, document, (), document.data, 'this is not a site file; that is a mapping with a "url:"')
    name = (keys.name or path.stem).strip()
    if not is_usable_name(name):
        problem = f'a flow could not use the site name "{name}"; give it a "name" of letters, digits and _'
        raise document.error(("name",), problem)
    inputs = _site_inputs(document, keys)
    resolver = NameResolver(document, {_SELF: (names := SiteNames(name))})
    for key in keys.targets:
        if not key.isidentifier():
            raise document.error(("targets", key), f'a step could not use the name "{key}"; use letters, digits and _')
        names.targets |= resolver.with_named_targets(("targets",), {key: document.data["targets"][key]})

    def routine(title: str, place: Place, own: dict[str, Input], steps: object) -> Routine:
        check_input_names(document, (*place[:-1], "inputs"), own, taken=inputs)
        stages = only_stage(resolver, place, steps)
        made = Routine(f"{name}.{title}", document, place[:-1], own, stages, home_site=name)
        check_routes(made)
        check_names(made, inputs)
        return made

    for title, group in keys.groups.items():
        names.groups[title] = routine(title, ("groups", title, "steps"), group.inputs or {}, group.steps)
    login = routine("login", ("login",), {}, keys.login) if keys.login is not None else None
    logged_in, logged_out = (
        None if data is None else read_test(resolver, (key,), data, takes_truth=False)
        for key, data in (("logged_in", keys.logged_in), ("logged_out", keys.logged_out))
    )
    if (login or logged_out) and not logged_in:
        problem = 'a site with a login needs "logged_in": what its pages show only then, such as "Log out"'
        raise document.error(("login" if login else "logged_out",), problem)
    for block in login.blocks if login else ():
        check_auxiliary(block, "a login")
    interruptions = read_interruptions(resolver, keys.interruptions)
    rest = Routine(name, document, (), {}, {}, interruptions=interruptions)
    check_routes(rest)
    http_auth = read_http_auth(document, keys.http_auth)
    certificates = read_certificates(document, keys.client_certificates)
    check_names(rest, inputs, tests=filter(None, (logged_in, logged_out, http_auth, *certificates)))
    return Site(
        name, document, keys, inputs, names, login, logged_in, logged_out, interruptions, http_auth, certificates
    )


def _site_inputs(document: Document, keys: SiteKeys) -> dict[str, Input]:
    given = {"url": Input(default=keys.url)}
    check_input_names(document, ("inputs",), keys.inputs or {}, taken=given)
    return given | (keys.inputs or {})
