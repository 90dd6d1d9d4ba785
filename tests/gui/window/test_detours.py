"""Questions from the room, and the key that ends them.

For a wider run of the property: python -m tests.gui.window.test_detours FIRST_SEED COUNT [FOLDER]
"""

import random
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.lessons.library import outlines
from linearlens.gui.lessons.prose import whole_sentences
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.painting.typeset import Words, marked_up
from linearlens.gui.panels.plane.field import Field
from linearlens.gui.panels.shared.slide_pictures import bundled_path
from linearlens.gui.plots.plot import Plot
from tests.gui.audit import texts
from tests.gui.support import hit, open_window

# fmt: off
SEARCHES = [
    "margin 5", "lambda 0.1", "learning rate 3", "loss softmax", "xor dataset", "rings", "zero the",
    "double the", "shuffle the labels", "shuffle the pixels", "confusion", "worst", "landscape",
    "gradient of one image", "draw a decision boundary", "semantic gap", "lecture 2",
]
KEYS = ["Right", "Right Right Left", "E", "R", "P", "I", "I I", "1", "2", "Z", "Shift+W", "W", "X",
        "S", "B", "Home", "D"]
# fmt: on


def search(window, words):
    window.search.open()
    QTest.keyClicks(window.search.field, words)
    QTest.keyClick(window.search.field, Qt.Key.Key_Return)
    window.session.settle()


def press(window, keys):
    hit(window, *keys.split())


def classify(window):
    window.session.attempt(lambda: window.files.classify(bundled_path("cat")))


def race(window):
    window.session.race("learning_rate", [0.001, 0.1])
    window.session.step(4)


def drag_in_a_panel(window, pick):
    panel = window.stage.panels[pick.choice(window.stage.shown)]
    start, end = (
        QPoint(pick.randrange(panel.width()), pick.randrange(panel.height() // 5, panel.height()))
        for _ in range(2)
    )
    target = panel.childAt(start) or panel
    if not target.inherits("QAbstractButton") and not target.inherits("QComboBox"):
        QTest.mousePress(target, Qt.MouseButton.LeftButton, pos=target.mapFrom(panel, start))
        QTest.mouseMove(target, target.mapFrom(panel, end))
        QTest.mouseRelease(target, Qt.MouseButton.LeftButton, pos=target.mapFrom(panel, end))
        for widget in (target, *panel.findChildren(Plot)):
            QApplication.sendEvent(widget, QEvent(QEvent.Type.Leave))


def jump_and_turn(window):
    search(window, "semantic gap")
    press(window, "PgDown PgDown")


def room(window):
    """The projector's picture, as an array."""
    window.session.settle()
    while any(field.next_frame.isActive() for field in window.stage.findChildren(Field)):
        window.session.redraw()
        window.session.settle()
    image = window.audience.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


def presenting(window, lesson, scene=0, presses=0):
    window.player.animates = False
    window.presenter.start(full_screen=False)
    window.player.open(lesson, scene)
    window.session.settle()
    press(window, "PgDown " * presses)
    return window


def detour_and_return(window, seed, lessons):
    """Returns what was done, and the pictures before and after."""
    pick = random.Random(seed)
    lesson = pick.choice(lessons)
    number = pick.randrange(len(outlines()[lesson][2]))
    presenting(window, lesson, number)
    reveals = pick.randint(0, len(window.player.scene.reveal))
    if reveals and pick.random() < 0.3:
        # What is changed before a reveal is carried into it, and must come back too.
        press(window, "Right Right")
    press(window, "PgDown " * reveals)
    before = room(window)
    done = [f"seed {seed}: {lesson}, scene {number + 1}, reveal {reveals}"]
    for _ in range(pick.randint(1, 4)):
        words, keys = pick.choice(SEARCHES), pick.choice(KEYS)
        name, act = pick.choice(
            [(words, partial(search, words=words)), (keys, partial(press, keys=keys))] * 3
            + [(each.__name__, each) for each in (classify, race, jump_and_turn)]
            + [("drag", partial(drag_in_a_panel, pick=pick))] * 2
        )
        done.append(name)
        act(window)
        window.session.settle()
        window.search.dismiss()
    window.menus.actions["end_detour"].trigger()
    return done, before, room(window)


def test_after_any_actions_the_return_key_gives_the_same_picture(window_on):
    window = window_on("worked-svm")
    for seed in range(6):
        done, before, after = detour_and_return(window, seed, ["svm-loss", "limits", "momentum"])
        assert np.array_equal(before, after), done


def test_the_way_back_outlasts_a_jump_and_the_presses_after_it(window_on):
    window = presenting(window_on("worked-svm"), "svm-loss", 0, 2)
    jump_and_turn(window)
    assert window.player.path.stem == "pixels"
    hit(window, "Shift+R")
    assert (window.player.path.stem, window.player.page_number) == ("svm-loss", 2)
    search(window, "semantic gap")
    window.detour.stay()
    hit(window, "Right", "Shift+R")
    assert (window.player.path.stem, window.session.moment.iteration) == ("pixels", 0)


def test_work_done_on_a_detour_is_kept_and_its_message_goes(window_on):
    window = presenting(window_on("worked-svm", remembers=True), "svm-loss")
    search(window, "double the")
    assert "A what-if" in window.audience.caption_bar.text
    hit(window, "Shift+R")
    assert "A what-if" not in window.audience.caption_bar.text
    assert window.audience.notices.notice is None
    assert len(unsaved_work()) == 1


def test_the_next_reveal_does_not_build_on_a_what_if(window_on):
    window = presenting(window_on("worked-svm"), "svm-loss")
    weights = window.session.moment.params.copy()
    search(window, "zero the")
    hit(window, "PgDown")
    assert window.player.page_number == 1
    assert np.array_equal(window.session.moment.params, weights)


def test_a_photograph_ends_with_its_detour_and_with_its_data(window_on):
    window = presenting(window_on("worked-svm"), "templates", 1)
    for leave in (partial(hit, window, "Shift+R"), partial(search, window, "xor dataset")):
        classify(window)
        window.session.settle()
        assert window.stage.shown[0] == "evidence"
        assert "another picture" in window.audience.caption_bar.text
        leave()
        assert window.session.picture is None
    assert not [notice for notice in window.notices if notice.is_problem]


def test_the_return_key_undoes_a_zoom(window_on):
    window = presenting(window_on("worked-svm"), "limits")
    hit(window, "Z")
    plots = window.stage.findChildren(Plot)
    assert any(plot.navigation.is_zoomed for plot in plots)
    hit(window, "Shift+R")
    assert not any(plot.navigation.is_zoomed for plot in plots)


def test_the_return_key_brings_back_the_times_that_were_measured(window_on):
    window = presenting(window_on("worked-svm"), "neighbours", 5)
    before = room(window)
    costs = window.stage.panels["neighbours"].costs.content
    search(window, "xor dataset")
    hit(window, "Shift+R")
    assert np.array_equal(room(window), before)
    assert costs
    assert window.stage.panels["neighbours"].costs.content == costs


def test_the_return_key_finds_its_scene_after_a_visit_to_the_editor(window_on):
    window = window_on("worked-svm")
    window.player.open("svm-loss", 1, 5)
    window.session.settle()
    title = window.player.scene.title
    hit(window, "Ctrl+L", "Ctrl+L", "Shift+R")
    assert not window.author.is_editing
    assert (window.player.scene.title, window.player.page_number) == (title, 5)


def test_a_sentence_with_an_unknown_number_is_left_out():
    pieces = [*marked_up("It is **close**. Leads: "), Words("…"), *marked_up(" behind. Watch…")]
    assert "".join(piece.text for piece in whole_sentences(pieces)) == "It is close. Watch…"


def test_a_caption_has_no_hole_when_the_panel_that_it_quotes_is_out_of_sight(window_on, tmp_path):
    path = tmp_path / "mine.toml"
    scene = "title = 'A'\ndata = 'worked-svm'\npanels = ['scores', 'curve']\n"
    caption = "caption = 'Look. The mean is {scores.mean}.'"
    path.write_text(f"title = 'Mine'\n[[scene]]\n{scene}{caption}", "utf-8")
    window = presenting(window_on("worked-svm"), str(path))
    assert window.audience.caption_bar.text == "Look. The mean is 5.27."
    assert not any("Press Space" in text for text in texts(window.audience))
    hit(window, "2")
    assert window.audience.caption_bar.text == "Look."


def test_the_whiteboard_keeps_its_ink_apart_and_saves_it(window_on, tmp_path):
    window = presenting(window_on("worked-svm"), "svm-loss", 0, 1)
    before = room(window)
    hit(window, "Shift+W")
    assert (window.stage.shown, window.ink.tool) == (["whiteboard"], "pen")
    assert not any(texts(window.audience))
    QTest.mousePress(window.ink.sheet, Qt.MouseButton.LeftButton, pos=QPoint(300, 300))
    QTest.mouseMove(window.ink.sheet, QPoint(400, 350))
    QTest.mouseRelease(window.ink.sheet, Qt.MouseButton.LeftButton, pos=QPoint(400, 350))
    drawn = room(window)
    hit(window, "Shift+R", "C")
    assert np.array_equal(room(window), before)
    hit(window, "Shift+W")
    assert np.array_equal(room(window), drawn)
    hit(window, "Esc", "Esc", "Ctrl+L")
    window.author.current.contents.write(tmp_path / "mine.lesson")
    ((stroke,),) = open_lesson(str(tmp_path / "mine.lesson")).ink.values()
    assert stroke.place == "whiteboard"


@pytest.mark.parametrize("lesson", [None, "limits"])
def test_escape_leaves_a_race_before_it_ends_the_presentation(window_on, lesson):
    window = window_on("blobs")
    presenting(window, lesson) if lesson else window.presenter.start(full_screen=False)
    window.session.settle()
    shown = window.stage.shown
    window.navigator.race()
    window.findChild(QDialog).accept()
    window.activateWindow()
    window.session.settle()
    assert "runs" in window.stage.shown
    hit(window, "Esc")
    assert (window.presenter.active, window.stage.shown) == (True, shown)


if __name__ == "__main__":
    window = open_window("worked-svm")
    failures = 0
    first, count = map(int, sys.argv[1:3])
    for seed in range(first, first + count):
        done, before, after = detour_and_return(window, seed, list(outlines()))
        if not np.array_equal(before, after):
            failures += 1
            print(done, (before != after).any(axis=2).sum(), "pixels differ", flush=True)
            if sys.argv[3:]:
                both = np.vstack([before, after])
                picture = QImage(both.data, *both.shape[1::-1], QImage.Format.Format_RGB32)
                picture.save(str(Path(sys.argv[3], f"{seed}.png")))
    window.close()
    print(f"{failures} of {count} pictures differ")
