import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from surefoot.session.handlers import HANDLERS
from surefoot.vocabulary.steps import STEPS, parse_step

WORDS = st.text("aé确 7:#,{}\"'\\\n@", min_size=1, max_size=8).filter(str.strip)
TARGETS = st.recursive(
    st.fixed_dictionaries({"name": WORDS}, optional={"role": st.just("button"), "near": WORDS}),
    lambda inner: st.fixed_dictionaries({"contains": WORDS, "within": inner}),
    max_leaves=3,
)


@settings(derandomize=True, database=None, deadline=None)
@given(TARGETS)
def test_a_target_as_it_is_printed_can_be_pasted_into_a_flow(written):
    target = parse_step({"click": written}).click
    assert parse_step(YAML(typ="safe", pure=True).load(f"click: {target}"), refs=False).click == target


@pytest.mark.parametrize(
    "written",
    [
        "back",
        {"click": "Pay", "irreversible": True, "expect": {"any": ["Paid", {"url": "/done"}]}, "refused": "No"},
        {"table": {"columns": ["A"]}, "columns": {"A": "a"}, "next": "Next", "as": "rows", "timeout": "1m"},
        {"select": "Tags", "value": ["a", "b"]},
    ],
)
def test_a_step_as_it_is_stored_is_the_same_step(written):
    assert parse_step(parse_step(written).written()) == parse_step(written)


def test_a_steps_label_never_holds_what_is_typed():
    assert str(parse_step({"fill": "Password", "value": "hunter2"})) == 'fill "Password"'
    assert str(parse_step({"type": "hunter2"})) == "type"


def test_a_ref_is_a_name_where_refs_are_off():
    step = {"click": {"name": "Edit", "within": "@12"}}
    assert parse_step(step).click.within.ref == "@12"
    assert parse_step(step, refs=False).click.within.name == "@12"


@pytest.mark.parametrize(("written", "key"), [("ctrl+A", "Control+a"), ("esc", "Escape"), ("Control++", "Control++")])
def test_a_key_can_be_written_as_people_do(written, key):
    assert parse_step({"press": written}).press == key


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"click": "A", "hover": "B"}, "has both"),
        ({"click": "A", "as": "x"}, "has no output"),
        ({"click": {"within": "A"}}, "a target needs"),
        ({"expect": {"state": "checked"}}, 'need a "target"'),
        ({"open": "javascript:void(0)"}, "an address starts with"),
        ({"read": "A", "pattern": "("}, "not a regular expression"),
        ({"press": "a+b"}, "cannot be held down"),
    ],
)
def test_a_step_that_makes_no_sense_says_why(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_step(written)


def test_every_verb_has_a_handler():
    assert set(HANDLERS) == set(STEPS.values())


@pytest.mark.parametrize("kind", STEPS.values())
def test_a_verb_says_how_its_target_is_sought(kind):
    assert (kind.sought_as is not None) == (kind.verb in kind.target_keys())
