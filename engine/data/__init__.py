"""Datasets: the built-in ones, and readers for files."""

from linearlens.engine.data.cache import cache_folder, is_available
from linearlens.engine.data.catalog import BUILTINS, Builtin
from linearlens.engine.data.dataset import Dataset, LoadOptions, Skipped, Split
from linearlens.engine.data.downloads import NoNetwork, download
from linearlens.engine.data.fingerprints import fingerprint
from linearlens.engine.data.loading import NotDownloaded, load_dataset, remember_copy, table_columns
from linearlens.engine.data.pictures import read_picture
from linearlens.engine.data.readers.detect import SeveralFiles
from linearlens.engine.data.readers.table_label import AmbiguousLabel

__all__ = [
    "BUILTINS",
    "AmbiguousLabel",
    "Builtin",
    "Dataset",
    "LoadOptions",
    "NoNetwork",
    "NotDownloaded",
    "SeveralFiles",
    "Skipped",
    "Split",
    "cache_folder",
    "download",
    "fingerprint",
    "is_available",
    "load_dataset",
    "read_picture",
    "remember_copy",
    "table_columns",
]
