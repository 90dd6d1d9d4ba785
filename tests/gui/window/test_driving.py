"""Playing, stepping, the timeline and the settings, through real keys and clicks."""

import numpy as np
import pytest
from PySide6.QtCore import QLocale, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QSpinBox,
    QWidget,
)

from linearlens.engine import FULL_BATCH, Run
from linearlens.gui.widgets.keys import keys_with_alternatives
from linearlens.gui.window.actions import ACTIONS
from tests.gui.audit import texts
from tests.gui.support import dataset, hit

LEFT = Qt.MouseButton.LeftButton


def type_into(qtbot, window, setting, text):
    field = window.sidebar.controls[setting].editor.field
    qtbot.mouseClick(field, LEFT)
    field.setFocus()
    field.selectAll()
    qtbot.keyClicks(field, text)
    hit(window, "Return")
    return field


def test_the_first_screen_is_full_and_space_starts_it(window_on, qtbot):
    window = window_on()
    session = window.session
    assert window.stage.shown == ["curve", "landscape", "scores", "hinge", "templates"]
    hit(window, "Space")
    qtbot.waitUntil(lambda: session.moment.iteration > 3)
    hit(window, "Space")
    straight = Run(dataset("fashion"))
    straight.step(session.moment.iteration)
    assert np.array_equal(session.moment.params, straight.state.params)
    assert f"{straight.evaluate().val.accuracy:.1%}" in texts(window.transport)


def test_the_buttons_step_finish_an_epoch_reset_and_undo(window_on, qtbot):
    window = window_on("blobs")
    buttons = window.transport.buttons | {"undo": window.timeline.undo}
    steps_an_epoch = -(-len(dataset("blobs").train) // 32)
    presses = ["step", "step", "back", "epoch", "reset", "undo"]
    for name, iteration in zip(presses, [1, 2, 1, steps_an_epoch, 0, steps_an_epoch], strict=True):
        qtbot.mouseClick(buttons[name], LEFT)
        window.session.settle()
        assert window.session.moment.iteration == iteration


def test_the_worked_example_is_one_click_away(window_on, qtbot):
    window = window_on()
    hit(window, "Right")
    qtbot.mouseClick(window.transport.links["worked"], LEFT)
    window.session.settle()
    assert {"2.9", "12.9", "5.27"} <= set(texts(window.stage.panels["scores"]))
    hit(window, "Ctrl+Backspace")
    assert (window.session.moment.data.builtin, window.session.moment.iteration) == ("fashion", 1)


def test_the_timeline_and_the_curve_go_back_and_a_change_there_branches(window_on, qtbot):
    window = window_on("blobs")
    session, track = window.session, window.timeline.track
    session.step(100)
    session.settle()
    qtbot.mouseClick(track, LEFT, pos=QPoint(round(track.x_of(60)), 10))
    session.settle()
    assert session.moment.iteration == 60
    plot, time = window.stage.panels["curve"].plot, window.stage.panels["curve"].time
    place = QPointF(plot.to_pixel(time.place(30), 0).x(), plot.area.center().y())
    qtbot.mouseClick(plot.viewport(), LEFT, pos=place.toPoint())
    session.settle()
    assert session.moment.iteration == 30
    type_into(qtbot, window, "l2", "0.5")
    hit(window, "Right", "Right")
    assert [branch.length for branch in session.moment.branches] == [100, 32]
    assert track.tip_at(QPointF(track.x_of(30), 10)) == "Step 30: L2 0.5"
    assert "L2 0.001" in [line.key.text for line in window.stage.panels["curve"].lines]


def test_run_to_a_chosen_step_or_epoch(window_on, qtbot):
    window = window_on("blobs", batch_size=FULL_BATCH)
    for text, unit, iteration in (("250", 0, 250), ("7", 1, 7), ("3", 0, 3)):
        window.menus.actions["run_to"].trigger()
        dialog = QApplication.activeModalWidget()
        qtbot.keyClicks(dialog.findChild(QSpinBox), text)
        dialog.findChild(QComboBox).setCurrentIndex(unit)
        qtbot.keyClick(dialog, Qt.Key.Key_Return)
        window.session.settle()
        assert window.session.moment.iteration == iteration


def test_a_setting_changed_during_play_holds_from_the_next_step(window_on, qtbot):
    window = window_on("blobs")
    session = window.session
    hit(window, "Space")
    qtbot.waitUntil(lambda: session.moment.iteration > 1)
    type_into(qtbot, window, "learning_rate", "0")
    qtbot.waitUntil(lambda: session.moment.state.rate == 0)
    then = session.moment
    qtbot.waitUntil(lambda: session.moment.iteration > then.iteration + 1)
    assert np.array_equal(session.moment.params, then.params)


@pytest.mark.parametrize(
    ("setting", "text", "value"),
    [
        ("learning_rate", "1e-3", 0.001),
        ("learning_rate", "0,25", 0.25),
        ("learning_rate", "0.25", 0.25),
        ("learning_rate", "Auto", None),
        ("batch_size", "all", FULL_BATCH),
        ("batch_size", "1e2", 100),
    ],
)
def test_typed_entry(window_on, qtbot, request, setting, text, value):
    before = QLocale()
    request.addfinalizer(lambda: QLocale.setDefault(before))
    QLocale.setDefault(QLocale(QLocale.Language.German))
    window = window_on("blobs", learning_rate=0.5)
    type_into(qtbot, window, setting, text)
    assert getattr(window.session.moment.settings, setting) == value


@pytest.mark.parametrize("text", ["fast", "-1", "nan"])
def test_a_bad_entry_is_named_and_changes_nothing(window_on, qtbot, text):
    window = window_on("blobs", learning_rate=0.5)
    field = type_into(qtbot, window, "learning_rate", text)
    assert (window.session.moment.state.rate, field.text()) == (0.5, "0.5")
    assert window.notices[-1].is_problem


def test_scrolling_past_a_control_leaves_it_alone(window_on):
    window = window_on()
    before = window.session.moment.settings, window.session.speed
    for control in (*window.findChildren(QSlider), *window.sidebar.findChildren(QComboBox)):
        wheel = QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), Qt.MouseButton.NoButton
        event = QWheelEvent(
            *wheel, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(control, event)
    window.session.settle()
    assert (window.session.moment.settings, window.session.speed) == before


def test_the_arrows_step_wherever_the_focus_is_but_in_a_text_field(window_on):
    window = window_on("worked-svm")
    takers = [
        w
        for w in window.findChildren(QWidget)
        if w.isVisible() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    assert len(takers) > 20
    for widget in takers:
        widget.setFocus()
        before = window.session.moment.iteration
        hit(window, "Right")
        assert window.session.moment.iteration == before + (not isinstance(widget, QLineEdit)), (
            widget
        )


def test_enter_presses_the_control_in_focus(window_on, qtbot):
    window = window_on("blobs")
    window.sidebar.more.click()
    window.sidebar.controls["squared"].editor.setFocus()
    hit(window, "Return")
    qtbot.waitUntil(lambda: window.session.moment.settings.squared)


def test_every_control_has_a_name_and_a_tip(window_on):
    window = window_on()
    for kind in (QAbstractButton, QSlider, QComboBox, QLineEdit):
        for control in window.findChildren(kind):
            if control.isVisible():
                assert control.accessibleName(), control
                assert control.toolTip(), control


def test_the_shortcut_sheet_lists_every_key_and_none_is_taken_twice(window_on):
    window = window_on("worked-svm")
    keys = [key for action in ACTIONS.values() for key in keys_with_alternatives(action.keys)]
    assert len(keys) == len(set(keys))
    hit(window, "F1")
    sheet = (
        QApplication.activeModalWidget()
        .findChild(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
        .toPlainText()
    )
    assert all(action.tip in sheet for action in ACTIONS.values() if action.keys)


def test_the_step_inspector_is_a_visit(window_on):
    window = window_on()
    home = window.stage.shown
    hit(window, "I", "I", "I")
    assert window.session.selection.phase == "loss"
    assert window.stage.panels["hinge"].property("lit")
    hit(window, "I", "I", "I", "Esc")
    assert (window.session.moment.iteration, window.stage.shown) == (1, home)


def test_a_paused_window_draws_nothing(window_on, qtbot):
    window = window_on()
    hit(window, "E")
    with qtbot.assertNotEmitted(window.session.frame, wait=300):
        pass


def test_after_a_blow_up_the_curve_fits_the_healthy_run(window_on):
    window = window_on("blobs", learning_rate=1e6)
    hit(window, "E")
    window.audience.notices.act()
    hit(window, "E", "E")
    assert window.session.moment.others
    assert window.stage.panels["curve"].plot.view.viewRange()[1][1] < 20


def test_a_second_reset_forgets_edited_weights(window_on):
    window = window_on("worked-svm")
    start = window.session.moment.params
    window.session.edit(start + 1)
    hit(window, "Right", "R")
    assert np.array_equal(window.session.moment.params, start + 1)
    hit(window, "R")
    assert np.array_equal(window.session.moment.params, start)


def test_frozen_weights_show_in_the_sidebar_until_they_are_freed(window_on, qtbot):
    window = window_on("blobs", trainable=((0, 0), (0, 1)))
    release = window.sidebar.releases["trainable"]
    assert release.isVisible()
    qtbot.mouseClick(release, LEFT)
    window.session.settle()
    assert (window.session.moment.settings.trainable, release.isVisible()) == (None, False)


def test_the_rate_in_force_stands_beside_its_control(window_on):
    window = window_on("blobs", learning_rate=0.2, decay_steps=2)
    rate = window.sidebar.controls["learning_rate"]
    assert not rate.in_force.isVisible()
    window.session.change(schedule="step")
    hit(window, "Right", "Right")
    assert (rate.editor.field.text(), rate.in_force.text()) == ("0.2", "now 0.1")
    assert rate.in_force.isVisible()
