"""Reading a task's goal, and the record of solved tasks."""

from datetime import datetime

import numpy as np
import pytest

from linearlens.engine import Run, load_dataset
from linearlens.engine.common.errors import LensError
from linearlens.gui.lessons.reading import read_lesson
from linearlens.gui.lessons.task.goals import parse_condition, standing_of
from linearlens.gui.lessons.task.limits import LOOKS, OPTION_TITLES, check_changeable
from linearlens.gui.lessons.task.numbers import NUMBERS
from linearlens.gui.lessons.task.progress import TaskProgress, TaskRecord


def standing(text, value, first=None, **others):
    condition = parse_condition(text)
    return standing_of(condition, lambda name: others.get(name, value), first)


@pytest.mark.parametrize(
    ("text", "value", "holds"),
    [
        ("loss < 0.2", 0.19, True),
        ("loss < 0.2", 0.2, False),
        ("loss<=0.2", 0.2, True),
        ("loss ≥ 1/4", 0.25, True),
        ("loss == 0", 1e-8, True),
        ("loss > 0", 1e-8, False),
        ("l2 > 1e-8", 1e-7, True),
        ("loss != 1", 2, True),
        ("loss != 1", None, False),
        ("val_accuracy >= 90%", 0.9, True),
        ("plane.val_accuracy >= 0.9", "89.5%", False),
        ("perturb.distance > 1,500", "1,581", True),
        ("hinge.lead < -1", "−1.90", True),
        ("descent.rate < 0.5", "1/3", True),
        ("matrices.prediction == 'cat'", "cat", True),
        ('Who: matrices.prediction = "a: b"', "a: b", True),
        ("matrices.prediction != 'cat'", "dog", True),
        ("matrices.prediction > 3", "cat", False),
    ],
)
def test_whether_a_condition_holds(text, value, holds):
    assert standing(text, value).holds is holds


def test_a_condition_says_how_near_it_is():
    near = standing("loss < 0.2", 0.4, first=1.0)
    assert near.sentence == "Training loss: 0.4 (goal < 0.2, not met)"
    assert near.nearness == pytest.approx(0.75)
    assert standing("loss < 0.2", 3.0, first=1.0).nearness == 0
    assert standing("loss < 0.2", 0.19999).value == "0.19999"
    assert standing("loss < val_loss", 1.0, val_loss=2.0).wanted == "goal < 2"
    assert standing("Widest: margin >= 2.4 (secret)", 1.0)[:3] == ("Widest", "1", "too low")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("loss", "is not a condition"),
        ("__import__('os').getcwd() == 1", "is not a condition"),
        ("los < 1", "“los” is not a panel's figure"),
        ("loss < 1 and step < 2", "each condition on its own"),
        ("loss < 2 * 3", "no arithmetic"),
        ("loss < 0,2", "is not a number"),
        ("loss < nan", "“nan” is not"),
        ("matrices.prediction == cat", "goes in quotes"),
        ("loss == 'cat'", "only a panel's figure"),
        ("val_accuracy > 90", "0.9 or 90%"),
    ],
)
def test_a_mistake_in_a_condition_is_named(text, cause):
    with pytest.raises(LensError, match=cause):
        parse_condition(text)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("task.goal = ['loss <']", r"line 6 \(scene 1, task, goal 1\): “loss <” is not"),
        ("task.goal = []", "task, goal"),
        ("task.goal = ['scores.mean < 1']", "reads the panel 'scores'"),
        ("task.goal = ['loss < 1']\ntask.may_change = ['rate']", "line 7 .*“rate” is not a set"),
        ("task.goal = ['loss < 1']\ntask.hints = ['{lost}']", "{lost} is not a figure"),
        ("task.goal = ['loss < 1']\n[[scene.reveal]]", "has no reveals"),
        ("task.goal = ['loss < 1']\ntask.solution.options.picture.file = 'a'", "'picture'"),
    ],
)
def test_a_mistake_in_a_lesson_file_is_named(tmp_path, lines, cause):
    path = tmp_path / "week.toml"
    start = "title = 'T'\n[[scene]]\ntitle = 'S'\npanels = ['curve']\ntask.text = 'Go'\n"
    path.write_text(start + lines, "utf-8")
    with pytest.raises(LensError, match=cause):
        read_lesson(path)


def test_the_limits_name_real_options():
    names = [f"{panel}.{option}" for panel, options in LOOKS.items() for option in options]
    for name in (*names, *OPTION_TITLES):
        assert check_changeable(name) == name


def test_the_first_solution_is_kept_across_launches(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEARLENS_HOME", str(tmp_path))
    blank = TaskRecord(lesson="L", scene_id="a", title="T")
    progress = TaskProgress()
    progress.keep(blank.model_copy(update={"hints_used": 2}))
    assert progress.solved_tasks() == []
    assert TaskProgress().record_like(blank).hints_used == 2
    solved = blank.model_copy(update={"hints_used": 2, "solved_at": datetime.now().astimezone()})
    progress.keep(solved, b"picture")
    progress.keep(solved.model_copy(update={"saw_solution": True}))
    (tmp_path / "tasks" / "damaged.json").write_text("{")
    later = TaskProgress()
    assert later.solved_tasks() == [solved]
    assert later.picture_of(solved) == b"picture"


@pytest.mark.parametrize("target", ["0,500", "-0,500", "−0,500"])
def test_a_decimal_comma_is_not_read_as_thousands(target):
    with pytest.raises(LensError, match="is not a number"):
        parse_condition(f"hinge.lead < {target}")


def test_a_goal_can_name_the_baseline_and_the_balanced_accuracy():
    run = Run(load_dataset("imbalanced"))
    run.edit_params(np.array([[0.0, 0, 1], [0, 0, 0]]))
    run.evaluate()
    moment = run.moment()
    assert parse_condition("balanced_accuracy > baseline_accuracy").name == "balanced_accuracy"
    assert NUMBERS["balanced_accuracy"].read(moment, moment) == 0.5
    assert NUMBERS["baseline_accuracy"].read(moment, moment) == np.mean(run.data.val.y == 0)
