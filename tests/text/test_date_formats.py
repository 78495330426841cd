import pytest

from surefoot.text.date_formats import date_as_asked, same_date_text


@pytest.mark.parametrize(
    ("value", "hint", "typed"),
    [
        ("2026-03-04", "dd/mm/yyyy", "04/03/2026"),
        ("2026-03-04", "Due date (MM/DD/YY)", "03/04/26"),
        ("2026-03-04", "TT.MM.JJJJ", "04.03.2026"),
        ("2026-03-04", "m/d/yyyy", "3/4/2026"),
        ("2026-03-04", "DD-MMM-YYYY", "04-Mar-2026"),
        ("2026-03-04", "格式：yyyyMMdd", "20260304"),
        ("2026-03-04", "yyyy年MM月dd日", "2026年03月04日"),
        ("2026-03-04", "年/月/日", "2026/03/04"),
        ("2026-03", "MM / YY", "03 / 26"),
        ("2026-03-04 14:30", "dd.mm.yyyy HH:mm", "04.03.2026 14:30"),
        ("2026-03-04 14:30", "dd.mm.yyyy", None),
        ("2026-03-04 14:30", "mm/dd/yyyy hh:mm a", None),
        ("2026-03-04", "mm/yy", None),
        ("2026-03-04", "Add my summary", None),
        ("04/03/2026", "mm/dd/yyyy", None),
    ],
)
def test_a_date_is_written_as_its_field_asks(value, hint, typed):
    assert date_as_asked(value, ["Start", hint]) == typed


def test_a_field_may_drop_zeros_but_not_swap_the_day_and_the_month():
    assert same_date_text("04/03/2026", "4.3.2026")
    assert not same_date_text("04/03/2026", "03/04/2026")
