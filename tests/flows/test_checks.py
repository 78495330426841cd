import pytest

from surefoot.flows.planning import check_flow

WITH_INPUTS = """
    inputs:
      order: {default: A17}
      password: {secret: true}
    steps:
      - fill: Order
        value: "{{ order }}"
"""


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name: A\nstep: [back]", '2: unknown key "step"; did you mean "steps"?'),
        ("name: A", '1: "steps" is missing'),
        ("steps: []", '1: "steps" is a list of one or more steps'),
        ("stages: []\nversion: 2", "2: this Surefoot reads flows of version 1"),
        ("steps: [back]\ntimeout: soon", "2: timeout: 'soon' is not a duration"),
        ("steps: [back]\nviewport: big", "2: viewport: write it like 1280x720"),
        ("steps: [back]\nallow:\n  - a.example\n  - http://b.example", '4: allow: "http://b.example" is not a host'),
        ("steps:\n  - back\n  - clik: A", '3: unknown step "clik"; did you mean "click"?'),
        ("steps:\n  - click: A\n    expcet: B", '3: unknown key "expcet"; did you mean "expect"?'),
        ("steps:\n  - click:\n      name: A\n      role: buton", '4: role: unknown role "buton"; did you mean'),
        ("steps:\n  - fill: A", '2: "value" is missing'),
        ("steps:\n  - [click, A]", "2: a step is a mapping"),
        ("steps:\n  - click: {ref: '@1'}", "2: a ref lasts only as long as one view"),
        ("steps:\n  - open: /orders", "2: no site is open yet"),
        ("inputs: {a: {default: /x}}\nsteps:\n  - open: '{{ a }}'", "3: no site is open yet"),
        ("steps:\n  - upload: A\n    file:\n      - flow.yaml\n      - b.txt", '5: there is no file "b.txt" to upload'),
        ("steps:\n  - {read: A, as: x}\n  - {read: B, as: x}", '3: "x" already names the output on line 2'),
        ("inputs: {x: {}}\nsteps:\n  - {read: B, as: x}", '3: "x" already names the input on line 1'),
        ("inputs: {order: {}}\nsteps:\n  - click: '{{ ordr }}'", '3: unknown name "ordr"; did you mean "order"?'),
        ("steps:\n  - click: '{{ x }}'\n  - {read: A, as: x}", '2: "x" is not read until later'),
        ("steps:\n  - {read: '{{ x }}', as: x}", '2: "x" is not read until later'),
        ("steps:\n  - {read: A, as: '{{ x }}'}", '2: "as" cannot be a template'),
        ("steps:\n  - click: '{{ x'", "2: wrong template: unexpected end of template"),
        ("inputs: {k: {default: Entr}}\nsteps:\n  - press: '{{ k }}'", '3: press: unknown key "Entr"; did you mean'),
        ("steps:\n  - {read: A, as: x}\n  - {click: '{{ x }}', buton: left}", '3: unknown key "buton"'),
        ("steps: [back]\ninputs:\n  a: A17", "3: a: an input is written like {default: A17}"),
        ("steps: [back]\ninputs:\n  a: {secert: true}", '3: unknown key "secert"; did you mean "secret"?'),
        ("steps: [back]\ninputs:\n  order-id: {}", '3: a template could not use the name "order-id"'),
        ("steps: [back]\ninputs:\n  a: {}\n  A: {}", '4: the inputs "a" and "A" differ only in case'),
    ],
)
def test_a_wrong_flow_is_refused_with_its_line_and_cause(problem, content, message):
    assert problem(content).startswith(message)


def test_a_flow_is_named_after_its_file_unless_it_has_a_name(plan):
    assert plan("version: 1\nsteps: [back]").flow.name == "flow"
    assert plan("name: Pay\nsteps: [back]").flow.name == "Pay"


def test_steps_that_take_nothing_can_be_written_in_every_usual_way(steps):
    written = steps("steps:\n  - back\n  - reload:\n  - close_tab: null\n  - screenshot:\n  - back: true")
    assert [step.verb for step in written] == ["back", "reload", "close_tab", "screenshot", "back"]


def test_a_value_that_a_later_page_gives_is_not_judged_in_advance(plan):
    flow = plan("""
        steps:
          - {read: A, as: x}
          - {open: "{{ x }}", timeout: "{{ x }}", dialog: "{{ x }}", expect: {response: a, status: "{{ x }}"}}
          - {click: {role: "{{ x }}"}, button: "{{ x }}", expect: {target: a, state: "{{ x }}"}}
          - {table: A, limit: "{{ x }}", links: "{{ x }}"}
          - {upload: A, file: "{{ x }}"}
          - press: "{{ x }}"
          - scroll: "{{ x }}"
          - screenshot: "{{ x }}"
    """).flow
    assert len(flow.steps) == 8


def test_a_given_input_beats_the_environment_which_beats_the_default(plan, monkeypatch):
    monkeypatch.setenv("SUREFOOT_INPUT_PASSWORD", "hunter2")
    assert plan(WITH_INPUTS).inputs == {"order": "A17", "password": "hunter2"}
    monkeypatch.setenv("SUREFOOT_INPUT_ORDER", "B2")
    assert plan(WITH_INPUTS).inputs["order"] == "B2"
    assert plan(WITH_INPUTS, {"order": 7}).inputs["order"] == "7"
    assert plan(WITH_INPUTS, {"order": ""}).inputs["order"] == ""


def test_a_default_and_the_same_value_given_are_one_job_whatever_the_secrets(plan):
    by_default, by_hand = plan(WITH_INPUTS, {"password": "a"}), plan(WITH_INPUTS, {"password": "b", "order": "A17"})
    assert by_default.public_inputs == by_hand.public_inputs == {"order": "A17"}


def test_wrong_inputs_are_named(problem, monkeypatch):
    monkeypatch.setenv("SUREFOOT_INPUT_PASSWORD", "")
    assert problem(WITH_INPUTS).startswith('3: input "password" is required; give --input password=VALUE or set')
    assert problem(WITH_INPUTS, {"pasword": "x"}) == 'unknown input "pasword"; did you mean "password"?'
    assert problem(WITH_INPUTS, {"password": ["x"]}).startswith('input "password" must be text')
    assert problem(WITH_INPUTS, {"password": "caf\udce9"}).startswith('input "password" is not valid text')


def test_checking_does_not_need_the_inputs(write_flow):
    assert check_flow(write_flow(WITH_INPUTS), {}, {}).missing_inputs == ["password"]


@pytest.mark.parametrize("step", ["press: '{{ p }}'", "type: '{{ p[:5] | int }}'", "{upload: A, file: '{{ p[1:] }}'}"])
def test_a_message_about_a_secret_does_not_repeat_it(problem, step):
    assert "unte" not in problem(f"inputs: {{p: {{secret: true}}}}\nsteps:\n  - {step}", {"p": "hunter+2"})


def test_a_given_setting_beats_the_flows_which_beats_the_environment(plan, monkeypatch):
    monkeypatch.setenv("SUREFOOT_LOCALE", "fr-FR")
    flow = "timeout: 3s\ntime_limit: 2m\nlocale: zh-CN\nviewport: 800x600\nsteps: [back]"
    settings = plan(flow, timeout="5s", viewport=None).settings
    assert (settings.timeout, settings.time_limit, settings.locale, settings.viewport) == (5, 120, "zh-CN", (800, 600))


def test_the_flows_allow_list_and_a_given_one_both_hold(plan, problem):
    flow = "allow: ['*.a.example', b.example]\nsteps: [back]"
    assert plan(flow, allow=["shop.a.example", "c.example"]).settings.allow == ("shop.a.example",)
    assert "none of that" in problem(flow, allow="c.example")


def test_an_unknown_setting_is_named(problem):
    assert problem("steps: [back]", haeded=True) == 'wrong setting: unknown key "haeded"; did you mean "headed"?'
