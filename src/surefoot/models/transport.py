"""Sends one request through pydantic-ai. Its `Agent`, which has the banner and the version check, is not used."""

import asyncio
import json
import re

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import BinaryContent, CachePoint, ModelRequest, ModelResponse, UserContent, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from surefoot.models.clients import build_model
from surefoot.models.ollama import OllamaChat
from surefoot.models.providers import Endpoint
from surefoot.models.requests import TAKES_NO_PICTURES, Reply, Request, RequestError
from surefoot.network.proxy.upstream import Upstream
from surefoot.vocabulary.errors import Invalid

_FINAL = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelNotFoundError,
    exceptions.ModelQuotaExceededError,
    exceptions.ModelContextWindowExceededError,
)
_NAMES_REPLY_LIMIT = re.compile(r"(?i)max_?(completion|new|output)?_?tokens|(in|for) the completion|output tokens")
_PROMPT_TOO_LONG = re.compile(r"(?i)context (length|size|window)")
_FILTERED = re.compile(r"(?i)content_filter|content_policy|data_?inspection_?failed|content exists risk")


class ModelTransport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        try:
            transport = httpx2.AsyncHTTPTransport(proxy=Upstream(None).proxy_for(endpoint.url))
        except (ValueError, httpx2.InvalidURL):
            raise Invalid("the system's proxy setting is neither http://host:port nor socks5://host:port") from None
        # The limit that counts is in `send`, which also ends a reply that trickles in.
        self._http = httpx2.AsyncClient(timeout=timeout + 10, transport=transport)
        self._model = build_model(endpoint, self._http)
        self._ollama = OllamaChat(endpoint, self._http) if endpoint.provider_name == "ollama" else None

    async def send(self, request: Request) -> Reply:
        """Raises `RequestError`, whose message may hold whatever the server said."""
        message = ModelRequest([UserPromptPart(self._content(request))], instructions=request.instructions)
        try:
            async with asyncio.timeout(self._timeout):
                if self._ollama and await self._ollama.is_offered():
                    return await self._ollama.send(request)
                response = await model_request(
                    self._model,
                    [message],
                    model_settings=self._settings(request),
                    model_request_parameters=_parameters(request),
                    instrument=False,
                )
            return _reply(response)
        except (TimeoutError, exceptions.ModelTimeoutError):
            raise RequestError("slow", f"did not answer within {self._timeout:g}s") from None
        except exceptions.ModelHTTPError as error:
            raise _http_fault(self._endpoint, error) from None
        except httpx2.HTTPStatusError as error:
            failed = exceptions.ModelHTTPError(error.response.status_code, str(self._endpoint), error.response.text)
            raise _http_fault(self._endpoint, failed) from None
        except exceptions.ContentFilterError as error:
            raise RequestError("final", f"declined to answer: {error.message}") from None
        except exceptions.UserError as error:
            raise RequestError("form", f"cannot be asked in this way: {error}") from None
        except (exceptions.ModelConnectionError, httpx2.HTTPError) as error:
            raise RequestError("busy", f"could not be reached: {error}") from None
        # The libraries trust the body of a 200, so one of another form fails anywhere inside them.
        except (exceptions.AgentRunError, ValueError, TypeError, AttributeError, LookupError) as error:
            raise RequestError("busy", f"sent a reply that cannot be read: {error}") from None

    async def close(self) -> None:
        await self._http.aclose()

    def _settings(self, request: Request) -> ModelSettings:
        settings = ModelSettings(max_tokens=request.longest_reply) if request.longest_reply else ModelSettings()
        if request.way == "tool" and not self._model.profile.get("supports_forced_tool_choice_with_thinking", True):
            settings["thinking"] = False
        return settings

    def _content(self, request: Request) -> str | list[UserContent]:
        parts: list[UserContent] = [
            part if isinstance(part, str) else BinaryContent(part.png, media_type="image/png") for part in request.parts
        ]
        # The others find a repeated prefix by themselves, and some compatible servers take only a string.
        if self._endpoint.provider_name == "anthropic" and request.lasting:
            return [*parts[: request.lasting], CachePoint(), *parts[request.lasting :]]
        texts = [part for part in parts if isinstance(part, str)]
        return "\n\n".join(texts) if len(texts) == len(parts) else parts


def _parameters(request: Request) -> ModelRequestParameters:
    if request.way == "text":
        return ModelRequestParameters()
    if request.way == "tool":
        tool = ToolDefinition(
            name="answer",
            description="Give your answer.",
            parameters_json_schema=request.schema,
            kind="output",
            strict=False,
        )
        return ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)
    form = OutputObjectDefinition(request.schema, name="answer", strict=False)
    return ModelRequestParameters(output_mode="native", output_object=form, prompted_output_template=False)


def _reply(response: ModelResponse) -> Reply:
    # Two calls are two answers: joined, they are refused rather than one being picked.
    calls = [call.args if isinstance(call.args, str) else _compact(call.args) for call in response.tool_calls]
    usage = response.usage
    return Reply(
        text="\n".join(calls) or response.text or "",
        cut_short=response.finish_reason == "length",
        input_tokens=max(0, usage.input_tokens),
        output_tokens=max(0, usage.output_tokens),
        cached=(usage.cache_read_tokens, usage.cache_write_tokens),
        refusal=_refusal_in(response),
    )


def _refusal_in(response: ModelResponse) -> str | None:
    details = response.provider_details or {}
    if response.finish_reason != "content_filter" and not details.get("refusal"):
        return None
    reasons = (details.get(key) for key in ("refusal", "block_reason_message", "block_reason", "finish_reason"))
    return str(next(filter(None, reasons), "content_filter"))


def _http_fault(endpoint: Endpoint, error: exceptions.ModelHTTPError) -> RequestError:
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    said = body.get("message", body) if isinstance(body, dict) else body
    message = f"answered HTTP {error.status_code}" + (f": {said}" if said else "")
    # Alibaba's insufficient_quota is its limit of tokens a minute, where OpenAI's means that the credit is used up.
    is_alibaba = endpoint.provider_name == "qwen" or "aliyun" in endpoint.url + message
    if error.status_code == 429 and (is_alibaba or not isinstance(error, _FINAL)):
        return RequestError("rate_limit", message, error.retry_after)
    if error.status_code == 400 and _FILTERED.search(str(error.body)):
        return RequestError("final", f"declined to answer: {said}")
    if error.status_code in (400, 422) and _NAMES_REPLY_LIMIT.search(message):
        return RequestError("reply_limit", message)
    if isinstance(error, _FINAL) or TAKES_NO_PICTURES.search(message) or _PROMPT_TOO_LONG.search(message):
        return RequestError("final", message)
    # llama.cpp answers 500 to tools or a schema that it cannot use.
    names_the_form = any(word in message.lower() for word in ("tool", "schema", "response_format", "grammar"))
    if error.status_code in (400, 422, 501) or (error.status_code == 500 and names_the_form):
        return RequestError("form", message)
    return RequestError("busy" if error.status_code >= 500 else "final", message, error.retry_after)


def _compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)
