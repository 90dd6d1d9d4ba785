import gzip
import pickle
import struct

import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits, load_dataset
from linearlens.engine.data.readers import cifar
from tests.engine.data import samples
from tests.engine.data.samples import NAMES, TEST, TRAIN, expected, labels, noise, pairs, write

X, Y = noise(30, 8, 8, 3), labels(30)


def load(folder, name, content, **options):
    return load_dataset(write(folder, {name: content}) / name, **options)


@pytest.mark.parametrize("layout", ["10-bin", "10-py", "100-bin", "100-py"])
@pytest.mark.parametrize("way", ["folder", "above", "file", "tar", "zip", "folder of tar"])
def test_cifar(tmp_path, layout, way):
    files = {f"cifar/{name}": content for name, content in samples.cifar(layout).items()}
    archives = {"tar": {"c.tar.gz": samples.tarred(files)}, "zip": {"c.zip": samples.zipped(files)}}
    write(tmp_path, archives.get(way.split()[-1], files))
    paths = {"folder": "cifar", "file": next(iter(files)), "tar": "c.tar.gz", "zip": "c.zip"}
    data = load_dataset(tmp_path / paths.get(way, ""))
    assert data.class_names == NAMES
    assert pairs(data.train, data.val) == expected(TRAIN, labels(30))
    np.testing.assert_array_equal(data.test.x, TEST)
    order = [[x.tobytes() for x in TRAIN].index(x.tobytes()) for x in data.train.x]
    assert order == sorted(order)
    assert np.bincount(data.val.y).tolist() == [2, 2, 2]


@pytest.mark.parametrize("layout", ["10-bin", "10-py", "100-bin", "100-py"])
def test_cifar_files_longer_than_a_block(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(cifar, "_BLOCK", 4)
    data = load_dataset(write(tmp_path, samples.cifar(layout)))
    assert pairs(data.train, data.val) == expected(TRAIN, labels(30))
    np.testing.assert_array_equal(data.test.x, TEST)


@pytest.mark.parametrize("layout", ["100-bin", "100-py"])
def test_cifar_100_has_coarse_labels(tmp_path, layout):
    data = load_dataset(write(tmp_path, samples.cifar(layout)), label="coarse")
    assert (data.class_names, data.test.y.tolist()) == (["insect", "mammal"], [0, 0, 1] * 2)


def test_the_sample_pickle_is_one_that_numpy_reads():
    content = pickle.loads(samples.cifar("10-py")["test_batch"], encoding="bytes")
    assert content[b"data"][0, 1024] == TEST[0, 0, 0, 1]


def test_a_pickle_that_names_anything_else_is_refused(tmp_path):
    marker = tmp_path / "ran"
    hostile = b"cos\nmkdir\n(V" + marker.as_posix().encode() + b"\ntR."
    with pytest.raises(LensError, match=r"refused.*os\.mkdir"):
        load_dataset(write(tmp_path, samples.cifar("10-py") | {"data_batch_2": hostile}))
    assert not marker.exists()


def test_a_pickle_cannot_ask_for_a_huge_memo(tmp_path):
    with pytest.raises(LensError, match="data_batch_1 is cut off or damaged"):
        load(tmp_path, "data_batch_1", b"\x80\x02}r\xff\xff\xff\x7f.")


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("opened", ["", "t10k-labels-idx1-ubyte"])
def test_idx(tmp_path, suffix, opened):
    x = X[..., 0]
    arrays = {"train-images-idx3": x[:24], "train-labels-idx1": Y[:24]}
    arrays |= {"t10k-images-idx3": x[24:], "t10k-labels-idx1": Y[24:]}
    squeeze = gzip.compress if suffix else bytes
    write(tmp_path, {f"{k}-ubyte{suffix}": squeeze(samples.idx(v)) for k, v in arrays.items()})
    data = load_dataset(tmp_path / (opened and opened + suffix))
    assert pairs(data.train, data.val) == expected(x[:24], Y[:24])
    assert pairs(data.test) == expected(x[24:], Y[24:])


def test_idx_sizes_are_checked_before_they_are_allocated(tmp_path):
    write(tmp_path, {"labels.idx": samples.idx(Y)})
    with pytest.raises(LensError, match="limit"):
        load(tmp_path, "images.idx", struct.pack(">4B3I", 0, 0, 8, 3, 30, 2**31, 2**31))


@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y},
        {"X": X.transpose(0, 3, 1, 2), "y": Y[:, None]},
        {"x": X / 255, "y": Y.astype(float)},
        {"x": X / 127.5 - 1, "y": np.eye(3)[Y]},
        {"x": X.astype(np.uint16) * 257, "y": np.array(NAMES)[Y]},
        {"images": np.asfortranarray(X, np.float32), "labels": Y * 5 + 1},
        {"x_train": X[:24], "y_train": Y[:24], "x_test": X[24:], "y_test": Y[24:]},
        {
            "train_images": X[:24],
            "train_labels": Y[:24],
            "val_images": X[24:],
            "val_labels": Y[24:],
        },
    ],
)
def test_npz_layouts_give_the_same_pixels(tmp_path, arrays):
    data = load(tmp_path, "a.npz", samples.npz(**arrays))
    assert pairs(data.train, data.val, data.test) == expected(X, Y)
    assert data.train.x.flags.c_contiguous


def test_labels_that_skip_numbers_keep_their_names(tmp_path):
    data = load(tmp_path, "a.npz", samples.npz(X=X, y=np.array([1, 10, 2])[Y]))
    assert data.class_names == ["1", "2", "10"]


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 3, 1, 2)])
def test_unrolled_colour_images_are_rolled_up_again(tmp_path, axes):
    x = (noise(30, 1, 1, 3) // 2 + np.arange(8, dtype=np.uint8)[:, None]).repeat(8, axis=1)
    data = load(tmp_path, "a.npz", samples.npz(X=x.transpose(axes).reshape(30, -1), y=Y))
    assert pairs(data.train, data.val) == expected(x, Y)


def test_gaps_are_filled_and_only_unlabelled_rows_are_left_out(tmp_path):
    x = np.arange(60.0).reshape(30, 2)
    x[4, 1] = np.nan
    y = np.where(np.arange(30) == 7, np.nan, Y)
    data = load(tmp_path, "a.npz", samples.npz(X=x, y=y))
    x[4, 1] = np.median(data.train.x[data.train.x[:, 0] != 8, 1])
    assert pairs(data.train, data.val) == expected(np.delete(x, 7, 0), np.delete(Y, 7))
    assert [skip.item for skip in data.skipped] == ["train example 7"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.npz", samples.npz(X=X, y=noise(30, 14) % 2), "multi-label"),
        ("a.npz", samples.npz(X=X, y=Y * 0), "only one class"),
        ("a.npz", samples.npz(X=X, y=Y[1:]), "30 examples but 29 labels"),
        ("a.npz", samples.npz(X=X, y=Y / 7), "measurements"),
        ("a.npz", samples.npz(X=X), "no array of labels"),
        ("a.npz", samples.npz(foo=X), "found foo"),
        ("a.npz", samples.npz(X=X, y=Y.astype(object)), "pickled"),
        ("a.npz", samples.npz(X=X, y=Y)[:-200], "cut off"),
        ("a.tar.gz", samples.tarred(samples.cifar("10-bin"))[:-5000], "cut off"),
        ("a.tar", samples.tarred(samples.cifar("10-bin"), False)[:47104], "cut off"),
        ("a.tar.gz", b"<!DOCTYPE html><h1>503</h1>", "error page"),
        ("a.zip", b"\n<html>Not found</html>", "error page"),
        ("data_batch_1.bin", bytes(4000), "cut off"),
        ("train-images-idx3-ubyte", samples.idx(X), "no file of labels"),
        ("a.xlsx", samples.zipped({"sheet": b"x"}), "damaged"),
        ("a.csv", b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_name_their_cause(tmp_path, name, content, cause):
    if name.endswith(".xlsx"):
        pytest.importorskip("python_calamine")
    with pytest.raises(LensError, match=cause):
        load(tmp_path, name, content)


@pytest.mark.parametrize(("name", "pack"), [("a.zip", samples.zipped), ("a.tgz", samples.tarred)])
def test_the_unpacked_size_is_limited(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(LensError, match="once unpacked"):
        load(tmp_path, name, pack({"zeros.csv": bytes(20_000)}))


@pytest.mark.parametrize(
    ("pattern", "roles"),
    [
        ("{role}{split}", "Xy"),
        ("{split}{role}", "XY"),
        ("pets_{split}_{role}", ["images", "labels"]),
        ("{split}/{role}", "Xy"),
    ],
)
def test_arrays_find_their_split_however_the_name_is_joined(tmp_path, pattern, roles):
    files = {
        pattern.format(split=split, role=role) + ".npy": samples.npy(array[rows])
        for split, rows in (("train", slice(24)), ("test", slice(24, None)))
        for role, array in zip(roles, (X, Y), strict=True)
    }
    data = load_dataset(write(tmp_path, files))
    assert pairs(data.train, data.val) == expected(X[:24], Y[:24])
    assert pairs(data.test) == expected(X[24:], Y[24:])


def test_arrays_that_are_left_out_are_listed(tmp_path):
    data = load(tmp_path, "a.npz", samples.npz(X=X, y=Y[None], X_te=X, X_test=X))
    assert pairs(data.train, data.val) == expected(X, Y)
    assert {skip.item: skip.reason for skip in data.skipped} == {
        "X_te.npy": "an array not named as examples or labels",
        "X_test.npy": "an array of examples with no labels",
    }


@pytest.mark.parametrize("x", [X / 255 * 1.1, X / 255 - 0.5, X.astype(np.uint16) * 16])
def test_pixels_of_other_ranges_keep_every_shade(tmp_path, x):
    data = load(tmp_path, "a.npz", samples.npz(X=x, y=Y))
    assert pairs(data.train, data.val) == expected(X, Y)


@pytest.mark.parametrize(("train", "test"), [(X, X / 255), (X / 255, X * 1.0)])
def test_splits_on_different_scales_are_refused(tmp_path, train, test):
    with pytest.raises(LensError, match="Scale them alike"):
        load(tmp_path, "a.npz", samples.npz(x_train=train, y_train=Y, x_test=test, y_test=Y))


@pytest.mark.parametrize("shape", [(5, 1), (1, 5), (5, 1, 1)])
def test_features_with_spare_axes_stay_numbers(tmp_path, shape):
    x = np.random.default_rng(0).normal(size=(30, 5))
    data = load(tmp_path, "a.npz", samples.npz(X=x.reshape(30, *shape), y=Y))
    assert pairs(data.train, data.val) == expected(x, Y)


def test_class_names_may_be_bytes(tmp_path):
    names = np.char.encode(["ant", "bee", "élan"])
    data = load(tmp_path, "a.npz", samples.npz(X=X, y=Y, class_names=names))
    assert data.class_names == ["ant", "bee", "élan"]


@pytest.mark.parametrize(("name", "axes"), [("emnist-letters", (0, 2, 1)), ("kmnist", (0, 1, 2))])
def test_only_emnist_is_stored_by_column(tmp_path, name, axes):
    arrays = {"images-idx3": X[..., 0].transpose(axes), "labels-idx1": Y}
    write(tmp_path, {f"{name}-train-{k}-ubyte": samples.idx(v) for k, v in arrays.items()})
    data = load_dataset(tmp_path)
    assert pairs(data.train, data.val) == expected(X[..., 0], Y)
