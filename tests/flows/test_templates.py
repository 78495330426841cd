import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.flows.language.templates import BadTemplate, Template

VALUES = {"n": "7", "price": "1.10", "rows": [{"items": "2", "名称": "茶"}, {"items": "3", "名称": "米"}], "no": None}


@pytest.mark.parametrize(
    ("text", "rendered"),
    [
        ("{{ price }}", "1.10"),
        ("{{ rows[0].items }}", "2"),
        ("{{ rows | map(attribute='名称') | join(', ') }}", "茶, 米"),
        ("{{ (rows | selectattr('items', 'eq', '3') | first).名称 }}", "米"),
        ("{{ rows | map(attribute='items') | sum }}", "5"),
        ("{{ n | int * 2 + 1 }}", "15"),
        ("{{ '%03d' | format(n | int) }}", "007"),
        ("{{ ('a b' | split)[1] | upper ~ n }}", "B7"),
        ("{{ rows[0].colour | default('none') }}", "none"),
        ("{% if n == '7' %}yes{% else %}no{% endif %}\n", "yes\n"),
        ("{{ '{{' }} {% raw %}{{ n }}{% endraw %} {#1#}", "{{ {{ n }} {#1#}"),
    ],
)
def test_a_template_gives_text(text, rendered):
    assert Template(text).render(VALUES) == rendered


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ rows }}", "it gives a list"),
        ("{{ rows[0] }}", "it gives a mapping"),
        ("{{ no }}", "it gives null"),
        ("{{ rows[0].itmes }}", 'did you mean "items"'),
        ("{{ rows[5].items }}", "a list of 2 has no item 5"),
        ("{{ '$5' | int }}", "is not a number"),
        ("{{ n * 2 }}", "is for numbers"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ n | uper }}", 'did you mean "upper"'),
        ("{{ n.__class__ }}", "has no item"),
        ("{{ n.upper() }}", "use a filter"),
        ("{% set x = n %}", "only {% if %}"),
        ("{% include 'flow.yaml' %}", "only {% if %}"),
    ],
)
def test_a_template_that_would_give_nonsense_says_why(text, cause):
    with pytest.raises(BadTemplate) as refusal:
        Template(text).render(VALUES)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        "{{ 9 ** 999999999 }}",
        "{{ 'x' * 9999999999 }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ '%9999999999d' | format(1) }}",
        "{{ n | center(9999999999) }}",
        "{{ 'x'" + " | replace('x', 'xxxxxxxxxx')" * 12 + " }}",
        "{{ n" + " | list | string" * 30 + " }}",
        "{{ big | join(big) }}",
        "{{ big | map('replace', 'x', big) | length }}",
        "{{ big | map('map', 'replace', 'x', big) | length }}",
        "{{ 99999999999 * 99999999999 * 99999999999 }}",
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
        "{{ n }}" * 500,
    ],
    ids=lambda text: text[:40],
)
def test_a_template_cannot_compute_without_bound(text):
    with pytest.raises(BadTemplate):
        Template(text).render(VALUES | {"big": "x" * 100_000})


@settings(derandomize=True, database=None, deadline=None)
@given(st.text() | st.sampled_from(["{{ 1 + 1 }}", "{% if %}", "007", "[1, 2]", "{name: x}", "a\r\nb"]))
def test_a_value_is_inserted_as_it_is_and_never_rendered(value):
    assert Template("<{{ x }}>").render({"x": value}) == f"<{value}>"
    assert Template("{{ x }}", "texts").render({"x": value}) == value


@pytest.mark.parametrize("text", ["@12", "{css: body}", "{{ x }}"])
def test_text_from_a_page_is_only_ever_a_name(steps, text):
    _, click = steps("steps:\n  - {read: A, as: x}\n  - click: '{{ x }}'", x=text)
    assert click.click.written() == {"name": text}


def test_a_lone_expression_may_give_the_list_for_a_value(steps):
    flow = "steps:\n  - {table: A, as: result}\n  - select: B\n    value: \"{{ result | map(attribute='名称') }}\""
    assert steps(flow, result=VALUES["rows"])[1].value == ("茶", "米")


def test_what_is_computed_from_a_secret_is_a_secret_too(plan):
    secrets = plan("inputs: {p: {secret: true}}\nsteps:\n  - type: '{{ p | reverse }}'", {"p": "hunter2"}).secrets
    assert secrets.mask("sent 2retnuh") == "sent ***"
