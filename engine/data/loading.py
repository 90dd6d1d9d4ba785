"""The one way in: a built-in name or a path becomes a Dataset."""

import os
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from linearlens.engine.data import planar, worked
from linearlens.engine.data.dataset import Dataset, Split
from linearlens.engine.data.splits import carve, first_copies
from linearlens.engine.errors import LensError
from linearlens.engine.progress import Progress, silent

_MADE = {
    "worked-svm": worked.worked_svm,
    "worked-pixels": worked.worked_pixels,
    "worked-step": worked.worked_step,
    "blobs": planar.blobs,
    "xor": planar.xor,
    "rings": planar.rings,
    "two-modes": planar.two_modes,
    "ravine": planar.ravine,
}
_FASHION = [
    "T-shirt",
    "trousers",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
]


def load_dataset(
    source: str | os.PathLike[str],
    *,
    label: str | None = None,
    image_size: int | None = None,
    classes: tuple[str, ...] | None = None,
    per_class: int | None = None,
    progress: Progress = silent,
) -> Dataset:
    if isinstance(source, str) and source in _MADE:
        return replace(_MADE[source](), name=source, builtin=source)
    if source == "fashion":
        with (
            files("linearlens.resources").joinpath("data/fashion.npz").open("rb") as file,
            np.load(file) as arrays,
        ):
            train, test = (
                Split(arrays[f"x_{s}"], arrays[f"y_{s}"].astype(np.int64))
                for s in ("train", "test")
            )
        return Dataset(
            "Fashion-MNIST", _FASHION, *carve(train, first_copies(train.x)), test, builtin="fashion"
        )
    folder = Path(source)
    if not (folder / "data_batch_1.bin").exists():
        raise LensError(f"{source} is neither a built-in dataset nor a CIFAR-10 folder.")

    def read(pattern: str) -> Split:
        records = np.concatenate(
            [np.fromfile(p, np.uint8) for p in sorted(folder.glob(pattern))]
        ).reshape(-1, 3073)
        return Split(
            records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1).copy(),
            records[:, 0].astype(np.int64),
        )

    train = read("data_batch_?.bin")
    names = (folder / "batches.meta.txt").read_text().split()
    return Dataset("CIFAR-10", names, *carve(train, first_copies(train.x)), read("test_batch.bin"))
