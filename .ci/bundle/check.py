"""Unpacks the newest bundle outside the checkout, and uses it with no Python on the path.

If RESNET18_WEIGHTS is the path of the network's weights, pretrained features are tried too.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet
from PIL import Image
from scipy.io import savemat

DIST = Path(__file__).parents[2] / "dist"
LOSS = """
import numpy as np

def svm_loss(W, X, y, reg):
    scores, rows = X @ W, np.arange(len(y))
    margins = np.maximum(0, scores - scores[rows, y][:, None] + 1)
    margins[rows, y] = 0
    slopes = (margins > 0) * 1.0
    slopes[rows, y] = -slopes.sum(axis=1)
    return margins.sum() / len(y) + reg * np.sum(W * W), X.T @ slopes / len(y) + 2 * reg * W
"""


def unpack(place: Path) -> Path:
    """The command-line program."""
    archive = max(DIST.glob("*.zip"), key=lambda path: path.stat().st_mtime)
    if sys.platform == "win32":
        shutil.unpack_archive(archive, place)
        return place / "Linear Lens" / "linearlens.exe"
    # Python's own unpacking would lose the links, and the right to run.
    subprocess.run(["unzip", "-q", archive, "-d", place], check=True)
    inside = "Linear Lens.app/Contents/MacOS" if sys.platform == "darwin" else ""
    return place / "Linear Lens" / inside / "linearlens"


def write_samples(place: Path) -> list[str]:
    x, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3
    savemat(place / "data.mat", {"X": x, "y": y})
    with h5py.File(place / "data.h5", "w") as file:
        file.update(X=x, y=y)
    table = pa.table({"a": x[:, 0], "b": x[:, 1], "label": y})
    pyarrow.parquet.write_table(table, place / "data.parquet")
    return ["data.mat", "data.h5", "data.parquet"]


def check(place: Path) -> None:
    program = unpack(place)
    env = os.environ | {"PATH": "", "LINEARLENS_CACHE": str(place / "cache")}

    def run(*words: str) -> str:
        return subprocess.check_output([program, *words], cwd=place, env=env, encoding="utf-8")

    trained = json.loads(run("train", "--epochs", "2", "--save", "leçon.lens", "--json"))
    assert trained["val_accuracy"] > 0.75
    run("render", "leçon.lens", "--size", "1280x720", "--out", "run.png")
    run("render", "--lesson", "svm-loss", "--present", "--size", "1280x720", "--out", "lesson.png")
    for name in ("run.png", "lesson.png"):
        with Image.open(place / name) as picture:
            assert picture.size == (1280, 720)
    run("problems", "--out", "sheet.pdf")
    assert (place / "sheet.pdf").read_bytes().startswith(b"%PDF")
    run("render", "--lesson", "sheet.pdf", "--present", "--size", "1280x720", "--out", "page.png")
    (place / "mine.py").write_text(LOSS, "utf-8")
    assert "svm_loss" in run("check", "mine.py", "--time-limit", "60")
    for name in write_samples(place):
        assert json.loads(run("data", name, "--json"))["class_names"] == ["0", "1", "2"]
    if weights := os.environ.get("RESNET18_WEIGHTS"):
        folder = next(each for each in program.parents if (each / "data").is_dir())
        shutil.copy(weights, folder / "data" / "model.safetensors")
        few = "--per-class", "10", "--val-size", "50", "--test-size", "0"
        assert (
            json.loads(run("train", "--features", "resnet18", *few, "--json"))["val_accuracy"] > 0.4
        )
    print("The bundle trains, saves, reopens, presents, exports, checks code and reads data.")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="clé USB ", ignore_cleanup_errors=True) as scratch:
        check(Path(scratch))
