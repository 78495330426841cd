"""pydantic-ai's model for each provider. Each library takes seconds to load, so only the one in use is."""

from urllib.parse import parse_qsl, urlsplit

import httpx2
from pydantic_ai.models import Model

from surefoot.models.providers import Endpoint

# Given a key of none, the libraries would look for another provider's in the environment.
_NO_KEY = "no-key"


def build_model(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    """With the libraries' own retries off, so that every request is counted and journalled."""
    build = {"anthropic": _anthropic, "google": _google}.get(endpoint.provider_name, _chat_completions)
    return build(endpoint, http)


def _anthropic(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from anthropic import AsyncAnthropic
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.profiles import ModelProfile
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0)
    # Otherwise the library leaves the answer tool optional for a model that thinks.
    profile = ModelProfile(forced_tool_choice_disables_thinking=False)
    return AnthropicModel(endpoint.model_name, provider=AnthropicProvider(anthropic_client=client), profile=profile)


def _google(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from google.genai import Client
    from google.genai.types import HttpOptions, HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    options = HttpOptions(
        base_url=endpoint.url,
        api_version="v1beta",
        httpx_async_client=http,
        retry_options=HttpRetryOptions(attempts=1),
        # For a second client, which is never used and would fail on a proxy setting that it does not know.
        client_args={"trust_env": False},
    )
    client = Client(vertexai=False, api_key=endpoint.key or _NO_KEY, http_options=options)
    return GoogleModel(endpoint.model_name, provider=GoogleProvider(client=client))


def _chat_completions(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers import Provider
    from pydantic_ai.providers.alibaba import AlibabaProvider
    from pydantic_ai.providers.deepseek import DeepSeekProvider
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    # Azure's portal gives the whole address of a request, with its api-version.
    address = urlsplit(endpoint.url)
    query = dict(parse_qsl(address.query))
    client = AsyncOpenAI(
        api_key=endpoint.key or _NO_KEY,
        base_url=address._replace(path=address.path.rstrip("/").removesuffix("/chat/completions"), query="").geturl(),
        default_query=query,
        default_headers={"api-key": endpoint.key} if endpoint.key and "api-version" in query else None,
        http_client=http,
        max_retries=0,
    )
    provider: Provider[AsyncOpenAI]
    match endpoint.provider_name:
        case "openai":
            provider = OpenAIProvider(openai_client=client)
        case "deepseek":
            provider = DeepSeekProvider(openai_client=client)
        case "qwen":
            provider = AlibabaProvider(openai_client=client)
        case "ollama":
            provider = OllamaProvider(openai_client=client)
        case _:
            # Some servers ignore the newer name for the limit of a reply's length.
            profile = OpenAIModelProfile(
                supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=False
            )
            provider = OpenAICompatibleProvider("compatible", openai_client=client, profile=profile)
    return OpenAIChatModel(endpoint.model_name, provider=provider)
