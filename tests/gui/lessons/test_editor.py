"""Writing a lesson through the window, with clicks and keys."""

import zipfile

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from linearlens.gui.documents.backups import unsaved_work
from linearlens.gui.lessons.library import FOLDER
from linearlens.gui.lessons.reading import open_lesson
from tests.engine.tiny import made_up
from tests.gui.documents.test_work import answer, drop
from tests.gui.support import hit

LEFT = Qt.MouseButton.LeftButton


def click(window, widget):
    QTest.mouseClick(widget, LEFT)
    window.session.settle()


def press(window, *names):
    for name in names:
        click(window, window.editor.buttons[name])


def choose(window, menu, title):
    menu.popup(window.pos())
    (action,) = [each for each in menu.actions() if each.text() == title]
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    if not QApplication.activeModalWidget():
        window.activateWindow()
    window.session.settle()


def from_lessons_menu(window, title):
    (lessons,) = [each for each in window.menuBar().actions() if each.text() == "&Teach"]
    choose(window, lessons.menu(), title)


def write(window, text, section=None, box="text"):
    """Over what a box holds: one that is named, or else the one with the cursor."""
    if section:
        click(window, window.editor.sections[section].boxes[box].viewport())
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(QApplication.focusWidget(), text)


def pick_row(window, row):
    outline = window.editor.outline
    outline.scrollToItem(outline.item(row))
    QTest.mouseClick(
        outline.viewport(), LEFT, pos=outline.visualItemRect(outline.item(row)).center()
    )
    window.session.settle()


def titles(window):
    return [scene.title for scene in window.player.lesson.scene]


def test_three_scenes_are_written_in_the_window_and_open_in_a_fresh_home(
    window_on, qtbot, tmp_path, monkeypatch
):
    photo, path = tmp_path / "private" / "me.jpg", tmp_path / "week 1.lesson"
    photo.parent.mkdir()
    Image.new("RGB", (40, 30), (200, 30, 30)).save(photo, comment=b"at my home")
    window = window_on(made_up(), remembers=True)
    hit(window, "Right", "Right")
    own = window.session.moment.params
    from_lessons_menu(window, "New lesson")
    click(window, window.stage.panels["title"].canvas)
    write(window, "Week 1")
    write(window, "Downhill", "slide.title", "below")

    choose(window, window.editor.buttons["add"].menu(), "Picture")
    choose(window, window.editor.sections["slide.picture"].boxes["file"].menu(), "From a file…")
    answer(window, qtbot, photo)
    write(window, "A red thing", "title")

    hit(window, "Esc", "Shift+L")
    choose(window, window.editor.buttons["add"].menu(), "This view")
    click(window, window.audience.caption_bar.heading)
    write(window, "My data")
    write(window, "At step {step}. Will it fall?", "caption")
    write(window, r"$L = \sum_i L_i$", "formula")
    write(window, "No", "question", "0.choice")
    write(window, "It is convex.", "question", "0.reason")
    write(window, "Yes", "question", "1.choice")
    click(window, window.editor.sections["question"].marks[1])
    write(window, "Count the hands.", "notes")
    hit(window, "Esc", "Right", "Right", "Right")
    trained = window.session.moment.params
    press(window, "record")
    write(window, "Now {step}.", "caption")
    pick_row(window, 2)
    press(window, "up")
    hit(window, "Ctrl+S")
    answer(window, qtbot, path)
    assert window.notices[-1].text == "Saved week 1.lesson."
    window.close()
    assert not [each for each in unsaved_work() if each.path.suffix == ".lesson"]
    with zipfile.ZipFile(path) as archive:
        everything = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    assert not any(word in everything for word in (b"private", b"my home", tmp_path.name.encode()))

    photo.unlink()
    monkeypatch.setenv("LINEARLENS_HOME", str(tmp_path / "fresh"))
    window = window_on("worked-svm", remembers=True)
    window.player.animates, bar = False, window.audience.caption_bar
    drop(window, path)
    assert titles(window) == ["Title", "My data", "A red thing"]
    slide = window.stage.panels["title"].options
    assert (slide.text, slide.below) == ("Week 1", "Downhill")
    hit(window, "PgDown")
    assert bar.text == r"At step 2. Will it fall? L = \sum_i L_i"
    assert np.array_equal(window.session.moment.params, own)
    assert window.player.scene.notes == "Count the hands."
    click(window, bar.question.choices[0])
    assert bar.question.feedback.text == "Not quite. It is convex."
    assert (bar.caption.text, window.player.scene.reveal[0].steps) == ("Now 5.", 3)
    assert np.array_equal(window.session.moment.params, trained)
    hit(window, "PgDown")
    picture = window.stage.panels["picture"]
    assert picture.picture(picture.options.file).pixelColor(5, 5).red() == pytest.approx(200, abs=3)


@pytest.fixture
def editing(window_on):
    """A window whose editor holds a new lesson, with a scene of the worked example on show."""
    window = window_on("worked-svm", remembers=True)
    hit(window, "Ctrl+L", "Shift+L")
    choose(window, window.editor.buttons["add"].menu(), "This view")
    window.stage.setFocus()
    return window


@pytest.mark.parametrize(
    ("section", "typed", "explained"),
    [
        ("caption", "The {los} is low", "{los} is not"),
        ("formula", r"$\frac{1$", "formula"),
        ("notes", r"$\frac{1$", "formula"),
    ],
)
def test_a_mistake_is_explained_and_outlasts_quitting(
    editing, window_on, section, typed, explained
):
    hit(editing, "Right")
    write(editing, typed, section)
    editing.close()
    window = window_on("worked-svm", remembers=True)
    click(window, window.audience.notices.action)
    pick_row(window, 1)
    shown = window.editor.sections[section]
    assert shown.boxes["text"].value == typed
    assert explained in shown.problem.text()
    assert "Mistake" in window.editor.outline.currentItem().text()
    write(window, "Mended", section)
    pick_row(window, 0)
    scene = window.player.lesson.scene[1]
    assert (getattr(scene, section), scene.has_mistake) == ("Mended", False)


def test_scenes_are_copied_moved_deleted_and_brought_back(editing):
    press(editing, "copy")
    write(editing, "Twin", "title")
    press(editing, "up", "up")
    first = titles(editing)
    assert first[:2] == ["Twin", "Title"]
    press(editing, "delete")
    assert titles(editing) == first[1:]
    press(editing, "undo")
    assert titles(editing) == first
    write(editing, "Other words", "title")
    hit(editing, "Ctrl+Z")
    assert editing.editor.sections["title"].boxes["text"].value == "Twin"
    hit(editing, "Ctrl+Shift+Z")
    assert editing.audience.caption_bar.heading.text == "Other words"


def _edit_a_weight(window):
    params = window.session.moment.params.copy()
    params[1, 2] = 7.5
    window.session.edit(params)


def _compare_rates(window):
    hit(window, "Right", "P", "R")
    window.session.change(learning_rate=0.002)


def _change_on_the_way(window):
    hit(window, "Right")
    window.session.change(margin=3.0)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (_edit_a_weight, "edit"),
        (lambda window: window.session.change(l2=0.5), "settings"),
        (lambda window: window.session.race("l2", [0.0, 0.5]), "race"),
        (_compare_rates, "run"),
        (_change_on_the_way, "run"),
    ],
)
def test_a_recorded_reveal_plays_back_to_the_same_run(editing, change, field):
    change(editing)
    hit(editing, "Right", "Right", "2")
    wanted, panel = editing.session.moment, editing.stage.enlarged
    press(editing, "record")
    assert getattr(editing.player.scene.reveal[0], field)
    editing.player.animates = False
    hit(editing, "PgUp", "PgDown")
    moment = editing.session.moment
    assert np.array_equal(moment.params, wanted.params)
    assert (moment.settings, len(moment.shown)) == (wanted.settings, len(wanted.shown))
    assert editing.stage.shown == [panel]


def test_points_are_typed_beside_a_panel_and_revealed_in_turn(editing):
    (beside,) = [a.menu() for a in editing.editor.buttons["add"].menu().actions() if a.menu()]
    choose(editing, beside, "Points")
    write(editing, "Second", "slide.points", "1.text")
    hit(editing, "Return")
    write(editing, "Third, $x^2$")
    buttons = editing.editor.sections["slide.points"].findChildren(QPushButton)
    click(editing, next(b for b in buttons if b.text() == "Reveal in turn" and b.isVisible()))
    scene = editing.player.scene
    assert scene.layout_at(0).panels[:2] == ["points", "scores"]
    assert [scene.view_at(page).options["points"]["shown"] for page in range(3)] == [1, 2, 3]
    assert editing.stage.panels["points"].options.items[2].text == "Third, $x^2$"


def test_a_built_in_lesson_is_copied_and_its_edits_outlast_leaving(window_on, qtbot, tmp_path):
    window, original = (
        window_on("worked-svm", remembers=True),
        (FOLDER / "descent.toml").read_bytes(),
    )
    window.player.open("descent")
    hit(window, "Ctrl+L")
    write(window, "In my own words", "caption")
    window.player.open("svm-loss")
    window.session.settle()
    hit(window, "Ctrl+L")
    (kept,) = [each.path for each in unsaved_work() if each.path.suffix == ".lesson"]
    lecture = open_lesson(str(kept)).lesson
    edited = lecture.scene[lecture.number_of(open_lesson("descent").lesson.scene[0])]
    assert edited.caption == "In my own words"
    hit(window, "Ctrl+S")
    answer(window, qtbot, tmp_path / "mine")
    assert open_lesson(str(tmp_path / "mine.lesson")).lesson == open_lesson("lecture-1").lesson
    assert (FOLDER / "descent.toml").read_bytes() == original


def test_saved_views_go_into_one_file_and_an_enlarged_panel_stands_alone(
    window_on, qtbot, tmp_path
):
    window, path = window_on("worked-svm"), tmp_path / "views.lesson"
    hit(window, "Right", "2")
    from_lessons_menu(window, "Save this view as a scene…")
    answer(window, qtbot, path)
    hit(window, "Right", "2")
    from_lessons_menu(window, "Save this view as a scene…")
    assert (list(tmp_path.iterdir()), window.player.lesson) == ([path], None)
    first, second = open_lesson(str(path)).lesson.scene
    assert (first.panels, first.steps) == (["hinge"], 1)
    assert (second.layout_at(0).panels, second.steps) == (window.stage.shown, 2)

    path.write_bytes(b"a colleague's")
    from_lessons_menu(window, "Save this view as a scene…")
    assert (path.read_bytes(), window.notices[-1].button) == (b"a colleague's", "Save as…")


def test_the_editor_is_neither_on_the_first_screen_nor_on_the_projector(window_on):
    window = window_on("worked-svm")
    assert window.editor is None
    hit(window, "Ctrl+L")
    assert window.editor.isVisible()
    hit(window, "F5")
    assert not window.editor.isVisible()


def test_a_retake_keeps_the_words_and_takes_the_view(editing):
    write(editing, "Step {step}", "caption")
    hit(editing, "Esc", "Right", "1")
    press(editing, "retake")
    hit(editing, "Shift+R")
    assert (editing.audience.caption_bar.text, editing.stage.shown) == ("Step 1", ["scores"])


def type_over(window, widget, text, at=None):
    QTest.mouseClick(widget, LEFT, pos=at or widget.rect().center())
    box = window.editor.in_place.overlay
    clicked = widget.mapTo(window.audience, at or widget.rect().center())
    assert box.hasFocus()
    assert box.geometry().contains(clicked)
    before = box.value
    write(window, text)
    hit(window, "Return")
    assert window.editor.in_place.overlay is None
    return before


def test_a_title_a_formula_and_a_choice_are_typed_over_where_they_stand(window_on):
    window = window_on()
    window.player.open("sgd", 3)
    hit(window, "Ctrl+L")
    bar = window.audience.caption_bar
    assert type_over(window, bar.heading, "Fair shares") == "Image for image"
    assert "{seen}" in type_over(window, bar.caption, "After {steps} steps?")
    type_over(window, bar.formula, "$x^2$")
    assert type_over(window, bar.question.choices[1], "Midway") == "In between"
    assert (bar.heading.text, bar.text) == ("Fair shares", "After 96 steps? x^2")
    assert window.player.scene.choices == ["Highest", "Midway", "Lowest"]
    assert window.player.prediction is None
    hit(window, "Ctrl+Z")
    assert window.player.scene.choices[1] == "In between"

    hit(window, "Ctrl+L")
    click(window, bar.question.choices[1])
    assert (window.editor.in_place.overlay, window.player.prediction) == (None, 1)


def test_the_clicked_point_of_a_slide_is_typed_over_even_if_another_reads_the_same(window_on):
    window = window_on()
    from_lessons_menu(window, "New lesson")
    choose(window, window.editor.buttons["add"].menu(), "Points")
    slide = window.stage.panels["points"]

    def middle_of(index):
        return (slide.canvas.plan.passages[index][1].center() + slide.canvas.origin).toPoint()

    assert type_over(window, slide.canvas, "A second point", middle_of(0)) == "A first point"
    type_over(window, slide.canvas, "The last", middle_of(1))
    assert [item.text for item in slide.options.items] == ["A second point", "The last"]


def test_the_return_key_never_brings_back_an_older_version_of_the_draft(editing):
    editing.detour.use_builtin("xor")
    editing.session.settle()
    write(editing, "A newer title", "title")
    hit(editing, "Ctrl+L", "Shift+R")
    assert editing.player.scene.title == "A newer title"


def test_the_return_key_finds_another_scene_if_its_own_has_gone(editing):
    press(editing, "copy")
    gone = editing.detour.way_back
    press(editing, "undo")
    editing.player.put_back(gone)
    editing.session.settle()
    assert editing.player.lesson is editing.author.draft.lesson
    assert editing.author.place == (editing.player.scene_number, 0)
