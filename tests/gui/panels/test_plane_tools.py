import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.neighbors import NearestNeighbors

from linearlens.engine import Run, load_dataset
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.explain.wording import percent
from linearlens.engine.storage.table import table_csv
from linearlens.gui.panels.plane.lift import Lift
from linearlens.gui.plots.camera import Camera
from tests.gui.audit import text_faults
from tests.gui.panels.gestures import SHIFT, choose, click_plot, drag, press


def scores(moment, points):
    inputs = moment.inputs.transform(np.array(points, float))
    return inputs @ moment.params[:, :-1].T + moment.params[:, -1]


def table(count, columns):
    x = np.random.default_rng(0).normal(size=(count, columns)) + np.arange(columns)
    split = Split(x, (x[:, -1] > columns - 1).astype(np.int64))
    return Dataset("Table", ["low", "high"], split, split.take(np.arange(50)), split)


def stroke(shown, start, end, **options):
    choose(shown, **options)
    drag(shown.panel.field, start, end)
    shown.session.settle()
    return shown.session.moment.data


def test_curved_regions_are_shaded_as_predicted(stand):
    field = stand("plane", "rings", steps=200, features="quadratic").panel.field
    image = field.grab().toImage()
    inner, outer = (image.pixelColor(field.to_pixel(x, x).toPoint()).hue() for x in (0, 2.7))
    assert outer < 60 < 190 < inner


@pytest.mark.parametrize(("data", "features"), [("xor", "random-relu"), ("blobs", "pixels")])
def test_a_lifted_point_is_above_the_plane_just_if_it_is_given_the_class(stand, data, features):
    shown = stand("plane", data, steps=30, options={"lift": True}, features=features)
    field, x = shown.panel.field, shown.session.moment.data.train.x
    lift = Lift(field.decisions, field.lifted, ["train"], Camera(1, 30, 20), field.area, field.look)
    above = lift.pixels(x, lift.differences["train"])[:, 1] < lift.pixels(x)[:, 1]
    assert np.array_equal(above, scores(shown.session.moment, x).argmax(axis=1) == field.lifted)
    assert text_faults(shown) == []


def test_lifted_points_keep_clear_of_the_captions(stand):
    shown = stand("plane", "xor", steps=30, size=(400, 280), features="quadratic")
    field, x = shown.panel.field, shown.session.moment.data.train.x
    line = field.look.line_height()
    for tilt in (0, 12, 90):
        lift = Lift(field.decisions, 0, ["train"], Camera(1, -20, tilt), field.area, field.look)
        heights = lift.pixels(x, lift.differences["train"])[:, 1]
        assert field.area.top() + line < heights.min() < heights.max() < field.area.bottom() - line


def test_rings_are_round(stand):
    field = stand("plane", "rings", size=(900, 400)).panel.field
    way = field.to_pixel(1, 1) - field.to_pixel(0, 0)
    assert way.x() == pytest.approx(-way.y(), rel=0.02)


def test_the_lift_rises_and_turns_by_drag_and_key(stand, qtbot):
    shown = stand("plane", "xor", steps=30, features="quadratic")
    field, turn = shown.panel.field, shown.panel.options.turn
    choose(shown, lift=True)
    qtbot.waitUntil(lambda: field.glide.shown.lift == 1)
    stroke(shown, (0, 0), (1, 0))
    press(field, Qt.Key.Key_Up, SHIFT)
    assert (shown.panel.options.turn < turn, shown.panel.options.tilt) == (True, 17)


def test_a_drawing_is_painted_erased_undone_saved_and_exported(stand, tmp_path):
    shown = stand("plane", "fashion")
    session = shown.session
    shown.panel.start_drawing(3, lambda data: session.do(lambda *_: Run(data)))
    session.settle()
    first = stroke(shown, (-3, -2), (3, -2))
    both = stroke(shown, (-3, 2), (3, 2), add=2)
    for split in (both.train, both.val):
        assert np.array_equal(split.y, np.where(split.x[:, 1] > 0, 2, 0))
    assert len(both.val) / len(both.train) == pytest.approx(1 / 3, abs=0.05)
    assert np.array_equal(both.val.x[: len(first.val)], first.val.x)
    assert not np.isin(both.val.x, both.train.x).any()
    less = stroke(shown, (-3, 2), (0, 2), tool="eraser")
    assert len(first.train) < len(less.train) < len(both.train)
    assert len(less.val) < len(both.val)
    session.undo()
    session.do(lambda run, _: run.save(tmp_path / "run.lens"))
    session.settle()
    (tmp_path / "points.csv").write_bytes(table_csv(both))
    for again in (Run.open(tmp_path / "run.lens").data, load_dataset(tmp_path / "points.csv")):
        np.testing.assert_allclose(again.train.x, both.train.x, rtol=1e-6)
        np.testing.assert_allclose(again.val.x, both.val.x, rtol=1e-6)


def test_painting_on_other_data_leaves_its_validation_split_alone(stand):
    shown = stand("plane", "blobs")
    old = shown.session.moment.data
    assert len(stroke(shown, (-2, 0), (2, 0), tool="brush").train) > len(old.train)
    assert stroke(shown, (-2, -1), (2, -1), tool="eraser").val is old.val


@pytest.mark.parametrize("tool", ["brush", "eraser"])
def test_a_stroke_is_dropped_if_a_wider_table_arrives_under_it(stand, qtbot, tool):
    shown, wide = stand("plane", "blobs", options={"tool": tool}), table(60, 5)
    canvas = shown.panel.field.viewport()
    qtbot.mousePress(canvas, Qt.MouseButton.LeftButton)
    shown.session.do(lambda *_: Run(wide))
    shown.session.settle()
    notices = []
    shown.session.noticed.connect(notices.append)
    qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    shown.session.settle()
    assert (shown.session.moment.data, notices) == (wide, [])


def test_a_drawn_line_becomes_the_classifier(stand):
    shown = stand("plane", "ravine", steps=5)
    before = shown.session.moment.params
    train = stroke(shown, (-2, -2), (2, 2), tool="line").train
    right = np.mean((train.x[:, 0] > train.x[:, 1]) == train.y)
    assert shown.session.moment.evaluation.train.accuracy == pytest.approx(right, abs=0.02)
    accuracy = percent(shown.session.moment.evaluation.train.accuracy)
    assert shown.panel.values()["train_accuracy"] == accuracy
    shown.session.undo()
    shown.session.settle()
    assert np.array_equal(shown.session.moment.params, before)


def test_a_query_is_placed_dragged_and_removed(stand):
    shown = stand("plane", "rings", size=(400, 320), options={"model": "knn", "k": 7})
    field, inputs = shown.panel.field, shown.session.moment.inputs
    click_plot(field, 2.9, 2.9)
    shown.session.settle()
    stroke(shown, (2.9, 2.9), (1.7, 0.2))
    assert field.query.place == pytest.approx((1.7, 0.2), abs=0.05)
    oracle = NearestNeighbors(n_neighbors=7).fit(inputs.rows(slice(None)))
    rows = oracle.kneighbors(inputs.transform(field.query.place[None]))[1][0]
    assert np.array_equal(field.query.neighbours, inputs.data.train.x[rows])
    press(field, Qt.Key.Key_Delete)
    assert (field.query, shown.session.moment.data) == (None, inputs.data)


def test_a_wide_table_is_sliced_at_its_means_and_says_so(stand):
    shown = stand("plane", table(200, 4), steps=50)
    shown.panel.choosers.axes[1].activated.emit(3)
    shown.session.settle()
    field, moment = shown.panel.field, shown.session.moment
    assert "A slice" in shown.panel.note.text
    assert field.y_axis.title == "feature 4"
    border = np.array([p for p in field.decisions.regions[0][0] if tuple(p) == field.inside(*p)])
    rows = np.tile(moment.data.train.x.mean(axis=0), (len(border), 1))
    rows[:, [0, 3]] = border
    assert scores(moment, rows) @ (1, -1) == pytest.approx(0, abs=1e-9)
    assert stroke(shown, (-1, 2), (1, 4), tool="brush") is moment.data


def test_on_a_large_table_only_the_points_on_show_vote(stand):
    shown = stand("plane", table(20_000, 2), size=(700, 300), options={"model": "knn"})
    assert "1,500 of 20,000" in shown.panel.note.text
    assert "vote" in shown.panel.note.text
    assert len(shown.panel.field.decisions.slice.voters) == 1500
