import errno
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linearlens.engine import LensError, Run, Settings, load_dataset
from tests.engine.tiny import fingerprint_of, made_up

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version-1.lens"


def eventful(data):
    run = Run(data, Settings(optimizer="adam", batch_size=5))
    run.step(30)
    run.pin()
    run.seek(12)
    run.change(optimizer="nesterov", seed=4)
    run.step(5)
    run.edit(bias=np.arange(len(data.class_names)))
    run.step(20)
    run.measure_curves()
    run.seek(19)
    return run


def rewritten(path, edit):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    edit(manifest, members)
    members["manifest.json"] = json.dumps(manifest).encode()
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.fixture
def saved(tmp_path):
    eventful(made_up()).save(tmp_path / "run.lens")
    return tmp_path / "run.lens"


@pytest.mark.parametrize("source", ["table", "images", "fashion", "worked-svm"])
def test_the_whole_timeline_comes_back(tmp_path, source):
    own = {"table": made_up(), "images": made_up(23, (9, 9, 3), names=["<b>x</b>", "=1+1", "é"])}
    run = eventful(own.get(source) or load_dataset(source))
    run.save(tmp_path / "run.lens")
    opened = Run.open(tmp_path / "run.lens")
    assert fingerprint_of(opened) == fingerprint_of(run)
    assert opened.data.class_names == run.data.class_names
    assert opened.moment().branch.evaluations == run.moment().branch.evaluations
    assert [other.pinned for other in opened.moment().others] == [True]
    for number, iteration in [(2, 3), (2, 17), (2, 50), (1, 29), (1, 35)]:
        for each in (run, opened):
            each.switch(number, iteration)
        assert fingerprint_of(opened) == fingerprint_of(run)
        assert opened.batch_losses.tolist() == run.batch_losses.tolist()


def test_built_in_data_goes_by_name_and_no_path_is_kept(tmp_path):
    table = tmp_path / "private folder" / "flowers.csv"
    table.parent.mkdir()
    table.write_text("size,kind\n" + "".join(f"{n}.5,{'ab'[n % 2]}\n" for n in range(20)))
    for source, inside in (("fashion", False), (table, True)):
        Run(load_dataset(source)).save(tmp_path / "run.lens")
        with zipfile.ZipFile(tmp_path / "run.lens") as archive:
            assert ("data/0.npy" in archive.namelist()) == inside
            assert b"private folder" not in archive.read("manifest.json")


def test_a_version_2_file_opens_whole():
    run = Run.open(VERSION_1.with_name("version-2.lens"))
    moment = run.moment()
    assert [len(each.data.train) for each in moment.timelines] == [201, 200]
    assert [each.name for each in moment.branches][-1] == "Mine"
    assert (run.iteration, len(moment.racers), run.settings.loss) == (12, 3, "one-vs-all")
    assert run.rate == pytest.approx(0.1 / (1 + 12 / 4))
    assert [trial.value for trial in moment.experiments[0].outcome.trials] == [0, 0.1]
    saved = run.state.params
    alone = Run(run.data, run.settings)
    alone.edit_params(moment.branch.changes[0].params)
    alone.step(12)
    assert alone.state.params == pytest.approx(saved)


def test_a_version_1_file_opens_whole():
    run = Run.open(VERSION_1)
    moment = run.moment()
    assert (run.iteration, [branch.length for branch in moment.branches]) == (19, [30, 37])
    assert run.settings.optimizer == "nesterov"
    run.seek(17)
    assert run.bias.tolist() == [0, 1, 2]
    # The file's own record of each batch's loss checks that the replay has not changed.
    replay = Run(
        run.data,
        moment.branch.changes[0].settings.changed(learning_rate=moment.branch.changes[0].rate),
    )
    replay.step(12)
    replay.change(optimizer="nesterov", seed=4, learning_rate=moment.branch.changes[1].rate)
    replay.step(5)
    replay.edit(bias=[0, 1, 2])
    replay.step(20)
    assert replay.batch_losses["loss"] == pytest.approx(run.batch_losses["loss"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m, _: m.update(version=4, novelty=1), "newer Linear Lens"),
        (lambda m, _: m["timelines"][0].update(branch=9), "damaged"),
        (lambda m, _: m["timelines"][0].update(iteration=10**9), "damaged"),
        (lambda m, _: m["timelines"][0]["changes"][0].update(params=None), "no start"),
        (lambda m, _: m["timelines"][0]["changes"][0]["settings"].update(loss="x"), "damaged"),
        (
            lambda m, _: m["timelines"][0]["changes"][1]["settings"].update(optimizer="sgd"),
            "optimizer",
        ),
        (lambda m, _: m["timelines"][0]["branches"][1]["changes"].reverse(), "damaged"),
        (
            lambda m, _: m["timelines"][0]["branches"][0]["states"][-1].update(iteration=2**50),
            "loss curve",
        ),
        (lambda m, _: m["timelines"][0]["data"].update(presets={"l2": "x"}), "damaged"),
        (lambda m, _: m.update(timeline=2), "timeline is missing"),
        (lambda m, _: m.update(version=0), "damaged"),
        (lambda _, files: files.pop("run/0.npy"), "missing"),
        (lambda _, files: files.pop("data/3.npy"), "damaged"),
    ],
)
def test_a_damaged_or_newer_file_says_so(saved, edit, message):
    rewritten(saved, edit)
    with pytest.raises(LensError, match=message):
        Run.open(saved)


def test_a_pickle_inside_is_refused(saved, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], object), allow_pickle=True)
    pickled = (tmp_path / "objects.npy").read_bytes()
    rewritten(saved, lambda _, files: files.update({"run/0.npy": pickled}))
    with pytest.raises(LensError, match="pickled"):
        Run.open(saved)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>"])
def test_another_kind_of_file_is_named(saved, content):
    saved.write_bytes(content)
    with pytest.raises(LensError, match="not a Linear Lens file"):
        Run.open(saved)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1), st.integers(0, 255), st.booleans())
def test_cut_or_altered_files_open_whole_or_not_at_all(tmp_path, place, byte, cut):
    content = bytearray(VERSION_1.read_bytes())
    index = int(place * (len(content) - 1))
    content[index:] = b"" if cut else bytes([byte]) + content[index + 1 :]
    (tmp_path / "run.lens").write_bytes(content)
    try:
        run = Run.open(tmp_path / "run.lens")
    except LensError:
        return
    assert fingerprint_of(run) == fingerprint_of(Run.open(VERSION_1))


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [((os, "fsync"), errno.ENOSPC, "No space left"), ((Path, "open"), errno.EACCES, "Permission")],
)
def test_a_failed_save_leaves_the_old_file(saved, monkeypatch, call, code, message):
    def fail(*args, **kwargs):
        raise OSError(code, os.strerror(code))

    before, run = saved.read_bytes(), Run(made_up())
    with monkeypatch.context() as patched:
        patched.setattr(*call, fail)
        with pytest.raises(LensError, match=f"run.lens: {message}"):
            run.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
