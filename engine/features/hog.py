"""The histogram of oriented gradients: which way the edges run in each part of an image.

Each pixel votes, with the length of its gradient, for one of 9 directions in its cell. Every
2 x 2 block of cells is then normalized, so that contrast does not matter (Dalal and Triggs's
L2-Hys). In a colour image, a pixel's gradient is that of its steepest channel.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints, Pixels
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.features.blocks import checked_image, in_blocks

BINS = 9
CELL_PIXELS = 8
FEWEST_CELLS = 4
MOST_CELLS = 8
SMALLEST_SIDE = 4
CLIP = 0.2
EPSILON = 1e-5

# A difference of two bytes has 511 possible values, so a 511 × 511 lookup table holds the length
# and direction of every possible gradient.
_DIFFERENCES = 511
# An entry packs three fields, from the high bits down: the rank of the gradient's length, a
# tie-break between channels, and the direction's bin. So the maximum of a pixel's entries picks its
# steepest channel.
_LENGTH_SHIFT = 6
_CHANNEL_SHIFT = 4
_BIN_MASK = 15


class _Table(NamedTuple):
    entries: Ints
    lengths: Floats  # by rank


class HogPicture(NamedTuple):
    """One image's cells. Places are (x, y) in pixels from the image's top left corner.

    Each direction in each cell has a stroke along the edge, that is, across the gradient.
    """

    cells: Floats  # (rows, columns, 9): the mean vote for each direction
    x_edges: Ints
    y_edges: Ints
    strokes: Floats  # (rows, columns, 9, 2, 2): the two ends
    strengths: Floats  # `cells` over the largest of them, from 0 to 1


def hog_features(images: Pixels, progress: Progress = silent) -> Floats:
    """A row of HOG features for each image: 36 for each block, in scikit-image's order.

    Args:
        images: (count, height, width, 1 or 3), as uint8.
        progress: Called now and then with the fraction that is done.

    Example:
        >>> hog_features(np.zeros((5, 32, 32, 3), np.uint8)).shape
        (5, 324)
    """
    return in_blocks(hog_rows, images, progress)


def hog_rows(images: Pixels) -> Floats:
    cells = _cells(images)
    corners = cells[:, :-1, :-1], cells[:, :-1, 1:], cells[:, 1:, :-1], cells[:, 1:, 1:]
    blocks = _unit(np.minimum(_unit(np.concatenate(corners, axis=3)), CLIP))
    return blocks.reshape(len(images), int(np.prod(blocks.shape[1:])))


def hog_picture(image: Pixels) -> HogPicture:
    """One image's histogram in each cell, with the strokes that draw it.

    Args:
        image: (height, width, 1 or 3), as uint8.

    Example:
        >>> hog_picture(np.zeros((32, 32, 3), np.uint8)).cells.shape
        (4, 4, 9)
    """
    image = checked_image(image)
    cells = _cells(image[None])[0]
    y_edges, x_edges = cell_edges(image.shape[0]), cell_edges(image.shape[1])
    middles = [(edges[:-1] + edges[1:]) / 2 for edges in (x_edges, y_edges)]
    centres = np.stack(np.meshgrid(*middles), axis=2)
    angles = (np.arange(BINS) + 0.5) * np.pi / BINS
    reach = 0.45 * min(np.diff(x_edges).min(), np.diff(y_edges).min())
    along = reach * np.column_stack([-np.sin(angles), np.cos(angles)])
    strokes = centres[:, :, None, None] + np.stack([-along, along], axis=1)
    return HogPicture(cells, x_edges, y_edges, strokes, cells / (cells.max() or 1.0))


def cell_edges(side: int) -> Ints:
    """Where cells start and end along one side. They cover all of it.

    Cells are about 8 pixels: 7 in an image of 28, smaller in a tiny one, and larger past 64.
    """
    # Halve the cell size for a tiny image, as a few coarse cells would lose too much detail.
    cell = CELL_PIXELS if side >= FEWEST_CELLS * CELL_PIXELS else CELL_PIXELS // 2
    count = min(max(side // cell, FEWEST_CELLS), MOST_CELLS, side // 2)
    return np.arange(count + 1) * side // count


def _cells(images: Pixels) -> Floats:
    count, height, width, _ = images.shape
    if min(height, width) < SMALLEST_SIDE:
        raise LensError(
            f"HOG needs images at least {SMALLEST_SIDE} pixels each way, not {width} × {height}."
        )
    heights = np.diff(cell_edges(height))
    widths = np.diff(cell_edges(width))
    areas = np.outer(heights, widths)
    first_slots = BINS * np.arange(areas.size).reshape(areas.shape)
    gradients = _steepest_gradients(images)
    slots = (gradients & _BIN_MASK) + first_slots.repeat(heights, 0).repeat(widths, 1)
    slots += areas.size * BINS * np.arange(count)[:, None, None]
    lengths = _gradient_table().lengths.take(gradients >> _LENGTH_SHIFT)
    votes = np.bincount(slots.ravel(), lengths.ravel(), count * areas.size * BINS)
    cells: Floats = votes.reshape(count, *areas.shape, BINS) / areas[..., None]
    return cells


def _steepest_gradients(images: Pixels) -> Ints:
    """Each pixel's table entry for its steepest channel, as (N, H, W).

    A gradient is the difference between the pixels on either side.
    """
    planes = images.transpose(3, 0, 1, 2).astype(np.int32, order="C")
    places = np.full(planes.shape, _DIFFERENCES**2 // 2, np.int32)
    places[:, :, 1:-1] += (planes[:, :, 2:] - planes[:, :, :-2]) * _DIFFERENCES
    places[..., 1:-1] += planes[..., 2:] - planes[..., :-2]
    entries = _gradient_table().entries.take(places)
    for channel, plane in enumerate(entries):
        plane |= (2 - channel) << _CHANNEL_SHIFT  # The first of equally steep channels wins.
    steepest: Ints = entries.max(axis=0)
    return steepest


@cache
def _gradient_table() -> _Table:
    down, across = np.mgrid[-255:256, -255:256]
    directions = np.degrees(np.arctan2(down, across)) % 180 // (180 / BINS)
    # Rank by `hypot`, so that near ties between channels are broken as in scikit-image.
    lengths, ranks = np.unique(np.hypot(down, across).ravel(), return_inverse=True)
    entries = ranks << _LENGTH_SHIFT | directions.ravel().astype(int)
    return _Table(entries.astype(np.int32), lengths)


def _unit(blocks: Floats) -> Floats:
    scaled: Floats = blocks / np.sqrt(np.vecdot(blocks, blocks) + EPSILON**2)[..., None]
    return scaled
