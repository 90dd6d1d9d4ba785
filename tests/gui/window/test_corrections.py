import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from linearlens.engine import load_dataset
from tests.engine.data.samples import pictures, write
from tests.gui.hands import submenu_of
from tests.gui.support import hit


def right_click(widget, point):
    reason = QContextMenuEvent.Reason.Mouse
    QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))


def choose(window, menu, *titles):
    for title in titles:
        action = next(action for action in menu.actions() if action.text().startswith(title))
        menu.setActiveAction(action)
        QTest.keyClick(menu, Qt.Key.Key_Return)
        menu = submenu_of(action) or menu
    window.session.settle()


def on_an_example(window, key):
    """Opens the panel's menu on its second example, and gives that one's file name."""
    panel = window.stage.panel(key)
    if key == "scores":
        table, sheet = panel.table, panel.sheet()
        head = table.visualRect(table.cells.index(0, 1 + len(sheet.parts)))
        right_click(table.viewport(), head.center())
        split, row = sheet.examples[1]
    else:
        right_click(panel.examples, panel.examples.tiles[1].picture.center().toPoint())
        split, row = panel.examples.split, panel.examples.rows[1]
    assert panel.menu.isVisible()
    return panel.menu, window.session.moment.data.split(split).names[row]


@pytest.mark.parametrize("key", ["scores", "confusion"])
def test_an_image_is_relabelled_excluded_put_back_and_exported(window_on, tmp_path, key):
    files = pictures("a", "b", each=60)
    window = window_on(load_dataset(write(tmp_path / "pets", files)))
    window.stage.set_shown(key, True)
    window.stage.toggle_enlarged(key)
    if key == "scores":
        window.stage.panel(key).set_options(source="worst")
    else:
        # With two classes, the threshold takes the examples' place.
        window.stage.panel(key).set_options(roc=False)
    window.session.settle()

    def corrections():
        return [(each.item, each.now) for each in window.session.moment.data.corrections]

    menu, first = on_an_example(window, key)
    other = "b" if first.startswith("a") else "a"
    choose(window, menu, "Relabel as", other)
    assert corrections() == [(first, other)]
    menu, second = on_an_example(window, key)
    choose(window, menu, "Exclude")
    assert corrections()[-1] == (second, None)
    assert "xcluded 1 image" in window.sidebar.summary.text()
    window.activateWindow()
    window.session.settle()
    hit(window, "Ctrl+Z")
    assert corrections() == [(first, other)]

    choose(window, on_an_example(window, key)[0], "Export corrections")
    dialog = window.findChild(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "list.csv"))
    dialog.accept()
    window.session.settle()
    assert (tmp_path / "list.csv").read_text("utf-8-sig").splitlines()[1].startswith(first)
    choose(window, on_an_example(window, key)[0], "Put back", first)
    assert corrections() == []
    assert all((tmp_path / "pets" / name).read_bytes() == files[name] for name in files)
