from datetime import date

import pytest

from surefoot.text.page_text import PageText


@pytest.mark.parametrize(
    ("page", "there", "not_there"),
    [
        ("1,234", [1234], [234, 1, 1.234]),
        ("共¥1,234.50元", [1234.5], [1234, 50, 234.5]),
        ("1.234,50 € and 2.000", [1234.5, 2000], [1.234, 2]),
        ("2.000 kg", [2], [2000]),
        ("1\u202f234,50", [1234.5], [234.5, 1]),
        ("0,125 and 12,34,567", [0.125, 1234567], [125]),
        ("-5 and -$7.10 and $-8", [-5, -7.1, -8], [5, 7.1, 8]),
        ("Owed (12.00)", [-12, 12], [0]),
        ("SO-1001 A17 v1.2.3 at 10:30", [], [1001, -1001, 17, 1.2, 2.3, 10, 30]),
        ("2026-03-05, Mar 7, 2025", [], [2026, 3, 5, -3, 7, 2025]),
        ("|3|５７.００|15%|4kg|9.", [3, 57, 15, 4, 9], [0.15]),
    ],
)
def test_a_number_is_read_whole(page, there, not_there):
    assert [number for number in there + not_there if PageText(page).has_number(number)] == there


@pytest.mark.parametrize(
    ("page", "there", "not_there"),
    [
        ("Alder  Foods, Ltd.", ["alder foods", "Foods, Ltd."], ["Alde", "Alder Food", "", " "]),
        ("Unpaid. Not paid", ["Not paid"], ["Paid"]),
        ("A17-2 A170 1,234 5.50", ["A17-2", "1,234"], ["A17", "234", "1", "50", "5"]),
        ("ann@example.com.au", ["ann@example.com.au"], ["ann@example.com", "example.com.au"]),
        ("客户张三的订单A17未通过", ["张三", "A17", "未通过"], ["通过", "李四"]),
        ('By link "Ann \\"Jo\\" Lee"', ['Ann "Jo" Lee'], ["Ann Lee"]),
    ],
)
def test_text_is_matched_in_whole_words(page, there, not_there):
    assert [text for text in there + not_there if PageText(page).has_text(text)] == there


@pytest.mark.parametrize(
    "page",
    ["2026-03-05T10:00", "2026/3/5", "2026年3月5日", "05.03.2026", "March 5, 2026", "Mar. 5th 2026", "5 Mar 2026", "05-MAR-2026", "5/3/2026 to 20/3/2026", "3/5/2026 to 3/20/2026"],
)  # fmt: skip
def test_a_date_is_read_as_the_page_prints_it(page):
    assert PageText(page).has_date(date(2026, 3, 5))
    assert not PageText(page).has_date(date(2026, 5, 3))
