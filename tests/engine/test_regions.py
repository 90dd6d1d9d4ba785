from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from sklearn.neighbors import KNeighborsClassifier

from linearlens.engine import regions
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import Split, load_dataset
from linearlens.engine.model.inputs import Inputs

BLOBS = load_dataset("blobs")
# Far from standard, so that a slip in undoing the standardisation shows.
SPLITS = {name: BLOBS.split(name) for name in ("train", "val", "test")}
DATA = replace(BLOBS, **{n: Split(s.x * [30, 0.5] + [100, -7], s.y) for n, s in SPLITS.items()})
INPUTS, VIEW = Inputs(DATA), regions.view_of(DATA)
AREA = (VIEW.right - VIEW.left) * (VIEW.top - VIEW.bottom)
random_params = pytest.mark.parametrize("params", np.random.default_rng(0).normal(size=(6, 5, 3)))


def points_in_poly(points, polygon):
    return pytest.importorskip("skimage.measure").points_in_poly(points, polygon)


def scores(points, params):
    return INPUTS.transform(points) @ params[:, :2].T + params[:, 2]


@random_params
def test_regions_tile_the_view_as_the_classifier_predicts(params):
    points = VIEW.grid(30, 40)
    predicted = scores(points, params).argmax(axis=1)
    assert np.array_equal(regions.class_grid(INPUTS, params, VIEW, (30, 40)).ravel(), predicted)
    polygons = regions.class_regions(INPUTS, params, VIEW)
    assert sum(ConvexHull(p).volume for p in polygons if len(p)) == pytest.approx(AREA)
    for label, polygon in enumerate(polygons):
        assert not len(polygon) or points_in_poly(points[predicted == label], polygon).all()


@random_params
@pytest.mark.parametrize("margin", [0.0, 0.7])
def test_the_lead_on_a_margin_line_is_the_margin(params, margin):
    lines = regions.margin_lines(INPUTS, params, VIEW, margin)
    assert lines
    for label, runner_up, ends in lines:
        table = scores(ends, params)
        np.testing.assert_allclose(table[:, label] - table[:, runner_up], margin, atol=1e-9)
        np.testing.assert_allclose(
            table[:, runner_up], np.delete(table, label, 1).max(1), atol=1e-9
        )
    if not margin:
        assert len(regions.borders(INPUTS, params, VIEW)) == len(lines) / 2


def test_zero_weights_give_everything_to_the_first_class():
    zeros = np.zeros((3, 3))
    assert [len(p) for p in regions.class_regions(INPUTS, zeros, VIEW)] == [4, 0, 0]
    assert regions.margin_lines(INPUTS, zeros, VIEW, 1.0) == []
    assert not np.diff(regions.weight_arrows(INPUTS, zeros, VIEW), axis=1).any()


@random_params
def test_arrows_follow_each_scores_gradient_and_stay_in_view(params):
    tails, tips = regions.weight_arrows(INPUTS, params * 1e6, VIEW).swapaxes(0, 1)
    gradients = (scores(np.eye(2), params) - scores(np.zeros((1, 2)), params)).T
    ratios = (tips - tails) / gradients
    np.testing.assert_allclose(ratios, abs(ratios[0, 0]), rtol=1e-6)
    assert points_in_poly(tips, VIEW.corners).all()


def test_the_neighbour_grid_agrees_with_scikit_learn():
    peer = KNeighborsClassifier(3).fit(INPUTS.transform(DATA.train.x), DATA.train.y)
    grid = regions.neighbour_grid(INPUTS, VIEW, 3, shape=(20, 30))
    assert np.array_equal(grid.ravel(), peer.predict(INPUTS.transform(VIEW.grid(20, 30))))
    assert (grid[0, 0], grid[0, -1], grid[-1, 15]) == (0, 1, 2)


def test_other_data_is_refused():
    with pytest.raises(LensError, match="two columns"):
        regions.view_of(load_dataset("worked-svm"))
