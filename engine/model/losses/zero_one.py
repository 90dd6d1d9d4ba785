"""The 0-1 loss. Its gradient is zero, so it is measured but never trained on."""

from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats
from linearlens.engine.model.losses.base import checked


def zero_one_loss(scores: ArrayLike, labels: ArrayLike) -> Floats:
    """The 0-1 loss: 1 for a misclassified example, and 0 otherwise. A tie goes to the first class.

    Args:
        scores: (N, K), a row of class scores for each example.
        labels: The N correct classes, numbered from 0.

    Example:
        >>> zero_one_loss([[3.2, 5.1, -1.7], [1.3, 4.9, 2.0]], [0, 1]).tolist()
        [1.0, 0.0]
    """
    table, truth = checked(scores, labels)
    losses: Floats = (table.argmax(axis=1) != truth).astype(table.dtype)
    return losses
