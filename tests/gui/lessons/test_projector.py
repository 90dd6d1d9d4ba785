"""What the room sees of a lesson, and how a lecture is played."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from linearlens.engine.common.errors import LensError
from linearlens.gui.documents.preferences import Preferences
from linearlens.gui.lessons.library import lectures, outlines, sequences
from linearlens.gui.session.notices import Notice
from tests.gui.audit import texts
from tests.gui.support import hit

LESSON = """title = 'Mine'

[[scene]]
title = 'One'
data = 'blobs'
larger = {data = 'xor'}
panels = ['plane']
caption = 'Will it fall?'
choices = ['No', 'Yes']
answer = 2
reasons = ['Each step goes downhill.', 'It has {parameters} weights to move.']

[[scene.reveal]]
steps = 5
seconds = 600
caption = 'It falls.'

[[scene]]
title = 'Two'
data = 'blobs'
panels = ['descent']
choices = ['Left', 'Right']
answer = 1
"""


@pytest.fixture
def open_lesson(window_on, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8")

    def make(scene=0, animates=False, **options):
        window = window_on("worked-svm", **options)
        window.player.animates = animates
        window.player.open(str(tmp_path / "mine.toml"), scene)
        window.session.settle()
        return window

    return make


def pick(window, qtbot, index):
    question = window.audience.caption_bar.question
    qtbot.mouseClick(question.choices[index], Qt.MouseButton.LeftButton)
    window.session.settle()
    return question.feedback.text, [each.verdict for each in question.choices if each.isVisible()]


@pytest.mark.parametrize(("is_problem", "stays"), [(False, False), (True, True)])
def test_resetting_a_scene_drops_a_message_that_is_no_longer_true(open_lesson, is_problem, stays):
    window = open_lesson()
    window.audience.notices.show_notice(Notice("Margin ε is now 5.", is_problem=is_problem))
    window.player.restart_scene()
    window.session.settle()
    assert (window.audience.notices.notice is not None) == stays


def test_each_choice_has_its_reason_and_the_choices_stay(open_lesson, qtbot):
    window = open_lesson()
    space = window.stage.geometry()
    assert pick(window, qtbot, 0) == ("Not quite. Each step goes downhill.", [False, True])
    assert pick(window, qtbot, 1) == ("Right. It has 9 weights to move.", [None, True])
    assert (window.player.page_number, window.stage.geometry()) == (1, space)
    hit(window, "PgDown")
    assert pick(window, qtbot, 1) == ("Not quite.", [True, False])


def test_tools_and_counters_show_only_under_the_pointer(open_lesson, qtbot):
    window = open_lesson()
    window.presenter.start(full_screen=False)
    view, space = window.audience, None
    for widget, expected in (
        (window.stage, set()),
        (view.caption_bar.top, {"Explore", "Mine · 1 of 2"}),
        (view.strip, {"epoch"}),
    ):
        window.session.settle()
        qtbot.mouseMove(window.windowHandle(), widget.mapTo(window, QPoint(50, 5)))
        window.session.settle()
        assert set(texts(view)) & {"Explore", "Mine · 1 of 2", "epoch"} == expected
        space = space or window.stage.geometry()
        assert window.stage.geometry() == space


def test_a_reveal_dissolves_and_a_second_press_skips_the_motion(open_lesson, qtbot):
    window = open_lesson(animates=True)
    dissolve, session = window.audience.dissolve, window.session
    qtbot.waitUntil(dissolve.isHidden)
    window.player.next()
    assert dissolve.isVisible()
    qtbot.waitUntil(lambda: session.playing)
    hit(window, "PgDown")
    assert (session.moment.iteration, session.playing, window.player.scene_number) == (5, False, 0)


def test_no_motion_and_the_larger_data_are_remembered(open_lesson):
    window = open_lesson(remembers=True)
    window.audience.caption_bar.larger.click()
    window.menus.actions["motion"].trigger()
    window.close()
    window = open_lesson(animates=True, remembers=True)
    assert window.session.moment.data.builtin == "xor"
    window.player.next()
    assert window.audience.dissolve.isHidden()
    window.session.settle()
    assert window.session.moment.iteration == 5


def test_remembered_data_that_has_gone_is_not_asked_for(open_lesson, tmp_path):
    Preferences(larger_data=True).save()
    (tmp_path / "mine.toml").write_text(LESSON.replace("xor", "cifar10"), "utf-8")
    window = open_lesson(remembers=True)
    assert (window.session.moment.data.builtin, window.notices) == ("blobs", [])


def test_space_plays_a_panels_own_example(open_lesson, qtbot):
    window = open_lesson(scene=1)
    panel = window.stage.panels["descent"]
    hit(window, "Space")
    qtbot.waitUntil(lambda: panel.options.steps >= 2)
    assert window.session.moment.iteration == 0
    play = window.transport.buttons["play"]
    pausing = play.icon().cacheKey()
    hit(window, "Space")
    assert play.icon().cacheKey() != pausing


def test_an_offer_of_unsaved_work_waits_until_the_presentation_ends(window_on):
    window = window_on("worked-svm", remembers=True)
    hit(window, "Right")
    window.close()
    window = window_on("worked-svm", remembers=True)
    hit(window, "F5")
    assert window.audience.notices.isHidden()
    hit(window, "Esc")
    assert window.audience.notices.notice.button == "Restore"


def test_a_lecture_plays_from_its_title_to_its_recap(window_on, qtbot):
    window = window_on("worked-svm")
    player, title = window.player, list(lectures())[1]
    player.animates = False
    hit(window, "L")
    qtbot.mouseClick(QApplication.activeModalWidget().plays[1], Qt.MouseButton.LeftButton)
    window.activateWindow()
    window.session.settle()
    assert window.stage.shown == ["title"]
    sections = dict.fromkeys(scene.section for scene in player.lesson.scene)
    assert list(sections) == ["", *(outlines()[key][0] for key in sequences()[title][1:])]
    player.go_to(len(player.lesson.scene) - 1, len(player.lesson.scene[-1].reveal))
    window.navigator.turn_page(1)
    assert "Escape" not in window.notices[-1].text
    window.presenter.start(full_screen=False)
    window.navigator.turn_page(1)
    assert window.notices[-1].text == "That is the end. Escape stops presenting."


def test_a_lesson_ends_if_other_data_cancels_its_scene_and_then_fails(window_on, monkeypatch):
    def refuse(*args, **kwargs):
        raise LensError("Not here.")

    window, held = window_on("blobs"), threading.Event()
    monkeypatch.setattr("linearlens.gui.lessons.detour.load_dataset", refuse)
    window.session.do(lambda run, progress: held.wait(30) and None)
    window.player.open("margin")
    window.detour.use_builtin("xor")
    held.set()
    window.session.settle()
    assert (window.player.lesson, window.session.moment.data.builtin) == (None, "blobs")


def test_while_a_page_turns_to_a_shorter_lesson_the_old_scene_can_still_be_read(window_on):
    window, seen = window_on("blobs"), []
    window.player.open("svm-loss", 6)
    title = window.player.scene.title
    window.player.turning.connect(lambda: seen.append(window.player.scene.title))
    window.player.open("lecture-1-recap")
    assert seen == [title]
