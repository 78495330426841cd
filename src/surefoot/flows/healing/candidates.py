"""From all that a page offers to the one thing that is clearly the remembered control."""

import re
from dataclasses import dataclass

from surefoot.flows.healing import ranking
from surefoot.flows.healing.lexicon import Lexicon
from surefoot.flows.healing.meaning import Likeness, Usage, compare
from surefoot.flows.healing.memory import Recollection
from surefoot.flows.healing.ranking import Standing
from surefoot.page.locate.replacements import MissingTarget, Offer
from surefoot.session.healing import NotHealed
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Traits

_MOST_OF_A_SORT = 8
_TITLE_PARTS = re.compile(r" [|·–—-] ")


@dataclass(frozen=True)
class Candidate:
    offer: Offer
    traits: Traits
    name: str
    likeness: Likeness
    standing: Standing
    is_usable: bool = True

    @property
    def score(self) -> float:
        return self.standing.score + ranking.SAME_MEANING * (self.likeness.by is not None)

    def __str__(self) -> str:
        return f"{self.traits.role or 'text'} {quoted(self.name)}"


async def choose(remembered: Recollection, gap: MissingTarget, own: Lexicon) -> Candidate:
    """Its name may still be of unknown meaning. Raises `NotHealed`."""
    ranked = sorted(await _candidates(remembered, gap, own), key=lambda each: -each.score)
    # What cannot be the control is no rival to what can, unless it has the control's own id.
    rivals = [each for each in ranked if not each.standing.bar or (each.standing.has_identity and each.is_usable)]
    best = rivals[0] if rivals else next((each for each in ranked if each.likeness.by and each.is_usable), None)
    if best is None or not best.is_usable:
        raise NotHealed
    is_there = best.standing.has_identity or best.standing.score >= ranking.ENOUGH_FOR_MODEL
    if not (best.likeness.by or is_there):
        raise NotHealed
    if best.likeness.objection:
        raise NotHealed(f"{best} is in its place, but {best.likeness.objection}", is_changed=True)
    if best.standing.bar or best.standing.score < ranking.ENOUGH:
        why = best.standing.bar or "too little shows that it is the same control"
        raise NotHealed(f"{best} was not taken for it, since {why}", is_changed=is_there)
    if len(rivals) > 1 and best.score - rivals[1].score < ranking.CLEAR_LEAD:
        raise NotHealed(f"{best} was not taken for it, since it could as well be {rivals[1]}", is_changed=True)
    return best


async def _candidates(remembered: Recollection, gap: MissingTarget, own: Lexicon) -> list[Candidate]:
    old = remembered.traits
    usage = Usage(
        is_field=old.kind not in ("press", "toggle", "file"),
        is_place=old.role in ("link", "tab", "menuitem", "treeitem"),
        subjects=(old.section, old.dialog) if old.dialog else (old.section, *_TITLE_PARTS.split(old.title)),
        own=own,
    )
    named = {id(offer): (offer, *_best_name(remembered, offer, usage)) for offer in await gap.offers() if offer.names}
    nearest = sorted(named.values(), key=lambda each: -ranking.closeness(old.place, each[0].place))
    sorts = (
        [each for each in nearest if each[2].by],
        [each for each in nearest if ranking.identity(old.attributes, each[0].attributes)],
        nearest,
    )
    candidates = []
    for offer, name, likeness in {id(each[0]): each for sort in sorts for each in sort[:_MOST_OF_A_SORT]}.values():
        traits = await gap.traits(offer)
        standing = ranking.standing(old, traits)
        if not ranking.was_there_before(old, traits, has_identity=standing.has_identity):
            candidates.append(Candidate(offer, traits, name, likeness, standing))
    for offer in gap.namesakes():
        traits = await gap.traits(offer)
        if (standing := ranking.standing(old, traits)).has_identity or traits.kind == old.kind:
            unbarred = Standing(standing.score, standing.shared, standing.has_identity)
            candidates.append(Candidate(offer, traits, remembered.wording, Likeness("spelling"), unbarred, False))
    return candidates


def _best_name(remembered: Recollection, offer: Offer, usage: Usage) -> tuple[str, Likeness]:
    """The name that shows decides. A tooltip or placeholder counts only while that name is what it was."""
    shown, *hints = offer.names
    hints = hints if shown == remembered.shown != remembered.wording else []
    judged = [(name, compare(remembered.wording, name, usage)) for name in (*hints, shown)]
    return next((each for each in judged if each[1].by), judged[0])
