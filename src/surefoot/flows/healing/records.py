"""Keeping a heal from moving a step to another record than the one that its target picks."""

import re

from surefoot.flows.healing.candidates import Candidate
from surefoot.flows.healing.meaning import compare
from surefoot.flows.healing.memory import RememberedTarget
from surefoot.flows.healing.target_keys import TargetKey
from surefoot.page.locate.replacements import MissingTarget
from surefoot.session.healing import NotHealed
from surefoot.vocabulary.targets import Target
from surefoot.vocabulary.traits import Traits


async def refuse_other_record(
    target_key: TargetKey, remembered: RememberedTarget, best: Candidate, missing: MissingTarget
) -> None:
    """What is missing may be the record, or only this record's button, and not the name. Raises `NotHealed`."""
    target, old, now = missing.target, remembered.traits, best.traits
    if target.css or not target.name:
        picks_by_ancestor = re.search(r"\S[\s>+~]+\S", re.sub(r"\[.*?\]", "[]", target.css or ""))
        if picks_by_ancestor or (old.section, old.question) != (now.section, now.question):
            raise NotHealed
    is_of_a_record = old.in_record or any(
        place[:2] == (target_key.field, "within") for place in target_key.step.own.templates
    )
    if target.within and is_of_a_record and await missing.has(target.model_copy(update={"within": None})):
        raise NotHealed
    is_paging = any(compare(name, best.name).by for name in ("Next page", "Load more"))
    if target_key.field == "next" and not (best.match_score.has_identity or is_paging or best.comparison.by is None):
        raise NotHealed


def wording_of(target: Target, traits: Traits, earlier: RememberedTarget | None) -> str:
    """A target with no name stands for its control's name, unless that may be a record's data."""
    if target.name:
        return "" if target.contains else target.name
    shown = next(iter(traits.names), "")
    may_be_data = (traits.in_record and not target.within) or (earlier is not None and earlier.shown != shown)
    return "" if may_be_data or traits.kind in ("value", "table") else shown
