"""A regular expression for the ways in which fields, pages and encoders write a secret."""

import base64
import re
from html.entities import codepoint2name

# A shorter secret would be found, with gaps, in dates and amounts.
_SHORTEST_GROUPED = 8
# The Base64 of a shorter one would be found in ordinary words.
_SHORTEST_IN_BASE64 = 4

_PERCENT = "%(?:25)*"
_BREAK = r"\s|<w?br ?/?>|[\u00ad\u200b]"
_SPACE = rf"{_BREAK}|\+|{_PERCENT}(?:2[0B]|0[9AD])|\\+[nrt]|&nbsp;"
_GROUPING = rf"{_SPACE}|-"
_BASE64_SIGNS = {"+": f"(?:[-+]|{_PERCENT}2[Bb])", "/": rf"(?:[/_]|\\/|{_PERCENT}2[Ff])"}


def any_spelling(secret: str) -> str:
    """To be compiled with `re.IGNORECASE`."""
    return "|".join([_as_text(secret.strip()), *_in_base64(secret)])


def _as_text(secret: str) -> str:
    """Character by character, since encoders disagree on which characters to escape."""
    is_grouped = len(re.sub(r"[\s-]", "", secret)) >= _SHORTEST_GROUPED
    parts: list[str] = []
    # A field may put other gaps between a long secret's characters than those that it was given with.
    for gap, character in re.findall(r"([\s-]*)([^\s-]|-$)" if is_grouped else r"(\s*)(\S)", secret):
        if gap and is_grouped:
            parts.append(f"(?:{_SPACE}|{_character('-')})*" if parts else f"{_character('-')}*")
        elif gap:
            parts.append(f"(?:{_SPACE})+")
        elif is_grouped and parts:
            parts.append(f"(?:{_GROUPING if character.isalnum() else _BREAK})*+")
        parts.append(_character(character))
    return "".join(parts)


def _character(character: str) -> str:
    """No two spellings match the same text, or a near miss would take exponential time."""
    if character.isascii() and character.isalnum():
        return character
    code, units = ord(character), character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    names = [f"#0*{code}", f"#x0*{code:x}", *filter(None, ["apos" if character == "'" else codepoint2name.get(code)])]
    spellings = [
        "".join(f"{_PERCENT}{byte:02x}" for byte in character.encode(errors="replace")),
        f"&(?:amp;)*(?:{'|'.join(names)});",
        "".join(rf"(?:\\+|%)u{unit}" for unit in units),
        rf"\\+x{code:02x}",
        rf"\\{{0,3}}{re.escape(character)}",
    ]
    if not character.isascii():
        spellings.append("".join(map(_url_byte, character.encode("gb18030", errors="replace"))))
    if len(character.upper()) > 1:
        spellings.append(character.upper())
    return f"(?:{'|'.join(spellings)})"


def _url_byte(byte: int) -> str:
    """The second byte of a GBK character may be a plain letter, which is then not escaped."""
    escaped = f"{_PERCENT}{byte:02x}"
    return f"(?:{escaped}|{re.escape(chr(byte))})" if re.match(rb"[\w~]", bytes([byte])) else escaped


def _in_base64(secret: str) -> list[str]:
    """The digits that depend on the secret alone, for each of the three places in a group where it can start."""
    content, patterns = secret.encode(errors="replace"), []
    for before in range(3) if len(content) >= _SHORTEST_IN_BASE64 else ():
        whole, spare_bits = divmod((before + len(content)) * 8, 6)
        digits = base64.b64encode(bytes(before) + content).decode()[(before * 8 + 5) // 6 : whole]
        shared_digit = f"(?:[A-Z0-9]|{'|'.join(_BASE64_SIGNS.values())})?" if spare_bits else ""
        patterns.append(f"(?-i:{''.join(_BASE64_SIGNS.get(digit, digit) for digit in digits)}){shared_digit}")
    return patterns
