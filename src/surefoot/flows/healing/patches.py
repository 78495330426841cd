"""What page memory knows of a flow's heals, as edits to its files."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

from surefoot.flows.flow import Flow
from surefoot.flows.healing.editing import Uneditable, YamlEditor, value_at
from surefoot.flows.healing.memory import Memory, MemoryFile, RememberedTarget, memory_path, read_memory
from surefoot.flows.healing.target_keys import (
    TargetKey,
    acting_part,
    documents_of,
    owner_of,
    routines_of,
    stage_key,
    target_keys_of,
)
from surefoot.flows.language.document import Document, Place
from surefoot.vocabulary.targets import quoted, spell


@dataclass
class Patch:
    file: str
    line: int
    was: str
    now: str
    by: str
    state: Literal["kept", "proposed", "dropped"]
    evidence: str
    run: str
    problem: str | None = None
    """Why it must be made by hand."""
    edit: Callable[[YamlEditor], None] = field(default=lambda _: None, repr=False)
    keys: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The owners and keys in page memory that it outdates."""


class Patches:
    """Raises `Invalid`."""

    def __init__(self, flow: Flow, home: Path, *, with_approval: bool) -> None:
        self._flow, self._home = flow, home
        self._memories = {owner: read_memory(memory_path(home, owner)) for owner in documents_of(flow)}
        # Stages come last, since they move the steps that the others point at.
        self.all = [*self._of_targets(), *self._of_stages()]
        self.included: list[Patch] = []
        self._editors: dict[str, YamlEditor] = {}
        for patch in self.all:
            if patch.problem is None and (patch.state == "kept" or with_approval):
                self._include(patch)

    def _include(self, patch: Patch) -> None:
        if patch.file not in self._editors:
            self._editors[patch.file] = YamlEditor(Path(patch.file))
        try:
            patch.edit(self._editors[patch.file])
            self.included.append(patch)
        except Uneditable:
            patch.problem = "its value is shared through a YAML anchor, or laid out in a way that cannot be kept"

    @property
    def diff(self) -> str:
        return "".join(
            line.rstrip("\r\n") + "\n"
            for file, draft in self._editors.items()
            for line in difflib.unified_diff(draft.original.splitlines(), draft.text.splitlines(), file, file)
        )

    def apply(self) -> None:
        for file, draft in self._editors.items():
            if draft.text != draft.original:
                draft.write()
            for owner, key in (each for patch in self.included if patch.file == file for each in patch.keys):
                MemoryFile(memory_path(self._home, owner)).change(partial(_forget, key))

    def _of_targets(self) -> Iterator[Patch]:
        uses: dict[tuple[str, Place], list[tuple[TargetKey, RememberedTarget]]] = defaultdict(list)
        documents = {}
        for target_key in target_keys_of(self._flow):
            if known := self._memories[target_key.owner].targets.get(target_key.key):
                document, place = self._written_at(target_key)
                documents[document.source.file] = document
                latest_of_host = {each.page.partition("/")[0]: each for each in reversed(known)}
                uses[document.source.file, place] += [(target_key, each) for each in latest_of_host.values()]
        for (file, place), those in uses.items():
            stand_ins = [known.stand_in for _, known in those if known.stand_in]
            if not stand_ins:
                continue
            # The least certain use decides.
            stand_in = max(stand_ins, key=lambda each: each.state != "kept")
            old = value_at(documents[file].data, place)
            new = _renamed(old, stand_in.target)
            is_agreed = len(stand_ins) == len(those) and all(each.target == stand_in.target for each in stand_ins)
            yield Patch(
                file,
                documents[file].line(place),
                _shown(old),
                _shown(new),
                stand_in.by,
                stand_in.state,
                stand_in.evidence,
                stand_in.run,
                None if is_agreed else "another step, or a run on another host, found it under another name",
                partial(YamlEditor.set, place=place, value=new),
                tuple((target_key.owner, target_key.key) for target_key, _ in those),
            )

    def _written_at(self, target_key: TargetKey) -> tuple[Document, Place]:
        """For SITE.NAME, that is in the site's file."""
        document, place = target_key.step.document, (*target_key.step.place, target_key.field)
        written = value_at(document.data, place)
        if not isinstance(written, str) or written == target_key.step.own.data[target_key.field]:
            return document, place
        site, _, name = written.partition(".")
        is_site_file = target_key.owner.startswith("site ")
        return document if is_site_file else self._flow.sites[site].document, ("targets", name)

    def _of_stages(self) -> Iterator[Patch]:
        for routine in routines_of(self._flow):
            owner, document = owner_of(routine), routine.document
            for stage in routine.stages.values():
                if repaired := self._memories[owner].stages.get(key := stage_key(routine, stage)):
                    acting, steps = acting_part(stage), [dict(step) for step in repaired.steps]
                    if "expect" in (last := value_at(document.data, acting[-1].place)):
                        steps[-1]["expect"] = last["expect"]
                    place = (*stage.place, "steps")
                    yield Patch(
                        document.source.file,
                        document.line(stage.place),
                        f"stage {quoted(stage.name)}",
                        f"{len(steps)} new steps",
                        "agent",
                        "kept",
                        "its exit held",
                        repaired.run,
                        edit=partial(
                            YamlEditor.replace_steps, place=place, first=repaired.first, end=len(acting), steps=steps
                        ),
                        keys=((owner, key),),
                    )


def _renamed(old: Any, stand_in: dict[str, Any]) -> Any:
    new = stand_in | ({"within": old["within"]} if isinstance(old, dict) and "within" in old else {})
    # A short form with a dot could be read as a site's target.
    is_short = isinstance(old, str) and list(new) == ["name"] and not re.fullmatch(r"\w+\.\w+", new["name"])
    return new["name"] if is_short else new


def _shown(target: Any) -> str:
    return spell(target) if isinstance(target, dict) else quoted(target)


def _forget(key: str, memory: Memory) -> None:
    memory.targets.pop(key, None)
    memory.stages.pop(key, None)
