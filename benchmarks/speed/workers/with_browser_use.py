"""browser-use's own actions and the state that its agent is shown, with no model, screenshot or highlighting."""

import asyncio
from typing import Any

from browser_use import BrowserSession, Tools
from browser_use.browser.profile import CHROME_DEFAULT_ARGS, CHROME_DISABLED_COMPONENTS
from browser_use.browser.watchdogs.aboutblank_watchdog import AboutBlankWatchdog
from serving import LAUNCH, Work, serve

_DISGUISE = "AutomationControlled"


class Worker:
    def __init__(self, runner: asyncio.Runner) -> None:
        self.run, self.tools = runner.run, Tools()
        self.controls: dict[int, Any] = {}
        features = [feature for feature in CHROME_DISABLED_COMPONENTS if feature != _DISGUISE]
        self.session = BrowserSession(
            executable_path=LAUNCH["browser"],
            headless=True,
            viewport=LAUNCH["viewport"],
            chromium_sandbox=LAUNCH["sandbox"],
            args=[*LAUNCH["switches"], f"--disable-features={','.join(features)}"],
            ignore_default_args=[switch for switch in CHROME_DEFAULT_ARGS if _DISGUISE in switch],
            enable_default_extensions=False,
            captcha_solver=False,
            highlight_elements=False,
        )

    def open(self, url: str) -> Work:
        def work() -> str:
            self.run(self._do("navigate", url=url))
            return ""

        return work

    def view(self) -> Work:
        return lambda: self.run(self._state())

    def act(self, verb: str, role: str, name: str, value: str, **_: str) -> Work:
        index = self._index_of(role, name)
        action = {"fill": "input", "select": "select_dropdown"}.get(verb, "click")

        async def work() -> str:
            said = await self._do(action, index=index, **({"text": value} if value else {}))
            return f"{said}\n{await self._state()}"

        return lambda: self.run(work())

    def _index_of(self, role: str, name: str) -> int:
        for index, node in self.controls.items():
            if node.ax_node and (node.ax_node.role, (node.ax_node.name or "").strip()) == (role, name):
                return index
        raise LookupError(f'its state has no {role} "{name}"')

    async def _do(self, action: str, **arguments: object) -> str:
        result = await getattr(self.tools, action)(browser_session=self.session, **arguments)
        if result.error:
            raise RuntimeError(result.error)
        return result.extracted_content or ""

    async def _state(self) -> str:
        state = await self.session.get_browser_state_summary(include_screenshot=False)
        self.controls = state.dom_state.selector_map
        return str(state.dom_state.llm_representation())


async def _no_screensaver(*_: object) -> None:
    """It loads a logo from the maker's site, and has no switch."""


if __name__ == "__main__":
    assert AboutBlankWatchdog._show_dvd_screensaver_on_about_blank_tabs
    AboutBlankWatchdog._show_dvd_screensaver_on_about_blank_tabs = _no_screensaver
    with asyncio.Runner() as runner:
        worker = Worker(runner)
        try:
            runner.run(worker.session.start())
            serve(worker, (RuntimeError, LookupError, TimeoutError))
        finally:
            runner.run(worker.session.kill())
