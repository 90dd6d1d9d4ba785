"""The dialog in which data is chosen, downloaded and previewed."""

from linearlens.gui.chooser.dialog import DataChooser

__all__ = ["DataChooser"]
