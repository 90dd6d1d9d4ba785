"""Changes that leave an image's subject the same to the eye, and how far they move its pixels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Pixels, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import Split
from linearlens.engine.features.blocks import checked_image
from linearlens.engine.kernels.nearest import blocks_of, distances, nearest
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.inputs import Inputs, checked_params

# A pixel within this many levels of the border's usual colour can be part of a plain backdrop.
BACKDROP_TOLERANCE = 16
# The backdrop is plain if at least this fraction of the border has that colour.
PLAIN_BORDER_SHARE = 0.5
COVER_GREY = 128
# Background clutter is a grid of random colours of this size, enlarged smoothly to fit the image.
CLUTTER_GRID = 12, 12


@dataclass(frozen=True)
class Perturbation:
    """One kind of change to an image.

    Its amount runs from `low` to `high` in `step`s, and an amount of 0 changes nothing.
    """

    title: str
    unit: str
    low: float
    high: float
    step: float
    usual: float
    apply: Callable[[Floats, float, RandomState], Floats]


class Stranger(NamedTuple):
    """The nearest image of another class."""

    row: int
    label: int
    distance: float


def _shift(image: Floats, percent: float, random: RandomState) -> Floats:
    """Shift the image to the right, by whole pixels so that nothing blurs."""
    width = image.shape[1]
    return image[:, (np.arange(width) - round(percent / 100 * width)).clip(0, width - 1)]


def _turn(image: Floats, degrees: float, random: RandomState) -> Floats:
    """Rotate the image anticlockwise about its middle."""
    middle = (np.array(image.shape[:2]) - 1) / 2
    down, across = np.indices(image.shape[:2]) - middle[:, None, None]
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    rows, columns = cos * down + sin * across, cos * across - sin * down
    return _sample(image, middle[0] + rows, middle[1] + columns)


def _flip(image: Floats, amount: float, random: RandomState) -> Floats:
    return image[:, ::-1] if amount >= 0.5 else image


def _lighting(image: Floats, percent: float, random: RandomState) -> Floats:
    return image * (1 + percent / 100)


def _background(
    image: Floats, percent: float, random: RandomState, mask: Array | None = None
) -> Floats:
    """Fade the background into blotches. Without a `mask`, the background is estimated."""
    blotches = _stretched(random.uniform(0, 255, (*CLUTTER_GRID, image.shape[2])), image)
    mask = _backdrop(image) if mask is None else mask
    return image + (blotches - image) * mask[..., None] * percent / 100


def _deformation(image: Floats, percent: float, random: RandomState) -> Floats:
    """Warp the image smoothly, moving pixels by at most `percent` of its height and width."""
    pushes = _stretched(random.uniform(-1, 1, (4, 4, 2)), image) * image.shape[:2] * percent / 100
    rows, columns = np.indices(image.shape[:2])
    return _sample(image, rows + pushes[..., 0], columns + pushes[..., 1])


def _occlusion(image: Floats, percent: float, random: RandomState) -> Floats:
    """Cover `percent` of the area with a grey patch near the middle."""
    sides = np.array(image.shape[:2])
    height, width = patch = (sides * np.sqrt(percent / 100)).round().astype(int)
    top, left = ((sides - patch) * random.uniform(0.25, 0.75, 2)).round().astype(int)
    covered = image.copy()
    covered[top : top + height, left : left + width] = COVER_GREY
    return covered


PERTURBATIONS = {
    "shift": Perturbation("Shift", "% of the width", -50, 50, 1, 12, _shift),
    "turn": Perturbation("Rotation", "degrees", -180, 180, 1, 20, _turn),
    "flip": Perturbation("Flip", "", 0, 1, 1, 1, _flip),
    "lighting": Perturbation(
        "Illumination", "% change in brightness", -100, 100, 1, -50, _lighting
    ),
    "background": Perturbation("Background", "% replaced", 0, 100, 1, 70, _background),
    "deformation": Perturbation("Deformation", "% of the side", 0, 30, 1, 10, _deformation),
    "occlusion": Perturbation("Occlusion", "% covered", 0, 100, 1, 20, _occlusion),
}


def perturb(image: Pixels, amounts: Mapping[str, float], seed: int = 0) -> Pixels:
    """A changed copy of an image. The changes apply in the order of `PERTURBATIONS`.

    Args:
        image: (height, width, 1 or 3), as uint8.
        amounts: How much of each change to make, by its name in `PERTURBATIONS`.
        seed: Fixes the changes that are random.

    Example:
        >>> grey = np.full((8, 8, 1), 100, np.uint8)
        >>> bool(perturb(grey, {"lighting": -30}).mean() < 100)
        True
    """
    image = checked_image(image)
    seed = checks.whole_number(seed, "seed")
    if not isinstance(amounts, Mapping):
        raise LensError("amounts must be a dict, such as {'shift': 12}.")
    if unknown := [name for name in amounts if name not in PERTURBATIONS]:
        raise LensError(f"{unknown[0]!r} is not one of {', '.join(PERTURBATIONS)}.")
    changed: Floats = image.astype(float)
    for index, (name, kind) in enumerate(PERTURBATIONS.items()):
        amount = checks.number(amounts.get(name, 0), kind.title, kind.low, kind.high)
        if amount:
            changed = kind.apply(changed, amount, seeded(seed, index)).clip(0, 255)
    return changed.round().astype(np.uint8)


def add_clutter(image: Pixels, mask: Pixels, percent: float) -> Pixels:
    """The `background` change, for an image whose (H, W, 1) `mask` is 255 on its background."""
    image = checked_image(image)
    mask = checked_image(mask, "The mask")
    if mask.shape != (*image.shape[:2], 1):
        raise LensError(f"The mask must be one channel of the image's size, not {mask.shape}.")
    percent = checks.number(percent, "percent", 0, 100)
    cluttered = _background(image.astype(float), percent, seeded(0), mask[..., 0] / 255)
    return cluttered.round().astype(np.uint8)


def guesses_background(image: Pixels) -> bool:
    """Whether the image has no plain backdrop, so that clutter may cover part of its subject."""
    alike, border = _like_the_border(checked_image(image).astype(float))
    return bool(alike[border].mean() < PLAIN_BORDER_SHARE)


def pixel_distance(image: Pixels, other: Pixels, metric: str = "l2") -> float:
    """The distance between two images, on their scale of 0 to 255.

    Args:
        image: (height, width, 1 or 3), as uint8.
        other: An image of the same shape.
        metric: "l1" or "l2".

    Example:
        >>> black = np.zeros((2, 2, 1), np.uint8)
        >>> pixel_distance(black, black + 10, "l1")
        40.0
    """
    image, other = _alike(image, other)
    return float(distances(image[None], other[None], metric)[0])


def pixel_changes(image: Pixels, changed: Pixels) -> Floats:
    """(H, W, C): the signed change in each value."""
    image, changed = _alike(image, changed)
    return np.subtract(changed, image, dtype=np.float64)


def nearest_stranger(
    image: Pixels, label: int, split: Split, metric: str = "l2", progress: Progress = silent
) -> Stranger:
    """Find the nearest image of another class, as a yardstick for `pixel_distance`.

    Args:
        image: (height, width, 1 or 3), as uint8.
        label: Its class, whose images are skipped.
        split: The examples to search, such as `data.train`.
        metric: "l1" or "l2".
        progress: Called now and then with the fraction that is done.

    Example:
        >>> from linearlens.engine import load_dataset
        >>> data = load_dataset("fashion", classes=["sandal", "sneaker"])
        >>> nearest_stranger(data.val.x[0], 0, data.train).label
        1
    """
    image = checked_image(image)
    label = checks.whole_number(label, "label")
    checks.instance(split, "split", Split)
    checks.function(progress, "progress")
    found = []
    for part in blocks_of(split.x):
        progress(part.start / len(split))
        rows = part.start + np.flatnonzero(split.y[part] != label)
        if len(rows):
            best = nearest(split.x[rows], image[None], 1, metric)
            found.append((best.distances.item(), int(rows[best.rows.item()])))
    if not found:
        raise LensError("There is no image of another class to compare with.")
    distance, row = min(found)
    return Stranger(row, int(split.y[row]), distance)


def scores_before_and_after(
    inputs: Inputs, params: Floats, image: Pixels, changed: Pixels
) -> Floats:
    """The (2, K) scores of the original image and of the changed one."""
    params = checked_params(inputs, params)
    (image, changed) = _alike(image, changed)
    return scores_of(inputs.transform(np.stack([image, changed])), params)


def _alike(image: Pixels, other: Pixels) -> tuple[Pixels, Pixels]:
    """Validate two images, which must have the same shape."""
    image = checked_image(image)
    other = checked_image(other, "The other image")
    if image.shape != other.shape:
        raise LensError(f"The images must have one shape, not {image.shape} and {other.shape}.")
    return image, other


def _sample(image: Floats, rows: Array, columns: Array) -> Floats:
    """Sample the image by bilinear interpolation. A point outside takes the nearest edge value."""
    rows, columns = rows.clip(0, image.shape[0] - 1), columns.clip(0, image.shape[1] - 1)
    top, bottom, left, right = (
        whole(places).astype(int) for places in (rows, columns) for whole in (np.floor, np.ceil)
    )
    down, across = (rows - top)[..., None], (columns - left)[..., None]
    upper, lower = (image[r, left] * (1 - across) + image[r, right] * across for r in (top, bottom))
    blended: Floats = upper * (1 - down) + lower * down
    return blended


def _stretched(grid: Floats, image: Floats) -> Floats:
    """Enlarge `grid` to the image's height and width, by bilinear interpolation."""
    places = [np.linspace(0, grid.shape[axis] - 1, image.shape[axis]) for axis in (0, 1)]
    return _sample(grid, *np.meshgrid(*places, indexing="ij"))


def _like_the_border(image: Floats) -> tuple[Array, Array]:
    """Two masks: the pixels that have the border's usual colour, and the border itself."""
    border = np.ones(image.shape[:2], bool)
    border[1:-1, 1:-1] = False
    alike = np.abs(image - np.median(image[border], axis=0)).max(axis=2) <= BACKDROP_TOLERANCE
    return alike, border


def _backdrop(image: Floats) -> Array:
    """How much each pixel counts as background, from 0 to 1.

    A plain backdrop is found by a flood fill from the border. In a photograph the subject is
    assumed to fill an oval in the middle.
    """
    alike, border = _like_the_border(image)
    if alike[border].mean() < PLAIN_BORDER_SHARE:
        down, across = (np.linspace(-1, 1, side) for side in image.shape[:2])
        return np.interp(np.hypot(down[:, None], across), [0.7, 0.95], [0, 1])
    flooded: Array = alike & border
    while True:
        wide = np.pad(flooded, 1)
        beside = wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]
        if not (reached := beside & alike & ~flooded).any():
            return flooded
        flooded |= reached
