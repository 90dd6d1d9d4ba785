"""The loss over a plane of weights, and the planes that are worth looking at."""

from linearlens.engine.landscape.surface import loss_surface, zero_one_surface

__all__ = ["loss_surface", "zero_one_surface"]
