"""k-nearest neighbours: one query's vote, and what keeping all the data costs."""

from linearlens.gui.panels.neighbours.panel import NeighboursPanel

__all__ = ["NeighboursPanel"]
