"""The catalogues, against the messages in the source."""

import ast
import copy
import json
import re
from collections import Counter
from pathlib import Path

import surefoot
from surefoot.text.messages import LOCALES, Translatable, catalogue, translate

SOURCE = Path(surefoot.__file__).parent
SCRIPTS = [file for file in (SOURCE / "console/static/js").rglob("*.js") if file.name != "i18n.js"]
CALL = re.compile(r"""(?<![\w.$])(?<!\\)(?:t|tNodes)\(\s*(?:("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*[,)])?""")


def templates():
    for file in SCRIPTS:
        text = file.read_text("utf-8")
        for call in CALL.finditer(text) if "i18n.js" in text else ():
            assert call[1], f"{file.name} has a template that is not one string: {text[call.start() :][:60]}"
            yield ast.literal_eval(call[1])
    for file in SOURCE.rglob("*.py"):
        text = file.read_text("utf-8")
        for node in ast.walk(ast.parse(text)) if "surefoot.text.messages" in text else ():
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Translatable":
                assert isinstance(node.args[0], ast.Constant), f"{file.name}:{node.lineno} has no plain template"
                yield node.args[0].value


def test_every_message_has_a_translation_and_every_translation_a_message():
    used, translated = set(templates()), set(catalogue("zh"))
    assert sorted(used - translated) == []
    assert sorted(translated - used) == []


def test_no_message_is_in_two_catalogues():
    found = Counter(template for file in (LOCALES / "zh").glob("*.json") for template in json.loads(file.read_bytes()))
    assert [template for template, files in found.items() if files > 1] == []


def test_a_translation_has_the_values_of_its_template():
    for file in (LOCALES / "zh").glob("*.json"):
        for template, text in json.loads(file.read_bytes()).items():
            assert text and set(re.findall(r"\{\w+\}", text)) == set(re.findall(r"\{\w+\}", template)), template


def test_a_message_is_english_text_until_it_is_translated():
    values = {"needed": Translatable("role::admin"), "name": "{role}", "role": Translatable("role::viewer")}
    message = copy.deepcopy(Translatable("this needs the role {needed}, and {name} has the role {role}", **values))
    assert message == "this needs the role admin, and {role} has the role viewer"
    assert translate(message, "zh") == "此操作需要管理员权限，{role} 当前的角色是查看者"
    assert [Translatable("{count} row|{count} rows", count=count) for count in (0, 1, 2)] == [
        "0 rows",
        "1 row",
        "2 rows",
    ]
