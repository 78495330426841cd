"""Which heals only a person may allow."""

import re

from surefoot.flows.healing.memory import RememberedTarget
from surefoot.flows.healing.ranking import destinations
from surefoot.network.gate import Write
from surefoot.text.destructive import grave_word, is_assent
from surefoot.vocabulary.steps import Action, Select, Step
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Effect, Traits, request_pattern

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


def why_write_needs_approval(write: Write, usual: Effect | None) -> str | None:
    """For a healed step's held request. `usual` is what the step did on its last good run."""
    request, usual = write.request, usual or Effect()
    sends = request_pattern(request.method, request.url)
    if request.method == "WS":
        return None
    if write.classification.is_aside:
        # It may be only a counter or a refresh, which the step's new words make look like a write.
        return None if usual.requests else f"it sends {sends}, and sent nothing on good runs"
    if sends not in usual.requests or usual.has_written is False:
        return f"it sends {sends}, a write that good runs did not make"
    words = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each) for each in (request.method, *request.operations))
    grave = next(filter(None, map(grave_word, words)), None)
    return grave and f"it sends {sends}, and {quoted(grave)} is destructive"
