import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import BUILTINS, NotDownloaded, fingerprint, is_available, load_dataset
from linearlens.engine.data.editing import add_example, move_example, remove_example
from tests.engine.data.samples import pairs


def test_fashion_is_balanced_and_disjoint():
    data = load_dataset("fashion")
    assert data.shape == (28, 28, 1)
    for split, each in ((data.train, 900), (data.val, 100), (data.test, 200)):
        assert np.bincount(split.y).tolist() == [each] * 10
        assert split.x.dtype == np.uint8
        assert split.x.flags.c_contiguous
    assert len({x for x, _ in pairs(data.train, data.val, data.test)}) == 12_000


def test_fashion_keeps_the_fingerprint_that_saved_files_hold():
    assert fingerprint(load_dataset("fashion")).startswith("b62d256a754da248c37b27b3")


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("worked-svm", [[3.2, 5.1, -1.7], [1.3, 4.9, 2.0], [2.2, 2.5, -3.1]]),
        ("worked-pixels", [[-96.8, 437.9, 60.75]]),
        ("worked-step", [[-2.85, 0.86, 0.28]]),
    ],
)
def test_worked_examples_start_at_the_lecture_scores(name, scores):
    data = load_dataset(name)
    x = data.train.x.reshape(len(data.train), -1)
    np.testing.assert_allclose(x @ data.start[:, :-1].T + data.start[:, -1], scores)
    assert data.raw
    assert len(data.val) == len(data.test) == 0


@pytest.mark.parametrize(
    ("name", "low", "high"), [("blobs", 0.96, 1), ("xor", 0, 0.76), ("rings", 0, 0.7)]
)
def test_lines_separate_only_the_blobs(name, low, high):
    train = load_dataset(name).train
    assert low < LogisticRegression().fit(train.x, train.y).score(train.x, train.y) <= high


def test_the_ravine_is_narrow_and_has_a_bottom():
    train = load_dataset("ravine").train
    x = (train.x - train.x.mean(0)) / train.x.std(0)
    model = LogisticRegression(C=1e9, fit_intercept=False).fit(x, train.y)
    curvature = model.predict_proba(x).prod(axis=1)
    assert 30 < np.linalg.cond((x.T * curvature) @ x) < 50
    assert np.abs(model.coef_).max() < 6


@pytest.mark.parametrize("name", BUILTINS)
def test_a_builtin_loads_or_says_how_to_get_it(name):
    assert is_available(name) != BUILTINS[name].needs_download
    if is_available(name):
        assert load_dataset(name).builtin == name
    else:
        with pytest.raises(NotDownloaded, match=f"data {name} --download.*copy") as caught:
            load_dataset(name)
        assert caught.value.name == name


def test_options_choose_classes_counts_and_size():
    whole = load_dataset("fashion")
    data = load_dataset("fashion", classes=["bag", "Dress"], per_class=7, image_size=14)
    assert data.class_names == ["bag", "dress"]
    assert data.shape == (14, 14, 1)
    assert np.bincount(data.train.y).tolist() == [7, 7]
    assert (len(data.val), len(data.test)) == (200, 400)
    halved = whole.train.x[whole.train.y == 8][:7].reshape(7, 14, 2, 14, 2, 1).mean((2, 4))
    assert np.abs(data.train.x[data.train.y == 0] - halved).mean() < 6


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("blobs", {"classes": ["A", "Z"]}, "no class 'Z'"),
        ("blobs", {"classes": ["A", "A"]}, "at least two"),
        ("blobs", {"per_class": 0}, "per_class"),
        ("blobs", {"image_size": 8}, "only be chosen for images"),
        ("blobs", {"label": "x1"}, "only be chosen for a table"),
        ("fashion", {"image_size": 257}, "limit is 256"),
        ("worked-svm", {"per_class": 1}, "fixed"),
        ("fashon", {}, "fashon.*fashion"),
        ("", {}, "not a file or folder"),
    ],
)
def test_bad_choices_name_their_cause(source, options, cause):
    with pytest.raises(LensError, match=cause):
        load_dataset(source, **options)


def test_edits_leave_the_original_alone():
    data = load_dataset("blobs")
    before = data.train.x.copy()
    edited = remove_example(move_example(add_example(data, (9, 8), 2), 1, (7, 6)), 0)
    assert edited.train.x.tolist() == [[7, 6], *before[2:].tolist(), [9, 8]]
    assert edited.train.y.tolist() == [*data.train.y[1:], 2]
    assert edited.builtin is None
    np.testing.assert_array_equal(data.train.x, before)


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: remove_example(data, 0),
        lambda data: move_example(data, 1, [0, 0, 0, 0]),
        lambda data: move_example(data, 0, [0, 0, 0, 256]),
        lambda data: move_example(data, 0, [0, 0, 0, np.nan]),
        lambda data: add_example(data, [0, 0], 0),
        lambda data: add_example(data, [0, 0, 0, 0], 3),
    ],
)
def test_impossible_edits_are_refused(edit):
    with pytest.raises(LensError):
        edit(load_dataset("worked-pixels"))
