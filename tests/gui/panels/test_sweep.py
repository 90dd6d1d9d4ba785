import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine import neighbours
from linearlens.engine.common.errors import LensError
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.explain.wording import percent
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings
from linearlens.engine.training.evaluation import measure
from linearlens.gui.panels.sweep.axis_row import read_values
from linearlens.gui.panels.sweep.plan import plan_for
from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import LEFT, click, click_plot
from tests.gui.support import ROOMS, dataset

RATES = {"over": "learning_rate", "values": (1e-5, 0.01, 1000), "epochs": 3}


def few_images():
    fashion = dataset("fashion")
    splits = [
        Split(each.x[:60], each.y[:60]) for each in (fashion.train, fashion.val, fashion.test)
    ]
    return Dataset("Few", fashion.class_names, *splits)


def test_the_best_trial_is_a_real_run_and_the_test_split_opens_last(stand):
    shown = stand("sweep", "blobs", options=RATES, l2=0.1)
    panel = shown.panel
    assert panel.sweep is None
    assert not panel.open_test.isVisible()
    click(panel.job.button)
    run = Run(dataset("blobs"), Settings(learning_rate=0.01, l2=0.1))
    run.seek_epoch(3)
    val, test = (measure(run.preprocessing, [run.state], s)[0].accuracy for s in ("val", "test"))
    figures = panel.values()
    assert (figures["best"], figures["val_accuracy"]) == ("learning rate = 0.01", percent(val))
    assert (figures["diverged"], figures["test_accuracy"]) == ("1", None)
    assert {"diverged", f"best {percent(val)}"} <= set(texts(shown))
    click(panel.open_test)
    assert f"Test {percent(test)}" in texts(shown)
    click(panel.job.button)
    assert panel.values()["test_accuracy"] is None


def test_a_picked_value_is_applied_but_a_diverged_one_is_not(stand):
    shown = stand("sweep", "blobs", options=RATES | {"auto": True}, l2=0.1)
    panel, sweep = shown.panel, shown.panel.sweep
    click_plot(panel.chart, 0, np.mean(panel.chart.view.viewRange()[1]))
    shown.session.settle()
    click(panel.apply)
    assert shown.session.moment.settings.learning_rate == 1e-5
    assert shown.session.moment.iteration == sweep.trials[0].steps > 0
    assert panel.sweep is sweep
    QTest.keyClick(panel.chart, Qt.Key.Key_Down)
    shown.session.settle()
    QTest.keyClick(panel.chart, Qt.Key.Key_Return)
    shown.session.settle()
    assert panel.picked.diverged_at is not None
    assert shown.session.moment.settings.learning_rate == 1e-5


def test_results_say_when_they_are_out_of_date(stand):
    shown = stand("sweep", "blobs", options=RATES)
    panel, session = shown.panel, shown.session
    click(panel.job.button)
    session.step(5)
    session.settle()
    assert not panel.is_stale
    session.change(loss="softmax")
    session.settle()
    assert "the settings have changed" in panel.figures.text
    assert (panel.open_test.isVisible(), panel.apply.isVisible()) == (False, False)
    assert panel.values()["best"] is None
    session.do(lambda run, _: Run(dataset("xor")))
    session.settle()
    assert "the data has changed" in panel.figures.text


def test_an_automatic_sweep_follows_the_settings_and_closes_the_test_split_again(stand):
    shown = stand("sweep", "blobs", options=RATES | {"auto": True})
    click(shown.panel.open_test)
    shown.session.change(loss="softmax")
    shown.session.settle()
    assert shown.panel.sweep.best.state.settings.loss == "softmax"
    assert shown.panel.values()["test_accuracy"] is None


def test_stop_leaves_no_choice_to_test(stand):
    shown = stand("sweep", "blobs", options={"epochs": 1000}, batch_size=1)
    job = shown.panel.job
    QTest.mouseClick(job.button, LEFT)
    assert (job.button.text(), job.progress.isVisible()) == ("Stop", True)
    click(job.button)
    assert (job.button.text(), shown.panel.open_test.isVisible()) == ("Sweep", False)


def test_feature_sets_are_compared_and_one_is_applied(stand):
    options = {"over": "features", "auto": True, "epochs": 1, "picked": 2}
    shown = stand("sweep", few_images(), size=(340, 270), options=options, learning_rate=0.5)
    assert {"Raw values", "Colour histogram", "HOG", "HOG + colour"} <= set(texts(shown))
    assert text_faults(shown) == []
    sweep = shown.panel.sweep
    click(shown.panel.apply)
    assert shown.session.moment.settings == sweep.trials[2].settings
    assert shown.panel.sweep is sweep


@pytest.mark.parametrize(("data", "over"), [("worked-svm", "l2"), ("worked-svm", "features")])
def test_data_that_does_not_suit_is_explained(stand, data, over):
    shown = stand("sweep", data, options={"over": over, "auto": True})
    assert "Switch to “Fashion-MNIST”" in texts(shown)
    assert shown.notices == []


@pytest.mark.parametrize(("size", "look"), [((340, 270), None), *ROOMS])
def test_a_sweep_over_k_is_legible(stand, size, look):
    options = {"over": "k", "metric": "both", "auto": True, "test": True}
    shown = stand("sweep", "ravine", size=size, look=look, options=options)
    assert shown.panel.values()["first_train_accuracy"] == "100.0%"
    assert shown.panel.values()["test_accuracy"] is not None
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def type_values(row, text):
    row.field.selectAll()
    QTest.keyClicks(row.field, text)


def test_a_typed_grid_fills_warns_of_its_edge_and_opens_a_cell(stand):
    shown = stand("sweep", "blobs", options={"over": "grid", "steps": 20})
    panel, session = shown.panel, shown.session
    session.step(3)
    type_values(panel.axis_rows["across"], "0.1 1e-6")
    QTest.keyClick(panel.axis_rows["across"].field, Qt.Key.Key_Return)
    type_values(panel.axis_rows["up"], "[0, 1e8]")
    click(panel.job.button)
    sweep = panel.sweep
    assert [tuple(trial.value.values()) for trial in sweep.trials] == [
        (rate, l2) for rate in (1e-6, 0.1) for l2 in (0, 1e8)
    ]
    assert "try a higher learning rate" in panel.warning.text
    assert {"diverged", "best", percent(sweep.best.val_accuracy)} <= set(texts(shown))
    QTest.mouseClick(panel.heat_map, LEFT, pos=panel.heat_map.spots[2].rect.center().toPoint())
    session.settle()
    moment = session.moment
    assert (moment.settings.learning_rate, moment.settings.l2, moment.iteration) == (0.1, 0, 20)
    assert moment.evaluation.val.accuracy == sweep.trials[2].val_accuracy
    assert [branch.length for branch in moment.branches] == [3, 20]
    assert (panel.sweep, panel.is_stale, len(moment.experiments)) == (sweep, False, 1)
    assert sum(trial.state is not None for trial in sweep.trials) == 1


def test_bad_values_are_refused_and_the_same_setting_twice_swaps_the_axes(stand):
    shown = stand("sweep", "blobs", options={"over": "grid", "up_values": (0.5,)})
    panel, across = shown.panel, shown.panel.axis_rows["across"]
    for text in ("fast", "-1"):
        type_values(across, text)
        QTest.keyClick(across.field, Qt.Key.Key_Return)
    assert (len(shown.notices), panel.options.across_values) == (2, ())
    across.setting.chosen.emit("l2")
    assert (panel.options.across_values, panel.options.up) == ((0.5,), "learning_rate")
    shown.notices.clear()


def test_values_are_read_as_people_type_them():
    assert read_values("l2", "[2.5e4,5e4]") == (25000, 50000)
    assert read_values("batch_size", "1,8,32") == (1, 8, 32)
    assert read_values("optimizer", "SGD, 'adam'") == ("sgd", "adam")
    assert read_values("bias", "on off") == (True, False)
    for name, text in (("l2", "0,1 0,01"), ("l2", "25,000, 50,000"), ("loss", "hinge")):
        with pytest.raises(LensError):
            read_values(name, text)


@pytest.mark.parametrize(("size", "look"), [((340, 270), None), *ROOMS])
def test_a_grid_is_legible(stand, size, look):
    options = {"over": "grid", "up": "optimizer", "steps": 5, "auto": True}
    shown = stand("sweep", "blobs", size=size, look=look, options=options)
    assert shown.panel.sweep.finished
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def test_a_first_look_says_its_sample_and_is_not_recorded(stand, monkeypatch):
    monkeypatch.setattr(neighbours, "SLOW_PAIRS", 100)
    shown = stand("sweep", "blobs", options={"over": "k"})
    moment, job = shown.session.moment, shown.panel.job
    plan = plan_for(moment, shown.panel.options)
    looks = []
    plan.work(moment)(lambda _: None, looks.append)
    job.start(plan, lambda progress, show: looks[0], {"over": "k"})
    shown.session.settle()
    assert f"{len(moment.data.train)} of {len(moment.data.train)}" in shown.panel.figures.text
    assert (shown.session.moment.experiments, shown.panel.open_test.isVisible()) == ((), False)


def test_a_grids_values_cannot_be_typed_before_its_settings_are_known(stand):
    made = stand("sweep", "blobs")
    undrawn = type(made.panel)(made.session)
    assert all(row.isHidden() for row in undrawn.axis_rows.values())
