"""The lectures teach the field's terms: each is introduced in bold, and then used."""

import re
import tomllib

import pytest

from linearlens.engine.explain.glossary import glossary, term_named, term_pattern
from linearlens.gui.lessons.library import headings, path_of, place_of, sequences
from tests.test_terms import STANDARD_TERMS

# Those that a textbook or an exam on these two lectures takes for granted.
ESSENTIAL = [
    *("loss function", "cross-entropy", "negative log-likelihood", "logit", "logistic regression"),
    *("learning rate", "derivative", "numerical gradient", "analytic gradient", "convergence"),
    *("local minimum", "local maximum", "global minimum", "weight decay", "semantic gap"),
    *("decision boundary", "hyperplane", "linearly separable", "support vector", "invariance"),
    *("high bias", "high variance", "model capacity", "chance level", "non-parametric model"),
]
INFORMAL = STANDARD_TERMS | {
    r"slopes?": "derivative or gradient",
    r"leads?": "score difference",
    r"penalty|penalties": "regularization",
    r"true (class|score)": "correct class",
}
BOLD = re.compile(r"\*\*([^*]+)\*\*")
NOT_IN_THE_DECK = "title", "notes", "explanation", "practice", "task"
LESSONS = {
    key: tomllib.loads(path_of(key).read_text("utf-8"))
    for keys in sequences().values()
    for key in keys
}


def phrases(value, without=()):
    """The text in part of a lesson, in order, less its formulas and live numbers."""
    if isinstance(value, str) and not re.fullmatch(r"[a-z_]+", value):
        yield re.sub(r"\$[^$]*\$|\{[\w.]+\}", "", " ".join(value.split()))
    elif isinstance(value, dict):
        yield from phrases([each for key, each in value.items() if key not in without], without)
    elif isinstance(value, list):
        for each in value:
            yield from phrases(each, without)


def slide_text(lesson):
    """What the deck says. A title cannot be bold, and may name what its scene will introduce."""
    return list(phrases(lesson["scene"], without=NOT_IN_THE_DECK))


def bold_terms(text):
    return [term_named(words) for words in BOLD.findall(text)]


@pytest.mark.parametrize("name", ESSENTIAL)
def test_a_term_is_bold_at_its_first_use_and_introduced_in_one_lesson(name):
    term = term_named(name)
    uses = [
        text
        for lesson in LESSONS.values()
        for text in slide_text(lesson)
        if term in map(term_named, term_pattern().findall(text))
        # "Loss" alone is the everyday word.
        if name != "loss function" or name in text
    ]
    assert term in bold_terms(uses[0]), uses[0]
    # A lecture's outline and its recap may stress it again.
    introductions = {
        key for key in headings() for text in slide_text(LESSONS[key]) if term in bold_terms(text)
    }
    assert introductions == {term.lesson}


@pytest.mark.parametrize("key", LESSONS)
def test_an_everyday_word_appears_only_to_explain_a_bold_term(key):
    found = [
        f"{text!r} should say {term!r}"
        for text in phrases(LESSONS[key], without=("goal", "may_change"))
        if not any(bold_terms(text))
        for phrase, term in INFORMAL.items()
        if re.search(rf"\b({phrase})\b", text, re.IGNORECASE)
    ]
    assert found == []


def test_every_scene_that_the_glossary_names_exists():
    for term in glossary():
        assert bool(term.lesson) == bool(term.scene), term.name
        if term.scene:
            scene = LESSONS[term.lesson]["scene"][place_of(term)[0]]
            assert scene["title"] == term.scene
