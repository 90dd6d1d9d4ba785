import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from linearlens.gui.export.pictures import image_of
from linearlens.gui.plots.ink import InkLayer
from tests.gui.support import dataset, hit


def drag(window, widget, *points):
    """Through places on a widget, with the real pointer on whatever lies over it."""
    view = window.audience
    places = [widget.mapTo(view, QPointF(point).toPoint()) for point in points]
    target = view.childAt(places[0])
    QTest.mousePress(target, Qt.MouseButton.LeftButton, pos=places[0])
    for place in places[1:]:
        QTest.mouseMove(target, place)
    QTest.mouseRelease(target, Qt.MouseButton.LeftButton, pos=places[-1])


def start_of_ink(panel, within):
    (_, pixels, _), *_ = panel.findChild(InkLayer).placed()
    return pixels[0] - within.mapTo(panel, QPoint()).toTuple()


def is_inked(panel, point):
    return image_of(panel).pixelColor(point) == QColor(panel.look.theme.bad)


def test_ink_on_the_curve_stays_with_its_step_and_loss(window_on):
    window = window_on("blobs")
    window.session.step(40)
    hit(window, "D")
    panel = window.stage.panels["curve"]
    panel.set_options(log=True, log_time=True)
    window.session.settle()

    def pixel():
        height = np.log10(0.8) if panel.options.log else 0.8
        return panel.plot.to_pixel(panel.time.place(20).item(), height)

    drag(window, panel.plot, pixel(), pixel() + QPointF(30, 0))
    for change in (
        lambda: panel.set_options(log=False),
        lambda: window.session.step(30),
        lambda: panel.set_options(log_time=False),
        lambda: window.stage.toggle_enlarged("curve"),
        lambda: window.resize(1000, 600),
    ):
        change()
        window.session.settle()
        assert start_of_ink(panel, panel.plot) == pytest.approx(pixel().toTuple(), abs=5)
    panel.set_options(show="accuracy")
    window.session.settle()
    assert panel.findChild(InkLayer).placed() == []


def test_ink_on_the_landscape_follows_a_zoom_and_the_relief(window_on):
    window = window_on("fashion")
    panel = window.stage.panels["landscape"]
    ground = panel.maps[0]
    start = QPointF((ground.area.center() + QPointF(30, 20)).toPoint())
    place = ground.point_at(start)
    hit(window, "H")
    drag(window, ground, start, start + QPointF(20, 0))
    for change in (
        lambda: ground.zoom_by(2, ground.area.center()),
        lambda: panel.set_options(relief=True),
    ):
        change()
        window.session.settle()
        assert start_of_ink(panel, ground) == pytest.approx(ground.pixel_of(*place).toTuple())
    assert ground.pixel_of(*place) != start


def test_ink_belongs_to_its_scene_and_shows_in_pictures(window_on):
    window = window_on("blobs")
    window.player.animates = False
    window.player.open("svm-loss", 1)
    window.presenter.start(full_screen=False)
    hit(window, "D")
    panel = window.stage.panels["scores"]
    drag(window, panel, QPoint(50, 100), QPoint(150, 100))
    assert is_inked(panel, QPoint(100, 100))
    hit(window, "PgUp")
    assert (window.player.scene_number, window.ink.tool) == (0, "pen")
    assert window.findChildren(InkLayer) == []
    hit(window, "PgDown")
    assert is_inked(window.stage.panels["scores"], QPoint(100, 100))
    hit(window, "Esc")
    assert (window.ink.tool, window.presenter.active) == (None, True)


def test_a_line_drawn_as_other_data_arrives_leaves_that_data_alone(window_on):
    window = window_on("blobs")
    window.menus.actions["draw-boundary"].trigger()
    window.session.settle()
    tools = window.stage.panels["plane"].editor.tools
    stroke = tools.target_at(QPointF(0, 0))
    stroke.press()
    stroke.drag(QPointF(1, 1))
    window.documents.use_data(dataset("fashion"))
    stroke.release()
    window.session.settle()
    assert [notice.text for notice in window.notices if notice.is_problem] == []
    assert len(window.session.moment.branch.changes) == 1


def test_erasing_and_clearing_are_undone_and_no_ink_leaves_no_layer(window_on):
    window = window_on("blobs")
    stage, counts = window.stage, []
    hit(window, "P", "D")
    for y in (60, 120, 180):
        drag(window, stage, QPoint(20, y), QPoint(stage.width() - 20, y))
    hit(window, "Shift+D")
    drag(window, stage, QPoint(200, 30), QPoint(200, 80), QPoint(200, 140))
    for key in ("C", "U", "Ctrl+Z", "U", "C", "Esc"):
        counts.append(len(window.ink.strokes))
        hit(window, key)
    assert counts == [1, 0, 1, 3, 2, 0]
    assert window.session.moment.branch.pinned
    assert window.findChildren(InkLayer) == []
    assert window.ink.sheet.isHidden()


def test_a_press_that_arrives_after_the_tool_is_put_down_leaves_no_ink(window_on):
    window = window_on("blobs")
    hit(window, "D", "D")
    QTest.mouseClick(window.ink.sheet, Qt.MouseButton.LeftButton)
    assert window.ink.strokes == ()
