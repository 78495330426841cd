"""The scripts that run in pages. `scripts/bundle` builds those in bundles/ from the modules in js/."""

from functools import cache
from importlib.resources import files

READY_TOOLKIT = "globalThis.surefoot ??= globalThis.surefootSource?.()"


@cache
def _source(path: str) -> str:
    return files("surefoot.page").joinpath(path).read_text(encoding="utf-8")


def probe() -> str:
    """For the page's own world, ahead of the page's scripts."""
    return _source("js/probe.js")


def save_picker() -> str:
    """For the page's own world, ahead of a click that downloads."""
    return _source("js/save-picker.js")


def toolkit() -> str:
    """For an isolated world; its value is api.js's `api`."""
    return f"{toolkit_source()}, {READY_TOOLKIT}"


def toolkit_source() -> str:
    """Leaves the toolkit in a world without running it, for `READY_TOOLKIT`."""
    return f"globalThis.surefootSource = () => {{{_source('bundles/toolkit.js')} return bundle.api;}}"


def recorder() -> str:
    """The recorder, which it starts. It includes the toolkit, so a world that has run this needs no other."""
    load = f"{_source('bundles/recorder.js')} globalThis.surefoot = bundle.api; return bundle.recorder;"
    return f"(globalThis.surefootRecorder ??= (() => {{{load}}})()).start()"


def script_watch() -> str:
    """For the page's own world, while a person is recorded."""
    return _source("js/recorder/script-watch.js")
