import pytest
from PySide6.QtCore import Qt

from linearlens.gui.panels.hinge.figure import MARGIN
from tests.gui.audit import texts
from tests.gui.panels.gestures import LEFT, SHIFT

SIZE = (520, 360)


def drag(qtbot, made, handle, lead):
    plot = made.panel.plot
    start = plot.places()[handle].toPoint()
    end = plot.to_pixel(lead, 0).toPoint()
    qtbot.mousePress(plot.viewport(), LEFT, pos=start)
    for point in ((start + end) / 2, end):
        qtbot.mouseMove(plot.viewport(), point)
        made.session.settle()
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)
    made.session.settle()


def test_the_curves_the_band_and_the_points_are_named(stand):
    made = stand("hinge", "worked-svm", size=SIZE)
    shown = set(texts(made.panel))
    assert {"hinge", "0-1 loss", "ε = 1", "still costs", "car: 2.90", "frog: 0.00"} <= shown
    made.session.change(squared=True)
    made.session.settle()
    assert {"squared hinge", "car: 8.41"} <= set(texts(made.panel))
    made.session.change(loss="softmax")
    made.session.settle()
    assert "only rival" in made.panel.note.text
    assert MARGIN not in made.panel.plot.places()


def test_dragging_a_point_edits_that_score_and_one_undo_restores_it(stand, qtbot):
    made = stand("hinge", "worked-svm", size=SIZE)
    drag(qtbot, made, 1, 0.5)
    assert made.session.moment.params[:, 0] == pytest.approx([3.2, 2.7, -1.7])
    assert (made.panel.values()["term"], made.panel.values()["in_band"]) == ("0.50", "1")
    made.session.undo()
    made.session.settle()
    assert made.panel.values()["term"] == "2.90"


@pytest.mark.parametrize(("lead", "margin"), [(3, 3), (-2, 0)])
def test_dragging_the_margin(stand, qtbot, lead, margin):
    made = stand("hinge", "worked-svm", size=SIZE)
    drag(qtbot, made, MARGIN, lead)
    assert made.session.moment.settings.margin == margin


def test_keys_pick_and_move_the_margin_and_the_points(stand, qtbot):
    made = stand("hinge", "worked-svm", size=SIZE)
    for _ in range(2):
        qtbot.keyClick(made.panel.plot, Qt.Key.Key_Down)
        qtbot.keyClick(made.panel.plot, Qt.Key.Key_Right, SHIFT)
        made.session.settle()
    assert (made.panel.values()["margin"], made.panel.values()["lead"]) == ("1.1", "−1.80")


def test_a_large_batch_is_capped_and_says_so(stand):
    made = stand("hinge", size=(340, 300), batch_size=1000)
    assert len(made.panel.plot.scene_shown.batch) == 200 * 9
    assert "200 of 1,000" in made.panel.note.text
