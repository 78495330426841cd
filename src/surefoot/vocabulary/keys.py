"""The names of keys, as people write them."""

import re

from surefoot.vocabulary.base import did_you_mean

_MODIFIERS = ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")
_NAMED = (
    *_MODIFIERS,
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown"),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ContextMenu", "NumpadEnter"),
    *(f"F{number}" for number in range(1, 13)),
)
_BY_SPELLING = {
    **{name.lower(): name for name in _NAMED},
    **{side.lower(): f"Arrow{side}" for side in ("Up", "Down", "Left", "Right")},
    **{"ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt"},
    **{"esc": "Escape", "return": "Enter", "del": "Delete"},
}


def chord(text: str) -> str:
    """`ctrl+a` as `Control+a`. Raises `ValueError` for a key that does not exist."""
    *held, last = [_key(part.strip()) for part in re.split(r"\+(?=.)", text.strip())]
    held = list(map(modifier, held))
    if held and len(last) == 1:
        # People write Control+A for the key that a page sees as "a".
        last = last.upper() if "Shift" in held else last.lower()
    return "+".join([*held, last])


def modifier(name: str) -> str:
    """`ctrl` as `Control`. Raises `ValueError` for any key but those that are held down."""
    if (key := _BY_SPELLING.get(name.strip().lower())) in _MODIFIERS:
        return key
    raise ValueError(f'"{name}" cannot be held down; use Control, Shift, Alt or Meta')


def _key(name: str) -> str:
    if len(name) == 1 and name.isascii() and name.isprintable():
        return name
    if name.lower() not in _BY_SPELLING:
        raise ValueError(f'unknown key "{name}"{did_you_mean(name, _NAMED) or "; to enter text, use fill or type"}')
    return _BY_SPELLING[name.lower()]
