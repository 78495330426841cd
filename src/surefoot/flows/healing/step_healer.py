"""One step's healing: whether a substitute may be used, and afterwards whether it is kept."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Literal

from surefoot.flows.healing import effects, ranking, records
from surefoot.flows.healing.approval import why_approval, why_write_needs_approval
from surefoot.flows.healing.candidates import Candidate, choose
from surefoot.flows.healing.lexicon import Lexicon
from surefoot.flows.healing.memory import RememberedTarget, Substitute
from surefoot.flows.healing.run_memory import RunMemory
from surefoot.flows.healing.target_keys import TargetKey
from surefoot.flows.language.templates import is_template
from surefoot.flows.language.written_step import Routine
from surefoot.flows.plan import Plan
from surefoot.journal.advice import worded
from surefoot.journal.record import RunRecord
from surefoot.models.adviser import Adviser
from surefoot.models.renames import means_the_same
from surefoot.network.gate import Write
from surefoot.page.locate.replacements import MissingTarget
from surefoot.page.locate.search import Match
from surefoot.session.healing import NotHealed
from surefoot.session.options import Deadline
from surefoot.text.destructive import grave_word
from surefoot.text.messages import Translatable
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Heal
from surefoot.vocabulary.steps import Action, Step
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.traits import Effect, Traits, page_of

# From this tier on, a click lands on a field or on words, and a read gives the name itself.
_WEAK_TIER = 2


@dataclass
class _Replacement:
    remembered: RememberedTarget
    target: Target
    stand_in: Substitute
    is_known: bool = False


@dataclass(frozen=True)
class HealingContext:
    """The same for every step of a pass."""

    plan: Plan
    record: RunRecord
    memory: RunMemory
    adviser: Adviser
    approves: Callable[[str], Awaitable[bool]]


class RememberedStepHealer:
    """A `StepHealer`."""

    def __init__(
        self,
        context: HealingContext,
        step: Step,
        target_keys: dict[str, TargetKey],
        routine: Routine,
        deadline: Deadline,
    ) -> None:
        self._context, self._memory, self._step, self._target_keys = context, context.memory, step, target_keys
        self._routine, self._deadline = routine, deadline
        self._matches: dict[str, tuple[str, Traits, float]] = {}
        self._replacements: dict[str, _Replacement] = {}

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self._target_keys)

    def has_drifted(self, key: str, url: str, match: Match) -> bool:
        remembered = self._memory.recall(self._target_keys[key], page_of(url)) if match.tier >= _WEAK_TIER else None
        if remembered is None or remembered.page != page_of(url) or remembered.tier >= _WEAK_TIER:
            return False
        old = remembered.traits
        if key == "read":
            return True
        had_namesake = remembered.stand_in is not None or old.times_said(old.mark) > 1
        return (
            key in ("click", "double_click", "download")
            and old.kind == "press"
            and (match.inert == "prose" or had_namesake)
        )

    def wants_traits(self, key: str, url: str) -> bool:
        return (self._target_keys[key].key, page_of(url)) not in self._memory.measured or key in self._replacements

    def matched(self, key: str, url: str, traits: Traits, tier: float) -> None:
        self._matches[key] = page_of(url), traits, tier

    async def known_stand_in(self, key: str, missing: MissingTarget) -> Target | None:
        remembered = self._memory.recall(self._target_keys[key], page_of(missing.ctx.url))
        known = remembered and remembered.stand_in
        if not (known and known.state == "kept" and self._context.plan.settings.heal):
            return None
        if not await missing.has(Target(name=known.target["name"], within=missing.target.within)):
            return None
        try:
            return await self.stand_in(key, missing, only_known=True)
        except NotHealed:
            return None

    async def stand_in(self, key: str, missing: MissingTarget, *, only_known: bool = False) -> Target:
        remembered = self._memory.recall(self._target_keys[key], page_of(missing.ctx.url))
        if remembered is None or not remembered.wording:
            raise NotHealed
        best = await choose(remembered, missing, self._own_lexicon())
        await records.refuse_other_record(self._target_keys[key], remembered, best, missing)
        earlier = (
            remembered.stand_in if remembered.stand_in and remembered.stand_in.target["name"] == best.name else None
        )
        is_known = earlier is not None and earlier.state == "kept"
        if not self._context.plan.settings.heal:
            raise NotHealed(f"{best} seems to be in its place, and healing is off", is_changed=True)
        is_writable = not is_template(best.name) and self._context.record.secrets.mask(best.name) == best.name
        if not is_writable or (only_known and not is_known):
            raise NotHealed
        by = best.comparison.by or (
            "model" if earlier and earlier.by == "model" else await self._ask(remembered, best, missing)
        )
        target = await missing.wording(best.offer, best.name, best.traits.role)
        if target is None:
            raise NotHealed(f"{best} is in its place, but no words tell it from the others", is_changed=True)
        written = target.model_copy(update={"within": None}).written()
        evidence = f"same {', '.join(best.match_score.shared)}"
        stand_in = Substitute(target=written, by=by, state="kept", evidence=evidence, run=self._context.record.id)
        replacement = _Replacement(remembered, target, stand_in, is_known)
        self._replacements[key] = await self._approved(key, replacement, earlier, best, missing, may_ask=not only_known)
        return target

    async def _approved(
        self,
        key: str,
        replacement: _Replacement,
        earlier: Substitute | None,
        best: Candidate,
        missing: MissingTarget,
        *,
        may_ask: bool,
    ) -> _Replacement:
        """With a person's yes, from now or from a good run, if it needs one. Raises `NotHealed`."""
        why = why_approval(self._step, replacement.remembered, best.name, best.traits)
        if earlier and earlier.state == "dropped":
            why = f"it did not do what it should in run {earlier.run}"
        if why and not (replacement.is_known and earlier and earlier.is_approved):
            if not may_ask:
                raise NotHealed
            await self._get_approval(key, replacement, why, best, missing)
        is_approved = why is not None or bool(replacement.is_known and earlier and earlier.is_approved)
        return replace(replacement, stand_in=replacement.stand_in.model_copy(update={"is_approved": is_approved}))

    async def before_write(self, write: Write) -> None:
        for key, replacement in list(self._replacements.items()):
            why = why_write_needs_approval(write, replacement.remembered.effect)
            if why is None or replacement.stand_in.is_approved:
                continue
            if replacement.stand_in.state == "proposed" or not await self._propose(
                key, replacement, why, str(replacement.target)
            ):
                used = f"{replacement.target} was used in place of {getattr(self._step, key)}"
                raise Refusal("not_found", f"{used}, but {why}. That was stopped, since {_only_a_person()}")
            approved = replacement.stand_in.model_copy(update={"is_approved": True})
            self._replacements[key] = replace(replacement, stand_in=approved)

    @contextlib.asynccontextmanager
    async def _with_clock_paused(self, missing: MissingTarget) -> AsyncIterator[None]:
        """For a wait that only the run's or the stage's time limits. Raises `TimeoutError`."""
        with missing.ctx.clock.paused():
            async with asyncio.timeout(min(self._deadline.left, 10**9)):
                yield

    def _own_lexicon(self) -> Lexicon:
        flow = self._context.plan.flow
        owners = [
            flow.routine.wording,
            self._routine.wording,
            *(site.keys for site in flow.sites.values()),
        ]
        return Lexicon.of(
            (group for owner in owners for group in owner.synonyms),
            (group for owner in owners for group in owner.opposites),
        )

    async def _ask(self, remembered: RememberedTarget, best: Candidate, missing: MissingTarget) -> Literal["model"]:
        unknown = f"{best} is in its place, but nothing says that it means the same"
        if self._context.plan.settings.model is None or best.match_score.score < ranking.ENOUGH_FOR_MODEL:
            raise NotHealed(f'{unknown} (if it does, list both under "synonyms")', is_changed=True)
        now = best.traits
        context = "\n".join(dict.fromkeys(filter(None, (now.title, now.dialog, now.section, now.question))))
        try:
            async with self._with_clock_paused(missing):
                is_same = await means_the_same(
                    self._context.adviser, remembered.wording, best.name, role=now.role or "text", context=context
                )
        except (Refusal, Invalid, TimeoutError) as trouble:
            raise NotHealed(f"{unknown} (the model: {str(trouble) or 'no answer in time'})", is_changed=True) from None
        if not is_same:
            raise NotHealed(
                f"{best} is in its place, but the model does not find that it means the same", is_changed=True
            )
        await self._require_unchanged(remembered, best, missing)
        return "model"

    async def _get_approval(
        self, key: str, replacement: _Replacement, why: str, best: Candidate, missing: MissingTarget
    ) -> None:
        with missing.ctx.clock.paused():
            is_approved = await self._propose(key, replacement, why, str(best))
        if not is_approved:
            raise NotHealed(f"{best} seems to be the same control, but {why}, so {_only_a_person()}", is_changed=True)
        await self._require_unchanged(replacement.remembered, best, missing)

    async def _propose(self, key: str, replacement: _Replacement, why: str, name: str) -> bool:
        """Keeps it for `surefoot heal`, and gives whether a person approves it now."""
        target_key, earlier = self._target_keys[key], replacement.remembered.stand_in
        is_refuted = (
            earlier is not None and earlier.state == "dropped" and earlier.target == replacement.stand_in.target
        )
        proposal = replacement.stand_in.model_copy(
            update={"state": "proposed", "evidence": f"{replacement.stand_in.evidence}; {why}"}
        )
        self._replacements[key] = _Replacement(replacement.remembered, replacement.target, proposal)
        if not is_refuted:
            self._memory.learn(
                target_key, replacement.remembered.model_copy(update={"stand_in": proposal}), is_certain=True
            )
        question = Translatable(
            "{step}: nothing has that name now. Use {name} instead? ({evidence})",
            step=str(self._step),
            name=name,
            evidence=proposal.evidence,
        )
        try:
            async with asyncio.timeout(min(self._deadline.left, 10**9)):
                return await self._context.approves(self._context.record.secrets.mask(question))
        except TimeoutError:
            return False

    async def _require_unchanged(self, remembered: RememberedTarget, best: Candidate, missing: MissingTarget) -> None:
        """The page has had time to move on."""
        missing.ctx.clock.restart()
        now = await choose(remembered, missing, self._own_lexicon())
        if (now.offer.element, now.name, now.traits.dialog) != (best.offer.element, best.name, best.traits.dialog):
            raise NotHealed("the page changed while a stand-in was being judged", is_changed=True)

    def may_confirm(self, message: str) -> bool:
        return (
            all(replacement.stand_in.is_approved for replacement in self._replacements.values())
            or grave_word(message) is None
        )

    def review(self, effect: Effect) -> Refusal | None:
        step, effect = self._step, self._context.record.secrets.mask(effect)
        has_own_proof = step.expect is not None or step.sets_state or not isinstance(step, Action)
        for key, replacement in () if has_own_proof else self._replacements.items():
            usual, with_messages = (
                replacement.remembered.steady_effect,
                replacement.remembered.inputs in ("", self._memory.inputs),
            )
            if usual and (difference := effects.difference(usual, effect, with_messages=with_messages)):
                used = f"{replacement.target} was used in place of {getattr(step, key)}"
                return Refusal("unexpected", f"{used}, and did not do the same: {difference}")
        for key in self._matches:
            self._remember(key, effect if isinstance(step, Action) else None)
        return None

    def _remember(self, key: str, effect: Effect | None) -> None:
        (page, traits, tier), target_key, replacement = (
            self._matches[key],
            self._target_keys[key],
            self._replacements.get(key),
        )
        earlier = self._memory.recall(target_key, page)
        earlier = earlier if earlier and (replacement or earlier.page == page) else None
        shown = replacement.remembered.shown if replacement else next(iter(traits.names), "")
        steady, inputs = effect, self._memory.inputs
        if earlier and earlier.effect and effect:
            steady = effects.in_common(earlier.effect, effect)
            inputs = inputs if earlier.inputs == inputs else ""
        now = RememberedTarget(
            page=page,
            wording=replacement.remembered.wording
            if replacement
            else records.wording_of(getattr(self._step, key), traits, earlier),
            shown=shown,
            traits=traits,
            tier=tier,
            effect=effect,
            steady_effect=steady,
            inputs=inputs,
            stand_in=replacement.stand_in if replacement else None,
        )
        self._memory.measured.add((target_key.key, page))
        self._memory.learn(target_key, now)

    def heals(self, number: int, refusal: Refusal | None, *, has_acted: bool) -> tuple[Heal, ...]:
        heals = []
        for key, replacement in self._replacements.items():
            stand_in, written = replacement.stand_in, self._target_keys[key].step
            state = "dropped" if refusal and stand_in.state == "kept" else stand_in.state
            if (
                state == "dropped"
                and has_acted
                and refusal
                and refusal.reason == "unexpected"
                and not replacement.is_known
            ):
                # Or each later run would repeat what may have been a wrong action.
                refuted = replacement.remembered.model_copy(
                    update={"stand_in": stand_in.model_copy(update={"state": state})}
                )
                self._memory.learn(self._target_keys[key], refuted, is_certain=True)
            heals.append(
                Heal(
                    step=number,
                    was=str(getattr(self._step, key)),
                    now=str(replacement.target),
                    by=stand_in.by,
                    state=state,
                    evidence=stand_in.evidence + ("; approved by a person" if stand_in.is_approved else ""),
                    file=written.document.source.file,
                    line=written.document.line((*written.place, key)),
                )
            )
        return tuple(heals)


def _only_a_person() -> str:
    return "only a person can approve that" + worded(" (see `surefoot heal`)", "")
