"""The outlines of the regions where a height on a grid is positive."""

import numpy as np

from linearlens.engine.common.arrays import Floats


def outlines(heights: Floats) -> list[Floats]:
    """The outlines of the positive regions and their holes, as closed loops of (column, row).

    The positive side is on each loop's left.
    """
    # Imported here, so that launch does not wait for it.
    from contourpy import FillType, contour_generator

    tracer = contour_generator(z=heights, fill_type=FillType.OuterOffset)
    regions, offsets, *_ = tracer.filled(0.0, np.inf)
    loops: list[Floats] = []
    for points, starts in zip(regions, offsets, strict=True):
        # Each region is its outer loop and then its holes, one after another.
        assert points is not None
        assert starts is not None
        loops += np.split(points, starts[1:-1].tolist())
    return loops
