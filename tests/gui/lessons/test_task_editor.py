"""Writing a task in the editor."""

import pytest
from PySide6.QtTest import QTest

from linearlens.gui.lessons.handout import make_handout
from linearlens.gui.lessons.reading import open_lesson
from tests.gui.lessons.test_tasks import feedback, play_keys, setting, settle, weights
from tests.gui.support import hit

LESSON = """
title = 'Week 1'

[[scene]]
title = 'Your turn'
data = 'blobs'
panels = ['plane', 'curve']
controls = ['learning_rate']
settings = {loss = 'softmax', learning_rate = 0.01, batch_size = 1000}
"""


@pytest.fixture
def window(window_on, tmp_path):
    window = window_on("worked-svm", size=(1366, 768))
    path = tmp_path / "week.toml"
    path.write_text(LESSON, "utf-8")
    window.player.animates = False
    window.player.open(str(path))
    settle(window)
    hit(window, "Ctrl+L")
    return window


def write(window, **words):
    section = window.editor.sections["task"]
    for name, text in words.items():
        kind, _, index = name.partition("_")
        box = section.boxes[f"{index}.{kind}" if index else kind]
        assert box.isVisible()
        box.setFocus()
        QTest.keyClicks(box, text)
        section.send_pending()
    settle(window)
    return section


def record(window):
    window.editor.sections["task"].record.click()
    settle(window)
    return window.author.current.lesson.scene[0].task.solution


def test_a_task_is_written_recorded_undone_and_handed_out(window, tmp_path):
    section = write(window, text="Get there.", goal_0="los < 0.2")
    assert section.problem.text().startswith("“los” is not a panel's figure")
    section.boxes["0.goal"].selectAll()
    write(window, goal_0="loss < 0.2", goal_1="step <= 20", hint_0="Go faster.", solution="Use 1.")
    assert record(window).steps == 0
    assert "the goal is not met" in window.notices[-1].text
    setting(20, learning_rate=1)(window)
    settle(window)
    solution = record(window)
    assert (solution.settings, solution.steps) == ({"learning_rate": 1}, 20)
    window.author.undo()
    assert window.author.current.lesson.scene[0].task.solution.steps == 0
    window.author.redo()
    settle(window)

    path = tmp_path / "handout.lesson"
    make_handout(window.author.current.opened).contents.write(path)
    assert open_lesson(str(path)).lesson.scene[0].task.solution == solution
    hit(window, "Ctrl+L")
    window.player.open(str(path))
    settle(window)
    assert not window.attempt.is_met
    play_keys(window, "Shift+H Shift+H Shift+H")
    assert window.attempt.is_met
    assert feedback(window).startswith("Solution. Use 1.")


def test_a_solution_that_could_not_be_played_back_is_refused(window):
    write(window, text="Get there.", goal_0="loss < 0.2")
    setting(5, learning_rate=3)(window)
    setting(15, learning_rate=1)(window)
    settle(window)
    assert record(window) is None
    assert "cannot be played back" in window.notices[-1].text


def test_weights_that_were_set_by_hand_are_recorded_once_they_may_change(window):
    section = write(window, text="Move one.", goal_0="changed_weights == 1")
    weights((1, 0, 2.0))(window)
    settle(window)
    assert record(window) is None
    assert "The weights must change only by training" in window.notices[-1].text
    section.change("may_change", "weights")
    settle(window)
    assert record(window).edit == [(1, 0, 2.0)]
