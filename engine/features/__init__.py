"""What the classifier can be given in place of raw pixels."""

from collections.abc import Callable
from dataclasses import dataclass

from linearlens.engine.arrays import Floats, Pixels
from linearlens.engine.progress import Progress


@dataclass(frozen=True)
class Feature:
    """`extract` turns (N, H, W, C) images into (N, D) rows. Without it, data is used as loaded."""

    title: str
    extract: Callable[[Pixels, Progress], Floats] | None = None


FEATURES = {
    "pixels": Feature("Raw values"),
}
