"""Commands given while the worker or the disk is still busy with earlier ones."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtWidgets import QApplication

from linearlens.engine import Run, storage
from linearlens.gui.documents.backups import all_backups
from tests.gui.support import dataset, hit

LESSON = """
title = "Two scenes"
[[scene]]
title = "First"
caption = "First."
data = "xor"
panels = ["curve"]
[[scene.reveal]]
caption = "Second."
steps = 5
seconds = 0
settings = { margin = 3.0 }
options = { curve = { log = true } }
[[scene]]
title = "Last"
caption = "Third."
data = "rings"
panels = ["curve"]
"""


@pytest.fixture
def lesson(tmp_path):
    (tmp_path / "lesson.toml").write_text(LESSON)
    return str(tmp_path / "lesson.toml")


@pytest.fixture
def window(window_on):
    """With two steps of the user's own."""
    window = window_on("blobs", remembers=True)
    hit(window, "Right", "Right")
    return window


@contextmanager
def busy_worker(window):
    free = threading.Event()
    window.session.do(lambda run, progress: free.wait(10) and None)
    try:
        yield
    finally:
        free.set()
    window.session.settle()


def place(window):
    return window.session.moment.data.builtin, window.session.moment.iteration


def test_save_during_a_change_of_data_leaves_the_old_runs_file_alone(window, tmp_path):
    window.documents.save(tmp_path / "mine.lens")
    window.session.settle()
    with busy_worker(window):
        window.documents.use_data(dataset("xor"))
        window.menus.actions["save"].trigger()
    assert Run.open(tmp_path / "mine.lens").data.builtin == "blobs"
    assert QApplication.activeModalWidget().windowTitle() == "Save the run"


def test_a_slow_save_does_not_remove_the_backup_of_later_steps(
    window, qtbot, tmp_path, monkeypatch
):
    free, write = threading.Event(), storage.write
    monkeypatch.setattr(storage, "write", lambda *args: free.wait(10) and write(*args))
    window.documents.save(tmp_path / "mine.lens")
    window.session.step(5)
    window.documents.use_data(dataset("xor"))
    qtbot.waitUntil(lambda: place(window) == ("xor", 0))
    free.set()
    window.session.settle()
    window.close()
    assert [Run.open(each.path).iteration for each in all_backups()] == [7]


def test_going_back_twice_at_once_keeps_both_runs(window):
    window.documents.use_data(dataset("xor"))
    hit(window, "Right")
    with busy_worker(window):
        window.documents.return_to_previous()
        window.documents.return_to_previous()
    assert place(window) == ("blobs", 2)
    hit(window, "Ctrl+Backspace")
    assert place(window) == ("xor", 1)


def test_a_restored_copy_and_its_original_do_not_share_a_backup(window, lesson):
    window.player.open(lesson)
    window.session.settle()
    window.documents.open(all_backups()[0].path)
    window.session.settle()
    hit(window, "Right", "Right", "Right", "Ctrl+Backspace", "Right")
    window.close()
    assert sorted(Run.open(each.path).iteration for each in all_backups()) == [3, 5]


def test_a_reveal_never_acts_on_the_users_run_when_its_scene_was_cancelled(window, lesson):
    with busy_worker(window):
        window.player.open(lesson)
        window.session._link.worker._commands[-1].cancelled = True
        window.player.next()
    assert (place(window), window.session.moment.settings.margin) == (("blobs", 2), 1)
    assert (window.player.lesson, window.stage.panels["curve"].options.log) == (None, None)


def test_a_reveal_never_acts_on_a_run_that_replaced_its_scene(window, lesson):
    window.player.open(lesson)
    window.session.settle()
    with busy_worker(window):
        window.documents.use_data(dataset("rings"))
        window.player.next()
    assert (place(window), window.player.lesson) == (("rings", 0), None)


def test_leaving_a_lesson_that_never_began_stays_on_the_users_run(window, lesson):
    window.documents.use_data(dataset("rings"))
    window.session.settle()
    with busy_worker(window):
        window.player.open(lesson)
        window.session._link.worker._commands[-1].cancelled = True
        window.player.leave()
    assert place(window) == ("rings", 0)


def test_a_lesson_opened_just_after_leaving_one_stays_open(window, lesson):
    window.player.open(lesson)
    with busy_worker(window):
        window.player.leave()
        window.player.open(lesson)
    assert window.player.lesson is not None
    hit(window, "Shift+L")
    assert place(window) == ("blobs", 2)


@pytest.mark.parametrize("then", ["quit", "lesson"])
def test_a_run_taken_from_a_lesson_is_kept_whatever_follows_at_once(window, lesson, then):
    window.player.open(lesson, page=1)
    window.session.settle()
    window.player.explore()
    window.close() if then == "quit" else window.player.open(lesson)
    window.session.settle()
    assert sorted(Run.open(each.path).iteration for each in all_backups()) == [2, 5]


def test_a_reveal_that_was_paged_past_leaves_the_next_scene_as_written(window, lesson):
    window.player.open(lesson)
    with busy_worker(window):
        window.player.next()
        window.player.next()
    assert (place(window), window.stage.panels["curve"].options.log) == (("rings", 0), None)


def test_undoing_an_edit_of_the_data_counts_as_something_new_to_save(window):
    revisions = [window.session.moment.revision]
    window.session.edit_data(dataset("blobs"))
    for key in ("Right", "Ctrl+Z"):
        hit(window, key)
        revisions.append(window.session.moment.revision)
    assert revisions == sorted(set(revisions))


def test_an_export_of_a_panel_that_has_gone_meanwhile_says_so(window_on, tmp_path):
    window = window_on()
    hit(window, "Right")
    window.exports.animation("templates")
    QApplication.activeModalWidget().accept()
    window.documents.use_builtin("worked-svm")
    dialog = QApplication.activeModalWidget()
    dialog.close()
    dialog.fileSelected.emit(str(tmp_path / "steps.gif"))
    window.session.settle()
    assert [notice.text for notice in window.notices] == ["That panel is no longer on show."]
    assert not (tmp_path / "steps.gif").exists()
