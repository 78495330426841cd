"""One run's page memory: what it has read, what it has learnt, and what of that it may keep."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from surefoot.flows.healing.memory import Memory, MemoryFile, MendedStage, Recollection, memory_path
from surefoot.flows.healing.slots import Slot, slots_of
from surefoot.flows.healing.step_healer import RememberedStepHealer
from surefoot.flows.running.scope import StepRun
from surefoot.journal.claims import digest
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Heal, heal_key
from surefoot.vocabulary.steps import Step

if TYPE_CHECKING:
    from surefoot.flows.running.interpreter import Interpreter

_Change = Callable[[Memory], None]


class Healer:
    def __init__(self, interpreter: "Interpreter") -> None:
        self.heals: dict[tuple[object, ...], Heal] = {}
        """Each only once, however often a loop comes to it."""
        self.measured: set[tuple[str, str]] = set()
        """The keys and pages whose traits this run has taken."""
        self.inputs = digest(interpreter.plan.public_inputs)[:12]
        self._interpreter = interpreter
        self._slots = interpreter.shared.slots
        for slot in () if self._slots else slots_of(interpreter.plan.flow):
            self._slots.setdefault(id(slot.step), {})[slot.field] = slot
        self._files: dict[str, MemoryFile] = {}
        self._memories: dict[str, Memory] = {}
        self._changes: dict[str, dict[object, tuple[_Change, bool]]] = {}

    def healer(self, step_run: StepRun[Step]) -> RememberedStepHealer | None:
        slots = self._slots.get(id(step_run.written))
        return RememberedStepHealer(self, step_run, slots) if slots else None

    def memory(self, owner: str) -> Memory:
        if owner not in self._memories:
            try:
                self._memories[owner] = self._file(owner).copy()
            except Invalid as error:
                self._memories[owner] = Memory()
                self._interpreter.note(f"nothing can be healed: {error}")
        return self._memories[owner]

    def _file(self, owner: str) -> MemoryFile:
        if owner not in self._files:
            self._files[owner] = MemoryFile(memory_path(self._interpreter.plan.settings.home, owner))
        return self._files[owner]

    def recall(self, slot: Slot, page: str) -> Recollection | None:
        """From this page, or else the latest from its host."""
        known = self.memory(slot.owner).targets.get(slot.key, [])
        of_host = (each for each in known if each.page.partition("/")[0] == page.partition("/")[0])
        return next((each for each in known if each.page == page), next(of_host, None))

    def learn(self, slot: Slot, recollection: Recollection, *, is_certain: bool = False) -> None:
        """Unless it `is_certain`, it is stored only if the run ends ok."""
        masked = self._interpreter.record.secrets.mask(recollection)
        change = partial(Memory.put, key=slot.key, recollection=masked)
        self._change(slot.owner, (slot.key, masked.page), change, is_certain)

    def learn_stage(self, owner: str, key: str, mended: MendedStage | None) -> None:
        def change(memory: Memory) -> None:
            memory.stages.pop(key, None)
            memory.stages.update({key: mended} if mended else {})

        self._change(owner, key, change, is_certain=mended is None)

    def _change(self, owner: str, subject: object, change: _Change, is_certain: bool) -> None:
        change(self.memory(owner))
        self._changes.setdefault(owner, {})[subject] = change, is_certain

    def tell(self, heals: tuple[Heal, ...]) -> None:
        for heal in heals:
            self.heals.setdefault(heal_key(heal), heal)

    def store(self, *, is_ok: bool) -> None:
        for owner, changes in self._changes.items():
            if due := [change for change, is_certain in changes.values() if is_ok or is_certain]:
                try:
                    self._file(owner).change(partial(_apply, due))
                except Invalid as error:
                    self._interpreter.note(f"what this run matched was not remembered: {error}")


def _apply(changes: list[_Change], memory: Memory) -> None:
    for change in changes:
        change(memory)
