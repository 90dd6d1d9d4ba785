"""Each mistake is made as a student would make it, by one edit to right code."""

import math

import numpy as np
import pytest

from linearlens.engine import LensError, check_loss
from linearlens.engine.coursework.cases import CASES, assignment_cases, ten_class_cases
from linearlens.engine.coursework.mistakes import (
    AVERAGINGS,
    REGULARIZATION_MISTAKES,
    SOFTMAX_MISTAKES,
    SVM_MISTAKES,
)

END = """
    loss = total / n + reg * np.sum(W * W)
    dW = X.T @ G / n + 2 * reg * W
    return loss, dW
"""
SVM = f"""def f(W, X, y, reg):
    n = len(y); rows = np.arange(n)
    S = X @ W
    M = np.maximum(0, S - S[rows, y][:, None] + 1)
    M[rows, y] = 0
    total = M.sum()
    G = (M != 0) * 1.0
    G[rows, y] = -G.sum(1){END}"""
SOFTMAX = f"""def f(W, X, y, reg):
    n = len(y); rows = np.arange(n)
    S = X @ W
    S = S - S.max(1, keepdims=True)
    P = np.exp(S) / np.exp(S).sum(1, keepdims=True)
    total = -np.log(P[rows, y]).sum()
    G = P.copy()
    G[rows, y] -= 1{END}"""
LOOPS = """def f(W, X, y, reg):
    loss, dW, n = 0.0, np.zeros_like(W), len(y)
    for i in range(n):
        s = X[i].dot(W)
        for j in range(W.shape[1]):
            if j != y[i] and s[j] - s[y[i]] + 1 > 0:
                loss += s[j] - s[y[i]] + 1
                dW[:, j] += X[i]
                dW[:, y[i]] -= X[i]
        pass
    loss /= n; dW /= n
    return loss + reg * (W ** 2).sum(), dW + 2 * reg * W
"""
FIRST = "n = len(y);"


def checked(source, *edits, loss=None):
    loss = loss or ("softmax" if source is SOFTMAX else "svm")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    names = {"np": np, "math": math}
    exec(compile(source, "mine.py", "exec"), names)
    return check_loss(names["f"], loss)


# fmt: off
RIGHT = [
    ("(D, K)", SVM), ("(D, K)", SOFTMAX), ("(D, K)", LOOPS),
    ("is reg", LOOPS, "+ 1 > 0", "+ 1 >= 0"),
    ("½", SVM, "+ reg *", "+ 0.5 * reg *", "2 * reg", "reg"),
    ("W as (K, D) and X as (N, D)", SVM, FIRST, f"W = W.T; {FIRST}", "loss, dW", "loss, dW.T"),
    ("X as (D, N)", SOFTMAX, FIRST, f"W, X = W.T, X.T; {FIRST}", "loss, dW", "loss, dW.T"),
    ("right", SOFTMAX, FIRST, f"W, X = np.float32(W), np.float32(X); {FIRST}"),
    ("right", SVM, FIRST, f"W, X = np.float32(W), np.float32(X); {FIRST}"),
    ("right", SOFTMAX, "-np.log(P[rows, y])", "-(np.eye(W.shape[1])[y] * np.log(P))"),
    ("size is the cause", SOFTMAX, "G[rows, y] -= 1", "G -= np.eye(10)[y]"),
    ("size is the cause", SVM, "S = X @ W", "S = X.reshape(n, 3073) @ W"),
    ("size is the cause", SVM, "total / n", "total / len(M.squeeze())"),
    ("y as one-hot", SOFTMAX, FIRST, f"y = y.argmax(axis=1); {FIRST}"),
    ("right", SOFTMAX, "P[rows, y])", "P[rows, y] + 1e-8)"),
    ("right", SVM, "loss, dW\n", "[np.array([loss]), dW.tolist()]"),
    ("last input", SVM, "total = ", "W = W.copy(); W[-1] = 0; total = "),
]
WRONG = [
    ("regularization without reg", SVM, "2 * reg * W", "2 * W"),
    ("regularization without reg", SOFTMAX, "+ reg * np", "+ 0.5 * np", "2 * reg * W", "reg * W"),
    ("true class counted", SVM, "M.sum()", "M.sum() + n"),
    ("true class counted", SVM, "M[rows, y] = 0", ""),
    ("no margin", SVM, " + 1)", ")"),
    ("margin subtracted", SVM, " + 1)", " - 1)"),
    ("scores swapped", SVM, "S - S[rows, y][:, None]", "S[rows, y][:, None] - S"),
    ("no clamp", SVM, "np.maximum(0, ", "("),
    ("ties dropped", SVM, "M[rows, y] = 0", "M[M == 1] = 0"),
    ("largest term only", SVM, "M.sum()", "M.max(1).sum()"),
    ("terms counted", SVM, "total = ", "M[M > 0] = 1; total = "),
    ("squared hinge", SVM, "M.sum()", "(M * M).sum()"),
    ("true class has no gradient", LOOPS, "dW[:, y[i]] -= X[i]", ""),
    ("incorrect classes have no gradient", LOOPS, "dW[:, j] += X[i]", ""),
    ("true class counted once", SVM, "-G.sum(1)", "-G.max(1)"),
    ("true class’s sign", LOOPS, "-= X[i]", "+= X[i]"),
    ("boolean mask", SVM, " * 1.0", ""),
    ("terms as derivatives", SVM, "(M != 0)", "M"),
    ("broadcast on the wrong axis", SVM, "[:, None]", ""),
    ("mask keeps negatives", SVM, "(M != 0)", "np.where(M > 0, 1, S - S[rows, y][:, None] + 1)",
     "G[rows, y] = -", "G[rows, y] = 0; G[rows, y] = -"),
    ("wrong shift", SOFTMAX, "S.max(1,", "S.min(1,"),
    ("wrong shift", SOFTMAX, "S.max(1,", "S.mean(1,"),
    ("overwrites its argument", SVM, "return", "W *= 2 * reg; return"),
    ("overwrites its argument", SVM, "return", "X += 1; return"),
    ("ties dropped", SVM, "M[rows, y] = 0", "M[M == 1] = 0",
     "S = X @ W", "S = X @ W[:, range(10)]"),
    ("wrong axis", SOFTMAX, "S - S.max(1, keepdims=True)", "S - S.max()", "sum(1,", "sum(0,"),
    ("wrong axis", SOFTMAX, "sum(1,", "sum(0,"),
    ("no axis", SOFTMAX, "sum(1, keepdims=True)", "sum()"),
    ("shift on the wrong axis", SOFTMAX, "max(1,", "max(0,"),
    ("not normalized", SOFTMAX, " / np.exp(S).sum(1, keepdims=True)", ""),
    ("half shifted", SOFTMAX, "-np.log(P[rows, y])", "(np.log(np.exp(S).sum(1)) - (X@W)[rows, y])"),
    ("base 10", SOFTMAX, "np.log", "np.log10"),
    ("base 2", SOFTMAX, "np.log", "np.log2"),
    ("no logarithm", SOFTMAX, "np.log", ""),
    ("every class counted", SOFTMAX, "P[rows, y]", "P"),
    ("target not subtracted", SOFTMAX, "G[rows, y] -= 1", ""),
    ("target subtracted everywhere", SOFTMAX, "G[rows, y]", "G"),
    ("target subtracted by column", SOFTMAX, "G[rows, y]", "G[:, y]"),
    ("overflow", SOFTMAX, " - S.max(1, keepdims=True)", ""),
    ("overflow", SOFTMAX, "S = X @ W", "S = X @ W; math.exp(S[0, 0])"),
    ("not written", SVM, "X.T @ G / n", "0"),
    ("not averaged", SVM, "total / n", "total"),
    ("not averaged", SOFTMAX, "G / n", "G"),
    ("wrong sign", SOFTMAX, "-np.log", "np.log"),
    ("averaged twice", SVM, "G / n", "G / n / n"),
    ("averaged over classes too", SVM, "total / n", "M.mean()"),
    ("divided by classes", SVM, "total / n", "total / W.shape[1]"),
    ("divided by inputs", SVM, "G / n", "G / X.shape[1]"),
    ("last example only", LOOPS, "s = X[i]", "loss = 0; s = X[i]"),
    ("first example only", LOOPS, "pass", "break"),
    ("averaged in the loop", LOOPS, "pass\n    ", ""),
    ("no regularization", SVM, " + reg * np.sum(W * W)", ""),
    ("no regularization gradient", SOFTMAX, " + 2 * reg * W", ""),
    ("regularization and its gradient disagree", SVM, "2 * reg", "reg"),
    ("regularization and its gradient disagree", SVM, "+ reg *", "+ 0.5 * reg *"),
    ("regularization averaged", SVM, "2 * reg * W", "2 * reg * W / n"),
    ("regularization repeated", SVM, "+ reg *", "+ n * reg *"),
    ("regularization’s factor", SVM, "2 * reg", "reg / 2"),
    ("regularization’s factor", SVM, "+ reg *", "+ 2 * reg *"),
    ("regularization subtracted", SVM, "+ 2 * reg", "- 2 * reg"),
    ("regularization is a mean", SVM, "np.sum(W", "np.mean(W"),
    ("regularization not squared", SVM, "W * W", "W"),
    ("regularization is a norm", SVM, "np.sum(W * W)", "np.linalg.norm(W)"),
    ("L1 regularization", SVM, "W * W", "abs(W)"),
    ("regularization gradient summed", SVM, "reg * W", "reg * W.sum()"),
    ("regularization as its gradient", SVM, "2 * reg * W", "reg * np.sum(W * W)"),
    ("not a pair", SVM, "loss, dW", "loss"),
    ("results swapped", SVM, "loss, dW", "dW, loss"),
    ("loss is an array", SVM, "np.sum(W * W)", "W * W"),
    ("dW’s shape", SVM, "loss, dW", "loss, dW.T"),
]
# fmt: on


def test_one_shift_for_the_whole_batch_passes_with_a_warning():
    report = checked(SOFTMAX, "max(1, keepdims=True)", "max()")
    assert report.ok is True
    assert "A shift for each example is always safe" in report.advice


@pytest.mark.parametrize("row", RIGHT, ids=range(len(RIGHT)))
def test_right_code_passes_and_is_told_its_conventions(row):
    report = checked(*row[1:])
    assert report.ok is True
    assert row[0] in report.advice


@pytest.mark.parametrize("row", WRONG, ids=[row[0] for row in WRONG])
def test_each_mistake_is_named_and_no_other(row):
    report = checked(*row[1:])
    assert report.ok is False
    assert report.slips == [row[0]]
    assert "np." not in " ".join(report.remarks)


def test_every_mistake_is_tried():
    known = {
        s.name for s in (*SVM_MISTAKES, *SOFTMAX_MISTAKES, *AVERAGINGS, *REGULARIZATION_MISTAKES)
    }
    assert known - {row[0] for row in WRONG} == {"the other loss"}
    assert checked(SOFTMAX, loss="svm").slips == checked(SVM, loss="softmax").slips
    assert checked(SOFTMAX, loss="svm").slips == ["the other loss"]


def test_code_that_fails_only_on_large_scores_is_told_that_the_rest_is_right():
    report = checked(SOFTMAX, " - S.max(1, keepdims=True)", "")
    assert report.verdict == "It is right on ordinary scores, but fails on large ones."


def test_several_mistakes_are_each_named():
    report = checked(SVM, " + 1)", ")", "G / n", "G", " + 2 * reg * W", "")
    assert report.slips == ["no margin", "not averaged", "no regularization gradient"]


def test_an_unknown_mistake_gets_numbers_and_no_guess():
    report = checked(SVM, "return", "dW[1, 2] += 0.25; return")
    assert (report.slips, report.verdict) == ([], "The gradient is wrong. The loss is right.")
    assert "one example" in report.case
    # By hand: the scores are 2, -1.6 and 0.1, so only the first class is inside the margin.
    yours, right = report.results[2:]
    assert right.cells == [["2", "0", "−2"], ["1", "0", "−1"]]
    assert (yours.wrong, yours.cells[1][2]) == ([(1, 2)], "−0.75")
    assert "−0.75*" in report.advice


def test_an_exception_is_at_the_students_line_in_either_layout():
    for edits in [(), ("X @ W", "X @ W.T")]:
        fault = checked(SVM, "M.sum()", "np.sum(M, axis=5)", *edits).fault
        assert (fault.file, fault.line) == ("mine.py", 6)
        assert fault.message.startswith("AxisError")


def test_no_case_is_near_a_kink():
    for case in (*CASES, *ten_class_cases(), *assignment_cases()):
        true = case.scores[np.arange(len(case.y)), case.y]
        assert np.abs(case.scores - true[:, None] + 1).min() > 0.003


@pytest.mark.parametrize("arguments", [(3,), (lambda w, x: 0,), (lambda *_: 0, "hinge")])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(LensError):
        check_loss(*arguments)
