"""Writes a formula in two ways, with matching brackets: as TeX symbols, and "in figures".

In figures means as plain text with the numbers substituted, such as "max(0, 2.5 − 1.0)".
"""

import math
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from linearlens.engine.explain.wording import MINUS, read_number
from linearlens.engine.model.formula import RULES, Formula, Number, Operation, Series

# Operator precedence, from the lowest. WHOLE is for what never needs brackets, such as a number or
# a function call.
SUM, PRODUCT, WHOLE = range(3)
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
TEX_SIGNS = {
    **{"α": r"\alpha", "β": r"\beta", "δ": r"\delta", "ε": r"\varepsilon", "λ": r"\lambda"},
    **{"μ": r"\mu", "π": r"\pi", "ρ": r"\rho", "Σ": r"\sum", "≠": r"\neq", MINUS: "-"},
}


class Notation(NamedTuple):
    """How to write one operation, in figures and in TeX.

    Each form is an infix sign, or a pattern with {} in place of the operands. `precedence` is the
    operation's own. The first operand is bracketed if its precedence is below `first_needs`, and a
    later one if it is below `needs`.
    """

    figures: str
    tex: str
    precedence: int = WHOLE
    first_needs: int = SUM
    needs: int = SUM


FORMS = {
    "sum": Notation(" + ", " + ", SUM),
    "difference": Notation(f" {MINUS} ", " - ", SUM, SUM, PRODUCT),
    "product": Notation(" × ", " ", PRODUCT, PRODUCT, PRODUCT),
    "quotient": Notation(" / ", " / ", PRODUCT, PRODUCT, WHOLE),
    "negative": Notation(MINUS + "{}", "-{}", PRODUCT, PRODUCT),
    "abs": Notation("|{}|", "|{}|"),
    "max": Notation("max({})", r"\max({})"),
    "min": Notation("min({})", r"\min({})"),
    "sqrt": Notation("√({})", r"\sqrt{{{}}}"),
    "exp": Notation("exp({})", "e^{{{}}}"),
    "ln": Notation("ln({})", r"\ln {}"),
    "cos": Notation("cos({})", r"\cos({})"),
    "floor": Notation("floor({})", r"\lfloor {} \rfloor"),
}


class Written(NamedTuple):
    """A formula in figures. `value` is computed from the rounded numbers in `text`."""

    text: str
    value: float
    precedence: int = WHOLE


def figures(formula: Formula, write: Callable[[Number], str]) -> Written:
    """The formula in figures, with each number as `write` gives it."""
    if isinstance(formula, Number):
        text = write(formula)
        return Written(text, read_number(text))
    if isinstance(formula, Series):
        terms = tuple(map(formula.term, range(len(formula.values))))
        return figures(Operation(formula.rule, terms), write)
    assert isinstance(formula, Operation)
    parts = [figures(part, write) for part in formula.parts]
    if len(parts) == 1 and formula.rule in ("sum", "max"):
        return parts[0]
    try:
        value = float(RULES[formula.rule](*(part.value for part in parts)))
    except (ArithmeticError, ValueError):
        value = math.nan
    if formula.rule == "power":
        return Written(_power(*parts), value)
    form = FORMS[formula.rule]
    texts = _bracketed(form, [(part.text, part.precedence) for part in parts])
    # Bracket a negative number that follows an operator, as in "2 × (−3)".
    for place, text in enumerate(texts):
        follows_a_sign = place if "{}" not in form.figures else formula.rule == "negative"
        if follows_a_sign and text.startswith(MINUS):
            first, space, rest = text.partition(" ")
            texts[place] = f"({first}){space}{rest}"
    return Written(_joined(form.figures, texts), value, form.precedence)


def tex(formula: Formula) -> str:
    return _tex(formula)[0]


@lru_cache(maxsize=256)
def tex_name(name: str) -> str:
    """A plain name such as "β_1", "m̂" or "s_max", in TeX."""
    text = re.sub(r"_([A-Za-z0-9]{2,})", r"_{\1}", name)
    text = re.sub(r"[A-Za-z]{2,}", r"\\mathrm{\g<0>}", text)
    text = "".join(f"{TEX_SIGNS[sign]} " if sign in TEX_SIGNS else sign for sign in text)
    return re.sub("(.)\u0302", r"\\hat{\1}", unicodedata.normalize("NFD", text)).strip()


def numbers_in(formula: Formula) -> list[Number]:
    """The numbers in a formula. Of a series, only those of its first term are listed."""
    if isinstance(formula, Operation):
        return [number for part in formula.parts for number in numbers_in(part)]
    if isinstance(formula, Series):
        return numbers_in(formula.term(0))
    assert isinstance(formula, Number)
    return [formula]


def _tex(formula: Formula) -> tuple[str, int]:
    """The formula in TeX, and the precedence of its outermost operation."""
    if isinstance(formula, Number):
        return tex_name(formula.name) if formula.name else f"{formula.value:g}", WHOLE
    if isinstance(formula, Series):
        return rf"\{formula.rule}_{{{tex_name(formula.over)}}}\, {tex(formula.term(0))}", WHOLE
    assert isinstance(formula, Operation)
    parts = [_tex(part) for part in formula.parts]
    if formula.rule == "power":
        (base, precedence), (exponent, _) = parts
        return f"{base if precedence == WHOLE else f'({base})'}^{{{exponent}}}", WHOLE
    form = FORMS[formula.rule]
    if formula.rule == "ln":
        form = form._replace(first_needs=WHOLE)
    # A name of several letters needs an explicit ×, or it would run into the next factor.
    sign = r" \times " if formula.rule == "product" and "mathrm" in parts[0][0] else form.tex
    return _joined(sign, _bracketed(form, parts)), form.precedence


def _bracketed(form: Notation, parts: list[tuple[str, int]]) -> list[str]:
    return [
        f"({text})" if precedence < (form.needs if place else form.first_needs) else text
        for place, (text, precedence) in enumerate(parts)
    ]


def _joined(sign: str, texts: list[str]) -> str:
    return sign.format(", ".join(texts)) if "{}" in sign else sign.join(texts)


def _power(base: Written, exponent: Written) -> str:
    is_plain = base.precedence == WHOLE and not re.fullmatch(rf"{MINUS}.*|[\d.]+e.*", base.text)
    text = base.text if is_plain else f"({base.text})"
    if exponent.text.isdecimal():
        return text + exponent.text.translate(SUPERSCRIPTS)
    return (
        f"{text}^{exponent.text}" if exponent.precedence == WHOLE else f"{text}^({exponent.text})"
    )
