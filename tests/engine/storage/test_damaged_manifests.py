"""Whatever is wrong in a manifest or an array, a run is refused by name, or opens and works."""

import io
import json
import random
import zipfile
from dataclasses import replace
from functools import reduce
from operator import getitem

import numpy as np
import pytest

from linearlens.engine import LensError, Run, what_if
from linearlens.engine.data import relabel
from linearlens.engine.explain.sweeps import trial_text, warnings_on_best, warnings_on_values
from linearlens.engine.explain.wording import branch_labels
from linearlens.engine.search import random_search
from linearlens.engine.storage.exports import curve_csv
from linearlens.engine.storage.sweep_table import sweep_csv
from linearlens.engine.sweeps import sweep_grid, sweep_neighbours, sweep_setting
from linearlens.engine.timeline.experiment import Experiment
from tests.engine.storage.test_storage import eventful, rewritten
from tests.engine.tiny import made_up

NUMBERS = [0, 1, 2, -1, 1000, 2**32, 2**53 - 1, 10**400, 0.5, 1e308, float("nan")]
OTHERS = [None, True, "", "run/1", [], {}]
SPOILED_ARRAYS = [
    lambda array: array[:0],
    lambda array: array[1:],
    lambda array: array[None],
    lambda array: array.ravel()[0],
    lambda array: np.zeros(array.shape, bool),
    lambda array: np.zeros(array.shape, "U1"),
    lambda array: np.full_like(array, -1) if array.dtype.kind != "u" else array,
]


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    """A file that uses every part of the format."""
    run = eventful(replace(made_up(), notes=("A note.",)))
    run.change(seed=9, schedule="step")
    run.step(2)
    what_if.zero_weights(run)
    inputs, settings = run.preprocessing, run.settings
    outcomes = [
        sweep_setting(inputs, settings, "l2", [0, 1], 1),
        sweep_grid(inputs, settings, {"learning_rate": [0.1, 1e9], "l2": [1]}, steps=3),
        sweep_neighbours(inputs, [1, 3]),
        random_search(inputs, settings, 5),
    ]
    for number, outcome in enumerate(outcomes):
        run.timelines.record(Experiment(run.data, settings, {"number": number}, outcome))
    run.change_data(relabel(run.data, "train", 0, str((run.data.train.y[0] + 1) % 3)))
    run.race("margin", [1, 2])
    run.step(3)
    run.measure_curves()
    path = tmp_path_factory.mktemp("whole") / "run.lens"
    run.save(path)
    return path.read_bytes()


def places_in(value, place=()):
    """The path to every value inside a manifest."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield (*place, key)
        yield from places_in(value[key], (*place, key))


def places_by_field(content):
    """Grouped, so that a field is not picked more often for standing in a long list."""
    groups = {}
    for place in places_in(json.loads(zipfile.ZipFile(io.BytesIO(content)).read("manifest.json"))):
        field = tuple(key for key in place[:-1] if isinstance(key, str))
        name = ("settings",) if "settings" in field else field
        last = min(place[-1], 4) if isinstance(place[-1], int) else place[-1]
        groups.setdefault((*name, last), []).append(place)
    return list(groups.values())


def setting(place, value):
    def edit(manifest, members):
        reduce(getitem, place[:-1], manifest)[place[-1]] = value

    return edit


def use_all_of(run, path):
    for experiment in run.moment().experiments:
        if experiment.kind == "sweep":
            sweep_csv(sweep := experiment.outcome)
            warnings_on_best(sweep)
            warnings_on_values(sweep)
            trial_text(sweep, sweep.trials[0])
    for timeline in run.moment().timelines:
        run.switch_data(timeline.number)
        branch_labels(run.moment().branches)
        curve_csv(run.moment(), run.history.traces())
        for branch in (*run.moment().branches, *run.moment().deleted):
            run.switch(branch.number, branch.length // 2)
            run.seek(branch.length + 2)
            run.evaluate()
            for _ in branch.replaced:
                run.restore_weights(branch.number)
    run.save(path)
    Run.open(path)


def assert_refused_or_sound(path, content, edit):
    path.write_bytes(content)
    rewritten(path, edit)
    try:
        run = Run.open(path)
    except LensError as error:
        # A check must have named the fault. These errors would mean that it slipped past them all.
        cause = error.__cause__
        if (
            isinstance(cause, ArithmeticError | LookupError | TypeError)
            or type(cause) is ValueError
        ):
            raise cause from None
        return
    use_all_of(run, path)


def test_the_whole_file_works(content, tmp_path):
    (tmp_path / "run.lens").write_bytes(content)
    use_all_of(Run.open(tmp_path / "run.lens"), tmp_path / "run.lens")


def test_a_stride_of_zero_is_named(content, tmp_path):
    (tmp_path / "run.lens").write_bytes(content)
    rewritten(tmp_path / "run.lens", setting(("timelines", 0, "branches", 0, "trace_stride"), 0))
    with pytest.raises(LensError, match=r"damaged: .*trace_stride"):
        Run.open(tmp_path / "run.lens")


@pytest.mark.parametrize("seed", range(4))
def test_any_value_in_the_manifest_may_be_wrong(content, tmp_path, seed):
    pick = random.Random(seed).choice
    fields = places_by_field(content)
    for _ in range(40):
        place = pick(pick(fields))
        value = pick(NUMBERS + OTHERS)
        print(place, value)
        assert_refused_or_sound(tmp_path / "run.lens", content, setting(place, value))


@pytest.mark.parametrize("spoil", SPOILED_ARRAYS)
def test_any_array_may_have_the_wrong_shape_or_type(content, tmp_path, spoil):
    names = zipfile.ZipFile(io.BytesIO(content)).namelist()[1:]
    for name in random.Random(0).sample(names, 8):

        def edit(manifest, members, name=name):
            buffer = io.BytesIO()
            np.save(buffer, spoil(np.load(io.BytesIO(members[name]))))
            members[name] = buffer.getvalue()

        assert_refused_or_sound(tmp_path / "run.lens", content, edit)
