"""The landscape's 3-D surface: its geometry against marched rays, and its turning by hand."""

import io

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt

from linearlens.engine.landscape import Box
from linearlens.engine.landscape.chart import LossGrid
from linearlens.engine.landscape.scale import Scale
from linearlens.gui.export.pictures import picture_bytes
from linearlens.gui.panels.landscape.flat import FlatView
from linearlens.gui.panels.landscape.surface_3d import SurfaceView
from linearlens.gui.panels.landscape.terrain import Terrain
from linearlens.gui.plots.camera import Camera
from linearlens.gui.theme.look import THEMES, Look
from tests.gui.panels.test_landscape import PAIR, User

AREA, UNIT = QRectF(10, 20, 600, 400), Box(0.5, 0.5, 1, 1)
CONTROL = Qt.KeyboardModifier.ControlModifier
TWO_WEIGHTS = {"view": "weights", "relief": True}


def hill(a, b):
    return np.exp(-((a - 0.5) ** 2 + (b - 0.45) ** 2) * 25)


def view_of_hill(camera):
    side = np.linspace(0, 1, 101)
    terrain = Terrain(LossGrid("loss", hill(side[:, None], side), np.empty(0), Scale(0, 1, 1)))
    return SurfaceView(terrain, UNIT, camera.projection(AREA, AREA))


def on_ground(count):
    return np.random.default_rng(0).uniform(0.03, 0.97, (count, 3)) * (1, 1, 0)


def test_the_tilt_begins_exactly_at_the_flat_map():
    points = on_ground(20)
    flat = FlatView(UNIT, AREA).pixels(points)
    np.testing.assert_allclose(view_of_hill(Camera()).pixels(points), flat, atol=1e-6)


@pytest.mark.parametrize("turn", [0, 25, 90, -130, 180])
def test_a_hill_hides_what_a_ray_to_the_eye_says_that_it_does(turn):
    camera, points = Camera(1, turn, 20), on_ground(400)
    view, to_eye = view_of_hill(camera), np.cross(*camera.projection(AREA, AREA).matrix)
    to_eye *= np.sign(to_eye[2]) / np.linalg.norm(to_eye)
    starts = np.column_stack([points[:, :2], hill(*points.T[:2])])
    a, b, height = (starts + np.linspace(0.01, 1.5, 300)[:, None, None] * to_eye).T
    buried = (hill(a, b) - height).max(axis=1)
    hidden, clear = buried > 0.03, buried < -0.002
    assert hidden.sum() > 40 < clear.sum()
    assert not view.is_seen(points[hidden]).any()
    assert view.is_seen(points[clear]).all()
    assert view.is_seen(points[hidden] + (0, 0, 1)).all()
    picked = [view.point_at(QPointF(*pixel)) for pixel in view.pixels(points[clear])]
    assert np.median(np.hypot(*(picked - points[clear, :2]).T)) < 0.005


def test_a_path_is_bent_over_a_hill_and_hidden_behind_it():
    view = view_of_hill(Camera(1, 0, 20))
    seen, hidden = view.segments(np.array([(0.5, 0.05, 0), (0.5, 0.95, 0)]))
    assert seen[:, 1].min() == pytest.approx(view.pixels(np.array([(0.5, 0.45, 0)]))[0, 1], abs=4)
    assert len(hidden) > len(seen) / 2


def test_one_click_eases_into_the_relief_and_a_drag_or_keys_turn_it(qtbot, stand):
    me, lifts = User(qtbot, stand("landscape", "blobs", 20, (800, 420))), []
    me.session.frame.connect(lambda: lifts.append(me.panel._glide.shown.lift))
    me.click(me.panel.switch_3d.button)
    assert lifts == sorted(lifts)
    assert 0 < lifts[1] < lifts[-1] == 1
    me.drag(QPoint(20, 20), QPoint(45, 30), QPoint(70, 45))
    assert (me.panel.options.turn, me.panel.options.tilt, me.panel.options.span) == (5, 48, 0)
    me.press(Qt.Key.Key_Right, CONTROL)
    assert (me.panel.options.turn, me.session.moment.iteration) == (-5, 20)
    me.drag(QPoint(20, 20), QPoint(20, 300))
    assert me.panel.options.tilt == 90


def test_a_path_off_the_plane_hangs_at_its_true_loss_and_can_be_clicked(qtbot, stand):
    me = User(qtbot, stand("landscape", "fashion", 60, (800, 420), options={"relief": True}))
    chart = me.panel.chart
    ground = [chart.point_at(*point).loss for point in chart.track.points]
    rises = me.map.paths.points_of(chart.track)[:, 2]
    assert np.abs(rises).max() > 0.1
    np.testing.assert_allclose(rises, chart.loss_grids[0].on_path - ground, atol=0.01)
    me.click(me.on_path(1))
    assert me.session.moment.iteration == 1


def test_the_start_is_dragged_over_the_relief(qtbot, stand):
    me = User(qtbot, stand("landscape", "ravine", 20, options=TWO_WEIGHTS, trainable=PAIR))
    box = me.panel.chart.box
    me.drag(me.on_path(0), me.map.pixel_of(box.a, box.b).toPoint())
    assert me.session.moment.params[0, :2] == pytest.approx(box[:2], abs=0.02 * box.width)


@pytest.mark.parametrize("theme", THEMES.values(), ids=list(THEMES))
def test_exports_hold_the_surface_and_the_path(stand, theme):
    options = TWO_WEIGHTS | {"tilt": 60}
    made = stand("landscape", "ravine", 20, look=Look(theme), options=options, trainable=PAIR)
    view = made.panel.maps[0]
    picture = Image.open(io.BytesIO(picture_bytes(made, "png"))).convert("RGB")
    head = view.mapTo(made, view.pixel_of(*made.session.moment.params[0, :2]).toPoint()).toTuple()
    assert "#{:02x}{:02x}{:02x}".format(*picture.getpixel(head)) == theme.accent
    drawing = picture_bytes(made, "svg").decode()
    assert "<image" in drawing
    assert f'stroke="{theme.accent}"' in drawing
    assert b"/Subtype /Image" in picture_bytes(made, "pdf")


@pytest.mark.parametrize("relief", [False, True])
def test_racers_are_drawn_to_the_step_on_show_and_share_a_dragged_start(qtbot, stand, relief):
    options = {"view": "weights", "relief": relief, "tilt": 70}
    made = stand("landscape", "ravine", size=(900, 600), options=options, trainable=PAIR)
    me = User(qtbot, made)
    me.session.race("optimizer", ["sgd", "rmsprop"])
    me.session.step(40)
    me.session.settle()
    me.session.seek(12)
    me.session.settle()
    picture = me.map.viewport().grab().toImage()
    for branch, state, _ in me.session.moment.racers:
        head = me.map.pixel_of(*state.params[0, :2]).toPoint()
        assert picture.pixelColor(head).name() == Look().run_colour(branch.colour)
        course = me.panel.chart.course(me.session.moment, branch)
        before = course.track.states[11].params
        np.testing.assert_allclose(course.velocity, (state.params - before)[0, :2], atol=1e-6)
    assert {"SGD", "RMSProp"} <= set(me.words.split(" | "))
    box = me.panel.chart.box
    me.drag(me.on_path(0), me.map.pixel_of(box.a, box.b).toPoint())
    starts = [racer.state.params[0, :2] for racer in me.session.moment.racers]
    np.testing.assert_allclose(starts, [box[:2]] * 2, atol=0.02 * box.width)
