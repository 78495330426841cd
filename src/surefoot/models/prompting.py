"""The prompt files, a user's overrides of them, and the marking of text from a page."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from surefoot.vocabulary.base import UnknownKey
from surefoot.vocabulary.errors import Invalid

PACKAGED = Path(__file__).with_name("prompts")
_VERSION = re.compile(r"\Aversion:[ \t]*(\S+)\s*")
_TAG_START = re.compile(r"[<＜](?=\W{0,4}data\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Prompt:
    name: str
    version: str
    text: str


@dataclass(frozen=True)
class Data:
    """Text that is not the user's or Surefoot's own, and so holds no instructions."""

    text: str


def fence(text: str) -> str:
    """Between tags with a code that the text does not hold. The same text gets the same code, so it can be cached."""
    text = _TAG_START.sub("‹", text)
    code = _digest(text)
    while code in text:
        code = _digest(code + text)
    return f"<data {code}>\n{text}\n</data {code}>"


def load_prompts(overrides: Path | None) -> dict[str, Prompt]:
    prompts = {file.stem: _read(file) for file in PACKAGED.glob("*.md")}
    if overrides is None:
        return prompts
    known = [f"{name}.md" for name in prompts]
    if not (files := sorted(overrides.glob("[!.]*.md"))):
        raise Invalid(f"wrong setting: prompts: {overrides} is not a folder with any of {', '.join(sorted(known))}")
    for file in files:
        if file.name not in known:
            raise Invalid(f"{file}: {UnknownKey(file.name, known, 'prompt')}")
        own = _read(file)
        # The digest tells two edits apart even if the version line is left as it was.
        prompts[own.name] = Prompt(own.name, f"{own.version}+{_digest(own.text)}", own.text)
    return prompts


def _read(file: Path) -> Prompt:
    try:
        content = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid(f"{file}: save the prompt as UTF-8") from None
    except OSError as error:
        raise Invalid(f"{file}: {error.strerror}") from None
    if not (text := _VERSION.sub("", content).strip()):
        raise Invalid(f"{file}: the prompt is empty")
    header = _VERSION.match(content)
    return Prompt(file.stem, header[1] if header else "own", text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
