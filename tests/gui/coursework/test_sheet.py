"""Each problem is solved from the text of its PDF alone, with nothing of the engine's."""

import math
import re
from collections import Counter

import pytest
from pypdf import PdfReader

from linearlens.engine.coursework.topics import TOPICS
from linearlens.gui.cli.main import main

NUMBER = r"-?\d+(?:\.\d+)?"


def printed(path, *words):
    """The title and the text of each problem."""
    assert main(["problems", "--out", str(path), *words]) == 0
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
    text = re.sub(r"Linear classifiers: [a-z ]+, seed \d+( · page \d+)?", "", text)
    titles = "Scores|Hinge terms|Softmax|Regularization|An? \\w+ (?:entry|step|vote)"
    parts = re.split(rf"\b\d+\. ({titles}) ", text.replace("−", "-"))[1:]
    return list(zip(parts[::2], parts[1::2], strict=True))


def given(text, name):
    return float(re.search(rf"{name} ({NUMBER})", text)[1])


def matrix(text, title, width=1):
    run = re.findall(rf"(?<!\S){title}((?: {NUMBER}(?!\S))+)", text)[-1]
    numbers = list(map(float, run.split()))
    return (
        numbers if width == 1 else [numbers[i : i + width] for i in range(0, len(numbers), width)]
    )


def place(text, words):
    """Of the class named after these words, among the rows' names."""
    names = re.search(r"\. ((?:[a-z]+ )+)[Ws] -?\d", text)[1].split()
    return names.index(re.search(rf"{words} (\w+)", text)[1])


def scores(w, x, b):
    return [sum(a * c for a, c in zip(row, x, strict=True)) + b[k] for k, row in enumerate(w)]


def hinges(s, y, margin=1):
    return [max(0, each - s[y] + margin) for k, each in enumerate(s) if k != y]


def softmax(s):
    return [math.exp(each) / sum(map(math.exp, s)) for each in s]


def solve_hinge(text):
    terms = hinges(matrix(text, "s"), place(text, "y is"), given(text, "ε ="))
    return [*terms, sum(terms)]


def solve_softmax(text):
    p = softmax(matrix(text, "s"))
    return [*p, -math.log(p[place(text, "y is")])]


def solve_penalty(text):
    power = 2 if "w²" in text else 1
    return [given(text, "λ =") * sum(abs(w) ** power for w in matrix(text, "W"))]


def solve_gradient(text):
    """By a finite difference."""
    k, j, y = place(text, "row"), int(given(text, "column")) - 1, place(text, "y is")
    x, b = matrix(text, "x"), matrix(text, "b")
    assert scores(matrix(text, "W", 2), x, b) == pytest.approx(matrix(text, "s"))

    def total(h):
        w = matrix(text, "W", 2)
        w[k][j] += h
        s = scores(w, x, b)
        loss = sum(hinges(s, y)) if "SVM" in text else -math.log(softmax(s)[y])
        return loss + given(text, "λ =") * sum(each**2 for row in w for each in row)

    return [(total(1e-5) - total(-1e-5)) / 2e-5]


def solve_step(text):
    k, j = place(text, "row"), int(given(text, "column")) - 1
    w, g, rate = matrix(text, "W", 2)[k][j], matrix(text, "dL/dW", 2)[k][j], given(text, "α =")
    if "μ" not in text:
        return [w - rate * g]
    v = given(text, "μ =") * given(text, "v =") + g
    return [v, w - rate * v]


def solve_vote(text):
    (a, b), k = matrix(text, "query"), int(given(text, "k ="))
    measure = math.hypot if "L2" in text else lambda x, y: abs(x) + abs(y)
    distances = [measure(x - a, y - b) for x, y in matrix(text, "points", 2)]
    ranked = sorted(zip(distances, re.findall(r"[A-E]: (\w+)", text), strict=True))
    winner, votes = Counter(name for _, name in ranked[:k]).most_common(1)[0]
    assert ranked[k - 1][0] < ranked[k][0]
    assert votes > k / 2
    return [*distances, winner]


SOLVERS = {
    "Scores": lambda text: scores(matrix(text, "W", 3), matrix(text, "x"), matrix(text, "b")),
    "Hinge terms": solve_hinge,
    "Softmax": solve_softmax,
    "Regularization": solve_penalty,
    "A gradient entry": solve_gradient,
    "An SGD step": solve_step,
    "A momentum step": solve_step,
    "A kNN vote": solve_vote,
}


@pytest.mark.parametrize(("seed", "count"), [(0, 8), (2024, 56)])
def test_each_problem_can_be_solved_from_the_page_and_agrees_with_its_key(tmp_path, seed, count):
    words = tmp_path / "sheet.pdf", "--seed", str(seed), "--count", str(count)
    sheet, key = printed(*words), printed(*words, "--answers")
    assert len(sheet) == count
    assert {title for title, _ in sheet} == set(SOLVERS)
    for (title, question), (_, worked) in zip(sheet, key, strict=True):
        blanks = re.findall(r"(\S+): _+", question)
        answers = re.findall(rf"(?:{'|'.join(blanks)}): (\S+)", worked)
        tolerance = 0.00501 if "two decimals" in question else 1e-6
        for answer, mine in zip(answers, SOLVERS[title](question), strict=True):
            assert answer == mine or float(answer) == pytest.approx(mine, abs=tolerance), question


def test_the_topics_can_be_chosen(tmp_path):
    def text(*words):
        assert main(["problems", "--out", str(tmp_path / "a.pdf"), *words]) == 0
        pages = PdfReader(tmp_path / "a.pdf").pages
        return " ".join(" ".join(page.extract_text() for page in pages).split())

    chosen = text("--topics", "doubling,hinge", "--count", "3")
    titles = re.findall(r"\d\. (Doubling W|Hinge terms|Scores) ", chosen)
    assert titles == ["Doubling W", "Hinge terms", "Doubling W"]
    assert "falls / stays the same / rises" in chosen
    every = text("--topics", "all", "--answers")
    assert all(f"{n}. {each.title}" in every for n, each in enumerate(TOPICS.values(), 1))


@pytest.mark.parametrize(
    "words",
    [
        "--topics cats --out a.pdf",
        "--topics , --out a.pdf",
        "--out a.png",
        "--out none/a.pdf",
        "--count 0 --out a.pdf",
        "--seed -1 --out a.pdf",
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert main(["problems", *words.split()]) == 2
    assert not list(tmp_path.glob("a.*"))
