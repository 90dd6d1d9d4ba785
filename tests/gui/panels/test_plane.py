from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from sklearn.neighbors import KNeighborsClassifier

from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.explain.wording import percent
from linearlens.engine.run import Run
from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import LEFT, SHIFT, click_plot, drag
from tests.gui.support import ROOMS, dataset


def raw_scores(moment, points):
    return (
        moment.inputs.transform(np.array(points)) @ moment.params[:, :-1].T + moment.params[:, -1]
    )


def test_it_rings_the_mistakes_and_lights_the_batch(stand):
    shown = stand("plane", "xor", steps=60)
    moment, field = shown.session.moment, shown.panel.field
    train = moment.data.train
    wrong = raw_scores(moment, train.x).argmax(axis=1) != train.y
    assert wrong.mean() > 0.2
    assert np.array_equal(field.wrong, train.x[wrong])
    assert np.array_equal(field.batch, train.x[moment.next_batch])
    assert f"Training {percent(moment.evaluation.train.accuracy)}" in texts(shown)


def test_the_shade_of_a_place_is_its_predicted_class_on_equal_axes(stand):
    shown = stand("plane", "blobs", steps=60, options={"equal": True})
    field, places = shown.panel.field, [(-5.0, -2.0), (5.0, -2.0), (-2.5, 3.2)]
    assert raw_scores(shown.session.moment, places).argmax(axis=1).tolist() == [0, 1, 2]
    image = field.grab().toImage()
    blue, orange, green = (image.pixelColor(field.to_pixel(*at).toPoint()).hue() for at in places)
    assert orange < 60 < green < 190 < blue
    unit = field.to_pixel(1, 1) - field.to_pixel(0, 0)
    assert unit.x() == pytest.approx(-unit.y())


def test_a_click_selects_and_edits_nothing(stand):
    shown = stand("plane", "blobs", steps=20)
    data = shown.session.moment.data
    row = int(data.train.x[:, 0].argmax())
    click_plot(shown.panel.field, *data.train.x[row])
    click_plot(shown.panel.field, 4, 3)
    shown.session.settle()
    assert shown.session.selection.row == row
    assert (shown.session.moment.data, shown.session.moment.iteration) == (data, 20)


def test_quick_clicks_each_add_a_point_and_keep_the_model_and_the_view(stand):
    shown = stand("plane", "blobs", steps=20)
    panel, session, before = shown.panel, shown.session, shown.session.moment
    view, places = panel.field.bounds, [(4, 3), (-4, 3), (-4, -2)]
    QTest.mouseClick(panel.legend, LEFT, pos=QPoint(4, 6))
    session.settle()
    for place in places:
        click_plot(panel.field, *place)
    session.settle()
    train = session.moment.data.train
    assert train.x[-3:] == pytest.approx(np.array(places), abs=0.03)
    assert (train.y[-3:].tolist(), session.selection.row) == ([0, 0, 0], len(train) - 1)
    assert raw_scores(session.moment, places) == pytest.approx(raw_scores(before, places))
    assert panel.field.bounds == pytest.approx(view)


def test_a_point_is_dragged_removed_and_brought_back(stand):
    shown = stand("plane", "blobs", steps=20)
    field, session, data = shown.panel.field, shown.session, shown.session.moment.data
    row = int(data.train.x[:, 0].argmax())
    drag(field, data.train.x[row], (-4, 3))
    session.settle()
    assert session.moment.data.train.x[row] == pytest.approx((-4, 3), abs=0.03)
    assert (field.wrong == session.moment.data.train.x[row]).all(axis=1).any()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    session.settle()
    assert np.array_equal(session.moment.data.train.x, np.delete(data.train.x, row, 0))
    session.undo()
    session.undo()
    session.settle()
    assert (session.moment.data, session.moment.iteration) == (data, 20)


def test_points_are_picked_moved_and_added_by_key(stand):
    shown = stand("plane", "blobs")
    field, old = shown.panel.field, shown.session.moment.data.train
    QTest.keyClick(field, Qt.Key.Key_Up)
    QTest.keyClick(field, Qt.Key.Key_Right, SHIFT)
    QTest.keyClick(field, Qt.Key.Key_Return)
    shown.session.settle()
    new = shown.session.moment.data.train
    assert new.x[-1, 0] > new.x[1, 0] > old.x[1, 0]
    assert (len(new), new.y[-1]) == (len(old) + 1, old.y[1])


def test_the_last_point_is_not_removed(stand):
    blobs = dataset("blobs")
    shown = stand("plane", replace(blobs, train=Split(blobs.train.x[:1], blobs.train.y[:1])))
    QTest.keyClick(shown.panel.field, Qt.Key.Key_Delete)
    assert "last training example" in shown.notices[0].text


@pytest.mark.parametrize("metric", ["l1", "l2"])
def test_knn_agrees_with_scikit_learn(stand, metric):
    options = {"model": "knn", "k": 1, "metric": metric}
    shown = stand("plane", "ravine", size=(320, 280), options=options)
    inputs, decisions = shown.session.moment.inputs, shown.panel.field.decisions
    oracle = KNeighborsClassifier(1, metric=metric).fit(inputs.rows(slice(None)), inputs.labels())
    right = oracle.score(inputs.rows(slice(None), "val"), inputs.labels(split="val"))
    assert shown.panel.values()["val_accuracy"] == percent(right)
    cells = inputs.transform(decisions.slice.view.grid(*decisions.grid.shape))
    assert np.mean(oracle.predict(cells) == decisions.grid.ravel()) > 0.99


def test_it_follows_a_change_of_data(stand):
    shown = stand("plane", "blobs", options={"add": 2, "margins": True, "arrows": True})
    for name, points in (("xor", "200"), ("fashion", None), ("two-modes", "201")):
        shown.session.do(lambda run, _, name=name: Run(dataset(name)))
        shown.session.settle()
        assert shown.panel.values()["points"] == points
        assert ("Switch to “Blobs”" in texts(shown)) == (points is None)


def test_a_large_uneven_table_with_many_classes_says_what_it_shows(stand):
    x = np.random.default_rng(0).normal(size=(4000, 2)) * (1, 1e4)
    y, names = np.arange(4000) % 12, [f"<b>x</b> and a long name {i}" for i in range(12)]
    empty = Split(x[:0], y[:0])
    data = Dataset("Table", names, Split(x, y), empty, empty)
    shown = stand("plane", data, options={"validation": True, "add": 11}, start_spread=0)
    assert "1,500 of 4,000" in shown.panel.note.text
    assert shown.panel.values()["val_accuracy"] is None
    assert text_faults(shown) == []


@pytest.mark.parametrize(("size", "look"), [((300, 260), None), *ROOMS])
def test_it_is_legible(stand, size, look):
    options = {"margins": True, "arrows": True, "validation": True, "add": 0}
    shown = stand("plane", "two-modes", 100, size, look, options)
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def test_weights_of_zero_have_arrows_of_no_length(stand):
    shown = stand("plane", "blobs", options={"arrows": True}, start_spread=0)
    arrows = shown.panel.field.decisions.arrows
    assert np.array_equal(arrows[:, 0], arrows[:, 1])
    assert any(text.startswith("Training") for text in texts(shown))
