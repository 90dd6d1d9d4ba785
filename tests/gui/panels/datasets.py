"""Small, awkward datasets for the panels to show."""

import numpy as np

from linearlens.engine.data.dataset import Dataset, Split


def noise(shape=(12, 16, 3), names=("<b>x</b>", "a_b & 50%", "a very long name " * 4), count=60):
    """Images, or rows for a shape of one side, that are brighter the higher their class."""
    random = np.random.default_rng(0)

    def split(size):
        y = np.arange(size) % len(names)
        x = random.uniform(0, 155, (size, *shape)) + (y * 100 / len(names)).reshape(
            -1, *[1] * len(shape)
        )
        return Split(x.astype(np.uint8 if len(shape) == 3 else float), y)

    return Dataset("Noise", list(names), split(count), split(9), split(6))


def noisy(classes, shape):
    """Classes that overlap, so that a classifier makes mistakes."""
    random = np.random.default_rng(0)
    centres = random.uniform(0, 255, (classes, *shape))

    def split(each):
        y = np.arange(classes * each) % classes
        x = centres[y] + random.normal(0, 200, (len(y), *shape))
        return Split(x.clip(0, 255).astype(np.uint8) if len(shape) == 3 else x, y)

    names = ["<b>x</b>", "a_b & 50%, with a very long name", *map(str, range(2, classes))]
    return Dataset("noisy", names, split(8), split(4), split(2))
