"""What SITE.NAME means in the steps of a file."""

import copy
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from surefoot.flows.language.document import Document, Place, leaves
from surefoot.flows.language.written import put
from surefoot.flows.language.written_step import Routine
from surefoot.vocabulary.base import UnknownKey, did_you_mean
from surefoot.vocabulary.steps import STEPS

_TAKE_TARGETS = {"target", *(key for kind in STEPS.values() for key in kind.target_keys())}
_HOLD_DATA = ("for_each", "set", "with", "data", "columns", "schema", "options")
_DOTTED = re.compile(r"(\w+)\.(\w+)")


@dataclass
class SiteNames:
    """What a site has names for."""

    site: str
    targets: dict[str, Any] = field(default_factory=dict)
    groups: dict[str, Routine] = field(default_factory=dict)


@dataclass
class NameResolver:
    """A `Context` for written steps."""

    document: Document
    site_names: Mapping[str, SiteNames]
    sub_flow: Callable[[Place, str], Routine] | None = None

    def with_named_targets(self, place: Place, data: Any) -> Any:
        data = copy.deepcopy(data)
        for inner, value in list(leaves(data)):
            dotted = _DOTTED.fullmatch(value) if isinstance(value, str) else None
            if dotted and dotted[1] in self.site_names and inner[-1] in _TAKE_TARGETS and inner[0] not in _HOLD_DATA:
                targets = self.site_names[dotted[1]].targets
                if dotted[2] not in targets:
                    advice = did_you_mean(dotted[2], targets) or f"; for text on the page, write {{name: {value}}}"
                    raise self.document.error((*place, *inner), f'{dotted[1]} has no target "{dotted[2]}"{advice}')
                put(data, inner, copy.deepcopy(targets[dotted[2]]))
        return data

    def site_opened(self, address: str) -> str | None:
        names = self.site_names.get(address.partition("/")[0])
        return names.site if names else None

    def routine(self, place: Place, name: str) -> Routine:
        if name.lower().endswith((".yaml", ".yml")):
            if self.sub_flow is None:
                raise self.document.error(place, "a site's steps can run only its own groups, as site.NAME")
            return self.sub_flow(place, name)
        groups = {
            f"{site}.{group}": it for site, names in self.site_names.items() for group, it in names.groups.items()
        }
        if name in groups:
            return groups[name]
        problem = (
            str(UnknownKey(name, groups, "group")) if groups else f'"{name}" is no .yaml file and no site\'s group'
        )
        raise self.document.error(place, problem + ("" if self.sub_flow else " (only groups further up can be run)"))
