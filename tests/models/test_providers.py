"""What particular providers, servers and proxies do."""

import pytest

from support.providers import FORMATS, Declined, Provider, Status, choice
from support.proxies import Proxy
from surefoot.vocabulary.errors import Refusal

pytestmark = pytest.mark.anyio
ROWS = "\n".join(f"|SO-{number}|Alder Foods|{number * 7}.00|" for number in range(1000, 1280))
NO_ROOM = (
    "This model's maximum context length is 4096 tokens. However, you requested 8392 tokens "
    "(200 in the messages, 8192 in the completion). Please reduce the length of the messages or completion."
)


def decide(adviser, page="I want my money back"):
    return adviser.decide("What does the customer want?", {"refund": "", "swap": ""}, page)


def using(*names):
    return pytest.mark.parametrize("provider", names, indirect=True)


@using("ollama")
async def test_ollama_gets_a_context_that_fits_and_may_not_cut(provider, new_adviser):
    provider.script(choice("refund"), Status(400, "the input length exceeds the context length"))
    adviser = new_adviser()
    assert await decide(adviser, ROWS * 8) == "refund"
    body = provider.asked[0].body
    assert (body["truncate"], body["shift"], body["options"]["num_ctx"]) == (False, False, 65536)
    with pytest.raises(Refusal, match="exceeds the context length"):
        await decide(adviser)
    assert [asked.body["options"]["num_ctx"] for asked in provider.asked] == [65536, 65536]


@using("ollama", "compatible", "openai")
@pytest.mark.parametrize(("kept", "copies"), [(4096, 1), (2050, 1), (2502, 3)])
async def test_an_answer_to_a_cut_prompt_is_never_used(provider, new_adviser, kept, copies):
    provider.lacks, provider.always = {"/api"}, choice("refund")
    provider.usage = lambda asked: (min(kept, len(asked.text) // 2), 10)
    with pytest.raises(Refusal, match=f"read only {kept:,} tokens"):
        await decide(new_adviser(), ROWS * copies)
    assert await decide(new_adviser()) == "refund"


@using("compatible")
async def test_a_whole_prompt_of_a_round_size_is_not_taken_for_a_cut_one(provider, new_adviser):
    provider.always = choice("refund")
    provider.usage = lambda asked: (4096 + (len(asked.text) - len(provider.asked[0].text)) // 4, 10)
    assert await decide(new_adviser(), ROWS) == "refund"


@pytest.mark.parametrize(
    ("model", "is_forced"),
    [
        ("anthropic:claude-haiku-4-5", True),
        ("anthropic:claude-opus-5", True),
        ("anthropic:claude-sonnet-5", True),
        ("anthropic:claude-opus-5-5", False),
        ("deepseek:deepseek-v4-pro", True),
        ("deepseek:deepseek-flash", True),
        ("deepseek:deepseek-reasoner", False),
    ],
)
async def test_the_answer_tool_is_named_and_forced_where_that_is_allowed(new_adviser, model, is_forced):
    name, model_name = model.split(":")
    with Provider(name, model=model_name) as server:
        server.script(choice("refund"))
        assert await decide(new_adviser(**server.settings)) == "refund"
    (asked,) = server.asked
    assert 'calling the tool "answer"' in asked.text
    assert ("auto" not in str(asked.body["tool_choice"])) == is_forced
    if name == "deepseek" and is_forced:
        assert asked.body.get("thinking") == {"type": "disabled"} or asked.body["reasoning_effort"] == "none"


@using(*FORMATS)
async def test_a_refusal_is_quoted_and_paid_for_once(provider, new_adviser, calls):
    provider.always = Declined("I cannot help with that")
    with pytest.raises(Refusal, match="declined to answer: I cannot help with that"):
        await decide(new_adviser())
    assert [call.input_tokens for call in calls] == [100]


@pytest.mark.parametrize("kind", ["content_filter", "data_inspection_failed"])
async def test_a_blocked_prompt_is_not_sent_in_other_ways(provider, new_adviser, kind):
    provider.always = Status(400, "The prompt was filtered", kind=kind)
    with pytest.raises(Refusal, match="declined to answer: The prompt was filtered"):
        await decide(new_adviser())
    assert len(provider.asked) == 1


@using("compatible")
async def test_a_small_server_limits_the_reply_by_itself(provider, new_adviser):
    provider.always = lambda asked: Status(400, NO_ROOM) if asked.body.get("max_tokens", 0) > 3896 else choice("swap")
    adviser = new_adviser()
    assert [await decide(adviser), await decide(adviser)] == ["swap", "swap"]
    assert [asked.body.get("max_tokens") for asked in provider.asked] == [8192, None, None]
    assert all("response_format" in asked.body for asked in provider.asked)


@using("qwen", "openai")
async def test_insufficient_quota_lasts_a_minute_at_qwen_and_is_final_at_openai(provider, new_adviser, monkeypatch):
    waits = []

    async def wait(seconds):
        waits.append(seconds)

    monkeypatch.setattr("surefoot.models.asking.sleep", wait)
    provider.always = Status(429, "You exceeded your current quota", None, "insufficient_quota")
    with pytest.raises(Refusal, match="exceeded your current quota"):
        await decide(new_adviser())
    assert sum(waits) > 60 if provider.name == "qwen" else not waits


@pytest.mark.parametrize("ending", ["", "/chat/completions"])
async def test_an_azure_address_keeps_its_version(provider, new_adviser, monkeypatch, ending):
    monkeypatch.setenv("SUREFOOT_MODEL_KEY", "azure-key")
    provider.script(choice("swap"))
    url = provider.url.replace("/v1", f"/openai/deployments/mini{ending}?api-version=2024-10-21")
    assert await decide(new_adviser(model_url=url)) == "swap"
    (asked,) = provider.asked
    assert asked.path == "/openai/deployments/mini/chat/completions?api-version=2024-10-21"
    assert asked.headers["api-key"] == "azure-key"


@using(*FORMATS)
@pytest.mark.parametrize(
    ("variable", "scheme"), [("all_proxy", "socks5"), ("all_proxy", "socks"), ("http_proxy", "http")]
)
async def test_the_systems_proxy_is_used_except_for_loopback(provider, new_adviser, system_proxy, variable, scheme):
    provider.always = choice("swap")
    with Proxy() as proxy:
        system_proxy(variable, proxy.url(scheme))
        assert (await decide(new_adviser()), proxy.asked) == ("swap", [])
        assert await decide(new_adviser(model_url=provider.url.replace("127.0.0.1", "model.test"))) == "swap"
        assert "model.test" in proxy.asked[0]
