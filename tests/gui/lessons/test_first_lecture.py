"""Walks each lesson of the first lecture, and checks that every scene shows what it claims."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linearlens.engine.analysis.templates import cifar_templates
from linearlens.engine.timeline.moment import Moment
from linearlens.gui.lessons.gallery import LessonGallery
from linearlens.gui.lessons.model import Page
from tests.gui.audit import text_faults, texts
from tests.gui.by_hand import falls
from tests.gui.support import open_window, walk


@dataclass
class Seen:
    """What was on show after one press of Page Down."""

    page: Page
    moment: Moment
    values: dict
    options: dict

    def __getitem__(self, name):
        panel, key = name.split(".")
        return self.values[panel][key]

    def number(self, name):
        return float(re.sub("[,%]", "", self[name]).replace("−", "-"))

    @property
    def answer(self):
        return self.page.choices[self.page.answer - 1]

    @property
    def scores(self):
        params = self.moment.params
        return self.moment.inputs.rows(slice(None)) @ params[:, :-1].T + params[:, -1]

    @property
    def accuracy(self):
        return np.mean(self.scores.argmax(axis=1) == self.moment.data.train.y)


def give(lesson):
    """Each (scene, reveal) of a lesson, presented on a small projector."""
    window, seen = open_window(size=(1024, 768)), {}
    try:
        window.presenter.start(full_screen=False)
        for place in walk(window, lesson):
            caption = window.audience.caption_bar.text
            assert not re.search(r"[…\[]", caption), place
            page = window.player.scene.pages[place[1]]
            assert "**" not in "".join(texts(window.audience.caption_bar)), place
            assert len(page.reasons) == len(page.choices), place
            assert not window.notices, place
            assert not window.stage.crowded_out, place
            panels = {key: window.stage.panels[key] for key in window.stage.shown}
            seen[place] = Seen(
                page,
                window.session.moment,
                {key: panel.values() for key, panel in panels.items()},
                {key: panel.options for key, panel in panels.items()},
            )
    finally:
        window.close()
    return seen


def scene(seen, number):
    return [each for place, each in seen.items() if place[0] == number]


def likeness(rows, others):
    """The correlation of each row with its partner."""
    return np.array([np.corrcoef(a, b)[0, 1] for a, b in zip(rows, others, strict=True)])


def test_every_lessons_summary_fits_its_card(window_on):
    window = window_on("worked-svm")
    window.resize(1024, 768)
    cards = LessonGallery(window).cards
    for card in cards:
        card.resize(card.sizeHint())
    assert [fault for card in cards for fault in text_faults(card)] == []


def test_pixels_small_changes_go_further_than_another_class():
    seen = give("pixels")
    assert (seen[2, 0]["pixels.shape"], seen[3, 0]["pixels.count"]) == ("32 × 32 × 3", "3,072")
    assert 0 <= seen[1, 2].number("pixels.value") <= 255

    challenges = [each.options["perturb"] for each in scene(seen, 4)[:5]]
    kinds = ["turn", "lighting", "background", "deformation", "occlusion"]
    assert [each.kind for each in challenges] == kinds
    assert {each.source for each in challenges} == {"wide-photo"}
    assert challenges[1].amount == -50, "every value is halved"
    assert all(each.number("perturb.distance") > 0 for each in scene(seen, 4))

    asked, moved = scene(seen, 5)
    assert (asked.number("perturb.distance"), asked.answer) == (0, "Another kind of shoe")
    assert round(moved.options["perturb"].amount / 100 * 28) == 3
    assert moved["perturb.other_class"] == "sneaker"
    assert moved.number("perturb.distance") > moved.number("perturb.other_distance")
    assert all(each["perturb.after"] is None for each in scene(seen, 4) + scene(seen, 5))


def test_neighbours_vote_are_tuned_on_validation_and_cost_more():
    seen = give("neighbours")
    *right, wrong = scene(seen, 1)
    assert [each["neighbours.votes"] for each in right] == ["1 of 1", "3 of 5", "4 of 5"]
    assert all(each["neighbours.verdict"] == each["neighbours.truth"] for each in right)
    assert (wrong["neighbours.truth"], wrong["neighbours.verdict"]) == ("bag", "dress")

    one, many = scene(seen, 2)
    assert one.number("plane.wrong") == 0 < many.number("plane.wrong")
    assert many.number("plane.val_accuracy") > one.number("plane.val_accuracy")

    asked, swept, tested = scene(seen, 3) + scene(seen, 4)
    assert asked.answer == "Validation"
    assert "sweep" not in asked.values
    assert swept.number("sweep.first_train_accuracy") == 100
    assert swept.number("sweep.first_val_accuracy") < swept.number("sweep.val_accuracy")
    assert swept["sweep.test_accuracy"] is None
    assert tested["sweep.best"] == swept["sweep.best"]
    assert tested.number("sweep.test_accuracy") == pytest.approx(80, abs=3)

    kept = seen[6, 0]
    assert (kept["neighbours.knn_memory"], kept["neighbours.linear_memory"]) == (
        "7.13 MB",
        "31.4 kB",
    )


def test_clusters_settle_without_labels_and_are_not_the_classes():
    seen = give("clusters")
    assert seen[1, 1].accuracy > 0.97
    assert not seen[1, 1].options["clusters"].reveal
    for moves in (scene(seen, 2)[1:], scene(seen, 3)):
        assert falls([each.number("clusters.inertia") for each in moves])
        assert moves[-1]["clusters.phase"] == "settled"
    assert seen[2, 4].number("clusters.inertia") < seen[2, 1].number("clusters.inertia") / 2
    assert seen[4, 0].answer == "No, some are mixed"
    assert seen[4, 0].options["clusters"].step == 0
    assert seen[4, 1].moment.data.class_names[1:3] == ["pullover", "coat"]
    assert 70 < seen[4, 1].number("clusters.purity") < 80


def test_scores_are_dot_products_plus_a_bias():
    seen = give("scores")
    assert seen[1, 0].moment.data.train.x.ravel().tolist() == [56, 231, 24, 2]
    assert seen[3, 0].accuracy == 1
    sums = [each.number("matrices.running_sum") for each in scene(seen, 2)[:4]]
    assert sums == pytest.approx(np.cumsum([0.2 * 56, -0.5 * 231, 0.1 * 24, 2.0 * 2]))
    assert seen[2, 4]["matrices.scores"] == "−97.9, 434.7, 61.95"
    assert seen[3, 0]["matrices.scores"] == "−96.8, 437.9, 60.75"

    asked, edited = seen[3, 1], seen[3, 2]
    wins = asked.scores[0, 0] + 2.5 * np.array([56, 231, 24, 2]) > asked.scores.max()
    assert np.flatnonzero(wins).tolist() == [asked.page.answer - 1]
    assert (edited.moment.params - asked.moment.params)[0].tolist() == [0, 2.5, 0, 0, 0]
    assert (asked["matrices.prediction"], edited["matrices.prediction"]) == ("bird", "cat")

    for reason, pixel in zip(asked.page.reasons, (56, 231, 24, 2), strict=True):
        assert re.findall(r"\d+(?:\.\d)?", reason) == ["2.5", str(pixel), f"{2.5 * pixel:g}"]

    assert cifar_templates().params[:, :-1].shape == (10, 3072)
    summed = seen[5, 2]
    assert summed["evidence.class"] == summed["evidence.true_class"]
    assert summed.number("evidence.score") == pytest.approx(summed.scores[0].max(), abs=0.005)


def test_templates_emerge_and_differ_from_the_means():
    seen = give("templates")
    noise, early, trained = (each.moment.params[:, :-1] for each in scene(seen, 1)[:3])
    assert likeness(noise, trained).mean() < 0.3 < 0.6 < likeness(early, trained).mean()

    train = seen[2, 0].moment.data.train
    means = np.array([train.x[train.y == klass].mean(axis=0).ravel() for klass in range(3)])
    assert (seen[2, 0].answer, seen[2, 0].moment.iteration) == ("No, different", 0)
    # Pullover, coat and shirt have nearly one mean, and three different templates.
    weights, tops, partners = seen[2, 1].moment.params[:, :-1], [0, 1, 2], [1, 2, 0]
    assert likeness(means[tops], means[partners]).min() > 0.9
    assert likeness(weights[tops], weights[partners]).max() < 0.7

    own, other = scene(seen, 3)
    assert own["evidence.class"] == own["evidence.true_class"]
    assert other.number("evidence.score") < 0 < own.number("evidence.score")

    matches = seen[4, 0]
    assert matches["matches.class"] == "sneaker"
    ends = ("highest", "own_lowest", "lowest")
    assert falls([matches.number(f"matches.{end}_score") for end in ends])

    stored = cifar_templates()
    deer, horse = (each.options["templates"].marked for each in (seen[5, 0], seen[6, 0]))
    assert (stored.class_names[deer], stored.class_names[horse]) == ("deer", "horse")
    pictures = stored.params[:, :-1].reshape(10, 32, 32, 3)
    assert pictures[deer].mean(axis=(0, 1)).argmax() == 1
    assert np.corrcoef(pictures[horse].ravel(), pictures[horse, :, ::-1].ravel())[0, 1] > 0.8
    redness = pictures[horse, ..., 0] - pictures[horse, ..., 1]
    heads = (32 * np.array(seen[6, 1].options["templates"].rings)).astype(int)
    assert (redness[heads[:, 1], heads[:, 0]] > np.median(redness)).tolist() == [True, True]


def test_svm_loss_is_revealed_stepped_to_zero_and_weighted():
    seen = give("svm-loss")
    table = scene(seen, 2)[-1]
    losses = [table.number(f"scores.loss_{number}") for number in (1, 2, 3)]
    assert (losses, table["scores.mean"]) == ([2.9, 0, 12.9], "5.27")
    assert seen[1, 0].page.answer == np.argmax(losses) + 1
    assert [each.options["scores"].reveal for each in scene(seen, 2)] == [1, 2, 3, 6, 7, 9, -1]

    first = seen[4, 0]
    true = np.take_along_axis(first.scores, first.moment.data.train.y[:, None], axis=1)
    loss = np.maximum(0, first.scores - true + 1).sum(axis=1).mean() - 1
    assert first.answer == f"About {loss:.0f}" == "About 9"

    descent = scene(seen, 6)
    assert [each.number("scores.mean") for each in descent] == [5.27, 4.2, 3.13, 0]
    assert descent[-1].accuracy == 1
    np.testing.assert_array_equal(descent[-1].scores[1], descent[0].scores[1])

    even, weighted, stepped = scene(seen, 7)
    np.testing.assert_array_equal(weighted.scores, even.scores)
    assert weighted.number("scores.mean") == round((5 * 2.9 + 12.9) / 3, 2)
    assert stepped.number("scores.loss_1") == 0 < descent[1].number("scores.loss_1")
    assert stepped["scores.loss_3"] == descent[1]["scores.loss_3"]


def test_margin_penalizes_a_narrow_win_and_gives_a_way_down():
    seen = give("margin")
    assert [each.number("hinge.lead") for each in scene(seen, 1)] == [-1.9, -0.3, -0.3]
    assert [each.number("hinge.term") for each in scene(seen, 1)] == [2.9, 1.3, 1.3]

    assert seen[2, 0].answer == "Small"
    assert {each.number("hinge.lead") for each in scene(seen, 2)} == {0.4}
    assert [each.number("hinge.term") for each in scene(seen, 2)[1:]] == [0.6, 0.1, 0]

    before, after = scene(seen, 3)
    assert before.number("hinge.free") == 0
    assert after.number("hinge.free") > 5 * after.number("hinge.in_band") > 0

    _, start, end = scene(seen, 4)
    x, y = start.moment.inputs.rows(slice(None)), start.moment.data.train.y
    for nudge in ([0.1, 0], [-0.1, 0], [0, 0.1], [0, -0.1]):
        nudged = start.scores + np.outer(x @ nudge, [1, 0])
        assert np.mean(nudged.argmax(axis=1) == y) == start.accuracy
    assert (start.accuracy, end.accuracy) == (0, 1)
    assert end.number("landscape.loss") < start.number("landscape.loss") / 20


def best_line(train):
    """The accuracy of the best cut of two classes, at any of 720 angles."""
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    labels = train.y[np.argsort(train.x @ [np.cos(angles), np.sin(angles)], axis=0)]
    right = np.cumsum(labels == 0, axis=0) + train.y.sum() - np.cumsum(labels == 1, axis=0)
    return right.max() / len(train)


def test_limits_lines_separate_only_the_blobs():
    seen = give("limits")
    blobs = seen[1, 4]
    assert blobs.number("plane.train_accuracy") > 97
    assert (blobs.options["plane"].arrows, blobs.options["plane"].margins) == (True, True)

    assert seen[2, 0].answer == "Never"
    for trained in (seen[2, 1], seen[3, 1]):
        assert trained.accuracy <= best_line(trained.moment.data.train) < 0.8
    assert seen[3, 1].moment.data.train.y.mean() == 0.5, "chance level"
    assert seen[4, 0].number("plane.val_accuracy") > 97

    modes = seen[5, 1]
    train, params = modes.moment.data.train, modes.moment.params
    assert 0.8 < modes.accuracy < 0.93
    assert LogisticRegression(C=1e4).fit(train.x, train.y).score(train.x, train.y) < 0.93
    along = modes.moment.inputs.transform(np.array([[-2.8, 0], [0, 0], [2.8, 0]]))
    assert (along @ params[:, :-1].T + params[:, -1]).argmax(axis=1).tolist() == [0, 0, 0]
