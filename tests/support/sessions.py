"""Sessions that share one running browser, each in a fresh context."""

import contextlib
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

import surefoot
from support.homes import furnish
from surefoot.browser import chromium
from surefoot.session.api.synchronous import LoopThread
from surefoot.vocabulary.settings import Settings

KITS = Path(__file__).parents[2] / "node_modules"
# Waited out in full by a test of a refusal, so those pass `timeout=BRIEF` to the step.
PATIENT, BRIEF = 20, 0.3
# A test's page is gone before optimised code would pay for its compiling, and the next one wants the same scripts.
_FOR_BRIEF_PAGES = "--js-flags=--max-opt=1 --no-flush-bytecode --min-semi-space-size=16 --single-threaded-gc"


def headless_shell():
    """The same engine, whose contexts cost about half. Most tests that start their own browser use the full one."""
    return None if os.environ.get("SUREFOOT_BROWSER") else shutil.which("chromium-headless-shell")


class WarmBrowser:
    def __init__(self):
        self.loop = LoopThread()
        with mock.patch.object(chromium, "SWITCHES", (*chromium.SWITCHES, _FOR_BRIEF_PAGES)):
            self.chromium = self.loop.finish(chromium.Chromium.start(Settings.load(browser=headless_shell())))

    def lend(self, settings, record):
        return contextlib.nullcontext((self.chromium, None))

    def session(self, lender=None, **options):
        furnish(Settings.load(home=options.get("home")).home)
        return surefoot.Session(**{"timeout": PATIENT, **options}).borrow(lender or self, self.loop)

    def close(self):
        self.loop.finish(self.chromium.close())
        self.loop.stop()


@contextlib.contextmanager
def refused(reason, *mentions):
    """Expects a step to fail for this reason, with these words in its message."""
    with pytest.raises(surefoot.StepFailed) as caught:
        yield caught
    assert caught.value.reason == reason, caught.value.message
    for words in mentions:
        assert words in caught.value.message
