"""A handout holds what its scenes show or train on, and nothing else."""

import re

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication, QLabel

from linearlens.engine import Run, load_dataset
from linearlens.engine.data import exclude
from linearlens.gui.cli.main import main
from linearlens.gui.lessons.handout import SHOWN_FIELDS, make_handout
from linearlens.gui.lessons.library import sequences
from linearlens.gui.lessons.model import Scene
from linearlens.gui.lessons.reading import open_lesson
from tests.gui.documents.test_work import answer
from tests.gui.lessons.planted import RAW, found_in, lesson_in
from tests.gui.lessons.test_editor import from_lessons_menu
from tests.gui.support import hit, walk


def export(window, qtbot, path):
    """Returns what the dialog said."""
    from_lessons_menu(window, "Export a handout…")
    dialog = QApplication.activeModalWidget()
    said = "\n".join(each.text() for each in dialog.findChildren(QLabel))
    dialog.accept()
    answer(window, qtbot, path)
    return said


def weights_of(window, path):
    return [window.session.moment.params.tobytes() for _ in walk(window, str(path))]


def test_nothing_planted_is_in_a_handout_and_it_plays_the_same(window_on, qtbot, tmp_path):
    source, excluded = lesson_in(tmp_path)
    working = tmp_path / "mine.lesson"
    handout = tmp_path / "theirs.lesson"
    window = window_on("worked-svm")
    expected = weights_of(window, source)
    hit(window, "Ctrl+L", "Ctrl+S")
    answer(window, qtbot, working)
    private = [b"PLANTED-NOTE", b"PLANTED-NAME", excluded]
    assert found_in(working, RAW + private) == private

    said = export(window, qtbot, handout)
    assert found_in(handout, [b"PLANTED", excluded, tmp_path.name.encode()]) == []
    included, left_out = said.split("Stays out")
    assert "30 examples in the classes a and b, with the columns hours and sleep" in included
    assert "11 images" in included
    for words in ("Your notes, on 2 pages", "PLANTED-COLUMN", "1 excluded example"):
        assert words in left_out

    before = working.read_bytes()
    from_lessons_menu(window, "Export a handout…")
    QApplication.activeModalWidget().accept()
    QApplication.activeModalWidget().fileSelected.emit(str(working))
    QApplication.activeModalWidget().reject()
    window.session.settle()
    assert (working.read_bytes(), "lesson itself" in window.notices[-1].text) == (before, True)
    assert weights_of(window, handout) == weights_of(window, working) == expected


def test_the_command_says_what_goes_in_and_writes_only_when_told(tmp_path, capsys):
    source, excluded = lesson_in(tmp_path)
    assert main(["handout", str(source)]) == 0
    assert re.match(r"Goes in:\n  4 scenes and 1 reveal", capsys.readouterr().out)
    assert list(tmp_path.glob("*.lesson")) == []
    assert main(["handout", str(source), "--out", str(tmp_path / "a.lesson")]) == 0
    assert found_in(tmp_path / "a.lesson", [b"PLANTED", excluded]) == []


def test_the_command_prints_any_column_name_safely(tmp_path, monkeypatch):
    source, _ = lesson_in(tmp_path)
    table = tmp_path / "PLANTED-TABLE.csv"
    table.write_text(table.read_text().replace("PLANTED-COLUMN", "名\x1b[2J"), "utf-8")
    source.write_text(source.read_text().replace("PLANTED-COLUMN", r'"\u540d\u001b[2J"'))
    printed = tmp_path / "printed.txt"
    with printed.open("w", encoding="cp1252") as stream, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", stream)
        assert main(["handout", str(source), "--out", str(tmp_path / "名.lesson")]) == 0
    assert "Columns that are not inputs: ??[2J" in printed.read_text("cp1252")
    assert (tmp_path / "名.lesson").exists()


def test_an_example_that_another_scene_still_uses_is_pointed_out(tmp_path):
    source, _ = lesson_in(tmp_path)
    text = source.read_text().replace("PLANTED-FOLDER", "PLANTED-OTHERS")
    source.write_text(text.replace("title = 'Marks'", "title = 'Marks'\ncaption = 'On {data}'"))
    handout = make_handout(open_lesson(str(source)))
    assert "1 example excluded in one scene but used by another" in handout.included
    # A caption shows the data's name, so that goes in.
    lesson, store, _ = handout.contents
    assert "PLANTED-TABLE" in store.dataset(lesson.scene[0].data, None, lambda _: None).name


def test_corrected_built_in_data_is_only_named(tmp_path):
    data = exclude(load_dataset("fashion", per_class=20), "train", 0)
    Run(data).save(tmp_path / "a.lens")
    source = tmp_path / "a.toml"
    source.write_text("title = 'T'\n[[scene]]\ntitle = 'S'\npanels = ['curve']\nrun = 'a.lens'")
    contents = make_handout(open_lesson(str(source))).contents
    assert contents.check() < data.train.x.nbytes
    run = contents.store.run(contents.lesson.scene[0].run, lambda _: None)
    assert np.array_equal(run.data.train.x, data.train.x)


def test_every_field_of_a_scene_is_either_shown_or_private():
    assert Scene.model_fields.keys() - SHOWN_FIELDS == {"notes", "unfinished", "section", "skip"}


@pytest.mark.parametrize("lessons", sequences().values())
def test_a_built_in_lesson_shows_the_same_as_a_handout(lessons):
    for key in lessons:
        opened = open_lesson(key)
        handed = make_handout(opened).contents.lesson
        for old, new in zip(opened.lesson.scene, handed.scene, strict=True):
            for page in range(len(old.pages)):
                shown = set(old.layout_at(page).panels) - set(old.latest("hidden", page) or [])
                for panel in shown:
                    assert new.view_at(page).options_of(panel) == old.view_at(page).options_of(
                        panel
                    )
