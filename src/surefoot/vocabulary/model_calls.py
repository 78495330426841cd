"""What is kept of a request to a model."""

from pydantic import BaseModel, ConfigDict


class ModelCall(BaseModel):
    """One request, answered or not. Secrets and keys are masked in it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    prompt: str
    """The name of the prompt file."""
    prompt_version: str
    model: str
    input: str
    """What was sent after the prompt."""
    output: str
    input_tokens: int
    output_tokens: int
    cost: float | None
    """In US dollars, if the model's price is known."""
    seconds: float
    error: str | None
    """Why there was no answer, or why the answer was refused."""
