"""The one file that a lesson is saved as."""

import json
import zipfile
from pathlib import Path

import pytest

from linearlens.engine import LensError
from linearlens.engine.common.progress import silent
from linearlens.gui.cli.main import main
from linearlens.gui.lessons import archive
from linearlens.gui.lessons.editor.draft import Draft
from linearlens.gui.lessons.library import sequences
from linearlens.gui.lessons.reading import open_lesson
from linearlens.gui.lessons.staging import SceneBuilder
from tests.gui.lessons.planted import RAW, found_in

FIXTURES = Path(__file__).parents[2] / "fixtures"


def made(path, files=(), version=1, **scene):
    lesson = {"title": "T", "scene": [{"title": "S", "panels": ["curve"]} | scene]}
    described = {"format": "linearlens-lesson", "version": version, "lesson": lesson}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as out:
        out.writestr("lesson.json", json.dumps(described))
        for name in files:
            out.writestr(name, bytes(2000))
    return str(path)


@pytest.mark.parametrize("name", ["../x", "a/../../x", r"..\x", "C:x", "a/nul.png", "a/.. /x"])
def test_a_member_cannot_leave_the_lessons_folder(tmp_path, name):
    with pytest.raises(LensError, match="not a plain name"):
        open_lesson(made(tmp_path / "a.lesson", [name]))


@pytest.mark.parametrize("field", ["data", "run"])
def test_a_scene_cannot_name_a_file_outside_it(tmp_path, field):
    (outside := tmp_path / "marks.csv").write_text("x,label\n1,a\n2,b\n")
    with pytest.raises(LensError, match="not a plain name"):
        open_lesson(made(tmp_path / "a.lesson", **{field: str(outside)}))


def test_what_cannot_be_opened_says_why(tmp_path, monkeypatch):
    path = tmp_path / "a.lesson"
    with pytest.raises(LensError, match="newer Linear Lens"):
        open_lesson(made(path, version=3))
    with pytest.raises(LensError, match=r"a.lesson, scene 1, caption: \{los\}"):
        open_lesson(made(path, caption="{los}"))
    monkeypatch.setattr(archive, "MOST_BYTES", 3000)
    with pytest.raises(LensError, match="the limit is 3,000"):
        open_lesson(made(path, ["a", "b"]))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(LensError, match="damaged"):
        open_lesson(str(path))


def test_a_toml_lessons_own_data_goes_with_it_and_its_path_does_not(tmp_path):
    table, path = tmp_path / "marks.csv", tmp_path / "a.lesson"
    table.write_text("x,y,label\n" + "".join(f"{n},{n % 3},{'ab'[n % 2]}\n" for n in range(20)))
    source = tmp_path / "a.toml"
    source.write_text(f"title = 'T'\n[[scene]]\ntitle = 'S'\npanels = ['plane']\ndata = '{table}'")
    Draft(open_lesson(str(source))).write(path)
    table.unlink()
    assert tmp_path.name not in zipfile.ZipFile(path).read("lesson.json").decode()
    out = str(tmp_path / "a.png")
    assert main(["render", "--lesson", str(path), "--size", "960x560", "--out", out]) == 0


def test_a_lectures_slides_come_back_the_same(tmp_path):
    opened = open_lesson(next(iter(sequences().values()))[0])
    Draft(opened).write(tmp_path / "a.lesson")
    assert open_lesson(str(tmp_path / "a.lesson")).lesson == opened.lesson


def test_a_file_of_version_1_opens_whole():
    packed = open_lesson(str(FIXTURES / "version-1.lesson"))
    assert packed.lesson == open_lesson(str(FIXTURES / "lesson-0.1.1.toml")).lesson


@pytest.mark.parametrize("name", ["version-1-raw-files.lesson", "version-2.lesson"])
def test_a_file_with_its_own_data_opens_whole_and_is_saved_without_raw_files(tmp_path, name):
    """Version 0.2.0 wrote the first from `planted.lesson_in`. The second is it with some ink."""
    first = open_lesson(str(FIXTURES / name))
    Draft(first).write(tmp_path / "again.lesson")
    assert bool(found_in(FIXTURES / name, RAW)) == name.startswith("version-1")
    assert found_in(tmp_path / "again.lesson", RAW) == []
    for opened in (first, open_lesson(str(tmp_path / "again.lesson"))):
        scenes = opened.lesson.scene
        table, photos, saved = (
            SceneBuilder().set_up(scene, 0, opened.files, False, silent) for scene in scenes[:3]
        )
        assert (table.data.feature_names, table.data.count) == (("hours", "sleep"), 30)
        assert (photos.data.class_names, photos.data.count) == (["cups", "pens"], 12)
        assert (saved.iteration, len(saved.timelines.histories)) == (4, 2)
        picture = opened.files.picture(scenes[3].options["picture"]["file"])
        assert picture.pixelColor(3, 3).red() == pytest.approx(200, abs=3)
        assert scenes[0].notes == "PLANTED-NOTE"
        assert len(opened.ink) == name.startswith("version-2")


def test_data_of_version_1_that_cannot_be_read_spoils_only_its_own_scene(tmp_path):
    opened = open_lesson(made(tmp_path / "a.lesson", ["a.npz"], data="a.npz"))
    with pytest.raises(LensError, match=r"a\.npz"):
        SceneBuilder().set_up(opened.lesson.scene[0], 0, opened.files, False, silent)


NUMBERS = [
    "steps = N",
    "answer = N",
    "seconds = N",
    "widths = [N]",
    "edit = [[0, 0, N]]",
    "edit = [[N, 0, 1]]",
    "select.row = N",
    "select.klass = N",
    "select.column = N",
    "load.per_class = N",
    "load.val_size = N",
    "load.image_size = N",
    "settings.batch_size = N",
    "settings.decay_steps = N",
    "settings.learning_rate = N",
    "settings.trainable = [[N, N]]",
    "race.seed = [1, N]",
    "compare = [{epochs = N}]",
    "options.points.shown = N",
]


def with_number(folder, line, number):
    path = folder / "a.toml"
    head = "title = 'T'\n[[scene]]\ntitle = 'S'\ndata = 'blobs'\npanels = ['points', 'scores']\n"
    path.write_text(head + line.replace("N", number))
    return str(path)


@pytest.mark.parametrize("digits", [17, 400, 5000])
def test_a_huge_number_is_refused_with_its_place(tmp_path, digits):
    for line in NUMBERS:
        with pytest.raises(LensError, match=r"line 6.*the number is too large"):
            open_lesson(with_number(tmp_path, line, "9" * digits))
    path = tmp_path / "a.lesson"
    text = zipfile.ZipFile(made(path, steps=7)).read("lesson.json").replace(b"7", b"9" * digits)
    with zipfile.ZipFile(path, "w") as out:
        out.writestr("lesson.json", text)
    with pytest.raises(LensError, match="scene 1, steps: the number is too large"):
        open_lesson(str(path))


def test_a_large_number_plays_or_is_explained(tmp_path, window_on):
    window = window_on("blobs")
    for line in NUMBERS:
        path = with_number(tmp_path, line, str(2**53))
        window.session.attempt(lambda path=path: window.player.open(path))
        window.session.settle()
        assert not any("Something went wrong" in each.text for each in window.notices), line
