"""Reads the sums that a widget paints, and works them as a student with a calculator would."""

import math
import re
from decimal import Decimal
from itertools import groupby, pairwise

from tests.gui.audit import painted_text

RESULT = re.compile(r" ?([=≈]) (−?[\d.]+(?:e−?\d+)?) ")
MATHS = re.compile(r"(?:[\d.−+×/()√⁰¹²³⁴⁵⁶⁷⁸⁹^, =e]|max|min|exp|ln|cos|floor)+ ")
CALCULATOR = {"max": max, "exp": math.exp, "ln": math.log, "sqrt": math.sqrt}
CALCULATOR |= {"min": min, "cos": math.cos, "floor": math.floor}
SIGNS = {"−": "-", "×": "*", "^": "**", "√": "sqrt"} | dict(
    zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", strict=True)
)


def number(text):
    return float(text.replace("−", "-"))


def calculated(numbers):
    numbers = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"^\g<0>", numbers)
    return eval(numbers.translate(str.maketrans(SIGNS)), {"__builtins__": {}}, CALCULATOR)


def assert_follows(numbers, relation, result):
    """Exactly, after "=". After "≈", to within half of the last digit shown."""
    by_hand = calculated(numbers)
    if relation == "=":
        assert math.isclose(by_hand, number(result), rel_tol=1e-10), (numbers, result)
    else:
        last_digit = 10.0 ** Decimal(result.replace("−", "-")).as_tuple().exponent
        assert abs(by_hand - number(result)) <= 0.5001 * last_digit, (numbers, result)


def read_along_lines(widget):
    """A line's words are painted before its numbers, wherever they stand."""
    for _, line in groupby(painted_text(widget), key=lambda each: each.baseline):
        yield from (each.text for each in sorted(line, key=lambda each: each.rect.left()))


def painted_sums(widget):
    """{title: (numbers, relation, result)} for each line of working, titled in a column."""
    sums, title, numbers = {}, "", ""
    for text in read_along_lines(widget):
        if result := RESULT.fullmatch(text):
            if numbers:
                sums[title] = numbers.strip(" ="), *result.groups()
            numbers = ""
        elif MATHS.fullmatch(text):
            numbers += text
        else:
            title, numbers = text.strip() + "’" * (text.strip() in sums), ""
    return sums


def sum_titled(widget, title):
    return painted_sums(widget)[title]


def falls(values):
    return all(later < earlier for earlier, later in pairwise(values))
