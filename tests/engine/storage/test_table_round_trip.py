"""Exported data loads again as it was, whatever its classes and columns are called."""

import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from linearlens.engine import load_dataset
from linearlens.engine.storage.table import table_csv

BLOBS = load_dataset("blobs")
LIKE_FORMULAS = ["-1", "+1", "-0.5", "-", "+", "=1+1", "@home", "-ve", "'-1", "''=x"]
AWKWARD = ["'tis", 'a "b"', "a,b", "a;b", "猫", "NA", "007", "2.5", "True", "Total"]
LIKE_TITLES = ["label", "Label", "split", "class", "target", "y", "id", "set", "index", "1"]


def assert_loads_again(data, path):
    content = table_csv(data)
    path.write_bytes(content)
    loaded = load_dataset(path)
    assert loaded.feature_names == data.feature_names
    for name, split in data.splits.items():
        again = loaded.split(name)
        assert [loaded.class_names[y] for y in again.y] == [data.class_names[y] for y in split.y]
        np.testing.assert_allclose(again.x, split.x, rtol=1e-6)
    header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert not any(name[0] in "=+-@" for name in (*header, *(row[-2] for row in rows)))


@pytest.mark.parametrize("name", LIKE_FORMULAS + AWKWARD + LIKE_TITLES)
def test_any_class_name(name, tmp_path):
    assert_loads_again(replace(BLOBS, class_names=[name, "0", "3"]), tmp_path / "data.csv")


@pytest.mark.parametrize("name", LIKE_FORMULAS + AWKWARD + LIKE_TITLES)
def test_any_column_name(name, tmp_path):
    assert_loads_again(replace(BLOBS, feature_names=(name, "x2")), tmp_path / "data.csv")


@pytest.mark.parametrize("names", [["-2", "-1", "1"], ["Cat", "cat", "cat."], ["1", "1.0", "x"]])
def test_classes_that_look_alike_stay_apart_and_in_order(names, tmp_path):
    assert_loads_again(replace(BLOBS, class_names=names), tmp_path / "data.csv")
    assert load_dataset(tmp_path / "data.csv").class_names == names


def test_another_programs_apostrophes_stay(tmp_path):
    rows = [f"{n}.5,'{'ab'[n % 2]}x',train" for n in range(20)]
    (tmp_path / "data.csv").write_text("\n".join(["size,label,split", *rows]))
    assert load_dataset(tmp_path / "data.csv").class_names == ["'ax'", "'bx'"]
