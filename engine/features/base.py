"""The base classes of feature sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from linearlens.engine.common.arrays import Array, Floats
from linearlens.engine.common.progress import Progress
from linearlens.engine.data.dataset import Dataset


@dataclass(frozen=True)
class Extractor:
    """Turns examples into (N, D) rows. `constants` are exported so that others can do the same."""

    extract: Callable[[Array, Progress], Floats]
    constants: dict[str, Array] = field(default_factory=dict)


class Feature:
    """A set of features. This base class gives the examples' values as they were loaded."""

    title = "Raw values"
    is_raw = True
    needs_images = False
    # Whether it needs a network's weights, and so is computed only when the user asks for it.
    is_pretrained = False
    # How a row of weights is drawn: as "hog" cells, "colour" bins or both. With neither, each
    # weight is a labelled bar.
    parts: tuple[str, ...] = ()

    def refusal(self, shape: tuple[int, ...]) -> str | None:
        """Why examples of this shape cannot be used, or None. It is shown after the title."""
        if self.needs_images and len(shape) != 3:
            return "needs images, and this data is a table"
        return None

    def can_describe(self, data: Dataset, example: Array) -> bool:
        """Whether an example's features can be computed here. That may need a network."""
        return True

    def prepare(self, data: Dataset, progress: Progress) -> Extractor:
        """The extractor for a dataset. Most learn what they need from its training examples."""
        return self.fit(data.train.x)

    def fit(self, train: Array) -> Extractor:
        return Extractor(lambda x, _: x.reshape(len(x), train[0].size))

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        """What one feature is called, given the names of a table's columns."""
        return columns[index] if columns else f"feature {index + 1}"


class ImageFeature(Feature):
    """Features that a fixed function computes from an image, with nothing learnt from the data."""

    is_raw = False
    needs_images = True

    def __init__(self, title: str, extract: Callable[[Array, Progress], Floats], *parts: str):
        self.title = title
        self.extract = extract
        self.parts = parts

    def fit(self, train: Array) -> Extractor:
        return Extractor(self.extract)

    def name_of(self, index: int, columns: Sequence[str]) -> str:
        return super().name_of(index, ())
