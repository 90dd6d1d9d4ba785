import json

import numpy as np
import pytest

from linearlens.gui.cli.main import main


def table(path, columns, labels):
    rows = (f"{a:.2f},{b:.2f},{label}" for a, b, label in zip(*columns, labels, strict=True))
    path.write_text("\n".join(["first,second,label", *rows]))
    return str(path)


@pytest.fixture
def rare(tmp_path):
    is_late = np.arange(1000) < 40
    columns = np.random.default_rng(0).normal([1.4 * is_late, 0 * is_late])
    return table(tmp_path / "rare.csv", columns, np.where(is_late, "late", "paid"))


@pytest.fixture
def slow(tmp_path):
    """The classes differ only in a small difference between two large columns."""
    random = np.random.default_rng(0)
    y = np.arange(120) % 2
    size = random.normal(20, 5, 120)
    columns = size, size + 1.5 * y + random.normal(0, 0.3, 120)
    return table(tmp_path / "slow.csv", columns, np.where(y, "oak", "elm"))


def report_of(capsys, *words):
    assert main([*words, "--json"]) == 0
    out, errors = capsys.readouterr()
    return json.loads(out), errors


def test_a_classifier_that_ignores_the_rare_class_is_shown_up(capsys, rare):
    report, errors = report_of(capsys, "train", "--data", rare, "--steps", "300")
    assert report["val_accuracy"] == report["baseline_accuracy"] == 0.96
    assert (report["balanced_accuracy"], report["never_predicted"]) == (0.5, ["late"])
    assert "never predicts “late”" in errors
    assert "does not beat the baseline" in errors
    assert main(["train", "--data", rare, "--steps", "300"]) == 0
    assert "baseline accuracy  96.0%" in capsys.readouterr().out


@pytest.mark.parametrize("weights", ["balanced", "24,1"])
def test_class_weights_find_the_rare_class(capsys, rare, weights):
    flags = "--steps", "300", "--class-weights", weights
    report, errors = report_of(capsys, "train", "--data", rare, *flags)
    assert report["balanced_accuracy"] > 0.65
    assert "never predicts" not in errors
    assert "judge it by its balanced accuracy" in errors


def test_a_sweep_compares_class_weights(capsys, rare):
    flags = "--steps", "300", "--class-weights", "equal", "balanced"
    report, errors = report_of(capsys, "sweep", "--data", rare, *flags)
    assert report["baseline_accuracy"] == 0.96
    assert [trial["never_predicted"] for trial in report["trials"]] == [["late"], []]
    assert "The best trial never predicts “late”" in errors
    assert main(["sweep", "--data", rare, *flags]) == 0
    assert "validation 96.0% (baseline 96.0%)" in capsys.readouterr().out


@pytest.mark.parametrize("weights", ["even", "1,2,3", "1,-2", "1,nan"])
def test_bad_class_weights_are_one_line(capsys, rare, weights):
    assert main(["train", "--data", rare, "--class-weights", weights]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "weights" in line


def test_it_trains_for_long_enough_and_says_when_it_has_not(capsys, slow):
    report, errors = report_of(capsys, "train", "--data", slow, "--loss", "softmax")
    assert (report["steps"], report["still_falling"], errors) == (2000, False, "")
    assert report["val_accuracy"] > 0.95
    report, errors = report_of(capsys, "train", "--data", slow, "--epochs", "10")
    assert (report["steps"], report["still_falling"]) == (10, True)
    assert "still falling" in errors


def test_data_with_no_validation_split_has_no_baseline(capsys):
    report, _ = report_of(capsys, "train", "--data", "worked-svm", "--steps", "0")
    assert report["baseline_accuracy"] is report["balanced_accuracy"] is None
    assert not report["still_falling"]
