"""Every plot zooms and pans in the same way, and has the same way back."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linearlens.engine.explain.wording import read_number
from linearlens.gui.export.pictures import picture_bytes
from linearlens.gui.plots.ink import InkLayer, stroke_on
from linearlens.gui.plots.plot import Plot
from tests.gui.audit import text_faults, texts
from tests.gui.support import hit

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


def plots_of(widget):
    return [plot for plot in widget.findChildren(Plot) if plot.isVisible()]


def ranges(plot):
    return np.array(plot.view.viewRange())


def scroll(plot, notches, at=None):
    at = at or plot.area.center()
    turn = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, PLAIN
    event = QWheelEvent(at, plot.mapToGlobal(at), *turn, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(plot.viewport(), event)


def drag(plot, start, by, held=PLAIN, button=LEFT):
    QTest.mousePress(plot.viewport(), button, held, start)
    QTest.mouseMove(plot.viewport(), start + by)
    QTest.mouseRelease(plot.viewport(), button, held, start + by)


@pytest.mark.parametrize(
    "panel",
    [
        "curve",
        "hinge",
        "plane",
        "landscape",
        "descent",
        "polynomial",
        "clusters",
        "search",
        "sweep",
    ],
)
def test_each_plot_zooms_pans_and_goes_back(stand, panel):
    made = stand(panel, "blobs", steps=30, size=(900, 600))
    assert plots_of(made)
    for plot in plots_of(made):
        whole = ranges(plot)
        assert "Whole view" not in texts(made)
        at = plot.area.center() + QPointF(20, -30)
        pointed = plot.to_data(at).toTuple()
        scroll(plot, 4, at)
        assert (pointed - ranges(plot)[:, 0]) == pytest.approx((pointed - whole[:, 0]) * 0.8**4)
        made.session.settle()
        assert "Whole view" in texts(made)
        assert b"Whole view" not in picture_bytes(made, "svg")
        before = ranges(plot)
        drag(plot, at.toPoint(), QPoint(40, 0), CONTROL)
        share = (ranges(plot) - before) / np.diff(before)
        assert share == pytest.approx(np.array([[-40, -40], [0, 0]]) / plot.area.width(), abs=1e-6)
        made.session.settle()
        assert made.session.moment.iteration == 30
        QTest.mouseClick(plot.whole_view_button, LEFT)
        made.session.settle()
        assert not plot.whole_view_button.isVisible()
        assert (abs(ranges(plot) - whole) < 0.05 * np.diff(whole)).all()


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("notches", [1, 5, 12, 60])
def test_each_tick_of_a_zoomed_curve_stands_at_its_value(stand, log, notches):
    made = stand("curve", "blobs", steps=400, options={"log": log, "log_time": log})
    plot = made.panel.plot
    scroll(plot, notches, QPointF(made.panel.time.pixel(200), plot.height() - 2))
    scroll(plot, notches, QPointF(1, plot.area.center().y()))
    made.session.settle()
    assert text_faults(made) == []
    for axis, (low, high), length in zip(
        (plot.x_axis, plot.y_axis), ranges(plot), plot.area.size().toTuple(), strict=True
    ):
        places, words = zip(*axis.ticks(low, high, length, plot.look), strict=True)
        assert len(set(words)) == len(words) > 1
        assert list(map(read_number, words)) == pytest.approx(axis.value_at(np.array(places)))


def test_a_zoomed_curve_stays_still_as_the_run_grows_and_still_scrubs(stand):
    made = stand("curve", "blobs", steps=100, options={"log_time": False})
    plot = made.panel.plot
    scroll(plot, 5)
    before = ranges(plot)
    made.session.step(400)
    made.session.settle()
    assert np.array_equal(ranges(plot), before)
    end = QPointF(plot.to_pixel(60, 0).x(), plot.area.center().y()).toPoint()
    drag(plot, end - QPoint(30, 0), QPoint(30, 0))
    made.session.settle()
    assert made.session.moment.iteration == 60
    assert np.array_equal(ranges(plot), before)
    scroll(plot, -40)
    assert not plot.navigation.is_zoomed
    assert ranges(plot)[0, 1] >= 500


def test_ink_stays_on_its_data_through_a_zoom(stand):
    made = stand("curve", "blobs", steps=50)
    plot = made.panel.plot
    corner = plot.mapTo(made.panel, QPoint()).toTuple()
    middle = np.array(plot.area.center().toTuple())
    drawn = middle + np.array([(-20, 10), (30, -15)])
    before = [plot.to_data(QPointF(*pixel)).toTuple() for pixel in drawn.tolist()]
    ink = InkLayer(made.panel)
    ink.set_strokes([stroke_on(made.panel, "curve", "pen", drawn + corner)])
    scroll(plot, 3)
    made.session.settle()
    ((_, pixels, _),) = ink.placed()
    corner = plot.mapTo(made.panel, QPoint()).toTuple()
    assert pixels - corner == pytest.approx(plot.to_pixels(*np.transpose(before)))
    assert np.ptp(pixels[:, 0]) > 90


def test_a_change_of_scale_ends_the_zoom(stand):
    made = stand("curve", "blobs", steps=50, options={"log": True})
    scroll(made.panel.plot, 3)
    made.panel.set_options(log=False)
    made.session.settle()
    assert ranges(made.panel.plot)[1, 0] == 0
    assert not made.panel.plot.navigation.is_zoomed


def test_a_drag_on_nothing_pans_as_far_as_the_edge(stand):
    made = stand("polynomial", "blobs", size=(900, 600))
    plot = made.panel.fits[0]
    whole = ranges(plot)
    scroll(plot, 2)
    drag(plot, QPoint(3, 200), QPoint(2000, 0))
    assert ranges(plot)[0, 0] == pytest.approx(whole[0, 0])
    assert np.diff(ranges(plot)) == pytest.approx(np.diff(whole) * 0.64)


def test_the_keys_zoom_pan_and_go_back(window_on):
    window = window_on("blobs")
    window.stage.toggle_enlarged("curve")
    window.session.step(20)
    window.session.settle()
    plot = window.stage.panels["curve"].plot
    for key in ("Z", "Z", "Z", "Shift+Z"):
        hit(window, key)
    before = ranges(plot)
    assert np.diff(before)[1] == pytest.approx(np.diff(plot.navigation.whole)[1] * 0.64)
    hit(window, "Alt+Left")
    assert ranges(plot)[0, 0] < before[0, 0]
    assert window.session.moment.iteration == 20
    hit(window, "V")
    assert not plot.navigation.is_zoomed
