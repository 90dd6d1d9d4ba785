"""What each panel shows now, in a sentence or two for a screen reader.

Nothing here runs until a screen reader asks. Numbers that the panel has not yet revealed are left
out.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from linearlens.engine.explain.wording import branch_labels, fixed, percent
from linearlens.gui.panels.base import Panel
from linearlens.gui.panels.shared.slide import Slide

FIGURE = re.compile(r"\{(\w+)\}")
NOT_READY = "Its numbers are not ready yet."

# The names in braces are keys of the panel's `values`. A sentence is left out while any of its
# values is unknown.
SENTENCES = {
    "landscape": [
        "A map of the loss on {examples}. At the present weights it is {loss}.",
        "The lowest loss on the map is {lowest}.",
    ],
    "hinge": [
        "The selected example’s smallest score difference is {lead}, against {rival}.",
        "Of the next batch’s differences, {wrong} are negative, {in_band} are inside the margin "
        "of {margin}, and {free} are past it.",
    ],
    "templates": [
        "Each class’s weights, as a picture. The largest in size is {largest_weight}.",
        "The selected weight of {class} is {weight}.",
    ],
    "step": [
        "At step {step}, the {phase} phase of the next step, on a batch of {batch_size}.",
        "The weight of {class} for {weight} has a gradient of {gradient}, and goes from "
        "{old_value} to {new_value}. The batch’s loss goes from {loss_before} to {loss_after}.",
    ],
    "evidence": [
        "For {class}, the positive products add up to {for} and the negative ones to {against}. "
        "With a bias of {bias}, the score is {score}.",
        "The prediction is {predicted}.",
    ],
    "paint": [
        "With {changed_pixels} pixels painted, the image is predicted to be {predicted}.",
        "It is of {true_class}, whose score difference is {score_difference}.",
    ],
    "matches": [
        "For {class}, the highest score is {highest_score}, on an example of {highest_class}.",
        "The lowest is {lowest_score}, on an example of {lowest_class}.",
    ],
    "confusion": [
        "At step {step}, {split} accuracy is {accuracy}. The worst class is {worst_class}, at "
        "{worst_accuracy}.",
        "The selected cell counts {count} of {true_class} predicted as {predicted_class}.",
    ],
    "pixels": [
        "The image is {shape}, which is {count} numbers.",
        "The selected value is {value}, at {pixel}.",
    ],
    "perturb": [
        "The changed image is at a distance of {distance} from the original.",
        "An image of {other_class} is at {other_distance}.",
        "The prediction was {before}, and is now {after}.",
    ],
    "features": [
        "The classifier is given {features}, which is {inputs} numbers.",
        "It predicts {prediction}.",
    ],
    "neighbours": [
        "The query is of {truth}. Its {k} nearest neighbours vote for {verdict}, with {votes}.",
        "kNN keeps {knn_memory} and takes {knn_time} to predict. The linear model keeps "
        "{linear_memory} and takes {linear_time}.",
    ],
    "clusters": [
        "k-means with {k} clusters of {examples} examples, at step {step}.",
        "The inertia is {inertia}.",
    ],
    "plane": [
        "A plot of {points} training points, of which {wrong} are misclassified.",
        "Validation accuracy is {val_accuracy}.",
    ],
    "descent": [
        "At step {step}, the weight is {weight}, the loss {loss} and the derivative {slope}. The "
        "learning rate is {rate}.",
    ],
    "search": [
        "Gradient descent has a loss of {run_loss} and an accuracy of {run_accuracy}.",
        "The best of {tries} guesses has {search_loss} and {search_accuracy}.",
    ],
    "sweep": [
        "The best trial is {best}, with a training accuracy of {train_accuracy} and a validation "
        "accuracy of {val_accuracy}.",
        "Its test accuracy is {test_accuracy}.",
    ],
    "dataset": ["There are {train} training, {val} validation and {test} test examples."],
}


def describe_panel(panel: Panel[Any]) -> str:
    if not panel.mask().isEmpty():
        return "It is blank until a later page."
    if unavailable := panel.unavailable(panel.session.moment):
        return unavailable[0]
    if isinstance(panel, Slide):
        words = (passage.text for passage, _ in panel.canvas.plan.passages)
        return "; ".join(words) or panel.help
    if panel.id in DESCRIBERS:
        return " ".join(DESCRIBERS[panel.id](panel)) or NOT_READY
    if panel.id in SENTENCES:
        return " ".join(_filled(panel, *SENTENCES[panel.id])) or NOT_READY
    figures = (
        f"{name.replace('_', ' ')}: {text}." for name, text in panel.values().items() if text
    )
    return " ".join([panel.help, *figures])


def _filled(panel: Panel[Any], *sentences: str) -> Iterator[str]:
    """Fill in the panel's values, and skip any sentence that needs an unknown one."""
    values = panel.values()
    for sentence in sentences:
        if all(values[name] for name in FIGURE.findall(sentence)):
            yield sentence.format_map(values)


def _curve(panel: Panel[Any]) -> Iterator[str]:
    moment = panel.session.moment
    now = moment.evaluation
    if now is None:
        return
    first = moment.branch.evaluation_at(0)
    start = f", from {fixed(first.train.loss, 3)} at the start" if first and now.iteration else ""
    yield f"At step {now.iteration:,}, the training loss is {fixed(now.train.loss, 3)}{start}."
    if now.val:
        accuracy = percent(now.val.accuracy)
        yield f"On validation, the loss is {fixed(now.val.loss, 3)} and the accuracy {accuracy}."


def _runs(panel: Panel[Any]) -> Iterator[str]:
    moment = panel.session.moment
    racers = [racer.branch for racer in moment.racers]
    shown = racers or [each for each in moment.branches if each.pinned or each is moment.branch]
    for name, branch in zip(branch_labels(shown), shown, strict=True):
        if result := branch.evaluation_at(moment.iteration if racers else branch.length):
            loss = fixed(result.train.loss, 3)
            yield f"{name}: a training loss of {loss} at step {result.iteration:,}."


def _scores(panel: Any) -> Iterator[str]:
    sheet = panel.sheet()
    scores = sheet.scores
    focus = sheet.focus
    listed = (
        f"{sheet.names[k]} {scores.text(scores.values.item(focus, k))}" for k in sheet.classes
    )
    yield f"The scores of {sheet.titles[focus]} are: {', '.join(listed)}."
    true, predicted = (sheet.names[each[focus]] for each in (scores.labels, scores.predicted))
    yield f"It is of {true}, and is predicted to be {predicted}."
    if sheet.steps_revealed(focus) == sheet.reveal_steps:
        yield from _filled(panel, "Its loss is {loss}.")
    yield from (f"The {each.title} is {each.text}." for each in sheet.summaries if each.text != "?")


def _softmax(panel: Panel[Any]) -> Iterator[str]:
    from_stage = {
        "The correct class is {true_class}, whose logit is {score}.": 0,
        "Its probability is {p}.": 2,
        "The cross-entropy loss is {softmax_loss}.": 4,
        "The SVM loss is {svm_loss}.": 5,
    }
    shown = (text for text, stage in from_stage.items() if stage <= panel.options.reveal)
    return _filled(panel, *shown)


def _matrices(panel: Any) -> Iterator[str]:
    """Each visible matrix, row by row, with a question mark for each hidden number."""
    if page := panel.figure.page:
        for name, rows in page.texts.items():
            if (name, 0, 0) in panel.figure.cells:
                written = "; ".join(", ".join(text.strip() for text in row) for row in rows)
                yield f"{name}: {written}."


def _polynomial(panel: Any) -> Iterator[str]:
    options = panel.options
    for degree in options.compare or [options.degree]:
        result = panel.results[degree]
        val = f" and a validation loss of {fixed(result.test_loss, 3)}" if options.test else ""
        yield f"Degree {degree} has a training loss of {fixed(result.train_loss, 3)}{val}."


DESCRIBERS: dict[str, Callable[[Any], Iterator[str]]] = {
    "curve": _curve,
    "runs": _runs,
    "scores": _scores,
    "softmax": _softmax,
    "matrices": _matrices,
    "polynomial": _polynomial,
}
