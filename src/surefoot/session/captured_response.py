"""A step's `capture`: the JSON that answered one of its requests."""

from urllib.parse import unquote

from playwright.async_api import Error

from surefoot.page.core.response_bodies import drain
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.retry import NotYet, retry
from surefoot.text.encoding import MAX_JSON_DEPTH, decode_json
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.targets import quoted


async def captured_json(ctx: StepContext, address: str) -> object:
    async def answered() -> object:
        found = [
            each
            for each in ctx.activity.exchanges
            if address in unquote(each.request.url) and each.request.method != "OPTIONS"
        ]
        last = next((each for each in reversed(found) if each.is_call), found[-1] if found else None)
        if last and last.is_open and last.response:
            await drain(await ctx.tab.top(), last.response.url)
        if last is None or last.is_open or last.response is None:
            raise NotYet("unexpected", f"no request to {quoted(address)} was answered")
        if last.response.status >= 400:
            raise Refusal("unexpected", f"{last.request.url} answered with HTTP {last.response.status}")
        try:
            return decode_json(await last.response.body())
        except Error:
            raise Refusal("unexpected", f"the page moved on before the answer of {last.request.url} was read") from None
        except RecursionError:
            raise Refusal(
                "unexpected", f"the answer of {last.request.url} is nested over {MAX_JSON_DEPTH} levels deep"
            ) from None
        except ValueError:
            raise Refusal("unexpected", f"the answer of {last.request.url} is not JSON") from None

    return await retry(ctx, answered)
