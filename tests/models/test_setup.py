import enum
import re
import subprocess
import sys
from datetime import date

import pytest
from pydantic import BaseModel, field_validator

from surefoot.models.checks import require_model
from surefoot.models.shapes import parse_shape
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "step 3 needs a model, and none is set; set SUREFOOT_MODEL"),
        ({"model": "None"}, "none is set"),
        ({"model": "gpt-5"}, "write it as provider:name"),
        ({"model": "antropic:x"}, 'unknown provider "antropic"; did you mean "anthropic"?'),
        ({"model": "gemini:x"}, "needs a key; set GOOGLE_API_KEY"),
        ({"model": "compatible:x"}, "set SUREFOOT_MODEL_URL"),
        ({"model": "ollama:x", "max_cost": 1}, "the price of ollama:x is not known; set max_tokens"),
        ({"model": "openai:x", "model_url": "127.0.0.1:1", "max_cost": 1}, "the price of openai:x is not known"),
        ({"model": "ollama:x", "prompts": "no-such-folder"}, "is not a folder with any of"),
    ],
)
def test_a_wrong_setup_says_how_to_mend_it(given, words):
    with pytest.raises(Invalid, match=re.escape(words)):
        require_model(Settings.load(**given), "step 3")


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [("decied.md", b"Pick", 'did you mean "decide.md"'), ("decide.md", b"version: 2\n", "empty"), ("decide.md", "请选择".encode("gbk"), "UTF-8")],
)  # fmt: skip
def test_a_wrong_override_is_named(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Invalid, match=words):
        require_model(Settings.load(model="ollama:x", prompts=tmp_path), "step 3")


def test_none_beats_a_model_in_the_environment(monkeypatch):
    monkeypatch.setenv("SUREFOOT_MODEL", "ollama:qwen3:8b")
    assert (Settings.load().model, Settings.load(model="none").model) == ("ollama:qwen3:8b", None)


def test_no_providers_library_is_loaded_before_a_call():
    program = """if True:
        import sys
        from surefoot.models import adviser, checks, shapes
        settings = checks.Settings.load(model="ollama:x")
        checks.require_model(settings, "it")
        adviser.Adviser(settings, adviser.Budget(settings), None, print)
        shapes.parse_shape({"a": "text"})
        assert not {"pydantic_ai", "openai", "genai_prices", "jsonschema"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_short_form_has_lists_choices_and_optional_parts():
    shape = parse_shape({"type": "text", "state?": ["paid", "open"], "lines": [{"count": "integer", "note": "text?"}]})
    checked = shape.check({"lines": [{"count": 2.0}], "type": "a"})
    assert str(checked) == str({"type": "a", "state": None, "lines": [{"count": 2, "note": None}]})
    with pytest.raises(ValueError, match=r"state: 'void' is not one of"):
        shape.check({"type": "a", "lines": [], "state": "void"})


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"lines": [{"price": "numbr"}]}, 'lines.price: unknown type "numbr"; did you mean "number"?'),
        ({"a": []}, "a: write a type"),
        (None, "write a type"),
        ({"type": "object", "required": 3}, "not a JSON Schema"),
        ({"$ref": "other.json"}, "own $defs"),
        ({"$ref": "#/$defs/a", "$defs": {"a": {"items": {"$ref": "#/$defs/a"}}}}, "cannot hold itself"),
    ],
)
def test_a_wrong_shape_is_explained(written, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        parse_shape(written)


def test_a_pydantic_class_brings_its_own_checks():
    class Line(BaseModel):
        unit: enum.Enum("Unit", {"KG": "kg"})

    class Order(BaseModel):
        due: date
        lines: list[Line]

        @field_validator("lines")
        @classmethod
        def not_empty(cls, lines):
            assert lines, "no lines"
            return lines

    shape = parse_shape(Order)
    assert "$ref" not in str(shape.schema)
    assert shape.build(shape.check({"due": "2026-03-05", "lines": [{"unit": "kg"}]})).due == date(2026, 3, 5)
    with pytest.raises(ValueError, match="no lines"):
        shape.check({"due": "2026-03-05", "lines": []})
