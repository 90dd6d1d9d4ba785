"""Training done beside the timeline, which is saved with the run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.search import Search
from linearlens.engine.settings import Settings
from linearlens.engine.sweeps import Sweep


@dataclass(frozen=True, eq=False)
class Experiment:
    """A sweep or a random search, with the run's data and settings when it was started.

    `options` holds its other arguments, as JSON values.
    """

    data: Dataset
    settings: Settings
    options: Mapping[str, Any]
    outcome: Sweep | Search

    @property
    def kind(self) -> str:
        return "sweep" if isinstance(self.outcome, Sweep) else "search"

    @property
    def size(self) -> int:
        """How many trials or tries have been made. A preview on a sample counts as none."""
        if isinstance(self.outcome, Search):
            return len(self.outcome.losses)
        return 0 if self.outcome.sample else len(self.outcome.trials)

    def repeats(self, other: "Experiment") -> bool:
        """Whether both had the same data, settings and options, and so the same trials in order."""
        asked = [(each.data, each.kind, each.settings, each.options) for each in (self, other)]
        return asked[0] == asked[1]
