"""Linear classifiers in NumPy, with a timeline that can be rewound."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

# Keep Apple's BLAS to one thread. It reads this variable when NumPy is imported, and
# kernels/blas.py cannot limit it afterwards.
os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import Dataset, load_dataset
from linearlens.engine.landscape import loss_surface
from linearlens.engine.model.losses import hinge_loss, softmax_loss, zero_one_loss
from linearlens.engine.run import Run
from linearlens.engine.settings import FULL_BATCH, Settings

if TYPE_CHECKING:
    from linearlens.engine.coursework.checker import check_loss
    from linearlens.engine.student_runs import train_with

_IMPORTED_LATE = {"check_loss": "coursework.checker", "train_with": "student_runs"}

__all__ = [
    "FULL_BATCH",
    "Dataset",
    "LensError",
    "Run",
    "Settings",
    "check_loss",
    "hinge_loss",
    "load_dataset",
    "loss_surface",
    "softmax_loss",
    "train_with",
    "zero_one_loss",
]


def __getattr__(name: str) -> object:
    """Import the functions for students on first use, so that launch does not wait for them."""
    if name in _IMPORTED_LATE:
        return getattr(import_module(f"{__name__}.{_IMPORTED_LATE[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
