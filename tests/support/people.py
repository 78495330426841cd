"""A person at a browser that is being recorded. All that they do arrives as real input events."""

from playwright.async_api import Locator
from ruamel.yaml import YAML

from surefoot.flows.planning import plan_run
from surefoot.flows.runner import FlowRun
from surefoot.page.core.step_context import StepContext
from surefoot.page.wait.settle import settle
from surefoot.recording.output import keep
from surefoot.recording.recorder import Recorder
from surefoot.vocabulary.settings import Settings

TOOLS = ("finish", "expect", "table", "read")


class Person:
    def __init__(self, recorder):
        self.recorder = recorder
        self.page = recorder.window.tab.page

    def _at(self, where):
        return where if isinstance(where, Locator) else self.page.locator(where).locator("visible=true").first

    async def pause(self):
        """Lets the page react, as a person's eyes do."""
        await self.recorder.caught_up()
        if not self.page.is_closed():
            self.recorder.window.switch_to(self.recorder.listeners[self.page].tab)
            await settle(StepContext(self.recorder.window), follow_tabs=False)
        await self.recorder.caught_up()

    async def click(self, *places, **how):
        for where in places:
            StepContext(self.recorder.window).begin_action()
            await self._at(where).click(**how)
            await self.pause()

    async def hover(self, where):
        await self._at(where).hover()
        await self.pause()

    async def type(self, where, text):
        if where:
            await self.click(where)
        await self.page.keyboard.type(text)
        await self.pause()

    async def press(self, *keys):
        for key in keys:
            await self.page.keyboard.press(key)
        await self.pause()

    async def turn_to(self, page):
        await self.recorder.caught_up()
        self.page = page
        await self.pause()

    async def tool(self, name):
        """The toolbar is closed to the page and to Playwright, so only the protocol can say where its buttons are."""
        session = await self.page.context.new_cdp_session(self.page)
        nodes = [(await session.send("DOM.getDocument", {"depth": -1, "pierce": True}))["root"]]
        for node in nodes:
            nodes += node.get("children", []) + node.get("shadowRoots", [])
        tools = [node for node in nodes if node.get("attributes", [])[1:2] in (["tool"], ["tool on"])]
        box = await session.send("DOM.getBoxModel", {"nodeId": tools[-1 - TOOLS.index(name)]["nodeId"]})
        await self.page.mouse.click(box["model"]["content"][0] + 5, box["model"]["content"][1] + 5)
        await self.pause()

    async def point(self, tool, where):
        await self.tool(tool)
        await self.click(where, force=True)


class Studio:
    """Records chores and replays them, in the warm browser."""

    def __init__(self, warm, folder):
        self._warm, self.folder = warm, folder

    def record(self, url, chore, **inputs):
        self.saved = self._warm.loop.finish(self._record(url, chore, inputs))
        self.flow = YAML(typ="safe").load(self.saved.text)
        return self.flow["steps"][1:]

    async def _record(self, url, chore, inputs):
        context = await self._warm.chromium.new_context(Settings.load())
        try:
            context.playwright.set_default_timeout(20_000)
            recorder = Recorder(context, self.folder / "downloads", inputs.values())
            await recorder.begin(url)
            person = Person(recorder)
            await person.pause()
            await chore(person)
            await recorder.end()
            assert recorder.faults == []
            return keep(recorder.timeline, self.folder / "chore.yaml", inputs, self.folder / "spare")
        finally:
            await context.close()

    def replay(self, **inputs):
        job = FlowRun(plan_run(self.saved.path, inputs, {"timeout": 20}), browser=self._warm.chromium)
        result = self._warm.loop.finish(job.run())
        assert (result.status, result.error) == ("ok", None), self.saved.text
        return result.outputs
