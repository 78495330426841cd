"""Amounts as pages print them. What could be read in two ways is settled by its column, or refused."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from surefoot.text.normalize import is_blank, plain, quoted
from surefoot.vocabulary.errors import Invalid

_CODES = "USD EUR GBP CNY RMB JPY HKD TWD MOP SGD AUD CAD NZD CHF SEK NOK DKK PLN CZK RUB INR KRW THB MYR VND BRL MXN"
_NAMES = "人民币 美元 欧元 英镑 日元 港元 港币 元 円 kr zł Kč 件 个 笔 条 次 人 台 单 pcs"
_UNIT = "|".join([r"(?:[A-Z]{1,2})?[$¥€£₩₹₽₫฿]", *_CODES.split(), *_NAMES.split()])
_SAME_UNIT = {
    "元": "¥",
    "円": "¥",
    "CNY": "¥",
    "RMB": "¥",
    "人民币": "¥",
    "CN¥": "¥",
    "EUR": "€",
    "欧元": "€",
    "GBP": "£",
}
_SAME_UNIT |= {"USD": "$", "US$": "$", "美元": "$"}
_POWERS = {
    "万亿": 12,
    "亿": 8,
    "億": 8,
    "千万": 7,
    "百万": 6,
    "万": 4,
    "萬": 4,
    "千": 3,
    "k": 3,
    "K": 3,
    "%": -2,
    "‰": -3,
}
_AMOUNT = re.compile(
    rf"(?P<sign>[-+])? ?(?P<before>{_UNIT})? ?(?P<inner_sign>[-+])? ?(?P<open>\()?"
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{{0,40}}[0-9])?) ?(?P<power>{'|'.join(_POWERS)})?(?(open)\))"
    rf" ?(?P<after>{_UNIT})?(?P<last_sign>-)?"
)
_MARKS = str.maketrans("−–‒’", "---'", "\u200b\u200e\u200f")
# By decimal mark. Groups are of three, or of four (Chinese), or of two and then three (Indian).
_SPELLINGS = {
    ".": re.compile(
        r"(\d*|[1-9]\d{0,2}([,' ])\d{3}(\2\d{3})*|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,3}(,\d{4}){2,})(\.\d+)?"
    ),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}([.' ])\d{3}(\2\d{3})*)(,\d+)?"),
}


class _AmountReadings(NamedTuple):
    readings: dict[str, Decimal]
    """By decimal mark."""
    unit: str | None


def looks_like_amount(value: object) -> bool:
    return _printed(value) is not None


def amount_readings(text: str) -> dict[str, Decimal]:
    """By decimal mark."""
    return printed.readings if (printed := _printed(text)) else {}


def possible_amounts(text: str) -> set[Decimal]:
    return set(amount_readings(text).values())


def read_amounts(
    values: Sequence[object], decimal: str | None = None, *, one_unit: bool = False
) -> list[Decimal | None]:
    """Blank cells give None. `one_unit` refuses a mix of currencies, which cannot be added or compared."""
    if decimal not in (None, ".", ","):
        raise Invalid("decimal is '.' or ','")
    printed = [None if is_blank(value) else _required(value) for value in values]
    units = {each.unit: value for each, value in zip(printed, values, strict=True) if each and each.unit}
    if one_unit and len(units) > 1:
        first, second, *_ = (quoted(str(value)) for value in units.values())
        raise Invalid(f"{first} and {second} are in different units; keep the rows of one with | where")
    if one_unit and "%" in units:
        _refuse_bare_numbers(values, printed, units["%"])
    mark = decimal or _shown_mark(printed)
    return [each and _settled(value, each, mark) for each, value in zip(printed, values, strict=True)]


def decimal_mark(values: Sequence[object]) -> str | None:
    """The one that a column's values show, if they do."""
    return _shown_mark([_printed(value) for value in values])


def _shown_mark(printed: list[_AmountReadings | None]) -> str | None:
    shown = {mark for each in printed if each and len(each.readings) == 1 for mark in each.readings}
    return shown.pop() if len(shown) == 1 else None


def read_digits(digits: str, sign: str = "", power: int = 0) -> dict[str, Decimal]:
    """The number that digits with group and decimal marks stand for, under each decimal mark that fits them."""
    return {
        mark: Decimal(f"{sign}{re.sub(f'[^0-9{mark}]', '', digits).replace(',', '.')}e{power}")
        for mark, spelling in _SPELLINGS.items()
        if digits and digits.isascii() and spelling.fullmatch(digits)
    }


def unit_of(value: object) -> str | None:
    return printed.unit if (printed := _printed(value)) else None


def _refuse_bare_numbers(values: Sequence[object], printed: list[_AmountReadings | None], percentage: object) -> None:
    for value, each in zip(values, printed, strict=True):
        if each and not each.unit and any(each.readings.values()):
            raise Invalid(f"{quoted(str(percentage))} and {quoted(str(value))} are in different units; add the % sign")


def _required(value: object) -> _AmountReadings:
    if printed := _printed(value):
        return printed
    raise Invalid(f"{quoted(str(value))} is not an amount; leave its row out with | where, or clean it with | replace")


def _settled(value: object, printed: _AmountReadings, mark: str | None) -> Decimal:
    if mark in printed.readings:
        return printed.readings[mark]
    if mark:
        raise Invalid(f"{quoted(str(value))} does not fit decimal='{mark}'")
    readings = set(printed.readings.values())
    if len(readings) == 1:
        return readings.pop()
    # Chinese amounts always use a point, and no one prints dollars or pounds with a comma and three decimals.
    text = str(value)
    if printed.unit == "¥" or re.search("[万亿萬億]", text) or (printed.unit in ("$", "£") and "," in text):
        return printed.readings["."]
    options = " or ".join(f"decimal='{mark}' for {number.normalize():f}" for mark, number in printed.readings.items())
    raise Invalid(f"{quoted(text)} can be read in two ways; give the filter {options}")


def _printed(value: object) -> _AmountReadings | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(repr(value))
        return _AmountReadings(dict.fromkeys(_SPELLINGS, number), None) if number.is_finite() else None
    # Normalizing would make a digit of a footnote's mark.
    if not isinstance(value, str) or len(value) > 100 or re.search("[¹²³⁰-₉①-⒛]", value):
        return None
    text = plain(value.translate(_MARKS))
    bracketed = text.startswith("(") and text.endswith(")")
    match = _AMOUNT.fullmatch(text[1:-1].strip() if bracketed else text)
    if not match:
        return None
    signs = [sign for sign in ("(" * bracketed, *match.group("sign", "inner_sign", "open", "last_sign")) if sign]
    if len(signs) > 1:
        return None
    sign, digits, power = "-" if signs and signs != ["+"] else "", match["digits"], _POWERS.get(match["power"], 0)
    readings = read_digits(digits, sign, power)
    unit = "%" if power < 0 else match["after"] or match["before"]
    return _AmountReadings(readings, _SAME_UNIT.get(unit, unit)) if readings else None
