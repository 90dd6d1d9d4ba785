import subprocess
import sys
from pathlib import Path

import pytest

from linearlens.engine import Run
from linearlens.gui.cli.main import main
from tests.engine.coursework.test_checker import LOOPS, SOFTMAX, SVM

BUNDLE_START = Path(__file__).parents[3] / ".ci" / "bundle" / "start.py"
HEAD = """from __future__ import print_function
from builtins import range
import numpy as np
from random import shuffle
from past.builtins import xrange
import a_plotting_library as plt
from ..missing import *
from .neighbour import ONE
data = open("cifar-10-batches-py/data_batch_1")
def scores_of(W, X, y, reg):
    print("scores")
    return X @ W
"""


def check(capsys, path, *words):
    return main(["check", str(path), *words]), "".join(capsys.readouterr())


def test_a_whole_assignment_file(tmp_path, capsys):
    (tmp_path / "neighbour.py").write_text("ONE = 1")
    path = tmp_path / "linear é.py"
    naive = LOOPS.replace("f(", "svm_loss_naive(", 1).replace("range", "xrange")
    vectorized = SOFTMAX.replace("f(", "my_loss(", 1).replace("-= 1", "-= np.float(ONE)")
    broken = SVM.replace("f(", "svm_loss_vectorized(", 1).replace("G / n", "G")
    path.write_text(HEAD + naive + vectorized + broken, "utf-8-sig")
    status, text = check(capsys, path)
    assert status == 1
    assert "svm_loss_naive: The SVM loss and its gradient are right." in text
    assert "my_loss: The Softmax loss and its gradient are right." in text
    assert "svm_loss_vectorized: The gradient is wrong." in text
    assert "scores_of" not in text
    assert check(capsys, f"{path}:svm_loss_naive", "--loss", "svm")[0] == 0
    assert not (tmp_path / "__pycache__").exists()


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [
        ("def f(W, X, y, reg):\n    while True: pass", 1, "mine.py, line 2: it was here"),
        ("import os\ndef f(W, X, y, reg): os._exit(3)", 1, "ended Python abruptly"),
        ("import gone\ndef f(W, X, y, reg): gone.f()", 2, "needs the package gone"),
        ("import gone\ndef f(W, X, y, reg): typo.f()", 1, "NameError: name 'typo'"),
        (
            "def f(W, X, y, reg):\n    W = [bytearray(b'1' * 10**7) for _ in range(90)]",
            1,
            "stopped for using over 300 MB of memory",
        ),
        ("W = [b'1' * 10**7 + bytes(n) for n in range(90)]", 2, "over 300 MB of memory"),
        ("def f(W, X, y, reg): bytearray(10**17)", 1, "more memory than there is"),
        ("x = (", 2, "mine.py, line 1: this is not valid Python 3"),
        ("x = 1\nprint 'x'", 2, "mine.py, line 2: Python 2 syntax is not supported"),
        ("x = 1", 2, "no function that takes (W, X, y, reg)"),
    ],
    ids=["endless", "crash", "import", "typo", "leak", "load", "huge", "syntax", "old", "empty"],
)
def test_code_that_gives_no_numbers(tmp_path, capsys, source, status, said):
    (tmp_path / "mine.py").write_text(source)
    limit = "1" if "while" in source else "60"
    result = check(capsys, tmp_path / "mine.py", "--time-limit", limit, "--memory-limit", "300")
    assert result[0] == status
    assert said in result[1]


def test_bad_input(tmp_path, capsys):
    (notebook := tmp_path / "svm.ipynb").touch()
    for words in [[tmp_path / "none.py"], [tmp_path], [notebook], [notebook, "--loss", "l2"]]:
        assert check(capsys, *words)[0] == 2


def test_a_function_that_is_stopped_does_not_stop_the_others(tmp_path, capsys):
    crash = "def svm_loss_naive(W, X, y, reg): __import__('os')._exit(1)\n"
    (path := tmp_path / "mine.py").write_text(
        f"import numpy as np\n{crash}{SVM.replace('f(', 'svm_loss(', 1)}"
    )
    status, text = check(capsys, path)
    assert status == 1
    assert "svm_loss: The SVM loss and its gradient are right." in text


def test_the_students_own_python_runs_the_file_without_linear_lens(tmp_path, capsys):
    source = f"import sys, numpy as np\n{SVM}".replace(
        "n = len", "assert 'linearlens' not in sys.modules; n = len"
    )
    (path := tmp_path / "mine.py").write_text(source)
    for python in (sys.executable, sys.prefix):
        assert check(capsys, path, "--python", python)[0] == 0
    status, text = check(capsys, path, "--python", str(tmp_path))
    assert (status, "There is no Python at" in text) == (2, True)


def test_a_frozen_bundle_starts_itself(tmp_path, monkeypatch, capsys):
    (path := tmp_path / "mine.py").write_text(f"import numpy as np\n{SVM}")
    start = subprocess.Popen
    python = sys.executable

    def bundle(words, **options):
        assert words[0] == "Linear Lens.exe"
        return start([python, "-P", str(BUNDLE_START), *words[1:]], **options)

    monkeypatch.setattr(sys, "executable", "Linear Lens.exe")
    monkeypatch.setattr(subprocess, "Popen", bundle)
    assert check(capsys, path)[0] == 0


def test_training_marks_the_first_wrong_step_and_saves_both_branches(tmp_path, capsys):
    right = SOFTMAX.replace("f(", "softmax_loss(", 1)
    wrong = SVM.replace("f(", "svm_loss(", 1).replace("G / n", "G")
    (path := tmp_path / "mine.py").write_text(f"import numpy as np\n{right}{wrong}")
    words = "--train", "--data", "blobs", "--steps", "12", "--learning-rate", "0.01"
    status, text = check(capsys, path, *words, "--save", str(tmp_path / "run.lens"))
    assert status == 1
    assert "softmax_loss: The loss and the gradient are right in all 12 steps." in text
    assert "svm_loss: Step 1 is the first wrong step. The gradient is wrong." in text
    run = Run.open(tmp_path / "run.lens")
    assert [(b.name, b.length) for b in run.moment().shown] == [
        ("reference 2", 12),
        ("svm_loss", 12),
    ]
    assert run.rate == 0.01
    assert check(capsys, f"{path}:softmax_loss", *words)[0] == 0
    assert check(capsys, path, "--steps", "3")[0] == 2
