"""The `.lens` file: a zip of one JSON manifest and plain NumPy arrays."""

from linearlens.engine.storage.reader import read
from linearlens.engine.storage.snapshot import Snapshot, snapshot_of
from linearlens.engine.storage.writer import write

__all__ = ["Snapshot", "read", "snapshot_of", "write"]
