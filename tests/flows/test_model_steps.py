import pytest

from support.providers import Provider, choice, data
from support.tasks import FIND, PAY, SHOP, done
from surefoot.vocabulary.errors import Invalid

pytestmark = pytest.mark.shared_tab

TICKET = """<nav>Menu of many things</nav><section><h2>Ticket 81</h2><p>The kettle arrived broken. I paid ¥1,234.50.</p></section>
<button onclick="record('refund')">Refund</button><button onclick="record('reply')">Reply</button>"""
DECIDING = """
    steps:
      - open: $SITE/
      - decide: What does the customer need?
        within: Ticket 81
        as: need
        options:
          refund: {means: The goods are damaged, steps: [click: Refund], %s}
          reply: {means: A question, steps: [click: Reply]}
          escalate: {if: Lawyer, steps: [click: Escalate]}
"""


@pytest.fixture
def provider(site):
    site.page(TICKET)
    with Provider() as provider:
        yield provider


def test_the_model_chooses_among_what_is_on_offer_and_the_call_is_journalled(site, run, provider, journal):
    provider.script(choice("escalate"), choice("refund"))
    result = run(DECIDING % "", **provider.settings)
    assert (result.outputs, result.model_calls, site.events) == ({"need": "refund"}, 2, ["refund"])
    told = provider.asked[0].text
    assert ("kettle" in told, "Menu of many" in told, "escalate" in told) == (True, False, False)
    refused, taken = journal.details("last").model_calls
    assert (refused.error is None, taken.step, taken.prompt, "kettle" in taken.input) == (False, 2, "decide", True)
    assert taken.prompt_version and taken.input_tokens and taken.cost and "refund" in taken.output


@pytest.mark.parametrize(("more", "taken"), [("required: true, if: broken", "refund"), ("if: Stolen", "reply")])
def test_a_required_or_only_option_needs_no_model(site, run, provider, more, taken):
    result = run(DECIDING % more)
    assert (result.error, result.model_calls, site.events) == (None, 0, [taken])


def test_none_of_these_does_nothing_unless_there_is_an_otherwise(site, run, provider):
    provider.always = choice(None)
    assert run(DECIDING % "", **provider.settings).error.reason == "not_found"
    result = run(DECIDING % "" + "        otherwise: [set: {left: 'yes'}]", **provider.settings)
    assert (result.outputs, site.events) == ({"left": "yes"}, [])


def test_options_can_come_from_data(run, provider):
    provider.script(choice("Moby-Dick"))
    flow = (
        "steps: [set: {books: [Emma, Moby-Dick]}, {decide: Which is about a whale, options: '{{ books }}', as: book}]"
    )
    assert run(flow, **provider.settings).outputs["book"] == "Moby-Dick"


def test_extract_takes_only_values_that_are_on_the_page(run, provider):
    flow = "steps: [open: $SITE/, {extract: The complaint, schema: {item: text, paid: number}, as: claim}]"
    provider.script(data({"item": "kettle", "paid": 1234.5}))
    assert run(flow, **provider.settings).outputs == {"claim": {"item": "kettle", "paid": 1234.5}}
    provider.always = data({"item": "kettle", "paid": 2})  # the number of a ref in the view
    result = run(flow, **provider.settings)
    assert (result.error.reason, result.outputs) == ("model", {})


def test_extract_does_not_work_from_part_of_a_page(site, run, provider):
    site.page("".join(f"<p>Line {n} of the list</p>" for n in range(200)))
    result = run("steps: [open: $SITE/, {extract: Lines, schema: [text], budget: 200}]", **provider.settings)
    assert (result.error.reason, provider.asked) == ("blocked", [])


def test_a_flow_that_needs_a_model_says_how_to_set_one(site, run):
    with pytest.raises(Invalid, match=r'flow.yaml:3: "decide" needs a model.*SUREFOOT_MODEL'):
        run(DECIDING % "")


def test_a_do_step_that_has_sent_is_passed_over_by_a_resume(site, run, provider):
    site.page(SHOP)
    provider.script(FIND, PAY, done(None))
    flow = """
        steps:
          - open: $SITE/
          - {do: Pay order A17, expect: Payment received, irreversible: true}
          - {open: $SITE/receipt, expect: Receipt}
    """
    assert run(flow, **provider.settings).error.reason == "navigation"
    site.page("<h1>Receipt", "/receipt")
    result = run.resume(model_url=provider.settings["model_url"])
    assert (result.error, result.model_calls, site.events) == (None, 0, ["find A17", "pay A17"])
