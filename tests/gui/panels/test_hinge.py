import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from linearlens.engine.model.losses import LOSSES
from linearlens.gui.panels.hinge.content import MARGIN
from linearlens.gui.panels.hinge.histogram import binned
from tests.gui.audit import painted_text, texts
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
    assert {"hinge", "0-1 loss", "ε = 1", "the margin", "car: 2.90", "frog: 0.00"} <= shown
    made.session.change(squared=True)
    made.session.settle()
    assert {"squared hinge", "car: 8.41"} <= set(texts(made.panel))
    made.session.change(loss="softmax")
    made.session.settle()
    assert "only incorrect class" in made.panel.note.text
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


def test_bars_part_at_zero_and_the_margin_and_lose_no_term():
    leads = np.array([-50, -0.01, 0, 0.01, 0.69, 0.7, 80])
    edges, counts = binned(leads, -1.3, 2.6, 0.7)
    zones = edges[1:] <= 0, (edges[:-1] >= 0) & (edges[1:] <= 0.7), edges[:-1] >= 0.7
    assert [counts[zone].sum() for zone in zones] == [3, 2, 2]
    assert (counts[0], counts[-1]) == (1, 1)


@pytest.mark.parametrize("margin", [5, 1e9])
def test_bars_stay_on_an_axis_that_ends_before_the_margin(stand, margin):
    plot = stand("hinge", size=SIZE, options={"curve": False}, margin=margin).panel.plot
    low, high = plot.view.viewRange()[0]
    edges, counts = binned(np.array([-1, 1, 2 * margin]), low, high, margin)
    assert high < margin
    assert (np.diff(edges) > 0).all()
    assert (edges[-1], counts[-1], counts.sum()) == (high, 1, 3)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_batch_drains_while_the_band_stays_large(stand, loss):
    made, wrong = stand("hinge", size=SIZE, loss=loss), []
    for steps in (0, 100):
        made.session.step(steps)
        made.session.settle()
        plot, shown = made.panel.plot, texts(made)
        wrong.append(float(shown[shown.index("incorrect") - 1].rstrip("%")))
        assert wrong[-1] == pytest.approx(100 * np.mean(plot.content.batch <= 0), abs=0.5)
        assert plot.to_pixel(1, 0).x() - plot.to_pixel(0, 0).x() > plot.area.width() / 6
    assert wrong[1] < wrong[0] / 4


def test_a_large_batch_is_capped_and_says_so(stand):
    made = stand("hinge", size=(340, 300), batch_size=1000)
    assert len(made.panel.plot.content.batch) == 200 * 9
    assert "200 of 1,000" in made.panel.note.text


@pytest.mark.parametrize("loss", ["svm", "softmax"])
def test_a_crowd_of_rivals_is_named_from_the_costliest(stand, loss):
    made = stand("hinge", steps=100, size=(340, 250), loss=loss)
    for row in range(15):
        made.session.select(row=row)
        made.session.settle()
        content, shown = made.panel.plot.content, texts(made)
        ranked = [
            content.names[content.incorrect.classes[i]]
            for i in content.incorrect.differences.argsort()
        ]
        named = [name for name in ranked if name in shown]
        assert len(named) < 7
        assert bool(named) != ("all 9 classes →" in shown)
        assert named == ranked[: len(named)]


@pytest.mark.parametrize("size", [(260, 220), (340, 250), SIZE])
def test_the_softmax_curve_keeps_off_the_name_of_the_zero_one_loss(stand, size):
    plot = stand("hinge", steps=100, size=size, loss="softmax", learning_rate=0.5).panel.plot
    leads = np.linspace(*plot.view.viewRange()[0], 2000)
    curve = plot.to_pixels(leads, np.logaddexp(0, -leads))
    words = [
        each.rect
        for each in painted_text(plot.viewport())
        if each.text in ("0-1 loss", "0-1", "loss")
    ]
    assert words
    assert not any(rect.contains(x, y) for rect in words for x, y in curve.tolist())


def test_a_margin_past_the_end_of_the_axis_is_left_unnamed(stand):
    made = stand("hinge", "worked-svm", size=SIZE)
    made.panel.plot.set_range((-3, 0.5), (0, 4))
    shown = texts(made.panel)
    assert "hinge" in shown
    assert "ε = 1" not in shown


def test_ties_join_the_first_bar_when_a_zoom_leaves_out_zero(stand):
    made = stand("hinge", size=SIZE)
    made.session.edit(np.zeros_like(made.session.moment.params))
    made.session.settle()
    plot = made.panel.plot
    plot.navigation.zoom(8, QPointF(2, 0))
    low, high = plot.view.viewRange()[0]
    assert low > 0
    assert not plot.content.batch.any()
    made.grab()
    assert binned(plot.content.batch, low, high, 1)[1][0] == len(plot.content.batch)
