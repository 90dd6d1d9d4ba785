"""What every set of features says of itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.progress import Progress


@dataclass(frozen=True)
class Extractor:
    """Turns examples into (N, D) rows. `constants` are what another program needs to repeat it."""

    extract: Callable[[Array, Progress], Floats]
    constants: dict[str, Array] = field(default_factory=dict)


class Feature:
    """By itself, the examples' values as they were loaded."""

    title = "Raw values"
    is_raw = True
    # The parts of an image's description ("hog", "colour") that its weights are pictured as.
    # With none, they are named bars.
    parts: tuple[str, ...] = ()

    def refusal(self, shape: tuple[int, ...]) -> str | None:
        """What it needs, in words that follow its title, if examples of this shape will not do."""
        return None

    def fit(self, train: Array) -> Extractor:
        return Extractor(lambda x, _: x.reshape(len(x), train[0].size))

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        """What one feature is called, given the names of a table's columns."""
        return columns[index] if columns else f"feature {index + 1}"


class ImageFeature(Feature):
    """A fixed description of an image."""

    is_raw = False

    def __init__(self, title: str, extract: Callable[[Array, Progress], Floats], *parts: str):
        self.title = title
        self.extract = extract
        self.parts = parts

    def refusal(self, shape: tuple[int, ...]) -> str | None:
        return None if len(shape) == 3 else "needs images, and this data is a table"

    def fit(self, train: Array) -> Extractor:
        return Extractor(self.extract)

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        return super().name_of(index, ())
