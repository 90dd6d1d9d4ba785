"""Distances between examples, and a fast search for the nearest ones.

An example is a row of numbers or an image. For uint8 examples every distance is exact. Of
examples that are equally near, the one that is stored first comes first.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from linearlens.engine.common import checks
from linearlens.engine.common.arrays import Array, Floats, Ints, Pixels, slices
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, silent

METRICS = {"l1": "L1 distance", "l2": "L2 distance"}

# The table of all distances is computed in tiles, each of at most this many queries and examples.
TILE_ROWS = 512
BLOCK_VALUES = 1 << 18
QUERY_VALUES = 1 << 23
# With this few columns, subtracting column by column is quicker than a matrix product.
FEW_COLUMNS = 4
# 1,024 products of bytes centred on 128 sum to at most 2²⁴, which float32 holds exactly.
EXACT_COLUMNS = 1024
# The side, in pixels, of the square patches whose sums give a lower bound on an L1 distance.
PATCH = 4

# A function from some stored rows to the (queries, rows) table of their distances, which may be
# squared, from a fixed set of queries.
_Table: TypeAlias = Callable[[Array], Floats]


class Nearest(NamedTuple):
    """The rows and distances of the nearest neighbours. Both are (queries, k), nearest first."""

    rows: Ints
    distances: Floats


def distances(first: Array, second: Array, metric: str = "l2") -> Floats:
    """The distance from each example in `first` to its partner in `second`.

    L1 is the sum of |a - b|, and L2 is the square root of the sum of (a - b)².
    """
    _check_metric(metric)
    differences = flat(np.subtract(first, second, dtype=np.float64))
    found: Floats = (
        np.abs(differences).sum(axis=1)
        if metric == "l1"
        else np.sqrt(np.vecdot(differences, differences))
    )
    return found


def distances_to(examples: Array, stored: Array, rows: Ints, metric: str = "l2") -> Floats:
    """The distance from each example to the stored example that `rows` names for it."""
    found = np.empty(len(examples))
    for part in blocks_of(examples):
        found[part] = distances(examples[part], stored[rows[part]], metric)
    return found


def nearest(
    stored: Array, queries: Array, k: int = 1, metric: str = "l2", progress: Progress = silent
) -> Nearest:
    """The k stored examples that are nearest to each query."""
    checks.function(progress, "progress")
    _check(stored, queries, k, metric)
    are_bytes = stored.dtype == queries.dtype == np.uint8
    if are_bytes and metric == "l1":
        return _by_elimination(stored, queries, k, progress)
    stored = flat(stored)
    queries = flat(queries)
    if are_bytes:
        rows, squares = _by_tiles(stored, queries, k, _byte_squares, progress)
        return Nearest(rows, np.sqrt(squares))
    if metric == "l1":
        return _by_tiles(stored, queries, k, lambda few: partial(_absolute_sums, few), progress)
    rows = _by_tiles(stored, queries, k, lambda few: partial(_float_squares, few), progress).rows
    # Measure the k distances again directly. The matrix product's rounding would leave an example a
    # small distance from itself.
    exact = np.column_stack([distances_to(queries, stored, column) for column in rows.T])
    return _k_smallest(rows, exact, k)


def flat(examples: Array) -> Array:
    return examples.reshape(len(examples), math.prod(examples.shape[1:]))


def blocks_of(examples: Array) -> Iterator[slice]:
    """Blocks of examples that are small enough to stay in the processor's cache."""
    return slices(len(examples), BLOCK_VALUES // math.prod(examples.shape[1:]))


def _by_tiles(
    stored: Array, queries: Array, k: int, prepare: Callable[[Array], _Table], progress: Progress
) -> Nearest:
    """Compute the table of distances a tile at a time, keeping each query's k nearest so far."""
    found = Nearest(np.empty((len(queries), k), np.intp), np.empty((len(queries), k)))
    for asked in slices(len(queries), min(TILE_ROWS, QUERY_VALUES // stored.shape[1])):
        count = len(queries[asked])
        table = prepare(queries[asked])
        best = Nearest(np.empty((count, 0), np.intp), np.empty((count, 0)))
        for part in slices(len(stored), TILE_ROWS):
            progress((asked.start + count * part.start / len(stored)) / len(queries))
            best = _merged(best, table(stored[part]), part.start, k)
        found.rows[asked], found.distances[asked] = best
    return found


def _merged(best: Nearest, table: Floats, first_row: int, k: int) -> Nearest:
    """Update the k nearest so far with a new tile, whose first stored row is `first_row`."""
    if best.rows.shape[1] < k:
        place = min(k, table.shape[1]) - 1
        return _joined(
            best, table, np.partition(table, place, axis=1)[:, place, None], first_row, k
        )
    # Late in a large search, a tile has a nearer neighbour for only a few of the queries.
    few = np.flatnonzero(table.min(axis=1) <= best.distances[:, -1])
    old = Nearest(best.rows[few], best.distances[few])
    best.rows[few], best.distances[few] = _joined(
        old, table[few], old.distances[:, -1:], first_row, k
    )
    return best


def _joined(best: Nearest, table: Floats, limit: Floats, first_row: int, k: int) -> Nearest:
    """The k nearest among the best so far and the table's entries that are within `limit`."""
    queries, columns = np.divmod(np.flatnonzero(table <= limit), table.shape[1])
    # Pack each query's entries to the left of its row, and pad the rest with infinity.
    places = np.arange(len(queries)) - np.searchsorted(queries, queries)
    shape = len(table), places.max(initial=0) + 1
    rows = np.zeros(shape, np.intp)
    values = np.full(shape, np.inf)
    rows[queries, places] = first_row + columns
    values[queries, places] = table[queries, columns]
    kept = min(k, first_row + table.shape[1])
    return _k_smallest(np.hstack([best.rows, rows]), np.hstack([best.distances, values]), kept)


def _k_smallest(rows: Ints, values: Floats, k: int) -> Nearest:
    order = np.lexsort((rows, values))[..., :k]
    return Nearest(np.take_along_axis(rows, order, -1), np.take_along_axis(values, order, -1))


def _byte_squares(queries: Pixels) -> _Table:
    """A function that gives the squared L2 distances from these queries to stored images.

    |a - b|² = |a|² - 2 a·b + |b|², so one matrix product does nearly all the work.
    """

    def centred(x: Pixels) -> Iterator[Floats]:
        for columns in slices(x.shape[1], EXACT_COLUMNS):
            # Flipping the top bit and reading the byte as signed subtracts 128.
            yield (x[:, columns] ^ 128).view(np.int8).astype(np.float32)

    query_blocks = list(centred(queries))
    own_squares = sum((np.vecdot(a, a) for a in query_blocks), np.zeros(len(queries)))
    for a in query_blocks:
        a *= -2

    def table(stored: Pixels) -> Floats:
        squares = np.zeros(len(stored))
        products = own_squares[:, None].repeat(len(stored), 1)
        for a, b in zip(query_blocks, centred(stored), strict=True):
            squares += np.vecdot(b, b)
            products += a @ b.T
        return np.add(products, squares, out=products)

    return table


def _float_squares(queries: Array, stored: Array) -> Floats:
    """The (queries, stored) table of squared L2 distances."""
    if stored.shape[1] <= FEW_COLUMNS:
        return _by_columns(queries, stored, np.square)
    table = np.zeros((len(queries), len(stored)))
    for columns in slices(stored.shape[1], EXACT_COLUMNS):
        # Subtract the first query from both, so that a large common offset causes no cancellation.
        origin = queries[0, columns].astype(np.float64)
        a, b = queries[:, columns] - origin, stored[:, columns] - origin
        table += np.vecdot(a, a)[:, None] - 2 * (a @ b.T) + np.vecdot(b, b)
    return table


def _absolute_sums(queries: Array, stored: Array) -> Floats:
    """The (queries, stored) table of L1 distances."""
    if stored.shape[1] <= FEW_COLUMNS:
        return _by_columns(queries, stored, np.abs)
    table = np.empty((len(queries), len(stored)))
    for part in blocks_of(stored):
        block = stored[part].astype(np.float64)
        differences = np.empty_like(block)
        for query, row in zip(queries, table, strict=True):
            row[part] = np.abs(np.subtract(block, query, out=differences), out=differences).sum(
                axis=1
            )
    return table


def _by_columns(queries: Array, stored: Array, size: np.ufunc) -> Floats:
    """The (queries, stored) table of `size(difference)`, summed one column at a time."""
    table = np.zeros((len(queries), len(stored)))
    for a, b in zip(queries.T.astype(np.float64), stored.T.astype(np.float64), strict=True):
        differences = a[:, None] - b
        table += size(differences, out=differences)
    return table


def _by_elimination(stored: Pixels, queries: Pixels, k: int, progress: Progress) -> Nearest:
    """Find the nearest images by L1 distance, while measuring only a few of them in full.

    Summing the pixels of each patch can only cancel differences, so the distance between patch
    sums is a lower bound on the true one. An image whose bound is too high is not a neighbour.
    Writing |a - b| as a + b - 2 min(a, b) lets the work be done in unsigned integers.
    """
    found = Nearest(np.empty((len(queries), k), np.intp), np.empty((len(queries), k)))
    if not len(queries):
        return found
    coarse = _patch_sums(stored)
    coarse_queries = _patch_sums(queries)
    totals = coarse.sum(axis=1, dtype=np.int64)
    stored = flat(stored)
    everything = np.arange(len(stored))
    # The images with the lowest bounds are measured in full first. The k-th smallest of those
    # distances then rules out every image whose bound is higher.
    candidates = min(2 * k + 8, len(stored))
    for i, (query, coarse_query) in enumerate(zip(flat(queries), coarse_queries, strict=True)):
        progress(i / len(queries))
        both = totals + int(coarse_query.sum())
        bounds = both - 2 * _overlaps(coarse, everything, coarse_query)
        rows = np.argpartition(bounds, candidates - 1)[:candidates]
        limit = np.sort(both[rows] - 2 * _overlaps(stored, rows, query))[k - 1]
        rows = np.flatnonzero(bounds <= limit)
        exact = both[rows] - 2.0 * _overlaps(stored, rows, query)
        found.rows[i], found.distances[i] = _k_smallest(rows, exact, k)
    return found


def _overlaps(stored: Array, rows: Ints, query: Array) -> Ints:
    """The sum of min(a, b) between the query and each of those rows."""
    sums = np.empty(len(rows), np.int64)
    wide_enough = np.uint32 if len(query) * 255 * PATCH**2 < 2**32 else np.uint64
    for part in slices(len(rows), BLOCK_VALUES // len(query)):
        block = stored.take(rows[part], axis=0)
        sums[part] = np.minimum(block, query, out=block).sum(axis=1, dtype=wide_enough)
    return sums


def _patch_sums(examples: Pixels) -> Array:
    """Each image's sums over `PATCH` × `PATCH` patches, channel by channel, as one row."""
    images = examples if examples.ndim == 4 else flat(examples)[:, None, :, None]

    def fold(values: Array) -> Array:
        """Add up runs of `PATCH` along the second axis, then swap it with the third."""
        sums = values[:, ::PATCH].astype(np.uint16, order="C")
        for offset in range(1, PATCH):
            more = values[:, offset::PATCH]
            sums[:, : more.shape[1]] += more
        return sums.swapaxes(1, 2)

    return np.concatenate([flat(fold(fold(images[part]))) for part in blocks_of(images)])


def _check_metric(metric: str) -> None:
    if not isinstance(metric, str) or metric not in METRICS:
        raise LensError(f"The metric must be {' or '.join(METRICS)}, not {metric!r}.")


def _check(stored: Array, queries: Array, k: int, metric: str) -> None:
    _check_metric(metric)
    if stored.ndim < 2 or 0 in stored.shape[1:] or stored.shape[1:] != queries.shape[1:]:
        raise LensError(
            f"Give a stack of queries like the examples {stored.shape}, not {queries.shape}."
        )
    if checks.whole_number(k, "k", 1) > len(stored):
        raise LensError(f"k must be from 1 to the {len(stored):,} stored examples, not {k}.")
    for x in (stored, queries):
        if x.dtype.kind == "f" and not np.isfinite([x.min(initial=0), x.max(initial=0)]).all():
            raise LensError("Distances need finite numbers, and an example has NaN or infinity.")
