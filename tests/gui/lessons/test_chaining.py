"""Building a lecture in the editor from built-in scenes, other lessons and a PDF's pages."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.lessons.reading import open_lesson
from tests.gui.documents.test_work import answer, drop
from tests.gui.lessons.test_editor import LEFT, choose, press, titles
from tests.gui.lessons.test_include import slide, write
from tests.gui.lessons.test_pdf_pages import colour_on_show, locked
from tests.gui.pdfs import COLOURS, write_pdf
from tests.gui.support import hit

NO_KEY = Qt.KeyboardModifier.NoModifier


@pytest.fixture
def window(window_on, tmp_path):
    window = window_on("worked-svm", remembers=True)
    window.player.animates = False
    window.player.open(write(tmp_path / "week.toml", *map(slide, "AB")))
    window.session.settle()
    hit(window, "Ctrl+L")
    return window


def finish(window, picker, *cards):
    for number in cards:
        QTest.mouseClick(picker.cards[number], LEFT)
    QTest.mouseClick(picker.add, LEFT)
    window.activateWindow()
    window.session.settle()


def place_of(window, words):
    outline = window.editor.outline
    (item,) = outline.findItems(words, Qt.MatchFlag.MatchEndsWith | Qt.MatchFlag.MatchCaseSensitive)
    outline.scrollToItem(item)
    return outline.visualItemRect(item)


def select(window, words, modifier=NO_KEY):
    point = place_of(window, words).center()
    QTest.mouseClick(window.editor.outline.viewport(), LEFT, modifier, point)
    window.session.settle()


def test_the_pages_of_a_dropped_pdf_are_chosen_undone_and_backed_up(window, qtbot, tmp_path):
    drop(window, write_pdf(tmp_path / "old.pdf"))
    picker = QApplication.activeModalWidget()
    qtbot.waitUntil(lambda: all(card.picture for card in picker.cards))
    assert [card.picture.pixelColor(99, 99).name() for card in picker.cards] == COLOURS
    finish(window, picker, 0)
    assert titles(window) == ["A", "Topic 2", "Topic 3", "B"]
    assert colour_on_show(window) == COLOURS[1]
    press(window, "undo")
    assert titles(window) == ["A", "B"]
    hit(window, "Ctrl+Shift+Z")
    (tmp_path / "old.pdf").unlink()
    window.close()
    (backup,) = [open_lesson(str(e.path)) for e in unsaved_work() if e.path.suffix == ".lesson"]
    assert backup.files.page(backup.lesson.scene[2].options["page"]["file"]).heading() == "Topic 3"


def test_ticks_are_kept_across_built_in_lessons_and_files(window, qtbot, tmp_path):
    choose(window, window.editor.buttons["add"].menu(), "Built-in scenes…")
    picker = QApplication.activeModalWidget()
    assert not picker.add.isEnabled()
    QTest.mouseClick(picker.cards[1], LEFT)
    qtbot.waitUntil(lambda: picker.cards[0].picture is not None, timeout=30_000)
    assert not picker.cards[0].picture.allGray()
    bad = write_pdf(tmp_path / "bad.pdf")
    bad.write_bytes(locked(bad.read_bytes()))
    picker.file_wanted.emit()
    answer(window, qtbot, bad)
    assert "bad.pdf is locked" in picker.problem.text()
    picker.file_wanted.emit()
    answer(window, qtbot, write(tmp_path / "old.toml", slide("C"), slide("D", "skip = true")))
    assert picker.add.text() == "Add 2 scenes"
    finish(window, picker)
    assert titles(window) == ["A", open_lesson("pixels").lesson.scene[1].title, "C", "B"]


def test_a_section_is_selected_moved_skipped_and_saved_as_one(window, qtbot, tmp_path):
    drop(window, write_pdf(tmp_path / "old.pdf", count=2))
    finish(window, QApplication.activeModalWidget())
    select(window, "old")
    press(window, "down")
    assert titles(window) == ["A", "B", "Topic 1", "Topic 2"]
    press(window, "up", "up")
    assert titles(window) == ["Topic 1", "Topic 2", "A", "B"]
    select(window, "Topic 2")
    select(window, " A", Qt.KeyboardModifier.ShiftModifier)
    press(window, "skip")
    hit(window, "Ctrl+S")
    answer(window, qtbot, path := tmp_path / "week.lesson")
    assert open_lesson(str(path)).lesson.played == [0, 3]
    press(window, "skip")
    assert window.player.lesson.played == [0, 1, 2, 3]
    press(window, "delete")
    assert titles(window) == ["Topic 1", "B"]


def test_a_scene_is_dragged_to_another_place(window):
    point = QPointF(place_of(window, " B").bottomLeft()) + QPointF(5, -2)
    content = QMimeData()
    event = QDropEvent(point, Qt.DropAction.MoveAction, content, LEFT, NO_KEY)
    window.editor.outline.dropEvent(event)
    assert (titles(window), window.player.scene.title) == (["B", "A"], "A")


def test_the_last_scene_that_is_played_cannot_be_skipped(window):
    press(window, "skip")
    select(window, " B")
    press(window, "skip")
    assert "not skipped" in window.notices[-1].text
    assert window.player.lesson.played == [1]


def test_a_presentation_does_not_start_on_a_skipped_scene(window):
    press(window, "skip")
    hit(window, "F5")
    assert window.player.scene.title == "B"


def test_a_pdf_that_is_dropped_outside_the_editor_is_played(window, tmp_path):
    hit(window, "Ctrl+L")
    drop(window, write_pdf(tmp_path / "old.pdf"))
    assert (window.player.place, colour_on_show(window)) == ("old · 1 of 3", COLOURS[0])
    hit(window, "Ctrl+L")
    assert (window.author.is_on_show, colour_on_show(window)) == (True, COLOURS[0])


def test_a_scene_that_cannot_be_staged_is_not_pictured_as_the_one_before(
    window_on, qtbot, tmp_path
):
    scene = "[[scene]]\ntitle = 'B'\ndata = 'worked-svm'\npanels = ['scores']\n"
    path = tmp_path / "broken.toml"
    path.write_text(f"title = 'A'\n{scene}{scene}edit = [[99, 0, 1.0]]\n{scene}")
    pictures = {}
    window = window_on("worked-svm")
    window.scene_pictures.request(open_lesson(str(path)), [0, 1, 2], pictures.__setitem__)
    qtbot.waitUntil(lambda: len(pictures) == 3, timeout=30_000)
    assert [picture.isNull() for picture in pictures.values()] == [False, True, False]
