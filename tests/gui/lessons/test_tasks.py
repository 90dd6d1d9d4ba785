"""Every built-in task: unmet at the start, met by its solution, and not by a shortcut."""

from functools import cache

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linearlens.engine import what_if
from linearlens.engine.data.editing import remove_example
from linearlens.gui.lessons import task_bar
from linearlens.gui.lessons.library import headings
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.window.deck import deck_places
from tests.gui.audit import text_faults
from tests.gui.support import hit
from tests.gui.test_docs import ROOT, blocks

LAPTOP = 1366, 768


def setting(steps=0, **changes):
    def act(window):
        window.session.change(**changes)
        window.session.step(steps)

    return act


def option(panel, **values):
    return lambda window: window.stage.panel(panel).set_options(**values)


def weights(*cells):
    def act(window):
        params = window.session.moment.params.copy()
        for klass, column, value in cells:
            params[klass, column] = value
        window.session.edit(params)

    return act


def keys(*pressed):
    return lambda window: hit(window, *pressed)


def pick(**picks):
    return lambda window: window.session.select(**picks)


def in_turn(*acts):
    def act(window):
        for each in acts:
            each(window)
            window.session.settle()

    return act


def zero_weights(window):
    window.session.ask(what_if.zero_weights, lambda notice: None)


def remove_a_point(window):
    window.session.edit_data(remove_example(window.session.moment.data, 0))


def block(rows, columns):
    return [(row, column, 255) for row in rows for column in columns]


BEST_OF_RAVINE = weights((0, 0, -2.0), (0, 1, 2.0))
SHORTCUTS = {
    "dim the boot": [
        option("perturb", amount=-100),
        option("perturb", kind="shift", amount=7),
        option("perturb", amount=-45, metric="l1"),
    ],
    "choose k": [option("plane", k=100), in_turn(option("plane", model="linear"), setting(300))],
    "how many clusters?": [option("clusters", k=20, step=600), option("clusters", k=3, step=600)],
    "make plane win": [
        weights((2, 0, 100)),
        weights((2, 4, 1000)),
        weights((1, 1, -0.5), (1, 2, 1)),
    ],
    "win by the bias alone": [weights((0, 1, 2)), weights((1, 4, -999), (2, 4, -999))],
    "paint a template": [
        setting(50),
        weights(*((0, column, 0.1) for column in range(784))),
        weights((0, 784, 5)),
    ],
    "fool the classifier": [
        option("paint", pixels=block(range(28), range(0, 28, 2))),
        option("paint", pixels=block(range(5), range(10))),
        pick(row=1),
        zero_weights,
        weights((0, 784, 100)),
    ],
    "work out the loss": [
        option("scores", reveal=-1),
        option("scores", ask_terms=False),
        option("scores", answers={"data loss": 2.33}),
    ],
    "one score, the largest gain": [
        setting(20),
        weights((1, 0, 0)),
        weights((2, 2, 9), (0, 0, 9)),
        in_turn(zero_weights, setting(margin=0)),
    ],
    "correct, and still a loss": [
        weights((0, 0, 9), (2, 2, 9)),
        zero_weights,
        in_turn(weights((0, 0, 9), (2, 2, 9)), setting(margin=50)),
    ],
    "the largest margin": [
        setting(margin=3),
        in_turn(weights((0, 0, 99), (1, 1, 99), (2, 2, 99)), setting(margin=5)),
    ],
    "separate two classes": [setting(200), zero_weights],
    "the best line for XOR": [setting(100, features="quadratic"), setting(100), remove_a_point],
    "a probability of 0.9": [weights((0, 0, 50)), weights((0, 0, 4), (1, 0, 1.77)), pick(row=1)],
    "new logits, the same loss": [
        weights((0, 4, 0.001), (1, 4, 0.201), (2, 4, -0.299)),
        weights((0, 4, 1), (1, 4, 1), (2, 4, 9)),
    ],
    "one step to the minimum": [option("descent", start=6, steps=1), option("descent", steps=99)],
    "the edge of divergence": [
        option("descent", rate=2),
        option("descent", rate=2.4, start=6),
        option("descent", rate=2.4, steps=0, start=7),
    ],
    "a budget of 1,000 images": [setting(100), setting(60, batch_size=16, learning_rate=0.2)],
    "quieten the noise": [setting(200), setting(100, batch_size=200)],
    "read the gradient": [weights((2, 3, 1)), setting(1), weights((2, 0, -0.01))],
    "no gradient at all": [setting(5), weights((2, 3, 1)), weights((2, 4, 0.5))],
    "cross the ravine": [
        setting(25, learning_rate=4),
        setting(25, momentum=0.99),
        setting(200, momentum=0.8),
        in_turn(BEST_OF_RAVINE, setting(25, momentum=0.5)),
        in_turn(keys("R"), setting(25, momentum=0.5)),
        in_turn(setting(24, learning_rate=4), setting(1, learning_rate=0.5)),
    ],
    "choose the strength": [setting(200), setting(200, l2=1), setting(200, start_spread=0)],
    "choose the degree": [
        option("polynomial", degree=0),
        option("polynomial", degree=3, penalty=True, l2=1e-6),
    ],
    "tame degree 9": [option("polynomial", degree=3), option("polynomial", l2=1)],
    "separate the rings": [setting(100), setting(100, features="random-relu")],
}
# Each is a key, or a text that is typed and entered. `@Name` tabs to the control with that name.
BY_KEYBOARD = {
    "choose k": "@k =9",
    "make plane win": "F6 Down Down Shift+Right =2",
    "work out the loss": "F6 Down =3/2 =0 =1,5 =0.5 =0 =1/2 =2 =3 =5 =7/3",
    "one score, the largest gain": "F6 Down Down Down Shift+Right Shift+Right =3.5",
    "paint a template": "F6 Tab Up Up Up Up Return",
    "the largest margin": "@Margin =2,5",
    "one step to the minimum": "@Learning_rate =1 Right",
    "cross the ravine": "@Momentum =0.85 Space",
    "choose the degree": "Left Left Left Left Left Left",
    "dim the boot": "@Illumination =-44",
    "how many clusters?": "@k =4 Right Right",
    "win by the bias alone": "F6 " + "Shift+Right " * 5 + "=600",
    "fool the classifier": "F6 Up Up Up Left Return Right Return Up Return "
    "Down Down Down Left Left Left Left Return Down Down Down Down Return "
    + "Right " * 9
    + "Return Up Return Up Up Up Up Up Up Return Left Return Down Return",
    "correct, and still a loss": "F6 Down =5.5 Down Shift+Right =2.5 Down Shift+Right =3",
    "separate two classes": "F6 F6 =-9",
    "the best line for XOR": "F6 F6 Shift+Right =1 " + "Shift+Right " * 2 + "=-0.9",
    "a probability of 0.9": "F6 " + "Shift+Up " * 41,
    "new logits, the same loss": "F6 Down =2.15 Down =5.86 Down =5.28",
    "the edge of divergence": "@Learning_rate =1.95",
    "a budget of 1,000 images": "@Batch_size =4 ] ] ] ] Space",
    "quieten the noise": "@Schedule Down Down ] ] ] ] Space",
    "read the gradient": "F6 Down Down Shift+Right Shift+Right Shift+Right =0.04",
    "no gradient at all": "F6 Down Down " + "Shift+Right " * 5 + "=2",
    "choose the strength": "@L2 =0.05 ] ] ] ] Space",
    "tame degree 9": "@L2 =1e-3",
    "separate the rings": "@Features Down ] ] Space",
}


@cache
def tasks():
    """Each task's lesson and scene, by its title."""
    return {
        scene.title.removeprefix("Task: "): (key, number)
        for key in headings()
        for number, scene in enumerate(open_lesson(key).lesson.scene)
        if scene.task
    }


@pytest.fixture
def window(window_on):
    window = window_on("worked-svm", size=LAPTOP)
    window.player.animates = False
    return window


def settle(window):
    """The goal is judged a little after the last figure arrives."""
    window.session.settle()
    window.session.redraw()
    window.session.settle()


def start(window, title):
    window.player.open(*tasks()[title])
    settle(window)
    return window.attempt


def feedback(window):
    return window.audience.caption_bar.task.feedback.text


def tab_to(window, name):
    for _ in range(80):
        focus = QApplication.focusWidget()
        is_entry = focus.inherits("QLineEdit") or focus.inherits("QComboBox")
        if is_entry and focus.accessibleName().startswith(name):
            return
        hit(window, "Tab")
    pytest.fail(f"Tab never reaches {name}")


def play_keys(window, script):
    for word in script.split():
        if word.startswith("@"):
            tab_to(window, word[1:].replace("_", " "))
        elif word.startswith("="):
            for character in word[1:]:
                QTest.keyClicks(QApplication.focusWidget(), character)
            hit(window, "Return")
        else:
            hit(window, word)
    settle(window)


def test_every_lesson_ends_with_its_tasks():
    assert len(tasks()) >= 24
    assert set(tasks()) == set(SHORTCUTS) == set(BY_KEYBOARD)
    for key in headings():
        has_task = [scene.task is not None for scene in open_lesson(key).lesson.scene]
        assert has_task[-1], key
        assert has_task == sorted(has_task), key


@pytest.mark.parametrize("title", SHORTCUTS)
def test_a_task_is_met_by_its_solution_and_by_no_shortcut(window, title):
    attempt = start(window, title)
    task = attempt.task
    assert (attempt.is_met, attempt.broken) == (False, None)
    assert not all(each.holds for each in attempt.standings)
    assert all((task.hints, task.solution.text, task.success))
    assert (text_faults(window), window.stage.crowded_out) == ([], [])
    for number, shortcut in enumerate(SHORTCUTS[title]):
        shortcut(window)
        settle(window)
        assert not attempt.is_met, f"shortcut {number}"
        hit(window, "Ctrl+Shift+R")
    hit(window, *["Shift+H"] * (len(task.hints) + 2))
    settle(window)
    assert attempt.is_met, (attempt.broken, attempt.standings)
    assert text_faults(window) == []
    assert attempt.progress.solved_tasks() == []


@pytest.mark.parametrize("title", BY_KEYBOARD)
def test_a_task_is_solved_with_the_keyboard_alone(window, title):
    attempt = start(window, title)
    play_keys(window, BY_KEYBOARD[title])
    assert feedback(window).startswith("Solved."), (attempt.broken, attempt.standings)
    (record,) = attempt.progress.solved_tasks()
    assert (record.title, record.hints_used, record.saw_solution) == (f"Task: {title}", 0, False)
    assert QImage.fromData(attempt.progress.picture_of(record)).size() == window.stage.size()


def test_a_line_that_is_dragged_solves_its_task(window):
    attempt = start(window, "separate two classes")
    field = window.stage.panel("plane").field
    middle = np.mean([window.session.moment.data.train.x[:, 0]])
    top, bottom = (field.to_pixel(middle, y).toPoint() for y in field.view.viewRange()[1])
    QTest.mousePress(field.viewport(), Qt.MouseButton.LeftButton, pos=(top * 3 + bottom) / 4)
    QTest.mouseMove(field.viewport(), (top + bottom * 3) / 4)
    QTest.mouseRelease(field.viewport(), Qt.MouseButton.LeftButton, pos=(top + bottom * 3) / 4)
    settle(window)
    assert attempt.is_met, attempt.standings


def test_help_comes_in_turn_and_goes_on_record(window, monkeypatch):
    announced = []
    monkeypatch.setattr(task_bar, "announce", lambda widget, text: announced.append(text))
    attempt = start(window, "the largest margin")
    assert feedback(window) == "You may change only the margin ε."
    for opening in ("Hint 1 of 2.", "Hint 2 of 2.", "Solution."):
        hit(window, "Shift+H")
        assert feedback(window).startswith(opening)
    assert not attempt.is_met
    play_keys(window, "@Margin =2.5")
    (record,) = attempt.progress.solved_tasks()
    assert (record.lesson, record.hints_used) == ("Hinge loss and margin", 2)
    assert record.saw_solution
    assert record.results == ("Loss: 0 (goal 0, met)", "Margin: 2.5 (met)")
    assert announced[-1].startswith("Solved. The narrowest win")


def test_a_broken_limit_is_named_until_it_is_undone(window):
    attempt = start(window, "one score, the largest gain")
    hit(window, "Right")
    assert feedback(window).startswith("Not allowed. This task is to be done by hand")
    assert "start again with Ctrl+Shift+R" in feedback(window)
    hit(window, "Left")
    setting(margin=0)(window)
    settle(window)
    assert attempt.broken == "You may not change the margin ε."
    hit(window, "Ctrl+Z")
    assert attempt.broken is None


def test_play_stops_where_the_budget_ends(window):
    start(window, "a budget of 1,000 images")
    play_keys(window, "Space")
    assert window.session.moment.iteration == 4
    assert feedback(window).startswith("No steps are left.")


def test_a_lecture_skips_tasks_unless_they_are_asked_for(window):
    key, number = tasks()["dim the boot"]
    opened = open_lesson(key)
    last = number - 1, len(opened.lesson.scene[number - 1].reveal)
    window.presenter.start(full_screen=False)
    window.player.play(opened, *last)
    settle(window)
    assert window.player.place.endswith(f"{number} of {number}")
    assert deck_places(window.player, opened.lesson)[-1] == last
    hit(window, "PgDown")
    assert (window.player.scene.task, window.player.scene.section) == (None, "Nearest neighbours")
    window.menus.actions["lecture_tasks"].trigger()
    hit(window, "PgUp")
    assert window.player.scene.title == "Task: dim the boot"
    assert deck_places(window.player, opened.lesson)[-1] == (number, 0)


def test_a_stroke_on_the_template_cannot_fool_the_classifier_before_it_ends(window):
    attempt = start(window, "fool the classifier")
    panel = window.stage.panel("paint")
    panel.set_options(size=8)
    settle(window)
    easel = panel.template
    QTest.mousePress(easel, Qt.MouseButton.LeftButton, pos=easel.centre_of((16, 10)).toPoint())
    QTest.mouseMove(easel, easel.centre_of((16, 24)).toPoint())
    settle(window)
    assert panel.scores.content.bars.values.argmax() == 0
    QTest.mouseRelease(easel, Qt.MouseButton.LeftButton, pos=easel.centre_of((16, 24)).toPoint())
    settle(window)
    assert attempt.broken == "The weights must stay as they were."
    assert attempt.progress.solved_tasks() == []


@pytest.mark.parametrize("title", ["correct, and still a loss", "cross the ravine"])
def test_a_task_fits_the_smallest_projector(window, title):
    window.presenter.start(full_screen=False)
    window.resize(1024, 768)
    start(window, title)
    hit(window, "Shift+H")
    assert (text_faults(window, 768 / 45), window.stage.crowded_out) == ([], [])


def test_the_task_in_the_docs(window, tmp_path):
    (example,) = (each for each in blocks(ROOT / "docs" / "lessons.md", "toml") if "task." in each)
    (tmp_path / "task.toml").write_text(example, "utf-8")
    window.player.open(str(tmp_path / "task.toml"))
    settle(window)
    assert not window.attempt.is_met
    play_keys(window, "Shift+H Shift+H Shift+H Shift+H")
    assert window.attempt.is_met


@pytest.mark.parametrize(
    ("limit", "steps"),
    [("epoch <= 1", 2), ("epoch < 2", 3), ("epoch <= 1.7", 3), ("epoch < 1", 1), ("seen <= 9", 6)],
)
def test_a_budget_allows_every_step_that_fits_it(window, tmp_path, limit, steps):
    """Each epoch of the three examples is a batch of two, and then a batch of one."""
    path = tmp_path / "budget.toml"
    path.write_text(
        "title = 'A'\n[[scene]]\ntitle = 'B'\ndata = 'worked-svm'\npanels = ['curve']\n"
        f"settings.batch_size = 2\ntask.text = 'Try.'\ntask.goal = ['loss < -1', '{limit}']"
    )
    window.player.open(str(path))
    settle(window)
    for _ in range(steps):
        assert not window.attempt.is_over_budget
        hit(window, "Right")
        settle(window)
        assert window.attempt.standings[1].holds
    assert window.attempt.is_over_budget
    hit(window, "Right")
    settle(window)
    assert not window.attempt.standings[1].holds
