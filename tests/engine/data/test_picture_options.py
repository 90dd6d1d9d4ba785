"""Pictures that are unrolled, nested, transparent, wide or augmented."""

import numpy as np
import pytest
from scipy.io import savemat

from linearlens.engine import LensError
from linearlens.engine.data import load_dataset, read_picture, summary
from tests.engine.data.samples import count, expected, noise, pairs, picture, text, write, zipped
from tests.engine.data.test_extra_formats import parquet

RANDOM = np.random.default_rng(0)
Y = np.arange(40) % 2


def blobs(height, width):
    """A soft spot at a random place in each picture, as (N, H, W) bytes."""
    down, across = np.mgrid[:height, :width]
    row, column = (RANDOM.uniform(0, side, (len(Y), 1, 1)) for side in (height, width))
    return np.rint(255 * np.exp(-((down - row) ** 2 + (across - column) ** 2) / 12)).astype("u1")


SQUARE = blobs(12, 12)
OBLONG = blobs(6, 10)


@pytest.mark.parametrize("values", [SQUARE / 255, SQUARE / 127.5 - 1], ids=["0 to 1", "-1 to 1"])
def test_unrolled_fractions_are_pictures_if_neighbours_agree(values):
    data = load_dataset((values.reshape(40, -1), Y))
    assert pairs(data.train, data.val) == expected(SQUARE, Y)
    assert "Guessed 12 × 12 pictures and row-major order." in summary(data)
    assert load_dataset((values.reshape(40, -1), Y), picture_shape="none").shape == (144,)


@pytest.mark.parametrize(
    "rows",
    [RANDOM.random((40, 256)), 0.5 + np.cumsum(RANDOM.normal(0, 0.005, (40, 100)), axis=1)],
    ids=["measurements", "spectra"],
)
def test_other_fractions_stay_a_table(rows):
    assert load_dataset((rows, Y)).shape == rows.shape[1:]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("colour", [False, True])
def test_the_shape_and_order_can_be_chosen(load_table, order, colour):
    x = np.stack([OBLONG, OBLONG // 2, 255 - OBLONG], axis=-1) if colour else OBLONG
    rows = np.stack([each.ravel(order) for each in x])
    options = {"picture_shape": "6x10", "column_major": order == "F"}
    header = [*(f"v{n}" for n in range(rows.shape[1])), "label"]
    from_table = load_table(text([header, *np.column_stack([rows, Y])]), **options)
    for data in (load_dataset((rows, Y), **options), from_table):
        assert (data.shape[:2], pairs(data.train, data.val)) == ((6, 10), expected(x, Y))


def write_mat_7_3(path, **variables):
    """As MATLAB does: axes reversed, text as UTF-16, and a cell array as references."""

    def store(group, name, value):
        value = np.asarray(value)
        kind = {"U": "char", "O": "cell"}.get(value.dtype.kind, "double")
        if kind == "char":
            width = max(map(len, value.ravel()))
            value = np.array([list(map(ord, each.ljust(width))) for each in value.ravel()], "u2")
        elif kind == "cell":
            cells = group.require_group("#refs#")
            stored = [store(cells, f"{name}{n}", cell).ref for n, cell in enumerate(value)]
            value = np.array(stored, h5py.ref_dtype)
        item = group.create_dataset(name, data=np.atleast_2d(value).T)
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    h5py = pytest.importorskip("h5py")
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            store(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


NAMES = np.array(["ant", "élan"])


@pytest.mark.parametrize("save", [lambda path, **arrays: savemat(path, arrays), write_mat_7_3])
@pytest.mark.parametrize(
    "labels",
    [{"y": NAMES[Y]}, {"y": NAMES.astype(object)[Y]}, {"y": Y, "classes": NAMES.astype(object)}],
    ids=["letters", "cells", "named numbers"],
)
def test_both_versions_of_mat_give_upright_pictures_and_named_classes(tmp_path, save, labels):
    save(tmp_path / "a.mat", X=np.stack([each.ravel("F") for each in SQUARE]), **labels)
    data = load_dataset(tmp_path / "a.mat")
    assert (data.class_names, pairs(data.train, data.val)) == (list(NAMES), expected(SQUARE, Y))
    assert "column-major order" in summary(data)


def test_a_sparse_matrix_in_a_mat_file_of_version_7_3(tmp_path):
    write_mat_7_3(tmp_path / "a.mat", y=[0, 1])
    with pytest.importorskip("h5py").File(tmp_path / "a.mat", "r+") as file:
        group = file.create_group("X")
        group.attrs["MATLAB_sparse"] = 2
        group.update(data=[1.5, 2.5], ir=[1, 0], jc=[0, 1, 1, 2])
    assert load_dataset(tmp_path / "a.mat").train.x.tolist() == [[0, 0, 2.5], [1.5, 0, 0]]


COLOUR = noise(40, 6, 10, 3)


@pytest.mark.parametrize(
    ("lists", "x"),
    [
        (OBLONG, OBLONG),
        (OBLONG / 255, OBLONG),
        (COLOUR, COLOUR),
        (np.moveaxis(COLOUR, 3, 1), COLOUR),
        (SQUARE.reshape(40, -1), SQUARE),
    ],
    ids=["grey", "fractions", "colour", "channels first", "unrolled"],
)
@pytest.mark.parametrize(
    "name", ["train-0000{}-of-00002-{}.parquet", "train/000{}.parquet", "part-0000{}-ab-c0.parquet"]
)
def test_shards_of_nested_lists_are_one_table_of_pictures(tmp_path, lists, x, name):
    (tmp_path / "train").mkdir()
    for shard, digest in enumerate(["0a1b2c3d", "ffe94c21"]):
        rows = slice(shard, None, 2)
        columns = {"image": lists[rows].tolist(), "label": Y[rows]}
        parquet(tmp_path / name.format(shard, digest), columns)
    data = load_dataset(tmp_path)
    assert (data.shape[:2], pairs(data.train, data.val)) == (x.shape[1:3], expected(x, Y))


def test_a_teachable_machine_project_keeps_its_class_names(tmp_path):
    names = ["1", "A+", "A-", "Class 2", "Photo", "test", "up/down"]
    members = {f"{names[n % 7]}-!-{n // 7}.jpg": picture(SQUARE[n], "JPEG") for n in range(21)}
    project = zipped({"manifest.json": "{}"} | members)
    data = load_dataset(write(tmp_path, {"p.tm": project}) / "p.tm")
    assert (data.class_names, count(data), data.skipped) == (names, 21, ())


@pytest.mark.parametrize(("shade", "ground"), [(255, 0), (240, 0), (0, 255)])
def test_strokes_on_a_clear_ground_survive_in_any_shade(tmp_path, shade, ground):
    strokes = SQUARE > 100
    x = np.stack([np.full_like(SQUARE, shade)] * 3 + [strokes.astype("u1") * 255], axis=-1)
    files = {f"{y}/{n}.png": picture(x[n]) for n, y in enumerate(Y)}
    wanted = np.where(strokes, shade, ground).astype("u1")[..., None].repeat(3, axis=3)
    for data in (load_dataset(write(tmp_path, files)), load_dataset((x, Y))):
        assert pairs(data.train, data.val) == expected(wanted, Y)


def test_a_wide_picture_is_cropped_with_a_note_or_fitted_whole(tmp_path):
    x = np.zeros((40, 20, 80), np.uint8)
    x[Y == 0, :, :10] = x[Y == 1, :, -10:] = 255
    x[:, 0, 40] = np.arange(40) * 6
    write(tmp_path, {f"{y}/{n}.png": picture(x[n]) for n, y in enumerate(Y)})
    for source in (tmp_path, (x, Y)):
        cropped = load_dataset(source, image_size=16)
        assert "Cropped away 75% of each picture" in summary(cropped)
        whole = load_dataset(source, image_size=16, whole_picture=True)
        assert summary(whole) == ""
        assert (whole.train.x[:, 8, -1, 0] > 200).tolist() == (whole.train.y == 1).tolist()
    again = read_picture(tmp_path / "0/0.png", whole.shape, whole_picture=True)
    assert again[8, 0, 0] > 200


def test_pictures_that_all_come_out_the_same_are_an_error(tmp_path):
    x = np.zeros((40, 20, 80), np.uint8)
    x[:, :, 0] = noise(40, 20)
    write(tmp_path, {f"{y}/{n}.png": picture(x[n]) for n, y in enumerate(Y)})
    with pytest.raises(LensError, match="come out the same"):
        load_dataset(tmp_path)


@pytest.mark.parametrize("folders", [[""] * 3, ["train/", "train/", "valid/"]])
def test_augmented_versions_of_a_picture_stay_in_one_split(tmp_path, folders):
    files = {}
    for n, y in enumerate(Y):
        for version, folder in enumerate(folders[: 3 if n < 20 else 2]):
            name = f"{folder}{y}/p{n // 2}_jpg.rf.{n:x}{version}f.jpg"
            files[name] = picture(noise(8, 8, seed=3 * n + version))
    data = load_dataset(write(tmp_path, files), test_size=0.2)
    train, val, test = (
        {
            (y, name.rpartition("/")[2].partition(".rf.")[0])
            for y, name in zip(s.y, s.names, strict=True)
        }
        for s in data.splits.values()
    )
    assert min(map(len, (train, val, test))) > 0
    assert len(train) + len(val) + len(test) == len(train | val | test) == 40


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "PPM"])
def test_a_folder_of_each_picture_format_opens(tmp_path, kind):
    shades = {"dark": 40, "light": 200}
    files = {
        f"{name}/a.{kind.lower()}": picture(np.full((8, 8, 3), shade, np.uint8), kind)
        for name, shade in shades.items()
    }
    data = load_dataset(write(tmp_path, files))
    np.testing.assert_allclose(data.train.x.mean(axis=(1, 2, 3)), [40, 200], atol=2)
