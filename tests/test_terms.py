"""Text on screen uses the terms of textbooks and libraries, not informal stand-ins for them."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCES = ["engine", "gui"]
# Text that is code and not prose: style sheets, a panel's option, and a pattern of parameter names.
CODE = re.compile(r"\bborder(-[a-z]+)?: [^.]*$|descent\.rate|\|rate\|")
# Programs compare `Report.slips` with these names of mistakes, so they keep their wording.
MISTAKE_NAMES = re.compile(r"true class( counted| counted once| has no gradient|’s sign)")
# Each informal phrase, and the term to use in its place.
STANDARD_TERMS = {
    r"(?<!learning )(?<!positive )(?<!learning-)rates?": "learning rate",
    r"borders?": "decision boundary",
    r"rivals?|wrong class": "incorrect class",
    r"true class(es)?": "correct class",
    r"(cluster|first|nearest|next|each) centres?": "centroid",
    r"(the|its|a|class) leads?": "score difference",
    r"(the|its|no|weight's|weight’s) slope": "derivative or gradient",
    r"nudges?": "finite difference",
    r"dips?|a peak": "local minimum or maximum",
    r"settles?|settled": "converges",
    r"blow up|blew up": "diverges",
    r"blind guess\w*|knows? nothing": "chance level",
    r"plain descent": "SGD",
    r"relief": "3-D surface",
    r"stiff|supple": "underfitting or overfitting",
    r"charges?|dearer|the penalty": "loss or regularization",
    r"classed": "classified",
    r"(no|much|its) room": "space",
}


def shown_strings(source):
    """The phrases in some code. Docstrings, identifiers and `quoted names` are left out."""
    tree = ast.parse(source)
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and not re.fullmatch(r"[a-z_]+", node.value):
            yield re.sub(r"`[^`]*`|\{[^}]*\}", "", node.value)


def informal_phrases(source):
    return [
        f"{text!r} should say {term!r}"
        for text in shown_strings(source)
        if not (CODE.search(text) or MISTAKE_NAMES.fullmatch(text))
        for phrase, term in STANDARD_TERMS.items()
        if re.search(rf"\b({phrase})\b", text, re.IGNORECASE)
    ]


@pytest.mark.parametrize("folder", SOURCES)
def test_text_on_screen_uses_the_standard_terms(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    assert files
    found = [
        f"{path.relative_to(ROOT)}: {fault}"
        for path in files
        for fault in informal_phrases(path.read_text("utf-8"))
    ]
    assert found == []


def test_informal_phrases_are_found_in_text_but_not_in_names():
    assert len(informal_phrases('tip = f"Try rate {rate}, to move the border."')) == 2
    assert informal_phrases('switch("relief", "Sets `rate`, the learning rate.")') == []
