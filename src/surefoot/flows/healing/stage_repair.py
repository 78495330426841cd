"""Handing a stage that no longer fits to the agent, and taking its steps again on later runs."""

from typing import TYPE_CHECKING, Any

from surefoot.flows.healing.memory import MendedStage
from surefoot.flows.healing.slots import acting_part, owner_of, stage_key
from surefoot.flows.language.document import Document, leaves
from surefoot.flows.language.routines import Stage
from surefoot.flows.language.site_names import Naming
from surefoot.flows.language.templates import is_template
from surefoot.flows.language.written import put
from surefoot.flows.language.written_step import Block, WrittenStep
from surefoot.flows.running.scope import Scope
from surefoot.flows.running.signals import Ended, Stop
from surefoot.session import between_steps
from surefoot.text.destructive import grave_word
from surefoot.vocabulary.conditions import Condition
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.results import Heal, StepResult
from surefoot.vocabulary.steps import Expect, Step
from surefoot.vocabulary.targets import quoted

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

_MISFITS = ("not_found", "ambiguous", "hidden", "covered", "disabled")


class Restaging:
    """One visit to one stage."""

    def __init__(self, interpreter: "Interpreter", stage: Stage, scope: Scope) -> None:
        self._interpreter, self._stage, self._scope = interpreter, stage, scope
        self._acting = acting_part(stage)
        self._rest = stage.steps[len(self._acting) :]
        self._owner, self._key = owner_of(scope.routine), stage_key(scope.routine, stage)

    @staticmethod
    def is_asked_for(interpreter: "Interpreter", stage: Stage, scope: Scope) -> bool:
        """Never for a stage that a checkpoint may point into, since its steps must then keep their places."""
        settings = interpreter.plan.settings
        is_plain = all(issubclass(step.kind, Step) and not step.is_irreversible for step in stage.steps)
        return settings.heal and settings.heal_stages and bool(stage.name) and scope.purpose == "flow" and is_plain

    async def run(self) -> None:
        """Raises `Stop`."""
        interpreter, scope = self._interpreter, self._scope
        known = interpreter.healer.memory(self._owner).stages.get(self._key)
        first = known.first if known else 0
        try:
            if known:
                await interpreter.block((*self._acting[:first], *self._read(known)), scope)
                await self._confirm(known, "its steps from an earlier run")
            else:
                for first, step in enumerate(self._acting):  # noqa: B007 (it tells where the stage stopped)
                    await interpreter.block((step,), scope)
        except Stop as stop:
            if known:
                interpreter.healer.learn_stage(self._owner, self._key, None)
            await self._hand_over(first, stop, is_learnt=known is None)
        await interpreter.block(self._rest, scope)

    def _read(self, known: MendedStage) -> Block:
        at = self._acting[known.first]
        lines = {at.place: at.document.line(at.place)}
        naming = Naming(Document(at.document.source, None, lines), {})
        return tuple(WrittenStep(naming, at.place, data) for data in known.steps)

    def _exit(self) -> Condition | None:
        interpreter, stage, values = self._interpreter, self._stage, self._scope.values
        if stage.exit:
            return None if stage.exit.pending(values) else stage.exit.condition(values, interpreter.record.secrets)
        last = self._acting[-1].resolve(values, interpreter.record.secrets)
        return last.expect if isinstance(last, Step) else None

    def _why_not(self, left: Block, until: Condition | None) -> str | None:
        interpreter, values = self._interpreter, self._scope.values
        if interpreter.plan.settings.model is None or interpreter.shared.delegate is None:
            return "no model is set"
        if until is None or not until.shows_something:
            return 'it has no "exit" that would show it done'
        if any(step.own.secrets_used(step.own.data, values, interpreter.record.secrets) for step in left):
            return "it uses a secret"
        texts = (str(text) for step in left for _, text in leaves(step.own.data))
        return "its wording is destructive" if any(map(grave_word, texts)) else None

    async def _hand_over(self, first: int, stop: Stop, *, is_learnt: bool) -> None:
        interpreter, scope, stage = self._interpreter, self._scope, self._stage
        if not stop.is_lost or stop.failure.reason not in _MISFITS or await interpreter.logins.has_lapsed(scope):
            raise stop
        left, until, taken = self._acting[first:], self._exit(), list[dict[str, Any]]()
        try:
            if why := self._why_not(left, until):
                raise Refusal("blocked", why)
            assert until and interpreter.shared.delegate
            if await between_steps.first_holding(interpreter.executor, [until]) is not None:
                raise Refusal("blocked", "what would show it done holds already")
            await interpreter.shared.delegate(
                self._task(left),
                executor=interpreter.executor,
                record=interpreter.record,
                settings=interpreter.plan.settings,
                adviser=interpreter.adviser,
                secrets={},
                shape=None,
                until=until,
                may_send=False,
                taken=taken,
            )
        except Refusal as refusal:
            message = f'{stop.failure.message}; the stage "{stage.name}" was not healed: {refusal.message}'
            status: Ended = (
                "unknown"
                if interpreter.record.in_doubt
                else "waiting"
                if refusal.reason == "needs_person"
                else "failed"
            )
            raise Stop(status, stop.failure.model_copy(update={"message": message})) from None
        finally:
            interpreter.recovery.hand_over()
        mended = MendedStage(first=first, steps=self._with_templates(taken, left), run=interpreter.record.id)
        await self._confirm(mended, f"the model was given it after: {stop}")
        if is_learnt and mended.steps:
            interpreter.healer.learn_stage(self._owner, self._key, mended)

    def _task(self, left: Block) -> str:
        goal, secrets = self._stage.keys.description or self._stage.name, self._interpreter.record.secrets
        steps = "\n".join(quoted(step.own.filled(self._scope.values, secrets)) for step in left)
        return f"{goal}\nThe page has changed. Do what these steps used to do, and nothing more:\n{steps}"

    def _with_templates(self, taken: list[dict[str, Any]], left: Block) -> list[dict[str, Any]]:
        """None at all if this run's data would stay in them, or be missing from them."""
        values, secrets = self._scope.values, self._interpreter.record.secrets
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

    async def _confirm(self, mended: MendedStage, evidence: str) -> None:
        interpreter, stage, document = self._interpreter, self._stage, self._scope.routine.document
        until = self._exit()
        assert until
        interpreter.raise_unless_ok(await interpreter.pages.take(Expect(expect=until), self._scope))
        number = interpreter.executor.next_number()
        heal = Heal(
            step=number,
            was=f"stage {quoted(stage.name)}",
            now="; ".join(quoted(step) for step in mended.steps) or "steps that suit only this run's inputs",
            by="agent",
            state="kept",
            evidence=evidence,
            file=document.source.file,
            line=document.line(stage.place),
        )
        step = f"heal {stage.name}"
        result = StepResult(status="ok", number=number, step=step, stage=self._scope.stage, heals=(heal,))
        interpreter.record.add_step({"heal": stage.name}, result)
        interpreter.end_step(interpreter.record.secrets.mask(result), is_on_page=False)
