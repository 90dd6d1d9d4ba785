"""Formulas are set as LaTeX sets them, or refused with the cause."""

import random
import re
from pathlib import Path

import pytest
from PySide6.QtGui import QGuiApplication

from linearlens.engine import LensError
from linearlens.gui.cli.application import application
from linearlens.gui.painting.formulas import svg_of
from linearlens.gui.painting.maths import glyphs, symbols
from linearlens.gui.painting.maths.boxes import FormulaError
from linearlens.gui.painting.maths.reader import formula_box
from linearlens.gui.painting.maths.tokens import TOKEN
from linearlens.gui.painting.typeset import Paragraph, Tex
from linearlens.gui.theme.look import Look

# Each with the width and height of its ink in ems, from `latex` and `dvipng -T tight` in display
# style. There, \mathbb{1}, \mathscr and \cancel were replaced by \mathbf{1}, \mathcal and \not.
LECTURE_FORMULAS = [
    line.split("\t")
    for line in Path(__file__).with_name("lecture_formulas.tsv").read_text("utf-8").splitlines()
]


@pytest.fixture(autouse=True)
def _application():
    application()


def drawn(source):
    return [(round(x, 3), round(y, 3), each.path) for x, y, each in formula_box(source).outlines()]


@pytest.mark.parametrize(("width", "height", "source"), LECTURE_FORMULAS)
def test_a_lecture_formula_has_the_size_that_latex_gives_it(width, height, source):
    box = formula_box(rf"\displaystyle {source}")
    # The two fonts differ, most of all in the sizes of their brackets.
    assert box.width == pytest.approx(float(width), rel=0.2)
    assert box.height == pytest.approx(float(height), rel=0.2, abs=0.25)


@pytest.mark.parametrize(
    "pair",
    [
        *("( )", "[ ]", r"\{ \}", "| |", r"\| \|", r"\lVert \rVert", r"\lvert \rvert", "< >"),
        *(r"\langle \rangle", r"\lfloor \rfloor", r"\lceil \rceil", r"\lbrace \rbrace"),
    ],
)
def test_any_brackets_enclose_a_sum(pair):
    left, right = pair.split()
    inside = formula_box(r"\displaystyle \sum_j x")
    parts = [*formula_box(rf"\displaystyle \left{left} \sum_j x \right{right}").outlines()]
    assert len(parts) == 5
    for _, _, bracket in (parts[0], parts[-1]):
        assert inside.height * 0.9 < bracket.top - bracket.bottom < inside.height * 1.5


@pytest.mark.parametrize(
    ("source", "same"),
    [
        (r"\mathbb{R} \mathbb{1} \mathcal{L} \mathbf{w} \boldsymbol{\theta} h", "ℝ𝟙ℒ𝐰𝜽ℎ"),
        (r"a \not= b \sim c - d", "a ≠ b ∼ c − d"),  # noqa: RUF001
        (r"\frac12", r"{1 \over 2}"),
        ("f'", r"f^\prime"),
        (r"\newcommand{\sq}[1]{#1^2} \sq{x}", "x^2"),
        (r"\DeclareMathOperator{\tr}{tr} \tr A", r"\operatorname{tr} A"),
        (r"a \textcolor{red}{=} b", "a = b"),
        (r"\text{if \(x\)}", r"\text{if }x"),
        (r"\text{1--2 of $x$}", "\\text{1\N{EN DASH}2 of $x$}"),
    ],
)
def test_two_ways_to_write_a_formula_draw_the_same(source, same):
    assert drawn(source) == drawn(same)


@pytest.mark.parametrize("nesting", [r"\frac{1}{1 + %s}", r"\left( %s \right)", "{1 \\over %s}"])
def test_each_symbol_is_set_once_however_deep_it_is(nesting, monkeypatch):
    source = "x"
    for _ in range(30):
        source = nesting % source
    calls = []
    character = glyphs.character
    monkeypatch.setattr(glyphs, "character", lambda *given: calls.append(1) or character(*given))
    formula_box(source)
    assert len(calls) == len(re.findall("[1+x]", source))


@pytest.mark.parametrize(
    "words", ["损失", "そんしつ", "손실", "دالة", "הפסד", "हानि", "น้ำ", "потеря"]
)
def test_any_script_is_drawn_inside_a_formula(words):
    assert drawn(rf"\text{{{words}}}") != drawn(rf"\text{{{words[::-1]}}}")
    bare, small = formula_box(words), formula_box(f"_{{{words}}}")
    assert 0.3 < bare.height < 1.6
    assert 0.6 < small.width / bare.width < 0.95


def test_a_formula_in_chinese_can_be_checked_with_no_window(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(QGuiApplication, "instance", lambda: None)
        assert "<path" not in svg_of(r"\text{误差}")
    assert "<path" in svg_of(r"\text{误差}")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\lossy x", r"\lossy is not a command"),
        (r"\text{a \lossy}", r"\lossy is not a command"),
        (r"\begin{tikzcd} a \end{tikzcd}", "tikzcd is not an environment"),
        (r"\begin{matrix} a \end{cases}", r"ends with \end{cases}"),
        (r"\begin{matrix} a", r"\end is missing"),
        (r"\begin{array}{p} a \end{array}", "not 'p'"),
        (r"\hspace{99999999em}", r"99999999em is too long for \hspace"),
        (r"\kern-900cm", r"too long for \kern"),
        (r"\rule{1em}{500in}", r"too long for \rule"),
        (r"\hspace{wide}", "needs a length"),
        (r"\hspace{40em}" * 9, "300em wide"),
        (r"\left( x", r"\right is missing"),
        (r"x \right)", r"\right has no \left"),
        (r"\left x \right)", "needs a bracket"),
        (r"\frac{a}", r"\frac lacks an argument"),
        ("x^a^b", "a second ^"),
        ("{x", "} is missing"),
        ("a & b", "& belongs in a matrix"),
        (r"\color{sunset} x", "sunset is not a colour"),
        (r"\def\a{\a\a} \a", "uses itself"),
        ("{" * 500, "nested too deeply"),
        ("x^{" * 500, "nested too deeply"),
        ("\U0010fffd", "no font"),
    ],
)
def test_what_cannot_be_set_is_an_error_that_names_it(source, cause):
    with pytest.raises(LensError, match=re.escape(cause)):
        svg_of(source)
    assert cause in Paragraph([Tex(source)], Look(), 500).text


def test_every_listed_command_can_be_set():
    tables = symbols.MATH_FONTS, symbols.TEXT_FONTS, symbols.SWITCHES, symbols.ACCENTS
    tables += symbols.SPANS, symbols.LABELLED_ARROWS, symbols.MACROS, symbols.STRIKES
    for command in (command for table in tables for command in table):
        assert formula_box(command + "{x}{y}").width > 0, command


def test_a_mistyped_formula_raises_no_other_error():
    chance = random.Random(0)
    formulas = [TOKEN.findall(source) for _, _, source in LECTURE_FORMULAS]
    refused = 0
    for tokens in formulas * 6:
        at = chance.randrange(len(tokens))
        typed = [*tokens[:at], chance.choice(chance.choice(formulas)), *tokens[at + 1 :]]
        try:
            formula_box(" ".join(typed[: chance.choice([at + 1, None])]))
        except FormulaError:
            refused += 1
    assert 50 < refused < 550
