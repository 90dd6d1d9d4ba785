"""Whatever a user has trained or edited stays reachable until they throw it away."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from linearlens.engine import Run, what_if
from linearlens.engine.data.drawing import blank_drawing, painted
from linearlens.engine.data.editing import move_example
from linearlens.gui.documents.backups import Backup, all_backups, backup_folder, unsaved_work
from linearlens.gui.window.experiments import ask_what_if
from tests.gui.hands import submenu_of
from tests.gui.panels.gestures import LEFT, click
from tests.gui.support import dataset, hit
from tests.gui.window import test_races

lesson, window = test_races.lesson, test_races.window


def backed_up():
    return sorted(Run.open(each.path).length for each in unsaved_work())


def choose(window, *words):
    """Follow the menus, by how each entry begins."""
    menu = window.menuBar()
    for word in words:
        action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(word))
        if menu := submenu_of(action):
            menu.aboutToShow.emit()
    action.trigger()
    window.session.settle()


def restore(window):
    window.audience.notices.action.click()
    window.session.settle()


def step(window, count):
    window.session.step(count)
    window.session.settle()


def drag_a_point(window):
    window.session.edit_data(move_example(window.session.moment.data, 0, [1.0, 1.0]))
    window.session.settle()


def test_branches_from_before_a_dragged_point_are_in_the_menu_after_a_relaunch(window, window_on):
    hit(window, "R", "Right", "Right", "Right")
    drag_a_point(window)
    window.close()
    later = window_on(remembers=True)
    restore(later)
    assert later.session.moment.data.train.x[0].tolist() == [1, 1]
    choose(later, "Run", "Branches", "Before and after", "Data 1")
    assert [branch.length for branch in later.session.moment.branches] == [2, 3]


def test_zeroed_weights_are_in_the_menu_after_a_relaunch(window, window_on):
    trained = window.session.moment.params
    ask_what_if(window.session, what_if.zero_weights)
    window.session.settle()
    window.close()
    later = window_on(remembers=True)
    restore(later)
    assert not later.session.moment.params.any()
    choose(later, "Run", "Branches", "Weights from before", "Step 2, as trained")
    assert (later.session.moment.params == trained).all()


def test_a_drawing_of_one_stroke_is_backed_up(window_on, qtbot):
    window = window_on("blobs", remembers=True)
    window.documents.saver.autosave_ms = 1
    window.documents.use_data(painted(blank_drawing(2), np.eye(2), 0))
    qtbot.waitUntil(lambda: len(all_backups()) == 1)
    assert Run.open(all_backups()[0].path).data.name == "Drawing"


def test_other_features_say_where_edited_weights_went(window_on):
    window = window_on("blobs")
    window.session.restart_from(window.session.moment.params + 1)
    window.session.change(features="quadratic")
    window.session.settle()
    assert "kept in the Branches menu" in window.notices[-1].text


def test_a_second_window_neither_offers_nor_shares_a_live_backup(window, window_on, qtbot):
    window.documents._autosave.start(1)
    qtbot.waitUntil(lambda: len(all_backups()) == 1)
    second = window_on(remembers=True)
    assert (second.audience.notices.isHidden(), unsaved_work()) == (True, [])
    second.documents.open(all_backups()[0].path)
    second.session.settle()
    step(second, 10)
    step(window, 3)
    window.close()
    second.close()
    assert backed_up() == [5, 12]


def test_a_backup_restored_in_one_window_is_not_offered_in_another(window, window_on):
    window.close()
    first = window_on(remembers=True)
    restore(first)
    assert unsaved_work() == []
    hit(first, "W", "W")
    assert backed_up() == [2]


def test_the_backup_of_a_killed_window_is_offered():
    killed = (
        "import os; from linearlens.gui.documents.backups import Backup\n"
        "backup = Backup.named('Blobs'); backup.claim(); backup.path.touch(); os._exit(1)"
    )
    backup_folder().mkdir()
    subprocess.run([sys.executable, "-c", killed], check=False)
    assert len(list(backup_folder().glob("*.lock"))) == 1
    assert [each.name for each in unsaved_work()] == ["Blobs"]


def test_the_last_chance_saves_each_run_that_is_in_danger(window, tmp_path):
    backup_folder().write_text("A file, where a folder is needed.")
    hit(window, "W")
    window.documents.use_data(dataset("xor"))
    step(window, 7)
    asked = []

    def save():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox):
            asked.append(dialog.text())
            dialog.button(QMessageBox.StandardButton.Save).click()
        elif isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / f"{len(asked)}"))
            dialog.accept()

    timer = QTimer(interval=10, timeout=save)
    timer.start()
    window.close()
    timer.stop()
    runs = [Run.open(path) for path in sorted(tmp_path.glob("*.lens"))]
    assert [(run.data.builtin, run.length) for run in runs] == [("blobs", 2), ("xor", 7)]
    assert dataset("blobs").name in asked[0]


def test_a_backup_that_failed_is_written_once_backups_work_again(window):
    backup_folder().write_text("A file, where a folder is needed.")
    hit(window, "W", "W")
    backup_folder().unlink()
    hit(window, "Right", "W")
    assert backed_up() == [2]


def test_save_spares_a_file_that_another_window_has_saved(window, window_on, tmp_path):
    window.documents.save(path := tmp_path / "shared.lens")
    window.session.settle()
    second = window_on(remembers=True)
    second.documents.open(path)
    second.session.settle()
    for each, count in ((second, 10), (window, 1)):
        step(each, count)
        choose(each, "File", "Save")
    assert Run.open(path).length == 12
    assert "changed by another window" in window.notices[-1].text
    window.audience.notices.action.click()
    dialog = QApplication.activeModalWidget()
    dialog.fileSelected.emit(str(tmp_path / "mine.lens"))
    dialog.reject()
    window.session.settle()
    assert (Run.open(tmp_path / "mine.lens").length, window.documents.is_modified) == (3, False)


@pytest.mark.parametrize("keys", [[], ["W"], ["W", "W"]])
def test_a_saved_run_whose_file_was_replaced_is_backed_up(window, tmp_path, keys):
    window.documents.save(tmp_path / "mine.lens")
    window.session.settle()
    hit(window, *keys[:1])
    Run(dataset("xor")).save(tmp_path / "mine.lens")
    hit(window, *keys[1:])
    window.close()
    assert backed_up() == [2]


def test_two_quick_saves_are_no_conflict(window, tmp_path):
    window.documents.save(tmp_path / "mine.lens")
    window.session.settle()
    for _ in range(2):
        window.session.do(lambda run, progress: run.step())
        window.files.save()
    window.close()
    assert (Run.open(tmp_path / "mine.lens").length, all_backups()) == (4, [])


WAYS_OUT = ["PgUp", "PgDown", "Shift+R", "Shift+L", "W", "Ctrl+Backspace", "quit"]


@pytest.mark.parametrize("way_out", WAYS_OUT)
@pytest.mark.parametrize("work", ["watch", "train", "edit"])
def test_a_scene_is_kept_only_if_the_student_worked_in_it(window, lesson, work, way_out):
    window.player.open(lesson)
    hit(window, "PgDown", "Left", "Right")
    if work == "train":
        hit(window, "Right")
    elif work == "edit":
        drag_a_point(window)
    if way_out != "quit":
        hit(window, way_out)
    window.close()
    assert backed_up() == {"watch": [2], "train": [2, 6], "edit": [0, 2]}[work]
    assert any(each.name == "Two scenes, scene 1" for each in unsaved_work()) == (work != "watch")


def test_a_students_edit_is_kept_after_a_reveal_has_built_on_it(window, lesson):
    window.player.open(lesson)
    window.session.settle()
    window.session.edit(window.session.moment.params + 1)
    hit(window, "PgDown", "PgDown")
    assert backed_up() == [5]


@pytest.mark.parametrize(
    ("key", "edits"), [("margin", False), ("momentum", False), ("margin", True)]
)
def test_a_lesson_that_is_only_watched_leaves_nothing(window_on, qtbot, key, edits):
    window = window_on("blobs", remembers=True)
    window.player.open(key)
    while not window.player.at_end:
        qtbot.waitUntil(lambda: window.session.caught_up, timeout=60_000)
        if window.session.playing:
            qtbot.waitUntil(lambda: window.session.moment.iteration > 0, timeout=60_000)
        assert window.documents.back_up_now() == []
        assert all_backups() == []
        window.player.next()
    qtbot.waitUntil(lambda: window.session.caught_up, timeout=60_000)
    if edits:
        window.session.edit(window.session.moment.params + 1)
        window.session.drain()
    window.close()
    assert bool(all_backups()) == edits


def test_no_unsaved_run_goes_until_the_user_discards_it(window, qtbot):
    backup_folder().mkdir()
    for _ in range(60):
        Run(dataset("xor")).save(Backup.named("Old").path)
    hit(window, "W", "W")
    choose(window, "File", "Unsaved work", "Show all 61")
    dialog = QApplication.activeModalWidget()
    for row in range(1, 61):
        dialog.runs.topLevelItem(row).setSelected(True)
    dialog.runs.topLevelItem(0).setSelected(False)
    for word, left in (("Cancel", 61), ("Discard", 1)):
        qtbot.mouseClick(dialog.discard, LEFT)
        box = QApplication.activeModalWidget()
        assert "60 runs" in box.text()
        qtbot.mouseClick(next(each for each in box.buttons() if word in each.text()), LEFT)
        assert len(all_backups()) == dialog.runs.topLevelItemCount() == left
    qtbot.mouseClick(dialog.restore, LEFT)
    window.session.settle()
    assert (window.session.moment.data.builtin, window.session.moment.iteration) == ("blobs", 2)


@pytest.mark.parametrize(
    ("key", "options"), [("sweep", {"values": (0.1, 1.0), "epochs": 1}), ("search", {"tries": 20})]
)
def test_every_sweep_and_search_comes_back_with_the_run(window_on, key, options):
    window = window_on("blobs", remembers=True)
    window.stage.toggle_enlarged(key)
    panel, results = window.stage.panel(key), []
    panel.set_options(**options)
    for loss in ("svm", "softmax"):
        window.session.change(loss=loss)
        window.session.settle()
        click(panel.job.button)
        results.append(panel.values())
    window.close()
    later = window_on(remembers=True)
    restore(later)
    later.stage.toggle_enlarged(key)
    later.session.settle()
    panel = later.stage.panel(key)
    assert panel.values() == results[1]
    assert panel.job.earlier.isVisible()
    latest, menu = panel.job.result, panel.job.earlier.menu()
    menu.aboutToShow.emit()
    assert "other loss" in menu.actions()[1].text()
    menu.actions()[1].trigger()
    later.session.settle()
    assert panel.job.result is not latest
    later.session.change(loss="svm")
    later.session.settle()
    assert panel.values() == results[0]
