"""The loss over a plane of weights, with the path of descent across it."""

from linearlens.gui.panels.landscape.panel import LandscapePanel

__all__ = ["LandscapePanel"]
