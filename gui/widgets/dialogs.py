"""Small dialogs that do not block."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QSpinBox, QWidget

from linearlens.gui.theme.look import look_of
from linearlens.gui.theme.style import restyle_all

Buttons = QDialogButtonBox.StandardButton


class AudienceWindow(QWidget):
    """A window that the audience sees. Dialogs that are asked for in it open on `controls`."""

    def __init__(self, controls: QWidget) -> None:
        super().__init__()
        self.controls = controls


def home_of_dialogs(widget: QWidget) -> QWidget:
    window = widget.window()
    return window.controls if isinstance(window, AudienceWindow) else widget


def ask_numbers(
    parent: QWidget,
    title: str,
    fields: Mapping[str, tuple[int, int, int]],
    use: Callable[..., object],
    more: Mapping[str, QWidget] | None = None,
) -> None:
    """Ask for numbers, each given as (value, least, most). `use` is called with the answers."""
    dialog = QDialog(parent)
    form = QFormLayout(dialog)
    boxes = []
    for name, (value, least, most) in fields.items():
        box = QSpinBox(minimum=least, maximum=most, value=value)
        box.setAccessibleName(name)
        box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        form.addRow(name, box)
        boxes.append(box)
    for name, widget in (more or {}).items():
        form.addRow(name, widget)
    form.addRow(ok_and_cancel(dialog))
    dialog.accepted.connect(lambda: use(*(box.value() for box in boxes)))
    if boxes:
        boxes[0].selectAll()
    # Wide enough for its title, which is all that says what the numbers are for.
    dialog.setMinimumWidth(look_of(home_of_dialogs(parent)).px(380))
    open_dialog(dialog, title)


def confirm(parent: QWidget, question: str, verb: str, act: Callable[[], object]) -> None:
    """Ask before something that cannot be undone. Enter cancels."""
    box = QMessageBox(home_of_dialogs(parent), text=question, textFormat=Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: act())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def ok_and_cancel(dialog: QDialog, ok: str | None = None) -> QDialogButtonBox:
    buttons = QDialogButtonBox(Buttons.Ok | Buttons.Cancel, dialog)
    if ok:
        main = buttons.button(Buttons.Ok)
        main.setText(ok)
        main.setProperty("kind", "primary")
        main.style().polish(main)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def open_dialog(dialog: QDialog, title: str) -> None:
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    show_modal(dialog)


def show_modal(dialog: QDialog) -> None:
    """Show a modal dialog. On a Mac, `QDialog.open` would give it no title or close button."""
    parent = dialog.parentWidget()
    if parent and (home := home_of_dialogs(parent)) is not parent:
        dialog.setParent(home, dialog.windowFlags())
        restyle_all(dialog)
    dialog.setModal(True)
    dialog.show()
