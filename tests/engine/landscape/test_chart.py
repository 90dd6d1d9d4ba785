"""The three planes: what they claim is checked against plain NumPy."""

from functools import cache

import numpy as np
import pytest

from linearlens.engine.data import load_dataset
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.explain.landscape import arrow_name, examples_in_full, path_labels
from linearlens.engine.landscape import Box, Request, make_chart
from linearlens.engine.landscape.scale import Scale
from linearlens.engine.landscape.views import VIEWS, influential_pair
from linearlens.engine.run import Run
from linearlens.engine.settings import FULL_BATCH, Settings

BOTH = ("loss", "zero-one")
PAIR = ((0, 0), (0, 1))
named = cache(load_dataset)


def made_up(x, classes):
    split = Split(x, np.arange(len(x)) % classes)
    return Dataset("Made up", [f"c{k}" for k in range(classes)], split, split, split)


def trained(data="blobs", steps=0, **settings):
    run = Run(named(data) if isinstance(data, str) else data, Settings(**settings))
    run.step(steps)
    return run


def chart_of(run, last=None, points=300, **request):
    return make_chart(run.moment(), Request(points=points, **request), last)


def svm_loss_and_errors(run, rows, params):
    x, y = run.inputs(rows).astype(float), run.data.train.y[rows]
    scores = x @ params[:, :-1].T + params[:, -1]
    terms = (scores - scores[np.arange(len(y)), y][:, None] + 1).clip(0)
    loss = terms.sum(axis=1).mean() - 1 + run.settings.l2 * (params[:, :-1] ** 2).sum()
    return loss, (scores.argmax(axis=1) != y).mean()


def test_the_whole_run_plane_is_the_principal_one():
    run = trained("fashion", 200)
    chart = chart_of(run)
    points = np.array([state.params.ravel() for state in run.moment().branch.path], float)
    points -= points.mean(axis=0)
    variances = np.linalg.svd(points, compute_uv=False) ** 2
    held = ((points @ chart.plane.basis[1:].reshape(2, -1).T) ** 2).sum() / variances.sum()
    assert held == pytest.approx(variances[:2].sum() / variances.sum(), abs=0.005)
    assert examples_in_full(chart.examples) == f"2,000 of {len(run.data.train):,} images"


@pytest.mark.parametrize(("steps", "error"), [(8, 1e-6), (1500, 0.02)])
def test_the_share_is_of_every_step_though_few_are_kept(steps, error):
    run = trained("fashion", batch_size=4)
    points = [run.state.params.ravel()]
    for _ in range(steps):
        run.step()
        points.append(run.state.params.ravel())
    points = points - np.mean(points, axis=0, dtype=float)
    chart = chart_of(run)
    held = ((points @ chart.plane.basis[1:].reshape(2, -1).T) ** 2).sum() / (points**2).sum()
    assert chart.share == pytest.approx(held, abs=error)
    assert f"{chart.share:.1%} of the path" in chart.plane_note.full


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("on_batch", [False, True])
def test_surface_path_and_hover_are_true_on_the_same_images(view, on_batch):
    run = trained("fashion", 6)
    chart = chart_of(run, view=view, surfaces=BOTH, on_batch=on_batch)
    rows = chart.examples.rows
    assert np.array_equal(rows, run.next_batch) == on_batch
    for i, state in list(enumerate(chart.track.states))[::3]:
        found = [loss_grid.on_path[i] for loss_grid in chart.loss_grids]
        assert found == pytest.approx(svm_loss_and_errors(run, rows, state.params), abs=3e-4)
    spot = chart.point_at(chart.a[3], chart.b[5])
    expected = pytest.approx(svm_loss_and_errors(run, rows, spot.params), abs=3e-4)
    assert [spot.loss, 1 - spot.accuracy] == expected
    assert [loss_grid.values[3, 5] for loss_grid in chart.loss_grids] == expected


def test_the_first_screen_looks_ahead_and_leaves_the_run_alone():
    run = trained("fashion")
    first = chart_of(run)
    assert (run.iteration, run.length) == (0, 0)
    assert "of the next 120 steps" in first.plane_note.full
    assert np.ptp(first.loss_grids[0].values) > 5
    run.step(60)
    later = chart_of(run, first)
    assert (later.plane, later.box) == (first.plane, first.box)
    assert later.loss_grids[0].values is first.loss_grids[0].values


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_the_plane_is_steady_never_flips_and_keeps_the_path_in_view(optimizer):
    run, chart, planes = trained("fashion", optimizer=optimizer, batch_size=16), None, set()
    for _ in range(20):
        chart = chart_of(run, chart, points=30)
        planes.add(chart.plane)
        assert chart.box.inside(chart.track.points).all()
        assert chart.track.points[0, 0] < 0 < chart.track.points[0, 1]
        run.step(15)
    assert len(planes) <= 6


def test_a_frame_of_the_users_own_holds_the_plane():
    run = trained(steps=3)
    first = chart_of(run)
    run.step(500)
    chart = chart_of(run, first, box=Box(1, 2, 4, 2))
    assert chart.plane is first.plane
    assert (chart.a[0], chart.a[-1], chart.b[0], chart.b[-1]) == (-1, 3, 1, 3)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov", "adam"])
@pytest.mark.parametrize("batch_size", [8, FULL_BATCH])
def test_the_step_lies_in_its_plane(optimizer, batch_size):
    run = trained(steps=4, optimizer=optimizer, batch_size=batch_size, loss="softmax")
    chart = chart_of(run, view="step")
    run.step()
    np.testing.assert_allclose(chart.plane.at(*chart.track.points[1]), run.state.params, atol=1e-12)
    arrows = {arrow_name(chart, arrow): np.array(arrow[1:3]) for arrow in chart.framing.arrows}
    assert ("velocity" in arrows) == (optimizer in ("momentum", "nesterov"))
    if optimizer in ("sgd", "momentum"):
        total = arrows.get("batch gradient", arrows["full gradient"]) + arrows.get("velocity", 0)
        np.testing.assert_allclose(total, chart.track.points[1], atol=1e-12)
    slopes = [chart.point_at(*h).loss - chart.point_at(*-h).loss for h in np.eye(2) * 1e-6]
    downhill = arrows["full gradient"] / np.linalg.norm(arrows["full gradient"])
    np.testing.assert_allclose(downhill, -np.array(slopes) / np.linalg.norm(slopes), atol=1e-5)


def test_with_two_weights_every_step_lies_on_the_surface():
    run = trained("ravine", 5)
    run.change(trainable=PAIR)
    run.step(300)
    chart = chart_of(run, view="weights")
    assert chart.track.iterations.tolist() == list(range(5, 306))
    for i in (0, 38, 300):
        run.seek(5 + i)
        assert chart.track.points[i].tolist() == run.weights[0].tolist()
        assert chart.point_at(*run.weights[0]).loss == pytest.approx(chart.loss_grids[0].on_path[i])


@pytest.mark.parametrize("hurried", [False, True])
def test_two_weights_shows_the_whole_weighted_and_penalized_loss(hurried):
    weights = tuple(np.linspace(0.5, 3, 10).tolist())
    run = trained("fashion", 5, loss="softmax", class_weights=weights, l1=1e-3, l2=1e-2)
    run.change(trainable=influential_pair(run.moment()))
    run.step(3)
    chart = chart_of(run, view="weights", hurried=hurried)
    x, y = run.inputs(np.arange(len(run.data.train))).astype(float), run.data.train.y

    def total(params):
        w = params[:, :-1].astype(float)
        scores = x @ w.T + params[:, -1]
        each = np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(y)), y]
        return (each * np.take(weights, y)).mean() + 1e-3 * abs(w).sum() + 1e-2 * (w**2).sum()

    (loss_grid,) = chart.loss_grids
    corner = total(chart.plane.at(chart.a[0], chart.b[-1]))
    assert [loss_grid.values[0, -1], loss_grid.on_path[-1]] == pytest.approx(
        [corner, total(run.state.params)], rel=1e-5
    )


def test_descent_settles_on_the_drawn_minimum():
    run = trained("fashion", 200)
    run.change(trainable=influential_pair(run.moment()))
    run.step(600)
    chart = chart_of(run, view="weights", points=10_000)
    values = chart.loss_grids[0].values
    i, j = np.unravel_index(values.argmin(), values.shape)
    late = chart.track.points[chart.track.iterations > 400]
    assert (abs(late.mean(axis=0) - (chart.a[i], chart.b[j])) < late.std(axis=0)).all()
    assert "exact" in chart.plane_note.full


def test_a_split_too_large_to_map_whole_is_not_called_exact(monkeypatch):
    monkeypatch.setattr("linearlens.engine.landscape.chart.LASTING_SCORES", 30_000)
    chart = chart_of(trained("fashion", trainable=((0, 300), (0, 400))), view="weights")
    assert len(chart.examples.rows) == 3000
    assert "estimate" in chart.plane_note.full


def test_a_step_that_diverges_is_called_neither_exact_nor_still():
    run = trained(learning_rate=1e6, squared=True, steps=50)
    assert chart_of(run, view="step").plane_note.full == "The next step diverges"


def test_the_default_pair_is_a_class_in_the_plane_or_two_telling_pixels():
    assert influential_pair(trained().moment()) == PAIR
    x = np.zeros((40, 3, 3, 1), np.uint8)
    x[::2, 0, 1] = x[::2, 0, 2] = 250
    x[:30:2, 2, 2] = 200
    (_, first), (_, second) = influential_pair(trained(made_up(x, 2)).moment())
    assert first in (1, 2)
    assert second == 8


def test_other_runs_are_labelled_and_kept_in_view():
    run = trained("ravine", 60, trainable=PAIR, optimizer="momentum", learning_rate=0.5)
    run.pin()
    end = run.weights[0].tolist()
    run.seek(0)
    run.change(optimizer="sgd")
    chart = chart_of(run, view="weights")
    (other,) = chart.others
    assert [*path_labels(chart).values()] == ["SGD", "Momentum"]
    assert other.track.points[-1].tolist() == end
    assert chart.box.inside(other.track.points).all()


def test_runs_on_other_features_are_left_out():
    x = np.random.default_rng(0).integers(256, size=(12, 8, 8, 3), dtype=np.uint8)
    run = trained(made_up(x, 2), 3)
    before = chart_of(run)
    run.change(features="colour")
    assert run.moment().others
    assert chart_of(run, before).others == ()
    assert before.course(run.moment(), run.moment().branch).tail.states == ()


def test_the_live_path_follows_play_seeks_and_new_branches():
    run = trained(steps=5)
    chart, track = chart_of(run), None
    for act in (lambda: run.step(300), lambda: run.seek(201), run.reset):
        act()
        moment = run.moment()
        track = chart.course(moment, moment.branch, track)
        drawn = [*chart.track.iterations[: track.settled], *track.tail.iterations]
        assert (np.diff(drawn) >= 0).all()
        assert {s.iteration for s in moment.branch.path if s.iteration <= run.iteration} <= {*drawn}
        assert tuple(track.tail.places[-1]) == chart.plane.locate(run.state.params)


def edited(run, params):
    run.edit_params(np.broadcast_to(params, run.state.params.shape))
    return run


NOISE = np.random.default_rng(0).normal(size=(200, 70))
AWKWARD = {
    "rate 0": lambda: trained(learning_rate=0),
    "rate 0 from zero": lambda: trained(learning_rate=0, start_spread=0, loss="softmax"),
    "no gradient": lambda: edited(trained("worked-svm"), 9 * np.eye(3, 4)),
    "one weight": lambda: trained(trainable=((0, 0),)),
    "identical images": lambda: trained(made_up(np.full((6, 9, 9, 1), 7, np.uint8), 2)),
    "huge": lambda: edited(trained(made_up(NOISE, 2), loss="softmax", l2=0), NOISE[:2, :1] * 1e11),
    "diverging": lambda: trained(learning_rate=1e6, squared=True),
    "worked-svm": lambda: trained("worked-svm"),
    "worked-pixels": lambda: trained("worked-pixels", loss="softmax"),
    "worked-step": lambda: trained("worked-step", l1=0.1),
    "one column": lambda: trained(made_up(NOISE[:, :1], 2), bias=False),
    "100 classes": lambda: trained(made_up(NOISE[:, :3], 100), batch_size=5),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("view", VIEWS)
def test_awkward_runs_still_give_a_picture(case, view):
    run, chart = AWKWARD[case](), None
    if view == "weights":
        run.change(trainable=influential_pair(run.moment()))
    for _ in range(2):
        chart = chart_of(run, chart, points=60, view=view, surfaces=BOTH)
        axes = chart.plane.basis[1:].reshape(2, -1)
        np.testing.assert_allclose(axes @ axes.T, np.eye(2), atol=1e-9)
        assert (np.diff(chart.a) > 0).all()
        assert chart.box.inside(chart.track.points).all()
        assert np.ptp(chart.loss_grids[0].values) > 0
        assert chart.plane_note.full
        for _, values, on_path, scale in chart.loss_grids:
            assert scale.low <= min(values.min(), on_path.min())
            assert max(values.max(), on_path.max()) <= scale.high * (1 + 1e-8) < np.inf
            assert (np.diff([scale.low, *scale.ticks(4), scale.high]) > 0).all()
        run.step(7)


def test_a_scale_gives_a_deep_valley_its_share_of_colours():
    surface = np.linspace(0, 1, 500) ** 4 * 90 + 1
    scale = Scale.fit(surface, np.array([]))
    assert 0.45 < scale.place(np.median(surface)) < 0.75
    np.testing.assert_allclose(scale.value(scale.place(surface)), surface)
    assert Scale.fit(surface[:-5], np.array([2.0]), scale) is scale
    assert all(tick == float(f"{tick:.2g}") for tick in scale.ticks(4))


def test_a_flat_error_rate_is_shown_on_a_bar_that_ends_at_all_wrong():
    assert Scale.fit(np.full(4, 2 / 3), np.array([]))[:2] == (0, 1)


def test_two_pixels_get_a_rate_that_takes_them_down_their_valley():
    run = trained("fashion", 30)
    run.change(trainable=influential_pair(run.moment()))
    run.step(150)
    loss_grid = chart_of(run, view="weights").loss_grids[0]
    start, end = loss_grid.on_path[[0, -1]] - loss_grid.values.min()
    assert end < start / 5
