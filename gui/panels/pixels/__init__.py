"""An image as the numbers that it is: zoomed in, split into channels, or unrolled."""

from linearlens.gui.panels.pixels.panel import PixelsPanel

__all__ = ["PixelsPanel"]
