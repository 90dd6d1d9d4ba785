import shutil
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import (
    BUILTINS,
    NotDownloaded,
    Skipped,
    fingerprint,
    is_available,
    load_dataset,
    remember_copy,
)
from linearlens.engine.data.catalog import Outline
from linearlens.engine.data.editing import remove_example
from linearlens.engine.data.packing import PackedData, pack, unpack
from linearlens.engine.data.source import Source
from tests.engine.data import samples


def travel(data):
    packed, arrays = pack(data)
    back = unpack(PackedData.model_validate_json(packed.model_dump_json()), arrays)
    for name in ("train", "val", "test"):
        np.testing.assert_array_equal(back.split(name).x, data.split(name).x, strict=True)
        np.testing.assert_array_equal(back.split(name).y, data.split(name).y)
    for field in ("class_names", "feature_names", "raw", "presets", "options", "start"):
        np.testing.assert_equal(getattr(back, field), getattr(data, field))
    return packed, arrays


def test_bundled_data_goes_by_name():
    packed, arrays = travel(load_dataset("fashion", classes=["bag", "coat"], per_class=5))
    assert (packed.builtin, arrays) == ("fashion", {})


@pytest.mark.parametrize("name", ["worked-svm", "worked-pixels", "rings"])
def test_tiny_builtins_travel_inside(name):
    packed, _ = travel(load_dataset(name))
    assert (packed.inside, packed.builtin) == (True, name)


def test_edited_data_travels_inside_even_if_it_keeps_its_name():
    edited = remove_example(load_dataset("fashion", per_class=2), 0)
    assert travel(edited)[0].inside
    assert travel(replace(edited, builtin="fashion"))[0].inside


def test_own_data_travels_without_its_path(tmp_path):
    folder = samples.write(tmp_path / "pets", samples.pictures("a", "b") | {"a/bad.png": b"x"})
    data = load_dataset(folder)
    shutil.rmtree(folder)
    packed, _ = travel(replace(data, skipped=(*data.skipped, Skipped(str(folder / "z"), "odd"))))
    assert [skip.item for skip in packed.skipped] == ["a/bad.png", "z"]
    assert tmp_path.name not in packed.model_dump_json()


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A small folder that stands for the published CIFAR-10."""
    folder = samples.write(tmp_path / "mine", samples.cifar("10-bin"))
    outline = Outline((30, 32, 32, 3), (0, 1, 2))
    entry = replace(
        BUILTINS["cifar10"], outline=outline, fingerprint=fingerprint(load_dataset(folder))
    )
    monkeypatch.setitem(BUILTINS, "cifar10", entry)
    return folder


def alter(folder):
    with (folder / "test_batch.bin").open("r+b") as file:
        file.seek(9)
        file.write(b"changed")


@pytest.mark.parametrize("options", [{}, {"classes": ["cow", "ant"], "image_size": 8}])
def test_a_copy_goes_by_name_and_reopens_from_where_it_is(copy, options):
    packed, arrays = travel(load_dataset(copy, **options))
    assert (packed.builtin, arrays) == ("cifar10", {})
    assert "mine" not in packed.model_dump_json()
    alter(copy)
    with pytest.raises(NotDownloaded, match="changed"):
        unpack(packed, arrays)
    shutil.rmtree(copy)
    with pytest.raises(NotDownloaded, match="not on this computer"):
        unpack(packed, arrays)


def test_a_copy_that_differs_is_the_users_own(copy):
    alter(copy)
    assert travel(load_dataset(copy))[0].inside
    with pytest.raises(LensError, match="differs"):
        remember_copy("cifar10", copy)
    assert not is_available("cifar10")


def test_a_remembered_copy_loads_by_name(copy):
    with pytest.raises(LensError, match="not a whole copy of MNIST"):
        remember_copy("mnist", copy)
    remember_copy("cifar10", copy)
    assert is_available("cifar10")
    np.testing.assert_array_equal(load_dataset("cifar10").test.x, samples.TEST)
    with pytest.raises(LensError, match="no class 'yeti'"):
        load_dataset("cifar10", classes=["cow", "yeti"])


@pytest.mark.parametrize(
    "options",
    [{"per_class": 1}, {"classes": ["cow", "ant"], "image_size": 8}, {"val_size": 3}],
)
def test_a_remembered_copy_is_held_twice_only_for_other_splits(copy, options):
    remember_copy("cifar10", copy)
    with patch.object(Source, "copy", autospec=True, side_effect=Source.copy) as doubled:
        by_name = load_dataset("cifar10", **options)
    assert fingerprint(by_name) == fingerprint(load_dataset(copy, **options))
    assert doubled.called == ("val_size" in options)


@pytest.mark.parametrize(
    ("fields", "changed", "cause"),
    [
        ({}, {"val_x": None}, "val split is missing"),
        ({}, {"train_x": np.eye(3) * 2}, "fingerprint"),
        ({}, {"train_x": np.eye(3) * np.nan}, "not labelled"),
        ({}, {"train_y": np.array([0, 1])}, "not labelled"),
        ({}, {"train_y": np.array([0, 1, 3])}, "label has no class"),
        ({}, {"test_x": np.zeros((0, 2))}, "differ in shape"),
        ({}, {"start": np.zeros((3, 3))}, "starting weights"),
        ({"feature_names": ("a",)}, {}, "feature names"),
        ({"inside": False, "builtin": "."}, {}, "this version lacks"),
        ({"inside": False, "builtin": "worked-svm", "fingerprint": "0"}, {}, "differs"),
    ],
)
def test_damage_is_named(fields, changed, cause):
    packed, arrays = pack(load_dataset("worked-svm"))
    with pytest.raises(LensError, match=cause):
        unpack(packed.model_copy(update=fields), arrays | changed)
