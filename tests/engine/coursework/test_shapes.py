"""The other forms that courses ask for, each right and then with one edit that spoils it."""

import importlib.util
import math
import sys
import types

import numpy as np
import pytest

from linearlens.engine import check_loss
from linearlens.engine.coursework.mistakes import LOGISTIC_MISTAKES
from linearlens.engine.coursework.process import StudentFile
from linearlens.engine.coursework.report import exit_status
from linearlens.engine.coursework.student_file import check_file
from linearlens.engine.coursework.student_function import StudentFunction
from linearlens.engine.coursework.student_runner.calls import make_call
from linearlens.engine.coursework.student_runner.functions import targets_in
from tests.engine.coursework.test_checker import SOFTMAX, SVM, checked

LAYERS = """
def dropout_forward(x, p, mode, seed):
    raise SystemExit
def svm_loss(x, y):
    return None, None
def softmax_loss(x, y):
    p = np.exp(x - x.max(1, keepdims=True))
    p /= p.sum(1, keepdims=True)
    loss = -np.log(p[range(len(y)), y]).mean()
    p[range(len(y)), y] -= 1
    return loss, p / len(y)
"""
LOGISTIC = """
def cost(theta, X, y, lambda_):
    m = len(y)
    h = 1 / (1 + np.exp(-(X @ theta)))
    J = np.mean(-y * np.log(h) - (1 - y) * np.log(1 - h))
    free = theta.copy()
    free[0] = 0
    return J + lambda_ / (2 * m) * np.sum(free**2), (X.T @ (h - y) + lambda_ * free) / m
"""
LINEAR = f"""{SOFTMAX.replace("f(", "_softmax(", 1)}
class LinearClassifier:
    def __init__(self):
        self.W = None
    def train(self, X, y, learning_rate=1e-3, reg=1e-5, num_iters=100, batch_size=200):
        if self.W is None:
            self.W = 0.001 * np.random.randn(X.shape[1], y.max() + 1)
        for it in range(num_iters):
            rows = np.random.choice(len(X), batch_size)
            loss, grad = self.loss(X[rows], y[rows], reg)
            self.W -= learning_rate * grad
    def predict(self, X):
        return (X @ self.W).argmax(axis=1)
    def loss(self, X_batch, y_batch, reg):
        pass
class LinearSVM(LinearClassifier):
    def loss(self, X_batch, y_batch, reg):
        return svm_loss_vectorized(self.W, X_batch, y_batch, reg)
class Softmax(LinearClassifier):
    def loss(self, X_batch, y_batch, reg):
        return _softmax(self.W, X_batch, y_batch, reg)
"""
KNN = """
class KNearestNeighbor:
    def train(self, X, y):
        self.X_train, self.y_train = X, y
    def predict(self, X, k=1):
        return self.predict_labels(self.compute_distances_no_loops(X), k)
    def compute_distances_no_loops(self, X):
        T = self.X_train
        return np.sqrt((X**2).sum(1)[:, None] + (T**2).sum(1) - 2 * X @ T.T)
    def predict_labels(self, dists, k=1):
        nearest = self.y_train[dists.argsort(axis=1)[:, :k]]
        return [np.bincount(row).argmax() for row in nearest]
"""
TENSORS = """import torch
def softmax_loss(W, X, y, reg):
    W.requires_grad_()
    loss = torch.nn.functional.cross_entropy(X.mm(W), y) + reg * W.square().sum()
    return loss, torch.autograd.grad(loss, W)[0]
"""


def reports(source, *edits, name=None):
    """The reports on a file, by name. It is run in this process, which is quicker."""
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    names = {"np": np, "math": math, "__name__": "mine"}
    exec(compile(source, "mine.py", "exec"), names)
    functions = [
        StudentFunction(target.describe(), lambda call, target=target: make_call(target, call))
        for target in targets_in(names)
    ]
    file = types.SimpleNamespace(functions=functions, skipped=[], function_named=lambda _: None)
    return {report.name: report for report in check_file(file, name, None)}


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (LAYERS, ["softmax_loss"]),
        (LOGISTIC, ["cost"]),
        (LINEAR, ["LinearClassifier.train", "LinearClassifier.predict", "Softmax.loss"]),
        (KNN, ["KNearestNeighbor.compute_distances_no_loops", "KNearestNeighbor.predict_labels"]),
    ],
    ids=["scores", "logistic", "linear", "knn"],
)
def test_right_code_passes_and_unrelated_functions_are_left_alone(source, names):
    found = reports(source)
    assert list(found) == names
    assert exit_status(list(found.values())) == 0


# fmt: off
WRONG = [
    ("not averaged", LAYERS, "p / len(y)", "p"),
    ("overflow", LAYERS, " - x.max(1, keepdims=True)", ""),
    ("no sigmoid", LOGISTIC, "(h - y)", "(X @ theta - y)"),
    ("sigmoid reversed", LOGISTIC, "-(X @ theta)", "X @ theta"),
    ("one class only", LOGISTIC, " - (1 - y) * np.log(1 - h)", ""),
    ("second term’s sign", LOGISTIC, " - (1 - y)", " + (1 - y)"),
    ("base 10", LOGISTIC, "np.log", "np.log10"),
    ("regularization and its gradient disagree", LOGISTIC, "lambda_ * free", "lambda_ * theta"),
    ("overwrites its argument", LOGISTIC, "theta.copy()", "theta"),
    ("uphill", LINEAR, "self.W -=", "self.W +="),
    ("no update", LINEAR, "self.W -=", "W = self.W -"),
    ("no learning rate", LINEAR, "learning_rate * grad", "grad"),
    ("weights replaced", LINEAR, "self.W -=", "self.W = -"),
    ("reg as learning rate", LINEAR, "learning_rate * grad", "reg * grad"),
    ("averaged twice", LINEAR, "* grad", "* grad / batch_size"),
    ("labels mismatched", LINEAR, "y[rows]", "y[np.random.choice(len(X), batch_size)]"),
    ("first examples only", LINEAR, "choice(len(X),", "choice(batch_size,"),
    ("same batch", LINEAR, "np.random.choice(len(X), batch_size)", "np.arange(batch_size) * 2"),
    ("batch size", LINEAR, "len(X), batch_size)", "len(X), len(X))"),
    ("ends early", LINEAR, "* grad", "* grad; break"),
    ("lowest score", LINEAR, "argmax(axis=1)", "argmin(axis=1)"),
    ("wrong axis", LINEAR, "argmax(axis=1)", "argmax(axis=0)"),
    ("score for class", LINEAR, "argmax(axis=1)", "max(axis=1)"),
    ("no square root", KNN, "np.sqrt", ""),
    ("cross term’s sign", KNN, "- 2 *", "+ 2 *"),
    ("cross term’s factor", KNN, "- 2 *", "-"),
    ("farthest vote", KNN, "dists.argsort", "(-dists).argsort"),
    ("nearest only", KNN, ":k]", ":1]"),
    ("nearest left out", KNN, ":k]", "1:k + 1]"),
    ("tie", KNN, "np.bincount(row).argmax()", "max(row, key=list(row).count)"),
]
# fmt: on


@pytest.mark.parametrize("row", WRONG, ids=[row[0] for row in WRONG])
def test_each_mistake_is_named_in_the_one_function_that_has_it(row):
    assert [each.slips for each in reports(*row[1:]).values() if not each.ok] == [[row[0]]]


def test_every_logistic_mistake_is_tried():
    assert {each.name for each in LOGISTIC_MISTAKES} - {row[0] for row in WRONG} == {
        "squared error"
    }


@pytest.mark.parametrize(
    ("source", "edits", "said"),
    [
        (LINEAR, ("* grad", "* grad * 0.9**it"), "neither plain SGD"),
        (LAYERS, ("p /= ", "np.NaN; p /= "), "np.NaN, which was removed in NumPy 2"),
        (LAYERS, ("p /= ", "{}.iteritems(); p /= "), "only Python 2"),
        ("def svm_loss(W, b, X, y): pass", (), "it takes (W, b, X, y)"),
        ("def mse_loss(x, y): return np.mean(x**2), 2 * x / x.size", (), "not those of the SVM"),
        ("def cross_entropy(probs, y): return -np.log(probs[0, y])", (), "it takes (probs, y)"),
        (SVM, ("loss, dW", "loss"), "returns no gradient"),
        (
            "def cost(X, y, theta): return np.mean((X @ theta - y) ** 2) / 2",
            (),
            "linear regression",
        ),
        (
            "def hinge(w, X, y, lam): return (1 - y * (X @ w)).mean() + w @ w, w",
            (),
            "gives no loss",
        ),
    ],
    ids=[
        "decay",
        "numpy",
        "python 2",
        "bias",
        "another loss",
        "probabilities",
        "loss alone",
        "regression",
        "binary svm",
    ],
)
def test_what_cannot_be_checked_is_never_called_wrong(source, edits, said):
    found = list(reports(source, *edits).values())
    assert exit_status(found) == 2
    (report,) = [each for each in found if not each.ok]
    assert "not supported" in report.verdict
    assert said in report.verdict


def test_a_loop_may_call_its_loss_twice_in_each_step():
    found = reports(LINEAR, "* grad", "* grad; self.loss(X, y, reg)")
    assert found["LinearClassifier.train"].ok


def test_a_class_can_be_named():
    assert list(reports(LINEAR, name="Softmax")) == ["Softmax.loss"]


def test_a_bound_method_is_checked_on_a_copy_of_its_object():
    class Model:
        def __init__(self, weights):
            self.W = weights

        def hinge_loss(self, X, y):
            scores = X @ self.W.T
            terms = np.maximum(0, scores - scores[range(len(y)), y][:, None] + 1)
            return terms.sum() / len(y) - 1

    model = Model("untouched")
    report = check_loss(model.hinge_loss)
    assert report.ok
    assert "W as (K, D)" in report.advice
    assert model.W == "untouched"


def test_a_list_of_indices_is_named_as_removed_from_numpy():
    def softmax_loss(x, y):
        true = [np.arange(len(y)), y]
        log_p = x - np.logaddexp.reduce(x, axis=1, keepdims=True)
        return -log_p[true].mean()

    report = check_loss(softmax_loss)
    assert (report.ok, report.supported) == (False, False)
    line = softmax_loss.__code__.co_firstlineno + 3
    assert f"line {line} indexes an array with a list" in report.verdict


def test_the_name_says_which_loss_it_is():
    names = {"np": np}
    exec(SOFTMAX.replace("f(", "softmax_loss(") + SVM.replace("f(", "softmax_too("), names)
    assert check_loss(names["softmax_loss"]).ok
    assert check_loss(names["softmax_too"]).slips == ["the other loss"]


def test_a_notebook_shows_the_advice_and_the_matrices():
    report = checked(SVM, "G / n", "G")
    report.remarks.append("<b>")
    page = report._repr_html_()
    assert "not averaged" in page
    assert page.count("<table>") == len(report.inputs) + len(report.results) == 8
    assert page.count("outline") == sum(len(table.wrong) for table in report.results) > 0
    assert "&lt;b&gt;" in page
    assert report.advice in repr(report)


def test_tensors_are_checked_if_pytorch_is_there_and_else_it_is_asked_for(tmp_path):
    (path := tmp_path / "mine.py").write_text(TENSORS)
    with StudentFile(path) as file:
        (report,) = check_file(file, None, None)
    if importlib.util.find_spec("torch"):
        assert report.ok
    else:
        assert not report.supported
        assert "needs the package torch" in report.verdict


def test_a_function_is_given_tensors_if_its_file_imports_torch(monkeypatch):
    class Tensor(np.ndarray):
        def mm(self, other):
            return self @ other

    torch = types.ModuleType("torch")
    torch.from_numpy = lambda array: array.view(Tensor)
    monkeypatch.setitem(sys.modules, "torch", torch)
    (report,) = reports(f"import torch\n{SVM}", "X @ W", "X.mm(W)").values()
    assert report.ok
    assert "in PyTorch tensors" in report.advice
