"""Picks the one element of a page that is clearly the remembered control."""

import re
from dataclasses import dataclass

from surefoot.flows.healing import ranking
from surefoot.flows.healing.lexicon import Lexicon
from surefoot.flows.healing.meaning import NameComparison, Usage, compare
from surefoot.flows.healing.memory import RememberedTarget
from surefoot.flows.healing.ranking import MatchScore
from surefoot.page.locate.replacements import MissingTarget, Offer
from surefoot.session.healing import NotHealed
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Traits

_MOST_PER_ORDERING = 8
_TITLE_PARTS = re.compile(r" [|·–—-] ")


@dataclass(frozen=True)
class Candidate:
    offer: Offer
    traits: Traits
    name: str
    comparison: NameComparison
    match_score: MatchScore
    is_usable: bool = True

    @property
    def score(self) -> float:
        return self.match_score.score + ranking.SAME_MEANING * (self.comparison.by is not None)

    def __str__(self) -> str:
        return f"{self.traits.role or 'text'} {quoted(self.name)}"


async def choose(remembered: RememberedTarget, missing: MissingTarget, own: Lexicon) -> Candidate:
    """Its name may still be of unknown meaning. Raises `NotHealed`."""
    ranked = sorted(await _candidates(remembered, missing, own), key=lambda each: -each.score)
    # What cannot be the control does not compete, unless it has its id.
    contenders = [
        each for each in ranked if not each.match_score.objection or (each.match_score.has_identity and each.is_usable)
    ]
    best = (
        contenders[0] if contenders else next((each for each in ranked if each.comparison.by and each.is_usable), None)
    )
    if best is None or not best.is_usable:
        raise NotHealed
    is_present = best.match_score.has_identity or best.match_score.score >= ranking.ENOUGH_FOR_MODEL
    if not (best.comparison.by or is_present):
        raise NotHealed
    if best.comparison.objection:
        raise NotHealed(f"{best} is in its place, but {best.comparison.objection}", is_changed=True)
    if best.match_score.objection or best.match_score.score < ranking.ENOUGH:
        why = best.match_score.objection or "too little shows that it is the same control"
        raise NotHealed(f"{best} was not taken for it, since {why}", is_changed=is_present)
    if len(contenders) > 1 and best.score - contenders[1].score < ranking.CLEAR_LEAD:
        raise NotHealed(f"{best} was not taken for it, since it could as well be {contenders[1]}", is_changed=True)
    return best


async def _candidates(remembered: RememberedTarget, missing: MissingTarget, own: Lexicon) -> list[Candidate]:
    old = remembered.traits
    usage = Usage(
        is_field=old.kind not in ("press", "toggle", "file"),
        is_place=old.role in ("link", "tab", "menuitem", "treeitem"),
        subjects=(old.section, old.dialog) if old.dialog else (old.section, *_TITLE_PARTS.split(old.title)),
        own=own,
    )
    named = {
        id(offer): (offer, *_best_name(remembered, offer, usage)) for offer in await missing.offers() if offer.names
    }
    nearest = sorted(named.values(), key=lambda each: -ranking.closeness(old.place, each[0].place))
    sorts = (
        [each for each in nearest if each[2].by],
        [each for each in nearest if ranking.identity(old.attributes, each[0].attributes)],
        nearest,
    )
    candidates = []
    for offer, name, comparison in {id(each[0]): each for sort in sorts for each in sort[:_MOST_PER_ORDERING]}.values():
        traits = await missing.traits(offer)
        match_score = ranking.match_score(old, traits)
        if not ranking.was_there_before(old, traits, has_identity=match_score.has_identity):
            candidates.append(Candidate(offer, traits, name, comparison, match_score))
    for offer in missing.namesakes():
        traits = await missing.traits(offer)
        if (match_score := ranking.match_score(old, traits)).has_identity or traits.kind == old.kind:
            allowed = MatchScore(match_score.score, match_score.shared, match_score.has_identity)
            candidates.append(Candidate(offer, traits, remembered.wording, NameComparison("spelling"), allowed, False))
    return candidates


def _best_name(remembered: RememberedTarget, offer: Offer, usage: Usage) -> tuple[str, NameComparison]:
    """The name that shows decides. A tooltip or placeholder counts only while that name is what it was."""
    shown, *hints = offer.names
    hints = hints if shown == remembered.shown != remembered.wording else []
    judged = [(name, compare(remembered.wording, name, usage)) for name in (*hints, shown)]
    return next((each for each in judged if each[1].by), judged[0])
