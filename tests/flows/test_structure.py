import json
import sys
import textwrap
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from surefoot.flows.planning import check_flow
from surefoot.flows.schema import json_schema

ROOT = Path(__file__).parents[2]
SITE = """url: https://shop.example/
inputs: {user: {default: clerk}}
targets: {save: Save}
groups: {find: {inputs: {order: {}}, steps: [click: site.save]}, pay: {steps: [{click: Pay, irreversible: true, expect: Paid}]}}
"""
PAY = "steps:\n- click: Pay\n  irreversible: true\n  expect: Paid\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stages:\n  a: {steps: [back], next: end}\n  b: {steps: [back]}", '3: nothing leads to the stage "b"'),
        ("stages:\n  a: {steps: [goto: c]}\n  b: {steps: [back]}\n  c: {steps: [back]}", "3: nothing leads to"),
        ("stages:\n  a: {steps: [goto: revew]}\n  review: {steps: [back]}", '2: unknown stage "revew"; did you mean'),
        ("stages:\n  a: {steps: [back], next: a}", '1: no stage leads to "end"'),
        ("fallback: end\nstages: {a: {steps: [back]}}", '1: unknown stage "end"'),
        ("stages:\n- a", '1: "stages" is a mapping'),
        ("steps: [back]\nstages: {a: {steps: [back]}}", '2: a flow has either "steps" or "stages"'),
        ("stages:\n  a: {steps: [back], retry: 2}", '2: unknown key "retry"; did you mean "retries"?'),
        (
            "stages:\n  a: {steps: [click: '{{ x }}']}\n  b: {steps: [{read: A, as: x}]}",
            '2: "x" is not read until later',
        ),
        ("steps:\n- goto: end\n- back", "3: this step can never run"),
        ("steps:\n- branch:\n  - steps: [back]", '3: "if" is missing'),
        ("steps:\n- branch:\n  - if: A\n    steps: [clik: B]", '4: unknown step "clik"'),
        ("steps:\n- {click: A, for_each: [1]}", '2: what "for_each" repeats goes under its "steps"'),
        ("steps:\n- {for_each: [1], steps: [{read: A, as: x}]}\n- click: '{{ x }}'", '3: unknown name "x"'),
        (
            "steps:\n- set: {n: 0}\n- for_each: [1]\n  steps: [set: {n: 1}]",
            '4: "n" already names a value outside the loop',
        ),
        ("steps:\n- {read: A, as: a, once: x}", '2: "once" is for an action'),
        (PAY + "  verify: [open: 'http://a/']", '5: "verify" needs evidence'),
        (PAY + "  verify: [{open: 'http://a/', expect: {no_text: Due}}]", '5: "verify" needs evidence'),
        (PAY + "  verify: [expect: Paid]", '5: "verify" may run in a new browser'),
        (
            "sites: shop.yaml\nsteps: [back]\ninterruptions:\n- {if: A, steps: [goto: end]}",
            "4: an interruption goes back",
        ),
        ("steps: [run: flow.yaml]", '1: "flow.yaml" would run itself'),
        ("steps: [run: shp.yaml]", '1: shp.yaml: there is no such file; did you mean "shop.yaml"?'),
        ("sites: shop.yaml\nsteps: [click: shop.sav]", '2: shop has no target "sav"; did you mean "save"?'),
        ("sites: shop.yaml\nsteps: [run: shop.fnd]", '2: unknown group "shop.fnd"; did you mean "shop.find"?'),
        ("sites: shop.yaml\nsteps: [run: shop.find]", '2: shop.find needs "order" under "with"'),
        ("sites: shop.yaml\nsteps: [click: '{{ shop.usr }}']", '2: shop: unknown input "usr"; did you mean "user"?'),
        ("steps: [call: 'tools.py:lokup']", '1: call: tools.py has no function "lokup"; did you mean "lookup"?'),
        ("steps: [{save: a.txt, data: 1}]", "1: save: the name must end in"),
        ("steps: [{extract: A, schema: {a: txt}}]", "1: schema:"),
        ("steps: [{notify: 'nonsense://x', body: a}]", "1: "),
        ("inputs: {a: {hosts: [b]}}\nsteps: [back]", '1: a: "hosts" is for an input with "secret: true"'),
        (SITE, "1: this is a site file"),
    ],
)
def test_a_wrong_structure_is_refused_with_its_line_and_cause(problem, write_flow, content, message):
    write_flow(SITE, "shop.yaml")
    write_flow("raise SystemExit\ndef lookup(): ...", "tools.py")
    assert problem(content).startswith(message)


@pytest.mark.parametrize(
    ("site", "message"),
    [
        ("url: shop.example", "shop.yaml:1: url: write it like"),
        ("version: 2\nurl: http://a/", "shop.yaml:1: this Surefoot reads site files of version 1"),
        ("url: http://a/\nlogin: [back]", 'shop.yaml:2: a site with a login needs "logged_in"'),
        ("url: http://a/\nlogged_in: A\nlogin: [type: '{{ pasword }}']", 'shop.yaml:3: unknown name "pasword"'),
        (SITE + "logged_in: A\nlogin: [run: site.pay]", "shop.yaml:4: a login may run many times"),
        ("url: http://a/\ninputs: {key: {env: SHOP_KEY}}", "give --input shop.key=VALUE or set SHOP_KEY"),
    ],
)
def test_a_wrong_site_file_is_refused_in_its_own_lines(problem, write_flow, site, message):
    write_flow(site, "shop.yaml")
    assert message in problem("sites: shop.yaml\nsteps: [open: shop]")


def test_a_cycle_lets_a_stage_use_what_a_later_one_gave(plan):
    flow = "stages:\n  a: {steps: [{goto: end, when: '{{ x is defined }}'}]}\n  b: {steps: [set: {x: 1}], next: a}"
    assert list(plan(flow).flow.routine.stages) == ["a", "b"]


def test_a_secret_can_come_from_the_keyring(plan, problem, monkeypatch):
    import keyring
    from keyring.backends import fail, null

    flow = "inputs: {p: {secret: true, keyring: shop/clerk}}\nsteps: [back]"
    backend = null.Keyring()
    monkeypatch.setattr(backend, "get_password", lambda *entry: {("shop", "clerk"): "hunter2"}[entry])
    monkeypatch.setattr(keyring.core, "_keyring_backend", backend)
    assert plan(flow).inputs == {"p": "hunter2"}
    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    assert "use a variable or a file" in problem(flow)
    monkeypatch.setitem(sys.modules, "keyring", None)
    assert "pip install keyring" in problem(flow)


def complaints(text, kind="flow"):
    """As an editor would have them."""
    data = json.loads(json.dumps(YAML(typ="safe").load(textwrap.dedent(text)), default=str))
    return list(jsonschema.Draft202012Validator(json_schema(kind)).iter_errors(data))


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/**/*.yaml")), ids=lambda path: path.name)
def test_every_example_passes_the_check_and_the_schema(path):
    is_site = path.parent.name == "sites"
    assert is_site or check_flow(path, {}, {}).flow.steps
    assert complaints(path.read_text(encoding="utf-8"), "site" if is_site else "flow") == []


def test_the_schema_takes_every_short_form():
    assert not complaints("""
        timeout: 5
        inputs: {a: , b: {default: 7}}
        interruptions: [{if: {text: [A, B]}, steps: [back, {reload: }, {screenshot: page}]}]
        steps:
          - {table: {columns: A}, columns: [A], limit: "{{ a }}", when: A}
          - {decide: Q, options: {a: Text, b: {if: B, required: true, goto: end}}, otherwise: [fail: No]}
          - {decide: Q, options: [a, b]}
          - {click: 5, irreversible: true, expect: {any: [A, {url: b}]}, once: x, verify: [expect: A]}
          - {notify: "{{ a }}", attach: a.csv}
    """)


@pytest.mark.parametrize(
    "steps", ["[clik: A]", "[{click: A, buton: left}]", "[fill: A]", "[{for_each: a, steps: [nope]}]"]
)
def test_the_schema_refuses_what_the_loader_does(steps):
    assert complaints(f"steps: {steps}")
