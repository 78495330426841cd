"""Which heals only a person may allow."""

from surefoot.flows.healing.memory import Recollection
from surefoot.flows.healing.ranking import destinations
from surefoot.vocabulary.destructive import grave_word, is_assent, warns
from surefoot.vocabulary.steps import Action, Select, Step
from surefoot.vocabulary.targets import quoted
from surefoot.vocabulary.traits import Traits


def why_approval(step: Step, remembered: Recollection, name: str, now: Traits) -> str | None:
    if not isinstance(step, Action):
        return None
    if step.irreversible:
        return "the step is irreversible"
    old, effect = remembered.traits, remembered.effect
    questions = [*(effect.dialogs if effect else ())]
    if any(map(is_assent, (remembered.wording, name))):
        questions += [
            words for traits in (old, now) for words in (traits.question, traits.section, traits.dialog or "")
        ]
    wordings = [remembered.wording, name, *(step.value if isinstance(step, Select) else ())]
    wordings += [words for traits in (old, now) for words in (*traits.chosen, *destinations(traits))]
    if word := next(filter(None, map(grave_word, (*wordings, *questions))), None):
        return f"{quoted(word)} is destructive"
    if any(map(warns, questions)):
        return "it answers a warning"
    if effect and any(request.startswith("DELETE ") for request in effect.requests):
        return "it deletes something"
    return None
