"""The laptop's screen, while the panels are on another display."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from linearlens.gui.panels.runs.dialogs import ask_name
from linearlens.gui.window.actions import ACTIONS
from linearlens.gui.window.lecture_clock import pace
from tests.gui.support import hit

LEFT = Qt.MouseButton.LeftButton
LESSON = """title = 'Mine'

[[scene]]
title = 'One'
data = 'blobs'
panels = ['plane', 'curve']
notes = 'Ask for hands.'
caption = 'Will it fall?'
choices = ['No', 'Yes']
answer = 2

[[scene]]
title = 'Two'
data = 'worked-svm'
panels = ['scores']

[[scene]]
title = 'Three'
data = 'xor'
panels = ['plane']
"""


@pytest.fixture
def window(window_on, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8")
    window = window_on("worked-svm")
    window.player.animates = False
    window.player.open(str(tmp_path / "mine.toml"))
    window.presenter.start(on=window.screen())
    window.activateWindow()
    window.session.settle()
    return window


def on_mirror(window, widget, point=None):
    """Where a point of a widget on the projector is, in the laptop's picture of it."""
    place = window.presenter_view.mirror.place
    there = widget.mapTo(window.audience, point or widget.rect().center())
    return place.topLeft() + there * (place.width() / window.audience.width())


def difference(one, other):
    """The mean difference of two pictures, from 0 to 255, when both are made small."""
    arrays = []
    for picture in (one, other):
        smooth = Qt.TransformationMode.SmoothTransformation
        image = picture.toImage().scaled(QSize(64, 64), mode=smooth)
        image = image.convertToFormat(QImage.Format.Format_Grayscale8)
        arrays.append(np.array(image.constBits(), float))
    return np.abs(arrays[0] - arrays[1]).mean()


def test_the_mirror_follows_the_room(window, qtbot):
    mirror = window.presenter_view.mirror
    first = window.audience.grab()
    hit(window, "PgDown", "PgDown")
    second = window.audience.grab()
    assert difference(first, second) > 3
    qtbot.waitUntil(lambda: difference(mirror.picture, second) < 1)


def test_a_click_a_stroke_and_the_spotlight_on_the_laptop_act_on_the_projector(window):
    mirror = window.presenter_view.mirror
    choice = window.audience.caption_bar.question.choices[0]
    QTest.mouseClick(mirror, LEFT, pos=on_mirror(window, choice))
    assert window.player.prediction == 0
    plane = window.stage.panels["plane"]
    start = on_mirror(window, plane)
    hit(window, "D")
    QTest.mousePress(mirror, LEFT, pos=start)
    QTest.mouseMove(mirror, start + QPoint(20, 10))
    QTest.mouseRelease(mirror, LEFT, pos=start + QPoint(20, 10))
    assert [stroke.place for stroke in window.ink.strokes] == ["plane"]
    hit(window, "Esc", "S")
    QTest.mouseClick(mirror, LEFT, pos=start)
    centre = plane.mapToGlobal(plane.rect().center())
    assert (window.audience.veil.pointer_on_desktop.toPoint() - centre).manhattanLength() <= 4


def test_a_panels_menu_opens_on_the_laptop(window):
    mirror = window.presenter_view.mirror
    plane = window.stage.panels["plane"]
    point = on_mirror(window, plane.title)
    QTest.mouseClick(mirror, Qt.MouseButton.RightButton, pos=point)
    asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, mirror.mapToGlobal(point))
    QApplication.sendEvent(mirror, asked)
    assert QApplication.activePopupWidget() is plane.menu
    assert plane.menu.font().pixelSize() == window.font().pixelSize()
    plane.menu.close()


def test_the_clicker_shows_an_answer_that_no_reveal_gives(window):
    view = window.presenter_view
    choices = window.audience.caption_bar.question.choices
    assert view.notes.text.split() == ["The", "answer", "is", "B:", "Yes", "Ask", "for", "hands."]
    assert (view.place.text(), view.next_title.text()) == (
        "Mine · scene 1 of 3",
        "Next: the answer",
    )
    hit(window, "PgDown")
    assert [each.verdict for each in choices[:2]] == [None, True]
    assert (window.player.scene_number, view.next_title.text()) == (0, "Next: Two")
    hit(window, "PgDown")
    assert window.player.scene_number == 1


def test_the_preview_is_the_picture_that_the_next_press_gives(window, qtbot):
    view = window.presenter_view
    hit(window, "PgDown")
    place = view.next_picture.place
    qtbot.waitUntil(lambda: view.previews.picture(place) is not None, timeout=120_000)
    preview = view.previews.picture(place)
    assert difference(preview, window.audience.grab()) > 3
    hit(window, "PgDown")
    assert difference(preview, window.audience.grab()) < 1


def test_the_overview_jumps_and_the_return_key_comes_back(window):
    view = window.presenter_view
    hit(window, "O", "Esc")
    assert (view.shows_overview, window.presenter.active) == (False, True)
    hit(window, "O", "Right", "Right", "Return")
    assert (window.player.scene.title, view.shows_overview) == ("Three", False)
    assert view.detour_words.text() == "You left “One”"
    hit(window, "Shift+R")
    assert (window.player.scene.title, view.detour_bar.isVisible()) == ("One", False)


def test_the_timer_starts_with_the_first_turn_and_a_blank_screen_is_shown(window):
    view = window.presenter_view
    assert view.clock.seconds == 0
    hit(window, "PgDown", "PgDown", "B")
    assert view.clock.seconds > 0
    assert view.clock.pace.text() == "37 min ahead"
    assert view.tools["blank"].isChecked()


@pytest.mark.parametrize(
    ("used", "done", "words"),
    [
        (31, 0.5, "on time"),
        (40, 0.5, "10 min behind"),
        (20, 0.5, "10 min ahead"),
        (63, 1, "3 min over"),
    ],
)
def test_pace(used, done, words):
    assert pace(used, 60, done) == words


def test_no_command_opens_a_dialog_on_the_projector(window):
    opened = []
    commands = {key: window.menus.actions[key].trigger for key in ACTIONS}
    moment = window.session.moment
    commands["rename"] = lambda: ask_name(window.stage, window.session, moment.branch)
    for key, command in commands.items():
        if key in ("quit", "present", "escape"):
            continue
        command()
        window.session.pause()
        window.session.settle()
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QDialog) and dialog.isVisible():
                opened.append(key)
                assert dialog.parentWidget().window() is window, key
                dialog.reject()
        assert window.presenter.projection is not None, key
    assert {"race", "draw", "open", "rename", "gallery"} <= set(opened)
