"""Which classes are taken for which, and the examples behind each count."""

from linearlens.gui.panels.confusion.panel import ConfusionPanel

__all__ = ["ConfusionPanel"]
