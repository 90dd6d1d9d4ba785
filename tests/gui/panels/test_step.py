import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.data.splits import empty_like
from linearlens.engine.settings import FULL_BATCH
from linearlens.gui.session.phases import PHASES, next_phase, previous_phase
from linearlens.gui.theme.look import THEMES, Look
from tests.gui.audit import text_faults, texts
from tests.gui.by_hand import assert_follows, number, painted_sums, sum_titled
from tests.gui.panels.gestures import LEFT, SHIFT
from tests.gui.support import dataset

ROOMY = (900, 900)


def show(made, **picks):
    made.session.select(**picks)
    made.session.settle()
    made.panel.figure.repaint()


def where(made):
    made.session.settle()
    return made.session.moment.iteration, made.session.selection.phase


def hundred_classes():
    train = Split(np.random.default_rng(0).normal(size=(300, 50)), np.arange(300) % 100)
    names = [f"<b>x</b> a class with a long name {k}" for k in range(100)]
    return Dataset("many", names, train, empty_like(train), empty_like(train))


@pytest.mark.parametrize(
    ("data", "chosen"),
    [
        ("fashion", {}),
        ("fashion", {"loss": "softmax", "optimizer": "adam", "l1": 1e-4}),
        ("fashion", {"squared": True, "optimizer": "nesterov", "class_weights": range(1, 11)}),
        ("blobs", {"loss": "softmax", "optimizer": "momentum", "class_weights": (1, 2, 3)}),
        ("worked-pixels", {"loss": "softmax", "learning_rate": 1e-5}),
        ("worked-svm", {"squared": True, "learning_rate": 0.1, "l2": 0.01}),
    ],
)
def test_the_painted_numbers_give_the_painted_results_and_the_real_step(stand, data, chosen):
    made = stand("step", data, steps=3, size=ROOMY, **chosen)
    for phase, least in zip(PHASES, (1, 1, 2, 3, 2), strict=True):
        show(made, phase=phase, klass=1, column=1 if data != "fashion" else 350)
        sums = painted_sums(made.panel.figure)
        assert len(sums) >= least
        for each in sums.values():
            assert_follows(*each)
    old, _, new = sum_titled(made.panel.figure, "New value")
    at = 1, made.session.selection.column
    assert number(old.split()[0]) == pytest.approx(made.session.moment.params[at], rel=5e-4)
    next_phase(made.session)
    assert where(made) == (4, "batch")
    assert_follows(repr(float(made.session.moment.params[at])), "≈", new)


def test_the_worked_step_is_read_back(stand):
    made = stand("step", "worked-step", size=ROOMY)
    show(made, phase="gradient", klass=1, column=0)
    assert sum_titled(made.panel.figure, "Data gradient") == ("1 × (−15) / 1", "=", "−15")
    assert sum_titled(made.panel.figure, "Numerical gradient")[2] == "−15"
    show(made, phase="update")
    assert sum_titled(made.panel.figure, "New value") == ("0.7 − 0.0001 × (−15)", "=", "0.7015")
    assert "1.58 before, 0.4236 after: it falls." in texts(made)
    assert made.panel.values()["new_value"] == "0.7015"


def test_phases_wrap_into_real_steps_both_ways(stand):
    made = stand("step", "worked-step")
    previous_phase(made.session)
    assert where(made) == (0, "batch")
    for expected in [*((0, phase) for phase in PHASES[1:]), (1, "batch")]:
        next_phase(made.session)
        assert where(made) == expected
    previous_phase(made.session)
    assert where(made) == (0, "update")


def test_clicks_and_keys_pick_the_phase_the_example_and_the_weight(stand, qtbot):
    made = stand("step", steps=2)
    panel, figure, session = made.panel, made.panel.figure, made.session
    show(made)
    qtbot.mouseClick(figure, LEFT, pos=figure.spots[5].rect.center().toPoint())
    assert session.selection.row == session.moment.next_batch[5]
    show(made)
    qtbot.keyClick(figure, Qt.Key.Key_Right, SHIFT)
    assert session.selection.row == session.moment.next_batch[6]
    qtbot.mouseClick(panel.row, LEFT, pos=panel.row.place_of("update").center().toPoint())
    show(made)
    tile = figure.spots[0].rect
    qtbot.mouseClick(
        figure, LEFT, pos=(tile.topLeft() * 0.945 + tile.bottomRight() * 0.055).toPoint()
    )
    show(made)
    assert (panel.values()["phase"], panel.values()["weight"]) == ("update", "pixel (1, 1)")
    klass = session.selection.klass
    for key, modifier in (Qt.Key.Key_Down, SHIFT), (Qt.Key.Key_Down, Qt.KeyboardModifier(0)):
        qtbot.keyClick(figure, key, modifier)
        show(made)
    assert (session.selection.klass, session.selection.column) == ((klass + 1) % 10, 57)
    qtbot.keyClick(figure, Qt.Key.Key_Return)
    show(made)
    assert panel.values()["weight"] == "bias"


def test_the_automatic_walk_runs_only_while_it_is_on_and_seen(stand, qtbot):
    made = stand("step", "worked-step")
    panel, session = made.panel, made.session
    assert not panel.timer.isActive()
    panel.set_options(auto=True, seconds=0.05)
    qtbot.waitUntil(lambda: session.moment.iteration == 1)
    panel.hide()
    assert not panel.timer.isActive()
    qtbot.waitUntil(lambda: session.selection.phase is None)
    panel.show()
    assert panel.timer.isActive()
    panel.set_options(auto=False)
    assert not panel.timer.isActive()
    show(made, phase="loss")
    panel.hide()
    panel.show()
    assert where(made)[1] == "loss"


def test_a_frozen_weight_stays(stand):
    made = stand("step", "worked-step", size=ROOMY, trainable=((2, 1),))
    show(made, phase="update")
    assert made.panel.values()["weight"] == "x2"
    show(made, column=3)
    assert sum_titled(made.panel.figure, "New value") == ("0.03 − 0.0001 × 0", "=", "0.03")
    assert any("frozen" in text for text in texts(made))


def test_a_large_batch_is_explained_in_the_background_and_names_its_step(stand):
    made = stand("step", batch_size=FULL_BATCH)
    assert made.panel.values()["batch_size"] == "9,000"
    made.session.step()
    made.session.settle()
    assert made.panel.note.text.startswith("Step 1 → 2")
    figures = made.panel.values()
    assert number(figures["finite_difference"]) == pytest.approx(
        number(figures["gradient"]), rel=0.01
    )


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_a_diverging_step_shows_no_nan(stand, optimizer):
    made = stand("step", size=ROOMY, learning_rate=1e9, l2=1e9, optimizer=optimizer, squared=True)
    made.session.edit(np.full((10, 785), 1.1e10) * np.linspace(0.99, 1, 10)[:, None])
    for phase in PHASES:
        show(made, phase=phase)
        said = " ".join([*texts(made), *filter(None, made.panel.values().values())])
        assert not re.search(r"\b(nan|inf)\b", said.lower())
    assert ("overflow" in said) == (optimizer == "sgd")


@pytest.mark.parametrize(
    ("size", "look"),
    [
        ((340, 290), Look()),
        ((1200, 300), Look()),
        ((495, 515), Look(THEMES["projector"], 1.39, True)),
    ],
)
def test_text_fits_for_any_data(stand, size, look):
    zeros = replace(dataset("worked-step"), start=np.zeros((3, 5)))
    for data, chosen in ("fashion", {"optimizer": "adam"}), (hundred_classes(), {}), (zeros, {}):
        made = stand("step", data, size=size, look=look, **chosen)
        for phase in PHASES:
            show(made, phase=phase)
            assert text_faults(made, look.text_px("small")) == []
        assert any("New value" in text for text in texts(made))


def test_a_phase_selects_its_example_and_a_pick_outside_the_batch_ends_it(stand):
    made = stand("step", steps=3, loss="softmax")
    session, batch = made.session, made.session.moment.next_batch
    outside = next(row for row in range(1000) if row not in batch)
    show(made, row=outside)
    assert session.selection.row == outside
    for _ in range(len(PHASES) + 3):
        next_phase(session)
        session.settle()
        page = made.panel.figure.page
        assert session.selection.row == page.explanation.step.rows[page.focus.place]
    assert any(f"#{session.selection.row}, example" in text for text in texts(made))
    show(made, split="val", row=2)
    assert (session.selection.split, session.selection.row, session.selection.phase) == (
        "val",
        2,
        None,
    )


def test_the_nudge_plots_the_chord_between_two_true_losses(stand):
    made = stand("step", "worked-step", options={"show": "nudge", "nudge": 0.05}, loss="softmax")
    show(made, klass=1, column=3)
    below, above = (np.log(np.exp([-2.85, 0.86 + 56 * h, 0.28]).sum()) for h in (-0.05, 0.05))
    assert float(made.panel.values()["chord"]) == pytest.approx((above - below) / 0.1, abs=0.01)
    assert {"2h = 0.1", f"rise {above - below:.3f}"} <= set(texts(made))
