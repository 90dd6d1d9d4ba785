"""Unpacks the newest bundle outside the checkout, and uses it with no Python on the path.

If RESNET18_WEIGHTS is the path of the network's weights, pretrained features are tried too.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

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
LECTURE = r"""
title = 'Week 3'

[[scene]]
include = 'slides.pdf'

[[scene]]
title = 'Your turn'
data = 'blobs'
panels = ['plane', 'curve']
formula = '$L_i = -\log \frac{e^{s_{y_i}}}{\sum_j e^{s_j}}$'
task.text = 'Get the loss under 0.2.'
task.goal = ['loss < 0.2']
task.may_change = ['steps']
"""
SIZE = (1280, 720)
SLIDE_COLOUR = (0, 160, 80)
TIMEOUT_SECONDS = 300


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


class Bundle:
    """The unpacked bundle, used from the folder `place`."""

    def __init__(self, place: Path) -> None:
        self.place = place
        self.program = unpack(place)
        self.window_program = self.program.with_stem("Linear Lens")
        self.folder = place / "Linear Lens"
        # This computer's settings for the Hub's client, such as working offline, must not count.
        inherited = {name: text for name, text in os.environ.items() if not name.startswith("HF_")}
        self.env = inherited | {
            "PATH": "",
            "LINEARLENS_CACHE": str(place / "cache"),
            "LINEARLENS_HOME": str(place / "home"),
        }
        self.start = partial(
            subprocess.run, cwd=place, env=self.env, encoding="utf-8", timeout=TIMEOUT_SECONDS
        )

    def run(self, *words: str) -> str:
        return self.start([self.program, *words], stdout=subprocess.PIPE, check=True).stdout

    def render(self, *words: str) -> Image.Image:
        self.run("render", *words, "--size", "{}x{}".format(*SIZE), "--out", "picture.png")
        picture = read_picture(self.place / "picture.png")
        assert picture.size == SIZE
        return picture


class WrongWeights(BaseHTTPRequestHandler):
    """A stand-in for the Hugging Face Hub, which serves a few bytes under every name."""

    content = b"not a network"

    def do_HEAD(self) -> None:
        self.send_response(200)
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", "wrong")
        self.send_header("Content-Length", str(len(self.content)))
        self.end_headers()

    def do_GET(self) -> None:
        self.do_HEAD()
        self.wfile.write(self.content)

    def log_message(self, *_: object) -> None:
        pass


def read_picture(path: Path) -> Image.Image:
    with Image.open(path) as picture:
        return picture.convert("RGB")


def shows_slide(picture: Image.Image) -> bool:
    """Whether most of it has the slide's colour, which JPEG has shifted a little."""
    distances = np.abs(np.asarray(picture, int) - SLIDE_COLOUR).max(axis=2)
    return bool(np.mean(distances < 8) > 0.5)


def check_licences(bundle: Bundle) -> None:
    """Each library has a folder or a file of its terms."""
    folder = bundle.folder / "licences"
    lines = (folder / "packages.txt").read_text("utf-8").splitlines()
    libraries = {line.split()[0] for line in lines} - {"linearlens"}
    missing = libraries - {path.stem for path in folder.iterdir()}
    assert libraries
    assert not missing, missing


def check_runs(bundle: Bundle) -> None:
    trained = json.loads(bundle.run("train", "--epochs", "2", "--save", "leçon.lens", "--json"))
    assert trained["val_accuracy"] > 0.75
    bundle.render("leçon.lens")
    bundle.run("problems", "--out", "sheet.pdf")
    assert (bundle.place / "sheet.pdf").read_bytes().startswith(b"%PDF")


def check_lecture(bundle: Bundle) -> None:
    """A PDF's page, then a task with a formula. A formula that cannot be set is an error."""
    Image.new("RGB", SIZE, SLIDE_COLOUR).save(bundle.place / "slides.pdf")
    (bundle.place / "week.toml").write_text(LECTURE, "utf-8")
    bundle.render("--lesson", "svm-loss", "--present")
    assert not shows_slide(bundle.render("--lesson", "week.toml", "--scene", "2"))
    bundle.run("handout", "week.toml", "--out", "week.lesson")
    for lesson in ("week.toml", "week.lesson"):
        assert shows_slide(bundle.render("--lesson", lesson, "--present"))


def check_previews(bundle: Bundle) -> None:
    """Starts the process as the presenter view does, from the program that has no console."""
    request = {
        "lesson": "week.lesson",
        "scene": 0,
        "page": 0,
        "shows_answer": False,
        "size": SIZE,
        "theme": "projector",
        "larger_data": False,
        "picture": "preview.png",
    }
    bundle.start(
        [bundle.window_program, "-P", "-m", "linearlens.gui.cli.previews"],
        env=bundle.env | {"QT_QPA_PLATFORM": "offscreen"},
        input=json.dumps(request) + "\n",
        stdout=subprocess.PIPE,
        check=True,
    )
    assert shows_slide(read_picture(bundle.place / "preview.png"))


def check_student_code(bundle: Bundle) -> None:
    (bundle.place / "mine.py").write_text(LOSS, "utf-8")
    check = "check", "mine.py", "--time-limit", "60"
    assert "svm_loss" in bundle.run(*check)
    report = bundle.run(*check, "--train", "--data", "blobs", "--steps", "20")
    assert "at step 20" in report
    # Check my code starts the student's process from the program that has no console.
    bundle.start([bundle.window_program, *check], stdout=subprocess.PIPE, check=True)


def check_readers(bundle: Bundle) -> None:
    x, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3
    savemat(bundle.place / "data.mat", {"X": x, "y": y})
    with h5py.File(bundle.place / "data.h5", "w") as file:
        file.update(X=x, y=y)
    table = pa.table({"a": x[:, 0], "b": x[:, 1], "label": y})
    pyarrow.parquet.write_table(table, bundle.place / "data.parquet")
    for name in ("data.mat", "data.h5", "data.parquet"):
        assert json.loads(bundle.run("data", name, "--json"))["class_names"] == ["0", "1", "2"]

    trees = ["дуб", "клён", "ясень"]
    rows = [f"{a},{b},{trees[label]}" for (a, b), label in zip(x, y, strict=True)]
    (bundle.place / "trees.csv").write_text("\n".join(["длина,ширина,label", *rows]), "cp1251")
    assert json.loads(bundle.run("data", "trees.csv", "--json"))["class_names"] == trees


def check_download(bundle: Bundle) -> None:
    """The bundle can refuse these weights only after the Hub's client has fetched them."""
    with HTTPServer(("127.0.0.1", 0), WrongWeights) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        stand_in = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(bundle.place / "hub"),
            "no_proxy": "127.0.0.1",
        }
        words = [bundle.program, "data", "resnet18", "--download"]
        refusal = bundle.start(words, env=bundle.env | stand_in, capture_output=True).stderr
        server.shutdown()
    assert "not the published weights" in refusal, refusal


def check_pretrained(bundle: Bundle, weights: str) -> None:
    shutil.copy(weights, bundle.folder / "data" / "model.safetensors")
    few = "--per-class", "10", "--val-size", "50", "--test-size", "0"
    trained = json.loads(bundle.run("train", "--features", "resnet18", *few, "--json"))
    assert trained["val_accuracy"] > 0.4


def check(bundle: Bundle) -> None:
    check_licences(bundle)
    check_runs(bundle)
    check_lecture(bundle)
    check_previews(bundle)
    check_student_code(bundle)
    check_readers(bundle)
    check_download(bundle)
    print("The bundle trains, saves, reopens, presents, exports, checks code and reads data.")
    if weights := os.environ.get("RESNET18_WEIGHTS"):
        check_pretrained(bundle, weights)
        print("It also trains on pretrained features.")


if __name__ == "__main__":
    with TemporaryDirectory(prefix="clé USB ", ignore_cleanup_errors=True) as scratch:
        check(Bundle(Path(scratch)))
