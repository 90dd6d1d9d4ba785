"""Writes e to a power as text, working from the exponent to avoid overflow and underflow."""

import math

import numpy as np

from linearlens.engine.common.arrays import Floats
from linearlens.engine.explain.wording import LARGEST_FIXED, MINUS, fixed, significant

# Below e to this power, a figure is written with three decimals instead of three digits.
SMALL_POWER = math.log(0.1)


def exp_text(power: float, digits: int = 3) -> str:
    if abs(power) >= LARGEST_FIXED:
        return f"exp({significant(power, 3)})"
    tens = power / math.log(10)
    if -3 <= tens < 4:
        value = float(f"{math.exp(power):.{digits}g}")
        return fixed(math.exp(power), max(0, digits - 1 - math.floor(math.log10(value))))
    mantissa, _, carry = f"{10 ** (tens % 1):.{digits - 1}e}".partition("e")
    return f"{mantissa}e{math.floor(tens) + int(carry)}".replace("-", MINUS)


def minor_text(power: float) -> str:
    """Write e to this power as one term of a sum. A tiny term is rounded to three decimals."""
    return exp_text(power) if power >= SMALL_POWER else fixed(math.exp(power), 3)


def log_sum_exp(powers: Floats) -> float:
    """The natural logarithm of the sum of e to each power."""
    return float(np.logaddexp.reduce(powers))
