"""One running browser, which can serve many contexts."""

import asyncio
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import Browser, CDPSession, Error, Playwright

from surefoot.browser.context import IsolatedContext
from surefoot.browser.discovery import (
    BrowserUnavailable,
    NoDisplay,
    fetched_browser,
    install_command,
    installed_browser,
    playwright_command,
)
from surefoot.browser.driver import start_driver
from surefoot.browser.profile import Profile, ProfileInUse
from surefoot.browser.switches import FOR_PROFILE, NO_PROXY, SWITCHES
from surefoot.network.background_tasks import BackgroundTasks
from surefoot.network.interceptor import Interceptor
from surefoot.network.proxy.certificates import trusting_switch
from surefoot.network.proxy.upstream import is_loopback
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings

__all__ = ["BrowserUnavailable", "Chromium"]

_START_SECONDS = 60
_CLOSE_SECONDS = 3
_NO_DISPLAY = re.compile(r"Missing X server|XServer|\$DISPLAY")
_IN_USE = re.compile(r"ProcessSingleton|existing browser session|profile (is already|appears to be) in use")
_T = TypeVar("_T")
_SPARE: ContextVar[list[tuple[Settings, "asyncio.Task[Chromium]"]]] = ContextVar("spare_browser")


class Chromium:
    def __init__(self, driver: Playwright, browser: Browser | None, cdp: str | None) -> None:
        self._driver = driver
        self._browser = browser
        """None for a profile, whose context starts a browser of its own."""
        self._cdp = cdp
        self._interceptor = Interceptor(lambda: self.playwright)
        self._contexts: set[IsolatedContext] = set()
        self._closing: asyncio.Task[None] | None = None
        self._own_session: CDPSession | None = None

    @classmethod
    async def start(cls, settings: Settings) -> "Chromium":
        """Launches a browser, or attaches to the one at `settings.cdp`."""
        spare = _SPARE.get(None)
        return await (spare.pop()[1] if spare and spare[0][0] == settings else cls.start_new(settings))

    @classmethod
    async def start_new(cls, settings: Settings) -> "Chromium":
        try:
            driver = await start_driver()
        except Error as error:
            raise BrowserUnavailable(f"Playwright would not start: {_first_line(error)}") from None
        browser = None
        try:
            if settings.cdp:
                browser = await _attach(driver, settings.cdp)
            elif not settings.profile:
                browser = await _launch(driver.chromium.launch, driver, settings, NO_PROXY)
        except BaseException:
            await BackgroundTasks().attempt(driver.stop(), _CLOSE_SECONDS)
            raise
        return cls(driver, browser, settings.cdp)

    @property
    def playwright(self) -> Browser:
        assert self._browser
        return self._browser

    @property
    def connected(self) -> bool:
        return self._closing is None and (self._browser is None or self._browser.is_connected())

    @property
    def has_contexts(self) -> bool:
        return bool(self._contexts)

    async def answers(self) -> bool:
        """Unlike `connected`, false from the moment that it is killed."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                if self._browser:
                    await self.lasting_processes()
        except (BrowserUnavailable, TimeoutError):
            return False
        return self.connected

    async def lasting_processes(self) -> dict[int, str]:
        """The kind of each process that outlives the pages, by its id. Raises `BrowserUnavailable`."""
        try:
            self._own_session = self._own_session or await self.playwright.new_browser_cdp_session()
            processes = (await self._own_session.send("SystemInfo.getProcessInfo"))["processInfo"]
        except Error as error:
            raise BrowserUnavailable(f"the browser does not answer: {_first_line(error)}") from None
        return {process["id"]: process["type"] for process in processes if process["type"] != "renderer"}

    async def new_context(self, settings: Settings) -> IsolatedContext:
        """A guarded context, fresh or in a profile; or the user's own in an attached browser, if that will do."""
        guarded = not self._cdp or settings.needs_fresh_context
        if self._cdp and guarded and not is_loopback(urlsplit(self._cdp).hostname or ""):
            raise Invalid(
                "allow and proxy cannot be enforced on a browser on another machine, nor storage_state used; "
                "remove them, or cdp"
            )
        if not guarded and (name := "locale" if settings.locale else "insecure" if settings.insecure else None):
            raise Invalid(
                f"{name} cannot be set in the attached browser's own profile; "
                "remove it, or add allow to get a fresh context without that profile's logins"
            )
        try:
            if settings.profile:
                launcher = partial(self._driver.chromium.launch_persistent_context, settings.profile)
                launch = partial(_launch, launcher, self._driver, settings, *FOR_PROFILE)
                context = await IsolatedContext.in_profile(
                    Profile(settings.profile), launch, settings, self._contexts.discard
                )
            else:
                make = IsolatedContext.fresh if guarded else IsolatedContext.users_own
                context = await make(self.playwright, self._interceptor, settings, self._contexts.discard)
        except Error as error:
            raise BrowserUnavailable(f"the browser would not open a context: {_first_line(error)}") from None
        self._contexts.add(context)
        return context

    async def close(self) -> None:
        """Ends a browser that we launched, and leaves an attached one running."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        tasks = BackgroundTasks()
        await asyncio.gather(*(context.close() for context in list(self._contexts) if self._cdp or context.has_profile))
        if self._browser:
            await tasks.attempt(self._browser.close(), _CLOSE_SECONDS)
        # As it stops, the driver kills a browser that was asked to close and has not.
        await tasks.attempt(self._driver.stop(), 2 * _CLOSE_SECONDS)
        await asyncio.gather(*(context.release() for context in list(self._contexts)))
        await tasks.cancel()


@asynccontextmanager
async def browser_ahead(settings: Settings) -> AsyncIterator[None]:
    """A browser starts while the block goes on, for its first `Chromium.start`. One that is not taken is closed."""
    starting = asyncio.create_task(Chromium.start_new(settings))
    token = _SPARE.set(spare := [(settings, starting)])
    try:
        yield
    finally:
        _SPARE.reset(token)
        if spare:
            starting.cancel()
            (browser,) = await asyncio.gather(starting, return_exceptions=True)
            if isinstance(browser, Chromium):
                await browser.close()


async def _launch(
    launcher: Callable[..., Awaitable[_T]], driver: Playwright, settings: Settings, *switches: str, **options: Any
) -> _T:
    program = installed_browser(settings.browser) or await fetched_browser(driver)
    try:
        return await launcher(
            executable_path=program,
            headless=not settings.headed,
            args=(*SWITCHES, trusting_switch(), *switches),
            # Chromium refuses to sandbox root.
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
            # Ctrl-C reaches the driver too, but Python decides when the browser ends.
            handle_sigint=False,
            timeout=_START_SECONDS * 1000,
            **options,
        )
    except Error as error:
        if settings.profile and _IN_USE.search(error.message):
            raise ProfileInUse(settings.profile) from None
        kind = NoDisplay if _NO_DISPLAY.search(error.message) else BrowserUnavailable
        raise kind(f"{program} would not start: {_why_not_started(error)}") from None


def _why_not_started(error: Error) -> str:
    log = error.message
    if re.search(r"sandboxing failed|No usable sandbox|SUID sandbox|Failed to move to new namespace", log):
        return (
            "its sandbox needs user namespaces, which this system denies it; use Google Chrome or your system's "
            "package, or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 "
            "(in a container, allow user namespaces in its seccomp profile)"
        )
    if _NO_DISPLAY.search(log):
        return "there is no display for a headed browser; leave out --headed, or run under: xvfb-run"
    if library := re.search(r"error while loading shared libraries: ([^:]+)", log):
        return f"it needs {library[1]}; run: {playwright_command('install-deps chromium')}"
    complaints = re.findall(r"\[err\] (.+)", log)
    cause = complaints[-1].strip() if complaints else _first_line(error)
    return f"{cause}; name a working Chrome, Edge or Chromium in SUREFOOT_BROWSER, or run: {install_command()}"


async def _attach(driver: Playwright, address: str) -> Browser:
    try:
        return await driver.chromium.connect_over_cdp(address, timeout=_START_SECONDS * 1000)
    except Error as error:
        # The rest of the address may hold a token.
        parts = urlsplit(address)
        cause = re.sub(r"\w+://\S+", "that address", _first_line(error))
        raise BrowserUnavailable(
            f"cannot attach to a browser at {parts.netloc.rpartition('@')[2]} ({cause}); start one with: "
            f"google-chrome --remote-debugging-port={parts.port or 9222} --user-data-dir=chrome-profile"
        ) from None


def _first_line(error: Error) -> str:
    return re.sub(r"^\w+\.\w+: ", "", error.message.strip().partition("\n")[0])
