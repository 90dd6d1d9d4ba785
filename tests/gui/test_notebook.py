import subprocess
import sys

import pytest
from PIL import Image

from linearlens.engine import LensError, Run, load_dataset
from linearlens.gui import draw, notebook, show


def test_importing_loads_no_qt():
    code = "import sys; from linearlens.gui import draw, show; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_picture_is_of_the_run_as_it_was_drawn(tmp_path):
    run = Run(load_dataset("worked-svm"))
    picture = draw(run, "scores", size=(700, 400))
    run.step(200)
    for name in ("a.png", "a.svg"):
        picture.save(tmp_path / name)
    assert (tmp_path / "a.png").read_bytes() == picture._repr_png_()
    assert Image.open(tmp_path / "a.png").size == (700, 400)
    assert "12.9" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_mistake_is_told_in_the_callers_process():
    with pytest.raises(LensError, match="There is no panel 'hills'"):
        draw(Run(load_dataset("worked-svm")), "hills")


def test_show_leaves_a_window_that_has_outlived_its_copy(monkeypatch, tmp_path):
    monkeypatch.setenv("LINEARLENS_HOME", str(tmp_path))
    # The window must be ready to be told to end from the instant that it says it is open.
    monkeypatch.setattr(notebook, "POLL_SECONDS", 0.002)
    started, start = [], notebook._start
    monkeypatch.setattr(notebook, "_start", lambda *a: started.append(start(*a)) or started[0])
    try:
        show(Run(load_dataset("worked-svm")), wait=False)
        assert started[0].poll() is None
        assert not started[0].args[4].exists()
    finally:
        started[0].terminate()
    # Windows has no signal that asks a process to end, so there it is killed.
    assert started[0].wait() == (1 if sys.platform == "win32" else 0)
    assert not any("run.lens" in each.read_text() for each in tmp_path.glob("*.json"))
