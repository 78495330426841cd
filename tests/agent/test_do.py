"""The loop: what the model is offered and told, and how it is stopped."""

import itertools
import re
from datetime import date

import pytest
from pydantic import BaseModel

import surefoot
from support.providers import FORMATS, HANG, Cut, Raw, Status
from support.sessions import refused
from support.tasks import FIND, FOUND, SHOP, done, turn
from surefoot.agent import history

pytestmark = pytest.mark.shared_tab


@pytest.fixture
def shop(site, provider, shared_tab):
    site.page("<h1>Help</h1>Refunds take 14 days. <a href=/>Home</a>", "/help")
    with shared_tab.session(**provider.settings) as session:
        session.open(site.page(SHOP))
        yield session


@pytest.mark.parametrize("provider", [*FORMATS, "compatible"], indirect=True)
def test_a_task_gets_done_through_each_fault_of_a_provider(site, provider, shared_tab):
    cut = Cut({"goal": "act", "plan": "", "steps": [{"click": {"name": "Help"}}]})
    provider.script(Status(429), cut, "Sure! I clicked it.", FIND, Status(503), Raw(b"<html>"), FOUND)
    with shared_tab.session(**provider.settings) as session:
        result = session.do("Find order A17", url=site.page(SHOP))
    assert (result.status, result.model_calls, result.evidence) == ("ok", 7, {"text": ["Order A17 is open"]})
    assert site.events == ["find A17"]
    assert not any(request.path == "/help" for request in site.requests)


@pytest.mark.parametrize("provider", FORMATS, indirect=True)
def test_a_silent_provider_ends_the_task(site, provider, shared_tab):
    provider.always = HANG
    with shared_tab.session(**provider.settings, model_timeout=0.2) as session, refused("timeout", "did not answer"):
        session.do("Find order A17", url=site.page(SHOP))


@pytest.mark.parametrize("provider", ["compatible"], indirect=True)
def test_only_what_is_usable_now_is_offered(shop, provider):
    provider.script(FIND, FOUND)
    shop.do("Find order A17")
    asked = provider.asked[0]
    offered = {next(iter(step["properties"])): step["properties"] for step in asked.schema["properties"]["steps"]["items"]["anyOf"]}  # fmt: skip
    refs = dict(re.findall(r'"([\w ]+)" (@\d+)', asked.text.rpartition("The page now:")[2]))
    assert offered["fill"]["fill"]["anyOf"][0]["enum"] == [refs["Order"]]
    assert refs["Archive"] not in offered["click"]["click"]["anyOf"][0]["enum"]
    assert not {"select", "check", "upload", "switch_tab", "call"} & set(offered)


def test_nothing_of_an_answer_is_done_unless_all_of_it_was_offered(site, shop, provider):
    for wrong in (
        {"click": "@999"},
        {"click": 'button "Archive"'},
        {"fill": 'button "Find"', "value": "x"},
        {"click": {"css": "button"}},
        {"evaluate": "record('code')"},
        {"click": 'button "Find"', "press": "Enter"},
        {"done": {"evidence": {"text": "Orders"}}},
        "click Find",
    ):
        provider.always, provider.asked = turn({"click": 'button "Find"'}, wrong), []
        with refused("model", "no usable answer in 3 tries"):
            shop.do("Find order A17")
        assert len(provider.asked) == 3
    assert site.events == []


def test_the_model_gets_results_refusals_and_candidates_unasked(site, shop, provider):
    shop.open(site.page(f"{SHOP}<ul><li>A1 <button>Show</button><li>B2 <button>Show</button></ul>"))
    provider.script(turn({"click": {"name": "Show"}}, {"click": 'button "Find"'}), FIND, FOUND)
    shop.do("Find order A17")
    assert re.search(r"refused \(ambiguous\).*candidates: .*B2.*were not taken", provider.asked[1].text, re.DOTALL)
    assert re.search(r"\+ +Order A17 is open", provider.asked[2].text)
    assert site.events == ["find A17"]


def test_the_rest_of_a_turn_is_dropped_on_a_new_page(site, shop, provider):
    provider.script(turn({"click": 'link "Help"'}, {"click": {"name": "Home"}}), done({"url": "/help"}))
    assert shop.do("Go to the help").status == "ok"
    assert shop.look().url.endswith("/help")


def test_a_claim_needs_evidence_that_is_on_the_page_and_is_new(site, shop, provider):
    claims = [done("ORDERS:"), done({"no_text": "Error"}), done({"url": "127.0.0.1"}), done("Order B22 is open")]
    provider.script(done("Orders"), FIND, *claims, FOUND)
    assert shop.do("Find order A17").model_calls == 7
    told = provider.asked[-1].text
    assert (told.count("no step has done anything"), told.count("already so before")) == (1, 3)
    assert '"Order B22 is open" is not visible' in told


def test_a_toast_and_a_fields_new_value_are_evidence(site, shop, provider):
    provider.script(
        turn({"fill": 'textbox "Order"', "value": "B2"}), done({"target": 'textbox "Order"', "value": "B2"})
    )
    assert shop.do("Enter B2").status == "ok"
    shop.open(site.page("<button onclick=\"p.textContent = 'Copied'; setTimeout(() => p.remove(), 300)\">Copy</button><p id=p>"))  # fmt: skip
    provider.script(turn({"click": 'button "Copy"', "expect": "Copied"}), done("Copied"))
    assert shop.do("Copy it").status == "ok"


def test_the_users_own_evidence_replaces_the_models(site, shop, provider):
    with refused("unexpected", "already holds"):
        shop.do("Find order A17", until="Orders")
    provider.script(FIND, done(None))
    assert shop.do("Find order A17", until="is open").evidence == {"text": ["is open"]}


def test_an_answer_follows_the_schema_and_is_on_a_page(site, shop, provider):
    class Order(BaseModel):
        total: float
        due: date | None = None

    ask = turn({"fill": 'textbox "Order"', "value": "A17"}, {"click": 'button "Find"'}, goal="answer")
    claims = [done("is open", answer={"total": total}) for total in ("high", 234.5, 1234.5)]
    provider.script(ask, *claims)
    result = shop.do("What is the total of A17?", schema=Order)
    assert (result.answer, result.by_model, result.model_calls) == (Order(total=1234.5), False, 4)


def test_what_the_model_typed_is_no_grounds_for_its_answer(shop, provider):
    provider.script(turn({"fill": 'textbox "Order"', "value": "Forty"}, goal="answer"))
    provider.always = done("Orders", answer="Forty")
    with refused("model", "keeps repeating", "not on the page"):
        shop.do("How many orders are there?")


def test_a_summary_is_marked_and_cites_pages_that_were_read(site, shop, provider):
    claims = [done("Help", answer="退款需两周", sources=sources) for sources in ([], ["/terms"], ["/", "/help"])]
    provider.script(turn({"click": 'link "Help"'}, goal="answer"), *claims)
    result = shop.do("总结退款规则")
    assert (result.answer, result.by_model, result.model_calls) == ("退款需两周", True, 4)
    assert result.sources == (f"{site.url}/", f"{site.url}/help")


def test_a_closer_look_and_a_table_reach_what_the_view_leaves_out(site, shop, provider):
    rows = "".join(f"<tr><td>N{n}<td><a href='/help?event=N{n}'>Item {n}</a>" for n in range(400))
    shop.open(site.page(f"<table><tr><th>Code<th>Item{rows}</table>"))
    provider.script(turn({"table": "table", "as": "items"}, {"look": {"query": "N377"}}))
    provider.script(turn({"click": 'link "Item 377"'}), done({"url": "/help"}))
    assert len(shop.do("Open item N377").outputs["items"]) == 400
    assert "Item 377" not in provider.asked[0].text
    assert site.events == ["N377"]


def test_the_model_asks_the_user_or_the_task_waits(site, shop, provider):
    provider.script(turn({"ask": "Which order?"}), turn({"ask": "What is your password?"}), turn({"ask": "Which order?"}), FIND, FOUND)  # fmt: skip
    with refused("needs_person", "the model asks: Which order?"):
        shop.do("Find my order")
    with refused("needs_person", "as a secret"):
        shop.do("Find my order", ask=lambda _: "hunter2")
    shop.do("Find my order", ask={"Which order?": "A17"}.get)
    assert "The user replied: A17" in provider.asked[-1].text


def test_a_follow_up_knows_the_task_before(site, shop, provider):
    provider.script(FIND, FOUND, done("is open", goal="answer", answer="$1,234.50"))
    shop.do("Find order A17")
    assert shop.do("And its total?").answer == "$1,234.50"
    assert "An earlier task, which is over: Find order A17" in provider.asked[-1].text


def test_going_round_in_circles_is_stopped(site, shop, provider):
    provider.script(*[turn({"click": 'link "Help"'}), turn({"click": 'link "Home"'})] * 10)
    with refused("model", "round in circles"):
        shop.do("Find the terms")
    assert len(provider.asked) == 5
    assert "A third time ends the task" in provider.asked[-1].text


def test_repeating_a_failed_step_is_stopped(site, shop, provider):
    provider.always = turn({"open": f"{site.url}/missing"})
    with refused("model", "keeps repeating", "404"):
        shop.do("Find the terms")
    assert len(provider.asked) == 4


@pytest.mark.parametrize(("cap", "reason"), [({"max_tokens": 9000}, "blocked"), ({"max_cost": 0.007}, "blocked"), ({"time_limit": 2}, "timeout")])  # fmt: skip
def test_tokens_cost_and_time_have_caps(site, provider, shared_tab, cap, reason):
    provider.usage = (8000, 100)
    provider.always = HANG
    provider.script(*[FIND] * (reason == "blocked"))
    with (
        shared_tab.session(**provider.settings, **cap) as session,
        refused(reason, next(iter(cap)).replace("e_l", "e l")),
    ):
        session.do("Find order A17", url=site.page(SHOP))


@pytest.mark.parametrize("provider", ["anthropic"], indirect=True)
def test_a_long_task_keeps_a_bounded_prompt_with_a_steady_start_until_its_steps_run_out(
    site, shop, provider, monkeypatch
):
    monkeypatch.setattr(history, "_MOST_IN_FULL", 5)
    monkeypatch.setattr(history, "_MOST_LINES", 5)
    shop.open(site.page("<button onclick=\"record('up'); p.textContent++\">Up</button><p id=p>0"))
    provider.always = turn({"click": 'button "Up"'}, notes="Keep going.")
    with refused("blocked", "max_steps"):
        shop.do("Count to 1,000", max_steps=22)
    assert len(site.events) == len(provider.asked) == 22
    bodies, texts = [asked.body for asked in provider.asked], [asked.text for asked in provider.asked]
    assert all((body["tools"], body["system"]) == (bodies[0]["tools"], bodies[0]["system"]) for body in bodies)
    assert "cache_control" in str(bodies[-1]["messages"])
    histories = [text.partition("Your plan and notes")[0] for text in texts[1:]]
    assert sum(not later.startswith(earlier) for earlier, later in itertools.pairwise(histories)) <= 4
    assert max(map(len, texts[16:])) < max(map(len, texts[:16])) + 50


def test_with_no_model_or_a_wrong_argument_nothing_is_done(site, shop, session, tmp_path):
    with pytest.raises(surefoot.Invalid, match="set SUREFOOT_MODEL"):
        session.do("Find order A17", url=site.url)
    (tmp_path / "mine.yaml").touch()
    for wrong, words in [
        ({"schema": {"a": "txt"}}, 'did you mean "text"'),
        ({"readonly": True}, 'did you mean "read_only"'),
        ({"secrets": ["hunter2"]}, "are named"),
        ({"tools": [lambda: 1]}, "a name of its own"),
        ({"url": "shop"}, "http://"),
        ({"max_steps": 0}, "at least 1"),
        ({"save": tmp_path / "mine.yaml"}, "exists already"),
    ]:
        with pytest.raises(surefoot.Invalid, match=words):
            shop.do("Find order A17", **wrong)
