"""Compares gradient descent with random search by their work, in passes over the training split.

A random try scores every example once, which is one pass. Gradient descent scores each example and
then computes its gradient, a product of the same size, so an epoch is two passes.
"""

from linearlens.engine.timeline.curves import Curve, curve_of
from linearlens.engine.timeline.moment import Moment

PASSES_PER_EPOCH = 2


def descent_curve(moment: Moment, quantity: str) -> Curve:
    """The curve of `quantity` up to this moment, with passes on the x axis and no step 0."""
    curve = curve_of(moment.branch, quantity, "epochs", moment.data)
    kept = (curve.iterations > 0) & (curve.iterations <= moment.iteration)
    return Curve(curve.iterations[kept], PASSES_PER_EPOCH * curve.x[kept], curve.y[kept])
