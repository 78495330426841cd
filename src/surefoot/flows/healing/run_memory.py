"""One run's page memory: what it has read, what it has learnt, and what of that it may keep."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from surefoot.flows.healing.memory import Memory, MemoryFile, RememberedTarget, RepairedStage, memory_path
from surefoot.flows.healing.target_keys import TargetKey
from surefoot.flows.plan import Plan
from surefoot.journal.record import RunRecord
from surefoot.text.digest import digest
from surefoot.vocabulary.errors import Invalid

_Change = Callable[[Memory], None]
# Two show which of a step's effects do not depend on the data.
_ENOUGH_ROWS = 2


class RunMemory:
    def __init__(self, plan: Plan, record: RunRecord, note: Callable[[str], None], good_rows: Counter[object]) -> None:
        """`good_rows` counts, for each key and page, the rows of the batch that have stored its traits."""
        self.measured = {each for each, count in good_rows.items() if count >= _ENOUGH_ROWS}
        """The keys and pages whose traits need not be taken again."""
        self._good_rows = good_rows
        self.inputs = digest(plan.public_inputs)[:12]
        self._plan, self._record, self._note = plan, record, note
        self._files: dict[str, MemoryFile] = {}
        self._memories: dict[str, Memory] = {}
        self._changes: dict[str, dict[object, tuple[_Change, bool]]] = {}

    def memory(self, owner: str) -> Memory:
        if owner not in self._memories:
            try:
                self._memories[owner] = self._file(owner).copy()
            except Invalid as error:
                self._memories[owner] = Memory()
                self._note(f"nothing can be healed: {error}")
        return self._memories[owner]

    def _file(self, owner: str) -> MemoryFile:
        if owner not in self._files:
            self._files[owner] = MemoryFile(memory_path(self._plan.settings.home, owner))
        return self._files[owner]

    def recall(self, target_key: TargetKey, page: str) -> RememberedTarget | None:
        """From this page, or else the latest from its host."""
        known = self.memory(target_key.owner).targets.get(target_key.key, [])
        of_host = (each for each in known if each.page.partition("/")[0] == page.partition("/")[0])
        return next((each for each in known if each.page == page), next(of_host, None))

    def learn(self, target_key: TargetKey, remembered: RememberedTarget, *, is_certain: bool = False) -> None:
        """Unless it `is_certain`, it is stored only if the run ends ok."""
        masked = self._record.secrets.mask(remembered)
        change = partial(Memory.put, key=target_key.key, remembered=masked)
        self._change(target_key.owner, (target_key.key, masked.page), change, is_certain)

    def learn_stage(self, owner: str, key: str, repaired: RepairedStage | None) -> None:
        def change(memory: Memory) -> None:
            memory.stages.pop(key, None)
            memory.stages.update({key: repaired} if repaired else {})

        self._change(owner, key, change, is_certain=repaired is None)

    def _change(self, owner: str, subject: object, change: _Change, is_certain: bool) -> None:
        change(self.memory(owner))
        self._changes.setdefault(owner, {})[subject] = change, is_certain

    def store(self, *, is_ok: bool) -> None:
        self._good_rows.update(self.measured if is_ok else ())
        for owner, changes in self._changes.items():
            if due := [change for change, is_certain in changes.values() if is_ok or is_certain]:
                try:
                    self._file(owner).change(partial(_apply, due))
                except Invalid as error:
                    self._note(f"what this run matched was not remembered: {error}")


def _apply(changes: list[_Change], memory: Memory) -> None:
    for change in changes:
        change(memory)
