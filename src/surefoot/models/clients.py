"""pydantic-ai's model for each provider. Each library takes seconds to load, so only the one in use is."""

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
    from pydantic_ai.providers.anthropic import AnthropicProvider

    client = AsyncAnthropic(api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0)
    return AnthropicModel(endpoint.model_name, provider=AnthropicProvider(anthropic_client=client))


def _google(endpoint: Endpoint, http: httpx2.AsyncClient) -> Model:
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    once = HttpRetryOptions(attempts=1)
    key = endpoint.key or _NO_KEY
    provider = GoogleProvider(api_key=key, base_url=endpoint.url, http_client=http, retry_options=once)
    return GoogleModel(endpoint.model_name, provider=provider)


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

    client = AsyncOpenAI(api_key=endpoint.key or _NO_KEY, base_url=endpoint.url, http_client=http, max_retries=0)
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
