"""All that belongs to one step. It is made for that step and passed down; nothing in it outlives the step."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import TypeVar

from surefoot.page.core.activity import page_time
from surefoot.page.core.clock import Clock
from surefoot.page.core.frame_context import ElementHandle, Query
from surefoot.page.core.tab import Tab
from surefoot.page.core.window import Window
from surefoot.vocabulary.geometry import Point

_L = TypeVar("_L", bound="StepListener")


class StepListener:
    """Takes part in one step. Any method may end the step with a `Refusal`.

    The folders above add the moments that they own: see `TargetListener` and `PixelTargetListener`.
    """

    async def before_input(self, ctx: "StepContext", element: ElementHandle | None, point: Point | None) -> None:
        """Ahead of each input that can have an effect, with what it is aimed at, if anything."""

    async def while_waiting(self, ctx: "StepContext") -> None:
        """Each time that something is not there yet."""

    def may_confirm(self, message: str) -> bool:
        """Whether the step's plan may accept a confirm or prompt with this message."""
        return True


class StepContext:
    """Work between steps, such as taking a view, gets one with no listeners."""

    def __init__(
        self,
        window: Window,
        clock: Clock | None = None,
        listeners: Sequence[StepListener] = (),
        *,
        secret_hosts: tuple[str, ...] | None = None,
        may_repeat: bool = True,
    ) -> None:
        self.window, self.activity, self.vision = window, window.activity, window.vision
        self.clock = clock or Clock(10)
        self.secret_hosts = secret_hosts
        """The only hosts that may get the step's text, when that holds a secret."""
        self.may_repeat = may_repeat
        """Whether input that was cut short may be sent again."""
        self.since = window.last_action_at
        """When the latest action began."""
        self.acted_in: Tab | None = None
        self.found: ElementHandle | None = None
        """What the step's target last matched."""
        self._listeners = tuple(listeners)
        self._inputs_sent = 0

    @property
    def tab(self) -> Tab:
        return self.window.tab

    @property
    def url(self) -> str:
        return self.window.url

    @property
    def since_in_page(self) -> float:
        return self.window.in_page_time(self.since)

    @property
    def evidence_query(self) -> Query:
        """What `observe.read_evidence` asks each frame."""
        return "outcomeSince", self.window.in_page_time(self.activity.began)

    @property
    def inputs_sent(self) -> int:
        """While this is 0, the step has sent nothing."""
        return self._inputs_sent

    def listeners(self, kind: type[_L]) -> list[_L]:
        return [each for each in self._listeners if isinstance(each, kind)]

    def begin_action(self) -> None:
        """What the page starts from now on is its reaction."""
        self.since = self.window.last_action_at = page_time()
        self.acted_in = self.tab

    async def prepare_input(self, element: ElementHandle | None = None, point: Point | None = None) -> None:
        """Call ahead of an input. Checks that can still call it off may follow, and then `count_input`."""
        for listener in self._listeners:
            await listener.before_input(self, element, point)

    def count_input(self) -> None:
        self._inputs_sent += 1

    async def about_to_send(self, element: ElementHandle | None = None) -> None:
        await self.prepare_input(element)
        self.count_input()

    def take_back_input(self) -> None:
        """For an input that is known not to have reached the page."""
        self._inputs_sent -= 1

    @contextlib.contextmanager
    def without_effect(self) -> Iterator[None]:
        """Around inputs that change nothing if they run to their end, such as opening a field for typing."""
        sent = self._inputs_sent
        yield
        self._inputs_sent = sent

    async def while_waiting(self) -> None:
        for listener in self._listeners:
            await listener.while_waiting(self)

    def may_confirm(self, message: str) -> bool:
        return all(listener.may_confirm(message) for listener in self._listeners)
