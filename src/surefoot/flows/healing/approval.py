"""Which heals only a person may allow."""

import re

from surefoot.flows.healing.memory import RememberedTarget
from surefoot.flows.healing.ranking import destinations
from surefoot.text.destructive import grave_word, is_assent
from surefoot.vocabulary.steps import Action, Select, Step
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Traits

# They decide or destroy only as a whole name.
_DESTRUCTIVE_NAMES = re.compile(r"(?i)decline|deny|refuse|trash|(?:recycle )?bin|通 ?过|回收站|废纸篓")
_FINAL = re.compile(
    r"(?i)be (?:undone|reversed|recovered)|irreversibl|permanent|(?:不可|[无無]法)(?:恢复|撤销|逆|找回)|永久"
)


def why_approval(step: Step, remembered: RememberedTarget, name: str, now: Traits) -> str | None:
    if isinstance(step, Action) and step.irreversible:
        return "the step is irreversible"
    old, effect, names = remembered.traits, remembered.effect, (remembered.wording, name)
    if not isinstance(step, Action) and now.kind != "press":
        return None
    questions = [*(effect.dialogs if effect else ())]
    if any(map(is_assent, names)):
        questions += [words for each in (old, now) for words in (each.question, each.section, each.dialog or "")]
    wordings = [*names, *(step.value if isinstance(step, Select) else ())]
    wordings += [words for traits in (old, now) for words in (*traits.chosen, *destinations(traits))]
    grave = [*filter(_DESTRUCTIVE_NAMES.fullmatch, names), *filter(None, map(grave_word, (*wordings, *questions)))]
    if grave:
        return f"{quoted(grave[0])} is destructive"
    if any(map(_FINAL.search, questions)):
        return "the page says that it cannot be undone"
    if effect and any(request.startswith("DELETE ") for request in effect.requests):
        return "it deletes something"
    return None
