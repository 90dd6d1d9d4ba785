import csv
import io
import runpy

import numpy as np
import pytest

from linearlens.engine import Run, Settings, load_dataset
from linearlens.engine.kernels.products import scores_of
from linearlens.engine.storage.exports import curve_csv, weights_npz, write_script
from tests.engine.storage.test_storage import eventful
from tests.engine.tiny import made_up

NAMES = ["<b>x</b>", "=1+1", 'a_b & 50%"""']


def curve_rows(run):
    run.measure_curves()
    return list(csv.DictReader(io.StringIO(curve_csv(run.moment(), run.history.traces()).decode())))


def test_the_curve_holds_every_racer_as_it_would_be_alone():
    run = Run(made_up())
    run.race("optimizer", ["sgd", "adam"])
    run.rename(3, "=1+1")
    run.step(10)
    rows = curve_rows(run)
    assert [row["run_name"] for row in rows] == ["SGD"] * 11 + ["'=1+1"] * 11
    alone = Run(made_up(), Settings(optimizer="adam"))
    alone.step(10)
    assert [row["batch_loss"] for row in rows[11:]] == [r["batch_loss"] for r in curve_rows(alone)]
    assert float(rows[-1]["val_loss"]) == pytest.approx(alone.evaluate().val.loss)


def test_the_script_of_a_racer_repeats_it(tmp_path):
    run = Run(load_dataset("blobs"))
    run.race("optimizer", ["sgd", "adam"])
    run.restart_from(np.ones_like(run.state.params))
    run.step(10)
    run.change(l2=0.1)
    run.step(10)
    run.switch(run.racers[1].branch.number)
    write_script(tmp_path / "racer.py", run.moment(), run.snapshot())
    repeated = runpy.run_path(str(tmp_path / "racer.py"))["run"]
    assert repeated.state.params.tobytes() == run.state.params.tobytes()


def test_the_curve_has_a_row_for_each_step():
    run = Run(made_up(), Settings(batch_size=5))
    run.step(10)
    rows = curve_rows(run)
    assert [int(row["step"]) for row in rows] == list(range(11))
    assert float(rows[3]["batch_loss"]) == pytest.approx(run.batch_losses["loss"][3])
    assert float(rows[10]["val_loss"]) == pytest.approx(run.evaluate().val.loss)
    assert (rows[10]["epoch"], rows[10]["batch_loss"]) == ("2", "")


@pytest.mark.parametrize("shape", [(4,), (5, 5, 3)])
def test_the_weights_file_is_enough_to_score_new_examples(shape):
    run = Run(made_up(shape=shape, names=NAMES))
    run.step(5)
    file = np.load(io.BytesIO(weights_npz(run.moment())), allow_pickle=False)
    inputs = (run.data.test.x.reshape(5, -1) - file["mean"]) / file["spread"]
    expected = scores_of(run.inputs(range(5), "test"), run.state.params)
    assert inputs @ file["weights"].T + file["bias"] == pytest.approx(expected, abs=1e-5)
    assert file["class_names"].tolist() == NAMES


def test_the_weights_file_names_the_columns_of_a_table_that_were_used(tmp_path):
    rows = "".join(f"{'xy'[n % 2]},{n}.5,isle {n},{n % 7}.1\n" for n in range(40))
    (tmp_path / "birds.csv").write_text(f"species,bill,island,mass\n{rows}")
    run = Run(load_dataset(tmp_path / "birds.csv"))
    file = np.load(io.BytesIO(weights_npz(run.moment())), allow_pickle=False)
    assert file["column_names"].tolist() == ["bill", "mass"]


def test_weights_and_scripts_carry_the_encoding(tmp_path):
    sexes, ages = ["f", "m", 'x"""', "m", None], [1.5, 7.25, None]
    rows = [{"sex": sexes[n % 5], "age": ages[n % 3], "n": n + 0.5} for n in range(60)]
    with (tmp_path / "t.csv").open("w", newline="") as out:
        csv.writer(out).writerows(
            [[*rows[0], "label"], *([*row.values(), n // 30] for n, row in enumerate(rows))]
        )
    run = Run(load_dataset(tmp_path / "t.csv"))
    known = {x[-1]: x.tolist() for x in (*run.data.train.x, *run.data.val.x)}
    file = np.load(io.BytesIO(weights_npz(run.moment())), allow_pickle=False)
    sources = list(zip(file["source_columns"], file["categories"], file["fills"], strict=True))
    write_script(tmp_path / "s.py", run.moment(), run.snapshot())
    script = runpy.run_path(str(tmp_path / "s.py"))
    assert script["ENCODING"] == sources
    assert script["LABEL"] == file["label"] == "label"
    assert [script["encode"](row) for row in rows] == [known[row["n"]] for row in rows]
    assert script["data"].columns == run.data.columns


def test_a_script_encodes_the_untidy_rows_of_its_own_table(tmp_path):
    owns, flags, shares = ["Yes", "yes ", "No", "", "Yes"], ["TRUE", "False"], ["45%", "", "nan"]
    lines = ["owns,flag,share,n,label"]
    lines += [f"{owns[n % 5]},{flags[n % 2]},{shares[n % 3]},{n}.5,{n // 30}" for n in range(60)]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    run = Run(load_dataset(tmp_path / "t.csv"))
    write_script(tmp_path / "s.py", run.moment(), run.snapshot())
    encode = runpy.run_path(str(tmp_path / "s.py"))["encode"]
    known = sorted([*run.data.train.x.tolist(), *run.data.val.x.tolist()], key=lambda x: x[-1])
    assert [encode(row) for row in csv.DictReader(lines)] == known
    with pytest.raises(ValueError, match="owns"):
        encode({})


@pytest.mark.parametrize(
    ("source", "needs_file"),
    [("blobs", False), ("worked-svm", False), ("fashion", True), (None, True)],
)
def test_the_script_repeats_the_run_bit_for_bit(tmp_path, source, needs_file):
    run = eventful(load_dataset(source) if source else made_up(names=NAMES))
    (tmp_path / "again.lens").write_text("someone's work")
    beside = write_script(tmp_path / "again.py", run.moment(), run.snapshot())
    assert beside == (tmp_path / "again-2.lens" if needs_file else None)
    again = runpy.run_path(str(tmp_path / "again.py"))["run"]
    assert (again.iteration, again.state.params.tobytes()) == (19, run.state.params.tobytes())
    assert (tmp_path / "again-2.lens").exists() == needs_file
    assert (tmp_path / "again.lens").read_text() == "someone's work"
