import subprocess
import sys
import zipfile

import numpy as np
import pytest

from linearlens.engine import LensError, Run, Settings, load_dataset, storage
from linearlens.engine.common.atomic import ChangedOnDisk, replacing, write_file
from linearlens.engine.data.editing import add_example, move_example
from linearlens.engine.search import random_search
from linearlens.engine.storage import manifest
from linearlens.engine.sweeps import open_test, sweep_grid, sweep_neighbours, sweep_setting
from linearlens.engine.timeline.experiment import Experiment
from linearlens.engine.timeline.undo import UNDO_DEPTH
from tests.engine.storage.test_storage import VERSION_1, eventful, rewritten
from tests.engine.tiny import fingerprint_of, made_up


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.lens"


def reopened(run, path):
    run.save(path)
    return Run.open(path)


def shapes(run):
    return [(each.branches, each.length) for each in run.moment().timelines]


def test_the_branches_from_before_a_data_edit_are_saved_past_the_undo_depth(path):
    run = eventful(load_dataset("blobs"))
    before = fingerprint_of(run)
    for number in range(UNDO_DEPTH + 5):
        run.change_data(add_example(run.data, [number, 0], 0))
    opened = reopened(run, path)
    assert shapes(opened) == [(2, 37), (1, 0)]
    assert np.array_equal(opened.data.train.x, run.data.train.x)
    opened.switch_data(1)
    assert fingerprint_of(opened) == before


def test_undoing_a_data_edit_keeps_only_what_was_trained_since(path):
    run = Run(data := load_dataset("blobs"))
    for place in range(3):
        run.change_data(move_example(run.data, 0, [place, 0]))
    run.undo()
    assert (run.data, shapes(run)) == (data, [(1, 0)])
    run.change_data(move_example(run.data, 0, [5, 0]))
    run.step(7)
    run.undo()
    opened = reopened(run, path)
    assert (shapes(opened), opened.moment().timeline) == ([(1, 0), (1, 7)], 1)


def test_going_to_another_version_and_undoing_there_drops_no_edit():
    run = Run(load_dataset("blobs"))
    run.step(2)
    run.change_data(edited := move_example(run.data, 0, [5, 0]))
    run.switch_data(1)
    run.change(l2=1)
    run.switch_data(2)
    run.undo()
    assert edited in [each.data for each in run.moment().timelines]


def test_a_version_1_file_is_saved_again_as_version_3_with_nothing_changed(path):
    old = Run.open(VERSION_1)
    new = reopened(old, path)
    assert b'"version":3' in zipfile.ZipFile(path).read("manifest.json")
    assert np.array_equal(new.data.val.x, old.data.val.x)
    for number, iteration in [(2, 19), (2, 37), (1, 30), (1, 4)]:
        for each in (old, new):
            each.switch(number, iteration)
        assert fingerprint_of(new) == fingerprint_of(old)


def with_experiments():
    run = Run(load_dataset("fashion", per_class=3, image_size=16))
    inputs, settings = run.preprocessing, run.settings
    rates = sweep_setting(inputs, settings.changed(l2=1), "learning_rate", [0.1, 1e9], 3)
    axes = {"learning_rate": [0.1, 1e9], "loss": ["svm", "softmax"]}
    outcomes = [
        rates,
        sweep_grid(inputs, settings, axes, steps=3).with_best_state_only(),
        sweep_setting(inputs, settings, "features", ["pixels", "hog"], 1),
        sweep_neighbours(inputs, [1, 3]),
        random_search(inputs, settings, 20),
    ]
    for number, outcome in enumerate(outcomes):
        run.timelines.record(Experiment(run.data, settings, {"number": number}, outcome))
    return run, outcomes


def test_sweeps_and_searches_come_back(path):
    run, (*sweeps, search) = with_experiments()
    *sweeps_back, search_back = (e.outcome for e in reopened(run, path).moment().experiments)
    assert sweeps[0].trials[1].diverged_at
    for old, new in zip(sweeps, sweeps_back, strict=True):
        assert [(*t[:3], *t[5:]) for t in new.trials] == [(*t[:3], *t[5:]) for t in old.trials]
        assert open_test(new) == open_test(old)
    assert search_back.evaluation == search.evaluation
    for name in ("losses", "accuracies", "params"):
        assert np.array_equal(getattr(search_back, name), getattr(search, name))


@pytest.mark.parametrize(
    "edit",
    [
        lambda saved: saved[0].update(planned=1),
        lambda saved: saved[0]["trials"][0].update(model=None),
        lambda saved: saved[0]["trials"][0].update(value=None),
        lambda saved: saved[0]["trials"][0].update(features="x"),
        lambda saved: saved[4].update(losses=saved[4]["params"]),
    ],
)
def test_a_damaged_experiment_says_so(path, edit):
    with_experiments()[0].save(path)
    rewritten(path, lambda fields, _: edit(fields["timelines"][0]["experiments"]))
    with pytest.raises(LensError, match="damaged"):
        Run.open(path)


def test_a_shorter_repeat_does_not_replace_an_experiment():
    run = Run(made_up())
    for tries in (5, 9, 3):
        search = random_search(run.preprocessing, run.settings, tries)
        run.timelines.record(Experiment(run.data, run.settings, {}, search))
    assert [each.size for each in run.moment().experiments] == [9]


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_MANIFEST_BYTES"])
def test_a_run_past_the_limits_on_unpacking_opens_unless_it_was_packed(path, monkeypatch, limit):
    monkeypatch.setattr(manifest, limit, 100)
    run = eventful(made_up())
    assert fingerprint_of(reopened(run, path)) == fingerprint_of(run)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", " " * 100_000)
    with pytest.raises(LensError, match="Too many bytes"):
        Run.open(path)


@pytest.mark.parametrize("data", ["worked-svm", "blobs", "fashion"])
def test_a_run_at_the_edge_of_overflow_opens(path, data):
    run = Run(load_dataset(data), Settings(learning_rate=1e3, squared=True, margin=1e9, l2=1e9))
    run.edit(np.full(run.weights.shape, 1e9) * np.arange(len(run.bias))[:, None])
    run.step(5)
    run.change(learning_rate=1e-30)
    run.step(2)
    run.measure_curves()
    assert fingerprint_of(reopened(run, path)) == fingerprint_of(run)


@pytest.mark.parametrize("name", ["table.csv", "arrays.npz", "link.lens"])
def test_a_run_is_not_saved_over_another_kind_of_file(tmp_path, make_link, name):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    np.savez(tmp_path / "arrays.npz", x=[1])
    if name == "link.lens":
        make_link(tmp_path / name, tmp_path / "table.csv")
    before = (tmp_path / name).read_bytes()
    with pytest.raises(LensError, match="not a Linear Lens run"):
        Run(made_up()).save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == before


def test_a_run_of_any_name_can_be_saved_again(tmp_path):
    run = reopened(Run(made_up()), tmp_path / "run.bin")
    run.step(2)
    assert reopened(run, tmp_path / "run.bin").iteration == 2


def test_a_file_that_changed_since_it_was_stamped_is_left_alone(path):
    snapshot = Run(made_up()).snapshot()
    stamp = storage.write(path, snapshot, expected=storage.write(path, snapshot))
    eventful(made_up()).save(path)
    with pytest.raises(ChangedOnDisk):
        storage.write(path, snapshot, expected=stamp)
    assert Run.open(path).iteration == 19


def test_the_next_write_removes_a_killed_writers_part_but_not_a_live_ones(tmp_path):
    killed = (
        "import os, pathlib, sys; from linearlens.engine.common.atomic import replacing\n"
        "with replacing(pathlib.Path(sys.argv[1])) as f: f.write(b'x'); f.flush(); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "a"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    (tmp_path / ".download.part").write_text("Another program's")
    with replacing(tmp_path / "b") as live:
        live.write(b"x")
        live.flush()
        write_file(tmp_path / "c", b"x")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".download.part", "b", "c"]


def near_the_largest_weights():
    run = Run(load_dataset("blobs"))
    run.edit_params(np.full(run.state.params.shape, 3e11))
    return run


def test_a_data_edit_that_would_blow_the_weights_up_is_refused(path):
    run = near_the_largest_weights()
    data = run.data
    with pytest.raises(LensError, match="too large for the edited data"):
        run.change_data(add_example(data, [1e4, 1e4], 0))
    assert run.data is data
    assert np.array_equal(reopened(run, path).state.params, run.state.params)


def test_a_starting_spread_that_would_blow_the_weights_up_is_refused(monkeypatch):
    run = Run(load_dataset("blobs"))
    monkeypatch.setattr("linearlens.engine.training.state.LARGEST_WEIGHT", 1e6)
    with pytest.raises(LensError, match="starting spread"):
        run.change(start_spread=1e9)
    assert run.settings == Run(run.data).settings


def test_a_run_that_was_saved_with_too_large_weights_opens_whole(path, monkeypatch):
    run = near_the_largest_weights()
    run.step(2)
    with monkeypatch.context() as unchecked:
        unchecked.setattr("linearlens.engine.timeline.changes.is_bounded", lambda params: True)
        run.change_data(add_example(run.data, [1e4, 1e4], 0))
    assert np.abs(run.state.params).max() > 1e12
    opened = reopened(run, path)
    assert shapes(opened) == shapes(run)
    assert np.array_equal(opened.state.params, run.state.params)


@pytest.mark.parametrize("optimizer", ["adam", "adagrad", "rmsprop"])
def test_a_run_whose_optimizer_overflowed_opens_and_goes_on_alike(path, optimizer):
    run = Run(load_dataset("fashion", per_class=2), Settings(optimizer=optimizer, l2=1e9))
    run.edit_params(np.pad([[9e11]], [(0, 9), (0, 784)]))
    run.step(2)
    assert np.isinf(run.state.memory[-1]).any()
    opened = reopened(run, path)
    for each in (run, opened):
        each.step(2)
    assert np.array_equal(opened.state.params, run.state.params)
