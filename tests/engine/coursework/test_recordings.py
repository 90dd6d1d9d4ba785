"""Training with a student's function, and branches that hold recorded weights."""

import numpy as np
import pytest

from linearlens.engine import LensError, Run, Settings, load_dataset, train_with
from linearlens.engine.timeline import history
from linearlens.engine.timeline.spill import takes_memory
from linearlens.engine.weights import read_weights
from tests.engine.coursework.test_checker import FIRST, SOFTMAX, SVM, WRONG
from tests.engine.coursework.test_shapes import LAYERS, LOGISTIC

BLOBS = load_dataset("blobs")
FLOAT32 = FIRST, f"W, X = np.float32(W), np.float32(X); {FIRST}"


def function_of(source, *edits, name="f"):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    names = {"np": np, "math": __import__("math")}
    exec(source, names)
    return names[name]


def own_loop(run, rate, reg=1e-3, steps=100, every=1, scale=1e-3):
    """Softmax by SGD as a student writes it: W is (D + 1, K), with the bias last."""
    x = np.column_stack([run.inputs(slice(None)), np.ones(len(run.data.train))])
    y = run.data.train.y
    random = np.random.default_rng(0)
    w = scale * random.normal(size=(x.shape[1], y.max() + 1))
    loss = function_of(SOFTMAX)
    snapshots = [w]
    with np.errstate(all="ignore"):
        for _ in range(steps):
            rows = random.choice(len(y), 100)
            snapshots.append(snapshots[-1] - rate * loss(snapshots[-1], x[rows], y[rows], reg)[1])
    return snapshots[::every]


@pytest.mark.parametrize(
    "row",
    [
        (SVM,),
        (SOFTMAX, *FLOAT32),
        (SVM, "+ reg *", "+ 0.5 * reg *", "2 * reg", "reg"),
        (SOFTMAX, FIRST, f"W, X = W.T, X.T; {FIRST}", "loss, dW", "loss, dW.T"),
    ],
    ids=["svm", "float32", "half", "transposed"],
)
@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
def test_right_code_follows_the_reference(row, optimizer):
    run = Run(BLOBS, Settings(l2=0.05, batch_size=32, optimizer=optimizer))
    report = train_with(run, function_of(*row), steps=40)
    assert (report.ok, report.first_wrong_step, report.branch) == (
        True,
        None,
        run.history.branch.number,
    )
    reference = Run(BLOBS, run.settings)
    reference.step(40)
    np.testing.assert_allclose(run.state.params, reference.state.params, atol=1e-5)
    (beside,) = run.moment().others
    assert (beside.name, beside.length) == ("reference", 40)
    np.testing.assert_array_equal(beside.path[-1].params, reference.state.params)


def test_a_loss_of_scores_and_logistic_regression_train_too():
    two = load_dataset("blobs", classes=BLOBS.class_names[:2])
    for data, function in (
        (BLOBS, function_of(LAYERS, name="softmax_loss")),
        (two, function_of(LOGISTIC, name="cost")),
    ):
        run = Run(data, Settings(l2=0.05))
        assert train_with(run, function, steps=20).first_wrong_step is None
        np.testing.assert_allclose(run.state.params, run.moment().others[0].path[-1].params)
    with pytest.raises(LensError, match="needs two classes"):
        train_with(Run(BLOBS), function)


def test_a_hinge_at_its_corner_may_be_counted_or_not():
    # Scores are whole numbers, so many hinge terms are exactly 0.
    run = Run(load_dataset("worked-svm"), Settings(learning_rate=0))
    run.edit(weights=np.eye(3))
    function = function_of(
        SVM,
        "(M != 0)",
        "(S - S[rows, y][:, None] + 1 >= 0)",
        "G[rows, y] = -",
        "G[rows, y] = 0; G[rows, y] = -",
    )
    assert train_with(run, function, steps=2).first_wrong_step is None


@pytest.mark.parametrize("row", WRONG, ids=[row[0] for row in WRONG])
def test_each_mistake_is_marked_at_the_first_step_where_it_matters(row):
    """The oracle is the right function, called with the same arguments."""
    name, source, *edits = row
    mistaken = function_of(source, *edits)
    right = function_of(SOFTMAX if source is SOFTMAX else SVM)
    matters = []

    def watched(W, X, y, reg):
        if len(y) != 30:
            return mistaken(W, X, y, reg)
        matters.append(True)
        expected = right(W, X, y, reg)
        before = W.copy(), X.copy()
        answer = mistaken(W, X, y, reg)
        pairs = zip((*answer, W, X), (*expected, *before), strict=True)
        matters[-1] = not all(np.allclose(a, b, rtol=0, atol=1e-9) for a, b in pairs)
        return answer

    run = Run(BLOBS, Settings(l2=0.1, batch_size=30, start_spread=0.5))
    report = train_with(run, watched, 6, "softmax" if source is SOFTMAX else "svm")
    assert not report.ok
    assert name in report.slips
    if report.supported:
        assert report.first_wrong_step == (matters.index(True) + 1 if any(matters) else None)


def test_a_mistake_that_waits_is_marked_late_and_shows_both_gradients():
    run = Run(BLOBS, Settings(learning_rate=0.02, start_spread=0))
    report = train_with(run, function_of(SVM, "np.maximum(0, ", "("), steps=60, loss="svm")
    assert report.first_wrong_step > 3
    assert [table.title for table in report.results[3:]] == ["your dW", "right dW", "difference"]
    for step, has_negative_term in ((-2, False), (-1, True)):
        run.seek(report.first_wrong_step + step)
        scores = run.inputs(run.next_batch) @ run.weights.T + run.bias
        true = scores[range(len(scores)), run.data.train.y[run.next_batch]]
        assert (scores - true[:, None] + 1 < 0).any() == has_negative_term


def test_code_that_takes_no_step_adds_no_branch():
    run = Run(BLOBS)
    report = train_with(run, function_of(SVM, "M.sum()", "1 / 0"))
    assert (report.first_wrong_step, report.branch) == (1, None)
    assert "ZeroDivisionError" in report.advice
    assert not run.moment().can_undo


def test_training_again_shares_the_reference_and_undo_goes_back():
    run = Run(BLOBS)
    run.step(7)
    for _ in range(2):
        train_with(run, function_of(SVM), steps=10)
    assert [each.name for each in run.moment().branches] == ["reference", "f", "f 2"]
    run.undo()
    run.undo()
    assert (run.history.branch.number, run.iteration) == (1, 7)


def test_a_recording_is_scrubbed_compared_saved_and_never_altered(tmp_path):
    run = Run(BLOBS, Settings(batch_size=64, optimizer="adam"))
    run.step(5)
    snapshots = own_loop(run, 0.1, steps=300, every=10)
    assert run.add_recording(np.array(snapshots), every=10).ok
    run.measure_curves()
    assert all(each.iteration % 10 == 0 for each in run.moment().branch.evaluations)
    assert [each.length for each in run.moment().shown] == [5, 300]
    # A change, an edit and further steps each start a branch of their own.
    for act in (lambda: run.change(l2=1), lambda: run.edit(bias=[1, 2, 3]), lambda: run.step(3)):
        for step in (300, 125):
            run.switch(2, step)
            act()
            run.seek(run.iteration + 200)
            assert run.moment().branch.recording is None
            end = run.state.params
            run.seek(step - 1)
            np.testing.assert_allclose(run.state.params, snapshots[(step - 1) // 10].T, atol=1e-12)
            run.seek(run.length)
            np.testing.assert_array_equal(run.state.params, end)
    run.save(tmp_path / "run.lens")
    opened = Run.open(tmp_path / "run.lens")
    plain = Run(BLOBS, Settings(batch_size=64))
    for step in (300, 0, 137, 10, 9, 299):
        for each in (run, opened):
            each.switch(2, step)
        plain.seek(step)
        assert opened.length == 300
        np.testing.assert_array_equal(opened.state.params, run.state.params)
        np.testing.assert_allclose(run.state.params, snapshots[step // 10].T, atol=1e-12)
        np.testing.assert_array_equal(run.next_batch, plain.next_batch)
    np.testing.assert_array_equal(opened.batch_losses, run.batch_losses)


def test_a_saved_run_keeps_the_wrong_step_and_no_code(tmp_path):
    run = Run(BLOBS)
    train_with(run, function_of(SVM, "G / n", "G  * 1.0 "), steps=5)
    run.save(tmp_path / "run.lens")
    old, new = (
        each.moment().branch.recording.findings for each in (run, Run.open(tmp_path / "run.lens"))
    )
    assert new[:4] == old[:4]
    assert new.mistakes == ["not averaged"]
    np.testing.assert_array_equal(new.wrong_step.gradients, old.wrong_step.gradients)


def test_snapshots_past_the_memory_budget_go_to_disk(monkeypatch):
    monkeypatch.setattr(history, "EXACT_BUDGET", 2000)
    run = Run(BLOBS)
    snapshots = own_loop(run, 0.1)
    run.add_recording(snapshots)
    held = run.moment().branch.recording.snapshots
    assert sum(each.nbytes for each in held if takes_memory(each)) <= 2000 + held[0].nbytes
    run.seek(90)
    np.testing.assert_allclose(run.state.params, snapshots[90].T, atol=1e-12)


def test_every_way_to_save_snapshots_reads_alike(tmp_path):
    run = Run(BLOBS)
    snapshots = own_loop(run, 0.1, steps=12)
    stack = np.array(snapshots)
    np.save(tmp_path / "stack.npy", stack)
    np.savez(tmp_path / "each.npz", *snapshots)
    np.savez(tmp_path / "named.npz", W=stack[:, :-1], b=stack[:, -1], losses=np.zeros(12))
    states = [{"weight": each[:-1].T, "bias": each[-1]} for each in snapshots]
    for source in (*tmp_path.iterdir(), states):
        run.add_recording(source)
        run.seek(11)
        np.testing.assert_allclose(run.state.params, snapshots[11].T, atol=1e-12)
    other = read_weights(snapshots[-1], run.preprocessing)[-1]
    run.add_recording(snapshots, interpretation=other)
    np.testing.assert_array_equal(run.state.params, other.params)


@pytest.mark.parametrize(
    ("found", "options"),
    [
        (None, {"rate": 0.1}),
        (None, {"rate": 1, "every": 10}),
        ("stepping uphill", {"rate": -0.1}),
        ("stepping uphill", {"rate": -1e-3, "scale": 0}),
        ("a learning rate that is too large", {"rate": 900}),
        ("a learning rate that is too large", {"rate": 1e5}),
        ("a learning rate that is too small", {"rate": 1e-5}),
        ("weights that never change", {"rate": 0}),
        ("regularization that swamps the data", {"rate": 0.005, "reg": 50}),
    ],
)
def test_the_diagnosis(found, options):
    run = Run(BLOBS)
    report = run.add_recording(own_loop(run, **options), options.get("every", 1))
    assert report.slips[:1] == ([found] if found else [])
    assert report.ok == (found is None)


def test_weights_that_are_worse_than_chance_are_said_to_be():
    run = Run(BLOBS)
    snapshots = [{"W": each[:-1], "b": each[-1]} for each in own_loop(run, -0.001, scale=0)]
    assert (
        "worse than chance (33.3%) under every interpretation"
        in run.add_recording(snapshots).advice
    )


@pytest.mark.parametrize(
    ("snapshots", "every", "said"),
    [
        ([], 1, "at least two"),
        (np.ones(3), 1, "time first"),
        ([np.ones((3, 3)), np.ones((3, 2))], 1, "Snapshot 1 does not have the shape"),
        (np.ones((4, 7, 7)), 1, "Weights for"),
        (np.full((4, 3, 3), np.nan), 1, "not all finite"),
        (np.ones((4, 3, 3)), 0, "every"),
        (np.ones((30_000, 3, 3)), 1, "20,000"),
    ],
    ids=range(7),
)
def test_bad_snapshots_are_refused_and_change_nothing(snapshots, every, said):
    run = Run(BLOBS)
    with pytest.raises(LensError, match=said):
        run.add_recording(snapshots, every)
    assert len(run.moment().branches) == 1


def test_the_assignments_pickled_weights_are_refused_with_what_to_save(tmp_path):
    np.save(tmp_path / "softmax.npy", {"W": np.ones((3, 3))})
    with pytest.raises(LensError, match=r'np.save\("W.npy", softmax.W\)'):
        read_weights(tmp_path / "softmax.npy", Run(BLOBS).preprocessing)
