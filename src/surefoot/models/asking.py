"""Gets one usable answer from a model, within the caps and a bounded number of requests."""

import asyncio
import json
import random
import time
from asyncio import sleep
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from surefoot.models.budget import LONGEST_REPLY, Budget, estimate_tokens, picture_tokens, price
from surefoot.models.prompting import Data, Prompt, fence, load_prompts
from surefoot.models.providers import Endpoint, Way, find_endpoint
from surefoot.models.requests import TAKES_NO_PICTURES, Reply, Request, RequestError
from surefoot.models.shapes import Schema
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.secrets import Secrets
from surefoot.vocabulary.settings import Settings

if TYPE_CHECKING:
    from surefoot.models.transport import ModelTransport

_T = TypeVar("_T")
_Parts = tuple[str | Picture, ...]
# A rate limit is counted by the minute, which the waits between its tries outlast.
_TRIES = {"busy": 4, "rate_limit": 8, "slow": 2}
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_PADDING = "This last line only makes the message longer, and is no part of the question: a b c d e f g h i j k l."
_LONGEST_PROBLEM = 600


@dataclass(frozen=True)
class Question(Generic[_T]):
    prompt: str
    parts: Sequence[str | Data | Picture]
    schema: Schema
    accept: Callable[[Any], _T]
    """Checks the reply's JSON, since no server is trusted to. Its `ValueError` is told to the model."""
    tries: int = 2
    steady_schema: Schema | None = None
    """A wider schema that is the same in each request, for providers that put the schema ahead of what they cache."""
    lasting: int = 0
    """How many of the parts the next question is likely to start with."""


class NoUsableAnswer(Refusal):
    """The model itself is at fault, and not its provider or a cap."""


class _Unusable(Exception):
    """There was a reply, but it is no answer."""


@dataclass
class _Attempts:
    """What the requests for one answer have found out."""

    has_reply_limit: bool = True
    doubted_tokens: int = 0
    """The size that the server gave for a prompt that it may have cut."""


class _MaybeCut(Exception):
    """Only a longer prompt can tell: one that is cut is counted as no longer than before."""


class Asker:
    def __init__(
        self, settings: Settings, budget: Budget, secrets: Secrets, on_call: Callable[[ModelCall], None]
    ) -> None:
        self.budget = budget
        self._settings, self._secrets, self._on_call = settings, secrets, on_call
        self._prompts: dict[str, Prompt] = {}
        self._transport: ModelTransport | None = None
        self._connecting = asyncio.Lock()

    async def ask(self, question: Question[_T]) -> _T:
        """Raises `Refusal`; or `Invalid`, if `require_model` would have."""
        endpoint = find_endpoint(self._settings, f'"{question.prompt}"')
        self._prompts = self._prompts or load_prompts(self._settings.prompts)
        parts = [part if isinstance(part, Picture) else self._shown(part) for part in question.parts]
        problem = ""
        for _ in range(question.tries):
            correction = [f"Your last answer was refused: {problem}\nAnswer again."] if problem else []
            try:
                return await self._request_with_retries(endpoint, question, (*parts, *correction))
            except _Unusable as unusable:
                problem = str(unusable)
        message = f"{endpoint} gave no usable answer in {question.tries} tries; the last: {problem}"
        raise NoUsableAnswer("model", message)

    async def close(self) -> None:
        transport, self._transport = self._transport, None
        if transport:
            await transport.close()

    def _shown(self, part: str | Data) -> str:
        text = part.text if isinstance(part, Data) else part
        # A page can hold half of a surrogate pair, which cannot be sent.
        text = self._secrets.mask(text).encode(errors="replace").decode()
        return fence(text) if isinstance(part, Data) else text

    async def _request_with_retries(self, endpoint: Endpoint, question: Question[_T], parts: _Parts) -> _T:
        """Sends the request again while the error is temporary, or in a plainer way if its form is refused."""
        ways = [way for way in endpoint.provider.ways if way not in self.budget.refused_ways]
        faults: Counter[str] = Counter()
        refused, attempts = 0, _Attempts()
        while True:
            try:
                answer = await self._request(endpoint, question, parts, ways[refused], attempts)
            except _MaybeCut:
                parts = (*parts, _PADDING)
            except RequestError as fault:
                if fault.kind == "reply_limit" and attempts.has_reply_limit:
                    attempts.has_reply_limit = False
                    continue
                if fault.kind == "form" and refused + 1 < len(ways):
                    refused += 1
                    continue
                faults[fault.kind] += 1
                await _back_off(endpoint, fault, faults[fault.kind])
            else:
                # Only now is it known that the way was at fault, and not the rest of the request.
                self.budget.refused_ways.update(ways[:refused])
                self.budget.is_reply_limit_refused |= not attempts.has_reply_limit
                return answer

    async def _request(
        self, endpoint: Endpoint, question: Question[_T], parts: _Parts, way: Way, attempts: _Attempts
    ) -> _T:
        prompt = self._prompts[question.prompt]
        steady = question.steady_schema or question.schema
        form = json.dumps(steady, ensure_ascii=False, separators=(",", ":"))
        instructions = prompt.text
        if way in ("grammar", "text"):
            instructions += f"\n\nAnswer with one JSON object in this schema, and nothing else:\n{form}"
        elif way == "tool":
            # Some models cannot be forced to.
            instructions += '\n\nGive your answer by calling the tool "answer", once, and write nothing else.'
        sent = "\n\n".join(map(str, parts))
        size = estimate_tokens(prompt.text + form + sent)
        size += sum(picture_tokens(part) for part in parts if isinstance(part, Picture))
        transport = await self._connected(endpoint)
        with self.budget.reserve(endpoint, size) as room:
            schema = question.schema if way == "grammar" else steady
            is_limited = attempts.has_reply_limit and (room < LONGEST_REPLY or not self.budget.is_reply_limit_refused)
            request = Request(instructions, parts, schema, way, size, room if is_limited else None, question.lasting)
            started = time.monotonic()
            # Until it is known otherwise, the provider is taken to have charged for the input.
            reply = Reply("", False, size, 0, (0, 0))
            problem: str | None = "interrupted"
            try:
                reply = await transport.send(request)
                if reply.refusal is not None:
                    problem = self._masked(endpoint, f"declined to answer: {reply.refusal}")[:_LONGEST_PROBLEM]
                    raise Refusal("model", f"{endpoint} {problem}")
                if attempts.doubted_tokens and reply.input_tokens <= attempts.doubted_tokens:
                    problem = f"read only {reply.input_tokens:,} tokens of the prompt, and dropped the rest"
                    raise Refusal("model", f"{endpoint} {problem}; give the server a longer context")
                if not attempts.doubted_tokens and endpoint.may_cut_prompts and _looks_cut(reply.input_tokens, size):
                    attempts.doubted_tokens, problem = reply.input_tokens, "the prompt may have been cut"
                    raise _MaybeCut
                answer = question.accept(reply.data())
                problem = None
            except RequestError as fault:
                problem = self._masked(endpoint, fault.message)[:_LONGEST_PROBLEM]
                reply = reply if fault.kind == "slow" else Reply("", False, 0, 0, (0, 0))
                raise RequestError(fault.kind, problem, fault.wait) from None
            except ValueError as error:
                problem = self._masked(endpoint, str(error))[:_LONGEST_PROBLEM]
                if reply.cut_short and room < LONGEST_REPLY:
                    raise Refusal("blocked", f"max_tokens or max_cost left {endpoint} no room to answer") from None
                raise _Unusable(problem) from None
            finally:
                self._record_call(endpoint, prompt, sent, size, reply, time.monotonic() - started, problem)
        return answer

    def _record_call(
        self, endpoint: Endpoint, prompt: Prompt, sent: str, size: int, reply: Reply, seconds: float, error: str | None
    ) -> None:
        # A server that reports no usage must not escape the caps.
        input_tokens = reply.input_tokens or (size if reply.text else 0)
        output_tokens = reply.output_tokens or estimate_tokens(reply.text)
        call = ModelCall(
            prompt=prompt.name,
            prompt_version=prompt.version,
            model=str(endpoint),
            input=sent,
            output=self._masked(endpoint, reply.text),
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            cost=price(endpoint, input_tokens, output_tokens, reply.cached),
            seconds=round(seconds, 3),
            error=error,
        )
        self.budget.spend(call)
        self._on_call(call)

    def _masked(self, endpoint: Endpoint, text: str) -> str:
        return Secrets(endpoint.credentials).mask(self._secrets.mask(text)).encode(errors="replace").decode()

    async def _connected(self, endpoint: Endpoint) -> "ModelTransport":
        def connect() -> "ModelTransport":
            from surefoot.models.transport import ModelTransport

            price(endpoint, 0, 0)
            return ModelTransport(endpoint, self._settings.model_timeout)

        async with self._connecting:
            # In a thread, since the libraries and prices take seconds to load, and other rows are at work.
            self._transport = self._transport or await asyncio.to_thread(connect)
            return self._transport


def refuses_pictures(refusal: Refusal) -> bool:
    """Whether it is a server's complaint that its model takes only text."""
    return bool(TAKES_NO_PICTURES.search(refusal.message))


def _looks_cut(counted: int, estimated: int) -> bool:
    """Whether the server counted far fewer tokens than were sent, or just what fills a context or half of one."""
    fills_context = counted > 1000 and min(counted % 1024, -counted % 1024) <= 6
    return (fills_context and counted < estimated * 3) or 2000 < counted < estimated * 0.55


async def _back_off(endpoint: Endpoint, fault: RequestError, count: int) -> None:
    """Waits before the next try, or raises `Refusal` if there is to be none."""
    if count >= _TRIES.get(fault.kind, 1):
        tries = f" ({count} tries)" if count > 1 else ""
        raise Refusal("timeout" if fault.kind == "slow" else "model", f"{endpoint} {fault.message}{tries}") from None
    if fault.wait is not None and fault.wait > _LONGEST_WAIT:
        raise Refusal("model", f"{endpoint} {fault.message}, and asks for a wait of {fault.wait:.0f}s") from None
    if fault.kind != "slow":
        spread = random.uniform(1, 1.25)
        await sleep(spread * (_FIRST_WAIT * 2 ** (count - 1) if fault.wait is None else fault.wait))
