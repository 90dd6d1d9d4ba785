"""Practice questions on how classifiers behave. Answers are computed from the numbers shown."""

from itertools import product

import numpy as np
from numpy.random import RandomState

from linearlens.engine.clusters import clusters_from
from linearlens.engine.common.arrays import Floats, Ints
from linearlens.engine.coursework.loss_problems import CLASS_NAMES, small_model, weights_table
from linearlens.engine.coursework.problem import Blank, Problem, choice, figures, remark, trend
from linearlens.engine.coursework.table import NumberTable
from linearlens.engine.explain.wording import significant
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.model.losses.svm import Svm
from linearlens.engine.model.objective import example_slopes
from linearlens.engine.neighbours import find_neighbours
from linearlens.engine.settings import Settings

NAMES = CLASS_NAMES[:3]
LETTERS = ("A", "B", "C")
SVM = Svm(1.0, False)
# Points have whole coordinates below this.
GRID = 4


def distance_problem(random: RandomState) -> Problem:
    while True:
        width = random.randint(1, 4)
        bright = random.randint(4, 10)
        original = np.zeros(7)
        original[1 : 1 + width] = bright
        moved = np.roll(original, random.randint(1, 3))
        other = original.copy()
        other[-random.randint(1, 4) :] = random.randint(3, 10)
        found = find_neighbours(np.array([moved, other]), np.arange(2), original[None], 2, "l1")
        distances = found.distances[0][found.rows[0].argsort()].astype(float)
        if distances[0] != distances[1]:
            break
    names = ("moved", "other")
    hint = "Compare each pixel only with the one in the same place."
    return Problem(
        "Each row is an image of seven pixels. The second is the original, moved. The third shows "
        "another object. Work out the L1 distance of each from the original: the sum of the "
        "absolute differences. Which is nearer?",
        [NumberTable.of("pixels", [original, moved, other], ["original", *names])],
        [
            Blank("moved", distances[0], {"the differences keep their signs": 0.0}, hint=hint),
            Blank("other", distances[1], {}, hint=hint),
            choice("nearer", names, int(found.rows[0, 0]), "The nearer has the smaller distance."),
        ],
        [
            remark("Moved", f"The sum of {figures(abs(moved - original))} is", distances[0]),
            remark("Other", f"The sum of {figures(abs(other - original))} is", distances[1]),
            remark("Why", "A pixel distance does not know that a moved object is the same one."),
        ],
    )


def validation_problem(random: RandomState) -> Problem:
    names = ("k = 1", "k = 5", "k = 15", "k = 45")
    while True:
        train = np.array([100, *sorted(random.choice(range(78, 92), 3, replace=False))[::-1]])
        val, test = random.choice(range(60, 78), (2, 4), replace=False)
        best = int(val.argmax())
        if best and best != test.argmax():
            break
    mistakes = {
        "the validation accuracy is reported, which the choice has flattered": val[best],
        "the test set chooses k": test.max(),
        "the training accuracy is reported": train[best],
    }
    columns = {"training": train, "validation": val, "test": test}
    return Problem(
        "These are a kNN classifier’s accuracies, in percent. Which k should you choose, and what "
        "accuracy should you then report for new data?",
        [
            NumberTable.of(title, column, names if column is train else ())
            for title, column in columns.items()
        ],
        [
            choice("choose", names, best, "One of the three sets is there to make this choice."),
            Blank("report", test[best], mistakes, hint="Use the set that had no say in k."),
        ],
        [
            remark("Choose", f"Validation accuracy is highest at {names[best]}."),
            remark("Report", "The test set had no say in that, so its accuracy is", test[best]),
        ],
    )


def kmeans_problem(random: RandomState) -> Problem:
    while True:
        points = np.sort(random.choice(20, 6, replace=False)).astype(float)
        centroids = np.sort(random.choice(points, 2, replace=False))
        updated = clusters_from(points[:, None], centroids[:, None]).step().step()
        means = updated.centres.ravel()
        is_exact = np.allclose(means, means.round(2))
        if is_exact and centroids.mean() not in points and (means != centroids).all():
            break
    members = [points[updated.assignments == cluster] for cluster in range(2)]
    blanks = []
    working = []
    for letter, own, old, mean in zip("AB", members, centroids, means.tolist(), strict=True):
        mistakes = {
            "the sum is not divided by the count": own.sum(),
            "every point is averaged, not only the cluster’s": points.mean(),
            "the centroid is not moved": old,
        }
        blanks.append(Blank(f"new {letter}", mean, mistakes))
        working.append(remark(f"Centroid {letter}", f"The mean of {figures(own)} is", mean))
    return Problem(
        "Take one round of k-means on these six numbers: assign each to its nearest centroid, and "
        "then update the centroids. Where do they move?",
        [NumberTable.of("points", points[None]), NumberTable.of("centroids", centroids, "AB")],
        blanks,
        working,
    )


def prediction_problem(random: RandomState) -> Problem:
    while True:
        params, x, _ = small_model(random, 3, 2)
        bias = np.eye(3)[2]
        klass = random.randint(3)
        changes = {
            "5 is added to every bias": (params + 5 * bias, "Every score rises by 5"),
            "W and b are doubled": (2 * params, "Every score doubles"),
            "every sign in W and b is flipped": (-params, "Every score changes sign"),
            f"5 is added to the bias of {NAMES[klass]}": (
                params + 5 * np.outer(np.eye(3)[klass], bias),
                "That one score rises by 5",
            ),
        }
        change = str(random.choice(list(changes)))
        changed, effect = changes[change]
        before, after = (scores_of(x[None], each)[0] for each in (params, changed))
        if len(set(before)) == len(set(after)) == 3:
            break
    hint = "Work out what the change does to each score. The largest wins."
    return Problem(
        f"The scores are s = W x + b. Suppose that {change}. Which class is predicted then?",
        [weights_table(params), *map(NumberTable.of, "xbs", (x, params[:, -1], before))],
        [choice("class", NAMES, int(after.argmax()), hint)],
        [
            remark("Scores", f"{effect}: {figures(after)}."),
            remark("Prediction", f"Only their order matters, and {NAMES[after.argmax()]} is top."),
        ],
    )


def template_problem(random: RandomState) -> Problem:
    while True:
        template = random.choice([-2.0, -1.0, 1.0, 2.0], 4)
        images = random.choice([0.0, 1.0], (3, 4))
        images[random.randint(3)] = 1
        scores = scores_of(images, np.append(template, 0)[None])[:, 0]
        if len(set(scores)) == 3 and template.min() < 0 < template.max():
            break
    hint = "A bright pixel under a negative weight counts against the class."
    return Problem(
        "One row of W is folded into a 2 × 2 template. In the images, 1 is bright and 0 is dark. "
        "Which image gets the highest score for this class?",
        [
            NumberTable.of(title, values.reshape(2, 2))
            for title, values in zip(("template", *LETTERS), (template, *images), strict=True)
        ],
        [choice("image", LETTERS, int(scores.argmax()), hint)],
        [
            remark("Dot products", f"A, B and C score {figures(scores)}."),
            remark("Why", "A good match is bright where the weights are positive, and only there."),
        ],
    )


def doubling_problem(random: RandomState) -> Problem:
    wanted = random.randint(3)
    hint = "Doubling W doubles each score difference, but not the margin."
    while True:
        scores = random.choice(np.arange(-8, 13) / 4, 3, replace=False)
        label = int(random.randint(3))
        before, after = SVM.value(scores, label), SVM.value(2 * scores, label)
        blank = trend("the SVM loss", before, after, hint)
        if blank.value == wanted:
            break
    return Problem(
        f"The scores are s = W x, the correct class is {NAMES[label]}, and the margin is ε = 1. "
        "What does doubling W do to this example’s SVM loss?",
        [NumberTable.of("s", scores, NAMES)],
        [blank],
        [
            remark("Before", "The loss is", before),
            remark("After", f"The scores are {figures(2 * scores)}, and the loss is", after),
            remark("Why", "The prediction stays, but every win and every loss is twice as wide."),
        ],
    )


def margin_problem(random: RandomState) -> Problem:
    scores = random.choice(np.arange(-20, 51), 4, replace=False) / 10
    label = int(scores.argmax())
    differences = np.delete(SVM.score_differences(scores[None], np.array([label]))[0], label)
    mistakes = {
        "only the lowest score is compared": differences.max(),
        "the score differences are added": differences.sum(),
        "the true score is given": scores[label],
    }
    return Problem(
        f"The correct class is {CLASS_NAMES[label]}. What is the largest margin ε at which this "
        "example’s SVM loss is still 0?",
        [NumberTable.of("s", scores, CLASS_NAMES)],
        [Blank("margin", differences.min(), mistakes, hint="Every hinge term must be 0.")],
        [
            remark("Differences", f"The true score is higher by {figures(differences)}."),
            remark("Margin", "No difference may be below it, so it is", differences.min()),
        ],
    )


def zero_gradient_problem(random: RandomState) -> Problem:
    while True:
        scores = random.randint(-10, 41, (3, 3)) / 10
        labels = random.randint(3, size=3)
        is_still = ~example_slopes(scores, labels, Settings(loss="svm")).any(axis=1)
        differences = SVM.score_differences(scores, labels)
        # Require a second correctly classified example, so that picking a correct one is not
        # enough.
        is_tempting = (scores.argmax(axis=1) == labels).sum() > 1
        if is_still.sum() == 1 and is_tempting and abs(differences - SVM.margin).min() > 0.05:
            break
    titles = [f"{letter}: {NAMES[label]}" for letter, label in zip(LETTERS, labels, strict=True)]
    hint = "It is not enough for the correct class to win. It must win by the margin."
    return Problem(
        "Each column has one example’s correct class and its scores. Under the SVM loss with "
        "ε = 1, which example adds nothing to the gradient?",
        [NumberTable.of(titles[i], scores[i], () if i else NAMES) for i in range(3)],
        [choice("example", LETTERS, int(is_still.argmax()), hint)],
        [
            remark("Losses", f"A, B and C have {figures(SVM.values(scores, labels))}."),
            remark("Why", "Past the margin the hinge loss is flat, so its derivative is 0."),
        ],
    )


def separable_problem(random: RandomState) -> Problem:
    is_wanted = bool(random.randint(2))
    while True:
        points = np.column_stack(np.divmod(random.choice(GRID**2, 5, replace=False), GRID))
        first, second = points[:3], points[3:]
        weights = _separating_weights(first, second)
        if (weights is not None) == is_wanted:
            break
    if weights is None:
        why = "The triangle of A’s points meets the segment between B’s, so no line fits between."
    else:
        why = (
            f"With w = ({figures(weights)}), w · x is at most "
            f"{significant((first @ weights).max())} in A, and at least "
            f"{significant((second @ weights).min())} in B."
        )
    hint = "Join the points of each class. A line fits between only if the two shapes do not meet."
    return Problem(
        "Each row is a point in the plane. Sketch them. Are the two classes linearly separable?",
        [NumberTable.of("class A", first), NumberTable.of("class B", second)],
        [choice("separable", ("yes", "no"), int(weights is None), hint)],
        [remark("Why", why)],
    )


def _separating_weights(first: Ints, second: Ints) -> Floats | None:
    """The smallest integer weights that score all of `second` above all of `first`, or None.

    The separating directions form a cone, bounded by the normals of two lines through the points.
    The sum of those normals lies inside the cone, and its coordinates are at most 2 × GRID, so
    larger weights need not be tried.
    """
    values = range(-2 * GRID, 2 * GRID + 1)
    tried = np.array(sorted(product(values, values), key=lambda w: abs(w[0]) + abs(w[1])), float)
    separates = (first @ tried.T).max(axis=0) < (second @ tried.T).min(axis=0)
    return tried[separates.argmax()] if separates.any() else None
