"""The landscape panel, through real clicks and keys."""

import dataclasses

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from linearlens.gui.cli.application import application
from linearlens.gui.panels.landscape import chart_loader
from linearlens.gui.panels.landscape.picker import PairPicker
from linearlens.gui.panels.landscape.preview import place_card
from linearlens.gui.panels.landscape.terrain import colours_at
from linearlens.gui.theme.look import THEMES, Look
from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import LEFT, SHIFT
from tests.gui.support import dataset

PAIR = ((0, 0), (0, 1))


class User:
    def __init__(self, qtbot, stand):
        self.qtbot, self.stand, self.session = qtbot, stand, stand.session
        self.panel, self.map = stand.panel, stand.panel.maps[0]

    def at(self, across, down):
        area = self.map.area
        return (area.topLeft() + QPointF(across * area.width(), down * area.height())).toPoint()

    def on_path(self, index):
        return self.map.pixel_of(*self.map.paths.points_of(self.panel.chart.track)[index]).toPoint()

    def click(self, where):
        if isinstance(where, QPoint):
            self.qtbot.mouseClick(self.map.viewport(), LEFT, pos=where)
        else:
            assert where.isVisible()
            self.qtbot.mouseClick(where, LEFT)
        self.session.settle()

    def hover(self, where):
        self.qtbot.mouseMove(self.map.viewport(), where)
        self.session.settle()

    def drag(self, start, *stops):
        self.qtbot.mousePress(self.map.viewport(), LEFT, pos=start)
        for stop in stops:
            self.hover(stop)
        self.qtbot.mouseRelease(self.map.viewport(), LEFT, pos=stops[-1])
        self.session.settle()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(self.map, key, modifier)
        self.session.settle()

    def scroll(self, where, notches):
        turn, place = QPoint(0, 120 * notches), QPointF(where)
        still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        event = QWheelEvent(
            place, place, QPoint(), turn, *still, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(self.map.viewport(), event)
        self.session.settle()

    @property
    def words(self):
        return " | ".join(texts(self.stand))


@pytest.fixture
def user(qtbot, stand):
    def make(data="blobs", steps=0, size=(800, 420), **more):
        return User(qtbot, stand("landscape", data, steps, size, **more))

    return make


def test_the_first_screen_is_a_full_map_in_the_colours_of_its_bar(user):
    me = user("fashion")
    assert "of the path ahead · loss on 2,000 of 9,000 images" in me.panel.header.state.notes[0]
    assert "of the next 120 steps" in me.panel.header.state.small_print[0]
    picture, chart = me.map.viewport().grab().toImage(), me.panel.chart
    for pixel in (me.at(0.05, 0.1), me.at(0.5, 0.9), me.at(0.9, 0.5)):
        loss = chart.point_at(*me.map.to_data(QPointF(pixel)).toTuple()).loss
        expected = colours_at(Look().theme, chart.loss_grids[0].scale.place(loss))
        assert picture.pixelColor(pixel).getRgb()[:3] == pytest.approx(expected.tolist(), abs=16)


def test_the_current_point_is_live_during_play(user, qtbot):
    me = user()
    me.session.set_speed(300)
    me.session.play()
    qtbot.waitUntil(lambda: me.session.moment.iteration > 20)
    a, b, _ = me.panel.chart.plane.locate(me.session.moment.params)
    pixel = me.map.viewport().grab().toImage().pixelColor(me.map.to_pixel(a, b).toPoint())
    me.session.pause()
    assert pixel.name() == Look().theme.accent


def test_a_click_on_the_path_seeks(user):
    me = user(steps=40)
    me.click(me.on_path(2))
    assert (me.session.moment.iteration, me.session.moment.branch.length) == (2, 40)


def test_hover_gives_the_true_loss_and_the_surface_under_it(user):
    me = user(steps=40)
    chart = me.panel.chart
    me.hover(me.on_path(1))
    surface = chart.point_at(*chart.track.points[1]).loss
    assert (
        f"step 1 · true loss {chart.loss_grids[0].on_path[1]:.3f} · surface {surface:.3f}"
        in me.words
    )
    me.hover(me.at(0.1, 0.9))
    spot = chart.point_at(*me.map.to_data(QPointF(me.at(0.1, 0.9))).toTuple())
    assert f"loss {spot.loss:.3f} · accuracy {spot.accuracy:.1%}" in me.words


def test_a_click_on_the_ground_offers_a_restart_and_keeps_the_old_run(user):
    me = user(steps=40)
    wanted = me.panel.chart.plane.at(*me.map.to_data(QPointF(me.at(0.2, 0.9))).toTuple())
    me.click(me.at(0.2, 0.9))
    assert me.session.moment.iteration == 40
    me.click(me.panel.restart_button)
    moment = me.session.moment
    np.testing.assert_allclose(moment.params, wanted)
    assert (moment.iteration, moment.others[0].length) == (0, 40)
    assert not me.panel.restart_button.isVisible()


def test_pan_and_zoom_recompute_coarse_first(user, monkeypatch):
    me, sizes, make = user(steps=10), [], chart_loader.make_chart
    monkeypatch.setattr(
        chart_loader, "make_chart", lambda *a: sizes.append(a[1].points) or make(*a)
    )
    home, pointer = me.panel.chart.box, me.at(0.3, 0.3)
    under = me.map.to_data(QPointF(pointer)).toTuple()
    me.scroll(pointer, 2)
    assert sizes[0] * 5 < sizes[-1]
    assert me.panel.chart.box.width == pytest.approx(home.width * 0.64)
    me.drag(pointer, me.at(0.4, 0.4), me.at(0.6, 0.5))
    assert (me.map.to_pixel(*under).toPoint() - me.at(0.6, 0.5)).manhattanLength() < 10
    assert me.panel.chart.box[:2] == me.panel.options.centre
    me.click(me.map.whole_view_button)
    assert me.panel.chart.box == home


def test_panning_stops_at_the_edge_of_the_largest_frame(user):
    me = user(steps=10)
    me.panel.set_options(centre=(1e18, 0), span=1e18)
    me.session.settle()
    me.drag(me.at(0.8, 0.3), me.at(0.6, 0.3), me.at(0.4, 0.5))
    across, up = me.panel.options.centre
    assert across == 1e18
    assert up > 0


def test_the_keys_zoom_and_restart(user):
    me = user(steps=10)
    home = me.panel.chart.box
    me.press(Qt.Key.Key_Up)
    assert me.panel.chart.box.width < home.width
    me.click(me.map.whole_view_button)
    assert me.panel.chart.box == home
    me.press(Qt.Key.Key_Right, SHIFT)
    wanted = me.panel.chart.plane.at(home.a + 0.04 * home.width, home.b)
    me.press(Qt.Key.Key_Return)
    np.testing.assert_allclose(me.session.moment.params, wanted)


def test_one_step_on_the_batch_or_on_the_whole_set(user):
    me = user(steps=5, optimizer="momentum")
    me.click(me.panel.view_choice.buttons["step"])
    for phrase in ("batch gradient", "full gradient", "velocity", "step 6"):
        assert phrase in me.words
    assert not me.panel.header.state.notes
    assert "all 201 training" in me.panel.header.state.small_print[0]
    whole = me.panel.chart
    me.click(me.panel.batch.button)
    assert "this batch of 32" in me.words
    assert (me.panel.chart.plane, me.panel.chart.box) == (whole.plane, whole.box)
    assert not np.allclose(me.panel.chart.loss_grids[0].values, whole.loss_grids[0].values)
    me.click(me.on_path(1))
    assert me.session.moment.iteration == 6


def test_two_weights_train_for_as_long_as_the_view_lasts(user):
    me = user()
    me.click(me.panel.view_choice.buttons["weights"])
    assert me.session.moment.settings.trainable == PAIR
    me.click(me.panel.view_choice.buttons["run"])
    assert me.session.moment.settings.trainable is None


def test_dragging_the_start_makes_one_new_branch(user):
    me = user("ravine", 20, options={"view": "weights"}, trainable=PAIR)
    wanted = me.map.to_data(QPointF(me.at(0.8, 0.3))).toTuple()
    me.drag(me.on_path(0), me.at(0.7, 0.5), me.at(0.8, 0.3))
    moment = me.session.moment
    assert tuple(moment.params[0, :2]) == pytest.approx(wanted)
    assert (moment.iteration, len(moment.branches)) == (0, 2)


def test_choosing_the_two_weights(user, qtbot):
    me = user("fashion", options={"view": "weights"})
    me.click(me.panel.choose.button)
    picker = me.panel.findChild(PairPicker)
    klass = picker.pair[1][0]
    qtbot.mouseClick(picker.templates[1], LEFT, pos=QPoint(15, 21))
    picker.close()
    me.session.settle()
    assert me.session.moment.settings.trainable[1] == (klass, 3 * 28 + 2)
    assert "pixel (3, 2)" in me.words


def test_a_race_is_labelled(user):
    me = user("ravine", 30, options={"view": "weights"}, trainable=PAIR, learning_rate=0.3)
    me.session.pin()
    me.session.seek(0)
    me.session.change(optimizer="momentum")
    me.session.settle()
    assert {"Momentum", "SGD"} <= set(texts(me.stand))


def test_the_two_losses_share_one_plane(user):
    me = user(steps=10)
    me.click(me.panel.surface_choice.buttons["both"])
    assert {"SVM loss + regularization", "0-1 loss"} <= set(texts(me.stand))
    assert me.panel.maps[1].view.viewRange() == me.map.view.viewRange()
    assert me.panel.values()["accuracy"] == f"{me.session.moment.evaluation.train.accuracy:.1%}"


def test_new_data_forgets_the_frame_and_the_pin(user):
    me = user(steps=10)
    me.scroll(me.at(0.5, 0.5), 3)
    me.click(me.at(0.1, 0.9))
    me.session.do(lambda run, _: type(run)(dataset("worked-svm")))
    me.session.settle()
    assert (me.panel.options.span, me.panel.gestures.pin) == (0, None)
    assert me.panel.values()["examples"] == "all 3 training examples"


@pytest.mark.parametrize("view", ["run", "step", "weights"])
@pytest.mark.parametrize(
    ("size", "look", "surface", "settings"),
    [
        ((300, 220), Look(), "both", {"learning_rate": 0}),
        ((450, 260), Look(THEMES["dark"]), "loss", {"learning_rate": 1e6, "squared": True}),
        ((495, 515), Look(THEMES["projector"], 1.39, True), "zero-one", {"optimizer": "momentum"}),
    ],
)
@pytest.mark.parametrize("relief", [False, True])
def test_text_fits(user, relief, view, size, look, surface, settings):
    names = ["<b>x</b>", "a very long class name " * 3, "$x$"]
    data = dataclasses.replace(dataset("blobs"), class_names=names)
    options = {"view": view, "surface": surface, "relief": relief}
    me = user(data, 12, size, look=look, options=options, **settings)
    assert not text_faults(me.stand, look.text_px("small"))
    me.hover(me.map.pixel_of(*me.panel.chart.box[:2]).toPoint() if relief else me.at(0.2, 0.8))
    assert "accuracy" in me.words
    assert not text_faults(me.stand, look.text_px("small"))
    assert not me.stand.notices


@pytest.mark.parametrize("height", [170, 195])
@pytest.mark.parametrize("view", ["run", "step", "weights"])
def test_a_low_panel_has_whole_titles_and_two_ticks_on_its_bar(stand, view, height):
    made = stand("landscape", steps=20, size=(515, height), options={"view": view})
    assert {text for text in texts(made) if "…" in text} <= {"Choose…"}
    assert sum(text[0].isdigit() for text in texts(made.panel.bars[0])) >= 2
    assert not text_faults(made)


def test_the_card_keeps_off_the_path_and_has_no_tiny_templates():
    application()
    area, phrases = QRectF(0, 0, 900, 500), ["loss 2.444", "accuracy 80.0%"]
    path = np.linspace((300, 450), (600, 450), 50)
    card = place_card(Look(), area, QPointF(100, 200), path, phrases, 10)
    assert card.templates == 10
    assert not any(card.rect.contains(x, y) for x, y in [*path.tolist(), (100, 200)])
    assert place_card(Look(), QRectF(0, 0, 400, 80), QPointF(), path, phrases, 10).templates == 0


def test_arrows_carry_their_minus_and_only_points_in_view_are_named(qtbot, stand):
    me = User(qtbot, stand("landscape", steps=20, size=(900, 600), options={"view": "step"}))
    assert {"−batch gradient", "step 20"} <= set(texts(me.stand))
    box = me.panel.chart.box
    me.panel.set_options(centre=(box.a, box.height * 0.505), span=box.width)
    me.session.settle()
    assert "step 20" not in texts(me.stand)


def test_the_last_racer_is_drawn_while_the_chart_is_still_its_deleted_rivals(stand, monkeypatch):
    shown = stand("landscape", "blobs")
    session, panel = shown.session, shown.panel
    session.race("learning_rate", [0.1, 0.3])
    session.step(20)
    session.settle()
    monkeypatch.setattr(panel.loader, "follow", lambda moment, request: None)
    session.delete(session.moment.branch.number)
    session.settle()
    assert "step 20" in texts(panel)
