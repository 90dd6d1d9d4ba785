"""Random search beside gradient descent."""

from linearlens.gui.panels.search.panel import SearchPanel

__all__ = ["SearchPanel"]
