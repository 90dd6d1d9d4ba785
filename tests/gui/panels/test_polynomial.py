import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import SHIFT, click_plot, drag
from tests.gui.support import ROOMS


def losses(panel):
    return float(panel.values()["train_loss"]), float(panel.values()["test_loss"])


def test_a_line_underfits_a_cubic_fits_and_degree_nine_overfits(stand):
    shown = stand("polynomial", "blobs", size=(800, 480))
    panel, line = shown.panel, losses(shown.panel)
    for _ in range(2):
        QTest.keyClick(panel.degree.slider, Qt.Key.Key_Up)
    cubic = losses(panel)
    click_plot(panel.chart, 9, -1)
    wild = losses(panel)
    assert (panel.options.degree, panel.values()["best_degree"]) == (9, "3")
    assert line[0] > 3 * cubic[0]
    assert wild[0] == 0
    assert wild[1] > line[1] > cubic[1]
    panel.set_options(penalty=True)
    assert losses(panel)[1] < wild[1] / 10


def test_a_dragged_point_is_fitted_kept_in_the_options_and_reset(stand):
    shown = stand("polynomial", "blobs", options={"degree": 3})
    panel, before = shown.panel, shown.panel.points
    drag(panel.plot, before[4], (0.0, 1.8))
    assert panel.options.points[4] == pytest.approx((0, 1.8), abs=0.02)
    x, y = panel.points.T
    expected = np.mean((np.polyval(np.polyfit(x, y, 3), x) - y) ** 2)
    assert losses(panel)[0] == pytest.approx(expected, abs=5e-4)
    shown.session.settle()
    next(each for each in panel.bar.options if each.title == "Reset points").button.click()
    assert np.array_equal(panel.points, before)


def test_points_move_by_key_and_stay_in_view(stand):
    panel = stand("polynomial", "blobs").panel
    QTest.keyClick(panel.plot, Qt.Key.Key_Up)
    for _ in range(60):
        QTest.keyClick(panel.plot, Qt.Key.Key_Up, SHIFT)
    assert panel.points[1, 1] == 2.2


def test_points_on_top_of_each_other_still_fit(stand):
    options = {"degree": 9, "points": [(0.5, 1), (0.5, -1)]}
    assert losses(stand("polynomial", "blobs", options=options).panel)[0] == 1


@pytest.mark.parametrize(("size", "look"), [((320, 270), None), *ROOMS])
def test_it_is_legible(stand, size, look):
    options = {"degree": 9, "test": True, "truth": True, "penalty": True, "l2": 0}
    shown = stand("polynomial", "blobs", size=size, look=look, options=options)
    assert "Training loss 0.000" in texts(shown)
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def test_degrees_side_by_side_share_their_points(stand):
    shown = stand("polynomial", "blobs", size=(900, 480), options={"compare": (1, 3, 9)})
    panel = shown.panel
    drag(panel.fits[2], panel.points[4], (-0.1, -1))
    assert panel.points[4] == pytest.approx((-0.1, -1), abs=0.03)
    x, y = panel.points.T
    for degree in (1, 3):
        misses = np.polyval(np.polyfit(x, y, degree), x) - y
        assert f"training {np.mean(misses**2):.3f}" in texts(shown)
    assert not any(text.startswith("validation") for text in texts(shown))


def test_a_zoom_in_one_fit_does_not_limit_a_drag_in_another(stand):
    panel = stand("polynomial", "blobs", size=(900, 480), options={"compare": (1, 3, 9)}).panel
    panel.fits[0].navigation.zoom(8, QPointF(0.8, 1.5))
    drag(panel.fits[2], panel.points[4], (-0.1, -1))
    assert panel.points[4] == pytest.approx((-0.1, -1), abs=0.03)
