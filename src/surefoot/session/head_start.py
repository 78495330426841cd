"""The first run of a process has most of Surefoot still to load, and the browser's driver can boot meanwhile."""

import sys
from contextlib import AbstractAsyncContextManager, nullcontext


def head_start() -> AbstractAsyncContextManager[None]:
    """Import the journal and the executor inside it, and start the browser there too."""
    if "surefoot.session.executor" in sys.modules:
        return nullcontext()
    from surefoot.browser.driver import driver_ahead

    return driver_ahead()
