"""The glossary under the pointer, in its dialog, in the search and in the docs."""

import runpy
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolTip

from linearlens.engine.explain.glossary import glossary, term_named, term_pattern
from linearlens.engine.settings import Settings
from linearlens.gui.painting.formulas import svg_of
from linearlens.gui.plots.plot import Plot
from tests.gui.audit import painted_text, text_faults
from tests.gui.support import hit
from tests.gui.window.test_search import ask, presenting

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def tip_at(monkeypatch):
    """The tooltip that shows when the pointer rests at a point of a widget."""

    def rest(widget, point):
        shown = [""]
        monkeypatch.setattr(QToolTip, "showText", lambda place, text, *_: shown.append(text))
        under = widget.childAt(point) or widget
        place = widget.mapToGlobal(point)
        event = QHelpEvent(QEvent.Type.ToolTip, under.mapFrom(widget, point), place)
        QApplication.sendEvent(under, event)
        return shown[-1]

    return rest


def middle_of(widget, words):
    return next(each for each in painted_text(widget) if each.text.strip() == words).rect.center()


def test_terms_are_found_as_whole_words_and_the_longest_wins():
    text = "High bias, a bias, local minima, cross entropy and logits, but no lossless marginals"
    found = [term_named(words).name for words in term_pattern().findall(text)]
    assert found == ["high bias", "bias", "local minimum", "cross-entropy", "logit"]


def test_every_entry_is_sound():
    for term in glossary():
        assert all(term_named(spelling) is term for spelling in term.spellings), term.name
        assert term.definition.endswith(".")
        assert not term.setting or term.setting in Settings.model_fields
        assert not term.formula or "<path" in svg_of(term.formula)


def test_the_page_in_the_docs_is_current():
    written = runpy.run_path(str(DOCS / "make_glossary.py"))["page"]()
    assert (DOCS / "glossary.md").read_text("utf-8") == written


def test_a_term_in_a_caption_or_a_slide_is_explained_under_the_pointer(window_on, tip_at):
    window = window_on("blobs")
    window.player.animates = False
    window.player.open("svm-loss")
    window.session.settle()
    caption = window.audience.caption_bar.caption
    middle = middle_of(caption, "loss function").toPoint()
    assert term_named("loss function").definition in tip_at(caption, middle)
    assert "<img" in tip_at(caption, middle), "its formula"
    assert tip_at(caption, QPoint(2, middle.y())) == ""

    window.player.open("lecture-1-recap", 1, 3)
    window.session.settle()
    slide = window.stage.panels["points"]
    assert "<b>Dot product</b>" in tip_at(slide, middle_of(slide, "dot product").toPoint())


def test_a_term_in_a_panel_or_a_control_is_explained_under_the_pointer(window_on, tip_at):
    window = window_on("blobs")
    window.session.step(20)
    window.session.settle()
    curve = window.stage.panels["curve"]
    assert "<b>Loss function</b>" in tip_at(curve.header.title, QPoint(3, 3))

    # The upright title of an axis is part of a cached pixmap.
    plot = curve.findChild(Plot)
    title = next(
        each for each in painted_text(plot.viewport()) if each.text == plot.y_axis.title
    ).rect
    first_word = QPoint(round(title.center().x()), round(title.bottom()) - 6)
    assert "<b>Data loss</b>" in tip_at(plot, first_word)

    labels = window.sidebar.findChildren(QLabel)
    for words, entry in {"Learning rate": "Learning rate", "Optimizer": "Optimization"}.items():
        label = next(each for each in labels if each.text().startswith(words))
        assert f"<b>{entry}</b>" in tip_at(label, QPoint(3, 3))
        assert label.toolTip().removeprefix("<qt>")[:20] in tip_at(label, QPoint(3, 3))


def test_the_dialog_lists_every_term_filters_them_and_opens_a_scene(window_on):
    window = window_on("blobs")
    hit(window, "G")
    dialog = QApplication.activeModalWidget()
    assert [card.term for card in dialog.shown] == glossary()
    QTest.keyClicks(dialog.field, "nll")
    assert [card.term.name for card in dialog.shown] == ["negative log-likelihood"]
    QApplication.processEvents()
    assert text_faults(dialog) == []
    QTest.mouseClick(dialog.shown[0].scene_button, Qt.MouseButton.LeftButton)
    window.session.settle()
    assert "is the negative log-likelihood" in window.audience.caption_bar.text


@pytest.mark.parametrize(
    ("query", "name", "scene"),
    [
        ("decision boundary", "decision boundary", "Decision boundaries"),
        ("cross entropy", "cross-entropy", "From scores to a loss"),
        ("weight decay", "weight decay", "A tug of war"),
        ("perceptron", "perceptron", "Correct, but inside the margin"),
        ("why is the loss 9", "initial loss", "A sanity check: the initial loss"),
        ("what is a hyperplane?", "hyperplane", "Scores divide the plane"),
    ],
)
def test_the_search_leads_to_a_terms_entry_and_on_to_its_scene(window_on, query, name, scene):
    window = window_on("blobs")
    window.player.animates = False
    ask(window, query)
    dialog = QApplication.activeModalWidget()
    assert dialog.shown[0].term.name == name
    QTest.keyClick(dialog.field, Qt.Key.Key_Return)
    window.session.settle()
    assert window.player.scene.title == scene


def test_a_synonym_sets_its_setting_and_a_presentation_goes_straight_to_the_scene(window_on):
    window = presenting(window_on("blobs"))
    for query, value in {"lambda 0.1": 0.1, "weight decay 0.02": 0.02}.items():
        ask(window, query)
        assert window.session.moment.settings.l2 == value
    ask(window, "local minimum")
    assert QApplication.activeModalWidget() is None
    assert "Each valley is a local minimum" in window.audience.caption_bar.text
