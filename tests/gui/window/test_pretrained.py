import numpy as np
import pytest
from huggingface_hub.errors import LocalEntryNotFoundError
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.common.progress import silent
from linearlens.engine.data import exclude, is_available
from linearlens.engine.features.pretrained import Pretrained
from linearlens.gui.cli.main import main
from linearlens.gui.lessons.handout import make_handout
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.widgets.controls import Dropdown
from tests import tiny_network


@pytest.fixture(autouse=True)
def client(private_folders):
    with tiny_network.published() as mock:
        yield mock


def small_data():
    return load_dataset("fashion", per_class=3, val_size=10, test_size=10)


def question(window):
    window.session.settle()
    box = QApplication.activeModalWidget()
    return box and f"{box.text()} {box.informativeText()}"


def answer(window, start):
    box = QApplication.activeModalWidget()
    button = next(each for each in box.buttons() if each.text().lstrip("&").startswith(start))
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    window.session.settle()


def features_of(window):
    window.session.settle()
    return window.session.moment.settings.features


def test_choosing_it_offers_the_download_and_cancel_changes_nothing(window_on, client):
    window = window_on(small_data())
    window.session.step(3)
    window.session.settle()
    lists = window.sidebar.findChildren(Dropdown)
    choice = next(each for each in lists if each.accessibleName() == "Features")
    choice.setCurrentIndex(choice.findText("ResNet-18"))
    choice.activated.emit(choice.currentIndex())
    assert "are not on this computer" in question(window)
    answer(window, "Cancel")
    assert choice.currentText() == "Raw values"
    assert (features_of(window), window.session.moment.iteration) == ("pixels", 3)
    assert not client.called
    window.session.change(features="resnet18")
    question(window)
    answer(window, "Download")
    assert features_of(window) == "resnet18"
    window.session.undo()
    assert (features_of(window), window.session.moment.iteration) == ("pixels", 3)


def test_a_table_that_is_opened_before_the_weights_arrive_is_refused(window_on):
    window = window_on(small_data())
    window.session.change(features="resnet18")
    question(window)
    window.documents.use_builtin("xor")
    window.session.settle()
    answer(window, "Download")
    assert features_of(window) == "pixels"
    assert window.notices[-1].text.startswith("ResNet-18 needs images")


def test_with_no_network_a_copy_will_do(window_on, client, tmp_path):
    client.side_effect = LocalEntryNotFoundError("offline")
    window = window_on(small_data())
    window.session.change(features="resnet18")
    question(window)
    answer(window, "Download")
    assert "cannot be reached" in question(window)
    assert features_of(window) == "pixels"
    answer(window, "Open a copy")
    (tmp_path / "w.safetensors").write_bytes(tiny_network.content())
    dialog = window.findChild(QFileDialog)
    dialog.fileSelected.emit(str(tmp_path / "w.safetensors"))
    dialog.reject()
    assert features_of(window) == "resnet18"


def test_a_long_job_is_announced_and_fewer_images_are_offered(window_on, monkeypatch):
    tiny_network.install()
    monkeypatch.setattr(Pretrained, "seconds_needed", lambda self, data: 2400.0)
    window = window_on("fashion")
    window.session.change(features="resnet18")
    assert "about 40 minutes over 12,000 images" in question(window)
    answer(window, "Use 1")
    assert features_of(window) == "resnet18"
    assert 90 <= window.session.moment.data.count <= 120
    assert window.documents.previous.run.data.count == 12_000


def test_photographs_get_an_offer_and_a_dropped_one_gets_its_maps(window_on, tmp_path):
    tiny_network.install()
    window = window_on(small_data())
    folder = tiny_network.write_photographs(tmp_path / "stripes")
    window.documents.use_data(load_dataset(folder))
    window.session.settle()
    next(each for each in window.notices if each.button == "Use ResNet-18").act()
    assert features_of(window) == "resnet18"
    window.session.step(50)
    stranger = tiny_network.write_photographs(tmp_path / "more", 12) / "down" / "11.png"
    window.files.classify(stranger)
    window.session.settle()
    overlay = window.stage.panels["templates"].activations.grid.content.overlay
    moment = window.session.moment
    x = moment.inputs.transform(window.session.picture[None])[0]
    scores = moment.params @ [*x, 1]
    np.testing.assert_allclose(overlay.maps.mean(axis=(1, 2)), scores, rtol=1e-9)
    assert overlay.image.shape[:2] == (224, 224)
    assert scores.argmax() == 1


@pytest.mark.parametrize("has_weights", [True, False])
def test_every_panel_draws_such_a_run(stand, has_weights):
    tiny_network.install()
    data = Run(small_data(), Settings(features="resnet18")).data
    if not has_weights:
        tiny_network.uninstall()
    for panel in (
        "templates",
        "evidence",
        "matches",
        "perturb",
        "features",
        "neighbours",
        "network",
    ):
        shown = stand(panel, data, 5, features="resnet18")
        shown.grab()
        assert not shown.notices, panel
        if panel == "templates":
            content = shown.panel.activations.grid.content
            assert content.rows.shape == (10, 4)
            assert (content.overlay is not None) == has_weights
        if panel == "perturb":
            assert shown.panel.figure.content.is_scored == has_weights


def test_a_click_on_a_top_image_selects_it_and_the_maps_follow_training(stand):
    tiny_network.install()
    shown = stand("templates", small_data(), 5, features="resnet18")
    grid = shown.panel.activations.grid
    before = grid.content.overlay.maps
    shown.session.step(5)
    shown.session.settle()
    assert not np.allclose(grid.content.overlay.maps, before)
    picture = grid.tiles[2].picture
    corner = picture.bottomLeft().toPoint()
    corner.setX(corner.x() + 3)
    corner.setY(corner.y() - 4)
    QTest.mouseClick(grid, Qt.MouseButton.LeftButton, pos=corner)
    assert shown.session.selection.row == grid.content.rows[2, 0]
    shown.session.change(features="pixels")
    shown.session.settle()
    assert shown.panel.grid.isVisible()
    assert not grid.isVisible()


@pytest.mark.parametrize("has_weights", [True, False])
def test_the_lessons_ending_is_stored_until_the_weights_are_there(window_on, client, has_weights):
    if has_weights:
        tiny_network.install()
    window = window_on(small_data())
    window.player.animates = False
    window.player.open("features", 6)
    window.session.settle()
    panel = window.stage.panels["network"]
    assert (panel.accuracies.content.live is not None) == has_weights
    assert panel.values()["stored_resnet18"] == "81%"
    window.player.next()
    window.player.next()
    window.session.settle()
    assert panel.header.state.notes[0].startswith("Live" if has_weights else "Stored")
    assert (panel.values()["class"] == "cat") != has_weights
    assert not window.notices
    assert not client.called


def test_a_handout_trains_without_the_weights_and_leaves_out_excluded_photographs(tmp_path):
    tiny_network.install()
    data = load_dataset(tiny_network.write_photographs(tmp_path / "stripes", 6))
    run = Run(exclude(data, "train", 0), Settings(features="resnet18"))
    run.step(5)
    run.save(tmp_path / "run.lens")
    text = "title = 'T'\n[[scene]]\ntitle = 'S'\nrun = 'run.lens'\npanels = ['templates']\n"
    (tmp_path / "mine.toml").write_text(text)
    tiny_network.uninstall()
    handout = make_handout(open_lesson(str(tmp_path / "mine.toml")))
    assert any("224 × 224" in line for line in handout.included)
    theirs = handout.contents.store.run(handout.contents.lesson.scene[0].run, silent)
    assert len(theirs.data.derived.photos) == len(theirs.data.derived.features["resnet18"]) == 11
    for each in (run, theirs):
        each.step(5)
    np.testing.assert_array_equal(theirs.weights, run.weights)


def test_the_command_line_says_what_is_needed_and_fetches_it(capsys):
    train = ["train", "--features", "resnet18", "--steps", "5", "--per-class", "2"]
    train += ["--val-size", "10", "--test-size", "10"]
    assert main(train) != 0
    assert "linearlens data resnet18 --download" in capsys.readouterr().err
    assert main(["data", "resnet18", "--download"]) == 0
    assert is_available("resnet18")
    assert main(train) == 0


@pytest.mark.parametrize("features", [("resnet18", "pixels"), ("pixels", "resnet18")])
def test_whether_a_perturbed_image_is_scored_follows_the_features(stand, features):
    tiny_network.install()
    data = Run(small_data(), Settings(features="resnet18")).data
    tiny_network.uninstall()
    shown = stand("perturb", data, features=features[0])
    shown.session.change(features=features[1])
    shown.session.settle()
    assert shown.session.moment.settings.features == features[1]
    assert shown.panel.figure.content.is_scored == (features[1] == "pixels")
    assert not shown.notices
