import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QShortcut

from linearlens.engine.analysis.examples import Example, example_scores, worst_rows
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.gui.panels.scores.panel import ScoresPanel
from linearlens.gui.theme.look import THEMES, Look
from tests.gui.audit import text_faults, texts
from tests.gui.panels.gestures import LEFT, SHIFT
from tests.gui.support import dataset, sum_text

SIZE = (640, 300)
PRESENTING = Look(THEMES["projector"], 1.39, presenting=True)


def many_classes(count=100):
    rng = np.random.default_rng(0)
    rows = Split(rng.normal(size=(3 * count, 8)), np.arange(3 * count) % count)
    names = ["<b>x</b>", *(f"a rather long class name {k}" for k in range(1, count))]
    return Dataset("Many", names, rows, rows, rows)


def cells(made, title):
    """The texts along a row of the table's model."""
    made.session.settle()
    model = made.panel.table.model()
    rows = [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]
    return next([text for text in row[1:] if text] for row in rows if row[0].startswith(title))


def click(qtbot, made, row, column, double=False):
    table = made.panel.table
    point = table.visualRect(table.model().index(row, column)).center()
    qtbot.mouseClick(table.viewport(), LEFT, pos=point)
    if double:
        qtbot.mouseDClick(table.viewport(), LEFT, pos=point)
    made.session.settle()


def enter(qtbot, made, text):
    assert made.panel.editor.isVisible()
    qtbot.keyClicks(made.panel.editor, text)
    qtbot.keyClick(made.panel.editor, Qt.Key.Key_Return)
    made.session.settle()


@pytest.mark.parametrize(("size", "look"), [(SIZE, None), ((495, 520), PRESENTING)])
def test_the_worked_example_is_read_edited_and_stepped(stand, qtbot, size, look):
    made = stand("scores", "worked-svm", size=size, look=look)
    assert (cells(made, "loss"), cells(made, "data loss")) == (["2.9", "0", "12.9"], ["5.27"])
    assert {"2.9", "0", "12.9", "5.27"} <= set(texts(made.panel))
    assert cells(made, "predicted") == ["car"] * 3
    assert "max(0, 5.1 − 3.2 + 1) + max(0, −1.7 − 3.2 + 1)" in sum_text(made.panel)

    click(qtbot, made, 2, 1)
    qtbot.keyClick(made.panel.table, "2")
    enter(qtbot, made, ".5")
    assert cells(made, "loss") == ["0.3", "0", "12.9"]
    assert made.session.moment.params[1] == pytest.approx([2.5, 4.9, 2.5, 0])

    qtbot.keyClick(made.panel.table, Qt.Key.Key_Return)
    enter(qtbot, made, "5.1")
    made.session.step()
    assert (cells(made, "loss"), cells(made, "data loss")) == (["2.23", "0", "10.9"], ["4.38"])
    assert made.panel.values()["mean"] == "4.38"


def test_a_bad_or_cancelled_entry_changes_nothing(stand, qtbot):
    made = stand("scores", "worked-svm", size=SIZE)
    for text in ("cat", "1e300"):
        click(qtbot, made, 1, 1, double=True)
        enter(qtbot, made, text)
    click(qtbot, made, 1, 1, double=True)
    qtbot.keyClicks(made.panel.editor, "9")
    qtbot.keyClick(made.panel.editor, Qt.Key.Key_Escape)
    assert cells(made, "data loss") == ["5.27"]
    assert [notice.is_problem for notice in made.notices] == [True, True]


def test_digits_and_escape_reach_a_cell_past_the_windows_shortcuts(stand, qtbot):
    made, taken = stand("scores", "worked-svm", size=SIZE), []
    for key in ("9", "Esc"):
        QShortcut(key, made, lambda key=key: taken.append(key))
    made.activateWindow()
    qtbot.waitUntil(made.isActiveWindow)
    click(qtbot, made, 1, 1)
    qtbot.keyClick(made.windowHandle(), "9")
    assert made.panel.editor.text() == "9"
    qtbot.keyClick(made.windowHandle(), Qt.Key.Key_Escape)
    assert (made.panel.editor.isVisible(), taken) == (False, [])


def test_a_class_is_weighted_at_its_name_and_under_its_image(stand, qtbot):
    made = stand("scores", "worked-svm", size=SIZE)
    click(qtbot, made, 1, 0, double=True)
    enter(qtbot, made, "3")
    assert cells(made, "× weight") == ["3", "8.7", "1", "0", "1", "12.9"]
    assert cells(made, "data loss") == ["7.2"]
    click(qtbot, made, 5, 1, double=True)
    enter(qtbot, made, "1")
    assert made.session.moment.settings.class_weights is None


def test_real_images_fit_and_are_edited_by_keys_alone(stand, qtbot):
    made = stand("scores", steps=20, size=SIZE)
    table, sheet = made.panel.table, made.panel.sheet()
    assert sheet.classes == list(range(10))
    assert len(set(sheet.scores.labels)) == len(sheet.examples) >= 4
    qtbot.keyClick(table, Qt.Key.Key_Down)
    qtbot.keyClick(table, Qt.Key.Key_Down)
    qtbot.keyClick(table, Qt.Key.Key_Left, SHIFT)
    qtbot.keyClick(table, "-")
    enter(qtbot, made, "4.25")
    moment, example = made.session.moment, sheet.examples[sheet.focus - 1]
    assert made.session.selection.row == example.row
    assert made.panel.sheet().examples == sheet.examples
    assert example_scores(moment.inputs, moment.params, [example])[0, 1] == pytest.approx(-4.25)
    assert "−4.25" in cells(made, "trousers")


def test_sources(stand, qtbot):
    made = stand("scores", steps=5, size=SIZE)
    panel, moment = made.panel, made.session.moment
    made.session.select(split="test", row=7)
    assert Example("test", 7) in panel.sheet().examples
    panel.set_options(source="batch", columns=3)
    made.session.settle()
    click(qtbot, made, 1, 5)
    qtbot.keyClick(panel.table, Qt.Key.Key_Right, SHIFT)
    assert [row for _, row in panel.sheet().examples] == moment.next_batch[3:6].tolist()
    qtbot.mouseClick(panel.bar.options[0].buttons["worst"], LEFT)
    made.session.settle()
    worst = worst_rows(moment.inputs, moment.state, 3)
    assert [row for _, row in panel.sheet().examples] == worst.tolist()


@pytest.mark.parametrize("size", [SIZE, (340, 300)])
def test_it_says_what_is_left_out_and_what_training_uses(stand, size):
    made = stand("scores", many_classes(), size=size, options={"summed": True})
    said = " ".join(texts(made.panel))
    assert f"{len(made.panel.sheet().classes)} of 100 classes" in said
    assert "Training uses the mean." in said


def test_cells_are_accessible(stand):
    table = stand("scores", "worked-svm", size=SIZE).panel.table
    face = QAccessible.queryAccessibleInterface(table)
    names = [face.child(i).text(QAccessible.Text.Name) for i in range(face.childCount())]
    assert {"cat image: score", "3.2", "12.9", "5.27"} <= set(names)


def test_a_panel_that_was_never_shown_exports(stand, qtbot):
    session = stand("curve", "worked-svm").session
    panel = ScoresPanel(session)
    qtbot.addWidget(panel)
    assert "loss,,2.9,,0,,12.9\n" in panel.table_text("csv")
    panel.set_options(source="worst")
    assert "| loss |  | 12.9 |  | 2.9 |  | 0 |" in panel.table_text("md")


@pytest.mark.parametrize("data", ["fashion", "worked-svm"])
@pytest.mark.parametrize("size", [(320, 220), (360, 370), (560, 220), SIZE, (1200, 330)])
def test_options_never_clip_text(stand, data, size):
    made = stand("scores", data, steps=1, size=size, l2=0.01)
    plain = dict(made.panel.options)
    for options in (
        {},
        {"loss": "both"},
        {"loss": "both", "weights": True, "summed": True, "base_ten": True},
        {"source": "batch", "weights": True, "page": 999},
        {"loss": "softmax", "reveal": 0},
        {"reveal": 2},
    ):
        made.panel.set_options(**plain | options)
        made.session.settle()
        assert text_faults(made.panel) == [], options


def awkward_data():
    worked = dataset("worked-svm")
    huge = replace(worked, start=worked.start * 5e10)
    return ["fashion", "worked-svm", "worked-pixels", many_classes(), many_classes(2), huge]


@pytest.mark.parametrize("panel_id", ["scores", "hinge", "softmax"])
@pytest.mark.parametrize("look", [Look(), PRESENTING])
@pytest.mark.parametrize("data", awkward_data())
def test_text_is_never_clipped(stand, panel_id, data, look):
    made = stand(panel_id, data, look=look)
    least = made.panel.minimumSizeHint().toTuple()
    for size, changes in [
        (least, {}),
        ((look.px(640), look.px(300)), {"loss": "softmax"}),
        (least, {"class_weights": (2.5,) * len(made.session.moment.params)}),
        ((1500, 760), {"loss": "svm", "squared": True}),
    ]:
        made.setFixedSize(*size)
        made.session.change(**changes)
        made.session.settle()
        assert text_faults(made.panel, look.text_px("small")) == [], (size, changes)
        assert made.panel.values()
    assert made.notices == []


@pytest.mark.parametrize("width", [640, 800, 1000])
def test_a_sum_has_matching_terms_and_an_honest_sign(stand, width):
    made = stand("scores", steps=60, size=(width, 250))
    signs = set()
    for row in range(12):
        made.session.select(row=row)
        made.session.settle()
        full, terms, sign, loss = re.search(
            r"(max.*) = (.*) ([=≈])\s(.*)", sum_text(made.panel)
        ).groups()
        terms = [Decimal(term.split()[0]) for term in terms.split(" + ")]
        assert len(terms) == full.count("max") + full.count("…")
        assert (sign == "=") == (sum(terms) == Decimal(loss))
        signs.add(sign)
    assert signs == {"=", "≈"}


def test_huge_figures_and_their_names_are_written_in_full(stand):
    made = stand("scores", steps=2, size=(700, 250), learning_rate=1e6)
    values = made.panel.values()
    assert "e" in values["mean"]
    assert {values["mean"], values["total"], "reg. loss", "total"} <= set(texts(made))


def test_the_worked_example_keeps_its_type_under_softmax_and_invites_edits(stand):
    scales = []
    for loss in ("svm", "softmax"):
        made = stand("scores", "worked-svm", 1, (640, 600), loss=loss)
        scales.append(made.panel.table.places.look.scale)
        assert "Double-click a score to change it." in texts(made)
        assert not text_faults(made)
    assert scales[1] >= 0.85 * scales[0] > 1


def test_the_page_arrows_point_away_from_each_other(stand):
    made = stand("scores", size=(900, 420), options={"source": "batch"})
    arrows = {each.button.text(): each.button for each in made.panel.bar.options[1:3]}
    assert all(arrow.isVisible() for arrow in arrows.values())
    assert arrows["‹"].x() < arrows["›"].x()
    arrows["›"].click()
    assert made.panel.options.page == 1


def test_the_working_can_be_left_out(stand):
    shown = stand("scores", "worked-svm", options={"working": False})
    assert (sum_text(shown.panel), shown.panel.values()["mean"]) == ("", "5.27")
