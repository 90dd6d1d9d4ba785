"""What to measure, and how to weight the loss, when some classes are much rarer than others."""

from weakref import WeakKeyDictionary

import numpy as np

from linearlens.engine.common.arrays import Ints, frozen
from linearlens.engine.data.dataset import Dataset, SplitName

# Classes count as equally common while the largest is at most this many times the smallest.
EQUAL_RATIO = 1.1
# A cache of `class_counts`, which the window calls in every frame.
_COUNTS: WeakKeyDictionary[Dataset, dict[SplitName, Ints]] = WeakKeyDictionary()


def class_counts(data: Dataset, split: SplitName = "train") -> Ints:
    known = _COUNTS.setdefault(data, {})
    if split not in known:
        known[split] = frozen(np.bincount(data.split(split).y, minlength=len(data.class_names)))
    return known[split]


def is_imbalanced(data: Dataset) -> bool:
    counts = class_counts(data)
    return bool(counts.max() > EQUAL_RATIO * counts[counts > 0].min())


def majority_class(data: Dataset) -> int:
    """The commonest training class. A tie goes to the first."""
    return int(class_counts(data).argmax())


def minority_class(data: Dataset) -> int:
    """The rarest class that has training examples. A tie goes to the last."""
    counts = class_counts(data)
    return int(np.flatnonzero(counts == counts[counts > 0].min())[-1])


def baseline_accuracy(data: Dataset, split: SplitName = "val") -> float | None:
    """The accuracy on a split of always predicting the majority class. None if it is empty."""
    counts = class_counts(data, split)
    return float(counts[majority_class(data)] / counts.sum()) if counts.any() else None


def shown_baseline(data: Dataset) -> float:
    """The baseline on the split whose accuracy is shown: validation if there is one."""
    return baseline_accuracy(data, "val" if len(data.val) else "train") or 0.0


def balanced_accuracy(labels: Ints, predicted: Ints) -> float:
    """The mean recall of the classes that have examples."""
    totals = np.bincount(labels)
    correct = np.bincount(labels[labels == predicted], minlength=len(totals))
    return float((correct[totals > 0] / totals[totals > 0]).mean())


def never_predicted(labels: Ints, predicted: Ints) -> tuple[int, ...]:
    """The classes that have examples, but are not the prediction for any example."""
    totals = np.bincount(labels)
    predictions = np.bincount(predicted, minlength=len(totals))[: len(totals)]
    return tuple(np.flatnonzero((totals > 0) & (predictions == 0)).tolist())


def balanced_weights(counts: Ints) -> tuple[float, ...]:
    """The class weights c_k = N / (K N_k), which give every class the same total weight.

    A class with no examples is not counted in K, and has the weight 1.
    """
    equal_share = counts.sum() / np.count_nonzero(counts)
    return tuple(float(equal_share / count) if count else 1.0 for count in counts)


def has_balanced_weights(data: Dataset, weights: object) -> bool:
    return weights == balanced_weights(class_counts(data))
