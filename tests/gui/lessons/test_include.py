"""A lesson that includes others is one sequence of scenes."""

import pytest
from PIL import Image

from linearlens.engine import LensError, Run, load_dataset
from linearlens.engine.common.progress import silent
from linearlens.gui.lessons.editor.draft import Draft
from linearlens.gui.lessons.handout import make_handout
from linearlens.gui.lessons.library import built_in_ids, path_of
from linearlens.gui.lessons.reading import open_lesson, read_lesson
from tests.gui.support import hit


def write(path, *entries):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"title = '{path.stem}'\n" + "".join(f"[[scene]]\n{e}\n" for e in entries))
    return str(path)


def slide(title, more=""):
    return f"title = '{title}'\ndata = 'worked-svm'\npanels = ['title']\n{more}"


def titles(lesson):
    return [scene.title for scene in lesson.scene]


def test_every_built_in_lesson_passes_the_checks_that_opening_it_leaves_out():
    for key in built_in_ids():
        assert read_lesson(path_of(key)) == open_lesson(key).lesson


def test_only_picks_scenes_in_its_own_order(tmp_path):
    source = write(tmp_path / "a.toml", slide("Mine"), "include = 'svm-loss'\nonly = [3, 1, 3]")
    lesson, built_in = open_lesson(source).lesson, open_lesson("svm-loss").lesson
    assert titles(lesson) == ["Mine", *(titles(built_in)[n] for n in (2, 0, 2))]
    assert [scene.section for scene in lesson.scene] == ["", *[built_in.title] * 3]
    assert len({scene.id for scene in lesson.scene}) == 4


@pytest.mark.parametrize("name", ["old/part.toml", "old/part.lesson"])
def test_an_included_lesson_brings_its_own_picture_data_and_run(tmp_path, name):
    part = write(
        tmp_path / "old" / "part.toml",
        "title = 'P'\npanels = ['picture']\noptions.picture.file = 'a.png'",
        "title = 'D'\npanels = ['curve']\ndata = 't.csv'\nload.label = 'kind'",
        "title = 'R'\npanels = ['curve']\nrun = 'r.lens'",
    )
    Image.new("RGB", (4, 4), "red").save(tmp_path / "old" / "a.png")
    Image.new("RGB", (4, 4), "blue").save(tmp_path / "a.png")
    rows = "".join(f"{'ab'[n % 2]},{n / 7},{n % 3}\n" for n in range(30))
    (tmp_path / "old" / "t.csv").write_text(f"kind,x,y\n{rows}")
    run = Run(load_dataset("blobs"))
    run.step(3)
    run.save(tmp_path / "old" / "r.lens")
    Draft(open_lesson(part)).write(tmp_path / "old" / "part.lesson")
    write(tmp_path / "middle.toml", f"include = '{name}'")
    opened = open_lesson(write(tmp_path / "week.toml", "include = 'middle.toml'"))
    Draft(opened).write(tmp_path / "week.lesson")
    for each in (opened, open_lesson(str(tmp_path / "week.lesson"))):
        picture, data, saved = each.lesson.scene
        image = each.files.picture(picture.options["picture"]["file"])
        assert image.pixelColor(0, 0).name() == "#ff0000"
        assert each.files.dataset(data.data, data.load, silent).class_names == ["a", "b"]
        assert each.files.run(saved.run, silent).iteration == 3


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("include = 'a.toml'", r"line 7 \(scene 2, include\): .*a.toml includes a.toml"),
        ("include = 'b.toml'", "a.toml includes b.toml includes a.toml"),
        ("include = '../out.toml'", "outside the lesson's folder"),
        (r"include = 'C:\out.toml'", "outside the lesson's folder"),
        ("include = 'svm'", "'svm' is neither a file beside the lesson nor one of lecture-1"),
        ("include = 'sgd'\nonly = [99]", r"line 8 \(scene 2, only\): there is no scene 99"),
        ("include = 'sgd'\nonly = [0]", "no scene 0: .* numbered from 1 to"),
        ("include = 'sgd'\ncaption = 'Hi'", r"\(scene 2, caption\): there is no such field"),
        ("include = 'sgd'\n[[scene]]\ntitle = 'X'", r"line 8 \(scene 3\): a scene needs `panels`"),
    ],
)
def test_a_bad_include_is_reported_with_its_line(tmp_path, entry, message):
    write(tmp_path / "out.toml", slide("Out"))
    write(tmp_path / "in" / "b.toml", "include = 'a.toml'")
    with pytest.raises(LensError, match=message):
        open_lesson(write(tmp_path / "in" / "a.toml", slide("Mine").strip(), entry))


def test_includes_that_multiply_are_refused(tmp_path):
    write(tmp_path / "0.toml", slide("One"))
    for level in range(1, 9):
        last = write(tmp_path / f"{level}.toml", *[f"include = '{level - 1}.toml'"] * 18)
    with pytest.raises(LensError, match="scenes in a lesson"):
        open_lesson(last)


def test_skipped_scenes_are_neither_played_nor_handed_out(window_on, tmp_path):
    scenes = [slide(name, f"skip = {str(name.islower()).lower()}") for name in "aBcDe"]
    window = window_on("worked-svm")
    player = window.player
    player.open(write(tmp_path / "week.toml", *scenes))
    seen = [player.scene.title]
    for key in ("PgDown", "PgDown", "PgUp", "PgUp"):
        hit(window, key)
        seen.append(player.scene.title)
    assert "".join(seen) == "BDDBB"
    assert player.place == "week · 1 of 2"
    assert titles(make_handout(player.opened).contents.lesson) == ["B", "D"]
    with pytest.raises(LensError, match="not skipped"):
        open_lesson(write(tmp_path / "none.toml", scenes[0]))


@pytest.mark.parametrize("keys", [(), ("Ctrl+L", "Ctrl+L")])
def test_a_built_in_lesson_goes_on_into_its_lecture_even_if_it_is_edited(window_on, keys):
    window = window_on("worked-svm")
    window.player.animates = False
    scenes = open_lesson("svm-loss").lesson.scene
    window.player.open("svm-loss", len(scenes) - 1, len(scenes[-1].reveal))
    window.session.settle()
    hit(window, *keys, "PgDown")
    assert window.player.scene.title == open_lesson("margin").lesson.scene[0].title
    assert window.author.is_on_show == bool(keys)


def test_an_include_does_not_follow_a_link_out_of_the_folder(tmp_path, make_link):
    source = write(tmp_path / "in" / "a.toml", "include = 'link.toml'")
    make_link(tmp_path / "in" / "link.toml", write(tmp_path / "out.toml", slide("Out")))
    with pytest.raises(LensError, match="outside the lesson's folder"):
        open_lesson(source)
