"""What a user made stays reachable, in the saved file too, and a drag floods no list."""

import inspect
import random
from itertools import count

import numpy as np
import pytest

from linearlens.engine import LensError, Run, Settings, load_dataset, what_if
from linearlens.engine.data import fingerprint, relabel
from linearlens.engine.data.drawing import blank_drawing, erased, painted
from linearlens.engine.data.editing import move_example
from linearlens.engine.timeline import safekeeping
from linearlens.engine.timeline.editor import Editor
from tests.engine.tiny import made_up

BLOBS = load_dataset("blobs")


@pytest.fixture(autouse=True)
def wait(monkeypatch):
    """Time stands still, but for two seconds at each call."""
    now = [0]
    monkeypatch.setattr(safekeeping, "perf_counter", lambda: now[0])
    return lambda: now.insert(0, now[0] + 2)


def on_show(run):
    return fingerprint(run.data), run.iteration, run.state.params.tobytes()


def reachable(run, tmp_path):
    """All that the menus of the saved and reopened run lead to."""
    run.save(tmp_path / "run.lens")
    run = Run.open(tmp_path / "run.lens")
    found = set()
    for timeline in run.moment().timelines:
        run.switch_data(timeline.number)
        for branch in (*run.moment().branches, *run.moment().deleted):
            for step in range(branch.length + 1):
                run.switch(branch.number, step)
                found.add(on_show(run))
            for _ in branch.replaced:
                run.restore_weights(branch.number)
                found.add(on_show(run))
    return found


def some_weights(run, seed):
    return np.random.default_rng(seed).normal(size=run.state.params.shape)


def sizes(run):
    moment = run.moment()
    return len(moment.timelines), len(moment.branches), len(moment.branch.replaced)


def drawing():
    run = Run(painted(blank_drawing(2), np.eye(2), 0))
    run.change_data(painted(run.data, -np.eye(2), 1))
    return run


def relabelled():
    run = Run(made_up(shape=(4, 4, 1)))
    other = run.data.class_names[(run.data.train.y[0] + 1) % 2]
    run.change_data(relabel(run.data, "train", 0, other))
    return run


def trained():
    run = Run(made_up(shape=(4, 4, 1)), Settings(optimizer="adam"))
    run.step(5)
    return run


def imported():
    run = Run(made_up(shape=(4, 4, 1)))
    run.restart_from(some_weights(run, 0))
    return run


EDITS = {
    "zero": what_if.zero_weights,
    "double": what_if.scale_weights,
    "shuffle labels": what_if.shuffle_labels,
    "shuffle pixels": lambda run: run.data.is_images and what_if.shuffle_pixels(run),
    "import": lambda run: run.restart_from(some_weights(run, 1)),
    "edit": lambda run: run.edit_params(some_weights(run, 2)),
    "pixel range": lambda run: run.change(pixel_range=255),
    "seed": lambda run: run.change(seed=3),
    "afresh": Run.start_afresh,
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("make", [drawing, relabelled, trained, imported])
def test_no_edit_erases_work_however_soon_it_follows(make, edit, tmp_path):
    run = make()
    before = on_show(run)
    EDITS[edit](run)
    assert {before, on_show(run)} <= reachable(run, tmp_path)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_stood_for_two_seconds_is_reachable(seed, wait, tmp_path):
    pick = random.Random(seed).choice
    run = Run(BLOBS)
    run.step()
    fresh = count(10)
    acts = [
        *[what_if.zero_weights, what_if.scale_weights, what_if.shuffle_labels, Run.leave_race],
        lambda run: run.step(2),
        lambda run: run.seek(max(0, run.iteration - 1)),
        lambda run: run.change(l2=1 / next(fresh), optimizer=pick(["sgd", "adam"])),
        lambda run: run.race("margin", [1, 2]),
        lambda run: run.switch(pick(run.moment().branches).number),
        lambda run: run.switch_data(pick(run.moment().timelines).number),
        lambda run: run.restart_from(some_weights(run, next(fresh))),
        *[lambda run: run.edit_params(some_weights(run, next(fresh)))] * 3,
        *[lambda run: run.change_data(move_example(run.data, 0, [next(fresh), 0]))] * 2,
        lambda run: (run.edit_params(some_weights(run, next(fresh))), run.undo()),
    ]
    stood = set()
    for _ in range(40):
        pick(acts)(run)
        if pick([True, False]):
            wait()
            stood.add(on_show(run))
    assert stood <= reachable(run, tmp_path)


@pytest.mark.parametrize("racers", [1, 2])
def test_a_drag_keeps_only_what_it_began_from(racers, wait):
    run = Run(BLOBS)
    if racers > 1:
        run.race("margin", [1, 2])
    run.step(3)
    branches = sizes(run)[1]
    for place in range(50):
        run.edit(bias=[place, 0, 0])
    assert sizes(run) == (1, branches, 1)
    for drags in (1, 2):
        for place in range(50):
            run.change_data(move_example(run.data, drags, [place, 0]))
        assert sizes(run) == (1 + drags, racers, 0)
        wait()


def test_a_slider_keeps_nothing(wait):
    run = imported()
    for value in range(1, 20):
        run.change(l2=value, seed=value)
        wait()
    assert sizes(run) == (1, 1, 0)


def test_corrections_share_one_timeline(wait):
    run = relabelled()
    for row in range(1, 5):
        wait()
        run.change_data(relabel(run.data, "train", row, run.data.class_names[0]))
    assert sizes(run) == (1, 1, 0)


def test_strokes_share_one_timeline_and_an_erased_drawing_stays(wait):
    run = drawing()
    for stroke in range(2, 20):
        wait()
        run.change_data(painted(run.data, np.eye(2) * stroke, stroke % 2))
    assert sizes(run) == (1, 1, 0)
    whole = run.data
    wait()
    run.change_data(erased(whole, lambda points: points[:, 0] > 10))
    run.switch_data(1)
    assert run.data is whole


def test_a_run_that_the_user_named_outlives_a_correction():
    run = relabelled()
    run.rename(1, "Mine")
    run.change_data(relabel(run.data, "train", 1, str((run.data.train.y[1] + 1) % 3)))
    run.switch_data(1)
    assert run.moment().branch.name == "Mine"


def test_undo_takes_the_weights_that_it_brings_back_off_the_list():
    run = trained()
    what_if.zero_weights(run)
    run.undo()
    assert sizes(run) == (1, 1, 0)
    with pytest.raises(LensError, match="No edit has overwritten"):
        run.restore_weights(1)


def test_restored_weights_train_on_as_if_never_edited():
    run, untouched = trained(), trained()
    what_if.zero_weights(run)
    run.step(4)
    run.restore_weights(1)
    for each in (run, untouched):
        each.step(3)
    assert on_show(run) == on_show(untouched)


def test_imported_weights_give_the_same_scores_in_another_pixel_range():
    run = imported()
    before = run.inputs(slice(None)) @ run.weights.T + run.bias
    run.change(pixel_range=255)
    after = run.inputs(slice(None)) @ run.weights.T + run.bias
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_one_stroke_is_work():
    assert Run(painted(blank_drawing(2), np.eye(2), 0)).snapshot().has_work
    assert not Run(BLOBS).snapshot().has_work


def test_every_edit_passes_the_keeper():
    public = {n: f for n, f in inspect.getmembers(Editor, inspect.isfunction) if n[0] != "_"}
    unwatched = {name for name, method in public.items() if method.__code__.co_name != "watched"}
    assert unwatched == {"begin_first", "undo", "outside_any_drag"}
