"""Finds the files that a teacher has added to the portable bundle's folder."""

import os
from pathlib import Path


def added(subfolder: str) -> list[Path]:
    """The files and folders in one subfolder of LINEARLENS_FOLDER, which the bundle sets."""
    folder = os.environ.get("LINEARLENS_FOLDER")
    # Skip dotfiles: on a USB stick, macOS writes a hidden "._" file beside each file.
    return sorted(Path(folder, subfolder).glob("[!.]*")) if folder else []
