"""Bundled data, lessons, fonts and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
