"""Text in any script wraps and reads in order."""

import io
import re
from itertools import pairwise
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QRectF

from linearlens.gui.cli.application import application
from linearlens.gui.cli.main import main
from linearlens.gui.painting.canvas import CENTRE
from linearlens.gui.painting.typeset import Digits, Paragraph, Tex, Typeset, Words, marked_up
from linearlens.gui.theme.look import Look
from tests.gui.audit import painted_text, text_faults

LESSON = Path(__file__).with_name("scripts.toml")
PLACE = QRectF(0, 0, 600, 0)
# Three words each, which are given a bold word, a formula and a live number.
WORDS = {
    "chinese": ("我们使用", "损失函数", "衡量好坏"),
    "japanese": ("ここでは", "損失関数", "をつかう"),
    "thai": ("เราใช้", "ฟังก์ชัน", "การสูญเสีย"),
    "hindi": ("यहाँ ", "हानि", " घटती "),
    "arabic": ("نستخدم ", "دالة", " الخسارة "),
    "hebrew": ("זוהי ", "פונקציית", " ההפסד "),
}


@pytest.fixture(autouse=True)
def _application():
    application()


def sentence(script):
    first, bold, last = WORDS[script]
    return [*marked_up(f"{first}**{bold}**{last}$x + 1$, "), Words("−3.5%", bold=True)]


def left_of(paragraph, words):
    (span,) = paragraph.spans(PLACE, pattern=re.compile(words))
    return min(rect.left() for rect in span.rects)


@pytest.mark.parametrize("script", WORDS)
def test_a_sentence_reads_in_the_order_of_its_script(script):
    paragraph = Paragraph(sentence(script), Look(), PLACE.width())
    in_order = [*map(str.strip, WORDS[script]), "\u00a0", "3"]
    lefts = [left_of(paragraph, words) for words in in_order]
    assert lefts == sorted(lefts, reverse=script in ("arabic", "hebrew"))
    assert left_of(paragraph, "−") < left_of(paragraph, "3") < left_of(paragraph, "%")
    assert (lefts[0] > 500) == (script in ("arabic", "hebrew"))


@pytest.mark.parametrize("script", WORDS)
def test_a_long_text_wraps_and_every_letter_has_a_glyph(script):
    text = "".join(WORDS[script])
    paragraph = Paragraph(marked_up(text * 12), Look(), 150)
    # A line falls short by less than the word that did not fit, whose width depends on the font.
    most_unused = max(map(Look().text_width, WORDS[script])) if " " in text else 40
    assert 150 - most_unused < paragraph.width <= 150
    assert len(paragraph.lines) > 4
    runs = [run for line in paragraph.lines for run in line.text_line.glyphRuns()]
    assert all(all(run.glyphIndexes()) for run in runs)


def test_most_words_set_the_direction_and_a_class_name_does_not():
    assert Paragraph(marked_up("SVM הוא מסווג"), Look(), 600).is_right_to_left
    assert not Paragraph([Words("חתול גדול"), *marked_up(" wins")], Look(), 600).is_right_to_left


def test_a_worked_sum_keeps_its_order_in_hebrew(qtbot):
    qtbot.addWidget(line := Typeset(lines=1))
    line.resize(400, 30)
    worked = Digits("1 + "), Tex("x"), *marked_up(" "), Digits("= 3")
    line.show_pieces([*marked_up("ההפסד"), Words(" "), *worked])
    lefts = {each.text.strip(): each.rect.left() for each in painted_text(line)}
    assert lefts["1 +"] < lefts["= 3"] < lefts["ההפסד"]
    assert text_faults(line) == []


def test_punctuation_stays_with_its_formula():
    for width in range(20, 120, 3):
        paragraph = Paragraph(marked_up("take ($x + y$), then"), Look(), width)
        (span,) = paragraph.spans(PLACE, pattern=re.compile(r"\(.\),"))
        assert len({rect.top() for rect in span.rects}) == 1


def test_each_word_is_found_where_it_is_painted():
    paragraph = Paragraph(marked_up("😀 the **learning rate** $x$ sets each step"), Look(), 90)
    place = QRectF(30, 40, 90, 200)
    spans = paragraph.spans(place, CENTRE)
    assert [span.text for span in spans] == ["the", "learning", "rate", "sets", "each", "step"]
    for span in spans:
        (rect,) = span.rects
        assert rect.width() == pytest.approx(Look().text_width(span.text), rel=0.1)
        assert paragraph.span_at(rect.center(), place, CENTRE) == span
    assert not any(a.rects[0].intersects(b.rects[0]) for a, b in pairwise(spans))
    assert paragraph.span_at(place.topLeft(), place, CENTRE) is None


def test_long_choices_wrap_within_the_window(window_on):
    window = window_on("blobs")
    window.resize(1024, 768)
    window.player.open(str(LESSON))
    window.session.settle()
    bar = window.audience.caption_bar
    long, _, short = bar.question.choices[:3]
    assert long.height() > 1.4 * short.height()
    assert short.geometry().right() <= bar.question.width()
    assert text_faults(bar.question) == []


def test_a_deck_holds_the_last_words_of_each_long_text(tmp_path):
    out = tmp_path / "deck.pdf"
    assert not main(["render", "--lesson", str(LESSON), "--deck", "--notes", "--out", str(out)])
    page = PdfReader(io.BytesIO(out.read_bytes())).pages[0]
    text = "".join(page.extract_text().split())
    for ending in ("全部过程", "個です", "局部最", "会这样"):
        assert ending in text
