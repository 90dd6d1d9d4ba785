import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt

from linearlens.engine.analysis import queries
from tests.gui.audit import texts
from tests.gui.panels.datasets import noise
from tests.gui.panels.gestures import choose, click, press

NAMES = ("dim", "middling", "bright")


def test_buttons_step_forwards_back_and_to_the_end(stand):
    made = stand("clusters", noise(names=NAMES), options={"k": 3})
    panel, seen = made.panel, []
    for name in ("step", "step", "back", "end"):
        click(panel.buttons[name])
        seen.append(panel.values())
    assert [values["phase"] for values in seen] == ["assign", "move", "assign", "settled"]
    assert seen[0] == seen[2]
    state = panel.content.state
    x = made.session.moment.data.train.x.astype(float)
    means = np.stack([x[state.assignments == cluster].mean(axis=0) for cluster in range(3)])
    assert seen[3]["inertia"] == f"{((x - means[state.assignments]) ** 2).sum():,.0f}"
    assert not panel.buttons["step"].isEnabled()
    click(panel.buttons["back"])
    assert panel.options.step == panel.content.state.steps == state.steps - 1


def test_labels_stay_hidden_until_revealed(stand):
    made = stand("clusters", noise(names=NAMES), options={"k": 3, "step": 600})
    panel = made.panel

    def told():
        tips = [panel.gallery.tip_at(tile.cell.center()) for tile in panel.gallery.tiles]
        return " ".join(texts(made) + tips)

    assert not any(word in told() for word in (*NAMES, "purity"))
    assert {"centroid 1", "centroid 2", "centroid 3"} <= set(texts(made))
    click(panel.reveal.button)
    labels, clusters = made.session.moment.data.train.y, panel.content.state.assignments
    commonest = [np.bincount(labels[clusters == cluster]) for cluster in range(3)]
    assert f"{sum(map(max, commonest)) / 60:.1%}" in texts(made)
    assert {NAMES[counts.argmax()] for counts in commonest} <= set(texts(made))


def test_a_member_of_a_sample_selects_its_own_training_row(stand, monkeypatch):
    monkeypatch.setattr(queries, "CLUSTERED_EXAMPLES", 25)
    made = stand("clusters", noise(), options={"k": 2, "step": 1})
    gallery = made.panel.gallery
    assert "25 of 60 training images" in made.panel.note.text
    member, rect = list(gallery.members.items())[-1]
    click(gallery, rect)
    chosen = made.session.moment.data.train.x[made.session.selection.row]
    assert (chosen == made.panel.content.state.x[member]).all()
    assert gallery.current == 1
    press(gallery, Qt.Key.Key_Up)
    assert gallery.current == 0


def test_points_are_plotted_to_one_scale_and_can_be_clicked(stand):
    made = stand("clusters", "blobs", options={"k": 3})
    choose(made, step=2)
    scatter = made.panel.scatter
    across, down = scatter.to_pixels([1], [1])[0] - scatter.to_pixels([0], [0])[0]
    assert across == pytest.approx(-down, rel=0.02)
    x = made.panel.content.sample.x
    row = int(x[:, 0].argmax())
    place = scatter.to_pixel(*x[row])
    click(scatter.viewport(), QRectF(place.x(), place.y(), 0.1, 0.1))
    assert made.session.selection.row == row
