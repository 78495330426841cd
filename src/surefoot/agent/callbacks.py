"""Calling a user's function, plain or async, without holding up the browser."""

import inspect
from collections.abc import Callable
from typing import Any

from surefoot.flows.functions import in_thread


async def call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    result = await in_thread(lambda: function(*arguments, **keywords))
    return await result if inspect.isawaitable(result) else result
