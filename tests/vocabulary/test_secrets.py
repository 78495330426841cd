import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.vocabulary.results import Failure, RunResult, StepResult
from surefoot.vocabulary.secrets import Secrets

SPELLINGS = {
    "plain": str,
    "upper": str.upper,
    "path": quote,
    "form": quote_plus,
    "html": html.escape,
    "json": lambda text: json.dumps(text)[1:-1],
    "gbk form": lambda text: quote_plus(text, encoding="gb18030"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.text("ab9 &<>\"'\\/%+.*éß密😀", max_size=12).map(lambda middle: f"x{middle}z"))
def test_a_secret_is_masked_in_each_spelling(spelling, secret):
    assert Secrets([secret]).mask(f"({SPELLINGS[spelling](secret)})") == "(***)"


def test_a_secret_that_contains_another_is_masked_whole():
    assert Secrets(["hunter", "hunter2000"]).mask("hunter2000") == "***"


def test_a_blank_secret_masks_nothing():
    assert Secrets(["", " "]).mask("a b") == "a b"


def test_a_short_secret_spares_counts_statuses_and_output_names():
    secrets = Secrets(["1", "ok"])
    step = secrets.mask(StepResult(status="ok", number=1, step="read", output={"ok": [1, True]}))
    assert (step.status, step.number, step.output) == ("ok", 1, {"***": ["***", True]})
    failure = Failure(reason="hidden", message="1", step=1)
    run = secrets.mask(RunResult(status="ok", run="1", outputs={"book": "1"}, error=failure))
    assert (run.run, run.outputs, run.error.step, run.error.message) == ("1", {"book": "***"}, 1, "***")
