"""Datasets: the built-in ones, and readers for files."""

from linearlens.engine.common.errors import NoNetwork
from linearlens.engine.data.cache import cache_folder
from linearlens.engine.data.catalog import BUILTINS, Builtin
from linearlens.engine.data.corrections import corrections_csv, exclude, relabel, restore
from linearlens.engine.data.dataset import ColumnUse, Correction, Dataset, Skipped, Split
from linearlens.engine.data.downloads import download, is_available
from linearlens.engine.data.encoding import encode_row
from linearlens.engine.data.fingerprints import fingerprint
from linearlens.engine.data.loading import NotDownloaded, load_dataset, remember_copy, table_columns
from linearlens.engine.data.networks import WeightsMissing
from linearlens.engine.data.options import LoadOptions
from linearlens.engine.data.pictures import read_picture
from linearlens.engine.data.readers.tables.label import AmbiguousLabel
from linearlens.engine.data.readers.tables.opening import SeveralFiles
from linearlens.engine.data.readers.tables.workbook import AmbiguousSheet
from linearlens.engine.data.summaries import summary

__all__ = [
    "BUILTINS",
    "AmbiguousLabel",
    "AmbiguousSheet",
    "Builtin",
    "ColumnUse",
    "Correction",
    "Dataset",
    "LoadOptions",
    "NoNetwork",
    "NotDownloaded",
    "SeveralFiles",
    "Skipped",
    "Split",
    "WeightsMissing",
    "cache_folder",
    "corrections_csv",
    "download",
    "encode_row",
    "exclude",
    "fingerprint",
    "is_available",
    "load_dataset",
    "read_picture",
    "relabel",
    "remember_copy",
    "restore",
    "summary",
    "table_columns",
]
