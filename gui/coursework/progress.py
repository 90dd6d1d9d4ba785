"""How practice has gone in each topic, kept between launches."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, TypeAdapter, ValidationError

from linearlens.engine.common.atomic import write_file


class Tally(BaseModel):
    """How many problems were tried, how many solved, and how many solved at the first try."""

    tried: NonNegativeInt = 0
    solved: NonNegativeInt = 0
    at_once: NonNegativeInt = 0


TALLIES = TypeAdapter(dict[str, Tally])


class PracticeRecord:
    """The tally of each topic. With no `path`, nothing is saved."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._tallies: dict[str, Tally] = {}

    def of(self, topic: str) -> Tally:
        # Read each time, as another window may have added to it.
        if self._path:
            with suppress(OSError, ValidationError):
                self._tallies = TALLIES.validate_json(self._path.read_bytes())
        return self._tallies.setdefault(topic, Tally())

    def record(self, topic: str, is_first_try: bool, is_solved: bool) -> None:
        tally = self.of(topic)
        tally.tried += is_first_try
        tally.solved += is_solved
        tally.at_once += is_first_try and is_solved
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            write_file(self._path, TALLIES.dump_json(self._tallies, indent=1))
