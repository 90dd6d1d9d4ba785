"""The tour, the gallery's progress, the record to hand in, and what version 0.2.0 saved."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linearlens.engine import LensError
from linearlens.engine.explain.wording import fixed
from linearlens.gui.cli.main import main
from linearlens.gui.documents.preferences import Preferences, home_folder
from linearlens.gui.export.pictures import image_of, png_bytes
from linearlens.gui.lessons.library import outlines, work_in
from linearlens.gui.lessons.task.progress import TaskRecord
from linearlens.gui.painting.typeset import plain_text
from linearlens.gui.panels.shared.live_text import pieces_of
from linearlens.gui.stage.layout import STANDARD
from linearlens.gui.theme.look import Look
from linearlens.gui.window.actions import MENUS, Action
from linearlens.gui.window.main_window import MainWindow
from linearlens.gui.window.tour import Tour
from tests.gui.audit import text_faults
from tests.gui.coursework.test_dialogs import choose, dialog_of
from tests.gui.support import hit

FIXTURES = Path(__file__).parents[2] / "fixtures"


def shows_tour(window):
    return any(each.isVisible() for each in window.findChildren(Tour))


def press(window, button):
    QTest.mouseClick(button, Qt.MouseButton.LeftButton)
    window.session.settle()


def test_the_tour_shows_each_panel_then_waits_for_a_step_then_opens_a_lesson(window_on):
    window = window_on(size=(1366, 740))
    window.student.greet()
    tour = window.student.tour
    lit = []
    for _ in STANDARD.panels:
        press(window, tour.forward)
        lit.append(tour.stop.place)
        panel = window.stage.panels[lit[-1]]
        assert tour.shade.lit.contains(panel.mapTo(window, panel.rect().center()))
        assert window.rect().contains(tour.geometry())
        assert not tour.geometry().intersects(tour.shade.lit)
        assert text_faults(tour) == []
    assert sorted(lit) == sorted(STANDARD.panels)
    press(window, tour.forward)
    before = window.session.moment.evaluation.train.loss
    hit(window, "Right")
    after = window.session.moment.evaluation.train.loss
    assert f"from {fixed(before, 3)} to {fixed(after, 3)}" in tour.text.text()
    press(window, tour.forward)
    assert window.player.path.stem == "pixels"
    assert not tour.isVisible()
    assert not tour.shade.isVisible()


def test_escape_closes_it_for_now_and_the_button_for_good(window_on):
    for close in (lambda w: hit(w, "Esc"), lambda w: press(w, w.student.tour.never), None):
        window = window_on("worked-svm", remembers=True)
        window.student.greet()
        assert shows_tour(window) == bool(close)
        if close:
            close(window)
            assert not shows_tour(window)
        window.close()


@pytest.mark.parametrize("key", ["Right", "Space"])
def test_training_closes_the_offer_until_the_next_launch(window_on, qtbot, key):
    window = window_on("blobs", remembers=True)
    window.student.greet()
    window.session.redraw()
    window.session.settle()
    assert shows_tour(window)
    hit(window, key)
    qtbot.waitUntil(lambda: not shows_tour(window))
    window.close()
    window = window_on("blobs", remembers=True)
    window.student.greet()
    assert shows_tour(window)


def test_the_menu_starts_it_from_a_lesson_and_presenting_ends_it(window_on):
    window = window_on()
    window.player.open("margin")
    window.session.settle()
    window.menus.actions["tour"].trigger()
    window.session.settle()
    assert window.player.lesson is None
    assert window.student.tour.stop.place == "templates"
    assert shows_tour(window)
    window.presenter.start(full_screen=False)
    assert not shows_tour(window)
    with pytest.raises(LensError, match="Stop presenting"):
        window.student.tour.start()


@pytest.mark.parametrize("words", [[], ["--lesson", "margin"], ["--present"], ["run.lens"]])
def test_only_a_plain_launch_offers_it(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FIXTURES / "version-2.lens", "run.lens")
    seen = []

    def look(app):
        windows = (each for each in app.topLevelWidgets() if isinstance(each, MainWindow))
        seen.append(any(map(shows_tour, windows)))
        return 0

    monkeypatch.setattr("linearlens.gui.cli.application.Application.exec", look)
    monkeypatch.setattr("sys.excepthook", lambda *_: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert main(words) == 0
    assert seen == [not words]


def test_a_finished_lesson_is_followed_by_an_offer_of_the_next(window_on):
    window = window_on("worked-svm", remembers=True)
    # The tour's one step leaves unsaved work, which must not take the offer's place.
    hit(window, "Right")
    window.player.animates = False
    window.player.open("pixels")
    window.session.settle()
    scenes = window.player.lesson.scene
    window.player.go_to(len(scenes) - 1, len(scenes[-1].reveal))
    window.session.settle()
    window.close()
    window = window_on("worked-svm", remembers=True)
    window.student.greet()
    assert not shows_tour(window)
    assert "The next lesson is “Nearest neighbours”" in window.audience.notices.notice.text
    press(window, window.audience.notices.action)
    assert window.player.path.stem == "neighbours"


def test_what_students_need_is_apart_from_the_teachers_tools():
    learn, teach = (
        {item.id for item in MENUS[title] if isinstance(item, Action)}
        for title in ("&Learn", "&Teach")
    )
    assert learn >= {"gallery", "practice", "check", "glossary"}
    assert teach >= {"new_lesson", "edit", "handout", "deck", "present"}


def solve(window, lesson, title, **more):
    record = TaskRecord(
        lesson=lesson, scene_id=title, title=title, solved_at=datetime(2026, 3, 1, 9, 30), **more
    )
    window.task_progress.keep(record, png_bytes(image_of(window.stage)))


def test_the_gallery_shows_what_is_done(window_on):
    window = window_on("worked-svm", remembers=True)
    tasks, topics = work_in("margin")
    for title in tasks:
        solve(window, "Hinge loss and margin", title)
    for topic in [*topics, "hinge"]:
        window.coursework.progress.record(topic, is_first_try=True, is_solved=True)
    window.coursework.progress.record("scores", is_first_try=True, is_solved=False)
    gallery = dialog_of(window, "gallery")
    done = {card.key: card.done for card in gallery.cards if card.done.text}
    assert done.keys() == {"margin", "svm-loss"}
    assert done["margin"].is_complete
    assert not done["svm-loss"].is_complete
    assert done["svm-loss"].text.endswith("Practice 1 of 2")
    assert text_faults(gallery) == []


def test_the_record_has_each_task_with_its_picture_and_says_what_it_is(window_on, tmp_path):
    window = window_on("worked-svm", remembers=True)
    solve(window, "Mine", "<b>First</b>", text="Get it to 0.", results=("The loss is 0.",))
    for number in range(3):
        solve(window, "Mine", f"Later {number}", hints_used=2, saw_solution=True)
    window.coursework.progress.record("hinge", is_first_try=True, is_solved=True)
    dialog = dialog_of(window, "record")
    QTest.keyClicks(dialog.focusWidget(), "A <i>Student")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    choose(window, tmp_path / "record.pdf")
    pages = PdfReader(tmp_path / "record.pdf").pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    for words in (
        *("A <i>Student", "4 tasks solved", "a record, not a proof", "Hinge terms 1 1 1"),
        *("Mine · <b>First</b> Get it to 0.", "2026-03-01 at 09:30, with no help. The loss is 0."),
        "after seeing 2 hints and the worked solution",
    ):
        assert words in text
    assert sum(page.get_contents().get_data().count(b" Do") for page in pages) == 4


def test_a_tasks_text_is_recorded_with_its_live_words_and_plain_formulas(window_on):
    window = window_on("worked-svm")
    window.player.animates = False
    window.player.open("pixels", outlines()["pixels"][2].index("Task: dim the boot"))
    window.session.settle()
    window.stage.panels["perturb"].set_options(amount=-45)
    window.session.settle()
    (record,) = window.task_progress.solved_tasks()
    assert record.text.endswith("than a sneaker is.")
    pieces = pieces_of(r"Set $\violet{\lambda} \leq \good{s_{\mathrm{cat}}}$.", Look().theme, str)
    assert plain_text(pieces) == "Set λ ≤ s_{cat}."


def test_preferences_and_practice_from_version_0_2_0_carry_over(window_on):
    home_folder().mkdir(parents=True, exist_ok=True)
    saved = {}
    for name in ("preferences", "practice"):
        path = shutil.copy(FIXTURES / f"{name}-0.2.0.json", home_folder() / f"{name}.json")
        saved[name] = json.loads(path.read_text())
    preferences, problem = Preferences.load()
    assert problem is None
    saved["preferences"]["recent"] = [str(Path(each)) for each in saved["preferences"]["recent"]]
    assert (
        preferences.model_dump(mode="json", include=set(saved["preferences"]))
        == saved["preferences"]
    )
    window = window_on("worked-svm", remembers=True)
    dialog = dialog_of(window, "practice")
    rows = [dialog.topics.item(row).text() for row in range(dialog.topics.count())]
    assert "Hinge terms\n2 of 2 solved, 1 first time" in rows
    window.coursework.progress.record("doubling", is_first_try=True, is_solved=True)
    now = json.loads((home_folder() / "practice.json").read_text())
    assert {topic: now[topic] for topic in saved["practice"]} == saved["practice"]
