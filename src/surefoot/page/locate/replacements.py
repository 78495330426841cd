"""What a page has in place of a target that is missing. js/locate/replacements.js answers for each frame."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.page.core.frame_context import ElementHandle
from surefoot.page.core.step_context import StepContext
from surefoot.page.locate.search import Search, search
from surefoot.page.wait.retry import NotYet
from surefoot.vocabulary.targets import Target, Verb
from surefoot.vocabulary.traits import Traits, page_of, without_data


@dataclass(frozen=True)
class Offer:
    """A summary of an element that the verb could use."""

    element: ElementHandle
    names: tuple[str, ...] = ()
    attributes: dict[str, str] = field(default_factory=dict)
    place: tuple[int, int] = (0, 0)


def _general(attributes: dict[str, str]) -> dict[str, str]:
    return {key: without_data(value) if key in ("href", "action") else value for key, value in attributes.items()}


async def traits_of(element: ElementHandle, verb: Verb, names: Sequence[str] = ()) -> Traits:
    found = await element.call("traitsOf", verb, names)
    return Traits(**found | {"address": page_of(found["address"]), "attributes": _general(found["attributes"])})


@dataclass(frozen=True)
class MissingTarget:
    """A search that found nothing usable. Its methods raise `Gone` if the page moves on."""

    ctx: StepContext
    found: Search

    @property
    def target(self) -> Target:
        return self.found.target

    async def offers(self) -> list[Offer]:
        return [
            Offer(frame.element(one["id"]), tuple(one["names"]), _general(one["attributes"]), tuple(one["place"]))
            for frame, target in self.found.asked
            for one in await frame.call("replacementsFor", target, self.found.verb)
        ]

    def namesakes(self) -> list[Offer]:
        """The elements that have exactly this name, but is hidden or behind a dialog."""
        return [Offer(match.element) for match in self.found.matches if match.unseen or match.behind][:6]

    async def traits(self, offer: Offer) -> Traits:
        return await traits_of(offer.element, self.found.verb, offer.names)

    async def has(self, target: Target) -> bool:
        return any(not match.unseen for match in (await search(self.ctx, target, self.found.verb)).matches)

    async def wording(self, offer: Offer, name: str, role: str) -> Target | None:
        """The flow's target under this name, if that means the offer alone."""
        old, verb = self.target, self.found.verb
        plain = Target(name=name, within=old.within, near=old.near, row=old.row, columns=old.columns)
        with_role = [plain.model_copy(update={"role": role})] if role else []
        tries = [*with_role, plain] if old.role else [plain, *with_role]
        for target in tries:
            with contextlib.suppress(NotYet):
                if (await search(self.ctx, target, verb)).one() == offer.element:
                    return target
        return None
