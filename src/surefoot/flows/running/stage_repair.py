"""Lets the agent redo a stage that no longer fits the page, and replays its steps on later runs."""

from typing import Any

from surefoot.flows.healing.memory import RepairedStage
from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.healing.target_keys import acting_part, owner_of, stage_key
from surefoot.flows.language.document import Document, leaves
from surefoot.flows.language.site_names import NameResolver
from surefoot.flows.language.templates import is_template
from surefoot.flows.language.written import put
from surefoot.flows.language.written_step import Block, Stage, WrittenStep
from surefoot.flows.running.execution import execute
from surefoot.flows.running.logins import Logins
from surefoot.flows.state.pass_state import PassState
from surefoot.flows.state.scope import Scope
from surefoot.flows.state.signals import Ended, FlowStopped
from surefoot.session import between_steps
from surefoot.text.destructive import grave_word
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Heal, StepResult
from surefoot.vocabulary.steps import Expect, Step
from surefoot.vocabulary.targets import quoted

_TARGET_FAILURES = ("not_found", "ambiguous", "hidden", "covered", "disabled")


class StageRepair:
    """One visit to one stage."""

    def __init__(self, state: PassState, logins: Logins, memory: RunMemory, stage: Stage, scope: Scope) -> None:
        self._state, self._stage, self._scope = state, stage, scope
        self._logins, self._memory = logins, memory
        self._acting = acting_part(stage)
        self._rest = stage.steps[len(self._acting) :]
        self._owner, self._key = owner_of(scope.routine), stage_key(scope.routine, stage)

    @staticmethod
    def is_asked_for(state: PassState, stage: Stage, scope: Scope) -> bool:
        """Never for a stage that a checkpoint may point into, since its steps must then keep their places."""
        settings = state.plan.settings
        is_plain = all(issubclass(step.kind, Step) and not step.is_irreversible for step in stage.steps)
        return settings.heal and settings.heal_stages and bool(stage.name) and scope.purpose == "flow" and is_plain

    async def run(self) -> None:
        """Raises `FlowStopped`."""
        state, scope = self._state, self._scope
        known = self._memory.memory(self._owner).stages.get(self._key)
        first = known.first if known else 0
        try:
            if known:
                await state.run_block((*self._acting[:first], *self._read(known)), scope)
                await self._confirm(known, "its steps from an earlier run")
            else:
                for first, step in enumerate(self._acting):  # noqa: B007 (it tells where the stage stopped)
                    await state.run_block((step,), scope)
        except FlowStopped as stop:
            if known:
                self._memory.learn_stage(self._owner, self._key, None)
            await self._hand_over(first, stop, is_learnt=known is None)
        await state.run_block(self._rest, scope)

    def _read(self, known: RepairedStage) -> Block:
        at = self._acting[known.first]
        lines = {at.place: at.document.line(at.place)}
        resolver = NameResolver(Document(at.document.source, None, lines), {})
        return tuple(WrittenStep(resolver, at.place, data) for data in known.steps)

    def _exit(self) -> Condition | None:
        state, stage, values = self._state, self._stage, self._scope.values
        if stage.exit:
            return None if stage.exit.pending(values) else stage.exit.condition(values, state.record.secrets)
        last = self._acting[-1].resolve(values, state.record.secrets)
        return last.expect if isinstance(last, Step) else None

    def _why_not(self, left: Block, until: Condition | None) -> str | None:
        state, values = self._state, self._scope.values
        if state.plan.settings.model is None or state.run_state.delegate is None:
            return "no model is set"
        if until is None or not until.shows_something:
            return 'it has no "exit" that would show it done'
        if any(step.own.secrets_used(step.own.data, values, state.record.secrets) for step in left):
            return "it uses a secret"
        texts = (str(text) for step in left for _, text in leaves(step.own.data))
        return "its wording is destructive" if any(map(grave_word, texts)) else None

    async def _hand_over(self, first: int, stop: FlowStopped, *, is_learnt: bool) -> None:
        state, scope, stage = self._state, self._scope, self._stage
        if not stop.is_lost or stop.failure.reason not in _TARGET_FAILURES or await self._logins.has_expired(scope):
            raise stop
        left, until, taken = self._acting[first:], self._exit(), list[dict[str, Any]]()
        try:
            if why := self._why_not(left, until):
                raise Refusal("blocked", why)
            assert until and state.run_state.delegate
            if await between_steps.first_holding(state.executor, [until]) is not None:
                raise Refusal("blocked", "what would show it done holds already")
            await state.run_state.delegate(
                self._task(left),
                executor=state.executor,
                record=state.record,
                settings=state.plan.settings,
                adviser=state.adviser,
                secrets={},
                shape=None,
                until=until,
                may_send=False,
                taken=taken,
            )
        except Refusal as refusal:
            message = f'{stop.failure.message}; the stage "{stage.name}" was not healed: {refusal.message}'
            status: Ended = (
                "unknown" if state.record.in_doubt else "waiting" if refusal.reason == "needs_person" else "failed"
            )
            raise FlowStopped(status, stop.failure.model_copy(update={"message": message})) from None
        finally:
            state.recovery.hand_over()
        repaired = RepairedStage(first=first, steps=self._with_templates(taken, left), run=state.record.id)
        await self._confirm(repaired, f"the model was given it after: {stop}")
        if is_learnt and repaired.steps:
            self._memory.learn_stage(self._owner, self._key, repaired)

    def _task(self, left: Block) -> str:
        goal, secrets = self._stage.keys.description or self._stage.name, self._state.record.secrets
        steps = "\n".join(quoted(step.own.filled(self._scope.values, secrets)) for step in left)
        return f"{goal}\nThe page has changed. Do what these steps used to do, and nothing more:\n{steps}"

    def _with_templates(self, taken: list[dict[str, Any]], left: Block) -> list[dict[str, Any]]:
        """None at all if this run's data would stay in them, or be missing from them."""
        values, secrets = self._scope.values, self._state.record.secrets
        templates = {
            str(filled).casefold(): written
            for step in left
            for (_, written), (_, filled) in zip(
                leaves(step.own.data), leaves(step.own.filled(values, secrets)), strict=False
            )
            if is_template(written)
        }
        used = set()
        for place, text in list(leaves(taken)):
            put(taken, place, text if isinstance(text, str) else str(text is None or text).lower())
            if (plain := str(text).casefold()) in templates:
                put(taken, place, templates[plain])
                used.add(plain)
            elif is_template(text) or any(len(value) > 1 and value in plain for value in templates):
                return []
        expected = {
            str(text).casefold() for step in left for _, text in leaves(step.own.filled(values, secrets).get("expect"))
        }
        return taken if used >= set(templates) - expected else []

    async def _confirm(self, repaired: RepairedStage, evidence: str) -> None:
        state, stage, document = self._state, self._stage, self._scope.routine.document
        until = self._exit()
        assert until
        state.log.raise_unless_ok(await execute(state, Expect(expect=until), self._scope))
        number = state.executor.next_number()
        heal = Heal(
            step=number,
            was=f"stage {quoted(stage.name)}",
            now="; ".join(quoted(step) for step in repaired.steps) or "steps that suit only this run's inputs",
            by="agent",
            state="kept",
            evidence=evidence,
            file=document.source.file,
            line=document.line(stage.place),
        )
        step = f"heal {stage.name}"
        result = StepResult(status="ok", number=number, step=step, stage=self._scope.stage, heals=(heal,))
        state.record.add_step({"heal": stage.name}, result)
        state.log.end_step(state.record.secrets.mask(result), is_on_page=False)
