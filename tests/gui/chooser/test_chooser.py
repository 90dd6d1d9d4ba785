import errno
import gc
import threading
import weakref
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget

from linearlens.engine.data import BUILTINS, fingerprint, is_available, load_dataset, previewer
from linearlens.engine.data.catalog import Outline
from linearlens.engine.run import Run
from linearlens.gui.chooser import DataChooser
from linearlens.gui.chooser.covers import COVER_IMAGES, keep_cover
from linearlens.gui.session.session import Session
from linearlens.gui.theme.look import THEMES, Look
from linearlens.gui.theme.style import apply_look
from tests.engine.data import samples
from tests.engine.data.test_downloads import ARCHIVE, Handler, serve  # noqa: F401
from tests.engine.data.test_extra_formats import HEADER, ROWS, workbook
from tests.gui.audit import text_faults, texts
from tests.gui.support import dataset, open_window

Key = Qt.Key
TWO_LABELS = "colour,kind,a,b,c\n" + "".join(
    f"{['red', 'blue'][n % 2]},{['<b>x</b>', 'a & b', '=1+1'][n % 3]},{n}.5,{n * n}.25,0.{n}\n"
    for n in range(30)
)


class Desk(QWidget):
    def __init__(self):
        super().__init__()
        self.session = Session(Run(dataset("blobs")), self)
        apply_look(self, Look())
        self.chooser, self.chosen = DataChooser(self.session, self), []
        self.chooser.chosen.connect(self.chosen.append)
        self.details = self.chooser.details
        self.classes, self.buttons = self.details.preview.classes, self.details.status.buttons

    def open(self, source=None):
        self.chooser.show_source(source)
        self.chooser.activateWindow()
        self.session.settle()

    def click(self, widget, *point):
        assert widget.isVisible()
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier, *point)
        self.session.settle()

    def tick(self, row):
        self.click(
            self.classes.viewport(), self.classes.visualItemRect(self.classes.item(row)).center()
        )

    def press(self, *keys):
        for key in keys:
            QTest.keyClick(self.chooser.focusWidget(), key)
            self.session.settle()

    def tab_to(self, widget):
        for _ in range(20):
            if self.chooser.focusWidget() is widget:
                return
            self.press(Key.Key_Tab)
            assert self.chooser.focusWidget().accessibleName()
        pytest.fail(f"Tab never reaches {widget.accessibleName()}")

    def pick_file(self, button, path):
        self.click(button)
        dialog = self.chooser.findChild(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.session.settle()

    @property
    def message(self):
        return self.details.status.message.text() * self.details.status.isVisible()


@pytest.fixture
def desk():
    made = Desk()
    yield made
    made.chooser.reject()
    made.session.close()
    made.deleteLater()


@pytest.fixture
def stall(monkeypatch):
    """Makes every load go on until it is cancelled."""

    def endless(source, options, read, progress):
        while not threading.Event().wait(0.002):
            progress(0.5)

    monkeypatch.setattr(previewer, "load", endless)


def test_it_opens_on_the_data_in_use_without_loading_it(desk, stall):
    desk.open()
    assert desk.chooser.gallery.tiles["blobs"].isChecked()
    assert {"Blobs", "170 MB", "Worked examples", BUILTINS["blobs"].credit} <= {
        *texts(desk.chooser)
    }
    covered = {name for name, tile in desk.chooser.gallery.tiles.items() if tile.cover is not None}
    assert covered == set(filter(is_available, BUILTINS))
    desk.click(desk.chooser.use)
    assert desk.chosen == [desk.session.moment.data]


def test_the_keyboard_alone_picks_and_narrows_a_set(desk):
    desk.open()
    desk.press(Key.Key_Up, Key.Key_Up)
    desk.tab_to(desk.details.options.side)
    desk.press(Key.Key_Down, Key.Key_Tab, Key.Key_5)
    desk.tab_to(desk.details.preview.none)
    desk.press(Key.Key_Space)
    assert "two classes" in desk.message
    assert not desk.chooser.use.isEnabled()
    desk.tab_to(desk.classes)
    desk.press(Key.Key_Space, Key.Key_Down, Key.Key_Down, Key.Key_Space, Key.Key_Return)
    expected = load_dataset("fashion", image_size=8, per_class=5, classes=["T-shirt", "pullover"])
    assert [fingerprint(data) for data in desk.chosen] == [fingerprint(expected)]


def test_a_dropped_folder_shows_what_was_skipped_and_is_released(desk, tmp_path):
    samples.write(tmp_path, samples.pictures("a", "b", "c") | {"a/bad.png": b""})
    desk.open()
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(tmp_path)])
    buttons = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    desk.chooser.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *buttons))
    desk.session.settle()
    assert "a/bad.png: " in desk.details.preview.skipped.toPlainText()
    place = desk.classes.geometry()
    desk.tick(1)
    assert "2 of 3" in texts(desk.chooser)
    assert desk.classes.geometry() == place
    desk.click(desk.chooser.use)
    assert fingerprint(desk.chosen[0]) == fingerprint(load_dataset(tmp_path, classes=["a", "c"]))
    held = weakref.ref(desk.chosen.pop().train.x)
    gc.collect()
    assert held() is None


def test_an_unclear_label_is_asked_for_and_names_stay_text(desk, tmp_path):
    desk.open()
    desk.pick_file(
        desk.chooser.footer.open_file, samples.write(tmp_path, {"t.csv": TWO_LABELS}) / "t.csv"
    )
    assert "colour or kind" in desk.message
    assert not desk.chooser.use.isEnabled()
    desk.press(Key.Key_Down, Key.Key_Down)
    assert {"<b>x</b>", "a & b", "=1+1"} <= {*texts(desk.classes)}
    assert not desk.details.options.side.isVisible()
    desk.click(desk.chooser.use)
    assert desk.chosen[0].options.label == "kind"


def test_cifar_100_offers_its_coarse_classes(desk, tmp_path):
    desk.open(samples.write(tmp_path, samples.cifar("100-bin")))
    assert desk.details.options.column.currentText() == "fine"
    desk.tab_to(desk.details.options.column)
    desk.press(Key.Key_Down)
    desk.click(desk.chooser.use)
    assert desk.chosen[0].class_names == ["insect", "mammal"]


def test_a_bad_file_names_its_cause_and_can_be_tried_again(desk, tmp_path):
    desk.open(samples.write(tmp_path, {"t.csv": ""}) / "t.csv")
    assert desk.message == "t.csv is empty."
    samples.write(tmp_path, {"t.csv": TWO_LABELS.replace("kind", "label")})
    desk.click(desk.buttons["Try again"])
    assert desk.details.options.column.currentText() == "label"


def test_a_thousand_classes_can_be_narrowed_to_two(desk, tmp_path):
    np.savez(tmp_path / "k.npz", X=samples.noise(3000, 8, 8, 3), y=np.arange(3000) % 1000)
    desk.open(tmp_path / "k.npz")
    desk.click(desk.details.preview.none)
    desk.tick(0)
    desk.classes.scrollToBottom()
    desk.tick(999)
    desk.click(desk.chooser.use)
    assert desk.chosen[0].class_names == ["0", "999"]


@pytest.mark.parametrize("how", ["cancel", "close"])
def test_loading_shows_progress_and_stops(desk, stall, qtbot, how):
    desk.chooser.show_source("xor")
    qtbot.waitUntil(lambda: desk.details.status.bar.value() == 50)
    desk.click(desk.buttons["Cancel"]) if how == "cancel" else desk.press(Key.Key_Escape)
    assert (desk.chooser.isVisible(), desk.chosen) == (how == "cancel", [])
    assert not desk.chooser.use.isEnabled()


def test_a_cover_is_made_on_a_full_disk():
    data = load_dataset("fashion", per_class=1)
    with patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        assert len(keep_cover("mnist", data)) == COVER_IMAGES


def test_a_failed_download_is_tried_again(desk, serve):  # noqa: F811
    asked = serve("missing")
    desk.open("cifar10")
    assert (asked, desk.chooser.use.isEnabled()) == ([], False)
    desk.click(desk.buttons["Download"])
    assert "404" in desk.message
    serve("good")
    desk.click(desk.buttons["Try again"])
    assert desk.chooser.gallery.tiles["cifar10"].cover is not None
    desk.press(Key.Key_Return)
    assert desk.chosen[0].builtin == "cifar10"


@pytest.mark.parametrize("cancels", [True, False])
def test_a_download_outlasts_browsing_but_not_cancel(desk, serve, monkeypatch, cancels):  # noqa: F811
    go, answer = threading.Event(), Handler.do_GET
    monkeypatch.setattr(Handler, "do_GET", lambda self: go.wait(5) and answer(self))
    serve("good")
    desk.open("cifar10")
    tiles = desk.chooser.gallery.tiles
    for widget in (desk.buttons["Download"], tiles["xor"], tiles["cifar10"]):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
    assert "Downloading" in desk.message
    if cancels:
        QTest.mouseClick(desk.buttons["Cancel"], Qt.MouseButton.LeftButton)
    go.set()
    desk.session.settle()
    assert is_available("cifar10") == desk.chooser.use.isEnabled() == (not cancels)


def test_with_no_network_a_copy_is_offered_and_checked(desk, serve, tmp_path, monkeypatch):  # noqa: F811
    serve("refused")
    desk.open("cifar10")
    desk.click(desk.buttons["Download"])
    assert "no network" in desk.message
    copy = samples.write(tmp_path, {"c.tar.gz": ARCHIVE}) / "c.tar.gz"
    desk.pick_file(desk.buttons["Open a copy…"], copy)
    assert "not a whole copy" in desk.message
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    small = replace(BUILTINS["cifar10"], outline=Outline(samples.TRAIN.shape, ()), fingerprint=None)
    monkeypatch.setitem(BUILTINS, "cifar10", small)
    desk.pick_file(desk.buttons["Open a copy…"], copy)
    desk.click(desk.chooser.use)
    assert (desk.chosen[0].builtin, is_available("cifar10")) == ("cifar10", True)


@pytest.mark.parametrize(
    ("size", "look"), [((990, 650), Look()), ((1237, 672), Look(THEMES["dark"], 1.25))]
)
def test_no_text_is_clipped(desk, size, look):
    apply_look(desk, look)
    for name in ("fashion", "cifar10", "two-modes", "worked-svm", "worked-pixels"):
        desk.open(name)
        desk.chooser.resize(*size)
        desk.session.settle()
        assert desk.chooser.minimumSizeHint().boundedTo(desk.chooser.size()) == (
            desk.chooser.minimumSizeHint()
        )
        assert text_faults(desk.chooser, look.text_px("small")) == []


def test_the_window_trains_on_the_choice_and_reopens_on_it(qtbot, tmp_path):
    window = open_window("blobs")
    qtbot.addWidget(window)
    np.savez(tmp_path / "k.npz", X=samples.noise(60, 8, 8, 3), y=samples.labels(60))
    window.files.choose_data(tmp_path / "k.npz")
    chooser = window.files.chooser
    window.session.settle()
    QTest.keyClicks(chooser.details.options.count, "4")
    window.session.settle()
    QTest.mouseClick(chooser.use, Qt.MouseButton.LeftButton)
    window.session.settle()
    assert len(window.session.moment.data.train) == 12
    window.files.choose_data()
    window.session.settle()
    assert (chooser.details.title.text(), chooser.details.options.count.text()) == ("k.npz", "4")
    chooser.reject()
    window.close()


def test_left_out_columns_and_rows_are_counted_apart(desk, tmp_path):
    rows = [f"{n}.5,{n * n}.25,note {n * 7},{'ab'[n % 2]}" for n in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["x,z,remark,label", *rows, "1,1.5,p,", "2,2.5,q,"]))
    desk.open(tmp_path / "t.csv")
    assert desk.details.preview.skipped_title.text() == "Left out: 2 rows"
    assert desk.details.summary.text() == "Label: label. Left out remark and 2 rows."


def test_a_folder_of_several_files_offers_a_choice_among_them(desk, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(TWO_LABELS)
    desk.open(tmp_path)
    assert desk.details.status.offered == ["Choose a file…"]
    desk.click(desk.buttons["Choose a file…"])
    picker = desk.chooser.findChild(QFileDialog)
    assert picker.directory().entryList(["*.csv"]) == ["a.csv", "b.csv"]
    picker.findChild(QLineEdit).setText("b.csv")
    picker.accept()
    desk.session.settle()
    assert desk.details.title.text() == "b.csv"


def choose_role(desk, row, title):
    roles = desk.details.roles
    desk.click(roles.viewport(), roles.visualItemRect(roles.item(row, 1)).center())
    action = next(action for action in roles.menu.actions() if action.text() == title)
    desk.click(roles.menu, roles.menu.actionGeometry(action).center())


def test_each_columns_role_can_be_changed(desk, tmp_path):
    path = samples.write(tmp_path, {"t.csv": TWO_LABELS}) / "t.csv"
    desk.open(path)
    desk.chooser.resize(950, 650)
    choose_role(desk, 1, "Label")
    assert desk.details.summary.text() == "Label: kind. One-hot encoded colour."
    choose_role(desk, 2, "Left out")
    choose_role(desk, 0, "Feature")
    assert "has no numbers" in desk.message
    assert not desk.chooser.use.isEnabled()
    choose_role(desk, 0, "Label")
    shown = [desk.details.roles.item(row, 1).text() for row in range(5)]
    assert shown == ["Label", "Category", "Left out", "Feature", "Feature"]
    assert text_faults(desk.details.options, Look().text_px("small")) == []
    desk.click(desk.chooser.use)
    expected = load_dataset(path, label="colour", roles={"a": "left-out"})
    assert (fingerprint(desk.chosen[0]), desk.chosen[0].options) == (
        fingerprint(expected),
        expected.options,
    )


def test_shares_counts_and_the_class_level_can_be_set(desk, tmp_path):
    desk.open(samples.write(tmp_path, samples.pictures("a/x", "a/y", "b/z", each=10)))
    options = desk.details.options
    assert "hold subfolders" in desk.details.summary.text()
    desk.tab_to(options.level)
    desk.press(Key.Key_Down)
    for field, typed in ((options.val, "6"), (options.test, "ten")):
        QTest.keyClicks(field, typed)
        desk.session.settle()
    assert "Test size: give a share" in desk.message
    assert not desk.chooser.use.isEnabled()
    options.test.selectAll()
    QTest.keyClicks(options.test, "10%")
    desk.session.settle()
    desk.click(desk.chooser.use)
    data = desk.chosen[0]
    assert (data.class_names, len(data.val), len(data.test)) == (["x", "y", "z"], 6, 3)


def choose(desk, dropdown, title):
    """Through the dropdown's own list, as a click would."""
    desk.click(dropdown)
    view = dropdown.view()
    view.setCurrentIndex(view.model().index(dropdown.findText(title), 0))
    QTest.keyClick(view, Key.Key_Return)
    desk.session.settle()


def raw_row(desk, row):
    rows = desk.details.text_options.rows
    return [rows.item(row, column).text() for column in range(rows.columnCount())]


def test_the_raw_rows_follow_the_text_options_after_a_failed_guess(desk, tmp_path):
    rows = [[f"{n + 1},{n + 100}", ["แมว", "หมา"][n % 2]] for n in range(20)]
    content = samples.text([["Pets"], ["mass", "label"], *rows], ";").encode("cp874")
    desk.open(samples.write(tmp_path, {"t.csv": content}) / "t.csv")
    dropdowns = desk.details.text_options.dropdowns
    assert "decimals or thousands" in desk.message
    assert dropdowns["delimiter"].currentText() == "Guessed: semicolon"
    assert dropdowns["header_row"].currentText() == "Guessed: row 2"
    choose(desk, dropdowns["encoding"], "cp874 (Thai)")
    assert raw_row(desk, 2) == ["3", "1,100", "แมว"]
    choose(desk, dropdowns["delimiter"], "comma")
    assert raw_row(desk, 2) == ["3", "1", "100;แมว"]
    choose(desk, dropdowns["delimiter"], "semicolon")
    choose(desk, dropdowns["decimal"], "comma, 1,5")
    desk.click(desk.chooser.use)
    data = desk.chosen[0]
    assert (set(data.class_names), data.train.x.max() < 21) == ({"แมว", "หมา"}, True)


def test_rows_are_folded_into_pictures_as_chosen(desk, tmp_path):
    x = samples.noise(30, 6, 10)
    np.savez(tmp_path / "a.npz", X=x.swapaxes(1, 2).reshape(30, -1), y=samples.labels(30))
    desk.open(tmp_path / "a.npz")
    options = desk.details.options
    assert options.shape.currentText() == "Guessed: not pictures"
    assert desk.details.text_options.isHidden()
    choose(desk, options.shape, "6 × 10")
    choose(desk, options.order, "by columns")
    desk.click(desk.chooser.use)
    data = desk.chosen[0]
    assert samples.pairs(data.train, data.val) == samples.expected(x, samples.labels(30))


def test_a_cropped_picture_can_be_fitted_whole(desk, tmp_path):
    files = {f"{n % 2}/{n}.png": samples.picture(samples.noise(20, 80, seed=n)) for n in range(8)}
    desk.open(samples.write(tmp_path, files))
    assert "Cropped away 75%" in desk.details.summary.text()
    choose(desk, desk.details.options.fit, "Whole picture")
    desk.click(desk.chooser.use)
    assert fingerprint(desk.chosen[0]) == fingerprint(load_dataset(tmp_path, whole_picture=True))


@pytest.mark.parametrize("name", ["t.csv", "no suffix"])
def test_the_open_command_takes_a_table_to_the_chooser(qtbot, tmp_path, name):
    window = open_window("blobs")
    qtbot.addWidget(window)
    window.files.open()
    dialog = window.findChild(QFileDialog)
    path = samples.write(tmp_path, {name: TWO_LABELS}) / name
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    window.session.settle()
    chooser = window.files.chooser
    assert (chooser.isVisible(), chooser.details.title.text()) == (True, name)
    chooser.reject()
    window.close()


def test_an_unclear_sheet_is_asked_for(desk, tmp_path):
    desk.open(workbook(tmp_path / "a.xlsx", a=[HEADER, *ROWS[:18]], b=[HEADER, *ROWS[18:]]))
    assert "Which sheet" in desk.message
    desk.press(Key.Key_Down, Key.Key_Down)
    desk.click(desk.chooser.use)
    assert samples.count(desk.chosen[0]) == 12
