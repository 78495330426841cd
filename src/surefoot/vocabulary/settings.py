"""How a browser is started, what a session may do, and which model it may ask."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, ValidationError, model_validator

from surefoot.vocabulary.base import Duration, Model, Timeout, Words, first_problem, listed
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.hosts import AllowList

FROM_ENVIRONMENT = (
    *("home", "browser", "cdp", "proxy", "locale", "viewport"),
    *("model", "model_url", "model_timeout", "max_tokens", "max_cost", "prompts"),
)


def _size(value: object) -> object:
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"(\d+)\s*[x×,]\s*(\d+)", value.strip().lower()):
        return match.groups()
    raise ValueError("write it like 1280x720")


def _locale(value: str) -> str:
    value = value.strip().replace("_", "-")
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", value):
        raise ValueError("write it like en-US or zh-CN")
    return value


def _model(value: object) -> object:
    # Its form is checked only when a model is needed, so that a wrong one does not stop a flow that needs none.
    if isinstance(value, str):
        return None if value.strip().lower() in ("", "none") else value.strip()
    return value


def _url_with(*schemes: str) -> AfterValidator:
    def check(url: str) -> str:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
            raise ValueError(f"write it like {schemes[0]}://host:port; the schemes are {', '.join(schemes)}")
        return parts.geturl()

    return AfterValidator(check)


_Path = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
_Pixels = Annotated[int, Field(ge=100, le=10_000)]
Viewport = Annotated[tuple[_Pixels, _Pixels], BeforeValidator(_size)]
Locale = Annotated[str, AfterValidator(_locale)]


class ClientCertificate(Model):
    file: Words
    """A PKCS#12 or PEM file, relative to the flow or site file."""
    key: Words | None = None
    """A PEM file with the private key, if `file` lacks it."""
    passphrase: str | None = Field(default=None, repr=False)
    """Its passphrase, which is masked; by default, `SUREFOOT_CERTIFICATE_PASSPHRASE`."""
    ca: Words | None = None
    """The issuer of the site's own certificate, if the system does not trust it."""
    hosts: AllowList = ()
    """The only hosts that receive it; in a flow or site file, by default those that it opens by name."""


def _certificate(value: object) -> object:
    if isinstance(value, str):
        host, _, file = value.partition("=")
        value = {"hosts": host, "file": file} if file else {}
    if not (isinstance(value, ClientCertificate) or (isinstance(value, dict) and value.get("hosts"))):
        raise ValueError('write it like HOST=FILE, or give "hosts" and "file"')
    return value


_Certificates = Annotated[
    tuple[Annotated[ClientCertificate, BeforeValidator(_certificate)], ...], BeforeValidator(listed)
]


class Settings(Model):
    home: _Path = Field(default_factory=lambda: platformdirs.user_data_path("surefoot", appauthor=False))
    """The folder for the journal and each run's files."""
    browser: Path | None = None
    """The Chrome, Edge or Chromium to start, instead of the first one found."""
    cdp: Annotated[str, _url_with("http", "https", "ws", "wss")] | None = None
    """The debugging address of a running Chrome to attach to."""
    tab: Words | None = None
    """With `cdp`, the title or address, or a part of one, of the open tab to use."""
    profile: _Path | None = None
    """A folder that keeps the browser's profile between runs."""
    storage_state: _Path | None = None
    """A Playwright storage state file to start from."""
    headed: bool = False
    """Show the browser's window."""
    proxy: Annotated[str, _url_with("http", "socks5")] | None = None
    """The address of an HTTP or SOCKS5 proxy."""
    locale: Locale | None = None
    """The browser's language, such as zh-CN."""
    viewport: Viewport = (1280, 720)
    """The page's size; by default, 1280x720."""
    insecure: bool = False
    """Accept HTTPS certificates that the browser does not trust."""
    client_certificates: _Certificates | None = None
    """Client certificates, each for the hosts that it names."""
    allow: AllowList | None = None
    """The only hosts that the browser may reach."""
    timeout: Timeout = 10
    """The time limit for each wait of a step."""
    time_limit: Duration | None = None
    """The time limit for the whole run."""
    stage: Words | None = None
    """The stage that a flow starts at, instead of its first."""
    dry_run: bool = False
    """Stop at the first write, and report what it would have sent."""
    snapshots: bool = False
    """Keep a screenshot and the view at every step, not only at a failure."""
    capture: bool = False
    """Keep the page's state and a screenshot before every action, for `surefoot audit`."""
    heal: bool = True
    """Whether a flow may use a renamed control whose name means the same; on by default."""
    heal_stages: bool = False
    """Hand a stage that no longer fits to the model."""
    trace: bool = False
    """Keep a Playwright trace, which holds secrets in clear."""
    model: Annotated[str | None, BeforeValidator(_model)] = None
    """The model, as provider:name. With `none`, no model may be called."""
    model_url: Annotated[str, _url_with("http", "https")] | None = None
    """The base address of the model's API, instead of the provider's own."""
    model_timeout: Duration = 60
    """The time limit for each request to the model."""
    max_tokens: PositiveInt | None = None
    """The most input and output tokens that a run may use."""
    max_cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    """The most US dollars that a run may spend on models."""
    prompts: _Path | None = None
    """A folder of prompts that replace the packaged ones."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.profile and (other := "cdp" if self.cdp else "storage_state" if self.storage_state else None):
            raise ValueError(f"profile and {other} both say what the browser starts with; give only one")
        if self.tab and (not self.cdp or self.needs_fresh_context):
            why = "allow, proxy and storage_state cannot hold there" if self.cdp else "give that browser's cdp too"
            raise ValueError(f"tab goes on in a tab of an attached browser; {why}")
        return self

    @property
    def needs_fresh_context(self) -> bool:
        """If not, an attached browser is used with the user's own tabs and logins."""
        return self.allow is not None or self.proxy is not None or self.storage_state is not None

    @classmethod
    def load(cls, **given: Any) -> Self:
        """The given values, then `SUREFOOT_*` variables, then the defaults. `None` counts as not given."""
        values = {name: text for name in FROM_ENVIRONMENT if (text := os.environ.get(f"SUREFOOT_{name.upper()}"))}
        values |= {name: value for name, value in given.items() if value is not None}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise Invalid(f"wrong setting: {first_problem(error)[1]}") from None
