"""One step's healing: whether a stand-in may be taken, and afterwards whether it is kept."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from surefoot.flows.healing import effects, ranking, records
from surefoot.flows.healing.approval import why_approval
from surefoot.flows.healing.candidates import Candidate, choose
from surefoot.flows.healing.lexicon import Lexicon
from surefoot.flows.healing.memory import Recollection, StandIn
from surefoot.flows.healing.slots import Slot
from surefoot.flows.language.templates import is_template
from surefoot.flows.running.scope import StepRun
from surefoot.models.renames import means_the_same
from surefoot.page.locate.replacements import MissingTarget
from surefoot.page.locate.search import Match
from surefoot.session.healing import NotHealed
from surefoot.text.destructive import grave_word
from surefoot.vocabulary.errors import Invalid, Refusal
from surefoot.vocabulary.results import Heal
from surefoot.vocabulary.steps import SETTING, Action, Step
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.traits import Effect, Traits, page_of

if TYPE_CHECKING:
    from surefoot.flows.healing.healer import Healer

# From this tier on, a click lands on a field or on words, and a read gives the name itself.
_WEAK_TIER = 2


@dataclass
class _Replacement:
    remembered: Recollection
    target: Target
    stand_in: StandIn
    is_known: bool = False


class RememberedStepHealer:
    """A `StepHealer`."""

    def __init__(self, healer: "Healer", step_run: StepRun[Step], slots: dict[str, Slot]) -> None:
        self._healer, self._step_run, self._slots = healer, step_run, slots
        self._interpreter, self._step = step_run.interpreter, step_run.step
        self._matches: dict[str, tuple[str, Traits, float]] = {}
        self._replacements: dict[str, _Replacement] = {}

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self._slots)

    def has_drifted(self, key: str, url: str, match: Match) -> bool:
        remembered = self._healer.recall(self._slots[key], page_of(url)) if match.tier >= _WEAK_TIER else None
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
        return (self._slots[key].key, page_of(url)) not in self._healer.measured or key in self._replacements

    def matched(self, key: str, url: str, traits: Traits, tier: float) -> None:
        self._matches[key] = page_of(url), traits, tier

    async def known_stand_in(self, key: str, gap: MissingTarget) -> Target | None:
        remembered = self._healer.recall(self._slots[key], page_of(gap.ctx.url))
        known = remembered and remembered.stand_in
        if not (known and known.state == "kept" and self._interpreter.plan.settings.heal):
            return None
        if not await gap.has(Target(name=known.target["name"], within=gap.target.within)):
            return None
        try:
            return await self.stand_in(key, gap, only_known=True)
        except NotHealed:
            return None

    async def stand_in(self, key: str, gap: MissingTarget, *, only_known: bool = False) -> Target:
        remembered = self._healer.recall(self._slots[key], page_of(gap.ctx.url))
        if remembered is None or not remembered.wording:
            raise NotHealed
        best = await choose(remembered, gap, self._own_lexicon())
        await records.refuse_other_record(self._slots[key], remembered, best, gap)
        earlier = (
            remembered.stand_in if remembered.stand_in and remembered.stand_in.target["name"] == best.name else None
        )
        is_known = earlier is not None and earlier.state == "kept"
        if not self._interpreter.plan.settings.heal:
            raise NotHealed(f"{best} seems to be in its place, and healing is off", is_changed=True)
        is_writable = not is_template(best.name) and self._interpreter.record.secrets.mask(best.name) == best.name
        if not is_writable or (only_known and not is_known):
            raise NotHealed
        by = best.likeness.by or (
            "model" if earlier and earlier.by == "model" else await self._ask(remembered, best, gap)
        )
        target = await gap.wording(best.offer, best.name, best.traits.role)
        if target is None:
            raise NotHealed(f"{best} is in its place, but no words tell it from the others", is_changed=True)
        written = target.model_copy(update={"within": None}).written()
        evidence = f"same {', '.join(best.standing.shared)}"
        stand_in = StandIn(target=written, by=by, state="kept", evidence=evidence, run=self._interpreter.record.id)
        replacement = _Replacement(remembered, target, stand_in, is_known)
        self._replacements[key] = await self._approved(key, replacement, earlier, best, gap, may_ask=not only_known)
        return target

    async def _approved(
        self,
        key: str,
        replacement: _Replacement,
        earlier: StandIn | None,
        best: Candidate,
        gap: MissingTarget,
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
            await self._get_approval(key, replacement, why, best, gap)
        return replace(replacement, stand_in=replacement.stand_in.model_copy(update={"is_approved": why is not None}))

    @contextlib.asynccontextmanager
    async def _off_the_clock(self, gap: MissingTarget) -> AsyncIterator[None]:
        """For a wait that only the run's or the stage's time limits. Raises `TimeoutError`."""
        with gap.ctx.clock.paused():
            async with asyncio.timeout(min(self._step_run.scope.deadline.left, 10**9)):
                yield

    def _own_lexicon(self) -> Lexicon:
        flow = self._interpreter.plan.flow
        owners = [
            flow.routine.wording,
            self._step_run.scope.routine.wording,
            *(site.keys for site in flow.sites.values()),
        ]
        return Lexicon.of(
            (group for owner in owners for group in owner.synonyms),
            (group for owner in owners for group in owner.opposites),
        )

    async def _ask(self, remembered: Recollection, best: Candidate, gap: MissingTarget) -> Literal["model"]:
        unknown = f"{best} is in its place, but nothing says that it means the same"
        if self._interpreter.plan.settings.model is None or best.standing.score < ranking.ENOUGH_FOR_MODEL:
            raise NotHealed(f'{unknown} (if it does, list both under "synonyms")', is_changed=True)
        now = best.traits
        context = "\n".join(dict.fromkeys(filter(None, (now.title, now.dialog, now.section, now.question))))
        try:
            async with self._off_the_clock(gap):
                is_same = await means_the_same(
                    self._interpreter.adviser, remembered.wording, best.name, role=now.role or "text", context=context
                )
        except (Refusal, Invalid, TimeoutError) as trouble:
            raise NotHealed(f"{unknown} (the model: {str(trouble) or 'no answer in time'})", is_changed=True) from None
        if not is_same:
            raise NotHealed(
                f"{best} is in its place, but the model does not find that it means the same", is_changed=True
            )
        await self._require_unchanged(remembered, best, gap)
        return "model"

    async def _get_approval(
        self, key: str, replacement: _Replacement, why: str, best: Candidate, gap: MissingTarget
    ) -> None:
        slot, earlier = self._slots[key], replacement.remembered.stand_in
        is_refuted = (
            earlier is not None and earlier.state == "dropped" and earlier.target == replacement.stand_in.target
        )
        proposal = replacement.stand_in.model_copy(
            update={"state": "proposed", "evidence": f"{replacement.stand_in.evidence}; {why}"}
        )
        self._replacements[key] = _Replacement(replacement.remembered, replacement.target, proposal)
        if not is_refuted:
            self._healer.learn(slot, replacement.remembered.model_copy(update={"stand_in": proposal}), is_certain=True)
        question = f"{self._step}: nothing has that name now. Use {best} instead? ({proposal.evidence})"
        try:
            async with self._off_the_clock(gap):
                is_approved = await self._interpreter.watcher.approves(self._interpreter.record.secrets.mask(question))
        except TimeoutError:
            is_approved = False
        if not is_approved:
            advice = "only a person can approve that (see `surefoot heal`)"
            raise NotHealed(f"{best} seems to be the same control, but {why}, so {advice}", is_changed=True)
        await self._require_unchanged(replacement.remembered, best, gap)

    async def _require_unchanged(self, remembered: Recollection, best: Candidate, gap: MissingTarget) -> None:
        """The page has had time to move on."""
        gap.ctx.clock.restart()
        now = await choose(remembered, gap, self._own_lexicon())
        if (now.offer.element, now.name, now.traits.dialog) != (best.offer.element, best.name, best.traits.dialog):
            raise NotHealed("the page changed while a stand-in was being judged", is_changed=True)

    def may_confirm(self, message: str) -> bool:
        return (
            all(replacement.stand_in.is_approved for replacement in self._replacements.values())
            or grave_word(message) is None
        )

    def review(self, effect: Effect) -> Refusal | None:
        step, effect = self._step, self._interpreter.record.secrets.mask(effect)
        has_own_proof = step.expect is not None or isinstance(step, SETTING) or not isinstance(step, Action)
        for key, replacement in () if has_own_proof else self._replacements.items():
            usual, with_messages = (
                replacement.remembered.steady_effect,
                replacement.remembered.inputs in ("", self._healer.inputs),
            )
            if usual and (difference := effects.difference(usual, effect, with_messages=with_messages)):
                used = f"{replacement.target} was used in place of {getattr(step, key)}"
                return Refusal("unexpected", f"{used}, and did not do the same: {difference}")
        for key in self._matches:
            self._remember(key, effect if isinstance(step, Action) else None)
        return None

    def _remember(self, key: str, effect: Effect | None) -> None:
        (page, traits, tier), slot, replacement = self._matches[key], self._slots[key], self._replacements.get(key)
        earlier = self._healer.recall(slot, page)
        earlier = earlier if earlier and (replacement or earlier.page == page) else None
        shown = replacement.remembered.shown if replacement else next(iter(traits.names), "")
        steady, inputs = effect, self._healer.inputs
        if earlier and earlier.effect and effect:
            steady = effects.in_common(earlier.effect, effect)
            inputs = inputs if earlier.inputs == inputs else ""
        now = Recollection(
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
        self._healer.measured.add((slot.key, page))
        self._healer.learn(slot, now)

    def heals(self, number: int, refusal: Refusal | None, *, has_acted: bool) -> tuple[Heal, ...]:
        heals = []
        for key, replacement in self._replacements.items():
            stand_in, written = replacement.stand_in, self._step_run.written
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
                self._healer.learn(self._slots[key], refuted, is_certain=True)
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
