"""Named arrays from any container, matched by their names to splits, examples and labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from linearlens.engine.common.arrays import Array
from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Progress, in_stages, silent
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SPLIT_NAMES, Skipped, SplitName
from linearlens.engine.data.files import clean_name
from linearlens.engine.data.readers.labelled import from_arrays
from linearlens.engine.data.readers.names import split_named, words
from linearlens.engine.data.source import ReadContext, Source

_ROLES = {
    **dict.fromkeys(("x", "images", "image", "imgs", "data", "features", "inputs", "arr0"), "x"),
    **dict.fromkeys(("y", "labels", "label", "targets", "target", "arr1"), "y"),
    **dict.fromkeys(("classnames", "classes", "labelnames", "targetnames", "listclasses"), "names"),
    # MATLAB's benchmark sets use these names.
    **{"fea": "x", "gnd": "y"},
}


@dataclass(frozen=True, eq=False)
class Stored:
    """An array that has not been read yet. `within` names its folders, file and HDF5 groups."""

    within: tuple[str, ...]
    key: str
    path: str
    size: int
    read: Callable[[Progress], Array]
    from_matlab: bool = False


def read(stored: list[Stored], context: ReadContext, progress: Progress) -> Source:
    found = _by_role(stored)
    splits = [split for split in SPLIT_NAMES if (split, "x") in found]
    if not splits:
        return _one_per_class(stored, context, progress)
    total = sum(array.size for array in found.values())
    limits.check_bytes(total)

    unused = [array for array in stored if array not in found.values()]
    reasons = dict.fromkeys(unused, "an array not named as examples or labels")
    arrays: dict[SplitName, tuple[Array, Array]] = {}
    for split, stage in in_stages(splits, progress, lambda each: found[each, "x"].size):
        x = found[split, "x"]
        if (split, "y") not in found:
            if arrays:  # A competition's test examples come without labels.
                reasons[x] = "an array of examples with no labels"
                continue
            raise LensError(
                f"There is no array of labels for {x.key}. "
                "Save the examples and the labels in one npz, as X and y."
            )
        arrays[split] = x.read(stage), found[split, "y"].read(silent)
    named = [found[split, "names"] for split in SPLIT_NAMES if (split, "names") in found]
    names: Array = named[0].read(silent) if named else np.empty(0)
    limits.check(names.size, limits.MAX_CLASSES, "classes")
    if names.dtype.kind == "S":
        names = np.char.decode(names, errors="replace")
    class_names = [clean_name(name).strip() for name in names.ravel().astype(str).tolist()]
    source = from_arrays(arrays, context, class_names, stored[0].from_matlab)
    skipped = (Skipped(array.path, reason) for array, reason in reasons.items())
    return replace(source, skipped=(*skipped, *source.skipped))


def _place(array: Stored, stored: list[Stored]) -> SplitName | None:
    """The split that an array's folder or file is named after, unless all are in one place."""
    if all(other.within == array.within for other in stored):
        return None
    return next(filter(None, map(split_named, reversed(array.within))), None)


def _by_role(stored: list[Stored]) -> dict[tuple[SplitName, str], Stored]:
    """Each split's examples and labels, and the class names."""
    named = {a: [w for w in words(a.key) if not split_named(w) and w != "set"] for a in stored}
    # Ignore a word that is in every name, such as the mnist of mnist_images and mnist_labels.
    shared = set.intersection(*map(set, named.values())) if named else set()
    found: dict[tuple[SplitName, str], Stored] = {}
    for array, name in named.items():
        own = [word for word in name if word not in shared]
        if role := _ROLES.get("".join(name)) or _ROLES.get("".join(own)):
            split = split_named(array.key) or _place(array, stored) or "train"
            if (other := found.setdefault((split, role), array)) is not array:
                raise LensError(f"Both {other.path} and {array.path} could be meant. Keep one.")
    return found


def _one_per_class(stored: list[Stored], context: ReadContext, progress: Progress) -> Source:
    """One array for each class, named after it, as in the Quick, Draw! dataset."""
    keys = ", ".join(array.key for array in stored[:12]) or "none"
    unknown = LensError(
        "Expected arrays named X and y, x_train and y_train, or one for each class, "
        f"but found {keys}."
    )
    # Drop any prefix that all the names share, which is the dataset's name.
    name_parts = {array: array.key.split("_") for array in stored}
    common = takewhile(lambda each: len(set(each)) == 1, zip(*name_parts.values(), strict=False))
    shared = len(list(common))
    names = {array: "_".join(own[shared:]) or array.key for array, own in name_parts.items()}
    classes = set(names.values())
    if not 1 < len(classes) <= limits.MAX_CLASSES or all(map(split_named, classes)):
        raise unknown
    limits.check_bytes(sum(array.size for array in stored))
    groups: dict[SplitName, dict[str, Array]] = {}
    for array, stage in in_stages(stored, progress):
        own = groups.setdefault(_place(array, stored) or "train", {})
        x = array.read(stage)
        if names[array] in own or x.ndim < 2 or x[:1].size < 2:
            raise unknown
        own[names[array]] = x
    if len({(x.shape[1:], x.dtype.kind) for own in groups.values() for x in own.values()}) > 1:
        raise unknown
    arrays = {
        split: (np.concatenate([*own.values()]), np.repeat([*own], [len(x) for x in own.values()]))
        for split, own in groups.items()
    }
    source = from_arrays(arrays, context, from_matlab=stored[0].from_matlab)
    return replace(source, notes=("Each array's name gives its class.",))
