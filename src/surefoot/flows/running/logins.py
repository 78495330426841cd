"""Logs in to each site: with the saved login until it expires, and then with one fresh login."""

import contextlib
import functools
import re
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from surefoot.flows import private_files
from surefoot.flows.language.written import WrittenTest
from surefoot.flows.running import handover, interruptions
from surefoot.flows.running.execution import execute
from surefoot.flows.sites import Site
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.run_state import Login
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import FlowStopped
from surefoot.journal.advice import worded
from surefoot.session import between_steps
from surefoot.text.messages import Translatable
from surefoot.vocabulary.browser_state import BrowserState
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Click, Open, Step

# For a site that says only what being logged in looks like, after its page has settled.
_SECONDS_TO_SHOW = 2
_LOGGING_OUT = re.compile(
    r"(?i)(?<![a-z])(log[ _-]?(out|off)|sign[ _-]?out)(?![a-z])|^(安全)?(退\s*出|登\s*出|注\s*销)(登录|登入|系统)?$"
)
_UNAUTHORIZED = (401, 403)
_MOST_TRANSIENT_FAILURES = 2


class Logins:
    """Those of one pass. Its methods raise `FlowStopped` or `Refusal`."""

    def __init__(self, state: PassState) -> None:
        self._state = state
        self._held: dict[str, BrowserState] = {}
        """What this browser was given, or got, for each site."""
        self._logged_in_at: dict[str | None, object] = {}
        """For each site, the checkpoint that was current at its last fresh login."""
        self.presses = 0
        """How many clicks and keys of logins took effect, any of which may have sent a password."""
        self.is_known_expired = False
        """Whether a wait was ended because the login has run out, so that nobody need ask again."""

    @property
    def _sites(self) -> dict[str, Site]:
        return self._state.plan.flow.sites

    def site_at(self, url: str) -> str | None:
        """Among the sites of one origin, the one whose address it shares most of."""
        bases = {name: self._state.plan.url_of(name) for name in self._sites}
        near = [name for name, base in bases.items() if urlsplit(base)[:2] == urlsplit(url)[:2]]
        return max(near, key=lambda name: len(bases[name]) * url.startswith(bases[name].rstrip("/")), default=None)

    def follow(self, url: str) -> None:
        """A page of another origin, such as a single sign-on, leaves the site as it was."""
        recovery = self._state.recovery
        if (site := self.site_at(url)) and site in self._held:
            recovery.restore_point = replace(recovery.restore_point, site=site)

    def note_logout(self, step: Step) -> None:
        """A flow that logs out on purpose is not logged in again until it next opens the site."""
        site = self._current()
        if not (site and isinstance(step, Click | Open)) or step.irreversible:
            return
        words = (step.open,) if isinstance(step, Open) else (step.click.name, step.click.contains, step.click.css)
        if any(_LOGGING_OUT.search(each) for each in words if each):
            self.forget(site.name)

    def forget(self, name: str) -> None:
        """The next `open` of the site checks the login."""
        self._held.pop(name, None)
        self._login(name).is_proven = False

    async def ensure(self, name: str | None, scope: Scope) -> None:
        if name and name not in self._held and self._sites[name].logged_in:
            await self.renew(name, scope)

    async def renew(self, name: str, scope: Scope) -> None:
        state, site, login = self._state, self._sites[name], self._login(name)
        self.is_known_expired = False
        async with login.lock:
            if login.failure:
                raise FlowStopped(login.failure.status, login.failure.failure, is_final=True)
            # Another row, or another process, may have logged in since.
            saved = private_files.read_state(login.path)
            is_newer = saved is not None and saved != self._held.get(name)
            if saved and is_newer:
                await between_steps.put_state(state.executor, saved)
                if login.is_proven and saved == login.state and name not in self._held:
                    self._held[name] = saved
                    return
            before = await between_steps.take_state(state.executor)
            scope = replace(scope.auxiliary("login"), deadline=state.deadline, stage=f"{name}.login")
            if not await self._is_in(site, scope, wait=_SECONDS_TO_SHOW if is_newer else 0):
                presses = self.presses
                try:
                    await self._log_in(site, scope)
                except FlowStopped as stop:
                    is_unsent = state.executor.last.seen.came_to_nothing and self.presses == presses
                    is_transient = state.met_server_error or is_unsent
                    login.transient_failures += is_transient
                    if not is_transient or login.transient_failures > _MOST_TRANSIENT_FAILURES:
                        stop.is_final, login.failure = True, stop
                    raise
                except Refusal as refusal:
                    failure = Failure(reason=refusal.reason, message=f"the login to {name} did not work: {refusal}")
                    login.failure = FlowStopped("failed", failure, is_final=True)
                    raise login.failure from None
            login.transient_failures = 0
            await self._save(name, before, saved)

    async def logged_in_again(self, stop: FlowStopped, scope: Scope) -> bool:
        """If the login has run out, makes a fresh one, but only once for each checkpoint."""
        state = self._state
        if stop.is_final or state.deadline.has_passed:
            return False
        state.executor.deadline = state.deadline
        if stop.is_logged_out is None:
            stop.is_logged_out = await self.has_expired(scope)
        site = state.recovery.restore_point.site
        if not (stop.is_logged_out and site):
            return False
        if self._logged_in_at.get(site) is state.recovery.checkpoint:
            message = f"{stop.failure.message} ({site} logged out again after a fresh login)"
            raise FlowStopped("failed", stop.failure.model_copy(update={"message": message}), is_final=True)
        self._logged_in_at[site] = state.recovery.checkpoint
        state.log.note(f"the login to {site} had run out")
        try:
            await self.renew(site, scope)
        except FlowStopped as failure:
            if failure.is_final:
                raise
            self.forget(site)
        return True

    async def seems_expired(self, scope: Scope) -> bool:
        """Costs one check of the page, unless that lacks the site's only sign."""
        site = self._current()
        if site is None:
            return False
        signs = self._signs(site)
        index = await between_steps.first_holding(self._state.executor, signs, may_be_covered=signs)
        return index == 1 if index == 0 or site.logged_out else await self.has_expired(scope)

    @property
    def has_site(self) -> bool:
        return self._current() is not None

    def logged_out_condition(self) -> Condition | None:
        """What the open site's login page shows, if the site says."""
        site = self._current()
        return self._condition(site, site.logged_out) if site and site.logged_out else None

    async def has_expired(self, scope: Scope) -> bool:
        """Asks the site's first page, since one that is already open may still look logged in."""
        site = self._current()
        if site is None or self.is_known_expired:
            return site is not None
        state = self._state
        restore_point, page_loads = state.recovery.restore_point, state.page_loads
        try:
            async with between_steps.in_another_tab(state.executor):
                scope = replace(scope.auxiliary("login"), deadline=state.deadline)
                return not await self._is_in(site, scope, wait=_SECONDS_TO_SHOW)
        except (FlowStopped, Refusal):
            return False
        finally:
            # Where an interruption's steps led in that tab says nothing of this one.
            state.recovery.restore_point, state.page_loads = restore_point, page_loads

    async def refuse_if_expired(self, scope: Scope) -> None:
        """For a wait on a page that shows `logged_out_condition`: what is awaited will not come."""
        if await self.seems_expired(scope) and await self.has_expired(scope):
            self.is_known_expired = True
            raise Refusal("navigation", "the page is logged out")

    async def save_all(self) -> None:
        """At the end of a pass, since many sites replace their tokens as they are used."""
        for name, held in self._held.items():
            login = self._login(name)
            with contextlib.suppress(Refusal):
                if not login.lock.locked() and held == login.state:
                    await self._save(name, await between_steps.take_state(self._state.executor), held)

    def _current(self) -> Site | None:
        name = self._state.recovery.restore_point.site
        return self._sites[name] if name and name in self._held else None

    def _login(self, name: str) -> Login:
        plan, logins = self._state.plan, self._state.run_state.logins
        inputs = sorted(plan.values_of(name).items())
        account = (name, *inputs)
        if account not in logins:
            logins[account] = Login(_path_of(plan.settings.home, name, *inputs))
        return logins[account]

    def _signs(self, site: Site) -> list[Condition]:
        return [self._condition(site, test) for test in (site.logged_in, site.logged_out) if test]

    async def _shows_first(self, signs: list[Condition], site: Site, scope: Scope, *, wait: float | None) -> bool:
        """Whether the first of the signs is the one that shows. A notice over the page does not end a login."""
        state, scope = self._state, replace(scope, routine=site.login or scope.routine)
        watched = [*signs, *interruptions.conditions(state, scope)]
        while True:
            index = await between_steps.first_holding(state.executor, watched, wait=wait, may_be_covered=signs)
            if index is None or index < len(signs):
                return index == 0
            await interruptions.clear(state, scope)

    def _condition(self, site: Site, test: WrittenTest) -> Condition:
        return test.condition(self._state.plan.given_values(site=site.name), self._state.record.secrets)

    async def _is_in(self, site: Site, scope: Scope, *, wait: float) -> bool:
        result = await execute(self._state, Open(open=self._state.plan.url_of(site.name)), scope)
        if result.error and self._state.executor.last.seen.page_status in _UNAUTHORIZED:
            return False
        self._state.log.raise_unless_ok(result)
        return await self._shows_first(self._signs(site), site, scope, wait=None if site.logged_out else wait)

    async def _log_in(self, site: Site, scope: Scope) -> None:
        state = self._state
        assert site.logged_in
        proof = self._condition(site, site.logged_in)
        if site.login and not state.run_state.logs_in_by_hand:
            await state.run_routine(site.login, scope, {})
            await state.executor.leave_field()
            if await self._shows_first([proof], site, scope, wait=None):
                return
            problem = f'the login to {site.name} did not work: "logged_in" does not hold after its steps'
            raise await state.log.stop_at(site.logged_in, Refusal("rejected", problem))
        if not handover.is_present(state):
            advice = worded(f"run `surefoot login {site.document.source.file}`", "log in from the inbox")
            raise FlowStopped("waiting", Failure(reason="needs_person", message=f"{site.name} is logged out; {advice}"))
        if not await handover.ask(
            state, Translatable("Log in to {site}", site=site.name), proof, handover.LOGIN_SECONDS
        ):
            raise FlowStopped(
                "waiting", Failure(reason="needs_person", message=f"nobody logged in to {site.name} in time")
            )

    async def _save(self, name: str, before: BrowserState, saved: BrowserState | None) -> None:
        """Cookies know no ports, so those of two sites on one host are told apart by which login brought them."""
        now, login = await between_steps.take_state(self._state.executor, with_databases=True), self._login(name)
        own = {_key(cookie) for cookie in (saved.cookies if saved else ())}
        others = {_key(cookie) for other, held in self._held.items() if other != name for cookie in held.cookies}
        host = self._state.plan.host_of(name)
        cookies = [
            cookie
            for cookie in now.cookies
            if _key(cookie) in own
            or cookie not in before.cookies
            or (_key(cookie) not in others and _is_for(cookie, host))
        ]
        is_on_site = self.site_at(self._state.executor.last.seen.url) == name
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
