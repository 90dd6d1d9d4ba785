"""Walks each lesson of the second lecture, and checks that every scene shows what it claims."""

import re
from typing import NamedTuple

import numpy as np
import pytest

from linearlens.engine import Run
from linearlens.engine.analysis.predictions import predict_split
from linearlens.engine.explain.wording import MINUS
from linearlens.engine.one_weight import flat_points
from linearlens.engine.polynomial import fit_polynomial, noisy_points
from linearlens.engine.settings import FULL_BATCH, Settings
from linearlens.engine.timeline.moment import Moment
from linearlens.engine.training.evaluation import evaluate
from linearlens.engine.training.state import take_step
from tests.gui.by_hand import falls
from tests.gui.support import open_window, walk


class Seen(NamedTuple):
    """What was on show after one press of Page Down."""

    moment: Moment
    values: dict
    options: dict
    answer: str | None
    sweep: object

    def __getitem__(self, name):
        numbers = self.numbers(name)
        assert len(numbers) == 1
        return numbers[0]

    def numbers(self, name):
        text = self.values[name].replace(MINUS, "-").removesuffix("%")
        return [float(part) for part in text.split(", ")]

    @property
    def result(self):
        return evaluate(self.moment.inputs, [self.moment.state])[0]

    @property
    def loss(self):
        return self.result.train.loss

    @property
    def weights(self):
        return self.moment.params[:, :-1]

    @property
    def losses(self):
        return losses_of(self.moment.branch)

    @property
    def path(self):
        """Class 0's two weights along the run."""
        return path_of(self.moment.branch)

    @property
    def racers(self):
        return [racer.branch for racer in self.moment.racers]

    def differs_from(self, other):
        return set(self.moment.settings.differences(other.moment.settings))


def path_of(branch):
    return np.array([state.params[0, :2] for state in branch.path])


def losses_of(branch):
    return np.array([each.train.loss for each in branch.evaluations])


@pytest.fixture
def lesson(qapp):
    window = open_window("blobs")

    def seen_in(name):
        seen = {}
        for place in walk(window, name):
            panels = {key: window.stage.panels[key] for key in window.stage.shown}
            page = window.player.scene.pages[place[1]]
            assert "…" not in window.audience.caption_bar.text, place
            assert not re.search(r"\[\w+ has no ", window.audience.caption_bar.text), place
            assert len(page.reasons or ()) == len(page.choices or ()), place
            seen[place] = Seen(
                window.session.moment,
                {key: value for panel in panels.values() for key, value in panel.values().items()},
                {key: panel.options for key, panel in panels.items()},
                page.answer and page.choices[page.answer - 1],
                panels["sweep"].sweep if "sweep" in panels else None,
            )
        assert not window.notices
        return seen

    yield seen_in
    window.close()


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def check_the_rare_class_scenes(at):
    plain = at[8, 2]
    data = plain.moment.data
    assert np.bincount(data.train.y).tolist() == [19 * 40, 40]
    assert at[8, 0].answer == "We cannot tell yet"
    for split in ("train", "val"):
        assert not predict_split(plain.moment.inputs, plain.moment.state, split).predicted.any()
    assert plain["accuracy"] == plain["baseline_accuracy"] == 95
    assert plain["count"] == data.val.y.sum()

    before, weighted = at[9, 0], at[9, 3]
    assert (before["recall"], before["balanced_accuracy"]) == (0, 50)
    healthy, ill = weighted.moment.settings.class_weights
    assert ill / healthy == pytest.approx(19)
    assert min(weighted["recall"], weighted["balanced_accuracy"]) > 70
    assert weighted["precision"] < 25
    assert weighted["accuracy"] < before["accuracy"]

    usual, lower, lowest = (at[10, page] for page in range(3))
    assert usual.answer == "Recall rises"
    assert (lowest.moment.params == plain.moment.params).all()
    assert usual["recall"] < lower["recall"] < lowest["recall"]
    assert lower["false_positive_rate"] < lowest["false_positive_rate"]
    assert lowest["recall"] == pytest.approx(weighted["recall"], abs=10)
    assert lowest["auc"] > 0.75


def test_softmax(lesson):
    at = lesson("softmax")
    assert [at[1, page].options["softmax"].reveal for page in range(5)] == [0, 1, 2, 3, 4]
    assert at[1, 2]["p"] == pytest.approx(softmax([3.2, 5.1, -1.7])[0], abs=1e-3)
    assert at[1, 4]["softmax_loss"] == 2.04
    check_the_rare_class_scenes(at)

    assert [at[2, page]["softmax_loss"] for page in range(3)] == [0.079, 2.04, 6.16]
    assert at[4, 3]["softmax_mean"] == 2.76

    assert at[5, 0].answer == "Only cross-entropy"
    assert falls([-at[5, page]["score"] for page in (1, 2, 3)])
    assert falls([*(at[5, page]["softmax_loss"] for page in (1, 2, 3)), 0])
    assert {at[5, page]["svm_loss"] for page in range(4)} == {0}
    assert at[5, 3]["softmax_loss"] > at[5, 3].options["softmax"].full_bar / 10

    assert at[6, 0].answer == "The log of 4"
    assert at[6, 1].loss == pytest.approx(np.log(4))
    assert at[6, 2]["p"] > 0.5


def test_descent(lesson):
    at = lesson("descent")
    assert (at[1, 0]["slope"], at[1, 1]["slope"], at[1, 1]["loss"]) == (6, 0, 0)

    assert at[2, 0].answer == "Five"
    flats = flat_points(at[2, 1].options["descent"].ripple).weights
    assert np.count_nonzero(abs(flats - 6) < 9) == 5

    assert (at[4, 0]["weight"], at[4, 0]["next_weight"]) == (12, 10)
    weights = [at[5, page]["weight"] for page in range(3)]
    assert (weights[0], at[5, 0]["slope"], at[5, 0].answer) == (10, 4, "Shorter")
    assert weights[0] - weights[1] == pytest.approx(4 / 3, abs=1e-3)
    assert weights[2] == pytest.approx(6, abs=0.2)

    small, right, large, diverging = (at[6, page]["loss"] for page in range(4))
    assert right < large < small < at[1, 0]["loss"] < diverging
    assert at[6, 2]["slope"] * (at[6, 2]["next_weight"] - 6) < 0

    assert at[7, 0]["search_loss"] < 0.1
    assert at[8, 0]["passes"] < at[8, 0]["tries"] / 4
    assert at[8, 0]["run_accuracy"] > 2 * at[8, 0]["search_accuracy"]


def test_sgd(lesson):
    at = lesson("sgd")
    assert at[1, 2].differs_from(at[2, 1]) == {"batch_size"}
    assert (at[1, 2].result.seen, at[2, 1].result.seen) == (20_000, 640)
    assert at[2, 1].loss == pytest.approx(at[1, 2].loss, rel=0.03)

    full, some, one = map(losses_of, at[3, 0].racers)
    assert falls(full)
    assert some[-1] == pytest.approx(full[-1], rel=0.03)
    assert one[-1] > 1.2 * full[-1]
    assert (np.diff(one) > 0).sum() > 10

    assert at[4, 0].answer == "Lowest"
    runs = [*at[4, 1].moment.others, at[4, 1].moment.branch]
    assert [run.path[-1].settings.batch_size for run in runs] == [FULL_BATCH, 32, 1]
    assert {run.evaluations[-1].seen for run in runs} == {3000}
    assert falls([losses_of(run)[-1] for run in runs])

    assert len({at[5, page]["loss"] for page in (0, 1)}) == 2

    def jitter(values):
        return np.abs(np.diff(values[-len(values) // 4 :], axis=0)).mean()

    def turning(path):
        across, up = np.diff(path, axis=0).T
        return np.abs(np.diff(np.unwrap(np.arctan2(up, across)))).mean()

    exact, mini, single = (turning(path_of(branch)) for branch in at[6, 1].racers)
    assert 5 * exact < mini < single

    fixed, falling = map(losses_of, at[7, 0].racers)
    assert falling[-1] < 0.7 * fixed[-1]
    assert jitter(falling) < jitter(fixed) / 3


def test_gradient(lesson):
    at = lesson("gradient")
    errors = softmax([-2.85, 0.86, 0.28]) - [0, 0, 1]
    assert at[1, 0].answer == "Cat’s and dog’s"
    assert at[1, 1].numbers("errors") == pytest.approx(errors, abs=5e-4)
    assert at[3, 0].numbers("bias_gradient") == pytest.approx(errors, abs=1e-4)
    assert (at[3, 1]["loss"], at[3, 1]["loss_after"]) == (1.0402, 0.6329)

    for place, factors in {(3, 0): errors, (4, 0): [0, 1, -1], (4, 1): [1, 1, -2]}.items():
        moment = at[place].moment
        gradient = take_step(moment.inputs, moment.state).gradient
        assert gradient == pytest.approx(np.outer(factors, [-15, 22, -44, 56, 1]), rel=1e-4)

    assert at[3, 0]["running_sum"] == round(56 * errors[1], 1)

    phases = [at[5, page].values["phase"] for page in range(5)]
    assert phases == ["batch", "scores", "loss", "gradient", "update"]
    assert at[5, 4]["loss_after"] < at[5, 4]["loss_before"]
    real = at[5, 4].moment
    before, after = real.params[9], take_step(real.inputs, real.state).after.params[9]
    assert np.linalg.norm(after - before) > np.linalg.norm(before), "the step can be seen"

    assert falls([abs(at[6, page]["chord"] - at[6, page]["gradient"]) for page in range(3)])
    assert at[6, 2]["chord"] == at[6, 2]["gradient"] == round(56 * errors[1], 2)


def test_momentum(lesson):
    at = lesson("momentum")

    def crossings(path):
        """The ravine's floor is where the two weights cancel."""
        return np.count_nonzero(np.diff(np.sign(path.sum(axis=1))))

    def swing(branch):
        return -path_of(branch).sum(axis=1).min()

    strides = np.linalg.norm(np.diff(at[1, 1].path, axis=0), axis=1)
    assert (at[1, 0].moment.iteration, len(strides)) == (12, 12 + 28)
    assert strides[12:].sum() < strides[:12].sum() / 1.5
    assert strides[-1] < strides[0] / 4

    assert at[2, 0].answer == "Oscillate from wall to wall"
    assert at[2, 1].moment.state.rate == 10 * at[2, 0].moment.state.rate
    assert crossings(at[2, 0].path) <= 1
    assert crossings(at[2, 1].path) > 20
    assert at[2, 1].loss < at[2, 0].loss

    for plain, heavy in (at[3, 2].racers, at[4, 0].racers):
        differences = heavy.path[-1].settings.differences(plain.path[-1].settings)
        assert differences == {"optimizer": "momentum"}
        assert losses_of(heavy)[-1] < losses_of(plain)[-1] - 0.03
    assert swing(heavy) < swing(plain)

    # At none of these rates does plain descent get as low, even in twice the steps.
    for rate in np.arange(1, 8, 0.5):
        run = Run(at[4, 0].moment.data, plain.path[-1].settings.changed(learning_rate=rate))
        run.edit_params(plain.path[0].params)
        run.step(2 * plain.length)
        assert run.evaluate().train.loss > losses_of(heavy)[-1]

    slippery = losses_of(at[5, 0].racers[1])
    assert slippery[-1] > slippery.min() + 0.1

    nesterov, heavy = at[6, 0].racers
    assert swing(nesterov) < 0.8 * swing(heavy)

    adam = path_of(at[7, 0].racers[1])
    assert abs(adam[1] - adam[0]) == pytest.approx([at[7, 0].moment.state.rate] * 2, rel=1e-3)


def test_regularization(lesson):
    at = lesson("regularization")

    def likeness(a, b):
        return np.corrcoef(a.ravel(), b.ravel())[0, 1]

    def smoothness(seen):
        pictures = seen.weights.reshape(-1, 28, 28)
        return likeness(pictures[:, 1:], pictures[:, :-1])

    def share_near_zero(seen):
        return np.mean(abs(seen.weights) < 0.02 * abs(seen.weights).max())

    # The penalty's gain is from an ordinary start, and nothing else differs.
    assert at[1, 0].answer == "Far worse"
    for compared in (at[1, 1], at[4, 1]):
        assert compared.moment.settings.start_spread == Settings().start_spread
    assert at[1, 1].differs_from(at[1, 2]) == {"l2"}
    assert at[1, 1].moment.iteration == 300
    assert at[1, 1].loss == 0, "more training alone would change nothing"
    free, charged = at[1, 1].result, at[1, 2].result
    assert free.train.accuracy > 0.98
    assert charged.val.accuracy > free.val.accuracy + 0.03
    assert charged.train.accuracy - charged.val.accuracy < free.train.accuracy - free.val.accuracy

    assert at[2, 1].loss > 1.5 * at[2, 0].loss
    decaying = at[2, 2].moment
    unregularized = Run(decaying.data, decaying.settings.changed(l2=0))
    unregularized.edit_params(decaying.params)
    data_gradient = take_step(decaying.inputs, unregularized.state).gradient[:, :-1]
    rate = decaying.state.rate
    decayed = (1 - 2 * rate * decaying.settings.l2) * at[2, 2].weights - rate * data_gradient
    stepped = take_step(decaying.inputs, decaying.state).after.params[:, :-1]
    np.testing.assert_allclose(stepped, decayed, atol=1e-6)
    assert np.linalg.norm(at[2, 1].weights) < np.linalg.norm(at[2, 0].weights)

    assert smoothness(at[3, 0]) < 0.2 < 0.8 < smoothness(at[3, 1])
    assert share_near_zero(at[3, 1]) < 0.3 < 0.8 < share_near_zero(at[3, 2])

    assert at[4, 0].answer == "Rise, then fall"
    sweep = at[4, 1].sweep
    none, *_, strongest = sweep.trials
    assert none.value == 0
    assert none.train_accuracy > strongest.train_accuracy
    assert sweep.best.val_accuracy > max(none.val_accuracy + 0.03, strongest.val_accuracy + 0.1)


def test_overfitting(lesson):
    at = lesson("overfitting")
    level, line, cubic = (at[place]["train_loss"] for place in ((1, 0), (1, 1), (4, 0)))
    assert 5 * cubic < 0.9 * level < line < level

    assert at[2, 0].answer == "Degree 3"
    assert not at[2, 0].options["polynomial"].fit
    assert at[4, 1]["train_loss"] == 0
    assert 4 * at[4, 0]["test_loss"] < at[1, 1]["test_loss"] < at[4, 1]["test_loss"] / 10

    def change(degree):
        both = noisy_points().train, at[3, 1].options["polynomial"].points
        x = np.linspace(-0.9, 0.9)
        return np.subtract(*(fit_polynomial(points, degree)(x) for points in both)).std()

    assert change(9) > 5 * change(3)

    assert at[4, 0]["best_degree"] == 3
    assert at[4, 2]["degree"] == 9
    assert at[4, 2]["test_loss"] < 1.5 * at[4, 0]["test_loss"] < at[4, 1]["test_loss"]


def test_features(lesson):
    at = lesson("features")
    assert at[1, 0].answer == "x₁ × x₂"
    assert at[1, 0]["train_accuracy"] < 60
    assert min(at[place]["val_accuracy"] for place in ((1, 1), (2, 1), (3, 0))) >= 98
    product = at[1, 1].moment.inputs.name_of(abs(at[1, 1].weights[0]).argmax())
    assert {"1", "2"} <= set(product)

    assert at[5, 0].answer == "HOG"
    accuracy = {at[5, i].moment.settings.features: at[5, i].result.val.accuracy for i in range(3)}
    assert accuracy["hog"] - 0.03 > accuracy["pixels"] > accuracy["colour"]
    assert len({at[5, page].moment.iteration for page in range(3)}) == 1

    assert at[6, 0]["val_accuracy"] > at[6, 0]["first_val_accuracy"] + 2
    assert at[6, 0].values["test_accuracy"] is None
    assert at[6, 1]["test_accuracy"] == pytest.approx(at[6, 1]["val_accuracy"], abs=3)
