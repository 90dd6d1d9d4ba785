"""The loss over a plane of weights, and the planes that are worth looking at."""

from linearlens.engine.landscape.chart import Chart, Request, make_chart
from linearlens.engine.landscape.plane import Box, Plane
from linearlens.engine.landscape.surface import loss_surface, zero_one_surface

__all__ = ["Box", "Chart", "Plane", "Request", "loss_surface", "make_chart", "zero_one_surface"]
