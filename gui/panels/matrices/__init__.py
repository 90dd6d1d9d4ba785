"""A small model as editable matrices."""

from linearlens.gui.panels.matrices.panel import MatricesPanel

__all__ = ["MatricesPanel"]
