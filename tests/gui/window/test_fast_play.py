"""In fast play, what would barely move is left as it is. It must never fall visibly behind."""

import math

import pytest

from linearlens.gui.panels.curve.panel import LEAST_GROWTH


def curve_lag(panel, moment):
    batches = panel.lines[0].curve
    return panel.time.pixel(moment.iteration - 1) - panel.time.pixel(batches.x[-1])


def map_lag(panel, moment):
    view, content = panel.maps[0], panel.maps[0]._content
    drawn = content.trails[-1].course.tail.points[-1]
    true = content.chart.plane.locate(moment.params)[:2]
    return math.dist(view.pixel_of(*drawn).toTuple(), view.pixel_of(*true).toTuple())


@pytest.mark.parametrize(
    ("key", "lag_of", "most"), [("curve", curve_lag, LEAST_GROWTH + 1), ("landscape", map_lag, 2)]
)
def test_a_panel_skips_small_moves_and_catches_up_on_a_pause(
    window_on, qtbot, monkeypatch, key, lag_of, most
):
    # With the numbers held, only a move can bring a panel up to date.
    monkeypatch.setattr("linearlens.gui.session.frames.READOUTS_A_SECOND", 1e-12)
    window = window_on("blobs")
    session, panel, lags = window.session, window.stage.panels[key], []
    session.step(200)
    session.set_speed(120)
    session.settle()
    session.panels_drawn.connect(lambda: lags.append(lag_of(panel, session.moment)))
    session.play()
    qtbot.waitUntil(lambda: session.moment.iteration > 300 and max(lags) > 1e-6, timeout=60_000)
    session.pause()
    session.settle()
    assert max(lags) < most
    assert lags[-1] == pytest.approx(0, abs=1e-6)
