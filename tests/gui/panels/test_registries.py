"""Whichever loss and optimizer are chosen, the arithmetic in every panel is true."""

import re

import numpy as np
import pytest

from linearlens.engine.explain.table_formats import table_text
from linearlens.gui.panels import PANELS
from linearlens.gui.session.phases import PHASES
from tests.engine.registries import EVERY_LOSS, EVERY_OPTIMIZER, EVERY_SCHEDULE, bare_entries  # noqa: F401
from tests.engine.tiny import example_loss
from tests.gui.audit import text_faults, texts
from tests.gui.by_hand import assert_follows, calculated, number, painted_sums
from tests.gui.panels.gestures import drag
from tests.gui.support import sum_text

ROOMY = (1100, 900)


def scores_of(made, row):
    moment = made.session.moment
    scores = moment.params @ np.append(moment.inputs.rows([row])[0], 1)
    return scores, moment.data.train.y[row]


def true_loss(made, row):
    return example_loss(*scores_of(made, row), made.session.moment.settings)


def has_working(made):
    """Whether the loss writes out its arithmetic. One that does not gets plain numbers."""
    return bool(made.session.moment.settings.loss_function.working(*scores_of(made, 0)))


def sums_in(made, phase):
    made.session.select(phase=phase, klass=1, column=1)
    made.session.settle()
    made.panel.figure.repaint()
    return painted_sums(made.panel.figure)


@pytest.mark.parametrize("data", ["blobs", "fashion"])
@pytest.mark.parametrize("chosen", EVERY_LOSS + EVERY_OPTIMIZER[1:] + EVERY_SCHEDULE[1:], ids=str)
def test_the_step_inspector(stand, data, chosen):
    made = stand("step", data, steps=3, size=ROOMY, start_spread=1, **chosen)
    sums = {phase: sums_in(made, phase) for phase in PHASES[2:]}
    for each in (each for phase in sums.values() for each in phase.values()):
        assert_follows(*each)
    if has_working(made):
        written = [number(sums["loss"]["Example’s loss"][2])]
    else:
        sums_in(made, "loss")
        written = [
            float(each)
            for each in re.findall(r"\d+\.\d+(?:e-\d+)?", " ".join(texts(made)).replace("−", "-"))
        ]
    assert pytest.approx(true_loss(made, made.session.selection.row), rel=1e-3) in written
    made.session.step()
    made.session.settle()
    moved = made.session.moment.params[1, 1]
    assert_follows(repr(float(moved)), "≈", sums["update"]["New value"][2])


@pytest.mark.parametrize("data", ["worked-svm", "blobs"])
@pytest.mark.parametrize("chosen", EVERY_LOSS, ids=str)
def test_the_score_table(stand, data, chosen):
    made = stand("scores", data, size=ROOMY, start_spread=1, **chosen)
    sheet = made.panel.sheet()
    losses = [number(cell) for cell in sheet.lines[-1].cells if cell]
    assert losses == pytest.approx([true_loss(made, row) for _, row in sheet.examples], abs=0.02)
    _, *sums, result = re.split("[=≈]", sum_text(made.panel).replace("\xa0", " "))
    sums = [re.sub(r"ln ([\d.]+)", r"ln(\1)", each) for each in sums if "\\" not in each]
    assert bool(sums) == has_working(made)
    for each in sums:
        assert calculated(each.strip()) == pytest.approx(number(result), abs=0.011)
    assert text_faults(made, made.panel.look.text_px("small")) == []


@pytest.mark.parametrize("chosen", EVERY_LOSS, ids=str)
def test_the_matrices(stand, chosen):
    made = stand("matrices", "worked-step", size=ROOMY, **chosen)
    for line in made.panel.figure.page.lines["loss"]:
        assert_follows(*line.worked)
    assert number(made.panel.values()["loss"]) == pytest.approx(true_loss(made, 0), abs=1e-4)


@pytest.mark.parametrize("chosen", EVERY_LOSS, ids=str)
def test_a_point_of_the_hinge_plot_follows_the_pointer(stand, chosen):
    made = stand("hinge", "worked-svm", size=ROOMY, **chosen)
    plot = made.panel.plot
    for klass in plot.content.incorrect.classes:
        start = plot.to_data(plot.places()[klass])
        lead = start.x() - 0.5
        drag(plot, start.toTuple(), (lead, start.y()))
        made.session.settle()
        assert plot.content.handles[klass] == pytest.approx(lead, abs=0.11)


def test_entries_with_no_working_get_plain_numbers_in_every_panel(stand, bare_entries):  # noqa: F811
    for panel in PANELS:
        made = stand(panel, "blobs", steps=2, size=ROOMY, **bare_entries)
        made.grab()
        made.session.settle()
        assert made.notices == [], panel
    made = stand("scores", "blobs", steps=2, size=ROOMY, **bare_entries)
    sheet, (scores, label) = made.panel.sheet(), scores_of(made, made.panel.sheet().examples[0].row)
    expected = ((scores - np.eye(3)[label]) ** 2).sum()
    assert number(sheet.lines[-1].cells[0]) == pytest.approx(expected, abs=0.01)
    assert "max" not in sum_text(made.panel) + table_text(sheet, "tex")
    made = stand("step", "blobs", steps=2, size=ROOMY, **bare_entries)
    for phase in PHASES:
        for each in sums_in(made, phase).values():
            assert_follows(*each)
        assert not re.search("max|Mean|Velocity|hinge", " ".join(texts(made)))
    assert "Direction" in texts(made)


def test_adam_shows_the_step_count_that_it_divides_by(stand):
    made = stand("step", "blobs", steps=11, size=ROOMY, optimizer="adam")
    assert sums_in(made, "update")["Corrected"][0].endswith("/ (1 − 0.9¹²)")
    assert "t = 12" in "".join(texts(made)).replace("\xa0", " ")
