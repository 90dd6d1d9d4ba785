import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.gui.panels.curve.labels import spread
from tests.gui import audit
from tests.gui.support import ROOMS, hit

TITLES = [each.title for each in OPTIMIZERS.values()]


def racing(stand, panel, setting="optimizer", values=tuple(OPTIMIZERS), **more):
    made = stand(panel, "blobs", **more)
    made.session.race(setting, values)
    made.session.step(40)
    made.session.settle()
    return made


def test_the_table_has_each_racers_own_figures_at_the_step_on_show(stand):
    made = racing(stand, "runs")
    made.session.seek(17)
    made.session.settle()
    sheet = made.panel.table.sheet
    assert [row.name for row in sheet.rows] == TITLES
    alone = stand("runs", "blobs", steps=17, optimizer=[*OPTIMIZERS][-1]).session.moment.evaluation
    assert [column.cells[-1] for column in sheet.results] == [
        "17",
        f"{alone.train.loss:.3f}",
        f"{alone.train.accuracy:.1%}",
        f"{alone.val.accuracy:.1%}",
    ]


def test_a_run_is_picked_renamed_deleted_and_brought_back(stand, qtbot):
    made = racing(stand, "runs")
    table, session = made.panel.table, made.session
    spot = next(each for each in table.spots if each.target.tip == "Nesterov")
    qtbot.mouseClick(table, Qt.MouseButton.LeftButton, pos=spot.rect.center().toPoint())
    session.settle()
    assert (session.moment.settings.optimizer, session.moment.iteration) == ("nesterov", 40)
    qtbot.keyClick(table, Qt.Key.Key_F2)
    dialog = QApplication.activeModalWidget()
    dialog.setTextValue("<b>Ahead")
    dialog.accept()
    session.settle()
    before = table.sheet.rows
    assert before[2].name == "<b>Ahead"
    qtbot.keyClick(table, Qt.Key.Key_Delete)
    session.settle()
    assert [row[:3] for row in table.sheet.rows] == [row[:3] for row in before[:2] + before[3:]]
    session.undo()
    session.settle()
    assert table.sheet.rows == before


def test_the_dialog_says_what_is_wrong_and_then_starts_the_race(stand, qtbot):
    made = stand("runs", "blobs")
    made.panel.bar.options[0].button.click()
    dialog = QApplication.activeModalWidget()
    dialog.setting.show_value("batch_size")
    dialog.setting.chosen.emit("batch_size")
    for text, problem in (("4 lots", "not a number"), ("4 4", "repeated"), ("4", "2 to 8")):
        dialog.numbers.setText(text)
        dialog.accept()
        assert problem in dialog.problem.text()
    dialog.numbers.setText("4, 16, all")
    qtbot.keyClick(dialog.numbers, Qt.Key.Key_Return)
    made.session.settle()
    assert [row.name for row in made.panel.table.sheet.rows] == [
        "batch 4",
        "batch 16",
        "full batch",
    ]


def test_a_racer_that_diverges_says_so_while_play_goes_on(stand):
    made = stand("curve", "blobs", l2=0.01)
    made.session.race("learning_rate", [300, 0.1])
    made.session.run_to_step(200)
    made.session.settle()
    assert made.session.moment.iteration == 200
    assert ["“learning rate 300” has stopped" in notice.text for notice in made.notices] == [True]
    assert [line.key.text for line in made.panel.lines] == [
        "learning rate 0.1",
        "learning rate 300 diverged",
    ]
    assert made.panel.plot.view.viewRange()[1][1] < 1


@pytest.mark.parametrize("panel", ["runs", "curve"])
@pytest.mark.parametrize(("size", "look"), [((300, 170), None), *ROOMS])
def test_a_race_of_six_is_legible(stand, panel, size, look):
    assert not audit.text_faults(racing(stand, panel, size=size, look=look))


@pytest.mark.parametrize(
    ("settings", "loss"),
    [
        ({}, 9),
        ({"loss": "softmax"}, math.log(10)),
        ({"loss": "one-vs-all", "margin": 2}, 20),
        ({"loss": "crammer-singer"}, 1),
        ({"squared": True, "margin": 2, "class_weights": (3,) * 10}, 108),
    ],
)
def test_the_curve_marks_the_loss_at_chance_level(stand, settings, loss):
    assert stand("curve", **settings).panel.chance_level == pytest.approx(loss)


def test_the_default_scale_shows_the_whole_descent(stand):
    panel = stand("curve", steps=900).panel
    curve, area = next(line.curve for line in panel.lines if line.width), panel.plot.area
    places = panel.plot.to_pixels(panel.time.place(curve.x), np.log10(curve.y))
    start, soon, end = places[[0, curve.index_at(10), -1]]
    assert panel.plot.y_axis.log
    assert soon[0] - start[0] > 0.15 * area.width()
    assert end[1] - soon[1] > 0.2 * area.height()


def test_a_loss_of_zero_is_drawn_at_zero(stand):
    panel = stand("curve", "worked-svm", steps=30).panel
    assert panel.session.moment.evaluation.train.loss == 0
    assert not panel.plot.y_axis.log


def test_the_keys_line_up_all_the_optimizers_and_step_them(window_on):
    window = window_on("blobs")
    hit(window, "Ctrl+R")
    QApplication.activeModalWidget().activateWindow()
    window.session.settle()
    hit(window, "Return")
    window.activateWindow()
    window.session.settle()
    hit(window, "Right", "Right", "Right", "Left")
    assert [racer.state.iteration for racer in window.session.moment.racers] == [2] * len(
        OPTIMIZERS
    )
    assert window.stage.shown == ["landscape", "curve", "runs"]


def test_names_keep_their_order_and_move_as_little_as_they_can():
    assert spread([51, 10, 49, 50], 10, 0, 100) == [60, 10, 40, 50]
    assert spread([99, 98], 10, 0, 100) == [100, 90]


def test_a_blow_up_leaves_the_first_losses_at_their_true_height(stand):
    panel = stand("curve", "blobs", steps=60, learning_rate=30, l2=0.1, options={"log": True}).panel
    assert panel._peak > 1e8
    assert panel._heights(np.array([panel.chance_level])) == pytest.approx(np.log10(2))
