import datetime as dt
import json
from decimal import Decimal

import pyotp
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.flows.language.templates import BadTemplate, Template

KEY = "JBSWY3DPEHPK3PXP"
ROWS = [
    {"No": "A10", "Total": "¥1,000.00", "Day": "02/01/2026", "State": "Paid"},
    {"No": "A9", "Total": "¥90.10", "Day": "31/12/2025 23:00", "State": "Open"},
    {"No": "A11", "Total": "-", "Day": "", "State": "Unpaid"},
    {"No": "A2", "Total": "1.2万", "Day": "01/02/2026", "State": "Paid"},
]


def computed(expression, **values):
    return json.loads(Template("{{ (" + expression + ") | tojson }}").render({"rows": ROWS} | values))


@pytest.mark.parametrize(
    ("text", "amount"),
    {
        "¥1,234.50": 1234.5, "1.234,50 €": 1234.5, "1\u202f234,5": 1234.5, "CHF 1'234.50": 1234.5, "￥１２．５": 12.5,
        "(12.00)": -12, "$(12.00)": -12, "−5": -5, "5-": -5, "-¥5": -5, "¥-5": -5, "1.2万": 12000, "1.234亿元": 123400000,
        "12%": 0.12, "¥1,234": 1234, "$1,234": 1234, "0.125": 0.125, "1234,567": 1234.567, "1,234,567": 1234567,
        "12,34,567.00": 1234567, "3件": 3, ".5": 0.5, "0": 0,
    }.items(),
)  # fmt: skip
def test_an_amount_is_read_as_printed(text, amount):
    assert computed("x | amount", x=text) == amount


@pytest.mark.parametrize(
    "text",
    ["", "n/a", "1-2", "1 2", "1,23,4", "1.2.3", "about 5", "-(5)", "5²", "1e5", "5 M", "2026-01-02", None, True],
)
def test_what_is_not_an_amount_is_refused(text):
    with pytest.raises(BadTemplate, match="not an amount"):
        computed("x | amount", x=text)


@pytest.mark.parametrize(
    ("text", "moment"),
    {
        "2026年1月2日": "00:00", "2026年1月2日 星期五 下午3:04": "15:04", "2026年01月02日15时04分": "15:04",
        "Jan. 2, 2026, 3:04 p.m.": "15:04", "January 2nd, 2026 at 12:30 AM": "00:30", "Jan. 2, 2026, noon": "12:00",
        "Jan. 2, 2026, midnight": "00:00", "Jan. 2, 2026, 3 p.m.": "15:00", "Fri, 02 Jan 2026 15:04:05 GMT": "15:04",
        "2026/1/2 9:05": "09:05", "2026-01-02T15:04:05.123+08:00": "15:04", "20260102": "00:00", "2-Jan-2026": "00:00",
    }.items(),
)  # fmt: skip
def test_a_date_is_read_as_printed(text, moment):
    assert computed("x | date('%Y-%m-%d %H:%M')", x=text) == f"2026-01-02 {moment}"


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("['1.234', '2,5', ''] | amount", [1234, 2.5, ""]),
        ("['1.234', '2.5'] | amount", [1.234, 2.5]),
        ("'1.234' | amount(decimal=',')", 1234),
        ("['01/02/2026', '01/13/2026'] | date", ["2026-01-02", "2026-01-13"]),
        ("'01/02/26' | date(order='dmy')", "2026-02-01"),
        ("'03/03/2026' | date", "2026-03-03"),
        ("'2026-03-01' | add_days(-1) | date('%Y年%-m月%d日')", "2026年2月28日"),
        ("'2026-01-02T15:04:05' | add_days('30')", "2026-02-01 15:04:05"),
        ("rows | total('total')", 13090.1),
        ("[] | total('Total')", 0),
        ("['0.1', '0.2'] | sum", 0.3),
        ("[0.1 + 0.2, 19.9 * 3, 2.675 | round(2), -2.5 | round, -7.5 // 2]", [0.3, 59.7, 2.68, -3, -4]),
        ("rows | take(1) | pick('State', 'No')", [{"State": "Paid", "No": "A10"}]),
        ("[{'a': '9%'}, {'a': '12%'}] | where('a', '>', '10%')", [{"a": "12%"}]),
        ("[{'a': '007'}, {'a': '7'}] | where('a', '==', '7')", [{"a": "7"}]),
        ("['1.2 kg', '1.15 kg'] | sort_by(kind='text') | length", 2),
    ],
)
def test_an_expression_gives_plain_data(expression, result):
    assert computed(expression) == result


@pytest.mark.parametrize(
    ("query", "numbers"),
    [
        ("largest(2, 'Total')", "A2 A10"),
        ("smallest('1', 'Total')", "A9"),
        ("largest(1, 'Day')", "A2"),
        ("sort_by('Total', 'amount') | reverse | take(3)", "A2 A10 A9"),
        ("sort_by('Day')", "A11 A9 A10 A2"),
        ("sort_by('No')", "A2 A9 A10 A11"),
        ("where('Total', '>', 1000)", "A2"),
        ("where('Total', '>=', '1000')", "A10 A2"),
        ("where('Total', '==', '1000', 'amount')", "A10"),
        ("where('Day', '==', '2025-12-31')", "A9"),
        ("where('Day', '<=', '2026年1月2日')", "A10 A9"),
        ("where('Day', '>', '2025-12-31 22:00')", "A10 A9 A2"),
        ("where('State', '!=', 'Paid')", "A9 A11"),
        ("where('State', 'in', ['Open', 'Unpaid'])", "A9 A11"),
        ("where('No', 'contains', 'A1')", "A10 A11"),
    ],
)
def test_rows_are_chosen_by_what_their_cells_mean(query, numbers):
    assert computed(f"rows | {query} | map(attribute='No') | join(' ')") == numbers


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        (
            "'1.234' | amount",
            "\"1.234\" can be read in two ways; give the filter decimal='.' for 1.234 or decimal=',' for 1234",
        ),
        ("['1,234', '1,5', '1.5'] | total", "two ways"),
        ("'1,5' | amount('.')", "does not fit"),
        ("'01/02/2026' | date", "order='dmy' for 2026-02-01 or order='mdy' for 2026-01-02"),
        ("['13/01/2026', '01/13/2026'] | date", "does not fit the order"),
        ("'26-01-02' | date", "short year"),
        ("'2026-02-30' | date", "is not a date"),
        ("'2026-01-02 to 2026-01-05' | date", "is not a date"),
        ("'2026-01-02' | date('YYYYMMDD')", "not a date format"),
        ("['$5', '5 €'] | total", "different units"),
        ("['5%', '5'] | total", "different units"),
        ("[{'a': '$5'}] | where('a', '>', '¥1')", "different units"),
        ("['9', '10', 'n/a'] | sort_by", '"n/a" is not an amount'),
        ("['9 kg', '10 kg'] | largest(1)", "is not an amount"),
        ("rows | where('Total', '==', '1000')", "may be the same amount"),
        ("[{'a': '9%'}] | where('a', '>', 5)", "'5%'"),
        ("rows | where('Total', '=>', 1)", "not a comparison"),
        ("rows | largest('Total', 3)", "largest(10, 'Total')"),
        ("rows | total('Totl')", 'did you mean "Total"'),
        ("rows[0].Totl | amount", 'did you mean "Total"'),
        ("rows[0].Totl", 'did you mean "Total"'),
        ("rows | total", "name the column"),
    ],
)
def test_what_would_be_a_guess_is_refused(expression, message):
    with pytest.raises(BadTemplate) as refusal:
        computed(expression)
    assert message in str(refusal.value)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_money_adds_up_exactly_in_any_spelling(cents, marks):
    printed = [f"{Decimal(each).scaleb(-2):,} €".translate(str.maketrans(",.", marks)) for each in cents]
    assert Decimal(Template("{{ x | total }}").render({"x": printed})) == Decimal(sum(cents)).scaleb(-2)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.lists(st.dates(dt.date(1990, 1, 1), dt.date(2060, 1, 1))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y"]),
)
def test_a_column_of_dates_is_read_rightly_or_refused(days, pattern):
    try:
        assert computed("x | date", x=[day.strftime(pattern) for day in days]) == [day.isoformat() for day in days]
    except BadTemplate:
        assert all(day.day <= 12 for day in days)


def test_a_table_of_100_000_rows_fits_the_limits():
    rows = [{"No": f"SO-2026-{number:012}", "Total": f"¥{number}.10"} for number in range(100_000)]
    assert computed("rows | pick('No', 'Total') | largest(1, 'Total')", rows=rows) == rows[-1:]
    assert computed("rows | map(attribute='No') | length", rows=rows) == 100_000


@pytest.mark.filterwarnings("ignore:Loaded a 80-bit")
@pytest.mark.parametrize(
    "key",
    [
        KEY,
        "jbsw y3dp ehpk 3pxp",
        f"otpauth://totp/Shop:ann?secret={KEY}&issuer=Shop",
        f"otpauth://totp/Contoso:ann@contoso.com?secret={KEY}&issuer=Microsoft",
    ],
)
def test_a_totp_key_gives_the_current_code(key):
    before = pyotp.TOTP(KEY).now()
    assert computed("key | totp", key=key) in (before, pyotp.TOTP(KEY).now())


@pytest.mark.parametrize(
    "key",
    [
        "hunter2!",
        "password",
        "123456",
        f"otpauth://hotp/a?secret={KEY}&counter=1",
        f"otpauth://totp/a?secret={KEY}&digits=x",
    ],
)
def test_a_bad_totp_key_is_not_quoted(key):
    with pytest.raises(BadTemplate, match="TOTP key") as refusal:
        computed("key | totp", key=key)
    assert key not in str(refusal.value)


def test_a_column_of_amounts_becomes_numbers():
    assert [(row["No"], row["Total"]) for row in computed("rows | amounts('Total')")] == [
        ("A10", 1000),
        ("A9", 90.1),
        ("A11", ""),
        ("A2", 12000),
    ]
