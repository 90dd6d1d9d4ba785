import errno
import shutil
import subprocess
import sys
import zipfile
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import maximum_filter
from scipy.signal import correlate

from linearlens.engine import LensError, Run, Settings, load_dataset
from linearlens.engine.analysis.activation_maps import activation_maps, highest_scoring
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.data import WeightsMissing, cache_folder, exclude, restore
from linearlens.engine.data.packing import pack, unpack
from linearlens.engine.data.selection import fewer
from linearlens.engine.features import FEATURES, feature_cache, features_at_hand
from linearlens.engine.features.convolution import Convolution, WinogradConvolution
from linearlens.engine.features.resnet import ResNet
from linearlens.engine.what_if import shuffle_labels, shuffle_pixels
from tests import tiny_network

RESNET = Settings(features="resnet18")


@pytest.fixture(autouse=True)
def network(private_folders):
    with tiny_network.published():
        tiny_network.install()
        yield


def small_data():
    return load_dataset("fashion", per_class=3, val_size=10, test_size=10)


@pytest.fixture
def seen():
    """The number of images in each batch that goes through the network."""
    counts = []
    forward = ResNet.activations

    def counted(self, images):
        counts.append(len(images))
        return forward(self, images)

    with patch.object(ResNet, "activations", counted):
        yield counts


def convolve(x, filters, stride=1):
    """SciPy's cross-correlation of one (C, H, W) image."""
    margin = filters.shape[-1] // 2
    x = np.pad(x, [(0, 0), (margin, margin), (margin, margin)])
    return np.concatenate([correlate(x, each, "valid") for each in filters])[:, ::stride, ::stride]


def reference(image):
    """The network as its paper writes it, in float64 with channels first and nothing folded."""
    weights = {name: array.astype(float) for name, array in tiny_network.weights().items()}

    def layer(x, convolution, norm, stride=1):
        mean, variance, gain, shift = (
            weights[f"{norm}.{name}"][:, None, None]
            for name in ("running_mean", "running_var", "weight", "bias")
        )
        x = convolve(x, weights[f"{convolution}.weight"], stride)
        return (x - mean) / np.sqrt(variance + 1e-5) * gain + shift

    x = ((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1)
    x = layer(x, "conv1", "bn1", 2).clip(0)
    x = maximum_filter(x, (1, 3, 3), mode="constant", cval=-np.inf)[:, ::2, ::2]
    for stage, block in np.ndindex(4, 2):
        name = f"layer{stage + 1}.{block}"
        stride = 2 if stage and not block else 1
        change = layer(x, f"{name}.conv1", f"{name}.bn1", stride).clip(0)
        change = layer(change, f"{name}.conv2", f"{name}.bn2")
        if stride == 2:
            x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = (x + change).clip(0)
    return x.transpose(1, 2, 0)


@pytest.mark.parametrize("sides", [(1, 1), (4, 8), (5, 7), (10, 3)])
def test_both_convolutions_match_scipy(sides):
    random = np.random.default_rng(0)
    x = random.normal(size=(2, *sides, 3)).astype(np.float32)
    filters = random.normal(size=(5, 3, 3, 3))
    bias = random.normal(size=5)
    right = [convolve(each.transpose(2, 0, 1), filters).transpose(1, 2, 0) + bias for each in x]
    for layer in (Convolution(filters, bias, 1), WinogradConvolution(filters, bias)):
        np.testing.assert_allclose(layer(x), right, atol=1e-4)


def test_the_forward_pass_matches_an_independent_calculation():
    images = np.random.default_rng(0).integers(0, 256, (2, 64, 96, 3), np.uint8)
    last = ResNet(tiny_network.weights()).activations(images)[-1]
    assert last.std() > 0.1
    np.testing.assert_allclose(last, [reference(image) for image in images], atol=2e-4)


def test_features_are_the_mean_over_places_of_the_enlarged_image():
    inputs = Run(small_data(), RESNET).preprocessing
    grey = Image.fromarray(inputs.data.val.x[3, ..., 0])
    enlarged = np.asarray(grey.convert("RGB").resize((64, 64), Image.Resampling.BICUBIC))
    values = inputs.rows([3], "val")[0] * inputs.spread + inputs.mean
    np.testing.assert_allclose(values, reference(enlarged).mean(axis=(0, 1)), atol=2e-4)


def test_a_map_scores_each_place_and_its_mean_is_the_score():
    run = Run(small_data(), RESNET)
    run.step(20)
    inputs = run.preprocessing
    stranger = np.random.default_rng(0).integers(0, 256, run.data.shape, np.uint8)
    for image in (run.data.val.x[0], stranger):
        maps = activation_maps(inputs, run.state.params, image)
        scores = run.weights @ inputs.transform(image[None])[0] + run.bias
        np.testing.assert_allclose(maps.mean(axis=(1, 2)), scores, rtol=1e-12, atol=1e-12)
        place = (
            inputs.feature.activations(run.data, image)[-1][0, 1] - inputs.mean
        ) / inputs.spread
        np.testing.assert_allclose(maps[:, 0, 1], run.weights @ place + run.bias, atol=1e-3)
    scores = run.inputs(slice(None)) @ run.weights.T + run.bias
    best = highest_scoring(inputs, run.state.params, 4)
    np.testing.assert_array_equal(best, np.argsort(-scores, axis=0)[:4].T)


def test_an_image_goes_through_the_network_once_even_after_cancel(seen):
    def cancel_early(fraction):
        if fraction > 0.2:
            raise Cancelled

    with pytest.raises(Cancelled):
        Run(small_data(), RESNET, cancel_early)
    seen.clear()
    first = Run(small_data(), RESNET)
    assert 0 < sum(seen) <= 40
    seen.clear()
    second = Run(small_data(), RESNET)
    assert not seen
    np.testing.assert_array_equal(first.inputs(slice(None)), second.inputs(slice(None)))


def test_a_damaged_or_full_cache_only_costs_time(seen, monkeypatch):
    Run(small_data(), RESNET)
    (old,) = cache_folder().rglob("*.npy")
    monkeypatch.setattr(feature_cache, "MOST_BYTES", old.stat().st_size)
    old.write_bytes(old.read_bytes()[:200])
    Run(small_data(), RESNET)
    assert sum(seen) == 100
    assert not old.exists()


def test_features_are_computed_on_a_full_disk():
    with patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        run = Run(small_data(), RESNET)
    assert FEATURES["resnet18"].is_computed(run.data)
    assert not list(cache_folder().rglob("*.npy"))


def test_a_saved_run_opens_trains_and_is_corrected_without_the_weights(tmp_path):
    data = exclude(small_data(), "train", 0)
    run = Run(data, RESNET)
    run.step(5)
    run.change_data(exclude(data, "train", 1))
    run.step(5)
    run.save(tmp_path / "run.lens")
    with zipfile.ZipFile(tmp_path / "run.lens") as archive:
        assert sum(name.startswith("data/") for name in archive.namelist()) == 1
    run.step(10)
    expected = run.weights
    del run, data
    tiny_network.uninstall()
    opened = Run.open(tmp_path / "run.lens")
    opened.step(10)
    np.testing.assert_array_equal(opened.weights, expected)
    for correction in opened.data.corrections:
        opened.change_data(restore(opened.data, correction))
    assert len(opened.data.train) == 30
    shuffle_labels(opened)
    with pytest.raises(WeightsMissing):
        opened.preprocessing.transform(np.ones((1, 28, 28, 1), np.uint8))
    assert not list(cache_folder().rglob("*.npy"))


def test_without_the_weights_nothing_changes():
    tiny_network.uninstall()
    run = Run(small_data())
    run.step(3)
    before = run.moment()
    with pytest.raises(WeightsMissing, match="linearlens data resnet18 --download"):
        run.change(features="resnet18")
    after = run.moment()
    assert (after.state, after.revision, after.can_undo) == (before.state, before.revision, False)


def test_work_that_nobody_asked_for_leaves_the_network_out():
    data = small_data()
    assert "resnet18" not in features_at_hand(data)
    run = Run(data, RESNET)
    assert "resnet18" in features_at_hand(data)
    with pytest.raises(LensError, match="through the network"):
        shuffle_pixels(run)
    with pytest.raises(LensError, match="needs images"):
        Run(load_dataset("blobs"), RESNET)


def test_the_estimate_counts_only_what_is_left_to_do():
    data = small_data()
    assert FEATURES["resnet18"].seconds_needed(data) > 0
    Run(data, RESNET)
    assert FEATURES["resnet18"].seconds_needed(small_data()) == 0


def test_fewer_images_keep_every_class_and_split():
    data = fewer(load_dataset("fashion"), 120)
    assert [len(split) for split in data.splits.values()] == [90, 10, 20]
    assert all(len(set(split.y)) == 10 for split in data.splits.values())


@pytest.mark.parametrize("zipped", [False, True])
def test_photographs_reach_the_network_with_their_detail(tmp_path, zipped):
    source = tiny_network.write_photographs(tmp_path / "stripes")
    if zipped:
        source = shutil.make_archive(source, "zip", source)
    run = Run(load_dataset(source), RESNET)
    assert run.data.shape == (32, 32, 3)
    run.step(50)
    assert run.evaluate().val.accuracy == 1
    assert activation_maps(run.preprocessing, run.state.params, run.data.val.x[0]).shape == (
        2,
        7,
        7,
    )
    run.save(tmp_path / "run.lens")
    shutil.rmtree(tmp_path / "stripes")
    opened = Run.open(tmp_path / "run.lens").data
    photo = opened.derived.sharpest(opened.train.x[0]).astype(float)
    assert np.ptp(photo[..., 0]) > 50 > 10 * np.ptp(opened.train.x[0, 4:-4, 4:-4, 0].astype(int))


def test_a_size_that_the_user_chose_is_what_the_network_sees(tmp_path):
    data = load_dataset(tiny_network.write_photographs(tmp_path / "stripes"), image_size=32)
    assert not data.derived.has_photos


@pytest.mark.parametrize("fate", ["replaced", "deleted", "moved"])
def test_a_photograph_that_changed_since_loading_is_named(tmp_path, fate):
    folder = tiny_network.write_photographs(tmp_path / "stripes")
    data = load_dataset(folder)
    if fate == "replaced":
        Image.new("RGB", (300, 300)).save(folder / "down" / "3.png")
    elif fate == "deleted":
        (folder / "down" / "3.png").unlink()
    else:
        folder.rename(tmp_path / "elsewhere")
    with pytest.raises(LensError, match=r"(down/3\.png has changed|stripes has moved) or gone"):
        Run(data, RESNET)


@pytest.mark.parametrize("role", ["resnet18_features", "photos", "photo_ends"])
def test_saved_features_that_do_not_fit_are_refused(tmp_path, role):
    data = Run(load_dataset(tiny_network.write_photographs(tmp_path / "s", 5)), RESNET).data
    packed, arrays = pack(data)
    with pytest.raises(LensError, match="damaged"):
        unpack(packed, arrays | {role: arrays[role][:-1]})


def test_nothing_of_the_network_is_imported_until_it_is_used():
    code = (
        "import sys, linearlens.gui.window.main_window;"
        "assert not {'huggingface_hub', 'safetensors', 'tqdm'} & set(sys.modules);"
        "assert 'linearlens.engine.features.resnet' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
