"""Train with my code, and Watch my own loop, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSpinBox

from linearlens.engine import Run, train_with
from linearlens.gui.panels import PANELS
from linearlens.gui.session.worker import Goal
from tests.engine.coursework.test_checker import SVM
from tests.engine.coursework.test_recordings import function_of, own_loop
from tests.gui import audit
from tests.gui.coursework.test_dialogs import choose, dialog_of

RIGHT = f"import numpy as np\n{SVM.replace('f(', 'svm_loss(', 1)}"
LEFT = Qt.MouseButton.LeftButton


def train(window, steps, *edits):
    function = function_of(SVM, *edits)
    window.session.do(lambda run, progress: train_with(run, function, steps, "svm") and None)
    window.session.settle()


def test_code_trains_beside_the_reference_and_again_when_it_is_saved(window_on, qtbot, tmp_path):
    window = window_on("blobs")
    session = window.session
    path = tmp_path / "svm.py"
    path.write_text(RIGHT.replace("G / n", "G"))
    dialog_of(window, "train_code")
    choose(window, path)
    dialog = QApplication.activeModalWidget()
    QTest.keyClicks(dialog.findChild(QSpinBox), "30")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    session.settle()
    assert [(b.name, b.length) for b in session.moment.shown] == [
        ("reference", 30),
        ("svm_loss", 30),
    ]
    assert "Step 1 is the first wrong step" in window.notices[-1].text

    path.write_text(RIGHT)
    qtbot.waitUntil(lambda: session.moment.branch.name == "svm_loss 2", timeout=60_000)
    session.settle()
    assert "right in all 30 steps" in window.notices[-1].text
    assert len(session.moment.branches) == 3

    dialog = dialog_of(window, "findings")
    QTest.mouseClick(dialog.stop_button, LEFT)
    assert not dialog.status.text()
    dialog.reject()
    window.menus.actions["undo"].trigger()
    session.settle()
    assert session.moment.branch.name == "svm_loss"


@pytest.mark.parametrize("place", ["curve", "timeline"])
def test_a_click_on_the_mark_goes_to_the_step_and_shows_both_gradients(window_on, place):
    window = window_on("fashion")
    window.session.change(start_spread=0)
    train(window, 40, "np.maximum(0, ", "(")
    step = window.session.moment.branch.recording.findings.wrong_step.step
    assert step > 1
    if place == "curve":
        panel = window.stage.panel("curve")
        panel.grab()
        widget, point = panel.plot.viewport(), panel.wrong_step.flag.center().toPoint()
    else:
        widget = window.timeline.track
        point = QPoint(round(widget.x_of(step - 1)), 4)
    QTest.mouseClick(widget, LEFT, pos=point)
    window.session.settle()
    assert window.session.moment.iteration == step - 1
    dialog = QApplication.activeModalWidget()
    assert "not clamped" in dialog.view.advice.text
    titles = [table.title for table in dialog.view.matrices.rows[-1]]
    assert titles == ["your dW", "right dW", "difference"]
    assert dialog.pictures.rows[2].any()
    assert audit.text_faults(dialog.view) == []


def test_snapshots_become_a_branch_whose_play_pauses_at_its_end(window_on, qtbot, tmp_path):
    window = window_on("blobs")
    session = window.session
    np.save(tmp_path / "loop.npy", own_loop(Run(session.moment.data), -0.1, steps=20, every=5))
    dialog_of(window, "own_loop")
    choose(window, tmp_path / "loop.npy")
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QSpinBox).setValue(5)
    QTest.mouseClick(dialog.use, LEFT)
    session.settle()
    assert (session.moment.branch.name, session.moment.length) == ("loop", 20)
    assert "stepping uphill" in window.notices[-1].text
    session.seek(3)
    session.play(Goal(lambda run: 50 - run.iteration))
    qtbot.waitUntil(lambda: session.caught_up and not session.playing)
    assert (session.moment.branch.name, session.moment.iteration) == ("loop", 20)


def test_every_panel_draws_a_recorded_branch(window_on):
    window = window_on("blobs")
    train(window, 10, "G / n", "G")
    window.session.seek(4)
    problems = []
    window.session.noticed.connect(problems.append)
    for name in ("step", "matrices", "landscape", "scores", "templates", "runs"):
        assert name in PANELS
        window.stage.toggle_enlarged(name)
        window.session.settle()
        panel = window.stage.panel(name)
        panel.grab()
        if name in ("step", "matrices"):
            assert "reference’s" in panel.header.state.notes[0]
        window.stage.toggle_enlarged(name)
    assert not problems
