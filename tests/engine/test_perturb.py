import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import Split, load_dataset
from linearlens.engine.kernels.nearest import flat
from linearlens.engine.model.inputs import Inputs
from linearlens.engine.perturb import (
    PERTURBATIONS,
    nearest_stranger,
    perturb,
    pixel_changes,
    pixel_distance,
    scores_before_and_after,
)

DATA = load_dataset("fashion")
GREY = DATA.test.x[0]
COLOUR = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)


@pytest.mark.parametrize("name", PERTURBATIONS)
@pytest.mark.parametrize("image", [GREY, COLOUR])
def test_each_changes_the_image_repeatably(name, image):
    kind = PERTURBATIONS[name]
    assert np.array_equal(perturb(image, {name: 0}), image)
    for amount in (kind.usual, kind.high):
        changed = perturb(image, {name: amount}, seed=3)
        assert (changed.shape, changed.dtype) == (image.shape, np.uint8)
        assert pixel_distance(image, changed) > 0
        assert np.array_equal(changed, perturb(image, {name: amount}, seed=3))
    assert perturb(image[:1, :1], {name: kind.high}).shape == (1, 1, image.shape[2])


def test_known_results():
    assert np.array_equal(perturb(COLOUR, {"shift": 10})[:, 3:], COLOUR[:, :-3])
    assert np.array_equal(perturb(COLOUR, {"flip": 1}), np.fliplr(COLOUR))
    assert np.array_equal(perturb(COLOUR, {"lighting": 100}), np.minimum(COLOUR * 2.0, 255))
    turned = ndimage.rotate(COLOUR.astype(float), 25, reshape=False, order=1, mode="nearest")
    np.testing.assert_allclose(perturb(COLOUR, {"turn": 25}), turned, atol=0.51)
    assert (perturb(COLOUR * 0, {"occlusion": 25}) > 0).mean() == 0.25


def test_the_background_changes_and_the_subject_does_not():
    ring = np.zeros((12, 12, 1), np.uint8)
    ring[3:9, 3:9] = 200
    ring[5:7, 5:7] = 0
    moved = pixel_changes(ring, perturb(ring, {"background": 100})) != 0
    assert not moved[3:9, 3:9].any()
    assert moved.sum() == 144 - 36


@pytest.mark.parametrize(("metric", "peer"), [("l1", "cityblock"), ("l2", "euclidean")])
def test_distances_agree_with_scipy(metric, peer):
    label, train = DATA.test.y[0], DATA.train
    table = cdist(flat(GREY[None]), flat(train.x), peer)[0]
    assert pixel_distance(GREY, train.x[5], metric) == table[5]
    row = np.where(train.y == label, np.inf, table).argmin()
    assert nearest_stranger(GREY, label, train, metric) == (row, train.y[row], table[row])


def test_scores_move_by_weights_times_the_change():
    changed, params = perturb(GREY, {"lighting": -50}), np.ones((10, 785))
    before, after = scores_before_and_after(Inputs(DATA), params, GREY, changed)
    np.testing.assert_allclose(after - before, pixel_changes(GREY, changed).sum() / 255, 1e-5)


def test_bad_input_is_named():
    with pytest.raises(LensError, match="'blur' is not one of"):
        perturb(GREY, {"blur": 1})
    with pytest.raises(LensError, match="Rotation must be a finite number from"):
        perturb(GREY, {"turn": np.nan})
    with pytest.raises(LensError, match="another class"):
        nearest_stranger(GREY, 0, Split(GREY[None], np.array([0])))
