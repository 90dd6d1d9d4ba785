"""Datasets: the built-in ones, and readers for files."""
