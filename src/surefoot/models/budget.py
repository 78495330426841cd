"""What a run has spent on its model, and what it still may."""

import contextlib
import math
from collections.abc import Iterator

from surefoot.models.providers import Endpoint, Way
from surefoot.vocabulary.errors import Refusal
from surefoot.vocabulary.model_calls import ModelCall
from surefoot.vocabulary.pictures import Picture
from surefoot.vocabulary.settings import Settings

# Models that reason count their reasoning as output.
LONGEST_REPLY, _SHORTEST_REPLY = 8192, 16


def estimate_tokens(text: str) -> int:
    """Without a tokenizer: three bytes a token is a little high for English, and about right for Chinese."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def picture_tokens(picture: Picture) -> int:
    """By its area, as providers count; none takes fewer than some hundreds."""
    return max(300, math.ceil(picture.width * picture.height / 700))


def price(endpoint: Endpoint, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)) -> float | None:
    """In dollars, by the list that is installed with genai-prices. `cached` is the input read from and put in cache."""
    if endpoint.provider.price_list is None:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cached[0],
        cache_write_tokens=cached[1],
    )
    try:
        return float(calc_price(usage, endpoint.model_name, provider_id=endpoint.provider.price_list).total_price)
    except LookupError:
        return None
    except ValueError:
        # The server's counts of cached tokens do not add up, so all are charged in full.
        return price(endpoint, input_tokens, output_tokens) if any(cached) else None


def unpriced(endpoint: Endpoint) -> str:
    return f"max_cost cannot be kept, since the price of {endpoint} is not known; set max_tokens instead"


class Budget:
    """One for a whole run, shared by the rows of a batch."""

    def __init__(self, settings: Settings) -> None:
        self.calls = 0
        self.tokens = 0
        self.cost = 0.0
        """In dollars, of the calls that have a price."""
        self.refused_ways: set[Way] = set()
        """Kept here so that each row does not spend a call to learn them."""
        self.is_reply_limit_refused = False
        """Whether the server has less room than `LONGEST_REPLY`, and so limits replies by itself."""
        self._max_tokens, self._max_cost = settings.max_tokens, settings.max_cost
        self._held_tokens, self._held_cost = 0, 0.0

    @contextlib.contextmanager
    def reserve(self, endpoint: Endpoint, input_tokens: int) -> Iterator[int]:
        """Reserves the input tokens of a request in progress, and gives the longest reply that the caps leave."""
        room, input_cost = LONGEST_REPLY, 0.0
        if self._max_tokens is not None:
            room = min(room, self._max_tokens - self.tokens - self._held_tokens - input_tokens)
            if room < _SHORTEST_REPLY:
                spent = f"{self.tokens:,} are spent, and the next call needs about {input_tokens:,}"
                raise Refusal("blocked", f"max_tokens is {self._max_tokens:,}; {spent}")
        if self._max_cost is not None:
            least, most = price(endpoint, input_tokens, 0), price(endpoint, input_tokens, LONGEST_REPLY)
            if least is None or most is None:
                raise Refusal("blocked", unpriced(endpoint))
            input_cost = least
            if most > least:
                left = self._max_cost - self.cost - self._held_cost - least
                room = min(room, math.floor(LONGEST_REPLY * left / (most - least)))
            if room < _SHORTEST_REPLY:
                spent = f"${self.cost:.4f} is spent, and the next call would pass it"
                raise Refusal("blocked", f"max_cost is ${self._max_cost:g}; {spent}")
        self._held_tokens += input_tokens
        self._held_cost += input_cost
        try:
            yield room
        finally:
            self._held_tokens -= input_tokens
            self._held_cost -= input_cost

    def spend(self, call: ModelCall) -> None:
        self.calls += 1
        self.tokens += call.input_tokens + call.output_tokens
        self.cost += call.cost or 0
