"""Sends one request through pydantic-ai. Its `Agent`, which has the banner and the version check, is not used."""

import asyncio
import json

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.messages import BinaryContent, CachePoint, ModelRequest, ModelResponse, UserContent, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from surefoot.models.clients import build_model
from surefoot.models.providers import Endpoint
from surefoot.models.requests import TAKES_NO_PICTURES, Reply, Request, RequestError

_FINAL = (
    exceptions.ModelAuthenticationError,
    exceptions.ModelNotFoundError,
    exceptions.ModelQuotaExceededError,
    exceptions.ModelContextWindowExceededError,
)


class ModelTransport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint, self._timeout = endpoint, timeout
        # The limit that counts is in `send`, which also ends a reply that trickles in.
        self._http = httpx2.AsyncClient(timeout=timeout + 10)
        self._model = build_model(endpoint, self._http)

    async def send(self, request: Request) -> Reply:
        """Raises `RequestError`, whose message may hold whatever the server said."""
        message = ModelRequest([UserPromptPart(self._content(request))], instructions=request.instructions)
        try:
            async with asyncio.timeout(self._timeout):
                response = await model_request(
                    self._model,
                    [message],
                    model_settings={"max_tokens": request.longest_reply},
                    model_request_parameters=_parameters(request),
                    instrument=False,
                )
            return _reply(response)
        except (TimeoutError, exceptions.ModelTimeoutError):
            raise RequestError("slow", f"did not answer within {self._timeout:g}s") from None
        except exceptions.ModelHTTPError as error:
            raise _http_fault(error) from None
        except exceptions.UserError as error:
            raise RequestError("form", f"cannot be asked in this way: {error}") from None
        except (exceptions.ModelConnectionError, httpx2.HTTPError) as error:
            raise RequestError("busy", f"could not be reached: {error}") from None
        # The libraries trust the body of a 200, so one of another form fails anywhere inside them.
        except (exceptions.AgentRunError, ValueError, TypeError, AttributeError, LookupError) as error:
            raise RequestError("busy", f"sent a reply that cannot be read: {error}") from None

    async def close(self) -> None:
        await self._http.aclose()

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
    )


def _http_fault(error: exceptions.ModelHTTPError) -> RequestError:
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    said = body.get("message", body) if isinstance(body, dict) else body
    message = f"answered HTTP {error.status_code}" + (f": {said}" if said else "")
    if isinstance(error, _FINAL) or (error.status_code != 429 and TAKES_NO_PICTURES.search(message)):
        return RequestError("final", message)
    # llama.cpp answers 500 to tools or a schema that it cannot use.
    names_the_form = any(word in message.lower() for word in ("tool", "schema", "response_format", "grammar"))
    if error.status_code in (400, 422, 501) or (error.status_code == 500 and names_the_form):
        return RequestError("form", message)
    return RequestError(
        "busy" if error.status_code == 429 or error.status_code >= 500 else "final", message, error.retry_after
    )


def _compact(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)
