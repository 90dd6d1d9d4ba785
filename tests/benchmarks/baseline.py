"""Measures this version and an earlier one, which comes out of git, in turn."""

import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

COMMITS = {"0.1.1": "87c2297", "0.2.0": "bd30252"}
PROJECT = Path(__file__).parents[2]


def against_baseline(work, version, cifar, scale=1, rounds=1):
    """The medians of what `probe.py` prints: this version's, and then the baseline's."""
    with tempfile.TemporaryDirectory() as baseline:
        check_out(COMMITS[version], Path(baseline))
        trees = PROJECT, baseline
        figures = [[probe(tree, work, cifar, scale) for tree in trees] for _ in range(rounds)]
    return np.median(figures, axis=0)


def check_out(commit, folder):
    """Laid out as it installs, so that it is imported in place of this version."""
    archive = subprocess.check_output(["git", "-C", PROJECT, "archive", "--format=zip", commit])
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder / "linearlens")
    (folder / "linearlens" / "tests").rename(folder / "tests")


def probe(tree, work, cifar, scale):
    changes = {"PYTHONPATH": str(tree), "QT_SCALE_FACTOR": str(scale)}
    command = [sys.executable, "-P", Path(__file__).with_name("probe.py"), work, cifar]
    printed = subprocess.check_output(command, env=os.environ | changes)
    return [float(figure) for figure in printed.split()]
