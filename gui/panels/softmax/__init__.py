"""The selected example's scores on their way to probabilities and a loss, as aligned bars."""

from linearlens.gui.panels.softmax.panel import SoftmaxPanel

__all__ = ["SoftmaxPanel"]
