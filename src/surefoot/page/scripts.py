"""Joins the modules in js/ into one script, so that users need no build step."""

import re
from functools import cache
from importlib.resources import files

# Each starts at the line break before, which is found several times faster than `^`.
_IMPORT = re.compile(r'\nimport \{[^}]*\} from "\./([\w-]+\.js)";(?=\n)')
_LINES_OF_COMMENT = re.compile(r"\n *+(?://.*|/\*\*[^*]*+(?:\*(?!/)[^*]*+)*+\*/)(?=\n)")
READY_TOOLKIT = "globalThis.surefoot ??= globalThis.surefootSource?.()"


def _source(name: str) -> str:
    return (files("surefoot.page") / "js" / name).read_text(encoding="utf-8")


@cache
def probe() -> str:
    """For the page's own world, ahead of the page's scripts."""
    return _source("probe.js")


@cache
def toolkit() -> str:
    """For an isolated world; its value is api.js's `api`."""
    return f"{toolkit_source()}, {READY_TOOLKIT}"


@cache
def toolkit_source() -> str:
    """Leaves the toolkit in a world without running it, for `READY_TOOLKIT`."""
    return f'globalThis.surefootSource = () => {{"use strict";\n{_joined("api.js")}\nreturn api;}}'


@cache
def recorder() -> str:
    """The toolkit together with recorder.js, which it starts. A world that has run this needs no other toolkit."""
    modules = f'"use strict";\n{_joined("api.js", "recorder.js")}\nglobalThis.surefoot = api;'
    return f"(globalThis.surefootRecorder ??= (() => {{{modules} return recorder;}})()).start()"


@cache
def script_watch() -> str:
    """For the page's own world, while a person is recorded."""
    return _source("record-scripts.js")


def _joined(*entries: str) -> str:
    """The modules share one scope, so their names must differ."""
    seen: set[str] = set()

    def joined(name: str) -> str:
        if name in seen:
            return ""
        seen.add(name)
        source = f"\n{_source(name)}"
        # dom.js comes first, since the others call its `memo` while they load.
        needs = ["dom.js", *_IMPORT.findall(source)]
        code = _IMPORT.sub("", _LINES_OF_COMMENT.sub("", source)).replace("\nexport ", "\n")
        return "".join(map(joined, needs)) + code[1:]

    return "".join(map(joined, entries))
