"""Every picture of a run that diverges says so."""

import numpy as np
import pytest
from PIL import Image, ImageColor, ImageSequence
from PySide6.QtGui import QGuiApplication

from linearlens.engine import Run, Settings, load_dataset
from linearlens.gui.cli.main import main
from linearlens.gui.theme.look import THEMES


@pytest.fixture
def render(qapp, tmp_path):
    def draw(words, name="a.png", rate=3000):
        run = Run(load_dataset("blobs"), Settings(learning_rate=rate, l2=0.01))
        run.step(8)
        run.save(tmp_path / "run.lens")
        words = [str(tmp_path / "run.lens"), *words.split(), "--out", str(tmp_path / name)]
        assert main(["render", "--size", "1000x600", *words]) == 0
        return tmp_path / name

    return draw


def is_marked(picture, rows=120):
    """Whether the top of the picture has a patch of the mark's colour."""
    top = np.asarray(picture.convert("RGB"), int)[:rows]
    return (abs(top - ImageColor.getrgb(THEMES["light"].bad)).max(axis=2) < 12).sum() > 1000


@pytest.mark.parametrize("words", ["", "--present", "--panel curve --step 2", "--step 100"])
def test_a_render_is_marked_and_says_why(render, capsys, words):
    assert is_marked(Image.open(render(words)))
    assert "diverged at step 6" in capsys.readouterr().err


def test_every_frame_of_a_gif_is_marked(render):
    frames = ImageSequence.Iterator(Image.open(render("--panel curve", "a.gif")))
    assert [is_marked(frame) for frame in frames] == [True] * 6


def test_a_drawing_has_the_words(render):
    assert "diverges at step 6" in render("--panel curve", "a.svg").read_text("utf-8")


def test_a_sound_run_and_a_panel_with_its_own_example_are_not_marked(render, capsys):
    assert not is_marked(Image.open(render("", rate=0.1)))
    assert not capsys.readouterr().err
    assert not is_marked(Image.open(render("--panel descent")))


@pytest.mark.parametrize("panel", [None, "curve"])
def test_the_windows_own_exports_are_marked(window_on, panel):
    window = window_on("blobs")
    window.session.change(learning_rate=3000, l2=0.01)
    window.session.step(50)
    window.session.settle()
    window.exports.copy(panel)
    assert is_marked(Image.fromqimage(QGuiApplication.clipboard().image()), rows=300)
