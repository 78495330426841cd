"""Where a model is reached, with which key, and how it can be asked for JSON."""

import os
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

Way = Literal["grammar", "schema", "tool", "text"]
"""How the form of an answer is asked for. A "grammar" is a schema that the server enforces without showing it."""


@dataclass(frozen=True)
class Provider:
    ways: tuple[Way, ...]
    """The next is tried when the server refuses one."""
    url: str | None
    url_variable: str | None = None
    key_variables: tuple[str, ...] = ()
    price_list: str | None = None


PROVIDERS = {
    "openai": Provider(
        ("schema", "tool", "text"), "https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",), "openai"
    ),
    "anthropic": Provider(
        ("tool", "text"), "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",), "anthropic"
    ),
    "google": Provider(
        ("tool", "text"),
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        "google",
    ),
    "deepseek": Provider(("tool", "text"), "https://api.deepseek.com", None, ("DEEPSEEK_API_KEY",), "deepseek"),
    "qwen": Provider(
        ("tool", "text"), "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", None, ("DASHSCOPE_API_KEY",)
    ),
    "ollama": Provider(("grammar", "text"), "http://localhost:11434/v1", "OLLAMA_BASE_URL"),
    "compatible": Provider(("grammar", "tool", "text"), None),
}
_OTHER_NAMES = {"gemini": "google", "alibaba": "qwen"}


@dataclass(frozen=True)
class Endpoint:
    provider_name: str
    model_name: str
    url: str = field(repr=False)
    key: str | None = field(repr=False)

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.provider_name]

    @property
    def credentials(self) -> list[str]:
        """What a server might repeat in an error. A very short key is a placeholder, and masking it garbles text."""
        return [value for value in (self.key, urlsplit(self.url).password) if value and len(value) > 5]

    @property
    def may_cut_prompts(self) -> bool:
        """Whether it may be a server that drops a part of a long prompt and still answers, as Ollama does."""
        return self.provider_name == "ollama" or self.url != self.provider.url

    def __str__(self) -> str:
        return f"{self.provider_name}:{self.model_name}"


def find_endpoint(settings: Settings, needed_by: str) -> Endpoint:
    if settings.model is None:
        raise Invalid(
            f"{needed_by} needs a model, and none is set; set SUREFOOT_MODEL to provider:name, "
            f"such as ollama:qwen3. The providers are {', '.join(PROVIDERS)}"
        )
    provider_name, _, model_name = (part.strip() for part in settings.model.partition(":"))
    if not model_name:
        raise Invalid(f"wrong setting: model: write it as provider:name; the providers are {', '.join(PROVIDERS)}")
    provider_name = _OTHER_NAMES.get(provider_name.lower(), provider_name.lower())
    if provider_name not in PROVIDERS:
        raise Invalid(f"wrong setting: model: {UnknownKey(provider_name, PROVIDERS, 'provider')}")
    provider = PROVIDERS[provider_name]
    own_url = settings.model_url or _first_set(provider.url_variable)
    url = own_url or provider.url
    if url is None:
        raise Invalid(f"{settings.model} needs an address; set SUREFOOT_MODEL_URL, such as http://localhost:8080/v1")
    key = _first_set("SUREFOOT_MODEL_KEY", *provider.key_variables)
    if key is None and provider.key_variables and not own_url:
        raise Invalid(f"{settings.model} needs a key; set {provider.key_variables[0]}")
    if key and not (key.isascii() and key.isprintable()):
        raise Invalid(f"the key for {settings.model} has a character that no key has; copy it again")
    return Endpoint(provider_name, model_name, url, key)


def _first_set(*variables: str | None) -> str | None:
    return next((value for name in variables if name and (value := os.environ.get(name, "").strip())), None)
