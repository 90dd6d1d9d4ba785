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
# Halves round away from zero, as at school. The float 2.675 is slightly less than 2.675, so every
# value is first moved away from zero by this fraction of its last digit.
ROUNDING_SLACK = 1e-6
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
# A cache of `_setting_histories`. The key is a branch's last change, which determines all the
# earlier ones.
_HISTORIES: WeakKeyDictionary[Change, dict[str, str]] = WeakKeyDictionary()


def rounded(values: ArrayLike, decimals: int) -> Floats:
    """The values, rounded as `fixed` does. Those of `LARGEST_FIXED` or more are left unchanged."""
    exact = np.asarray(values, float)
    steps = np.floor(np.abs(exact) * 10.0**decimals + (0.5 + ROUNDING_SLACK))
    return np.where(np.abs(exact) < LARGEST_FIXED, np.sign(exact) * steps / 10.0**decimals, exact)


def fixed(value: float, decimals: int = 2) -> str:
    """Write a number with fixed decimals and a true minus sign, and never as "−0.00".

    Huge values take an exponent.
    """
    if abs(value) >= LARGEST_FIXED:
        return significant(value, 2)
    outward = float(value) + math.copysign(ROUNDING_SLACK / 10**decimals, value)
    return f"{outward:z.{decimals}f}".replace("-", MINUS)


def written(value: float, decimals: int, brief: bool = False) -> str:
    """Write a number as `fixed` does, but keep four digits of a huge one.

    `brief` drops trailing zeros.
    """
    if abs(value) >= LARGEST_FIXED:
        return significant(value, 4)
    text = fixed(value, decimals)
    return text.rstrip("0").removesuffix(".") if brief and decimals else text


def significant(value: float, digits: int = 3) -> str:
    """Write a number briefly, to that many significant digits: 0.001, 250, 3e−5."""
    outward = float(value) * (1 + ROUNDING_SLACK / 10**digits)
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
    """The first `kept` characters and an ellipsis. The cut never falls inside a number."""
    split = (number.start() for number in NUMBER.finditer(text) if number.end() > kept)
    return f"{text[: min(kept, next(split, kept))]}…"


def with_fewer_digits(text: str) -> list[str]:
    """Shorter forms of a number in scientific notation, with 3, 2 and 1 digits.

    Other text has none.
    """
    number = NUMBER.fullmatch(text)
    if not (number and number["exponent"]) or "," in text or "%" in text or text.count(".") > 1:
        return []
    return [significant(read_number(text), digits) for digits in (3, 2, 1)]


def about_duration(seconds: float) -> str:
    """A rough duration in words, such as "about 20 seconds"."""
    if seconds < 55:
        return f"about {5 * max(1, round(seconds / 5))} seconds"
    if seconds < 90:
        return "about a minute"
    if seconds < 5400:
        return f"about {round(seconds / 60)} minutes"
    return f"about {round(seconds / 3600)} hours"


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
    """What changed, in words, for a mark on the timeline."""
    old, new = _in_force(before), _in_force(change)
    parts = [setting_text(name, value) for name, value in new.items() if value != old[name]]
    if before.recording:
        parts.insert(0, "the reference trains on")
    return ", ".join([*parts, "weights edited"] if change.edited else parts) or "no change"


def branch_labels(branches: Sequence[BranchView]) -> list[str]:
    """Each branch's name or, without one, the settings in which it differs from the rest."""
    histories = [_setting_histories(branch) for branch in branches]
    differing = _differing(histories)
    if any(branch.race for branch in branches):
        differing = _distinguishing_settings(histories, differing)
    labels = [
        branch.name or ", ".join(history[name] for name in differing if history.get(name))
        for branch, history in zip(branches, histories, strict=True)
    ]
    return [
        label if label and labels.count(label) == 1 else f"run {branch.number} {label}".strip()
        for branch, label in zip(branches, labels, strict=True)
    ]


def differences(branches: Sequence[BranchView]) -> dict[str, list[str]]:
    """Each branch's values of the settings in which they differ.

    A value is empty where the setting has no effect.
    """
    histories = [_setting_histories(branch) for branch in branches]
    return {
        name: [history.get(name, "") for history in histories] for name in _differing(histories)
    }


def _differing(histories: list[dict[str, str]]) -> list[str]:
    names = [*Settings.model_fields, "edits"]
    return [name for name in names if len({s[name] for s in histories if name in s}) > 1]


def _distinguishing_settings(histories: list[dict[str, str]], names: list[str]) -> list[str]:
    """The fewest of `names` that still tell the branches apart.

    This drops a setting that only follows from another, such as the automatic learning rate in a
    race.
    """

    def kinds(some: list[str]) -> int:
        return len({tuple(history.get(name) for name in some) for history in histories})

    needed = names
    for name in ("learning_rate", *reversed(names)):
        rest = [each for each in needed if each != name]
        if kinds(rest) == kinds(names):
            needed = rest
    return needed


def _in_force(change: Change) -> dict[str, Any]:
    """A change's settings by name, with an automatic learning rate replaced by its value."""
    return dict(change.settings) | {"learning_rate": change.rate}


def _setting_histories(branch: BranchView) -> dict[str, str]:
    last = branch.changes[-1]
    if last not in _HISTORIES:
        _HISTORIES[last] = _describe_histories(branch)
    return _HISTORIES[last]


def _describe_histories(branch: BranchView) -> dict[str, str]:
    """The values that each setting went through on a branch, if it had any effect there."""
    # Dragging a slider leaves hundreds of changes, and a label has space for only the first and
    # last.
    changes = (
        branch.changes if len(branch.changes) <= 8 else (branch.changes[0], branch.changes[-1])
    )
    values_in_force = [_in_force(change) for change in changes]
    histories = {}
    for name in Settings.model_fields:
        if not any(change.settings.applies(name) for change in changes):
            continue
        texts = [
            text
            for text, _ in groupby(
                setting_text(name, in_force[name]) for in_force in values_in_force
            )
        ]
        # "batch 10 → 20", not "batch 10 → batch 20".
        texts[1:] = [text.removeprefix(f"{SHORT_NAMES.get(name)} ") for text in texts[1:]]
        histories[name] = " → ".join(texts if len(texts) < 3 else [texts[0], "…", texts[-1]])
    edited = any(change.edited for change in branch.changes)
    return histories | {"edits": "edited weights" if edited else ""}
