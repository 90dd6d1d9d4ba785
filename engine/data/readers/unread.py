"""Formats that are known but not read, so that the message can name them."""

from linearlens.engine.common.errors import LensError
from linearlens.engine.data.files import File
from linearlens.engine.data.pictures import PICTURE_SUFFIXES

_AS_TABLE = "Save it as CSV and open that."
_AS_ARRAYS = "Save its arrays with np.savez, as X and y."
_UNPACK = "Unpack it and open the folder."
_AS_PICTURES = "Save its pictures as PNG, in one folder per class."
# The kind of file, its suffixes, and what the user can do.
_KNOWN = (
    ("JSON", ".json .jsonl .ndjson", _AS_TABLE),
    ("XML", ".xml", _AS_TABLE),
    ("a Numbers spreadsheet", ".numbers", _AS_TABLE),
    ("an SPSS file", ".sav .zsav .por", _AS_TABLE),
    ("a Stata file", ".dta", _AS_TABLE),
    ("a SAS file", ".sas7bdat .xpt", _AS_TABLE),
    ("R data", ".rds .rda .rdata", _AS_TABLE),
    ("an Arrow or Feather file", ".arrow .feather", "Save it as Parquet and open that."),
    ("an ORC or Avro file", ".orc .avro", "Save it as Parquet and open that."),
    ("a database", ".sqlite .sqlite3 .db .duckdb .mdb .accdb", _AS_TABLE),
    ("a document", ".pdf .doc .docx .odt .rtf .ppt .pptx", _AS_TABLE),
    ("a notebook", ".ipynb", _AS_ARRAYS),
    ("a pickle, which could run code", ".pkl .pickle .p .joblib", _AS_ARRAYS),
    ("a PyTorch file, which could run code", ".pt .pth .ckpt", _AS_ARRAYS),
    ("a safetensors file", ".safetensors", _AS_ARRAYS),
    ("a TFRecord file", ".tfrecord .tfrecords .tfrec", _AS_ARRAYS),
    ("a NetCDF file", ".nc", _AS_ARRAYS),
    ("a 7-Zip archive", ".7z", _UNPACK),
    ("a RAR archive", ".rar", _UNPACK),
    ("compressed with Zstandard, bzip2 or xz", ".zst .bz2 .xz", "Unpack it and open that."),
    ("a DICOM image", ".dcm .dicom", _AS_PICTURES),
    ("a NIfTI image", ".nii", _AS_PICTURES),
    ("a video", ".mp4 .mov .avi .mkv .webm", _AS_PICTURES),
    ("a sound", ".wav .mp3 .flac .ogg", _AS_ARRAYS),
    ("a saved run", ".lens", "Open it as a run."),
)
_BY_SUFFIX = {suffix: (kind, advice) for kind, all_, advice in _KNOWN for suffix in all_.split()}


def refuse_non_data(file: File) -> None:
    """Says why one file cannot be a dataset, where that is plain from its name or its start."""
    head = file.head(512)
    if not head:
        raise LensError(f"{file.name} is empty.")
    if not file.ends_with(".tar.bz2", ".tar.xz"):
        refuse_known(file)
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        raise LensError(f"{file.name} is a web page, not data: perhaps a download's error page.")
    if file.ends_with(*PICTURE_SUFFIXES):
        raise LensError(f"{file.name} is one picture. Open a folder with a subfolder per class.")
    if file.ends_with(".npy"):
        raise LensError(f"{file.name} is one array. Open an npz or a folder with X and y.")


def refuse_known(file: File) -> None:
    suffix = "." + file.name.casefold().removesuffix(".gz").rpartition(".")[2]
    if "." in file.name and suffix in _BY_SUFFIX:
        kind, advice = _BY_SUFFIX[suffix]
        raise LensError(f"{file.name} is {kind}, and is not read as data. {advice}")
