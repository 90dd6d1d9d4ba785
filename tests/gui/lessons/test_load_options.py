"""A scene's `load` says how its data is read, and a saved run remembers that."""

from linearlens.engine import Run
from linearlens.engine.common.progress import silent
from linearlens.gui.lessons.files import Folder
from linearlens.gui.lessons.reading import read_lesson

LESSON = """title = 'Dots'

[[scene]]
title = 'One'
data = 'dots.txt'
panels = ['curve']
load.encoding = 'cp874'
load.delimiter = ':'
load.decimal = ','
load.header_row = 2
load.picture_shape = [2, 3]
load.column_major = true
"""


def test_the_options_reach_the_reader_and_the_saved_run(tmp_path):
    rows = "Dots\nlabel:a:b:c:d:e:f\nแมว:0,0:1:2:3:4:250\nหมา:9:8:7:6:5:4\n"
    (tmp_path / "dots.txt").write_text(rows, "cp874")
    (tmp_path / "dots.toml").write_text(LESSON, "utf-8")
    options = read_lesson(tmp_path / "dots.toml").scene[0].load
    data = Folder(tmp_path).dataset("dots.txt", options, silent)
    assert (set(data.class_names), data.guessed) == ({"แมว", "หมา"}, {})
    assert data.train.x[0, ..., 0].tolist() == [[0, 2, 4], [1, 3, 250]]
    Run(data).save(tmp_path / "dots.lens")
    assert Run.open(tmp_path / "dots.lens").data.options == options
