import io
import tarfile

import numpy as np
import pytest

from linearlens.engine import LensError
from linearlens.engine.data import AmbiguousLabel, load_dataset, read_picture, summary
from tests.engine.data import samples
from tests.engine.data.samples import count, noise, picture, pictures, reasons, table, write

N = range(12)
KINDS = [["ant", "bee", "cow"][n % 3] for n in N]
PATHS = [f"part_{n % 2}/p{n}.png" for n in N]


def named(paths):
    return {path: picture(noise(8, 8, seed=seed)) for seed, path in enumerate(paths)}


def classes_by_name(data):
    splits = data.train, data.val, data.test
    return {n: data.class_names[y] for s in splits for n, y in zip(s.names, s.y, strict=True)}


def test_each_picture_keeps_its_name_through_every_option(tmp_path):
    write(tmp_path, pictures("x/a", "x/b", "x/c", each=20))
    data = load_dataset(tmp_path, classes=["c", "a"], per_class=9, test_size=4, image_size=4)
    for split in (data.train, data.val, data.test):
        for name, x, y in zip(split.names, split.x, split.y, strict=True):
            assert name.split("/")[:2] == ["x", data.class_names[y]]
            np.testing.assert_array_equal(x, read_picture(tmp_path / name, data.shape))


@pytest.mark.parametrize(
    "content",
    [
        table(filename=[f"p{n}.png" for n in N], label=KINDS),
        table(id=[f"P{n}" for n in N], breed=KINDS, width=[n + 0.5 for n in N]).replace(
            "breed", "species"
        ),
        table(label=KINDS, path=["C:\\mine\\" + path.replace("/", "\\") for path in PATHS]),
        table(image=PATHS, **{k: [int(k == own) for own in KINDS] for k in sorted(set(KINDS))}),
    ],
    ids=["name", "stem", "path", "one-hot"],
)
def test_a_table_beside_pictures_gives_their_labels(tmp_path, content):
    data = load_dataset(write(tmp_path, named(PATHS) | {"labels.csv": content}))
    assert classes_by_name(data) == dict(zip(PATHS, KINDS, strict=True))


def test_the_table_itself_can_be_opened_and_what_does_not_match_is_listed(tmp_path):
    content = table(file=[*PATHS[1:], "gone.png"], label=[*KINDS[1:], "ant"])
    write(tmp_path, named(PATHS) | {"labels.csv": content})
    assert count(load_dataset(tmp_path / "labels.csv")) == 11
    assert reasons(load_dataset(tmp_path)).keys() == {"folder", PATHS[0], "line 13"}


def test_folders_and_a_table_that_disagree_are_asked_about(tmp_path):
    write(tmp_path, named(PATHS) | {"about.csv": table(file=PATHS, camera=KINDS)})
    with pytest.raises(AmbiguousLabel, match="camera or folder"):
        load_dataset(tmp_path)
    assert load_dataset(tmp_path, label="folder").class_names == ["part_0", "part_1"]


@pytest.mark.parametrize(
    "other", [table(file=PATHS, size=N), table(file=PATHS[:4], label="abab"), "x"]
)
def test_a_table_that_gives_no_labels_leaves_them_to_the_folders(tmp_path, other):
    data = load_dataset(write(tmp_path, named(PATHS) | {"about.csv": other}))
    assert (data.class_names, count(data)) == (["part_0", "part_1"], 12)


def test_tables_in_split_folders_label_pictures_of_the_same_name(tmp_path):
    files = named([f"{split}/{n}.png" for split in ("train", "test") for n in N])
    for split, kinds in (("train", KINDS), ("test", KINDS[::-1])):
        files[f"{split}/metadata.csv"] = table(file_name=[f"{n}.png" for n in N], label=kinds)
    data = load_dataset(write(tmp_path, files))
    assert data.test.names.tolist() == [f"test/{n}.png" for n in N]
    assert [data.class_names[y] for y in data.test.y] == KINDS[::-1]


def test_a_text_file_may_list_the_labels(tmp_path):
    content = samples.text(zip(PATHS, KINDS, strict=True), " ")
    data = load_dataset(write(tmp_path, named(PATHS) | {"labels.txt": content}), label="column 2")
    assert classes_by_name(data) == dict(zip(PATHS, KINDS, strict=True))


def test_a_table_of_only_the_test_pictures_leaves_training_to_its_folders(tmp_path):
    tested = [f"test/{n}.png" for n in N]
    files = pictures("train/ant", "train/bee") | named(tested)
    data = load_dataset(write(tmp_path, files | {"test.csv": table(file=tested, label=KINDS)}))
    assert (data.class_names, count(data)) == (["ant", "bee"], 10)


def test_a_competitions_form_labels_nothing(tmp_path):
    files = named([f"{split}/{split}{n}.png" for split in ("train", "test") for n in N])
    files["labels.csv"] = table(id=[f"train{n}" for n in N], breed=KINDS)
    files["sample_submission.csv"] = table(id=[f"test{n}" for n in N], breed=KINDS)
    data = load_dataset(write(tmp_path, files))
    assert (count(data), len(data.test)) == (12, 0)


def test_a_picture_with_two_labels_is_refused(tmp_path):
    content = table(file=[*PATHS, PATHS[0]], label=[*KINDS, "bee"])
    with pytest.raises(LensError, match=r"multi-label.*both ant and bee"):
        load_dataset(write(tmp_path, named(PATHS) | {"labels.csv": content}))


@pytest.mark.parametrize(
    "form",
    ["train/{}.{}.jpg", "{}_{}.png", "all/{} ({}).png", "{}{}.png", "{}-!-{}.jpg", "{1}_{0}.png"],
)
def test_the_name_gives_the_class(tmp_path, form):
    paths = [form.format(kind, n) for n, kind in enumerate(KINDS)]
    archive = write(tmp_path, {"project.tm": samples.zipped(named(paths))}) / "project.tm"
    assert classes_by_name(load_dataset(archive)) == dict(zip(paths, KINDS, strict=True))


def test_a_cameras_names_are_no_classes(tmp_path):
    with pytest.raises(LensError, match="no labels"):
        load_dataset(write(tmp_path, named(f"{['IMG', 'DSC'][n % 2]}_{n}.jpg" for n in N)))


def test_an_array_for_each_class(tmp_path):
    arrays = {kind: noise(10, 784, seed=seed) for seed, kind in enumerate(["car", "train"])}
    write(tmp_path, {f"full_bitmap_{kind}.npy": samples.npy(x) for kind, x in arrays.items()})
    data = load_dataset(tmp_path)
    assert (data.class_names, data.shape) == (["car", "train"], (28, 28, 1))
    assert samples.pairs(data.train, data.val) == samples.expected(
        np.concatenate(list(arrays.values())), np.arange(20) // 10
    )


def test_class_folders_with_subfolders_say_so_and_the_level_can_be_chosen(tmp_path):
    write(tmp_path, pictures("a/abbey", "a/alley", "b/barn"))
    assert "hold subfolders: class level 2 would give 3 classes" in summary(load_dataset(tmp_path))
    assert load_dataset(tmp_path, class_level=2).class_names == ["abbey", "alley", "barn"]
    with pytest.raises(LensError, match="no class level 3"):
        load_dataset(tmp_path, class_level=3)


@pytest.mark.parametrize("form", ["{}/{}", "{1}/{0}"])
def test_masks_beside_images_are_left_out(tmp_path, form):
    folders = [form.format(kind, part) for kind in "ab" for part in ("images", "masks")]
    data = load_dataset(write(tmp_path, pictures(*folders)))
    assert (data.class_names, count(data)) == (["a", "b"], 10)
    assert set(reasons(data).values()) == {"in a folder of masks"}


@pytest.mark.parametrize("bits", [10, 12, 14])
def test_deep_pictures_share_the_training_range(tmp_path, bits):
    top = 2**bits - 1
    deep = {
        f"train/{'ab'[n % 2]}/{n}.tif": np.full((4, 4), top - n * top // 12, np.uint16) for n in N
    }
    deep["val/a/dim.tif"] = np.full((4, 4), top // 5 + 1, np.uint16)
    files = {name: picture(values, "TIFF") for name, values in deep.items()}
    data = load_dataset(
        write(tmp_path, files | {"val/b/plain.png": picture(np.full((4, 4), 9, np.uint8))})
    )
    assert (data.train.x.max(), data.val.x[:, 0, 0, 0].tolist()) == (255, [51, 9])
    again = read_picture(tmp_path / "val/a/dim.tif", data.shape, data.value_range)
    np.testing.assert_array_equal(again, data.val.x[0])


@pytest.mark.parametrize("member", [1, 5, 9])
@pytest.mark.parametrize("harm", [b"\x01", bytes(512)], ids=["flipped", "zeroed"])
def test_a_damaged_tar_does_not_load_in_part(tmp_path, member, harm):
    raw = bytearray(samples.tarred(pictures("a", "b"), compress=False))
    with tarfile.open(fileobj=io.BytesIO(raw)) as archive:
        start = archive.getmembers()[member].offset
    raw[start : start + len(harm)] = harm
    with pytest.raises(LensError, match="damaged"):
        load_dataset(write(tmp_path, {"a.tar": bytes(raw)}) / "a.tar")


def test_a_zip_that_fails_a_checksum_is_damaged(tmp_path):
    files = pictures("a", "b")
    raw = bytearray(samples.zipped(files, 0))
    raw[raw.index(files["b/2.png"]) + 60] ^= 1
    with pytest.raises(LensError, match=r"damaged, at b/2\.png"):
        load_dataset(write(tmp_path, {"a.zip": bytes(raw)}) / "a.zip")


@pytest.mark.parametrize(
    ("source", "shape", "cause"),
    [
        (3, (4, 4, 1), "must be a path"),
        (b"", None, "shape"),
        (b"", (4, 0, 1), "shape"),
        (b"", (4, 4, 2), "channels"),
        ("gone.png", (4, 4, 1), "gone.png"),
    ],
)
def test_read_picture_names_a_bad_argument(source, shape, cause):
    with pytest.raises(LensError, match=cause):
        read_picture(source, shape)
