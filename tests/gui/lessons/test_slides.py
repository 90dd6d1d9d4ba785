"""Scenes made of words, pictures and diagrams, and the panel of the dataset."""

import re
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from linearlens.engine import LensError
from linearlens.gui.lessons.reading import read_lesson
from linearlens.gui.panels.shared.live_text import pieces_of
from linearlens.gui.theme.look import THEMES
from tests.engine.tiny import made_up
from tests.gui.audit import painted_text, text_faults, texts
from tests.gui.lessons.test_include import write
from tests.gui.support import ROOMS, hit, walk

LIGHT = THEMES["light"]
ROOT = Path(__file__).parents[3]


def lesson(folder, scene):
    path = folder / "mine.toml"
    path.write_text(f"title = 'Mine'\n[[scene]]\ntitle = 'One'\ndata = 'blobs'\n{scene}", "utf-8")
    return path


def colours_in(widget):
    image = Image.fromqimage(widget.grab().toImage()).convert("RGB")
    return {QColor(*colour).name() for _, colour in image.getcolors(1 << 24)}


@pytest.mark.parametrize(
    ("panel", "field"), [("points", "items"), ("derivation", "lines"), ("pipeline", "stages")]
)
def test_what_is_revealed_keeps_its_place_and_stays_text(stand, panel, field):
    items = ["<b>one", {"text": "two & more", "note": "of {classes}"}, "three"]
    shown = stand(panel, "blobs", options={field: items, "shown": 1})
    (first,) = painted_text(shown)
    shown.panel.set_options(shown=-1)
    shown.session.settle()
    assert painted_text(shown)[0] == first
    assert " ".join(texts(shown)) == "<b>one two & more of 3 three"


@pytest.mark.parametrize("panel", ["title", "points", "derivation", "pipeline", "code", "dataset"])
@pytest.mark.parametrize(("size", "look"), ROOMS)
def test_a_slide_is_legible(stand, panel, size, look):
    shown = stand(panel, size=size, look=look)
    assert texts(shown)
    assert text_faults(shown, look.text_px("small")) == []


def test_a_term_takes_its_colour_in_words_and_in_a_formula(stand):
    pieces = pieces_of(r"a \warm{**b** {step}} \class2{c}", LIGHT, lambda name: r"\good{$x$}")
    assert [(piece.text, piece.colour) for piece in pieces if piece.text.strip()] == [
        ("a ", LIGHT.ink),
        ("b", LIGHT.warm),
        (r"\good{$x$}", LIGHT.warm),
        ("c", LIGHT.classes[2]),
    ]
    shown = stand("derivation", "blobs", options={"lines": [r"$a &= \class1{\sum_j} b$"]})
    assert {LIGHT.ink, LIGHT.classes[1]} <= colours_in(shown)


def test_the_lit_line_follows_the_real_step(window_on, tmp_path):
    window = window_on("worked-svm")
    window.player.open(str(lesson(tmp_path, "panels = ['code']")))
    window.session.settle()
    canvas, lit = window.stage.panels["code"].canvas, []
    for _ in range(6):
        hit(window, "I")
        image = canvas.grab().toImage()
        for each in painted_text(canvas):
            behind = image.pixelColor(int(each.rect.right()) + 3, int(each.rect.top()))
            if behind == QColor(LIGHT.selected):
                note = each.text
        lit.append(note)
    assert lit[1:5] == [
        "compute the scores",
        "compute the loss",
        "compute the gradient",
        "update the weights",
    ]
    assert (lit[5], window.session.moment.iteration, window.stage.shown) == (lit[0], 1, ["code"])


def test_a_lessons_own_picture_is_shown_once_it_is_no_longer_hidden(window_on, tmp_path):
    Image.new("RGB", (300, 200), "#123456").save(tmp_path / "mine.png")
    scene = """panels = ['points', 'picture']
    hidden = ['picture']
    options.picture.file = 'mine.png'
    reveal = [{hidden = []}]"""
    window = window_on("worked-svm")
    (before, place), (after, same_place) = (
        (colours_in(window.stage), window.stage.panels["points"].geometry())
        for _ in walk(window, str(lesson(tmp_path, scene)))
    )
    assert "#123456" in after - before
    assert place == same_place


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("options.picture.file = 'gone.png'", "line 6 .*'gone.png' is neither"),
        ("options.picture.file = 'mine.toml'", "line 6 .*not a picture"),
        ("options.picture.file = '../x.png'", "line 6 .*in the lesson's folder"),
        ("options.points.items = ['{los}']", r"line 6 .*\{los\} is not"),
        ("options.derivation.lines = ['$a &= b']", "line 6 .*not closed"),
        ("hidden = ['curve']", "`hidden` names 'curve'"),
        ("choices = ['a', 'b']\nanswer = 1\nreasons = ['c']", "one for each"),
    ],
)
def test_a_mistake_is_reported(tmp_path, line, message):
    with pytest.raises(LensError, match=message):
        read_lesson(lesson(tmp_path, f"panels = ['picture']\n{line}"))


def test_each_row_of_the_dataset_is_one_class_and_a_click_picks_an_example(stand, qtbot):
    shown = stand("dataset", size=(900, 560))
    sheet, data = shown.panel.sheet, shown.session.moment.data
    assert {"Training 9,000", "Validation 1,000", "Test 2,000"} <= set(texts(shown))
    rows = {each.text: each.rect.center().y() for each in painted_text(sheet)}
    for spot in sheet.spots:
        assert spot.rect.top() < rows[spot.target.tip.partition(": ")[2]] < spot.rect.bottom()
    last = [spot for spot in sheet.spots if spot.target.press][-1]
    qtbot.mouseClick(sheet, Qt.MouseButton.LeftButton, pos=last.rect.center().toPoint())
    pick = shown.session.selection
    assert (pick.split, data.val.y[pick.row]) == ("val", 9)


def test_the_dataset_says_when_classes_are_left_out(stand):
    shown = stand("dataset", size=(400, 200))
    assert any("of 10 classes" in text for text in texts(shown))
    assert text_faults(stand("dataset", made_up(30, (5,)))) == []


def test_a_lesson_written_for_0_1_1_still_plays(window_on):
    window, path = window_on("worked-svm"), ROOT / "tests/fixtures/lesson-0.1.1.toml"
    bar, seen = window.audience.caption_bar, []
    for _ in walk(window, str(path)):
        seen.append((bar.caption.text, window.session.moment.evaluation.train.loss, texts(bar)))
    (slow, before, asked), (quick, after, _), *rest = seen
    assert slow.startswith(f"After 20 steps the loss is {before:.2f}.")
    assert quick == f"Now it is {after:.2f}, against {before:.2f}."
    assert {"Yes, $5 says so", "<b>No</b>"} <= set(asked)
    assert [each[0] for each in rest] == ["The mean is 5.27.", "The mean is 0.97.", "10 classes."]
    assert window.notices == []


def test_the_manuals_slides_play_without_a_fault(window_on, tmp_path):
    manual = (ROOT / "docs" / "lessons.md").read_text("utf-8")
    path = tmp_path / "slides.toml"
    path.write_text(re.search(r"title = 'Slides'.*?(?=```)", manual, re.DOTALL)[0], "utf-8")
    window = window_on("worked-svm", size=(1024, 768))
    window.presenter.start(full_screen=False)
    assert [text_faults(window, 768 / 45) for _ in walk(window, str(path))] == [[]] * 7
    assert window.notices == []


def test_a_reveal_may_change_only_the_shares(window_on, tmp_path):
    reveal = "[[scene.reveal]]\nshares = { '(curve hinge)' = [3, 1] }"
    scene = f"title = 'A'\ndata = 'blobs'\npanels = ['plane', ['curve', 'hinge']]\n{reveal}"
    window = window_on("blobs")
    window.player.open(write(tmp_path / "week.toml", scene))
    hit(window, "PgDown")
    assert window.stage.layout_wanted.shares["(curve hinge)"] == [3, 1]
