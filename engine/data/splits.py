"""From what a reader found to three splits that share no example."""

import re
from collections.abc import Collection
from typing import TypeAlias

import numpy as np

from linearlens.engine.common.arrays import Array, Ints, seeded
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import limits
from linearlens.engine.data.dataset import SPLIT_TITLES, Dataset, Skipped, Split, SplitName
from linearlens.engine.data.files import natural
from linearlens.engine.data.listing import listing
from linearlens.engine.data.options import LoadOptions
from linearlens.engine.data.rows import first_copies, keep_in_place, rows_by_class
from linearlens.engine.data.selection import class_indices
from linearlens.engine.data.source import Source

Parts: TypeAlias = dict[SplitName, Split]

LARGE_SET = 5_000
LONG_ROW = 32
_SPLIT_SEED = 0
# Roboflow names each augmented version of a picture ORIGINAL.rf.HASH.jpg.
_AUGMENTED_NAME = re.compile(r"(.+)\.rf\.\w+\.\w+")
_HIDDEN_LABELS = {"-1", "?", "na", "nan", "none", "unknown", "unlabeled", "unlabelled"}


def assemble(name: str, source: Source, options: LoadOptions) -> Dataset:
    """Keeps the source's own splits, and cuts those that it lacks from its training split."""
    parts = {split: part for split, part in source.parts.items() if len(part)}
    if "train" not in parts:
        raise LensError(f"{name} has no training examples.")
    skipped = list(source.skipped)
    parts = _labelled(source.class_names, parts, options, skipped)
    names, parts = _used_classes(name, source.class_names, parts, skipped)
    if not _equal_means_copied(parts["train"].x):
        copies: Ints = np.arange(len(parts["train"]))
    elif len(parts) == 1:
        copies = _first_copies([parts["train"]])
    else:
        parts, copies = _without_leaks(parts, names, skipped)
    return Dataset(
        name,
        names,
        *sized(parts, copies, names, options),
        skipped=tuple(skipped),
        label_column=source.label_column,
        columns=source.columns,
        notes=source.notes,
        guessed=source.guessed,
    )


def hidden_labels(trained: Collection[str], held_out: Collection[str]) -> set[str]:
    """The held-out labels that only stand for "not given", as -1 and test/unknown/ do."""
    strangers = set(held_out) - set(trained)
    if len(held_out) == 1:
        return strangers
    return {name for name in strangers if name.casefold() in _HIDDEN_LABELS}


def _labelled(
    names: list[str], parts: Parts, options: LoadOptions, skipped: list[Skipped]
) -> Parts:
    """Leaves out examples whose labels are hidden, and refuses a class that is never trained."""
    found = {split: {names[k] for k in np.unique(part.y)} for split, part in parts.items()}
    kept = {names[k] for k in np.flatnonzero(_kept(names, options))}
    labelled: Parts = {}
    for split, part in parts.items():
        hidden = hidden_labels(found["train"], found[split])
        if untrained := (found[split] & kept) - found["train"] - hidden:
            theirs, ours = (
                listing(sorted(own, key=natural)) for own in (untrained, found["train"])
            )
            raise LensError(
                f"The classes do not match: the {SPLIT_TITLES[split]} split has {theirs}, but "
                f"training has only {ours}."
            )
        unlabelled = np.isin(part.y, [names.index(name) for name in hidden])
        for row in np.flatnonzero(unlabelled).tolist():
            skipped.append(Skipped(part.name_of(row, split), "no label", "example"))
        if not unlabelled.all():
            labelled[split] = keep_in_place(part, np.flatnonzero(~unlabelled))
    return labelled


def _used_classes(
    name: str, names: list[str], parts: Parts, skipped: list[Skipped]
) -> tuple[list[str], Parts]:
    """Drop the classes that have no examples, and renumber the rest."""
    used = sum(np.bincount(part.y, minlength=len(names)) for part in parts.values()) > np.zeros(1)
    kept = [names[index] for index in np.flatnonzero(used)]
    limits.check(len(kept), limits.MAX_CLASSES, "classes")
    if len(kept) < 2:
        raise LensError(f"{name} has only one class, {kept[0]!r}; a classifier needs two or more.")
    if len(set(kept)) < len(kept):
        raise LensError(f"{name} gives two classes the same name.")
    skipped += [
        Skipped(names[k], "a class with no examples", "class")
        for k in np.flatnonzero(~used)
        if names[k].casefold() not in _HIDDEN_LABELS
    ]
    renumbered = np.cumsum(used, dtype=np.int64) - 1
    return kept, {split: part.labelled(renumbered[part.y]) for split, part in parts.items()}


def _equal_means_copied(x: Array) -> bool:
    """Whether equal examples must be duplicates. Short rows of few values can match by chance."""
    if x.ndim > 2 or x.shape[1] >= LONG_ROW:
        return True
    chance_pairs = len(x) ** 2 / 2
    for column in x.T:
        chance_pairs *= np.square(np.unique(column, return_counts=True)[1] / len(x)).sum()
    return bool(chance_pairs < 0.001)


def _first_copies(parts: list[Split]) -> Ints:
    """The index of each example's first copy, counting Roboflow's augmented versions as copies."""
    first = first_copies(*(part.x for part in parts))

    def root(row: int) -> int:
        """The first example of this one's group, as in union-find."""
        while first[row] != row:
            row = int(first[row])
        return row

    originals: dict[tuple[int, str], int] = {}
    start = 0
    for part in parts:
        for row, name in enumerate(() if part.names is None else part.names):
            if match := _AUGMENTED_NAME.fullmatch(name.rpartition("/")[2]):
                # Pictures of different classes often share a name, such as 1.jpg.
                other = originals.setdefault((int(part.y[row]), match[1]), start + row)
                earlier, later = sorted((root(other), root(start + row)))
                first[later] = earlier
        start += len(part)
    return np.array([root(row) for row in range(len(first))]) if originals else first


def _without_leaks(parts: Parts, names: list[str], skipped: list[Skipped]) -> tuple[Parts, Ints]:
    """Remove duplicates across splits, keeping each in test if it is there, else in validation.

    Also returns the `first_copies` of the remaining training examples.
    """
    order: list[SplitName] = [split for split in ("test", "val", "train") if split in parts]
    first = _first_copies([parts[split] for split in order])
    noun = "image" if parts["train"].x.ndim > 2 else "row"
    start = 0
    clean = {}
    for split in order:
        part = parts[split]
        own = first[start : start + len(part)]
        repeated = own < start
        if split == "train":
            _refuse_copied_classes(names, np.setdiff1d(part.y, part.y[~repeated]), noun)
        reason = f"the same {noun} is in the {'test split' if split == 'val' else 'held-out data'}"
        skipped += [
            Skipped(f"{part.name_of(row, split)} ({names[part.y[row]]})", reason, "example")
            for row in np.flatnonzero(repeated).tolist()
        ]
        start += len(part)
        if not repeated.all():
            clean[split] = keep_in_place(part, np.flatnonzero(~repeated))
    _, firsts, group = np.unique(own[~repeated], return_index=True, return_inverse=True)
    return clean, firsts[group]


def _refuse_copied_classes(names: list[str], labels: Ints, noun: str) -> None:
    if len(labels):
        raise LensError(
            f"Every training {noun} of {listing(names[k] for k in labels)} is also in "
            "the held-out data, which would then measure nothing. Open the training data alone."
        )


def empty_like(split: Split) -> Split:
    return split.take(np.arange(0))


def _kept(names: list[str], options: LoadOptions) -> Array:
    """A mask of the classes that the user has chosen."""
    chosen = range(len(names)) if options.classes is None else class_indices(names, options.classes)
    return np.isin(np.arange(len(names)), chosen)


def sized(
    parts: Parts, copies: Ints, names: list[str], options: LoadOptions
) -> tuple[Split, Split, Split]:
    """The training, validation and test splits, at the sizes asked for and in the source's order.

    `copies` gives the index of each training example's first duplicate. A split that the source
    already has can only be made smaller. `parts["train"].x` is rearranged in place, so that a large
    set is never held twice.
    """
    train = parts["train"]
    kept = _kept(names, options)
    # Duplicates stay in one split, so the first has the weight of its group and the rest have 0.
    weights = np.bincount(copies, minlength=len(train))
    sizes: dict[SplitName, float | None] = {"val": options.val_size, "test": options.test_size}
    if sizes["val"] is None and "val" not in parts:
        sizes["val"] = 0.1 if len(train) >= LARGE_SET else 0.2
        if train.x.ndim > 2 and options.test_size is None:
            # Count each group as one image, as saved runs of the built-in sets rely on that split.
            weights = np.minimum(weights, 1)
    pool = np.bincount(train.y, weights, len(names)).astype(np.int64)
    if sum(size for size in sizes.values() if isinstance(size, float)) >= 1:
        raise LensError("The validation and test shares leave nothing to train on.")

    held: Parts = {}
    quotas: dict[SplitName, Ints] = {}
    spare = np.maximum(pool - 1, 0)
    for split, size in sizes.items():
        if split in parts:
            held[split] = _thinned(parts[split], split, size, pool, kept)
        else:
            quotas[split] = _quota(split, size or 0, pool, spare, kept)
            spare = spare - quotas[split]
    drawn = _draw(train.y, copies, weights, quotas)
    held |= {split: train.take(np.flatnonzero(rows)) for split, rows in drawn.items()}
    rest = ~np.logical_or.reduce([np.zeros(len(train), bool), *drawn.values()])
    return keep_in_place(train, np.flatnonzero(rest)), held["val"], held["test"]


def _quota(split: SplitName, size: float, pool: Ints, spare: Ints, kept: Array) -> Ints:
    """How many examples of each class to hold out, at most `spare` of each.

    A float `size` is a share of each class's count in `pool`. An int is a total, divided among the
    `kept` classes in proportion to `pool` by the largest remainder method.
    """
    if isinstance(size, float) and size > 0:
        shares: Ints = np.rint(size * pool).astype(np.int64)
        return shares.clip(1, spare)
    spare = spare * kept
    if size > spare.sum():
        raise LensError(
            f"The {SPLIT_TITLES[split]} split can have at most {spare.sum():,} examples, "
            f"not {size:,}."
        )
    exact = size * pool * kept / max(1, pool[kept].sum())
    quota: Ints = np.minimum(exact.astype(np.int64), spare)
    while short := int(size - quota.sum()):
        open_classes = np.flatnonzero(quota < spare)
        quota[open_classes[np.argsort((quota - exact)[open_classes], kind="stable")[:short]]] += 1
    return quota


def _thinned(part: Split, split: SplitName, size: float | None, pool: Ints, kept: Array) -> Split:
    """The first examples of each class in one of the source's own splits."""
    if size is None:
        return part
    own = np.bincount(part.y, minlength=len(pool))
    count = round(size * int(pool[kept].sum())) if isinstance(size, float) else size
    if count > own[kept].sum():
        raise LensError(
            f"The source has a {SPLIT_TITLES[split]} split of its own, with {own[kept].sum():,} "
            f"examples. It can be made smaller, but not {count:,}."
        )
    quota = _quota(split, count, own, own, kept)
    firsts = [rows[:most] for rows, most in zip(rows_by_class(part.y), quota, strict=False)]
    return part.take(np.sort(np.concatenate(firsts)))


def _draw(
    y: Ints, copies: Ints, weights: Ints, quotas: dict[SplitName, Ints]
) -> dict[SplitName, Array]:
    """Choose each split's rows at random, with a fixed seed, leaving every class in training."""
    random = seeded(_SPLIT_SEED)
    firsts = np.flatnonzero(weights)
    drawn = {split: np.zeros(len(y), bool) for split in quotas}
    for label, rows in enumerate(rows_by_class(y[firsts])):
        if len(rows) < 2:
            continue
        order = random.permutation(firsts[rows])
        for split, quota in quotas.items():
            # The splits draw from opposite ends, so that one's size does not change what the other
            # holds.
            order = order[::-1] if split == "test" else order
            taken = _within_quota(weights[order], quota[label])
            drawn[split][order[taken]] = True
            order = order[~taken]
    # If all of a class was held out, as duplicates of another class's examples, put it back.
    held = np.logical_or.reduce([np.zeros(len(y), bool), *drawn.values()])
    trained = np.bincount(y, weights=~held[copies]) > 0
    for rows in drawn.values():
        rows[copies[~trained[y]]] = False
    return {split: rows[copies] for split, rows in drawn.items()}


def _within_quota(weights: Ints, quota: int) -> Array:
    """A mask of the groups that fill the quota greedily: each in turn is taken if it still fits."""
    taken: Array = np.cumsum(weights) <= quota
    remaining = quota - weights[taken].sum()
    for index in np.flatnonzero(~taken & (weights <= remaining)):
        if weights[index] <= remaining:
            taken[index] = True
            remaining = remaining - weights[index]
    return taken
