"""Draws the gallery's thumbnails with `linearlens render`. Run it after changing a lesson."""

import tempfile
from pathlib import Path

from PIL import Image

from linearlens.gui.cli.main import main

SIZE = 800, 400
# The panel's title row is cut off, and its border.
CROP = 4, 36, 796, 392
# For each lesson: its scene, its reveal and the panel.
SHOTS = {
    "pixels": (1, 0, "pixels"),
    "neighbours": (1, 1, "neighbours"),
    "clusters": (2, 3, "clusters"),
    "scores": (3, 0, "matrices"),
    "templates": (5, 0, "templates"),
    "svm-loss": (2, 6, "scores"),
    "margin": (4, 2, "landscape"),
    "limits": (1, 4, "plane"),
    "softmax": (1, 4, "softmax"),
    "descent": (6, 2, "descent"),
    "sgd": (6, 1, "landscape"),
    "gradient": (5, 4, "step"),
    "momentum": (4, 0, "landscape"),
    "regularization": (3, 1, "templates"),
    "overfitting": (2, 2, "polynomial"),
    "features": (4, 1, "features"),
}


def make(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for lesson, (scene, reveal, panel) in SHOTS.items():
            shot = Path(scratch, f"{lesson}.png")
            words = f"render --lesson {lesson} --scene {scene} --reveal {reveal} --panel {panel}"
            if main([*words.split(), "--size", "{}x{}".format(*SIZE), "--out", str(shot)]):
                raise SystemExit(1)
            picture = Image.open(shot).crop(CROP).resize((560, 252), Image.Resampling.LANCZOS)
            picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
                folder / shot.name, optimize=True
            )


if __name__ == "__main__":
    make(Path(__file__).resolve().parent / "thumbnails")
