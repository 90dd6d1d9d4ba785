"""A saved lesson opens whole even if a formula in it cannot be typeset, and says which one."""

import pytest

from linearlens.gui.cli.main import main
from linearlens.gui.lessons.editor.draft import Draft, Place
from linearlens.gui.lessons.editor.sections import written
from linearlens.gui.lessons.reading import open_lesson, stored

LESSON = r"""
title = 'Old'

[[scene]]
title = 'One'
data = 'worked-svm'
panels = ['derivation']
caption = '{caption}'
options.derivation.lines = ['$L &= {line}$']
"""
PLACES = [(r"See $\nosuch{x}$", "1", "line 8"), ("Fine", r"\nosuch{x}", "line 9")]


def saved(tmp_path, caption, line):
    path = tmp_path / "old.toml"
    path.write_text(LESSON.format(caption=caption, line=line), "utf-8")
    return path


@pytest.mark.parametrize(("caption", "line", "where"), PLACES)
def test_it_plays_and_names_the_formula(window_on, tmp_path, capsys, caption, line, where):
    toml = saved(tmp_path, caption, line)
    archive = tmp_path / "old.lesson"
    stored(open_lesson(str(toml))).write(archive)
    window = window_on("worked-svm")
    notices = []
    window.session.noticed.connect(lambda notice: notices.append(notice.text))
    for path, place in ((toml, where), (archive, "scene 1")):
        window.player.open(str(path))
        window.session.settle()
        assert window.player.scene.caption == caption
        assert any(place in text and r"\nosuch" in text for text in notices)
        notices.clear()
    assert main(["render", "--lesson", str(toml), "--out", str(tmp_path / "a.png")]) == 2
    assert r"\nosuch" in capsys.readouterr().err


def test_the_rest_of_its_scene_can_be_edited(qapp, tmp_path):
    opened = open_lesson(str(saved(tmp_path, *PLACES[0][:2])))
    draft = Draft(opened, stored(opened))
    lesson, problem = written(draft, Place(0, 0), "notes", {"text": "Say $x$"})
    assert (lesson.scene[0].notes, problem) == ("Say $x$", "")
    lesson, problem = written(draft, Place(0, 0), "notes", {"text": r"$\neither$"})
    assert lesson.scene[0].notes is None
    assert r"\neither" in problem
