"""Writes numbers as words, TeX and tables. No training result depends on this package."""
