"""Warnings that an accuracy may mislead, such as when it does not beat the baseline."""

from collections.abc import Sequence

from linearlens.engine.data.dataset import Dataset
from linearlens.engine.data.listing import listing
from linearlens.engine.explain.wording import percent
from linearlens.engine.model.imbalance import baseline_accuracy, is_imbalanced, majority_class
from linearlens.engine.settings import Settings

MOST_NAMED = 10


def class_listing(data: Dataset, classes: Sequence[int], most: int = MOST_NAMED) -> str:
    return listing([f"“{data.class_names[klass]}”" for klass in classes], "or", most)


def baseline_meaning(data: Dataset) -> str:
    name = class_listing(data, [majority_class(data)])
    return f"always predicting {name}, the commonest training class"


def accuracy_warnings(
    subject: str,
    data: Dataset,
    settings: Settings | None,
    val_accuracy: float | None,
    never_predicted: Sequence[int],
) -> list[str]:
    """Why a model is worth less than its accuracy suggests. `subject` starts each sentence."""
    is_weighted = settings is not None and settings.class_weights is not None
    warnings = []
    if never_predicted:
        advice = ": try balanced class weights" if is_imbalanced(data) and not is_weighted else ""
        warnings.append(f"{subject} never predicts {class_listing(data, never_predicted)}{advice}.")
    baseline = baseline_accuracy(data)
    if val_accuracy is None or baseline is None or val_accuracy > baseline:
        return warnings
    if is_weighted:
        warnings.append(
            f"{subject} does not beat the baseline accuracy: with class weights, judge it by its "
            "balanced accuracy."
        )
    else:
        warnings.append(
            f"{subject} does not beat the baseline accuracy: {baseline_meaning(data)}, "
            f"gets {percent(baseline)}."
        )
    return warnings
