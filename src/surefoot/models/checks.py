"""What can be known to be wrong before a run starts, without loading a provider's library."""

from surefoot.models.budget import price, unpriced
from surefoot.models.prompting import load_prompts
from surefoot.models.providers import find_endpoint
from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.settings import Settings


def require_model(settings: Settings, needed_by: str) -> None:
    """Raises `Invalid` unless a model can be asked. `needed_by` starts the sentence "… needs a model"."""
    endpoint = find_endpoint(settings, needed_by)
    load_prompts(settings.prompts)
    if settings.max_cost is not None and price(endpoint, 1, 1) is None:
        raise Invalid(unpriced(endpoint))
