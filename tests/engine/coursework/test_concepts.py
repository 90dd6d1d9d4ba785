"""Each conceptual question is answered from its words and tables, with nothing of the engine's."""

import math
import re
from itertools import combinations

import numpy as np
import pytest

from linearlens.engine.coursework.topics import ARITHMETIC, TOPICS, problem_sheet

NAMES = ["cat", "car", "frog", "ship"]


def true_class(text):
    return NAMES.index(re.search(r"correct class is (\w+)", text)[1])


def hinge(s, y):
    return sum(max(0, each - s[y] + 1) for k, each in enumerate(s) if k != y)


def trend(before, after):
    return ["stays the same", "rises", "falls"][int(np.sign(round(after - before, 9)))]


def distance(text, pixels):
    moved, other = abs(pixels[1:] - pixels[0]).sum(axis=1)
    return [moved, other, "moved" if moved < other else "other"]


def validation(text, train, val, test):
    return [f"k = {[1, 5, 15, 45][val.argmax()]}", test[val.argmax()]]


def kmeans(text, points, centroids):
    return [points[points < centroids.mean()].mean(), points[points > centroids.mean()].mean()]


def prediction(text, w, x, b, s):
    assert (w @ x + b == s).all()
    if raised := re.search(r"the bias of (\w+)", text):
        s[NAMES.index(raised[1])] += 5
    return [NAMES[s.argmin() if "flipped" in text else s.argmax()]]


def template(text, weights, *images):
    return ["ABC"[np.argmax([(weights * image).sum() for image in images])]]


def doubling(text, s):
    return [trend(hinge(s, true_class(text)), hinge(2 * s, true_class(text)))]


def margin(text, s):
    return [s[true_class(text)] - np.delete(s, true_class(text)).max()]


def zero_gradient(text, *columns):
    labels = [NAMES.index(name) for name in re.findall(r"[ABC]: (\w+)", text)]
    return [n for n, s, y in zip("ABC", columns, labels, strict=True) if not hinge(s, y)]


def separable(text, first, second):
    """Two convex shapes are apart if they are along, or across, a line through two corners."""
    lines = [a - b for a, b in combinations([*first, *second], 2)]
    axes = [sign * w for a in lines for w in (a, a[::-1] * [1, -1]) for sign in (1, -1)]
    return ["yes" if any(max(first @ w) < min(second @ w) for w in axes) else "no"]


def logits(text, s):
    raised = re.search(r"logit of (\w+)", text)
    if not raised:
        return ["stays the same"]
    return ["falls" if NAMES.index(raised[1]) == true_class(text) else "rises"]


def learning_rate(text, w, rate):
    kinds = ["converges from one side", "lands at once", "overshoots but converges", "diverges"]
    return [w - rate * (w - 6), kinds[sum([rate >= 1, rate > 1, rate > 2])]]


def rows(text, s):
    y = true_class(text)
    violations = (np.delete(s, y) > s[y] - 1).sum()
    return [violations + bool(violations), 4]


def norms(text, w):
    words = {"rises": "A", "falls": "B", "stays the same": "neither"}
    return [words[trend(*(abs(w) ** power).sum(axis=1))] for power in (1, 2)]


def features(text, first, second):
    rules = {"x₁ + x₂": sum, "x₁ × x₂": math.prod}
    rules |= {"x₁²": lambda x: x[0] ** 2, "x₂²": lambda x: x[1] ** 2}
    return [name for name, rule in rules.items() if max(map(rule, first)) < min(map(rule, second))]


SOLVERS = {
    "distance": distance,
    "validation": validation,
    "kmeans": kmeans,
    "prediction": prediction,
    "template": template,
    "doubling": doubling,
    "margin": margin,
    "zero-gradient": zero_gradient,
    "separable": separable,
    "logits": logits,
    "initial-loss": lambda text, k: [k - 1, math.log(k)],
    "learning-rate": learning_rate,
    "epochs": lambda text, count, batch, epochs: [count / batch * epochs, "stays the same"],
    "rows": rows,
    "velocity": lambda text, g: ["AB"[(g @ [0.25, 0.5, 1]).argmax()]],
    "norms": norms,
    "capacity": lambda text, train, val: [
        "ABC"[(val / (train + 1e-9)).argmax()],
        "ABC"[train.argmax()],
    ],
    "features": features,
}


def numbers(table):
    cells = [[float(text.replace("−", "-")) for text in row] for row in table.cells]
    return np.squeeze(cells)


@pytest.mark.parametrize("topic", [key for key in TOPICS if key not in ARITHMETIC])
def test_the_answers_follow_from_the_question_and_vary(topic):
    keys = set()
    for _, problem in problem_sheet(3, 25, [topic]):
        text = " ".join([problem.text, *(table.title for table in problem.tables)])
        expected = SOLVERS[topic](text, *map(numbers, problem.tables))
        for blank, answer in zip(problem.blanks, expected, strict=True):
            assert blank.key == answer if blank.choices else blank.value == pytest.approx(answer)
        keys.add(problem.blanks[0].key)
    assert len(keys) > 1
