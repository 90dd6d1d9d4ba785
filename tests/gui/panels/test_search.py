import pytest
from PySide6.QtTest import QTest

from linearlens.engine.explain.wording import fixed, percent
from linearlens.engine.run import Run
from linearlens.engine.search import random_search
from tests.gui.audit import text_faults
from tests.gui.panels.gestures import LEFT, click
from tests.gui.support import ROOMS, dataset


def test_the_button_searches_the_runs_data_and_an_epoch_counts_twice(stand):
    shown = stand("search", "xor", steps=21, options={"tries": 60})
    panel, moment = shown.panel, shown.session.moment
    assert panel.values()["search_loss"] is None
    click(panel.job.button)
    expected = random_search(moment.inputs, moment.settings, 60)
    figures = panel.values()
    assert (figures["tries"], figures["search_loss"]) == ("60", fixed(expected.losses.min()))
    assert (moment.epoch, figures["passes"]) == (3, "6")
    shown.session.seek(7)
    shown.session.settle()
    assert panel.values()["passes"] == "2"


def test_the_accuracy_plotted_is_that_of_the_guess_that_is_kept(stand):
    panel = stand("search", "blobs", options={"auto": True, "tries": 80, "show": "accuracy"}).panel
    search = panel.search
    assert percent(search.best_accuracies[-1]) == panel.values()["search_accuracy"]
    for end in (1, 10, 55):
        assert search.best_accuracies[end - 1] == search.accuracies[search.losses[:end].argmin()]


def test_a_search_goes_out_of_date_with_the_loss_and_is_dropped_with_the_data(stand):
    shown = stand("search", "blobs", options={"tries": 20})
    panel, session = shown.panel, shown.session
    click(panel.job.button)
    for change, stale in (({"learning_rate": 0.5}, False), ({"loss": "softmax"}, True)):
        session.change(**change)
        session.settle()
        assert ("have changed" in panel.note.text) == stale
    session.do(lambda run, _: Run(dataset("worked-svm")))
    session.settle()
    assert panel.values()["tries"] is None
    assert text_faults(shown) == []


def test_an_automatic_search_stops_when_hidden_and_stays_stopped_when_told(stand):
    shown = stand("search", "blobs")
    panel = shown.panel
    panel.set_options(auto=True, tries=100_000)
    panel.draw(shown.session.moment)
    assert panel.job.busy
    panel.hide()
    shown.session.settle()
    assert panel.search is None
    panel.show()
    panel.draw(shown.session.moment)
    assert panel.job.busy
    click(panel.job.button)
    assert panel.values()["tries"] != "100,000"


@pytest.mark.parametrize(("size", "look"), [((320, 260), None), *ROOMS])
def test_descent_beats_it_on_images_legibly(stand, size, look):
    shown = stand("search", "fashion", 2, size, look, {"auto": True, "tries": 5})
    figures = shown.panel.values()
    assert float(figures["run_loss"]) < float(figures["search_loss"]) / 2
    assert text_faults(shown, shown.panel.look.text_px("small")) == []


def test_a_click_on_a_template_selects_its_class(stand):
    shown = stand("search", "blobs")
    template_rows = shown.panel.template_rows
    QTest.mouseClick(template_rows, LEFT, pos=template_rows.columns()[2].center().toPoint())
    assert shown.session.selection.klass == 2
