import re
from itertools import pairwise

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linearlens.engine import LensError
from linearlens.engine.coursework.topics import TOPICS
from linearlens.gui.lessons.explanation import topics_around
from linearlens.gui.lessons.handout import make_handout
from linearlens.gui.lessons.library import headings, sequences, work_in
from linearlens.gui.lessons.reading import open_lesson
from tests.gui.audit import painted_text
from tests.gui.support import hit

LECTURES = [keys[0] for keys in sequences().values()]
SCENES = [scene for key in LECTURES for scene in open_lesson(key).lesson.scene]
OWN = """
title = 'Mine'
[[scene]]
title = 'One'
data = 'worked-svm'
panels = ['scores']
notes = 'For me alone'
explanation = 'There are {classes} classes.'
practice = ['hinge']
"""


def words_of(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def open_at(window, source, scene=0, page=0):
    window.player.animates = False
    window.player.open(source, scene, page)
    window.session.settle()
    return window.audience.explanation


def test_every_scene_explains_itself_briefly_unless_it_is_a_task():
    assert [scene.title for scene in SCENES if not (scene.explanation or scene.task)] == []
    texts = [page.explanation or "" for scene in SCENES for page in scene.pages]
    assert [text for text in texts if len(text.split()) > 85] == []


def test_a_question_is_not_answered_until_the_page_after_it():
    for scene in SCENES:
        for number, page in enumerate(scene.pages):
            if page.choices:
                shown = words_of(scene.latest("explanation", number))
                answer = words_of(page.choices[page.answer - 1])
                assert " " not in answer or f" {answer} " not in shown, scene.title
                assert not any(words_of(reason) in shown for reason in page.reasons), scene.title
        for asking, answering in pairwise(scene.pages):
            assert answering.explanation or not asking.choices, scene.title


def test_each_lesson_has_practice_and_each_topic_a_lesson():
    topics = [work_in(key)[1] for key in headings()]
    assert all(topics)
    assert sorted(topic for each in topics for topic in each) == sorted(TOPICS)


def test_it_follows_the_page_and_folds(window_on):
    window = window_on("worked-svm", size=(1366, 740))
    card = open_at(window, "svm-loss")
    assert card.prose.text.startswith("Each column is one image")
    assert card.x() > window.stage.geometry().right()
    hit(window, "PgDown")
    assert card.prose.text.startswith("The cat and the frog")
    narrow = window.stage.width()
    QTest.mouseClick(card.fold_button, Qt.MouseButton.LeftButton)
    hit(window, "PgDown")
    assert not card.prose.isVisible()
    assert window.stage.width() > narrow + 200
    assert window.preferences.explanations is False
    hit(window, "A")
    assert card.prose.isVisible()


def test_a_narrow_window_folds_it_until_it_is_asked_for(window_on):
    window = window_on("worked-svm", size=(1024, 768))
    card = open_at(window, "svm-loss")
    assert card.isVisible()
    assert not card.prose.isVisible()
    hit(window, "A")
    assert card.prose.isVisible()


def test_it_is_never_presented_and_never_shows_the_notes(window_on, tmp_path):
    (path := tmp_path / "mine.toml").write_text(OWN)
    window = window_on("worked-svm")
    card = open_at(window, str(path))
    assert card.prose.text == "There are 3 classes."
    assert not any("alone" in each.text for each in painted_text(window))
    assert window.audience.practice_offer.isVisible()
    window.presenter.start(full_screen=False)
    window.session.settle()
    assert not card.isVisible()
    assert not window.audience.practice_offer.isVisible()
    window.presenter.stop()
    assert card.isVisible()


def test_a_handout_keeps_it_and_a_mistake_is_named(tmp_path):
    (path := tmp_path / "mine.toml").write_text(OWN)
    (scene,) = make_handout(open_lesson(str(path))).contents.lesson.scene
    assert (scene.explanation, scene.practice) == ("There are {classes} classes.", ["hinge"])
    for old, new in (("{classes}", "{kinds}"), ("'hinge'", "'kinds'")):
        path.write_text(OWN.replace(old, new))
        with pytest.raises(LensError, match="kinds"):
            open_lesson(str(path))


def test_a_lesson_within_a_lecture_ends_with_its_own_practice(window_on):
    lecture = open_lesson("lecture-1").lesson
    last = max(n for n, scene in enumerate(lecture.scene) if scene.section == "The SVM loss")
    assert topics_around(lecture, last) == ["hinge", "doubling"]
    window = window_on("worked-svm")
    offer = window.audience.practice_offer
    open_at(window, "lecture-1", last - 1)
    assert not offer.isVisible()
    open_at(window, "lecture-1", last)
    QTest.mouseClick(offer.button, Qt.MouseButton.LeftButton)
    dialog = QApplication.activeModalWidget()
    seen = []
    for _ in range(3):
        seen.append(dialog.topic)
        dialog.next_button.click()
    assert seen == ["hinge", "doubling", "hinge"]
