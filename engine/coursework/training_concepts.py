"""Practice questions on training a classifier. Answers are computed from the numbers shown."""

import math

import numpy as np
from numpy.random import RandomState

from linearlens.engine import one_weight, polynomial
from linearlens.engine.common.arrays import Floats
from linearlens.engine.coursework.classifier_concepts import LETTERS, NAMES, SVM
from linearlens.engine.coursework.loss_problems import CLASS_NAMES
from linearlens.engine.coursework.problem import (
    ROUNDED_TOLERANCE,
    Blank,
    Problem,
    choice,
    figures,
    remark,
    trend,
)
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.model.losses.softmax import Softmax
from linearlens.engine.model.objective import example_slopes, penalty
from linearlens.engine.settings import Settings
from linearlens.engine.training.length import training_steps

OUTCOMES = ("converges from one side", "lands at once", "overshoots but converges", "diverges")


def logits_problem(random: RandomState) -> Problem:
    scores = random.choice(np.arange(-4, 9) / 2, 3, replace=False)
    label, other = map(int, random.choice(3, 2, replace=False))
    amount = int(random.randint(2, 6))
    changes = {
        "every logit": (np.ones(3), "Each exponential gains the same factor, which cancels."),
        f"the logit of {NAMES[label]}": (np.eye(3)[label], "The correct class gains probability."),
        f"the logit of {NAMES[other]}": (np.eye(3)[other], "It takes probability from the rest."),
    }
    where = str(random.choice(list(changes)))
    direction, why = changes[where]
    before, after = (Softmax().value(s, label) for s in (scores, scores + amount * direction))
    hint = "Softmax depends only on the differences between the logits."
    return Problem(
        f"The correct class is {NAMES[label]}. What does adding {amount} to {where} do to the "
        "cross-entropy loss?",
        [NumberTable.of("s", scores, NAMES)],
        [trend("the loss", before, after, hint)],
        [
            remark("Before", "The loss is", before),
            remark("After", "The loss is", after),
            remark("Why", why),
        ],
    )


def initial_loss_problem(random: RandomState) -> Problem:
    classes = int(random.randint(3, 41))
    scores = np.zeros(classes)
    hinge = SVM.value(scores, 0)
    entropy = Softmax().value(scores, 0)
    entropy_mistakes = {
        "the logarithm is to base 10": math.log10(classes),
        "the probability is given, not its −ln": 1 / classes,
        "the minus sign is lost": -entropy,
    }
    return Problem(
        "There are K classes, and every weight and bias is 0. What is the SVM loss with ε = 1, and "
        "what is the cross-entropy loss, to two decimals?",
        [NumberTable.of("K", [classes])],
        [
            Blank("SVM", hinge, {"the correct class is counted too": classes}),
            Blank("cross-entropy", entropy, entropy_mistakes, tolerance=ROUNDED_TOLERANCE),
        ],
        [
            remark("SVM", "Each incorrect class adds one margin, so it is K − 1 =", hinge),
            remark("Cross-entropy", "Each class has p = 1/K, and ln K is", entropy),
        ],
    )


def learning_rate_problem(random: RandomState) -> Problem:
    rate = float(random.choice([0.1, 0.25, 0.5, 1, 1, 1.25, 1.5, 1.8, 2.5, 3]))
    start = float(random.choice([-2, 0, 2, 8, 10, 14]))
    weights = one_weight.descend(start, rate, 3).weights
    before, after = weights[:2] - one_weight.BEST_WEIGHT
    factor = after / before
    outcome = [factor > 0, factor == 0, -1 < factor < 0, factor < -1].index(True)
    mistakes = {
        "the step goes uphill: it is added, not subtracted": 2 * start - weights[1],
        "the learning rate is left out": one_weight.BEST_WEIGHT,
    }
    hint = "Compare the distance from the minimum, and its side, before and after the step."
    return Problem(
        "The loss is L = (w − 6)² / 2. Take one step of gradient descent, with learning rate α. "
        "What does w do as the steps go on?",
        [NumberTable.of("w", [start]), NumberTable.of("α", [rate])],
        [Blank("new w", weights[1], mistakes), choice("w", OUTCOMES, outcome, hint)],
        [
            remark("New weight", "dL/dw = w − 6, so w − α (w − 6) is", weights[1]),
            remark("Path", f"w goes {figures(weights)}."),
            remark("Why", "Each step multiplies w − 6 by 1 − α, which is", factor),
        ],
    )


def epochs_problem(random: RandomState) -> Problem:
    batch = int(random.choice([8, 20, 32, 50, 100]))
    count = batch * int(random.choice([5, 10, 25, 40]))
    epochs = int(random.randint(2, 7))
    steps = training_steps(count, batch, epochs)
    mistakes = {
        "only one epoch is counted": steps / epochs,
        "each example takes a step": count * epochs,
        "each epoch takes one step": epochs,
    }
    hint = "An epoch uses every example once, however they are grouped."
    after = training_steps(count, batch // 2, epochs) * (batch // 2)
    given = {"examples": count, "batch size": batch, "epochs": epochs}
    return Problem(
        "How many steps does SGD take in these epochs? If the batch size is halved, what happens "
        "to the number of examples that it reads in them?",
        [NumberTable.of(title, [value]) for title, value in given.items()],
        [Blank("steps", steps, mistakes), trend("examples read", steps * batch, after, hint)],
        [
            remark("Steps", f"{epochs} × {count} / {batch} =", steps),
            remark("Half the batch", "There are twice the steps, each noisier, for the same work."),
        ],
    )


def rows_problem(random: RandomState) -> Problem:
    while True:
        scores = random.randint(-10, 41, 4) / 10
        labels = random.randint(4, size=1)
        if abs(SVM.score_differences(scores[None], labels) - SVM.margin).min() > 0.05:
            break
    hints = {
        "svm": ("SVM", "A class that is a full margin below the true one has a derivative of 0."),
        "softmax": ("cross-entropy", "The derivative is p − t, and no probability is 0 or 1."),
    }
    blanks = []
    working = []
    for name, (title, hint) in hints.items():
        derivatives = example_slopes(scores[None], labels, Settings(loss=name))[0]
        moving = int(np.count_nonzero(derivatives))
        blanks.append(Blank(title, moving, {}, hint=hint))
        text = f"dL/ds is {figures(derivatives)}. The count of those that are not 0 is"
        working.append(remark(title, text, moving))
    return Problem(
        f"The correct class is {CLASS_NAMES[labels[0]]}. One step is taken on this example, with "
        "no regularization. How many rows of W change under the SVM loss with ε = 1, and how many "
        "under cross-entropy?",
        [NumberTable.of("s", scores, CLASS_NAMES)],
        blanks,
        working,
    )


def velocity_problem(random: RandomState) -> Problem:
    rule = Settings(optimizer="momentum", momentum=0.5).update_rule
    while True:
        swinging = random.choice([4, 8, 12]) * np.array([1.0, -1.0, 1.0])
        steady = np.full(3, float(random.choice([2, 4, 6])))
        gradients = np.array([swinging, steady])[random.permutation(2)]
        memory = rule.empty_memory(np.zeros(2))
        velocities = []
        for count, gradient in enumerate(gradients.T, 1):
            velocity, memory = rule.update(gradient.copy(), memory, count)
            velocities.append(velocity.copy())
        if velocity[0] != velocity[1]:
            break
    hint = "Gradients that agree add up, and those that alternate partly cancel."
    paths = np.transpose(velocities)
    return Problem(
        "Each row has one weight’s derivative g at three steps in a row. Momentum starts at v = 0, "
        "and sets v ← 0.5 v + g. Which weight has the larger velocity after the third step?",
        [NumberTable.of("g", gradients, LETTERS[:2])],
        [choice("weight", LETTERS[:2], int(velocity.argmax()), hint)],
        [
            *(remark(f"Weight {LETTERS[i]}", f"v goes {figures(paths[i])}.") for i in range(2)),
            remark("Why", hint),
        ],
    )


def norms_problem(random: RandomState) -> Problem:
    total = int(random.choice([4, 6, 8]))
    firsts = random.choice(np.arange(-2, total // 2 + 1), 2, replace=False)
    weights = np.column_stack([firsts, total - firsts]).astype(float)
    hints = {
        "L1": "Add up the absolute values. The smaller sum is preferred.",
        "L2": "Add up the squares. The smaller sum is preferred.",
    }
    blanks = []
    working = []
    for name, hint in hints.items():
        settings = Settings(l1=float(name == "L1"), l2=float(name == "L2"))
        a, b = (penalty(np.append(w, 0)[None], settings)[0] for w in weights)
        preferred = [a < b, b < a, a == b].index(True)
        blanks.append(choice(f"{name} prefers", ("A", "B", "neither"), preferred, hint))
        working.append(remark(name, f"With λ = 1, A and B cost {figures([a, b])}."))
    return Problem(
        "On the input x = (1, 1), both rows of weights give the same score. Which does L1 "
        "regularization prefer, and which does L2?",
        [NumberTable.of("w", weights, LETTERS[:2])],
        blanks,
        [*working, remark("Why", "L2 favours weights that are spread evenly. L1 does not.")],
    )


def capacity_problem(random: RandomState) -> Problem:
    while True:
        results = polynomial.fit_every_degree(*polynomial.noisy_points(random.randint(10_000)))
        degrees = [random.randint(2), 3, random.randint(8, 10)]
        fits = [results[degree] for degree in degrees]
        train = np.round([fit.train_loss for fit in fits], 3)
        val = np.round([fit.test_loss for fit in fits], 3)
        # The three cases must be plain to see.
        if min(val[0], val[2]) > 2 * val[1] and train[0] > 3 * train[1] and val[2] < 10:
            break
    order = random.permutation(3)
    train, val = train[order], val[order]
    overfit = int(train.argmin())
    underfit = int(train.argmax())
    return Problem(
        "Three polynomials were fitted to the same ten points. These are their losses. Which one "
        "overfits, and which one underfits?",
        [NumberTable.of("training", train, LETTERS), NumberTable.of("validation", val)],
        [
            choice(
                "overfits", LETTERS, overfit, "It fits its own points far better than new ones."
            ),
            choice("underfits", LETTERS, underfit, "It fits even its own points badly."),
        ],
        [
            remark("Degrees", f"A, B and C have degrees {figures(np.array(degrees)[order])}."),
            remark("Overfitting", f"{LETTERS[overfit]} has a low training loss, and a wide gap."),
            remark("Underfitting", f"{LETTERS[underfit]} has a high loss on both sets."),
        ],
    )


def feature_problem(random: RandomState) -> Problem:
    names = ("x₁ + x₂", "x₁ × x₂", "x₁²", "x₂²")
    wanted = random.randint(len(names))
    while True:
        points = random.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], (6, 2))
        first, second = np.split(points[_features(points)[wanted].argsort()], 2)
        low, high = _features(first), _features(second)
        separates = (low.max(axis=1) < high.min(axis=1)) | (high.max(axis=1) < low.min(axis=1))
        if separates[wanted] and separates.sum() == 1:
            break
    hint = "Work it out for all six points. The two classes’ values must not overlap."
    return Problem(
        "Each row is a point (x₁, x₂). On which one feature can a threshold separate the classes?",
        [NumberTable.of("class A", first), NumberTable.of("class B", second)],
        [choice("feature", names, wanted, hint)],
        [
            remark(name, f"A has {figures(a)}, and B has {figures(b)}.")
            for name, a, b in zip(names, low, high, strict=True)
        ],
    )


def _features(points: Floats) -> Floats:
    x1, x2 = points.T
    return np.array([x1 + x2, x1 * x2, x1**2, x2**2])
