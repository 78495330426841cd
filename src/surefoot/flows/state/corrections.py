"""Whether other inputs are a correction of a run's own, and not those of another record."""

import json
from collections.abc import Collection

from surefoot.flows.plan import Plan
from surefoot.flows.state.used_values import changed_name
from surefoot.flows.values import by_value
from surefoot.journal.journal import Journal
from surefoot.vocabulary.secrets import MASK


class EarlierInputs:
    def __init__(self, journal: Journal, run: str) -> None:
        self._inputs = journal.inputs_of(run)
        frames = [each.state["frames"][0] for each in journal.checkpoints(run) if each.state["frames"]]
        is_known = frames and all("used" in frame for frame in frames)
        self._used = {key: it for frame in frames for key, it in frame["used"].items()} if is_known else None

    def has_used_any(self, names: Collection[str]) -> bool:
        return any(json.loads(key)[0] in names for key in self._used or ())

    def are_corrected_by(self, plan: Plan) -> bool:
        """Whether the plan's differ only in what none of the run's steps has used yet."""
        now = plan.public_inputs
        changed = [name for name, value in self._inputs.items() if by_value(value) != by_value(now.get(name))]
        if any(name.partition(".")[0] in plan.flow.sites or MASK in self._inputs[name] for name in changed):
            return False
        return not changed or (self._used is not None and not changed_name(self._used, plan.own_values))
