"""In fast play, what would barely move is left as it is. It must never fall visibly behind."""

import math

import pytest

from linearlens.engine.analysis.score_differences import batch_differences
from linearlens.engine.training.evaluation import evaluate
from linearlens.gui.panels.curve.panel import LEAST_GROWTH


@pytest.fixture
def held_readout(monkeypatch):
    """The readout never changes during play, however slow this computer is."""
    monkeypatch.setattr("linearlens.gui.session.frames.READOUTS_A_SECOND", 1e-12)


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
    window_on, qtbot, held_readout, key, lag_of, most
):
    # With the numbers held, only a move can bring a panel up to date.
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


def test_fast_play_evaluates_few_steps_and_a_pause_fills_in_the_rest(
    window_on, qtbot, held_readout
):
    session = window_on("fashion").session
    session.step(64)
    session.settle()
    session.set_speed(120)
    session.play()
    qtbot.waitUntil(lambda: session.moment.iteration >= 90, timeout=60_000)
    moment = session.moment
    steps = [each.iteration for each in moment.branch.evaluations if each.iteration > 64]
    assert len(steps) <= (moment.iteration - 64) / 3
    session.pause()
    session.settle()
    moment = session.moment
    assert not moment.branch.unmeasured
    (exact,) = evaluate(moment.inputs, [moment.state])
    assert moment.evaluation.iteration == moment.iteration
    assert moment.evaluation.train == pytest.approx(exact.train)


def test_the_hinge_bars_wait_with_their_percentages_while_its_points_move(
    window_on, qtbot, held_readout
):
    window = window_on("fashion")
    session, plot = window.session, window.stage.panels["hinge"].plot
    session.play()
    qtbot.waitUntil(lambda: session.moment.iteration > 1)
    first, step = plot.content, session.moment.iteration
    qtbot.waitUntil(lambda: session.moment.iteration > step + 2)
    assert plot.content.batch is first.batch
    assert (plot.content.incorrect.differences != first.incorrect.differences).any()
    session.pause()
    session.settle()
    moment = session.moment
    loss = moment.settings.loss_function
    exact = batch_differences(moment.inputs, moment.params, moment.next_batch, loss)
    assert plot.content.batch == pytest.approx(exact)


def test_templates_skip_changes_too_small_to_see(window_on, qtbot, held_readout):
    window = window_on("fashion", learning_rate=1e-6)
    session, grid = window.session, window.stage.panels["templates"].grid
    session.step(1000)
    session.settle()
    session.play()
    qtbot.waitUntil(lambda: session.moment.iteration > 1001)
    first, step = grid.maps, session.moment.iteration
    qtbot.waitUntil(lambda: session.moment.iteration > step)
    assert grid.maps is first
    session.pause()
    session.settle()
    assert (grid.maps.values == session.moment.params[:, :-1]).all()
