"""Going from stage to stage, and what happens when one fails: a login, a retry or the fallback."""

import copy
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from surefoot.flows.flow_steps import END
from surefoot.flows.healing.restaging import Restaging
from surefoot.flows.routines import Stage
from surefoot.flows.running.cursor import Frame
from surefoot.flows.running.scene import Scene
from surefoot.flows.running.signals import GoBack, Jump, Stop
from surefoot.flows.written import WrittenTest
from surefoot.session import between
from surefoot.session.terms import Deadline, Terms
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Failure
from surefoot.vocabulary.steps import Expect

if TYPE_CHECKING:
    from surefoot.flows.running.walk import Walk


class Stages:
    def __init__(self, walk: "Walk") -> None:
        self._walk = walk
        self._retries: Counter[str] = Counter()
        self._logged_in_at: dict[str | None, object] = {}
        """For each site, the checkpoint that stood at its last fresh login."""

    async def go_through(self, scene: Scene, frame: Frame) -> None:
        """`frame` has a stage already if the pass is going on from a checkpoint."""
        name, is_new = frame["stage"] if frame["visits"] else next(iter(scene.routine.stages)), not frame["visits"]
        while name != END:
            stage = scene.routine.stages[name]
            if is_new:
                await self._arrive(stage, scene, frame)
            title = ".".join(filter(None, (scene.routine.name if scene.callers else "", name))) or scene.stage
            name, is_new = await self._visit(stage, replace(scene, stage=title), frame), True

    async def _arrive(self, stage: Stage, scene: Scene, frame: Frame) -> None:
        frame["stage"], frame["visits"][stage.name] = stage.name, frame["visits"].get(stage.name, 0) + 1
        frame["began"] = self._walk.record.last_step if frame["visits"][stage.name] > 1 else None
        if frame["visits"][stage.name] > stage.keys.max_visits:
            message = f'the flow came to the stage "{stage.name}" more than {stage.keys.max_visits} times (max_visits)'
            document = scene.routine.document
            place = {"file": document.source.file, "line": document.line(stage.place)}
            raise Stop("failed", Failure(reason="blocked", message=message, **place))
        if stage.name:
            await self._walk.way.keep_at_start(scene, stage.steps, needs_page=stage.entry is not None)

    async def _visit(self, stage: Stage, scene: Scene, frame: Frame) -> str:
        """Gives the stage that follows."""
        walk, position, is_whole = self._walk, scene.cursor.position(), not scene.cursor.is_seeking
        checkpoint, values = walk.way.checkpoint, copy.copy(frame["values"])
        while True:
            limit = Deadline.after(stage.keys.time_limit, f'the stage "{stage.name}"')
            try:
                following = await self._try(stage, replace(scene, deadline=min(scene.deadline, limit)))
            except Stop as stop:
                if scene.purpose == "flow" and await self.logged_in_again(stop, scene):
                    raise GoBack from None
                if stop.is_final or scene.deadline.has_passed:
                    raise
                if self._retries[position] >= stage.keys.retries:
                    return self._fallback(stage, scene, frame, stop)
                self._retries[position] += 1
                walk.note(f'the stage "{stage.name}" starts again after: {stop}')
                is_unsent = is_whole and walk.way.checkpoint is checkpoint
                if scene.purpose == "flow" and not (is_unsent and await self._is_at_entry(stage, scene)):
                    raise GoBack from None
                frame["values"].clear()
                frame["values"].update(values)
            else:
                frame["lost"] = [name for name in frame["lost"] if name != stage.name]
                return following

    async def _try(self, stage: Stage, scene: Scene) -> str:
        try:
            if stage.entry and not scene.cursor.is_seeking:
                await self._require(stage, "entry", stage.entry, scene)
            if Restaging.is_asked_for(self._walk, stage, scene) and not scene.cursor.is_seeking:
                await Restaging(self._walk, stage, scene).run()
            else:
                await self._walk.block(stage.steps, scene)
            if stage.exit:
                await self._require(stage, "exit", stage.exit, scene)
        except Jump as jump:
            return jump.stage
        return stage.next

    async def _require(self, stage: Stage, key: str, test: WrittenTest, scene: Scene) -> None:
        walk = self._walk
        async with walk.placing(test.document, (*stage.place, key)):
            step = Expect(expect=test.condition(scene.values, walk.record.secrets))
            await walk.pages.require(scene, step)
            terms = Terms(while_waiting=walk.pages.meanwhile(scene, minds_login=scene.purpose == "flow"))
            result = await walk.pages.take(step, scene, terms=terms)
            if result.error and result.error.reason == "unexpected":
                edge = "starts" if key == "entry" else "ends"
                message = f'the page is not where the stage "{stage.name}" {edge}: {result.error.message}'
                result = result.model_copy(update={"error": result.error.model_copy(update={"message": message})})
            walk.raise_unless_ok(result)
        if scene.purpose == "flow":
            walk.way.follow(step, walk.executor.footing, is_ok=True)

    async def _is_at_entry(self, stage: Stage, scene: Scene) -> bool:
        """A stage whose page no address gives back can still start again on the live one."""
        walk = self._walk
        if stage.entry is None or walk.way.page != "here" or walk.way.checkpoint.frames == scene.cursor.snapshot():
            return False
        walk.executor.deadline = scene.deadline
        try:
            entry = stage.entry.condition(scene.values, walk.record.secrets)
            return await between.first_holding(walk.executor, [entry]) is not None
        except Refusal:
            return False

    def _fallback(self, stage: Stage, scene: Scene, frame: Frame, stop: Stop) -> str:
        """Once for each stage, until it has run through."""
        fallback, way = scene.routine.fallback, self._walk.way
        if not (fallback and stop.is_lost) or scene.purpose == "verify" or stage.name in (fallback, *frame["lost"]):
            raise stop
        frame["lost"] = [*frame["lost"], stage.name]
        way.fell_back_at = self._walk.record.last_step
        way.bearings = replace(way.bearings, is_exact=False)
        self._walk.note(f'lost in the stage "{stage.name}", so on to "{fallback}": {stop}')
        return fallback

    async def logged_in_again(self, stop: Stop, scene: Scene) -> bool:
        """If the login has run out, makes a fresh one, but only once for each checkpoint."""
        walk = self._walk
        if stop.is_final or walk.deadline.has_passed:
            return False
        walk.executor.deadline = walk.deadline
        if stop.is_logged_out is None:
            stop.is_logged_out = await walk.logins.has_lapsed(scene)
        site = walk.way.bearings.site
        if not (stop.is_logged_out and site):
            return False
        if self._logged_in_at.get(site) is walk.way.checkpoint:
            message = f"{stop.failure.message} ({site} logged out again after a fresh login)"
            raise Stop("failed", stop.failure.model_copy(update={"message": message}), is_final=True)
        self._logged_in_at[site] = walk.way.checkpoint
        walk.note(f"the login to {site} had run out")
        try:
            await walk.logins.renew(site, scene)
        except Stop as setback:
            if setback.is_final:
                raise
            walk.logins.forget(site)
        return True
