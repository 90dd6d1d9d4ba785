"""The confusion matrix of two classes, with its decision threshold."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn import metrics

from linearlens.engine.explain.wording import percent
from linearlens.gui.panels.confusion.threshold_plots import Ranking
from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import choose, click, click_plot, drag, press


@pytest.fixture
def shown(stand):
    return stand("confusion", "imbalanced", steps=300, size=(760, 560), loss="softmax")


def differences_of(shown):
    moment = shown.session.moment
    scores = moment.inputs.rows(slice(None), "val") @ moment.params[:, :-1].T + moment.params[:, -1]
    return scores[:, 1] - scores[:, 0], moment.data.val.y


def test_a_class_that_is_never_predicted_is_named_beside_the_baseline(shown):
    assert "95.0% correct of 800, baseline 95.0%. Never predicts “ill”" in shown.panel.note.text
    assert {"precision", "recall", "never", "false negative"} <= set(texts(shown.panel.matrix))


def test_a_drag_moves_the_matrix_the_figures_and_the_roc_point_but_not_the_run(shown):
    panel = shown.panel
    before = shown.session.moment.state
    drag(panel.histograms, (0, 0), (-2.5, 0))
    shown.session.settle()
    assert panel.options.threshold == pytest.approx(-2.5, abs=0.03)
    differences, truth = differences_of(shown)
    predicted = differences > panel.options.threshold
    counts = metrics.confusion_matrix(truth, predicted)
    precision, recall = metrics.precision_score(truth, predicted), counts[1, 1] / truth.sum()
    written = set(texts(panel.matrix))
    assert {*map(str, counts.ravel()), percent(precision, 0), percent(recall, 0)} <= written
    assert panel.roc.decision.rates == pytest.approx((counts[0, 1] / counts[0].sum(), recall))
    assert panel.values()["accuracy"] == percent((predicted == truth).mean())
    assert panel.values()["auc"] == f"{metrics.roc_auc_score(truth, differences):.2f}"
    assert "this panel" in panel.threshold_line.text.lower()
    assert shown.session.moment.state is before


def test_the_roc_curve_and_the_keys_move_it_too(shown):
    panel = shown.panel
    click_plot(panel.roc, 1, 1)
    shown.session.settle()
    assert panel.values()["recall"] == "100.0%"
    press(panel.roc, Qt.Key.Key_Delete)
    assert panel.options.threshold == 0
    press(panel.histograms, Qt.Key.Key_Down)
    step = panel.options.threshold
    press(panel.histograms, Qt.Key.Key_Down)
    assert panel.options.threshold == pytest.approx(2 * step)
    assert step < 0


def test_a_cell_shows_the_examples_at_the_threshold_until_it_is_clicked_again(shown):
    panel = shown.panel
    choose(shown, threshold=-2)
    click(panel.matrix, panel.matrix.cell_rect((1, 1)).center())
    differences, truth = differences_of(shown)
    assert panel.examples.isVisible()
    assert panel.examples.count == np.sum((differences > -2) & (truth == 1)) > 0
    click(panel.matrix, panel.matrix.cell_rect((1, 1)).center())
    assert panel.roc.isVisible()


def test_a_threshold_is_never_in_force_unseen(shown, stand):
    choose(shown, threshold=-2, roc=False)
    assert shown.panel.threshold_line.isVisible()
    three = stand("confusion", "blobs", steps=50, options={"threshold": 99})
    assert three.panel.values()["accuracy"] == percent(three.session.moment.evaluation.val.accuracy)
    assert not three.panel.histograms.isVisible()


def test_swapping_the_positive_class_changes_no_prediction(shown):
    panel = shown.panel
    choose(shown, threshold=-2)
    before = panel.values()
    panel.menu.aboutToShow.emit()
    next(each for each in panel.menu.actions() if each.text().startswith("Swap")).trigger()
    shown.session.settle()
    after = panel.values()
    assert (before["positive_class"], after["positive_class"]) == ("ill", "healthy")
    assert (after["accuracy"], after["auc"]) == (before["accuracy"], before["auc"])


@pytest.mark.parametrize("size", [(340, 290), (420, 700), (1250, 450)])
@pytest.mark.parametrize("cell", [(), (1, 0)])
def test_no_text_is_clipped(stand, size, cell):
    options = {"threshold": -2.5, "cell": cell}
    shown = stand("confusion", "imbalanced", steps=100, size=size, options=options, loss="softmax")
    assert text_faults(shown) == []


@pytest.mark.parametrize("weight", [0, 1e-30, 1e11])
@pytest.mark.parametrize("threshold", [0, -1e15])
def test_scores_of_any_size_are_drawn_and_can_be_keyed(stand, weight, threshold):
    shown = stand("confusion", "imbalanced", size=(760, 560), options={"threshold": threshold})
    shown.session.edit(np.array([[0, 0, 0], [weight, weight, 0]]))
    shown.session.settle()
    assert "ROC curve" in texts(shown)
    press(shown.panel.histograms, Qt.Key.Key_Delete)
    press(shown.panel.histograms, Qt.Key.Key_Up)
    assert shown.panel.options.threshold > 0


def test_the_scores_are_sorted_once_for_each_step_and_off_the_window_s_thread(shown, monkeypatch):
    threads = []
    rank = Ranking.of

    def watched_rank(predictions, positive):
        threads.append(threading.current_thread())
        return rank(predictions, positive)

    monkeypatch.setattr(Ranking, "of", watched_rank)
    shown.session.step()
    shown.session.settle()
    drag(shown.panel.histograms, (0, 0), (-2.5, 0))
    shown.session.settle()
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()
