"""The outlines of where a height on a grid is positive, by marching squares."""

import numpy as np

from linearlens.engine.common.arrays import Floats


def outlines(heights: Floats) -> list[Floats]:
    """Closed loops of (column, row), with the positive side on their left. Holes are loops too."""
    padded = np.pad(heights.astype(float), 1, constant_values=-np.inf)
    inside = padded > 0
    width = padded.shape[1]
    count = inside[:-1, :-1].astype(np.int8) + inside[:-1, 1:] + inside[1:, 1:] + inside[1:, :-1]
    rows, columns = np.nonzero(count % 4)
    # Each crossed cell's corners, anticlockwise. Side i runs from corner i to the next.
    starts = (rows * width + columns)[:, None] + (0, 1, width + 1, width)
    ends = np.roll(starts, -1, axis=1)
    from_inside = inside.take(starts)
    to_inside = inside.take(ends)
    cell, leaving = np.nonzero(from_inside & ~to_inside)
    later = (leaving[:, None] + (1, 2, 3)) % 4
    entering = later[np.arange(len(cell)), to_inside[cell[:, None], later].argmax(axis=1)]
    # A crossing is known by the corner inside and the corner outside.
    inner = starts[cell, leaving]
    outer = ends[cell, leaving]
    keys = inner * padded.size + outer
    order = keys.argsort()
    wanted = ends[cell, entering] * padded.size + starts[cell, entering]
    following = dict(enumerate(order[keys[order].searchsorted(wanted)].tolist()))
    share = padded.take(inner) / (padded.take(inner) - padded.take(outer))
    near, far = (np.column_stack([at % width, at // width]) - 1 for at in (inner, outer))
    places = near + (far - near) * share[:, None]
    loops = []
    while following:
        loop = list(following.popitem())
        while loop[-1] != loop[0]:
            loop.append(following.pop(loop[-1]))
        loops.append(places[loop])
    return loops
