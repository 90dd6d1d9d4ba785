"""What LaTeX's commands stand for."""

from functools import cache
from pathlib import Path
from typing import Any

from latex2mathml.symbols_parser import SYMBOLS_FILE, convert_symbol

from linearlens.gui.painting.maths.boxes import DISPLAY, SCRIPT, SCRIPT_SCRIPT, TEXT, Kind

# Corrections to latex2mathml's table, where it differs from what LaTeX draws.
CHARACTERS = {
    "-": "−",
    "*": "\N{ASTERISK OPERATOR}",
    r"\ast": "\N{ASTERISK OPERATOR}",
    r"\_": "_",
    r"\backslash": "\\",
    r"\bullet": "∙",
    r"\cdot": "⋅",
    r"\cdotp": "⋅",
    r"\hbar": "ℏ",
    r"\perp": "⟂",
    r"\setminus": "\N{REVERSE SOLIDUS OPERATOR}",
    r"\sim": "\N{TILDE OPERATOR}",
    r"\star": "⋆",
    r"\triangle": "△",
}
KINDS: dict[str, Kind] = {
    **dict.fromkeys("!?", "close"),
    **dict.fromkeys(":⟂", "rel"),
    **dict.fromkeys("…⋯⋱", "inner"),
}
KIND_OF_COMMAND: dict[str, Kind] = {
    **{r"\mathord": "ord", r"\mathop": "op", r"\mathbin": "bin", r"\mathrel": "rel"},
    **{r"\mathopen": "open", r"\mathclose": "close", r"\mathpunct": "punct"},
    r"\mathinner": "inner",
}
DELIMITERS = {".": "", "<": "⟨", ">": "⟩", r"\lvert": "|", r"\rvert": "|"}
DELIMITERS |= {r"\lVert": "‖", r"\rVert": "‖"}
DELIMITER_CHARACTERS = "()[]{}|‖⟨⟩⌊⌋⌈⌉/\\↑↓↕⇑⇓⇕⟦⟧⟮⟯\N{DIVIDES}∥"
# The heights of enlarged brackets, in ems.
BIG_HEIGHTS = {"big": 1.15, "Big": 1.7, "bigg": 2.3, "Bigg": 2.9}
BIG_KINDS: dict[str, Kind] = {"": "ord", "l": "open", "r": "close", "m": "rel"}
EMS_IN_UNIT = {"em": 1, "ex": 0.43, "mu": 1 / 18, "pt": 0.1, "bp": 0.1, "px": 0.1, "pc": 1.2}
EMS_IN_UNIT |= {"mm": 0.2845, "cm": 2.845, "in": 7.227}
# The widths of spaces, in eighteenths of an em.
SPACES = {
    **dict.fromkeys((r"\,", r"\thinspace"), 3),
    **dict.fromkeys((r"\:", r"\>", r"\medspace"), 4),
    **dict.fromkeys((r"\;", r"\thickspace"), 5),
    **dict.fromkeys(("\\ ", "~", r"\space", r"\nobreakspace"), 5),
    **{r"\!": -3, r"\negthinspace": -3, r"\negmedspace": -4, r"\negthickspace": -5},
    **{r"\enspace": 9, r"\quad": 18, r"\qquad": 36},
}

FUNCTIONS = (
    "arccos arcctg arcsin arctan arctg arg ch cos cosec cosh cot cotg coth csc ctg cth deg dim "
    "exp hom ker lg ln log sec sh sin sinh tan tanh tg th"
)
FUNCTIONS_WITH_LIMITS = "det gcd inf lim max min plim Pr sup"
# Commands that are short for others.
MACROS = {
    **{f"\\{name}": rf"\operatorname{{{name}}}" for name in FUNCTIONS.split()},
    **{f"\\{name}": rf"\operatorname*{{{name}}}" for name in FUNCTIONS_WITH_LIMITS.split()},
    **{rf"\arg{end}": rf"\operatorname*{{arg\,{end}}}" for end in ("max", "min")},
    **{rf"\lim{end}": rf"\operatorname*{{lim\,{end}}}" for end in ("sup", "inf")},
    **{f"\\{letter}": rf"\mathbb{{{letter}}}" for letter in "ENRZ"},
    **dict.fromkeys((r"\nonumber", r"\notag", r"\relax", r"\allowbreak", r"\hfil", r"\/"), ""),
    r"\operatornamewithlimits": r"\operatorname*",
    r"\lvert": r"\mathopen|",
    r"\rvert": r"\mathclose|",
    r"\lVert": r"\mathopen\|",
    r"\rVert": r"\mathclose\|",
    r"\abs": r"\left|#1\right|",
    r"\norm": r"\left\|#1\right\|",
    r"\bra": r"\langle#1|",
    r"\ket": r"|#1\rangle",
    r"\braket": r"\langle#1\rangle",
    r"\colon": r"\mathclose{:}\;",
    r"\implies": r"\;\Longrightarrow\;",
    r"\impliedby": r"\;\Longleftarrow\;",
    r"\iff": r"\;\Longleftrightarrow\;",
    r"\bmod": r"\mathbin{\mathrm{mod}}",
    r"\mod": r"\quad\mathrm{mod}\;",
    r"\pod": r"\enspace(#1)",
    r"\pmod": r"\enspace(\mathrm{mod}\;#1)",
    r"\binom": r"{{#1}\choose{#2}}",
    r"\dbinom": r"{\displaystyle\binom{#1}{#2}}",
    r"\tbinom": r"{\textstyle\binom{#1}{#2}}",
    r"\dfrac": r"{\displaystyle\frac{#1}{#2}}",
    r"\tfrac": r"{\textstyle\frac{#1}{#2}}",
    r"\cfrac": r"\dfrac{\displaystyle\mathstrut#1}{\displaystyle\mathstrut#2}",
    r"\nicefrac": r"{}^{#1}\!/\!{}_{#2}",
    r"\stackrel": r"\mathrel{\overset{#1}{#2}}",
    r"\substack": r"\begin{subarray}{c}#1\end{subarray}",
    r"\matrix": r"\begin{matrix}#1\end{matrix}",
    r"\pmatrix": r"\begin{pmatrix}#1\end{pmatrix}",
    r"\cases": r"\begin{cases}#1\end{cases}",
    r"\eqalign": r"\begin{aligned}#1\end{aligned}",
    r"\displaylines": r"\begin{gathered}#1\end{gathered}",
    r"\mathstrut": r"\vphantom{(}",
    r"\strut": r"\vphantom{\big(}",
    r"\xcancel": r"\cancel{\bcancel{#1}}",
    r"\fbox": r"\boxed{\text{#1}}",
    r"\tag": r"\qquad\text{(#1)}",
    r"\llap": r"\mathllap{\text{#1}}",
    r"\rlap": r"\mathrlap{\text{#1}}",
    r"\clap": r"\mathclap{\text{#1}}",
    r"\TeX": r"\text{TeX}",
    r"\LaTeX": r"\text{LaTeX}",
}

_UPRIGHT: dict[str, Any] = {"alphabet": "", "is_bold": False}
_BOLD: dict[str, Any] = {"alphabet": "", "is_bold": True}
_DOUBLE_STRUCK = r"\mathbb", r"\Bbb", r"\mathbbm", r"\mathds"
# Each of these changes the style of its argument.
MATH_FONTS: dict[str, dict[str, Any]] = {
    **{name: {"alphabet": ""} for name in (r"\mathrm", r"\mathup")},
    **dict.fromkeys((r"\mathbf", r"\bold"), _BOLD),
    **{name: {"is_bold": True} for name in (r"\boldsymbol", r"\bm", r"\pmb")},
    **{name: {"alphabet": "DOUBLE-STRUCK"} for name in _DOUBLE_STRUCK},
    **{name: {"alphabet": "SCRIPT"} for name in (r"\mathcal", r"\mathscr")},
    r"\mathit": {"alphabet": "ITALIC"},
    r"\mathnormal": {"alphabet": None},
    r"\mathfrak": {"alphabet": "FRAKTUR"},
    r"\mathsf": {"alphabet": "SANS-SERIF"},
    r"\mathsfit": {"alphabet": "SANS-SERIF ITALIC"},
    r"\mathtt": {"alphabet": "MONOSPACE"},
}
TEXT_FONTS: dict[str, dict[str, Any]] = {
    **{name: {"alphabet": ""} for name in (r"\text", r"\mbox", r"\hbox", r"\textrm", r"\textup")},
    **dict.fromkeys((r"\textnormal", r"\textmd"), _UPRIGHT),
    **{name: {"alphabet": "ITALIC"} for name in (r"\textit", r"\emph")},
    r"\textbf": _BOLD,
    r"\textsf": {"alphabet": "SANS-SERIF"},
    r"\texttt": {"alphabet": "MONOSPACE"},
}
# Each of these changes the style of the rest of its group.
SWITCHES: dict[str, dict[str, Any]] = {
    **{r"\displaystyle": {"level": DISPLAY}, r"\textstyle": {"level": TEXT}},
    **{r"\scriptstyle": {"level": SCRIPT}, r"\scriptscriptstyle": {"level": SCRIPT_SCRIPT}},
    **{f"\\{font}": MATH_FONTS[rf"\math{font}"] for font in ("rm", "bf", "it", "sf", "tt")},
    **{f"\\{font}": MATH_FONTS[rf"\math{font}"] for font in ("cal", "scr", "frak")},
    **{r"\tiny": {"size": 0.5}, r"\scriptsize": {"size": 0.7}, r"\footnotesize": {"size": 0.8}},
    **{r"\small": {"size": 0.9}, r"\normalsize": {"size": 1.0}, r"\large": {"size": 1.2}},
    **{r"\Large": {"size": 1.44}, r"\LARGE": {"size": 1.73}, r"\huge": {"size": 2.07}},
    r"\Huge": {"size": 2.49},
}

ACCENTS = {
    **{r"\hat": "\u0302", r"\tilde": "\u0303", r"\bar": "\u0304", r"\vec": "\u20d7"},
    **{r"\dot": "\u0307", r"\ddot": "\u0308", r"\dddot": "\u20db", r"\ddddot": "\u20dc"},
    **{r"\grave": "\u0300", r"\acute": "\u0301", r"\breve": "\u0306", r"\check": "\u030c"},
    r"\mathring": "\u030a",
}
# Marks as wide as their argument. Those with no character are straight lines.
SPANS = {
    **{r"\widehat": "\u0302", r"\widetilde": "\u0303", r"\widecheck": "\u030c"},
    **{r"\overline": "", r"\underline": "", r"\underbar": ""},
    **{r"\overbrace": "⏞", r"\underbrace": "⏟", r"\overbracket": "⎴", r"\underbracket": "⎵"},
    **{r"\overparen": "⏜", r"\underparen": "⏝"},
    **{r"\overrightarrow": "\u20d7", r"\overleftarrow": "\u20d6"},
    **{r"\underrightarrow": "\u20ef", r"\underleftarrow": "\u20ee"},
    **{r"\overleftrightarrow": "\u20e1", r"\underleftrightarrow": "\u034d"},
}
LABELLED_ARROWS = {
    **{r"\xrightarrow": "→", r"\xleftarrow": "←", r"\xleftrightarrow": "↔", r"\xmapsto": "↦"},
    **{r"\xRightarrow": "⇒", r"\xLeftarrow": "⇐", r"\xLeftrightarrow": "⇔", r"\xlongequal": "="},
    **{r"\xhookrightarrow": "↪", r"\xhookleftarrow": "↩", r"\xrightleftharpoons": "⇌"},
}
# A fraction written between its parts: whether it has a bar, and its brackets.
INFIX_FRACTIONS = {
    **{r"\over": (True, ""), r"\atop": (False, ""), r"\choose": (False, "()")},
    **{r"\brack": (False, "[]"), r"\brace": (False, "{}")},
}
# The heights at which a line starts and ends, as shares of what it crosses.
STRIKES = {r"\cancel": (0.0, 1.0), r"\bcancel": (1.0, 0.0), r"\sout": (0.5, 0.5)}
# Commands that take up no width, and the share of the argument that hangs out to the left.
OVERLAPS = {r"\mathllap": 1.0, r"\mathclap": 0.5, r"\mathrlap": 0.0}


def character_of(token: str) -> str | None:
    """The character that a token stands for, or None for a command that names no symbol."""
    if token in CHARACTERS or not token.startswith("\\"):
        return CHARACTERS.get(token, token)
    code = convert_symbol(token)
    return chr(int(code, 16)) if code else None


def kind_of(char: str) -> Kind:
    return KINDS.get(char) or _kinds().get(char, "ord")


@cache
def _kinds() -> dict[str, Kind]:
    """Each character's kind of atom, from latex2mathml's table of symbols."""
    kinds = {}
    for line in Path(SYMBOLS_FILE).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            code, *fields = line.split("^")
            kinds[chr(int(code, 16))] = KIND_OF_COMMAND.get(f"\\{fields[4]}", "ord")
    return kinds
