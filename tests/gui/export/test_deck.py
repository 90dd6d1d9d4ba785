"""A lesson as a PDF, read back by another library."""

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox

from linearlens.gui.cli.main import main
from tests.gui.documents.test_work import answer
from tests.gui.support import hit

LESSON = """title = 'Rates'

[[scene]]
title = 'Downhill'
data = 'worked-svm'
panels = ['points', 'picture']
hidden = ['picture']
options.picture.label = 'A tabby'
options.points = {items = ['First point', 'Second point'], shown = 1}
caption = 'We are at step {step}.'
notes = 'Wait for hands.'
choices = ['Rises', 'Falls']
answer = 2

[[scene.reveal]]
steps = 7
hidden = []
options.points.shown = 2

[[scene]]
title = 'The table'
data = 'worked-svm'
panels = ['scores']
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "rates.toml").write_text(LESSON, "utf-8")
    return tmp_path / "rates.toml"


def pages_of(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_a_deck_has_a_searchable_page_for_each_state_and_no_notes(path):
    out = path.with_suffix(".pdf")
    assert main(["render", "--lesson", str(path), "--deck", "--out", str(out)]) == 0
    first, second, third = pages_of(out)
    assert all(words in first for words in ("Downhill", "at step 0", "First point", "Falls"))
    assert not any(words in first for words in ("Second", "tabby", "hands", "answer", "Explore"))
    assert all(words in second for words in ("at step 7", "Second point", "A tabby"))
    assert "frog" in third


def test_the_window_exports_notes_and_stays_where_it_was(window_on, qtbot, path):
    window, out = window_on("worked-svm"), path.with_suffix(".pdf")
    window.player.open(str(path), scene=1)
    hit(window, "Right")
    window.menus.actions["deck"].trigger()
    dialog = QApplication.activeModalWidget()
    qtbot.keyClick(dialog.findChildren(QComboBox)[-1], Qt.Key.Key_Down)
    qtbot.keyClick(dialog, Qt.Key.Key_Return)
    answer(window, qtbot, out)
    pages = pages_of(out)
    assert len(pages) == 3
    assert "Wait for hands. The answer: Falls" in pages[0]
    assert (window.player.scene_number, window.session.moment.iteration) == (1, 1)


def test_a_deck_has_included_scenes_and_no_skipped_ones(path):
    path.write_text(LESSON.replace("'Downhill'", "'Downhill'\nskip = true"), "utf-8")
    week = path.with_name("week.toml")
    week.write_text(
        "title = 'Week'\nscene = [{include = 'rates.toml'}, {include = 'lecture-2', only = [1]}]"
    )
    out = path.with_suffix(".pdf")
    assert main(["render", "--lesson", str(week), "--deck", "--out", str(out)]) == 0
    first, second = pages_of(out)
    assert "frog" in first
    assert "Week · 2 of 2" in second


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--deck --out a.pdf", "--deck needs --lesson"),
        ("--lesson sgd --notes --out a.pdf", "--notes needs --deck"),
        ("--lesson sgd --deck --out a.png", "end its name with .pdf"),
    ],
)
def test_a_deck_that_cannot_be_made_says_why(capsys, words, message):
    assert main(["render", *words.split()]) == 2
    assert message in capsys.readouterr().err
