import asyncio

import pytest

from support.providers import DROP, FORMATS, HANG, MODELS, Cut, Raw, Status, choice
from surefoot.vocabulary.errors import Refusal

pytestmark = pytest.mark.anyio
each_format = pytest.mark.parametrize("provider", FORMATS, indirect=True)
KEY = "sk-test-0123456789abcdef"


def decide(adviser):
    return adviser.decide("What does the customer want?", {"refund": "money back", "swap": ""}, "I want my money back")


async def refusal(adviser):
    with pytest.raises(Refusal) as caught:
        await decide(adviser)
    return caught.value


@pytest.mark.parametrize("provider", MODELS, indirect=True)
async def test_each_provider_is_asked_for_an_offered_option(provider, new_adviser, calls):
    provider.script(choice("refund"))
    assert await decide(new_adviser()) == "refund"
    (asked,), (call,) = provider.asked, calls
    assert asked.schema["properties"]["choice"]["enum"] == ["refund", "swap", "none of these"]
    assert call.input in asked.text
    assert "8192" in str(asked.body)
    assert (call.prompt, call.prompt_version, call.model, call.error) == ("decide", "1", provider.model, None)
    assert (call.output, call.input_tokens, call.output_tokens) == ('{"choice": "refund"}', 100, 10)
    assert bool(call.cost) == provider.model.startswith((*FORMATS, "deepseek"))


@each_format
async def test_a_busy_provider_is_asked_again_and_each_request_is_a_call(provider, new_adviser, calls):
    provider.script(Status(429), Status(503), choice("swap"))
    assert await decide(new_adviser()) == "swap"
    assert [call.error and call.error[:17] for call in calls] == ["answered HTTP 429", "answered HTTP 503", None]
    assert len(provider.asked) == 3


@each_format
async def test_retries_end(provider, new_adviser):
    provider.always = Status(429, "slow down")
    refused = await refusal(new_adviser())
    assert (refused.reason, refused.message) == ("model", f"{provider.model} answered HTTP 429: slow down (8 tries)")
    assert len(provider.asked) == 8


@each_format
async def test_a_long_retry_after_is_reported_and_not_cut_short(provider, new_adviser):
    provider.always = Status(429, retry_after=900)
    assert "a wait of 900s" in (await refusal(new_adviser())).message
    assert len(provider.asked) == 1


@each_format
async def test_a_provider_that_never_answers_is_a_timeout(provider, new_adviser, calls):
    provider.always = HANG
    assert (await refusal(new_adviser(model_timeout=0.2))).reason == "timeout"
    assert [call.error for call in calls] == ["did not answer within 0.2s"] * 2


@each_format
async def test_a_truncated_reply_is_not_used_even_if_it_parses(provider, new_adviser, calls):
    provider.script(Cut(choice("swap")), choice("refund"))
    assert await decide(new_adviser()) == "refund"
    assert "cut off" in calls[0].error


@each_format
@pytest.mark.parametrize("broken", [Raw(b"<html>Gateway</html>"), Raw(b'{"id": '), Raw(b"[]"), Raw(b"{}"), DROP])
async def test_a_broken_reply_is_asked_again(provider, new_adviser, calls, broken, monkeypatch):
    monkeypatch.setattr("surefoot.models.asking._FIRST_WAIT", 0)
    provider.script(broken, choice("refund"))
    assert await decide(new_adviser()) == "refund"
    assert [bool(call.error) for call in calls] == [True, False]


@each_format
async def test_a_refused_key_is_not_tried_again_or_repeated(provider, new_adviser, calls, monkeypatch):
    monkeypatch.setenv("SUREFOOT_MODEL_KEY", KEY)
    provider.always = Status(401, f"Incorrect API key provided: {KEY}")
    refused = await refusal(new_adviser())
    assert refused.message.endswith("HTTP 401: Incorrect API key provided: ***")
    assert KEY not in repr(calls)
    (asked,) = provider.asked
    assert KEY in str(asked.headers)


@pytest.mark.parametrize("provider", ["compatible", "ollama", "deepseek"], indirect=True)
async def test_one_providers_key_does_not_go_to_another(provider, new_adviser, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    provider.script(choice("refund"))
    await decide(new_adviser())
    assert KEY not in str(provider.asked[0].headers)


@pytest.mark.parametrize("provider", ["compatible"], indirect=True)
@pytest.mark.parametrize("lacks", [{"response_format"}, {"response_format", "tool_choice"}])
async def test_a_server_without_schemas_or_tools_is_asked_more_plainly_from_then_on(provider, new_adviser, lacks):
    provider.lacks, provider.always = lacks, choice("refund")
    first = new_adviser()
    assert [await decide(first), await decide(new_adviser(budget=first.budget))] == ["refund", "refund"]
    assert len(provider.asked) == len(lacks) + 2
    assert provider.asked[-1].schema or '"enum":["refund","swap","none of these"]' in provider.asked[-1].text


async def test_a_request_that_is_wrong_in_every_way_fails_and_teaches_nothing(provider, new_adviser):
    provider.always = Status(400, "no such region")
    adviser = new_adviser()
    assert "no such region" in (await refusal(adviser)).message
    assert (len(provider.asked), adviser.budget.refused_ways) == (3, set())


async def test_a_call_that_is_cancelled_is_still_recorded(provider, new_adviser, calls):
    loop, arrived = asyncio.get_running_loop(), asyncio.Event()
    provider.script(lambda _: loop.call_soon_threadsafe(arrived.set) and HANG)
    asking = asyncio.create_task(decide(new_adviser()))
    await arrived.wait()
    asking.cancel()
    await asyncio.wait([asking])
    assert [call.error for call in calls] == ["interrupted"]
