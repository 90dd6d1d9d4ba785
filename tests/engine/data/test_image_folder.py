import sys

import numpy as np
import pytest
from PIL import Image

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.data import limits, load_dataset, read_picture
from linearlens.engine.data.pictures import _formats
from tests.engine.data.samples import noise, pairs, picture, pictures, tarred, write, zipped

# A plain red square.
HEIC = bytes.fromhex(
    "0000001c6674797068656963000000006d696631686569636d696166000001566d65746100000000000000216864"
    "6c720000000000000000706963740000000000000000000000000000000022696c6f630000000044400001000100"
    "000000017a0001000000000000001e0000002369696e6600000000000100000015696e6665020000000001000068"
    "766331000000000e7069746d000000000001000000d669707270000000b76970636f000000786876634301037000"
    "00009000000000001ef000fcfdf8f800000f03600001001840010c01ffff03700000030090000003000003001eba"
    "0240610001002b42010103700000030090000003000003001ea020810596ea4929ae6e021a0c0800000300c80000"
    "0300084062000100074401c172b0224000000013636f6c726e636c780001000d0006800000001469737065000000"
    "000000004000000040000000107069786900000000030808080000001769706d6100000000000000010001048102"
    "0304000000266d6461740000001a2801af09e02139755ffffc693ffffbfa0f21fb051a741cc3d7e0"
)


@pytest.fixture(params=["folder", "zip", "tar"])
def load(request, tmp_path):
    def load_files(files, **options):
        if request.param == "folder":
            return load_dataset(write(tmp_path, files), **options)
        name, pack = ("a.zip", zipped) if request.param == "zip" else ("a.tgz", tarred)
        return load_dataset(write(tmp_path, {name: pack(files)}) / name, **options)

    return load_files


def test_clutter_is_neither_a_class_nor_an_image(load):
    png = picture(noise(8, 8, 3, seed=99))
    clutter = ["pets/.DS_Store", "pets/cat/Thumbs.db", "pets/.ipynb_checkpoints/a.png"]
    clutter += ["__MACOSX/pets/cat/0.png", "pets/cat/._0.png"]
    data = load(pictures("pets/cat", "pets/dog") | dict.fromkeys(clutter, png))
    assert (data.class_names, data.shape, data.skipped) == (["cat", "dog"], (8, 8, 3), ())
    assert pairs(data.train, data.val) == sorted(
        (noise(8, 8, 3, seed=seed).tobytes(), seed // 5) for seed in range(10)
    )


def test_any_spelling_of_a_name_is_read(load):
    names = ["cafe\u0301/IMG_1.JPG", "cafe\u0301/png.jpg", "猫/é.png", "猫/no suffix"]
    data = load(dict(zip(names, pictures("a").values(), strict=False)))
    assert data.class_names == ["café", "猫"]
    assert len(data.train) + len(data.val) == 4


def test_bad_files_are_listed_and_the_rest_load(load):
    cut = picture(noise(64, 64, 3), "JPEG")[:-900]
    data = load(pictures("a", "b") | {"a/empty.jpg": b"", "b/cut.jpg": cut, "b/notes.txt": b"hi"})
    assert len(data.train) + len(data.val) == 10
    assert {skip.item: skip.reason for skip in data.skipped} == {
        "a/empty.jpg": "empty file",
        "b/cut.jpg": "cut off or damaged",
        "b/notes.txt": "not a picture in a known format",
    }


def test_split_folders_keep_each_class_at_its_index(load):
    data = load(pictures("x/train/a", "x/train/b", "x/train/c", "x/Test/C", "x/valid/b"))
    assert data.class_names == ["a", "b", "c"]
    assert (len(data.train), data.val.y.tolist(), data.test.y.tolist()) == (15, [1] * 5, [2] * 5)


@pytest.mark.parametrize(
    ("folders", "held_out", "skipped"),
    [
        ("TrainSet/a TrainSet/b TestSet/a TestSet/b", 10, 0),
        ("train/images/a train/images/b test/images/a test/images/b", 10, 0),
        ("train/train/a train/train/b test/test/b", 5, 0),
        ("train/a train/b test/b/more", 5, 0),
        ("train/a train/b test1", 0, 5),
        ("train/a train/b test/unknown", 0, 5),
        ("train/a/images train/b/images val/images", 0, 5),
        ("x_train/x_train/a x_train/x_train/b x_test/x_test", 0, 5),
        ("x/a x/b x/again/a x/again/b", 0, 10),
    ],
)
def test_folders_around_the_classes_are_not_classes(load, folders, held_out, skipped):
    data = load(pictures(*folders.split()))
    assert (data.class_names, len(data.train) + len(data.val)) == (["a", "b"], 10)
    assert (len(data.test), len(data.skipped)) == (held_out, skipped)


def test_dev_is_the_validation_split(load):
    assert load(pictures("train/a", "train/b", "dev/b")).val.y.tolist() == [1] * 5


def test_train_can_be_a_class_among_others_with_subfolders_or_like_names(load):
    folders = ["bus/red", "bus/blue", "car", "test_tube", "train"]
    assert load(pictures(*folders)).class_names == ["bus", "car", "test_tube", "train"]


def test_train_can_be_a_class(load):
    assert load(pictures("bus", "train")).class_names == ["bus", "train"]


def test_numbered_folders_are_in_natural_order(load):
    assert load(pictures("10", "2", "1")).class_names == ["1", "2", "10"]


def test_copies_of_an_image_never_straddle_splits(load):
    files = pictures("train/a", "train/b", "test/a", each=10)
    files |= {name.replace(".", " copy."): content for name, content in files.items()}
    data = load(files | {"train/a/leak.png": files["test/a/0.png"]})
    train, val, test = (set(pairs(split)) for split in (data.train, data.val, data.test))
    assert (len(train), len(val), len(test), len(train | val | test)) == (16, 4, 10, 30)
    assert len(data.skipped) == 1


def test_identical_images_and_lone_images_stay_in_training(load):
    png = picture(noise(8, 8))
    other = picture(noise(8, 8, seed=1))
    data = load({"a/1.png": png, "a/2.png": png, "b/1.png": png, "c/1.png": other})
    assert (data.train.y.tolist(), len(data.val), data.shape) == ([0, 0, 1, 2], 0, (8, 8, 1))


def test_options(load):
    data = load(pictures("a", "b", "c"), classes=["c", "a"], per_class=2, image_size=4)
    assert (data.class_names, data.shape) == (["c", "a"], (4, 4, 3))
    assert data.train.y.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (pictures("only"), "only one class"),
        ({"1.png": picture(noise(8, 8))}, "one subfolder per class"),
        (pictures("train", "test"), "one subfolder per class"),
        (pictures("train", "valid", "test"), "one subfolder per class"),
        (pictures("train_images", "test_images"), "one subfolder per class"),
        (pictures("train", "test1"), "one subfolder per class"),
        (pictures("train/a", "train/b", "pred"), "a class or the training split"),
        (pictures("train/a", "train/b", "test/as", "test/bs"), "has as and bs, but training"),
        (pictures("train/a", "train/b", "test/a", "test/c"), "test split has c, but"),
        ({"a/1.png": b"x", "b/1.png": b"y"}, "None of the pictures"),
        ({"notes.md": b"x"}, "no pictures"),
    ],
)
def test_unusable_folders_name_their_cause(load, files, cause):
    with pytest.raises(LensError, match=cause):
        load(files)


def test_loading_can_be_cancelled(load):
    def cancel(fraction):
        if 0 < fraction < 0.9:
            raise Cancelled

    with pytest.raises(Cancelled):
        load(pictures("a", "b", each=20), progress=cancel)


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_EXAMPLES", "MAX_CLASSES", "MAX_LOADED_BYTES"])
def test_limits(load, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(LensError, match="the limit is 2"):
        load(pictures("a", "b", "c"))


def test_a_link_loop_is_walked_once(tmp_path, make_link):
    write(tmp_path, pictures("a", "b"))
    make_link(tmp_path / "a" / "loop", tmp_path)
    data = load_dataset(tmp_path)
    assert len(data.train) + len(data.val) == 10


def test_mixed_modes_and_sizes_become_one_shape(tmp_path):
    red = Image.new("RGB", (90, 40), "red")
    files = {"a/grey.png": picture(Image.new("L", (7, 50), 80))}
    files |= {"b/cmyk.jpg": picture(red.convert("CMYK"), "JPEG"), "c/p.gif": picture(red, "GIF")}
    data = load_dataset(write(tmp_path, files))
    assert data.shape == (32, 32, 3)
    np.testing.assert_allclose(data.train.x[:, 9, 9], [[80] * 3, [255, 0, 0], [255, 0, 0]], atol=2)


def test_a_wide_picture_is_not_squashed():
    wide = np.zeros((40, 120), np.uint8)
    wide[10:30, 50:70] = 255
    square = read_picture(picture(wide), (20, 20, 1))[..., 0] > 127
    assert square.any(0).sum() == square.any(1).sum() == 10


def test_a_turned_photo_comes_upright(tmp_path):
    upright = np.zeros((300, 200, 3), np.uint8)
    upright[:150] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    write(tmp_path, {"a.jpg": picture(np.rot90(upright), "JPEG", exif=exif)})
    pixels = read_picture(tmp_path / "a.jpg", (8, 8, 1))
    assert pixels[:3].min() > 240
    assert pixels[5:].max() < 15


def test_heic_is_read():
    pytest.importorskip("pillow_heif")
    np.testing.assert_allclose(read_picture(HEIC, (4, 4, 3))[1, 1], [200, 40, 40], atol=6)


@pytest.fixture
def no_heic_reader(monkeypatch):
    Image.init()
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    monkeypatch.delitem(Image.OPEN, "HEIF", raising=False)
    _formats.cache_clear()
    yield
    _formats.cache_clear()


def test_without_its_reader_a_heic_names_the_format_and_the_command(no_heic_reader, tmp_path):
    advice = r'HEIC .* pip install "\.\[formats\]"'
    with pytest.raises(LensError, match=advice):
        read_picture(HEIC, (4, 4, 3))
    with pytest.raises(LensError, match=advice):
        load_dataset(write(tmp_path, {"cat/1.heic": HEIC, "dog/1.jpg": HEIC}))
    assert (read_picture(picture(Image.new("L", (4, 4), 9)), (4, 4, 1)) == 9).all()


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_composed_on_white(mode):
    clear = picture(Image.new(mode, (4, 4)), **({"transparency": 0} if mode == "P" else {}))
    assert (read_picture(clear, (4, 4, 3)) == 255).all()


def test_sixteen_bit_grey_is_scaled():
    deep = np.array([[0, 257 * 64], [257 * 128, 65535]], np.uint16)
    assert read_picture(picture(deep), (2, 2, 1)).ravel().tolist() == [0, 64, 128, 255]


def test_a_picture_that_is_a_program_or_too_large_is_refused(monkeypatch):
    with pytest.raises(LensError, match="not a picture"):
        read_picture(picture(noise(8, 8), "EPS"), (4, 4, 1))
    monkeypatch.setattr(limits, "MAX_DECODED_PIXELS", 63)
    with pytest.raises(LensError, match="limit of 63"):
        read_picture(picture(noise(8, 8)), (4, 4, 1))
