"""A lecture is taken up again where it stopped, and a teacher's lessons are in the gallery."""

import json
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from linearlens.gui.documents.preferences import Preferences, cover_path, home_folder
from tests.gui.documents.test_work import answer
from tests.gui.lessons.test_include import slide, write
from tests.gui.support import hit

REVEALS = "[[scene.reveal]]\nsteps = 3\n[[scene.reveal]]\nsteps = 4"
SCENES = slide("A"), slide("B", REVEALS), slide("C")


@pytest.fixture
def launch(window_on):
    def launch():
        window = window_on("worked-svm", remembers=True)
        window.player.animates = False
        return window

    return launch


@pytest.fixture
def source(launch, tmp_path):
    """A lecture that was left at the first reveal of its second scene."""
    window, source = launch(), write(tmp_path / "week.toml", *SCENES)
    window.player.open(source)
    hit(window, "PgDown", "PgDown")
    window.close()
    return source


def place(window):
    window.session.settle()
    return window.player.scene.title, window.player.page_number, window.session.moment.iteration


def test_the_next_launch_offers_the_exact_reveal_even_if_scenes_have_moved(launch, source):
    write(Path(source), slide("New"), *SCENES)
    window = launch()
    assert window.audience.notices.notice.text == "You left “week” at “B”."
    window.audience.notices.act()
    assert place(window) == ("B", 1, 3)


@pytest.mark.parametrize("middle", [[], [slide("B", f"skip = true\n{REVEALS}")]])
def test_a_scene_that_is_gone_or_skipped_gives_way_to_the_next(launch, source, middle):
    write(Path(source), SCENES[0], *middle, SCENES[2])
    window = launch()
    hit(window, "Shift+X")
    assert place(window) == ("C", 0, 0)


@pytest.mark.parametrize(
    ("scenes", "expected"), [(SCENES[:1], ("A", 0, 0)), ((slide("New"), *SCENES), ("B", 1, 3))]
)
def test_a_lesson_that_was_left_and_then_rewritten_is_resumed(launch, source, scenes, expected):
    window = launch()
    hit(window, "Shift+X", "Shift+L")
    write(Path(source), *scenes)
    hit(window, "Shift+X")
    assert place(window) == expected


def test_opening_or_editing_a_lecture_keeps_its_bookmark(launch, source):
    window = launch()
    window.player.open(source)
    window.session.settle()
    assert window.audience.notices.notice.button == "Go on from there"
    hit(window, "Shift+X")
    assert (place(window), window.audience.notices.notice) == (("B", 1, 3), None)
    hit(window, "Ctrl+L", "PgDown")
    window.close()
    window = launch()
    hit(window, "Shift+X")
    assert place(window) == ("B", 1, 3)


def test_a_lecture_that_is_presented_from_the_editor_is_bookmarked(launch, qtbot, source):
    window = launch()
    hit(window, "Shift+X", "Ctrl+L", "Ctrl+S")
    answer(window, qtbot, path := Path(source).with_suffix(".lesson"))
    hit(window, "F5", "PgDown")
    assert window.preferences.bookmark_of(str(path)).page == 2
    assert window.bookmarks.latest.source == str(path)


def test_a_lecture_that_was_finished_or_removed_is_not_offered(launch, source):
    moved = Path(source).rename(Path(source).with_name("moved.toml"))
    window = launch()
    assert window.audience.notices.notice is None
    window.player.open(str(moved), 1, 2)
    hit(window, "PgDown")
    window.close()
    assert launch().audience.notices.notice is None


def test_the_place_and_a_picture_are_written_without_waiting_for_the_end(launch, qtbot, tmp_path):
    window, source = launch(), write(tmp_path / "week.toml", *SCENES)
    window.player.open(source, 1, 2)
    qtbot.waitUntil(cover_path(source).exists)
    assert Preferences.load()[0].bookmark_of(source).page == 2


def test_the_gallery_lists_own_lessons_and_those_in_older_preferences(launch, qtbot, tmp_path):
    older = write(tmp_path / "older.toml", *SCENES)
    recent = [older, str(tmp_path / "gone.lesson"), str(tmp_path / "run.lens")]
    home_folder().mkdir(parents=True, exist_ok=True)
    saved = {"version": 1, "theme": "dark", "recent": recent}
    (home_folder() / "preferences.json").write_text(json.dumps(saved))
    window, newer = launch(), write(tmp_path / "newer.toml", *SCENES)
    assert window.preferences.theme == "dark"
    window.player.open(newer)
    window.session.settle()
    hit(window, "L")
    gallery = QApplication.activeModalWidget()
    assert [card.key for card in gallery.cards[:3]] == [newer, older, "pixels"]
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Return):
        qtbot.keyClick(gallery, key)
    assert window.player.path == Path(older)
