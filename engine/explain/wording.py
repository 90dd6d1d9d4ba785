"""Numbers and settings in words, the same way on screen, in captions and in exports."""

import math
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from linearlens.engine.common.arrays import Floats
from linearlens.engine.data.dataset import SPLIT_TITLES, SplitName
from linearlens.engine.settings import FULL_BATCH, Settings, choices_of
from linearlens.engine.timeline.moment import BranchView
from linearlens.engine.training.state import Change

MINUS = "−"
LARGEST_FIXED = 1e5
# Halves round away from zero, as at school. A float such as 2.675 is a hair under its half, so
# every value is first moved outward by this share of its last digit.
NUDGE = 1e-6
NUMBER = re.compile(r"(?<![\w.])[−+-]?\d+(?:[.,]\d+)*(?P<exponent>e[−+-]?\d+)?%?")
SHORT_NAMES = {
    "learning_rate": "learning rate",
    "batch_size": "batch",
    "margin": "ε",
    "momentum": "μ",
    "decay_steps": "T",
    "l2": "L2",
    "l1": "L1",
}
# Each branch's stories, by its last change, which all its earlier ones lead to.
_STORIES: WeakKeyDictionary[Change, dict[str, str]] = WeakKeyDictionary()


def rounded(values: ArrayLike, decimals: int) -> Floats:
    """As `fixed` writes them. Values that it writes with an exponent stay as they are."""
    exact = np.asarray(values, float)
    steps = np.floor(np.abs(exact) * 10.0**decimals + (0.5 + NUDGE))
    return np.where(np.abs(exact) < LARGEST_FIXED, np.sign(exact) * steps / 10.0**decimals, exact)


def fixed(value: float, decimals: int = 2) -> str:
    """Fixed decimals and a true minus, with no "−0.00". Huge values take an exponent."""
    if abs(value) >= LARGEST_FIXED:
        return significant(value, 2)
    outward = float(value) + math.copysign(NUDGE / 10**decimals, value)
    return f"{outward:z.{decimals}f}".replace("-", MINUS)


def written(value: float, decimals: int, brief: bool = False) -> str:
    """As `fixed`, with more of a huge value's digits. With `brief`, with no zeros at its end."""
    if abs(value) >= LARGEST_FIXED:
        return significant(value, 4)
    text = fixed(value, decimals)
    return text.rstrip("0").removesuffix(".") if brief and decimals else text


def significant(value: float, digits: int = 3) -> str:
    """As short as that many significant digits allow: 0.001, 250, 3e−5."""
    outward = float(value) * (1 + NUDGE / 10**digits)
    mantissa, _, exponent = f"{float(f'{outward:.{digits}g}'):z.{max(digits, 5)}g}".partition("e")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", MINUS)


def decimals_for(largest: float, digits: int = 3) -> int:
    """The decimals that show `digits` significant digits of the largest value in a group."""
    return max(0, digits - 1 - math.floor(math.log10(largest))) if largest > 0 else digits - 1


def percent(fraction: float, decimals: int = 1) -> str:
    return f"{fixed(100 * fraction, decimals)}%"


def read_number(text: str) -> float:
    """The value of a number that was written with a true minus."""
    return float(text.replace(MINUS, "-"))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else cut_short(text, longest - 1)


def cut_short(text: str, kept: int) -> str:
    """Some first characters and an ellipsis. A number is kept whole or not at all."""
    split = (number.start() for number in NUMBER.finditer(text) if number.end() > kept)
    return f"{text[: min(kept, next(split, kept))]}…"


def rougher(text: str) -> list[str]:
    """A number that has an exponent, in ever fewer digits. For any other text, nothing."""
    number = NUMBER.fullmatch(text)
    if not (number and number["exponent"]) or "," in text or "%" in text or text.count(".") > 1:
        return []
    return [significant(read_number(text), digits) for digits in (3, 2, 1)]


def example_title(split: SplitName, row: int, noun: str = "example") -> str:
    return f"{SPLIT_TITLES[split].capitalize()} {noun} {row:,}"


def setting_text(name: str, value: Any) -> str:
    """One setting as a short phrase: "softmax", "learning rate 0.01", "full batch"."""
    title = SHORT_NAMES.get(name) or (Settings.model_fields[name].title or name).lower()
    if choices := choices_of(name):
        return f"{choices[value].lower()} schedule" if name == "schedule" else choices[value]
    if name == "batch_size" and value == FULL_BATCH:
        return "full batch"
    if name == "trainable":
        count = len(value) if value else "all"
        return "1 weight trains" if count == 1 else f"{count} weights train"
    if name == "class_weights":
        return "weighted classes" if value else "equal classes"
    if isinstance(value, bool):
        return f"{title}: {'on' if value else 'off'}"
    return f"{title} {value:,}" if isinstance(value, int) else f"{title} {significant(value)}"


def change_text(before: Change, change: Change) -> str:
    """What a mark on the timeline stands for."""
    old, new = _in_force(before), _in_force(change)
    parts = [setting_text(name, value) for name, value in new.items() if value != old[name]]
    return ", ".join([*parts, "weights edited"] if change.edited else parts) or "no change"


def branch_labels(branches: Sequence[BranchView]) -> list[str]:
    """Each branch's name or, without one, the settings in which it differs from the rest."""
    stories = [_stories(branch) for branch in branches]
    differing = _differing(stories)
    if any(branch.race for branch in branches):
        differing = _telling_apart(stories, differing)
    labels = [
        branch.name or ", ".join(story[name] for name in differing if story.get(name))
        for branch, story in zip(branches, stories, strict=True)
    ]
    return [
        label if label and labels.count(label) == 1 else f"run {branch.number} {label}".strip()
        for branch, label in zip(branches, labels, strict=True)
    ]


def differences(branches: Sequence[BranchView]) -> dict[str, list[str]]:
    """For each setting in which they differ, each branch's values; empty where it has no effect."""
    stories = [_stories(branch) for branch in branches]
    return {name: [story.get(name, "") for story in stories] for name in _differing(stories)}


def _differing(stories: list[dict[str, str]]) -> list[str]:
    names = [*Settings.model_fields, "edits"]
    return [name for name in names if len({s[name] for s in stories if name in s}) > 1]


def _telling_apart(stories: list[dict[str, str]], names: list[str]) -> list[str]:
    """Without the settings that only follow from others, as a suited rate does in a race."""

    def kinds(some: list[str]) -> int:
        return len({tuple(story.get(name) for name in some) for story in stories})

    needed = names
    for name in ("learning_rate", *reversed(names)):
        rest = [each for each in needed if each != name]
        if kinds(rest) == kinds(names):
            needed = rest
    return needed


def _in_force(change: Change) -> dict[str, Any]:
    return dict(change.settings) | {"learning_rate": change.rate}


def _stories(branch: BranchView) -> dict[str, str]:
    last = branch.changes[-1]
    if last not in _STORIES:
        _STORIES[last] = _write_stories(branch)
    return _STORIES[last]


def _write_stories(branch: BranchView) -> dict[str, str]:
    """For each setting that had an effect, the values that it went through on a branch."""
    # A drag leaves hundreds of changes, and a label has room for only the two ends.
    changes = (
        branch.changes if len(branch.changes) <= 8 else (branch.changes[0], branch.changes[-1])
    )
    forces = [_in_force(change) for change in changes]
    stories = {}
    for name in Settings.model_fields:
        if not any(change.settings.applies(name) for change in changes):
            continue
        texts = [text for text, _ in groupby(setting_text(name, force[name]) for force in forces)]
        # "batch 10 → 20", not "batch 10 → batch 20".
        texts[1:] = [text.removeprefix(f"{SHORT_NAMES.get(name)} ") for text in texts[1:]]
        stories[name] = " → ".join(texts if len(texts) < 3 else [texts[0], "…", texts[-1]])
    edited = any(change.edited for change in branch.changes)
    return stories | {"edits": "edited weights" if edited else ""}
