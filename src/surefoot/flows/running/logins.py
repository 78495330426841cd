"""Being logged in to each site: with the saved login while it lasts, and then with one fresh one."""

import asyncio
import contextlib
import functools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from surefoot.flows import private_files
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.running import human_steps, interruptions
from surefoot.flows.running.scope import Scope
from surefoot.flows.running.signals import Stop
from surefoot.flows.sites import Site
from surefoot.session import between_steps
from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Click, Open, Step

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

# For a site that says only what being logged in looks like, after its page has settled.
_SECONDS_TO_SHOW = 2
_LOGGING_OUT = re.compile(
    r"(?i)(?<![a-z])(log[ _-]?(out|off)|sign[ _-]?out)(?![a-z])|\"(安全)?(退\s*出|登\s*出|注\s*销)(登录|登入|系统)?\""
)
_NOT_FOR_STRANGERS = (401, 403)
_MOST_MISHAPS = 2


@dataclass
class Login:
    """One account, shared by the rows of a batch."""

    path: Path
    state: BrowserState | None = None
    is_proven: bool = False
    """Whether this process has seen the state work."""
    failure: Stop | None = None
    """No row tries again, since that can lock the account."""
    mishaps: int = 0
    """How many logins in a row a server's error or a redraw has broken off, neither of which is a refusal."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Logins:
    """Those of one pass. Its methods raise `Stop` or `Refusal`."""

    def __init__(self, interpreter: "Interpreter") -> None:
        self._interpreter, self._sites = interpreter, interpreter.plan.flow.sites
        self._held: dict[str, BrowserState] = {}
        """What this browser was given, or got, for each site."""
        self.is_known_lapsed = False
        """Whether a wait was ended because the login has run out, so that nobody need ask again."""

    def site_at(self, url: str) -> str | None:
        """Among the sites of one origin, the one whose address it shares most of."""
        bases = {name: self._interpreter.plan.url_of(name) for name in self._sites}
        near = [name for name, base in bases.items() if urlsplit(base)[:2] == urlsplit(url)[:2]]
        return max(near, key=lambda name: len(bases[name]) * url.startswith(bases[name].rstrip("/")), default=None)

    def follow(self, url: str) -> None:
        """A page of another origin, such as a single sign-on, leaves the site as it was."""
        recovery = self._interpreter.recovery
        if (site := self.site_at(url)) and site in self._held:
            recovery.restore_point = replace(recovery.restore_point, site=site)

    def foresee(self, step: Step) -> None:
        """A flow that logs out on purpose is not logged in again until it next opens the site."""
        site = self._current()
        if site and isinstance(step, Click | Open) and not step.irreversible and _LOGGING_OUT.search(str(step)):
            self.forget(site.name)

    def forget(self, name: str) -> None:
        """The next `open` of the site checks the login."""
        self._held.pop(name, None)
        self._login(name).is_proven = False

    async def ensure(self, name: str | None, scope: Scope) -> None:
        if name and name not in self._held and self._sites[name].logged_in:
            await self.renew(name, scope)

    async def renew(self, name: str, scope: Scope) -> None:
        interpreter, site, login = self._interpreter, self._sites[name], self._login(name)
        self.is_known_lapsed = False
        async with login.lock:
            if login.failure:
                raise Stop(login.failure.status, login.failure.failure, is_final=True)
            # Another row, or another process, may have logged in since.
            saved = private_files.read_state(login.path)
            is_news = saved is not None and saved != self._held.get(name)
            if saved and is_news:
                await between_steps.put_state(interpreter.executor, saved)
                if login.is_proven and saved == login.state and name not in self._held:
                    self._held[name] = saved
                    return
            before = await between_steps.take_state(interpreter.executor)
            scope = replace(scope.aside("login"), deadline=interpreter.deadline, stage=f"{name}.login")
            if not await self._is_in(site, scope, wait=_SECONDS_TO_SHOW if is_news else 0):
                presses = interpreter.pages.login_presses
                try:
                    await self._log_in(site, scope)
                except Stop as stop:
                    is_unsent = (
                        interpreter.executor.last.seen.came_to_nothing and interpreter.pages.login_presses == presses
                    )
                    is_mishap = interpreter.met_server_error or is_unsent
                    login.mishaps += is_mishap
                    if not is_mishap or login.mishaps > _MOST_MISHAPS:
                        stop.is_final, login.failure = True, stop
                    raise
                except Refusal as refusal:
                    failure = Failure(reason=refusal.reason, message=f"the login to {name} did not work: {refusal}")
                    login.failure = Stop("failed", failure, is_final=True)
                    raise login.failure from None
            login.mishaps = 0
            await self._save(name, before, saved)

    async def seems_lapsed(self, scope: Scope) -> bool:
        """Costs one look at the page, unless that lacks the site's only sign."""
        site = self._current()
        if site is None:
            return False
        seen = await self._sign(site, wait=0)
        return seen is False if seen or site.logged_out else await self.has_lapsed(scope)

    def sign_of_lapse(self) -> Condition | None:
        """What the open site's login page shows, if the site says."""
        site = self._current()
        return self._condition(site, site.logged_out) if site and site.logged_out else None

    async def has_lapsed(self, scope: Scope) -> bool:
        """Asks the site's first page, since one that is already open may still look logged in."""
        site = self._current()
        if site is None or self.is_known_lapsed:
            return site is not None
        try:
            async with between_steps.in_another_tab(self._interpreter.executor):
                scope = replace(scope.aside("login"), deadline=self._interpreter.deadline)
                return not await self._is_in(site, scope, wait=_SECONDS_TO_SHOW)
        except (Stop, Refusal):
            return False

    async def refuse_if_lapsed(self, scope: Scope) -> None:
        """For a wait on a page that shows `sign_of_lapse`: what is awaited will not come."""
        if await self.seems_lapsed(scope) and await self.has_lapsed(scope):
            self.is_known_lapsed = True
            raise Refusal("navigation", "the page is logged out")

    async def keep_fresh(self) -> None:
        """At the end of a pass, since many sites replace their tokens as they are used."""
        for name, held in self._held.items():
            login = self._login(name)
            with contextlib.suppress(Refusal):
                if not login.lock.locked() and held == login.state:
                    await self._save(name, await between_steps.take_state(self._interpreter.executor), held)

    def _current(self) -> Site | None:
        name = self._interpreter.recovery.restore_point.site
        return self._sites[name] if name and name in self._held else None

    def _login(self, name: str) -> Login:
        plan, logins = self._interpreter.plan, self._interpreter.shared.logins
        inputs = sorted(plan.values_of(name).items())
        account = (name, *inputs)
        if account not in logins:
            logins[account] = Login(_path_of(plan.settings.home, name, *inputs))
        return logins[account]

    async def _sign(self, site: Site, *, wait: float | None) -> bool | None:
        """Whether the page shows that it is logged in; None if it shows neither."""
        signs = [self._condition(site, test) for test in (site.logged_in, site.logged_out) if test]
        index = await between_steps.first_holding(self._interpreter.executor, signs, wait=wait)
        return None if index is None else index == 0

    def _condition(self, site: Site, test: WrittenTest) -> Condition:
        return test.condition(self._interpreter.plan.given_values(site=site.name), self._interpreter.record.secrets)

    async def _is_in(self, site: Site, scope: Scope, *, wait: float) -> bool:
        result = await self._interpreter.pages.take(Open(open=self._interpreter.plan.url_of(site.name)), scope)
        if result.error and self._interpreter.executor.last.seen.page_status in _NOT_FOR_STRANGERS:
            return False
        self._interpreter.raise_unless_ok(result)
        return bool(await self._sign(site, wait=None if site.logged_out else wait))

    async def _log_in(self, site: Site, scope: Scope) -> None:
        interpreter = self._interpreter
        assert site.logged_in
        proof = self._condition(site, site.logged_in)
        if site.login and not interpreter.shared.logs_in_by_hand:
            await interpreter.routine(site.login, scope, {})
            signs = [proof, *interruptions.conditions(interpreter, replace(scope, routine=site.login))]
            await interpreter.executor.leave_field()
            while index := await between_steps.first_holding(interpreter.executor, signs, wait=None):
                await interruptions.clear(interpreter, replace(scope, routine=site.login))
            if index == 0:
                return
            problem = f'the login to {site.name} did not work: "logged_in" does not hold after its steps'
            raise await interpreter.stop_at(site.logged_in, Refusal("rejected", problem))
        if not human_steps.is_there(interpreter):
            advice = f"run `surefoot login {site.document.source.file}`"
            raise Stop("waiting", Failure(reason="needs_person", message=f"{site.name} is logged out; {advice}"))
        if not await human_steps.does(interpreter, f"Log in to {site.name}", proof, human_steps.PATIENCE):
            raise Stop("waiting", Failure(reason="needs_person", message=f"nobody logged in to {site.name} in time"))

    async def _save(self, name: str, before: BrowserState, saved: BrowserState | None) -> None:
        """Cookies know no ports, so those of two sites on one host are told apart by which login brought them."""
        now, login = await between_steps.take_state(self._interpreter.executor), self._login(name)
        own = {_key(cookie) for cookie in (saved.cookies if saved else ())}
        others = {_key(cookie) for other, held in self._held.items() if other != name for cookie in held.cookies}
        host = self._interpreter.plan.host_of(name)
        cookies = [
            cookie
            for cookie in now.cookies
            if _key(cookie) in own
            or cookie not in before.cookies
            or (_key(cookie) not in others and _is_for(cookie, host))
        ]
        is_on_site = self.site_at(self._interpreter.executor.last.seen.url) == name
        state = BrowserState(cookies=cookies, storage=now.storage if is_on_site or not saved else saved.storage)
        if state != saved and (state.cookies or state.storage):
            private_files.write_state(login.path, state)
        self._held[name] = login.state = state
        login.is_proven = True


@functools.lru_cache(64)
def _path_of(home: Path, site: str, *inputs: tuple[str, str]) -> Path:
    """Its hash is slow on purpose, and a worker comes to the same account with each run."""
    return private_files.login_path(home, site, dict(inputs))


def _key(cookie: dict[str, Any]) -> tuple[str, str, str]:
    return cookie["name"], cookie["domain"], cookie["path"]


def _is_for(cookie: dict[str, Any], host: str) -> bool:
    return f".{host}".endswith("." + cookie["domain"].lstrip("."))
