"""Tests of an engine to which this folder's three classes are added. See `test_recipe.py`."""

import json
import runpy

import numpy as np
import pytest
from PySide6.QtCore import Qt
from scipy.special import softmax

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.storage.exports import write_script
from linearlens.engine.sweeps import sweep_grid
from linearlens.engine.training.usual_values import usual_axis
from linearlens.gui.cli.main import main
from linearlens.gui.lessons.model import Scene
from linearlens.gui.panels import PANELS
from linearlens.gui.panels.runs.dialogs import RaceDialog
from linearlens.gui.panels.shared.live_text import check_text, value_of
from linearlens.gui.window.search_entries import all_entries
from linearlens.gui.window.search_ranking import ranked
from tests.engine.tiny import fingerprint_of
from tests.gui.conftest import qapp, window_on  # noqa: F401

CHOICES = {"loss": "focal", "optimizer": "clipped", "schedule": "warm-up"}
OWN = {"gamma": 3.0, "clip_value": 0.01, "warm_up_steps": 4}


def trained(steps=20):
    run = Run(load_dataset("blobs"), Settings(learning_rate=0.5, **CHOICES, **OWN))
    run.step(steps)
    return run


def test_each_setting_shapes_training():
    run = trained(0)
    before = run.state.params
    loss_before = run.evaluate().train.loss
    run.step()
    assert np.abs(run.state.params - before).max() == pytest.approx(0.5 * 0.01 / 4)
    run.step(19)
    labels = run.data.train.y
    rows = np.arange(len(labels))
    p = softmax(run.inputs(rows) @ run.weights.T + run.bias, axis=1)[rows, labels]
    assert run.evaluate().train.loss == pytest.approx(np.mean(-((1 - p) ** 3) * np.log(p)))
    assert run.evaluate().train.loss < loss_before
    assert Settings().gamma == 2
    with pytest.raises(ValueError, match="gamma"):
        Settings(gamma=-1)


def test_the_flags_the_saved_file_and_the_script_give_the_same_run(tmp_path, capsys):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in (CHOICES | OWN).items()]
    path = tmp_path / "run.lens"
    words = ["train", "--data=blobs", "--steps=20", "--learning-rate=0.5", "--json"]
    assert not main([*words, f"--save={path}", *flags])
    run = trained()
    assert json.loads(capsys.readouterr().out)["loss"] == pytest.approx(run.evaluate().total_loss)
    assert fingerprint_of(Run.open(path)) == fingerprint_of(run)
    write_script(tmp_path / "again.py", run.moment(), run.snapshot())
    assert fingerprint_of(runpy.run_path(str(tmp_path / "again.py"))["run"]) == fingerprint_of(run)


@pytest.mark.parametrize("name", OWN)
def test_sweeps_and_lessons_take_it(name):
    run = trained(0)
    values = usual_axis(name, run.data, run.settings)
    sweep = sweep_grid(run.preprocessing, run.settings, {name: values}, steps=3)
    assert len({trial.state.params.tobytes() for trial in sweep.trials}) >= 3
    scene = Scene(
        title="Try", panels=["curve"], settings=CHOICES, controls=[name], race={name: values[:2]}
    )
    assert scene.controls[0] == name
    check_text(f"{{{name}}}")
    assert float(value_of(name, run.moment())) == OWN[name]


def test_the_window_offers_them_and_draws_every_panel(window_on, qtbot):  # noqa: F811
    window = window_on("blobs")
    session = window.session
    controls = window.sidebar.controls
    assert not any(controls[name].isVisible() for name in OWN)
    session.change(**CHOICES)
    session.settle()
    for name, value in OWN.items():
        assert controls[name].isVisible()
        field = controls[name].editor.field
        field.selectAll()
        qtbot.keyClicks(field, f"{value:g}")
        qtbot.keyClick(field, Qt.Key.Key_Return)
        session.settle()
        assert getattr(session.moment.settings, name) == value
    assert ranked(all_entries(window, window.menus), "gamma 4")[0].title == "Focusing: 4"
    for name in OWN:
        dialog = RaceDialog(window, session.moment, session.race)
        dialog._offer(name)
        dialog.accept()
        session.step(3)
        session.settle()
        assert len({getattr(each.state.settings, name) for each in session.moment.racers}) > 2
    for key in PANELS:
        window.stage.toggle_enlarged(key)
        session.settle()
        window.grab()
    assert [notice.text for notice in window.notices if notice.is_problem] == []
