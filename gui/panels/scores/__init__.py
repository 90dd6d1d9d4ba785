"""The lecture's table: examples across, classes down, and how the scores become one loss."""

from linearlens.gui.panels.scores.panel import ScoresPanel

__all__ = ["ScoresPanel"]
