import json

import pytest
from ruamel.yaml import YAML

from surefoot.authoring.devtools_import import import_recording
from surefoot.cli.app import invoke
from surefoot.vocabulary.errors import Invalid

OPEN = {"type": "navigate", "url": "https://shop.test/"}


def on(kind, *selectors, **keys):
    chains = [each if isinstance(each, list) else [each] for each in selectors]
    return {"type": kind, "target": "main", "selectors": chains, **keys}


def key(name, *kinds):
    return [{"type": kind, "target": "main", "key": name} for kind in kinds or ("keyDown", "keyUp")]


@pytest.fixture
def imported(tmp_path):
    def convert(*steps):
        (tmp_path / "a.json").write_text(json.dumps({"title": "订单", "steps": [OPEN, *steps]}), "utf-16")
        saved = import_recording(tmp_path / "a.json", tmp_path / "a.yaml")
        return YAML(typ="safe").load(saved.text), saved

    return convert


@pytest.mark.parametrize(
    ("steps", "written"),
    [
        ([on("click", "#a", "aria/保存", "text/保存")], [{"click": "保存"}]),
        ([on("click", ["aria/\uf0c7 Save", 'aria/[role="generic"]'])], [{"click": "Save"}]),
        ([on("click", 'aria/Orders[role="link"]')], [{"click": {"name": "Orders", "role": "link"}}]),
        ([on("click", ["aria/A17", 'aria/[role="checkbox"]'])], [{"click": {"role": "checkbox", "within": "A17"}}]),
        ([on("click", "li", "text/Quarterly report")], [{"click": {"contains": "Quarterly report"}}]),
        ([on("click", "xpath///a", "pierce/#x", button="secondary")], [{"click": {"css": "#x"}, "button": "right"}]),
        ([on("click", "aria/{{ x }}")], [{"click": "{{ '{' }}{{ '{' }} x }}"}]),
        ([on("click", "aria/A"), on("doubleClick", "aria/A")], [{"double_click": "A"}]),
        ([on("click", "aria/Next"), on("click", "aria/Next")], [{"click": "Next"}] * 2),
        ([*key("Control", "keyDown"), *key("s"), *key("Control", "keyUp")], [{"press": "Control+s"}]),
        ([on("change", "form > select", "aria/Size", value="2")], [{"select": "Size", "value": "{{ size }}"}]),
        ([on("change", "aria/Scan", value="C:\\fakepath\\a.pdf")], [{"upload": "Scan", "file": "{{ scan }}"}]),
        ([on("waitForElement", "text/Busy", visible=False)], [{"expect": {"target": "Busy", "state": "hidden"}}]),
        (
            [on("click", "aria/Pick", target="https://shop.test/popup"), on("click", "aria/Go")],
            [{"click": "Pick"}, {"switch_tab": 1}, {"click": "Go"}],
        ),
        (
            [
                on("click", "aria/A", target="https://p.test/"),
                on("click", "aria/B"),
                on("click", "aria/C", target="https://p.test/"),
            ],
            [{"click": "A"}, {"switch_tab": 1}, {"click": "B"}, {"switch_tab": "https://p.test/"}, {"click": "C"}],
        ),
        ([*key("Alt", "keyDown"), on("click", "aria/A"), *key("Enter")], [{"click": "A"}, {"press": "Enter"}]),
        (
            [*key("Shift", "keyDown"), on("click", "aria/A"), *key("Shift")],
            [{"click": "A", "modifiers": ["Shift"]}],
        ),
    ],
)
def test_steps_are_in_a_persons_words(imported, steps, written):
    assert imported(*steps)[0]["steps"][1:] == written


@pytest.mark.parametrize("field", [["aria/密码", "#p"], ["#adminPwd"], ["#f2"]])
def test_typing_becomes_one_fill_and_a_password_a_secret(imported, field):
    flow, saved = imported(
        on("click", "aria/User", "#u"),
        on("change", "aria/User", "#u", value="anm"),
        *key("Backspace"),
        on("change", "aria/User", "#u", "text/anm", value="ann"),
        *key("Tab"),
        on("change", *field, value="Hunt"),
        *key("Shift"),
        on("change", *field, "text/Hunt", value="Hunt3r!x"),
        *key("Enter"),
    )
    assert [next(iter(step)) for step in flow["steps"]] == ["open", "fill", "fill", "press"]
    assert list(flow["inputs"].values()) == [{"default": "ann"}, {"secret": True}]
    assert "Hunt" not in saved.text


def test_each_secret_has_one_input_and_is_nowhere_in_the_flow(imported):
    flow, saved = imported(
        on("change", "#old [type=password]", value="Hunt3r!old"),
        on("change", "#new [type=password]", value="Hunt3r!new"),
        on("change", "aria/Repeat password", value="Hunt3r!new"),
        on("click", "#shown", "text/Hunt3r!new"),
        {"type": "navigate", "url": "https://ann:Hunter@shop.test/?page=2&access_token=Hunted#top"},
    )
    assert [step["value"] for step in flow["steps"][1:4]] == ["{{ password }}", *["{{ password_2 }}"] * 2]
    assert flow["steps"][-1] == {"open": "https://shop.test/?page=2&access_token={{ access_token }}#top"}
    assert "Hunt" not in saved.text


def test_what_cannot_be_written_is_named(imported):
    flow, saved = imported(
        {"type": "waitForExpression", "expression": "1"},
        {"type": "customStep", "name": "sign", "parameters": {}},
        on("click", "xpath///div[3]"),
        {"type": "scroll", "y": 9},
    )
    assert [next(iter(step)) for step in flow["steps"]] == ["open", "human", "human"]
    assert [note.split("(")[1].split(")")[0] for note in saved.notes] == [
        *("waitForExpression", "customStep sign", "click", "scroll")
    ]
    assert "# Check: this step follows a waitForExpression" in saved.text


@pytest.mark.parametrize(
    ("content", "said"),
    [("await page.click()", "not JSON"), ("[]", "not a DevTools"), ('{"title": "a", "steps": [{}]}', "step 1")],
)
def test_another_file_is_refused(tmp_path, content, said):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(Invalid, match=said):
        import_recording(tmp_path / "a.json", tmp_path / "a.yaml")


def test_the_command_saves_beside_the_recording(tmp_path, capsys):
    (tmp_path / "a.json").write_text(json.dumps({"title": "", "steps": [OPEN]}))
    assert invoke(["import", str(tmp_path / "a.json")]) == 0
    assert capsys.readouterr().out == (tmp_path / "a.yaml").read_text()
