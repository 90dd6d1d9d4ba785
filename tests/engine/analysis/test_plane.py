import numpy as np
import pytest

from linearlens.engine import LensError, Run, Settings, load_dataset, regions
from linearlens.engine.analysis.contours import outlines
from linearlens.engine.analysis.plane import Slice, linear_decisions, params_for_line


def area(loop):
    x, y = loop.T
    return (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def scores(run, points):
    return run.preprocessing.transform(points) @ run.weights.T + run.bias


def test_a_ring_has_an_outline_and_a_hole():
    radius = np.hypot(*(np.indices((81, 81)) - 40))
    loops = outlines(10 - np.abs(radius - 20))
    assert sorted(map(area, loops)) == pytest.approx([-np.pi * 100, np.pi * 900], rel=0.01)


def test_outlines_close_along_the_edge_and_through_saddles():
    assert [area(loop) for loop in outlines(np.ones((3, 5)))] == [8]
    assert outlines(np.zeros((3, 5))) == []
    heights = np.random.default_rng(0).normal(size=(20, 30))
    assert all((loop[0] == loop[-1]).all() for loop in outlines(heights))


@pytest.mark.parametrize("features", ["quadratic", "random-relu"])
def test_curved_borders_and_margins_are_where_the_scores_say(features):
    run = Run(load_dataset("rings"), Settings(features=features))
    run.step(200)
    view = regions.view_of(run.data)
    decisions = linear_decisions(
        Slice(run.preprocessing, (0, 1), view, {}), run.state, margins=True
    )
    for found, difference in ((decisions.regions, 0), (decisions.zero_loss_regions, 1)):
        (loop,) = found[0]
        assert scores(run, loop) @ (1, -1) == pytest.approx(difference, abs=0.03)
    grid = regions.class_grid(run.preprocessing, run.state.params, view, (9, 9))
    assert np.array_equal(grid.ravel(), scores(run, view.grid(9, 9)).argmax(axis=1))
    with pytest.raises(LensError, match="curved"):
        regions.borders(run.preprocessing, run.state.params, view)


@pytest.mark.parametrize("way", [1, -1])
def test_a_line_gives_its_sides_to_the_classes_that_do_best(way):
    run = Run(load_dataset("two-modes"))
    ends = np.array([(-3, 0.1), (2, -0.1)])[::way]
    run.edit_params(params_for_line(run.preprocessing, (0, 1), ends))
    x, y = run.data.train.x.T
    expected = np.where(y > 0.1 - 0.04 * (x + 3), 1, 2)
    assert np.array_equal(scores(run, run.data.train.x).argmax(axis=1), expected)
