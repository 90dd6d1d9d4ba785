"""Small experiments on a run. Each is one undo step, and returns text on what to notice."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset
from linearlens.engine.explain.wording import percent, significant
from linearlens.engine.run import Run

# These are added to `Dataset.notes` when the data is shuffled.
PIXELS_SHUFFLED = "The pixels are shuffled."
LABELS_SHUFFLED = "The training labels are shuffled."


def scale_weights(run: Run, factor: float = 2.0) -> str:
    """Multiply W and the bias, and so every score.

    Args:
        run: The run to change. `run.undo()` takes the change back.
        factor: What they are multiplied by.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> scale_weights(run, 2)
        'Every score is multiplied by 2, so no prediction changes: ...'
    """
    factor = checks.number(factor, "factor")
    figures = _tried(run, lambda: run.edit_params(run.state.params * factor))
    if factor > 0:
        ranking = "so no prediction changes"
    else:
        ranking = f"so their order is {'reversed' if factor else 'lost'}"
    return f"Every score is multiplied by {significant(factor)}, {ranking}: {figures}."


def zero_weights(run: Run) -> str:
    """Set W and the bias to zero.

    Args:
        run: The run to change. `run.undo()` takes the change back.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> sentence = zero_weights(run)
        >>> run.evaluate().train.loss
        2.0
    """
    figures = _tried(run, lambda: run.edit_params(np.zeros_like(run.state.params)))
    return f"Every score is 0, so this is the loss at chance level: {figures}."


def shuffle_pixels(run: Run, seed: int = 0) -> str:
    """Move the pixels of every image in the same way. A pixel's weights go with it.

    Args:
        run: The run to change. `run.undo()` takes the change back.
        seed: Fixes the shuffle.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> run = Run(load_dataset("fashion", per_class=20))
        >>> before = run.evaluate().train.loss
        >>> sentence = shuffle_pixels(run)
        >>> abs(run.evaluate().train.loss - before) < 1e-4
        True
    """
    data = checks.instance(run, "run", Run).data
    inputs = run.preprocessing
    if not data.is_images:
        raise LensError(f"Shuffling pixels needs images, and {data.name} is a table.")
    if any(head.inputs.feature.is_pretrained for head in run.history.heads):
        raise LensError(
            "Every shuffled image would have to go through the network. Choose other features."
        )
    places = np.arange(data.train.x[0].size).reshape(-1, data.shape[2])
    order = _random(seed).permutation(places).ravel()
    moved = data.mapped(lambda s: s.x.reshape(-1, order.size).take(order, 1).reshape(s.x.shape))
    new = _noted(moved, PIXELS_SHUFFLED)
    figures = _tried(run, lambda: run.change_data(new, order))
    if inputs.are_pixels:
        return f"The templates turn to noise, but a sum does not care about order: {figures}."
    return f"The weights stay, but the features now describe shuffled images: {figures}."


def shuffle_labels(run: Run, seed: int = 0) -> str:
    """Deal the training labels out at random. Validation and test keep their true ones.

    Args:
        run: The run to change. `run.undo()` takes the change back.
        seed: Fixes the shuffle.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> run = Run(load_dataset("blobs"))
        >>> sentence = shuffle_labels(run)
        >>> run.step(100)
        >>> run.evaluate().train.accuracy < 0.5
        True
    """
    data = checks.instance(run, "run", Run).data
    train = data.train.labelled(_random(seed).permutation(data.train.y))
    new = _noted(replace(data, train=train), LABELS_SHUFFLED)
    figures = _tried(run, lambda: run.change_data(new))
    return f"The training labels are now random, so training on can only memorize: {figures}."


def _noted(data: Dataset, note: str) -> Dataset:
    return data.rewritten(notes=tuple(dict.fromkeys((*data.notes, note))))


def _random(seed: int) -> np.random.RandomState:
    return seeded(checks.whole_number(seed, "seed"))


def _tried(run: Run, act: Callable[[], None]) -> str:
    """Call `act`, and describe how it changed the training accuracy and the data loss."""
    before = checks.instance(run, "run", Run).evaluate().train
    with run.one_undo():
        act()
    after = run.evaluate().train
    accuracy = _moved(percent(before.accuracy), percent(after.accuracy))
    loss = _moved(significant(before.loss), significant(after.loss))
    return f"training accuracy {accuracy}, and data loss {loss}"


def _moved(before: str, after: str) -> str:
    return f"stays at {after}" if before == after else f"goes from {before} to {after}"
