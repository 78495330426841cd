import base64
import html
import json
import math
from urllib.parse import quote, quote_plus, unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.vocabulary.results import Failure, RunResult, StepResult
from surefoot.vocabulary.secrets import Secrets, has_mask

SPELLINGS = {
    "plain": str,
    "upper": str.upper,
    "path": quote,
    "form": quote_plus,
    "html": html.escape,
    "json": lambda text: json.dumps(text)[1:-1],
    "gbk form": lambda text: quote_plus(text, encoding="gb18030"),
    "path twice": lambda text: quote(quote(text, safe="")),
    "form in a path": lambda text: quote(quote_plus(text)),
    "html twice": lambda text: html.escape(html.escape(text)),
    "decimal html": lambda text: "".join(it if it.isalnum() or it == " " else f"&#{ord(it)};" for it in text),
    "json for a script": lambda text: json.dumps(text)[1:-1].replace("&", r"\u0026").replace("<", r"\u003c"),
    "json twice": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.text("ab9 -&<>\"'\\/%+.*éß密😀", max_size=12).map(lambda middle: f"x{middle}z"))
def test_a_secret_is_masked_in_each_spelling(spelling, secret):
    assert Secrets([secret]).mask(f"({SPELLINGS[spelling](secret)})") == "(***)"


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(
    st.text("abXY019&?>~密", min_size=8, max_size=20),
    st.binary(max_size=7),
    st.binary(max_size=7),
    st.sampled_from([base64.b64encode, base64.urlsafe_b64encode, lambda it: quote(base64.b64encode(it)).encode()]),
)
def test_a_secret_is_masked_in_base64_wherever_it_starts(secret, before, after, encode):
    masked = Secrets([secret]).mask(encode(before + secret.encode() + after).decode())
    start, end = unquote(masked).rstrip("=").split("***")
    assert len(start) <= math.ceil(len(before) * 4 / 3)
    assert len(end) <= math.ceil(len(after) * 4 / 3)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.text("ab019密", min_size=8, max_size=20), st.randoms(use_true_random=False))
def test_a_long_secret_is_masked_however_it_is_grouped(secret, random):
    def grouped(gaps):
        return secret[0] + "".join(random.choice(["", "", *gaps]) + character for character in secret[1:])

    shown = grouped([" ", "-", " - ", "\n", "<br>", "<BR />", "\u00a0", "%20"])
    assert Secrets([grouped(" -")]).mask(f"({shown})") == "(***)"


def test_a_near_miss_of_a_secret_of_many_signs_does_not_hang():
    start = "密&_é~%+/" * 12
    assert Secrets([start + "a"]).mask(start + "b") == start + "b"


def test_dates_amounts_and_a_pages_own_stars_are_not_taken_for_secrets():
    text = "2027-01, 1234.5678, card ****2200"
    secrets = Secrets(["202701", "12345678", "4111111111112200"])
    secrets.add_as_shown("4111111111112200", "****2200")
    secrets.add_as_shown("4111111111112200", "card")
    assert (secrets.mask(text), has_mask(text)) == (text, False)
    assert all(has_mask(secrets.mask(it)) for it in ("202701202701", "*202701", "202701**202701*"))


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
