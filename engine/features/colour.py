"""The colour histogram: how much of an image has each colour, wherever in the image it is."""

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Pixels
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.features.blocks import checked_image, in_blocks

# The levels in each channel, by the number of channels: 16 greys, or 4 x 4 x 4 colours.
LEVELS = {1: 16, 3: 4}


def colour_features(images: Pixels, progress: Progress = silent) -> Floats:
    """(N, bins): the square root of each bin's share, so a large background does not dominate."""
    return in_blocks(colour_rows, images, progress)


def colour_rows(images: Pixels) -> Floats:
    return np.sqrt(_shares(images))


def colour_histogram(image: Pixels) -> Floats:
    """The fraction of an image's pixels that falls in each bin.

    Args:
        image: (height, width, 1 or 3), as uint8. Grey has 16 bins, and colour 64.

    Example:
        >>> black = np.zeros((8, 8, 3), np.uint8)
        >>> colour_histogram(black)[:3].tolist()
        [1.0, 0.0, 0.0]
    """
    image = checked_image(image)
    shares: Floats = _shares(image[None])[0]
    return shares


def bin_colours(channels: int) -> Pixels:
    """(bins, 3): the red, green and blue at the middle of each bin.

    Args:
        channels: 1 for grey images, or 3 for colour.

    Example:
        >>> bin_colours(3)[:2].tolist()
        [[32, 32, 32], [32, 32, 96]]
    """
    channels = checks.one_of(channels, "channels", LEVELS)
    levels = LEVELS[channels]
    steps = np.indices((levels,) * channels).reshape(channels, -1).T
    return np.repeat((steps + 0.5) * 256 / levels, 3 // channels, axis=1).astype(np.uint8)


def mean_colours(image: Pixels) -> Pixels:
    """(bins, 3): the mean colour of an image's pixels in each bin, or black where it has none."""
    channels = image.shape[2]
    bins = _bins(image[None])[0]
    total = LEVELS[channels] ** channels
    sums = [np.bincount(bins, values, total) for values in image.reshape(-1, channels).T]
    means = np.transpose(sums) / np.bincount(bins, minlength=total).clip(1)[:, None]
    return np.repeat(means.round(), 3 // channels, axis=1).astype(np.uint8)


def _bins(images: Pixels) -> Array:
    """(N, pixels): the bin that each pixel falls in."""
    count, height, width, channels = images.shape
    levels = LEVELS[channels]
    steps = (images // (256 // levels)).reshape(count, height * width, channels)
    bins = steps[..., 0]
    for channel in range(1, channels):
        bins = bins * levels + steps[..., channel]
    return bins


def _shares(images: Pixels) -> Floats:
    count, height, width, channels = images.shape
    bins = _bins(images)
    total = LEVELS[channels] ** channels
    slots = bins + total * np.arange(count)[:, None]
    counts = np.bincount(slots.ravel(), minlength=count * total)
    shares: Floats = counts.reshape(count, total) / (height * width)
    return shares
