"""Painting on an image and on a template, in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine.data import load_dataset
from linearlens.gui.documents.backups import all_backups
from linearlens.gui.stage.layout import Layout
from linearlens.gui.stage.view import open_run
from tests.gui.support import hit


@pytest.fixture
def window(window_on, tmp_path, monkeypatch):
    monkeypatch.setenv("LINEARLENS_HOME", str(tmp_path))
    window = window_on("fashion", remembers=True)
    window.stage.set_layout(Layout(tree=["paint"]))
    window.stage.panel("paint").set_options(size=1)
    window.session.settle()
    return window


def drag(window, easel, start, end, while_held=lambda: None):
    QTest.mousePress(easel, Qt.MouseButton.LeftButton, pos=easel.centre_of(start).toPoint())
    QTest.mouseMove(easel, easel.centre_of(end).toPoint())
    window.session.settle()
    while_held()
    QTest.mouseRelease(easel, Qt.MouseButton.LeftButton, pos=easel.centre_of(end).toPoint())
    window.session.settle()


def shown_scores(panel):
    return panel.scores.content.bars.values[0]


def test_the_scores_are_those_of_the_painted_image(window):
    panel = window.stage.panel("paint")
    moment = window.session.moment
    held = []
    drag(window, panel.image, (1, 2), (1, 9), lambda: held.append(shown_scores(panel)))
    image = moment.data.train.x[window.session.selection.row].copy()
    image[1, 2:10] = 255
    x = moment.inputs.transform(image[None])[0]
    expected = moment.params[:, :-1] @ x + moment.params[:, -1]
    assert shown_scores(panel) == pytest.approx(expected, abs=1e-5)
    assert held[0] == pytest.approx(expected, abs=1e-5)
    assert panel.values()["changed_pixels"] == "8"
    assert window.session.moment.data is moment.data


def test_undo_takes_back_each_stroke_in_turn_on_either_picture(window):
    panel = window.stage.panel("paint")
    first = window.session.moment.params
    klass = window.session.selection.label(window.session.moment)
    drag(window, panel.image, (0, 0), (0, 3))
    drag(window, panel.template, (5, 5), (8, 5))
    drag(window, panel.image, (2, 0), (2, 1))
    edited = window.session.moment.params
    assert np.argwhere(edited != first).tolist() == [[klass, row * 28 + 5] for row in range(5, 9)]
    assert edited[klass, 145] == np.abs(first[:, :-1]).max()
    for pixels, params in ((4, edited), (4, first), (0, first)):
        hit(window, "Ctrl+Z")
        assert len(panel.options.pixels) == pixels
        assert np.array_equal(window.session.moment.params, params)


def test_the_keyboard_paints_and_erases(window):
    panel = window.stage.panel("paint")
    hit(window, "F6", "Left", "Up", "Return", "Shift+Right", "Shift+Down")
    assert panel.options.pixels == [(13, 13, 255), (13, 14, 255), (14, 14, 255)]
    assert window.session.moment.iteration == 0
    hit(window, "Del")
    assert len(panel.options.pixels) == 2
    hit(window, "Tab", "Del")
    assert (window.session.moment.params[:, 14 * 28 + 14] == 0).sum() == 1


def test_paint_on_the_image_alone_is_backed_up_as_work(window):
    drag(window, window.stage.panel("paint").image, (0, 0), (0, 2))
    assert window.documents.is_modified
    window.close()
    (backup,) = all_backups()
    _, view = open_run(backup.path)
    assert view.options_of("paint").pixels == [(0, column, 255) for column in range(3)]


def test_colour_images_and_paint_that_does_not_fit(stand):
    x = np.random.default_rng(0).integers(0, 200, (40, 4, 6, 3), dtype=np.uint8)
    data = load_dataset((x, np.arange(40) % 2))
    options = {"pixels": [(3, 5, 255), (4, 0, 255), (2**70, 0, 0)]}
    assert stand("paint", data, options=options).panel.values()["changed_pixels"] == "1"
