"""The `.lens` file: a zip of one JSON manifest and plain NumPy arrays."""

from linearlens.engine.storage.reader import read
from linearlens.engine.storage.writer import Capture, capture, write

__all__ = ["Capture", "capture", "read", "write"]
