"""Naming and finding files, and what is in them when they are opened again."""

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QMenu, QMessageBox, QPushButton

from linearlens.engine import Run, load_dataset
from linearlens.gui.documents.preferences import Bookmark, Preferences
from linearlens.gui.stage.layout import STANDARD
from linearlens.gui.stage.view import open_run
from tests.engine.data.test_packing import copy  # noqa: F401
from tests.engine.tiny import made_up
from tests.gui.documents.test_work import answer, drop
from tests.gui.support import hit


@pytest.mark.parametrize(
    ("action", "typed", "written"),
    [
        ("save", "week 3.1 pets", "week 3.1 pets.lens"),
        ("save", "for Dr.Wong", "for Dr.Wong.lens"),
        ("save", "MINE.LENS", "MINE.LENS"),
        ("picture", "rate 0.1", "rate 0.1.png"),
        ("picture", "rate 0.1.pdf", "rate 0.1.pdf"),
        ("table", "fig. 2", "fig. 2.csv"),
        ("weights", "v1.0", "v1.0.npz"),
    ],
)
def test_a_name_with_a_dot_gets_its_suffix(window_on, qtbot, tmp_path, action, typed, written):
    window = window_on("worked-svm")
    window.menus.actions[action].trigger()
    answer(window, qtbot, tmp_path / typed)
    assert [path.name for path in tmp_path.iterdir()] == [written]


def test_the_added_suffix_is_of_the_chosen_type(window_on, qtbot, tmp_path):
    window = window_on("worked-svm")
    hit(window, "Ctrl+E")
    types = QApplication.activeModalWidget().findChild(QComboBox, "fileTypeCombo")
    qtbot.keyClick(types, Qt.Key.Key_Down)
    answer(window, qtbot, tmp_path / "rate 0.1")
    assert b"<svg" in (tmp_path / "rate 0.1.svg").read_bytes()


@pytest.mark.parametrize("reply", ["Cancel", "Replace"])
def test_an_added_suffix_replaces_no_file_unasked(window_on, qtbot, tmp_path, reply):
    window, path = window_on("worked-svm"), tmp_path / "week 3.1.lens"
    path.write_bytes(b"last year's")
    hit(window, "Ctrl+S")
    answer(window, qtbot, tmp_path / "week 3.1")
    box = QApplication.activeModalWidget()
    assert isinstance(box, QMessageBox)
    qtbot.mouseClick(next(b for b in box.buttons() if reply in b.text()), Qt.MouseButton.LeftButton)
    window.session.settle()
    assert (path.read_bytes() == b"last year's") == (reply == "Cancel")


def test_dialogs_start_at_the_runs_own_file_even_after_a_crash(window_on, qtbot, tmp_path):
    def offered(window, key):
        hit(window, key)
        dialog = QApplication.activeModalWidget()
        place = dialog.directory().path(), dialog.findChild(QLineEdit, "fileNameEdit").text()
        dialog.reject()
        window.activateWindow()
        window.session.settle()
        return place

    window, path = window_on("worked-svm", remembers=True), tmp_path / "mine.lens"
    Run(made_up()).save(path)
    drop(window, path)
    assert offered(window, "Ctrl+Shift+S") == (tmp_path.as_posix(), "mine.lens")
    assert Preferences.load()[0].recent == [path]
    assert offered(window_on("worked-svm", remembers=True), "Ctrl+O") == (tmp_path.as_posix(), "")


def test_recent_files_of_one_name_are_told_apart(window_on, tmp_path):
    window, menu = window_on("worked-svm"), QMenu()
    for name in ("a/run.lens", "b/run.lens", "b/other.lens"):
        window.preferences.note_file(tmp_path / name)
    window.menus.recent(menu)
    assert [action.text() for action in menu.actions()] == [
        "other.lens",
        f"run.lens  ({tmp_path / 'b'})",
        f"run.lens  ({tmp_path / 'a'})",
    ]


def test_a_picture_on_show_does_not_cost_the_user_their_layout(window_on, qtbot, tmp_path):
    window = window_on()
    Image.new("RGB", (40, 40)).save(tmp_path / "photo.png")
    drop(window, tmp_path / "photo.png")
    divider = window.stage.panels["evidence"].parent().handle(1)
    qtbot.mousePress(divider, Qt.MouseButton.LeftButton)
    qtbot.mouseMove(divider, divider.rect().center() - QPoint(0, 30))
    qtbot.mouseRelease(divider, Qt.MouseButton.LeftButton)
    assert window.stage.layout_wanted.shares
    hit(window, "Ctrl+S")
    answer(window, qtbot, tmp_path / "mine.lens")
    assert open_run(tmp_path / "mine.lens")[1].layout == STANDARD
    window.session.show_picture(None)
    window.session.settle()
    assert window.stage.layout_wanted == STANDARD


def test_a_script_that_needs_a_second_file_says_so(window_on, qtbot, tmp_path):
    window = window_on(made_up())
    window.menus.actions["script"].trigger()
    answer(window, qtbot, tmp_path / "again.py")
    assert "It reads again.lens" in window.notices[-1].text


def test_the_animation_dialog_has_room_for_its_title_and_plain_buttons(window_on):
    window = window_on("worked-svm")
    hit(window, "Right")
    window.menus.actions["animation"].trigger()
    dialog = QApplication.activeModalWidget()
    assert dialog.width() > 2 * dialog.fontMetrics().horizontalAdvance(dialog.windowTitle())
    assert all(button.icon().isNull() for button in dialog.findChildren(QPushButton))


def test_a_student_can_give_a_missing_dataset_as_any_folder(
    window_on,
    qtbot,
    tmp_path_factory,
    monkeypatch,
    copy,  # noqa: F811
):
    run, path = Run(load_dataset(copy)), tmp_path_factory.mktemp("handout") / "week 3.lens"
    run.step(3)
    run.save(path)
    monkeypatch.setenv("LINEARLENS_CACHE", str(tmp_path_factory.mktemp("student")))
    window = window_on("worked-svm")
    drop(window, path)
    assert "not on this computer" in window.notices[-1].text
    qtbot.mouseClick(window.audience.notices.action, Qt.MouseButton.LeftButton)
    chooser = window.files.chooser
    folder = next(b for b in chooser.findChildren(QPushButton) if b.text() == "Open a folder…")
    qtbot.mouseClick(folder, Qt.MouseButton.LeftButton)
    answer(window, qtbot, copy)
    qtbot.mouseClick(chooser.use, Qt.MouseButton.LeftButton)
    window.session.settle()
    assert (window.windowTitle(), window.session.moment.iteration) == ("week 3.lens", 3)


def test_a_name_that_is_not_unicode_does_not_stop_the_preferences_being_saved(tmp_path):
    preferences = Preferences(zoom=1.5)
    preferences.note_file(tmp_path / "caf\udce9.lens")
    preferences.note_bookmark(Bookmark(source=str(tmp_path / "caf\udce9.toml"), title="A"))
    preferences.save()
    assert Preferences.load() == (Preferences(zoom=1.5), None)
