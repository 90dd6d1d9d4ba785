"""The two matrix products of training, made fast: scores = x Wᵀ + b, and gradient = slopesᵀ x.

Large batches go in blocks that stay in the processor's cache from the first product to the second.
Centring is then folded into the results, instead of being applied to every pixel. Scores are
stored class by class, which makes a sum or a maximum over the classes several times quicker.
"""

import numpy as np

from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.common.progress import Progress, silent
from linearlens.engine.data.dataset import SplitName
from linearlens.engine.kernels.threads import product
from linearlens.engine.kernels.workspace import Workspace, workspace_for
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.model.objective import example_slopes
from linearlens.engine.settings import Settings

# A large model scores so many rows at a time.
LARGE_SCORED_ROWS = 64


def scores_of(x: Floats, params: Floats) -> Floats:
    """s = W x + b, for (N, D) inputs."""
    return x @ params[:, :-1].T + params[:, -1]


def batch_gradient(
    inputs: Inputs, rows: Ints, params: Floats, settings: Settings
) -> tuple[Floats, Floats]:
    """The scores of some training rows, and the gradient of their mean loss."""
    labels = inputs.data.train.y.take(rows)
    workspace = workspace_for(inputs, len(params), len(rows))
    if len(rows) > workspace.slab_rows:
        return _gradient_in_blocks(inputs, rows, labels, params, settings, workspace)
    padded, x, values = workspace.views(len(rows))
    values[:] = inputs.stored["train"].take(rows, axis=0)
    if inputs.are_pixels:
        padded -= workspace.centre
    scores = product(params, x.T).T
    scores *= inputs.scale
    slopes = example_slopes(scores, labels, settings)
    slopes *= inputs.scale / len(rows)
    # For a single row, `matmul` falls back on a slow loop.
    return scores, slopes.T * x if len(rows) == 1 else product(slopes.T, x)


def split_scores(
    inputs: Inputs,
    params: Floats,
    split: SplitName = "train",
    progress: Progress = silent,
    rows: Ints | None = None,
) -> Floats:
    """The scores of a split, or of some `rows` of it. `params` may be several models, stacked."""
    count = len(inputs.stored[split] if rows is None else rows)
    workspace = workspace_for(inputs, len(params), min(count, LARGE_SCORED_ROWS))
    weights = workspace.fold(params)
    scores = np.empty((count, len(params)), inputs.dtype)
    for part, slabs in workspace.blocks(split, rows):
        progress(part.start / count)
        scores[part] = _forward(weights, slabs)[:, : part.stop - part.start].T
    return scores


def _gradient_in_blocks(
    inputs: Inputs,
    rows: Ints,
    labels: Ints,
    params: Floats,
    settings: Settings,
    workspace: Workspace,
) -> tuple[Floats, Floats]:
    weights = workspace.fold(params)
    total = workspace.total
    scores = []
    in_order = len(rows) == len(inputs.data.train) and bool((np.diff(rows) == 1).all())
    total.fill(0)
    for part, slabs in workspace.blocks("train", None if in_order else rows):
        block = _forward(weights, slabs)
        count = part.stop - part.start
        scores.append(block[:, :count])
        slopes = np.zeros_like(block)
        slopes[:, :count] = example_slopes(scores[-1].T, labels[part], settings).T
        for term in product(_by_slab(slopes, slabs), slabs, out=workspace.terms[: len(slabs)]):
            total += term
    if inputs.are_pixels:
        sums = total[:, inputs.width, None] * inputs.scale
        total -= np.multiply(sums, workspace.centre, out=workspace.terms[0])
    gradient = total[:, : inputs.width + 1] * (inputs.scale / len(rows))
    return np.concatenate(scores, axis=1).T, gradient


def _forward(weights: Floats, slabs: Floats) -> Floats:
    """The scores of all the slabs' rows, as (K, rows)."""
    scores = np.empty((len(weights), slabs.shape[0] * slabs.shape[1]), weights.dtype)
    product(weights, slabs.transpose(0, 2, 1), out=_by_slab(scores, slabs))
    return scores


def _by_slab(table: Floats, slabs: Floats) -> Floats:
    """A view of a (K, rows) table as (slabs, K, rows in a slab)."""
    return table.reshape(len(table), *slabs.shape[:2]).transpose(1, 0, 2)
