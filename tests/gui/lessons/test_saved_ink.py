"""Ink stays with its scene or its run, in the window, in files and in backups."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from linearlens.gui.cli.main import main
from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.plots.ink import InkLayer
from tests.gui.documents.test_work import answer
from tests.gui.lessons.test_editor import from_lessons_menu, pick_row, press
from tests.gui.support import hit
from tests.gui.window.test_ink import drag


def scribble(window):
    window.stage.setFocus()
    hit(window, "D")
    drag(window, window.stage, QPoint(40, 90), QPoint(140, 120))
    hit(window, "D")
    return window.ink.strokes


def painted(window):
    return tuple(stroke for layer in window.findChildren(InkLayer) for stroke, *_ in layer.placed())


@pytest.fixture
def inked(window_on):
    """A window on a built-in lesson, with one stroke on its first scene."""
    window = window_on("worked-svm", remembers=True)
    window.player.animates = False
    window.player.open("descent")
    window.session.settle()
    assert len(scribble(window)) == 1
    return window


def test_ink_survives_the_editor_and_follows_its_scene(inked, qtbot, tmp_path):
    strokes = inked.ink.strokes
    hit(inked, "Ctrl+L", "Ctrl+S")
    answer(inked, qtbot, path := tmp_path / "a.lesson")
    assert (painted(inked), inked.author.draft.is_modified) == (strokes, False)
    press(inked, "down")
    assert inked.ink.strokes == strokes
    pick_row(inked, 0)
    assert inked.ink.strokes == ()
    press(inked, "undo", "copy")
    assert len(scribble(inked)) == 2
    press(inked, "delete")
    assert inked.ink.strokes == ()
    press(inked, "undo")
    hit(inked, "Ctrl+S")
    inked.close()
    assert [each for each in unsaved_work() if each.path.suffix == ".lesson"] == []
    saved = open_lesson(str(path))
    scenes = saved.lesson.scene[saved.lesson.number_of(open_lesson("descent").lesson.scene[0]) :]
    assert [len(saved.ink.get(scene.id, ())) for scene in scenes[:3]] == [1, 2, 0]


def test_ink_on_a_built_in_lesson_outlasts_leaving_it_and_quitting(inked, window_on):
    strokes = inked.ink.strokes
    hit(inked, "Shift+L")
    assert painted(inked) == ()
    inked.player.open("descent")
    inked.session.settle()
    assert painted(inked) == strokes
    inked.close()
    window = window_on("worked-svm", remembers=True)
    window.audience.notices.act()
    window.session.settle()
    assert window.ink.strokes == strokes


def test_cleared_ink_leaves_no_unsaved_work(inked):
    inked.author.back_up_now()
    hit(inked, "C")
    inked.close()
    assert unsaved_work() == []


def test_ink_is_saved_with_a_run_and_backed_up_though_nothing_was_trained(window_on, tmp_path):
    window = window_on("blobs", remembers=True)
    first = scribble(window)
    window.documents.save(path := tmp_path / "a.lens")
    window.session.settle()
    window.documents.use_builtin("xor")
    window.session.settle()
    assert painted(window) == ()
    second = scribble(window)
    window.close()
    window = window_on("worked-svm", remembers=True)
    for source, strokes in ((unsaved_work()[0].path, second), (path, first)):
        window.documents.open(source)
        window.session.settle()
        assert painted(window) == strokes


def test_ink_goes_into_a_handout_or_a_deck_only_when_asked(window_on, qtbot, tmp_path):
    window = window_on("worked-svm")
    hit(window, "Ctrl+L")
    scribble(window)
    path = tmp_path / "a.lesson"
    for is_wanted, target in ((False, tmp_path / "plain.lesson"), (True, path)):
        from_lessons_menu(window, "Export a handout…")
        QApplication.activeModalWidget().findChild(QCheckBox).setChecked(is_wanted)
        QApplication.activeModalWidget().accept()
        answer(window, qtbot, target)
        assert bool(open_lesson(str(target)).ink) == is_wanted

    out = tmp_path / "a.pdf"
    sizes = []
    for name, *flags in (["plain.lesson"], ["a.lesson"], ["a.lesson", "--ink"]):
        command = ["render", "--lesson", str(tmp_path / name), "--deck", "--size", "960x560"]
        assert main([*command, *flags, "--out", str(out)]) == 0
        sizes.append(out.stat().st_size)
    assert sizes[0] == sizes[1] < sizes[2]


def test_the_deck_dialog_offers_ink(window_on, qtbot, tmp_path):
    window = window_on("worked-svm")
    hit(window, "Ctrl+L")
    scribble(window)
    sizes = []
    for index in (0, 1):
        from_lessons_menu(window, "Export as a PDF deck…")
        dialog = QApplication.activeModalWidget()
        (ink,) = (
            each for each in dialog.children() if getattr(each, "accessibleName", str)() == "Ink"
        )
        ink.setCurrentIndex(index)
        dialog.accept()
        answer(window, qtbot, tmp_path / f"{index}.pdf")
        sizes.append((tmp_path / f"{index}.pdf").stat().st_size)
    assert sizes[1] > sizes[0] + 50


@pytest.mark.parametrize("tool", ["D", "Shift+W"])
@pytest.mark.parametrize("key", ["PgDown", "Shift+R", "Shift+L"])
def test_a_stroke_in_progress_joins_the_ink_of_the_scene_that_is_left(inked, tool, key):
    inked.player.go_to(0, len(inked.player.scene.reveal))
    inked.session.settle()
    (first,) = inked.ink.strokes
    hit(inked, tool)
    QTest.mousePress(inked.ink.sheet, Qt.MouseButton.LeftButton, pos=QPoint(300, 300))
    QTest.mouseMove(inked.ink.sheet, QPoint(340, 320))
    hit(inked, key)
    QTest.mouseRelease(inked.ink.sheet, Qt.MouseButton.LeftButton)
    assert len(inked.ink.strokes) == (2 if key == "Shift+R" else 0)
    inked.player.open("descent")
    inked.session.settle()
    assert (inked.ink.strokes[0], len(inked.ink.strokes)) == (first, 2)
