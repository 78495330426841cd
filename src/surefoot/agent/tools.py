"""The user's own Python functions, as a model may call them."""

import asyncio
import inspect
import json
import re
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, create_model
from pydantic_core import to_jsonable_python

from surefoot.agent import callbacks
from surefoot.journal.record import AlreadySent, RunRecord
from surefoot.models.shapes import Shape, parse_shape
from surefoot.policy.approval import Approvals
from surefoot.text.destructive import destructive_word
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.reasons import Reason
from surefoot.vocabulary.results import Failure, StepResult
from surefoot.vocabulary.targets import quoted

_WRITES = re.compile(
    r"(?i)^(save|write|store|record|log|add|append|insert|create|update|set|notify|export)\b|保存|写入|记录"
)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: Shape
    function: Callable[..., Any]
    only_reads: bool
    """Only the user can say so, since no gate sees what a function sends."""

    @property
    def says_it_acts(self) -> bool:
        """By its name. Only then may a task end with it and leave the page as it is."""
        words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", self.name)
        return destructive_word(words) is not None or bool(_WRITES.search(words))

    def keywords(self, written: object) -> dict[str, Any]:
        """Raises `ValueError`."""
        self.parameters.check(written)
        built: BaseModel = self.parameters.build(written)
        return {str(type(built).model_fields[name].alias): getattr(built, name) for name in built.model_fields_set}


def tools_from(writing: Iterable[Callable[..., Any]], reading: Iterable[Callable[..., Any]]) -> dict[str, Tool]:
    """Raises `Invalid`."""
    tools: dict[str, Tool] = {}
    for function, only_reads in [*((each, False) for each in writing), *((each, True) for each in reading)]:
        name = getattr(function, "__name__", "")
        if not (callable(function) and name.isidentifier()) or name in tools:
            raise Invalid("each tool is a function with a name of its own")
        try:
            tools[name] = Tool(
                name, inspect.getdoc(function) or "", parse_shape(_parameters(function)), function, only_reads
            )
        except (ValueError, NameError, PydanticUserError) as error:
            raise Invalid(f"the parameters of the tool {name} cannot be given as JSON: {error}") from None
    return tools


def _parameters(function: Callable[..., Any]) -> type[BaseModel]:
    hints = typing.get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise ValueError(f"{name} cannot be passed by name")
        default: Any = ... if parameter.default is parameter.empty else parameter.default
        # By alias, since a name such as "json" or "copy" is taken in a model.
        fields[f"field_{len(fields)}"] = (hints.get(name, Any), Field(default, alias=name))
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)


class ToolCaller:
    """A tool that is not declared as reading is treated as a write is: approved first, and on record."""

    def __init__(self, record: RunRecord, approvals: Approvals) -> None:
        self._record, self._approvals = record, approvals

    async def call(self, tool: Tool, written: dict[str, Any], number: int, seconds: float) -> StepResult:
        result = StepResult(status="ok", number=number, step=f"call {tool.name}")
        intent = None
        try:
            intent = None if tool.only_reads else await self._clear(tool, written, number)
            result = result.model_copy(update={"output": await _output(tool, written, seconds)})
            if intent is not None:
                self._record.settle_intent(intent, "confirmed")
        except AlreadySent as earlier:
            result = result.model_copy(update={"status": earlier.status, "error": earlier.failure})
        except Refusal as refusal:
            failure = Failure(reason=refusal.reason, message=refusal.message, step=number)
            result = result.model_copy(update={"status": "failed" if intent is None else "unknown", "error": failure})
        result = self._record.secrets.mask(result)
        self._record.add_step({"call": tool.name, "with": written}, result)
        return result

    async def _clear(self, tool: Tool, written: dict[str, Any], number: int) -> int:
        said = f"the tool {tool.name} may change something (it is not among the read_tools)"
        await self._approvals.obtain(self._record.secrets.mask(f"Allow this call? {said}.\n{quoted(written)}"), said)
        return self._record.record_intent(number, f"call {tool.name}")


async def _output(tool: Tool, written: dict[str, Any], seconds: float) -> Any:
    try:
        async with asyncio.timeout(seconds):
            returned = await callbacks.call(tool.function, **tool.keywords(written))
    except Exception as error:  # noqa: BLE001 (the user's code may raise anything, and the model is told)
        reason: Reason = "timeout" if isinstance(error, TimeoutError) else "rejected"
        raise Refusal(reason, f"{tool.name} raised {type(error).__name__}: {error}".removesuffix(": ")) from None
    try:
        return json.loads(json.dumps(to_jsonable_python(returned, fallback=str)))
    except ValueError:
        return repr(returned)
