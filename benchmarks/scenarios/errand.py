"""All that a contender has for one run. The seed, the chaos and the truth are not in it."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.scenarios.jobs import Job


@dataclass(frozen=True)
class TaskRequest:
    scenario: str
    job: Job
    urls: dict[str, str]
    """Of the systems that the job needs, by name."""
    password: str
    folder: Path
    """The run's own."""
    model: str
    model_url: str

    @property
    def answer(self) -> Path:
        return self.folder / "answer.json"

    @property
    def home(self) -> Path:
        return self.folder / "home"
