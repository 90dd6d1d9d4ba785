"""Lessons that a teacher writes, and moving about in them."""

import pytest
from PySide6.QtCore import Qt

from linearlens.engine import LensError
from linearlens.gui.lessons.library import FOLDER, lectures
from linearlens.gui.lessons.reading import read_lesson
from tests.gui.support import hit

LESSON = """title = 'Café'

[[scene]]
title = 'One'
data = 'blobs'
panels = ['plane', 'curve']
controls = ['learning_rate']
caption = 'The loss is {loss} at step {step}. Will it fall?'
choices = ['No', 'Yes']
answer = 2

[[scene.reveal]]
steps = 40
seconds = 600
caption = 'Now {loss}.'

[[scene.reveal]]
settings.l2 = 0.5
options.curve.log = true

[[scene]]
title = 'Two'
data = 'worked-svm'
panels = ['scores']
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON, "utf-8")
    return tmp_path / "mine.toml"


def test_the_sixteen_lessons_each_have_a_thumbnail():
    keys = [key for keys in lectures().values() for key in keys]
    assert len(set(keys)) == 16
    assert sorted(path.stem for path in FOLDER.glob("thumbnails/*.png")) == sorted(keys)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_lesson_saved_on_windows_reads_the_same(path, encoding):
    expected = read_lesson(path)
    path.write_bytes(LESSON.replace("\n", "\r\n").encode(encoding))
    assert read_lesson(path) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "settings.l2",
            "settings.l3",
            r"line 18 \(scene 1, reveal 2, settings, l3\): there is no such",
        ),
        ("log = true", "log = 'very'", r"line 19 \(scene 1, reveal 2, options, curve, log\)"),
        ("['scores']", "['score']", r"line 24 \(scene 2, panels\): there is no panel 'score'"),
        ("Now {loss}", "Now {los}", r"line 15 .*\{los\} is not"),
        ("Now {loss}", "Now $x", "line 15 .*not closed"),
        ("Now {loss}", r"Now $\frac{1$", "line 15 .*formula"),
        ("'worked-svm'", "'cats.zip'", "line 23 .*'cats.zip' is neither"),
        ("answer = 2", "answer = 3", "line 3 .*`answer` must"),
        ("title = 'Two'\n", "", r"line 21 \(scene 2, title\): it is missing"),
        ("steps = 40", "steps = = 40", "line 13"),
    ],
)
def test_a_mistake_is_reported_with_its_place(path, old, new, message):
    path.write_text(LESSON.replace(old, new), "utf-8")
    with pytest.raises(LensError, match=message):
        read_lesson(path)


def test_a_prediction_then_page_down_finishes_the_animation_and_page_up_rewinds(
    window_on, qtbot, path
):
    window = window_on("worked-svm")
    session, bar = window.session, window.audience.caption_bar
    # A panel's ID is also the name of a number.
    window.stage.panel("step")
    window.player.open(str(path))
    session.settle()
    assert bar.text.startswith(f"The loss is {session.moment.evaluation.train.loss:.2f} at step 0")
    qtbot.mouseClick(bar.question.choices[1], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: session.playing and bar.text.startswith("Now"))
    assert bar.question.feedback.text == "Right."
    hit(window, "PgDown")
    assert (session.moment.iteration, window.player.page_number) == (40, 1)
    hit(window, "PgDown")
    assert (session.moment.iteration, session.moment.settings.l2) == (40, 0.5)
    assert window.stage.panels["curve"].options.log
    hit(window, "PgDown", "PgUp", "PgUp")
    assert (session.moment.iteration, session.moment.settings.l2) == (40, 0.001)
    assert not window.stage.panels["curve"].options.log
    hit(window, "Ctrl+Shift+R")
    assert session.moment.iteration == 0


def test_a_scene_is_carried_into_exploration_and_the_users_run_is_still_there(window_on, path):
    window = window_on()
    hit(window, "E")
    window.player.open(str(path))
    window.session.settle()
    hit(window, "Right", "Right", "X")
    assert (window.player.lesson, window.session.moment.iteration) == (None, 2)
    assert window.sidebar.isVisible()
    hit(window, "Ctrl+Backspace")
    assert (window.session.moment.data.builtin, window.session.moment.iteration) == ("fashion", 45)


def test_a_scene_that_cannot_be_staged_leaves_the_users_run(window_on, path):
    window = window_on("worked-svm")
    hit(window, "Right")
    path.write_text(LESSON.replace("answer = 2", "answer = 2\nedit = [[9, 9, 1.0]]"), "utf-8")
    window.player.open(str(path))
    window.session.settle()
    assert "mine.toml, scene 1: `edit`" in window.notices[-1].text
    assert (window.player.lesson, window.session.moment.iteration) == (None, 1)
