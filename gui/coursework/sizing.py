"""Opens the dialogs that hold matrices, at nearly the window's size."""

from PySide6.QtWidgets import QDialog

from linearlens.gui.theme.look import look_of
from linearlens.gui.widgets.dialogs import open_dialog

SHARE_OF_WINDOW = 0.9
# In a smaller dialog, a panel would leave out the matrix that is asked about.
LEAST_SIZE = 860, 500


def open_large(dialog: QDialog, title: str) -> None:
    window = dialog.parentWidget()
    assert window is not None
    dialog.setMinimumSize(*map(look_of(window).px, LEAST_SIZE))
    dialog.resize(window.size() * SHARE_OF_WINDOW)
    open_dialog(dialog, title)
