from PySide6.QtCore import Qt

from linearlens.engine.explain.wording import percent
from linearlens.gui.theme.look import Look
from tests.gui.audit import text_faults, texts
from tests.gui.panels.datasets import noisy
from tests.gui.panels.gestures import SHIFT, click, press


def test_a_cell_opens_its_examples_and_one_can_be_selected(stand):
    shown = stand("confusion", steps=20)
    panel, moment = shown.panel, shown.session.moment
    assert panel.values()["accuracy"] == percent(moment.evaluation.val.accuracy)
    assert {"correct class", "predicted class"} <= set(texts(shown))
    click(panel.matrix, panel.matrix.cell_rect((6, 0)).center())
    assert panel.options.cell == (6, 0)
    assert panel.values()["count"] == str(panel.examples.count)
    click(panel.examples, panel.examples.tiles[1].picture.center())
    selection = shown.session.selection
    scores = moment.inputs.rows([selection.row], "val") @ moment.params[:, :-1].T
    assert (selection.split, selection.label(moment)) == ("val", 6)
    assert (scores + moment.params[:, -1]).argmax() == 0


def test_a_matrix_with_no_room_for_examples_says_how_to_see_them(stand):
    shown = stand("confusion", steps=20, size=(400, 320))
    assert "Click a cell" in " ".join(texts(shown))
    click(shown.panel.matrix, shown.panel.matrix.cell_rect((6, 0)).center())
    assert shown.panel.examples.isVisible()
    assert "Click a cell" not in " ".join(texts(shown))


def test_keys_open_move_enter_and_close(stand):
    shown = stand("confusion", "worked-svm", size=(340, 290))
    panel = shown.panel
    assert panel.values()["split"] == "training"
    for _ in range(4):
        press(panel.matrix, Qt.Key.Key_Down)
    press(panel.matrix, Qt.Key.Key_Right, SHIFT)
    assert "frog misclassified as car: 1 of 1" in panel.caption.text
    press(panel.matrix, Qt.Key.Key_Return)
    assert shown.session.selection.row == 2
    press(panel.matrix, Qt.Key.Key_Delete)
    assert panel.options.cell == ()


def test_the_split_is_chosen_and_a_stale_cell_is_ignored(stand):
    shown = stand("confusion", noisy(3, (2,)), options={"split": "test", "cell": [7, -1]})
    assert shown.panel.predictions.counts.sum() == 6
    assert shown.panel.note.text.startswith("Test split, step 0")


def test_a_hundred_classes_name_the_open_cell_and_zoom_to_counts(stand):
    shown = stand("confusion", noisy(100, (4, 4, 1)), options={"cell": (41, 77)})
    assert {"41", "77"} <= set(texts(shown.panel.matrix))
    assert text_faults(shown) == []
    shown.panel.set_options(zoom=True)
    shown.session.settle()
    assert {"41", "77", "predicted class (10 of 100)"} <= set(texts(shown.panel.matrix))


def test_counts_too_wide_for_their_cells_become_labelled_percentages(stand):
    look = Look(scale=1.39, presenting=True)
    shown = stand("confusion", steps=20, size=(480, 515), look=look, options={"split": "train"})
    written, predictions = texts(shown.panel.matrix), shown.panel.predictions
    assert any("% of" in text for text in written)
    assert {f"{count / 9:.0f}" for count in predictions.counts.diagonal()} <= set(written)
