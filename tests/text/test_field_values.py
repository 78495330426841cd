from datetime import date

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from surefoot.text.field_values import parse_moment, same_code, same_value, shows_moments, with_dialling_code

repeatable = settings(database=None, deadline=None)
amounts = st.decimals(-(10**9), 10**9, places=2)
days = st.dates(date(1970, 1, 1), date(2068, 12, 31))
codes = st.text("0123456789ABCXYZ仓库", min_size=1).map("N".__add__)


@seed(1)
@repeatable
@given(st.text(), st.text())
def test_any_text_is_judged_and_is_the_same_as_itself(text, other):
    assert same_value(text, text)
    assert same_value(text, other) in (True, False)


@seed(2)
@repeatable
@given(amounts, amounts, st.sampled_from(["{:,.2f}", "$ {:,.2f}", "{:.4f}", "{:.2f} 元"]))
def test_a_formatted_amount_is_the_same_as_that_amount_alone(typed, held, form):
    assert same_value(f"{typed:f}", form.format(typed))
    assert same_value(f"{typed:f}", form.format(held)) == (typed == held)


@seed(3)
@repeatable
@given(codes, st.data())
def test_a_code_may_gain_separators_but_not_lose_a_character(code, data):
    at = data.draw(st.integers(0, len(code) - 1))
    assert same_value(code, f"{code[:at]}-{code[at:]}")
    assert not same_value(code, code[:at] + code[at + 1 :])


@seed(4)
@repeatable
@given(days, days, st.sampled_from(["%Y/%m/%d", "%Y年%m月%d日", "%B %d, %Y", "%d %b %Y"]))
def test_a_reformatted_date_is_the_same_as_that_day_alone(typed, held, form):
    assert same_value(str(typed), typed.strftime(form))
    assert same_value(str(typed), held.strftime(form)) == (typed == held)


@pytest.mark.parametrize(
    ("typed", "held"),
    [
        ("2026-03-04", "04/03/2026"),
        ("2026-03-04", "20/26/0304"),
        ("2026-03-04", "20260304"),
        ("2026-03-04 14:30", "2026-03-04"),
        ("14:30", "2:30 AM"),
        ("1234", "12.34"),
        ("86.5", "865"),
        ("-5", "5"),
        ("007", "7"),
        ("5 kg", "5"),
        ("Ada Lin", "AdaLin"),
        ("a@b.test", "ab.test"),
    ],
)
def test_a_change_is_no_formatting(typed, held):
    assert not same_value(typed, held)


def test_a_picked_day_may_be_shown_in_either_order():
    moments = [parse_moment("2026-03-04"), parse_moment("2026-03-09 14:30")]
    assert shows_moments("04/03/26 to 03/09/2026 2:30 PM", moments)
    assert not shows_moments("04/03/26 to 03/09/2026 2:30 AM", moments)


def test_the_indentation_of_code_counts():
    assert same_code("if a:\n  b", "if a:\n  b ")
    assert not same_code("if a:\n  b\nc", "if a:\n  b\n  c")


@pytest.mark.parametrize(
    ("typed", "held", "beside", "is_kept"),
    [
        ("1632 960412", "+44 1632960412", [], True),
        ("+44 1632 960412", "+44 1632960412", [], True),
        ("9123456789", "+91 91234 56789", [], True),
        ("138 0013 8000", "138 0013 8000", ["+86"], True),
        ("+44 1632 960412", "+44 441632960412", [], False),
        ("0044 1632 960412", "+44 00441632960412", [], False),
        ("8613800138000", "+86 8613800138000", [], False),
        ("+86 138 0013 8000", "+86 138 0013 8000", ["+86"], False),
    ],
)
def test_a_field_may_add_a_dialling_code_but_not_double_it(typed, held, beside, is_kept):
    assert same_value(typed, with_dialling_code(held, beside)) == is_kept
