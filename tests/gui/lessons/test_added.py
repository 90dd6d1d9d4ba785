"""What a teacher adds to the app's folder is found."""

import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from linearlens.engine import load_dataset
from linearlens.engine.data import NotDownloaded, is_available
from linearlens.gui.lessons.library import path_of
from tests.engine.data.test_packing import alter, copy  # noqa: F401
from tests.gui.support import hit


@pytest.fixture
def stick(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEARLENS_FOLDER", str(tmp_path / "clé USB"))
    return tmp_path / "clé USB"


def test_cifar10_is_found_by_its_published_name_and_checked(stick, copy):  # noqa: F811
    assert not is_available("cifar10")
    added = shutil.copytree(copy, stick / "data" / "cifar-10-batches-bin")
    shutil.copytree(copy, stick / "data" / "cifar-100-binary")
    assert is_available("cifar10")
    assert not is_available("mnist")
    data = load_dataset("cifar10")
    assert (data.builtin, data.train.x.tolist()) == ("cifar10", load_dataset(copy).train.x.tolist())
    alter(added)
    with pytest.raises(NotDownloaded, match="differs from the published one"):
        load_dataset("cifar10")


def test_the_gallery_lists_added_lessons(stick, window_on, qtbot):
    (stick / "lessons").mkdir(parents=True)
    for name in ("week 1.toml", "._week 1.toml", "week 1.csv"):
        shutil.copy(path_of("svm-loss"), stick / "lessons" / name)
    window = window_on("worked-svm")
    hit(window, "L")
    (mine,) = (each for each in QApplication.activeModalWidget().cards if "week" in each.key)
    qtbot.mouseClick(mine, Qt.MouseButton.LeftButton)
    window.session.settle()
    assert window.player.path == stick / "lessons" / "week 1.toml"
