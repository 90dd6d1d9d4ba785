"""Datasets: the built-in ones, and readers for files."""

from linearlens.engine.data.dataset import Dataset, LoadOptions, Skipped, Split
from linearlens.engine.data.loading import load_dataset

__all__ = ["Dataset", "LoadOptions", "Skipped", "Split", "load_dataset"]
