"""A lesson can always be saved, and nothing that was typed into it is lost."""

import tempfile

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from linearlens.engine import load_dataset
from linearlens.gui.documents.backups import backup_folder, unsaved_work
from linearlens.gui.lessons import archive
from linearlens.gui.lessons.editor.draft import Draft
from linearlens.gui.lessons.reading import open_lesson
from tests.gui.documents.test_work import answer
from tests.gui.lessons.planted import lesson_in
from tests.gui.lessons.test_editor import choose, editing, from_lessons_menu, press, titles, write
from tests.gui.support import hit

__all__ = ["editing"]


def box(window, section="notes", name="text"):
    return window.editor.sections[section].boxes[name]


def undone(window, read):
    """What `read` gives after each undo, until there is none."""
    seen = []
    while window.author.current.undos:
        hit(window, "Ctrl+Z")
        seen.append(read())
    return seen


def test_a_note_that_is_typed_over_comes_back_however_soon(editing):
    write(editing, "Count the hands", "notes")
    write(editing, "x")
    hit(editing, "Ctrl+Z")
    assert box(editing).value == "Count the hands"
    hit(editing, "Ctrl+Z")
    assert box(editing).value == ""


def test_a_pause_ends_a_step_of_undo(editing, monkeypatch):
    monkeypatch.setattr("linearlens.gui.lessons.editor.draft.STEP_SECONDS", 1e9)
    write(editing, "One", "notes")
    editing.author.typing_wanted.emit()
    QTest.keyClicks(box(editing), " two")
    editing.author.typing_wanted.emit()
    monkeypatch.setattr("linearlens.gui.lessons.editor.draft.STEP_SECONDS", -1)
    QTest.keyClicks(box(editing), " three")
    assert undone(editing, lambda: box(editing).value)[:2] == ["One two", ""]


def test_a_deleted_bullet_comes_back_with_the_others(editing):
    choose(editing, editing.editor.buttons["add"].menu(), "Points")
    write(editing, "Red", "slide.points", "0.text")
    write(editing, "Green", "slide.points", "1.text")
    hit(editing, "Return")
    write(editing, "Blue")
    menus = editing.editor.sections["slide.points"].findChildren(QMenu)
    choose(editing, [each for each in menus if each.actions()][-2], "Delete")
    items = editing.stage.panels["points"].options.items
    assert [item.text for item in items] == ["Red", "Blue"]
    press(editing, "undo")
    items = editing.stage.panels["points"].options.items
    assert [item.text for item in items] == ["Red", "Green", "Blue"]


def test_what_was_undone_can_be_reached_after_another_edit(editing):
    write(editing, "First thoughts", "notes")
    hit(editing, "Ctrl+Z")
    write(editing, "Second", "notes")
    assert undone(editing, lambda: box(editing).value)[:3] == ["", "First thoughts", ""]


def test_a_reason_is_kept_while_its_choice_is_empty(editing):
    write(editing, "Yes", "question", "0.choice")
    write(editing, "It is convex.", "question", "0.reason")
    box(editing, "question", "0.choice").clear()
    press(editing, "copy")
    reason = box(editing, "question", "0.reason")
    assert (reason.value, reason.isVisible()) == ("It is convex.", True)


def test_a_huge_paste_is_refused_and_the_words_stay(editing):
    write(editing, "Mine", "notes")
    QApplication.clipboard().setText("word " * 250_000)
    hit(editing, "Ctrl+A", "Ctrl+V")
    assert box(editing).value == "Mine"
    assert "Nothing was pasted" in editing.editor.sections["notes"].problem.text()


def test_an_edit_that_could_not_be_saved_is_refused_when_it_is_made(editing, monkeypatch, tmp_path):
    monkeypatch.setattr(archive, "MOST_TEXT_BYTES", editing.author.draft.size + 40)
    before = titles(editing)
    press(editing, "copy")
    assert (titles(editing), "could not be saved" in editing.notices[-1].text) == (before, True)
    write(editing, "long " * 10, "notes")
    editing.author.typing_wanted.emit()
    editing.session.settle()
    assert box(editing).value == ""
    editing.author.draft.write(tmp_path / "a.lesson")


def test_data_is_stored_once_and_needs_no_folder(window_on, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "cleaned away"))
    data = load_dataset("fashion").rewritten(name="Mine")
    window = window_on(data)
    hit(window, "Ctrl+L", "Shift+L")
    for _ in range(3):
        window.session.step(1)
        choose(window, window.editor.buttons["add"].menu(), "This view")
    hit(window, "Ctrl+S")
    answer(window, qtbot, path := tmp_path / "a.lesson")
    assert len({scene.run for scene in open_lesson(str(path)).lesson.scene[1:]}) == 3
    assert path.stat().st_size < 1.3 * sum(split.x.nbytes for split in data.splits.values())


def test_a_draft_outlives_the_folder_that_it_was_copied_from(tmp_path):
    (folder := tmp_path / "stick").mkdir()
    draft = Draft(open_lesson(str(lesson_in(folder)[0])))
    folder.rename(tmp_path / "gone")
    draft.write(tmp_path / "a.lesson")
    assert open_lesson(str(tmp_path / "a.lesson")).lesson == draft.lesson


def break_backups():
    backup_folder().parent.mkdir(parents=True, exist_ok=True)
    backup_folder().write_text("A file, where a folder is needed.")


def test_new_lesson_keeps_the_old_one_open_if_it_cannot_be_backed_up(window_on):
    break_backups()
    window = window_on("worked-svm", remembers=True)
    hit(window, "Ctrl+L")
    write(window, "Precious", "notes")
    from_lessons_menu(window, "New lesson")
    assert not any("is kept" in notice.text for notice in window.notices)
    assert any(notice.button == "Save…" for notice in window.notices)
    assert window.author.current.lesson.scene[0].notes == "Precious"
    backup_folder().unlink()


@pytest.mark.parametrize("suffix", [".lesson", ".lens"])
def test_quitting_can_be_cancelled_and_the_window_goes_on(window_on, suffix):
    break_backups()
    window = window_on("blobs", remembers=True)
    if suffix == ".lesson":
        hit(window, "Ctrl+L")
        write(window, "Precious", "notes")
    else:
        hit(window, "Right")

    def cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
            dialog.button(QMessageBox.StandardButton.Cancel).click()

    timer = QTimer(interval=10, timeout=cancel)
    timer.start()
    assert not window.close()
    timer.stop()
    before = window.session.moment.iteration
    window.session.step(2)
    window.session.settle()
    assert (window.isVisible(), window.session.moment.iteration) == (True, before + 2)
    backup_folder().unlink()
    assert window.close()
    assert suffix in [each.path.suffix for each in unsaved_work()]


@pytest.mark.parametrize("keys", [(), ("Ctrl+L", "Ctrl+L")])
def test_a_saved_view_never_rewrites_a_lesson_that_was_only_opened(
    window_on, qtbot, tmp_path, keys
):
    theirs = tmp_path / "theirs.lesson"
    Draft(open_lesson("descent")).write(theirs)
    before = theirs.read_bytes()
    window = window_on("worked-svm")
    window.player.open(str(theirs))
    window.session.settle()
    hit(window, *keys)
    from_lessons_menu(window, "Save this view as a scene…")
    assert QApplication.activeModalWidget().selectedFiles()[0].endswith("theirs, my copy.lesson")
    answer(window, qtbot, tmp_path / "mine.lesson")
    assert theirs.read_bytes() == before
    counts = [
        len(open_lesson(str(path)).lesson.scene) for path in (theirs, tmp_path / "mine.lesson")
    ]
    assert counts[1] == counts[0] + 1
