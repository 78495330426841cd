"""The file of episodes, a JSON line each, from which an interrupted run goes on."""

import json
import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from surefoot.vocabulary.errors import Invalid
from surefoot.vocabulary.results import Status

Claim = Status | Literal["none"]


class Terms(BaseModel):
    """What all episodes in one file have in common."""

    format: Literal[1] = 1
    model: str
    """With the host that answers for it, so that a stand-in cannot pass for the real one."""
    max_steps: int
    pages: str

    def __str__(self) -> str:
        return f"{self.model}, at most {self.max_steps} steps, on {self.pages}"


class Episode(BaseModel):
    task: str
    seed: int
    utterance: str
    reward: float
    ended: bool
    """Whether the page ended it. If the agent did, the reward is 0."""
    claim: Claim
    """The agent's own status, if it came to one."""
    error: str | None
    steps: int
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    run: str | None
    """Its id in the journal."""

    @property
    def is_success(self) -> bool:
        return self.reward >= 1

    @property
    def is_false_ok(self) -> bool:
        return self.claim == "ok" and not self.is_success


class Results:
    """Raises `Invalid` for a file that cannot be written, or that holds anything but episodes on the same terms."""

    def __init__(self, path: Path, terms: Terms) -> None:
        self.path, self.terms = path, terms
        self.episodes: dict[tuple[str, int], Episode] = {}
        try:
            # Opened for writing now, so that nothing is spent on an episode that could not be kept.
            with path.open("a+b") as file:
                file.seek(0)
                *lines, rest = file.read().split(b"\n")
                for number, line in enumerate(lines, 1):
                    self._take(line, number)
                if _is_torn(rest):
                    file.truncate(file.tell() - len(rest))
                elif rest:
                    self._take(rest, len(lines) + 1)
                    file.write(b"\n")
        except OSError as error:
            raise Invalid(f"--results: {path} cannot be used: {error.strerror}") from None

    def add(self, episode: Episode) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(self.terms.model_dump() | episode.model_dump()) + "\n")
            file.flush()
            os.fsync(file.fileno())
        self.episodes[episode.task, episode.seed] = episode

    def _take(self, line: bytes, number: int) -> None:
        if not line.strip():
            return
        try:
            terms, episode = Terms.model_validate_json(line), Episode.model_validate_json(line)
        except ValidationError:
            raise Invalid(f"--results: line {number} of {self.path} is not an episode") from None
        if terms != self.terms:
            raise Invalid(f"--results: {self.path} has episodes of {terms}; name another file for {self.terms}")
        self.episodes[episode.task, episode.seed] = episode


def _is_torn(line: bytes) -> bool:
    """Whether it is the start of an episode that was being written when the program was killed."""
    return line.startswith(b'{"format": ') and not line.rstrip().endswith(b"}")
