"""A dataset as the classifier sees it: features, then statistics from the training split alone."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, seeded, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, portion, silent
from linearlens.engine.data.dataset import SPLIT_NAMES, Dataset, SplitName
from linearlens.engine.data.limits import MAX_LOADED_BYTES, check
from linearlens.engine.features import FEATURES, inputs_key

# Models this small train in float64, so that their numbers can be checked by hand to any digit.
SMALL_WIDTH = 64
SAMPLE_ROWS = 512
POWER_ITERATIONS = 10
CHUNK_VALUES = 1 << 21


def pixel_name(column: int, shape: tuple[int, ...]) -> str:
    """The name of one value of a flattened (H, W, C) image, such as "pixel (3, 4) red"."""
    row, across, channel = np.unravel_index(column, shape)
    colour = f" {('red', 'green', 'blue')[channel]}" if shape[2] == 3 else ""
    return f"pixel ({row}, {across}){colour}"


class Inputs:
    """A dataset's preprocessed examples. Any thread may read them.

    An example's input is (its values - `mean`) / `spread`. Pixels stay stored as bytes, a quarter
    of the memory of floats, and are centred as they are used: an input is (`stored` - `centre`) *
    `scale`.
    """

    def __init__(
        self,
        data: Dataset,
        features: str = "pixels",
        progress: Progress = silent,
        pixel_range: int = 1,
    ):
        self.feature = feature = FEATURES[features]
        if refusal := feature.refusal(data.shape):
            raise LensError(f"{feature.title} {refusal}.")
        self.data = data
        self.features = features
        self.pixel_range = pixel_range
        self.key = inputs_key(features, pixel_range)
        self.are_pixels = data.is_images and feature.is_raw
        self.are_raw = data.raw and feature.is_raw
        # The share of the progress for `prepare`, where a pretrained network does nearly all its
        # work.
        share = 0.99 if feature.is_pretrained else 0.0
        self.extractor = feature.prepare(data, portion(progress, 0, share))
        progress = portion(progress, share, 1)
        extract = self.extractor.extract
        if not feature.is_raw:
            size = data.count * extract(data.train.x[:1], silent).nbytes
            check(size, MAX_LOADED_BYTES, "bytes of features", "Load fewer examples.")
        stages = in_stages(SPLIT_NAMES, progress, lambda name: len(data.split(name)))
        values = {name: extract(data.split(name).x, stage) for name, stage in stages}
        self.width: int = values["train"].shape[1]
        self.dtype: np.dtype[Any] = np.dtype("float64" if self.width <= SMALL_WIDTH else "float32")
        self.mean, self.spread = self._statistics(values["train"])
        self.centre = np.zeros(self.width + 1, self.dtype)
        self.scale = 1.0
        self.per_thread = threading.local()
        self.stored: dict[SplitName, Array] = values
        if self.are_pixels:
            self.centre[:-1] = self.mean
            self.scale = 1 / float(self.spread[0])
        else:
            self.stored = {name: self._standardized(rows) for name, rows in values.items()}

    @property
    def params_shape(self) -> tuple[int, int]:
        return len(self.data.class_names), self.width + 1

    @property
    def description(self) -> str:
        """A sentence that describes the preprocessing, for the screen."""
        if self.are_raw:
            return "Raw values, with no preprocessing."
        if self.are_pixels:
            return f"Pixels scaled to 0–{self.pixel_range}, minus the mean training image."
        what = "Columns" if self.feature.is_raw else f"{self.feature.title} features"
        return f"{what}, standardized by the training mean and standard deviation."

    def rows(self, rows: ArrayLike | slice, split: SplitName = "train") -> Floats:
        """The preprocessed inputs of some rows of a split, as (len(rows), D)."""
        index = rows if isinstance(rows, slice) else np.asarray(rows, dtype=np.intp)
        inputs: Floats = self.stored[split][index] - self.centre[:-1]
        inputs *= self.scale
        return inputs

    def labels(self, rows: Ints | slice = slice(None), split: SplitName = "train") -> Ints:
        return self.data.split(split).y[rows]

    def transform(self, examples: Array) -> Floats:
        """(N, D): the inputs for new examples, given in the form of `data.train.x`."""
        return self._standardized(self.extractor.extract(self.checked(examples), silent))

    def checked(self, examples: Array) -> Array:
        """Validate that `examples` have the form of `data.train.x`, and return them as an array."""
        examples = checks.examples(examples, "examples")
        shape = self.data.shape
        if examples.shape[1:] != shape:
            raise LensError(f"examples must each have shape {shape}, not {examples.shape[1:]}.")
        return examples

    def params_to_raw(self, params: Floats) -> Floats:
        """Parameters that give the same scores from values that were not preprocessed."""
        weights = params[:, :-1] / self.spread
        return np.column_stack([weights, params[:, -1] - weights @ self.mean])

    def params_from_raw(self, raw: Floats) -> Floats:
        """The inverse of `params_to_raw`."""
        weights, bias = raw[:, :-1], raw[:, -1]
        params = np.column_stack([weights * self.spread, bias + weights @ self.mean])
        return params.astype(self.dtype)

    def name_of(self, column: int) -> str:
        """The name of the input that one column of the parameters multiplies."""
        if column == self.width:
            return "bias"
        if self.are_pixels:
            return pixel_name(column, self.data.shape)
        return self.feature.name_of(column, self.columns)

    @cached_property
    def columns(self) -> Sequence[str]:
        """The names of a table's columns. Images have none."""
        if self.data.is_images:
            return ()
        return self.data.feature_names or [f"feature {n + 1}" for n in range(self.data.shape[0])]

    def sample(self, count: int) -> Ints:
        """Up to `count` training rows, always the same ones, drawn from the whole split."""
        return np.sort(self._shuffled[:count])

    @cached_property
    def typical_length(self) -> float:
        """The root mean square of the inputs' lengths, or 1 if the examples are all alike."""
        rows = self.sample(SAMPLE_ROWS)
        # The initial weights are scaled by this, so avoid a matrix product, whose rounding depends
        # on the processor.
        chunks = (self.rows(rows[part]) for part in self._chunks(rows))
        squares = sum(np.square(chunk, dtype=np.float64).sum() for chunk in chunks)
        return float(np.sqrt(squares / len(rows))) or 1.0

    @cached_property
    def largest_moment(self) -> float:
        """The largest eigenvalue of the inputs' second moments, found by power iteration.

        It is at least 1, which is the second moment of the bias's constant input.
        """
        inputs = self.rows(self.sample(SAMPLE_ROWS))
        sizes = [np.abs(inputs[part]).sum(axis=1) for part in self._chunks(inputs)]
        direction = inputs[np.concatenate(sizes).argmax()]
        for _ in range(POWER_ITERATIONS):
            direction = direction / (np.linalg.norm(direction) or 1)
            direction = inputs.T @ (inputs @ direction) / len(inputs)
        return max(1.0, float(np.linalg.norm(direction)))

    @cached_property
    def _shuffled(self) -> Ints:
        return seeded(0).permutation(len(self.data.train))

    def _statistics(self, values: Array) -> tuple[Floats, Floats]:
        """The mean to subtract from each column, and the spread to divide it by."""
        if self.are_raw:
            return np.zeros(self.width), np.ones(self.width)
        if self.are_pixels:
            # 257 bytes fit a 16-bit sum, which is several times faster than a wider one.
            sums = (values[part].sum(0, np.uint16) for part in slices(len(values), 257))
            mean = sum(sums, np.zeros(self.width)) / len(values)
            return mean, np.full(self.width, 255 / self.pixel_range)
        mean = values.mean(axis=0, dtype=np.float64)
        squares = sum(((values[part] - mean) ** 2).sum(axis=0) for part in self._chunks(values))
        spread = np.sqrt(squares / len(values))
        # A constant column's spread is only rounding error, so divide that column by 1 instead.
        constant = (values.max(axis=0) == values.min(axis=0)) | (spread == 0)
        return mean, np.where(constant, 1.0, spread)

    def _standardized(self, values: Array) -> Floats:
        inputs = np.empty(values.shape, self.dtype)
        for part in self._chunks(values):
            inputs[part] = (values[part] - self.mean) / self.spread
        return inputs

    def _chunks(self, values: Array) -> Iterator[slice]:
        return slices(len(values), CHUNK_VALUES // self.width)


def checked_params(inputs: Inputs, params: ArrayLike) -> Floats:
    """The (K, D + 1) parameters given to a public call, checked against its inputs."""
    columns = checks.instance(inputs, "inputs", Inputs).width + 1
    checked = checks.finite_array(params, "params", (None, columns))
    if not len(checked):
        raise LensError("params must have a row for each class.")
    return checked
