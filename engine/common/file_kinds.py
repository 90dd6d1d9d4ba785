"""Identifies a file's kind, so that a write replaces only a file of the same kind.

A kind is named by its usual suffix, without the dot.
"""

import re
import zipfile
import zlib
from pathlib import Path

HEAD_BYTES = 4096
SIGNATURES = {
    "png": rb"\x89PNG",
    "jpg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "pdf": rb"%PDF-",
    "npy": rb"\x93NUMPY",
    # A header row of four or more plain names, as our own tables have.
    "csv": rb"\w+(,\w+){3,}\r?\n",
}
NAMES = {
    "lens": "a Linear Lens run",
    "lesson": "a Linear Lens lesson",
    "csv": "a CSV table",
    "npz": "a file of NumPy arrays",
    "py": "a Python script",
}


def kind_of_file(path: Path) -> str:
    """The kind that a file's content shows, or else the one that its name claims."""
    return kind_by_content(path) or kind_by_name(path)


def is_run(path: Path) -> bool:
    """Whether a file is a saved run, by its name or by its content."""
    return "lens" in (kind_by_name(path), kind_by_content(path))


def kind_by_name(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def kind_by_content(path: Path) -> str | None:
    """The kind of a file, judged by its first bytes.

    Returns None for most text, and for a file that is damaged or cannot be read.
    """
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
        if head.startswith(b"PK"):
            return _kind_of_zip(path)
    except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
        return None
    return next((kind for kind, start in SIGNATURES.items() if re.match(start, head)), None)


def name_of(kind: str) -> str:
    """The phrase for a kind in messages, such as "a CSV table"."""
    return NAMES.get(kind, f"a .{kind} file")


def _kind_of_zip(path: Path) -> str | None:
    with zipfile.ZipFile(path) as archive:
        members = archive.namelist()
        if "lesson.json" in members:
            return "lesson"
        if "manifest.json" in members:
            with archive.open("manifest.json") as manifest:
                return "lens" if b'"linearlens"' in manifest.read(HEAD_BYTES) else None
    return "npz" if all(name.endswith(".npy") for name in members) else None
