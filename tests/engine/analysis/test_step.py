import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linearlens.engine.analysis.step import explain
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import load_dataset
from linearlens.engine.explain import step_working as working
from linearlens.engine.explain.arithmetic import work_out
from linearlens.engine.explain.matrices import sheet_of
from linearlens.engine.model.formula import Number
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings


def explained(data, steps=0, **chosen):
    run = Run(load_dataset(data), Settings(**chosen))
    run.step(steps)
    return run, explain(run.preprocessing, run.state)


@pytest.mark.parametrize(
    ("loss", "before", "slopes", "after"),
    [("svm", 1.58, [0, 1, -1], 0.4236), ("softmax", 1.0402, [0.0154, 0.6312, -0.6466], 0.6329)],
)
def test_the_worked_step(loss, before, slopes, after):
    _, explanation = explained("worked-step", loss=loss)
    assert (explanation.before.total, explanation.after.total) == pytest.approx(
        (before, after), abs=5e-5
    )
    assert explanation.slopes[0] == pytest.approx(slopes, abs=5e-5)


@pytest.mark.parametrize("batch_size", [32, 9000])
def test_the_coefficients_make_the_gradient_and_the_step_is_the_real_one(batch_size):
    run, explanation = explained(
        "fashion", 2, loss="softmax", batch_size=batch_size, optimizer="adam"
    )
    x = run.inputs(run.next_batch).astype(float)
    assert explanation.slopes.T @ x / len(x) == pytest.approx(
        explanation.step.data_gradient[:, :-1], abs=1e-5
    )
    assert explanation.column(400) == pytest.approx(x[:, 400], abs=1e-6)
    pulling, pushing = explanation.most_influential(3, 4)
    assert explanation.slopes[pulling[0], 3] == explanation.slopes[:, 3].min()
    assert explanation.slopes[pushing[0], 3] == explanation.slopes[:, 3].max()
    assert set(explanation.labels[pulling]) == {3}
    run.step()
    assert np.array_equal(explanation.step.after.params, run.state.params)


@pytest.mark.parametrize("loss", [{}, {"squared": True}, {"loss": "softmax"}])
def test_finite_differences_agree_for_every_weight(loss):
    _, explanation = explained("blobs", 3, l1=0.01, l2=0.1, class_weights=(1, 2, 0.5), **loss)
    for at in np.ndindex(explanation.state.params.shape):
        check = explanation.check(*at)
        assert check.outcome == "agrees"
        assert check.numerical == pytest.approx(explanation.step.gradient[at], abs=1e-6)


def test_a_kink_is_named_when_it_spoils_the_check():
    _, explanation = explained("worked-svm", margin=0, l1=0.5)
    run = Run(load_dataset("worked-svm"), Settings(margin=0))
    run.edit(weights=np.zeros((3, 3)))
    check = explain(run.preprocessing, run.state).check(1, 0)
    assert (check.outcome, check.analytic, check.numerical) == ("kink", 0, pytest.approx(1 / 6))
    run.change(loss="softmax", l1=0.5)
    run.edit(weights=np.full((3, 3), 1e-5))
    assert explain(run.preprocessing, run.state).check(1, 0).outcome == "kink"
    assert explanation.check(1, 0).outcome == "agrees"


def test_a_diverging_step_has_no_after():
    _, explanation = explained("fashion", 99, learning_rate=1e9, l2=1e9, optimizer="momentum")
    assert explanation.after is None
    assert working.update_lines(explanation, 0, 0)[-1].remark == working.DIVERGES


def test_sums_are_written_with_brackets_and_an_honest_sign():
    assert work_out(Number(0.2) * 56.0 + Number(-0.5) * 231.0, -104.3) == (
        "0.2 × 56 + (−0.5) × 231",
        "=",
        "−104.3",
    )
    assert work_out((Number(1) + 1) / 3, 2 / 3) == ("(1 + 1) / 3", "≈", "0.6667")
    assert work_out(Number(1.0000123) - 1.0, 1.23e-5) == ("1.0000123 − 1", "=", "1.23e−5")
    assert work_out(Number(float("inf")) * 0.0, float("nan")) is None


@settings(max_examples=25)
@given(st.integers(0, 9), st.integers(0, 1), st.floats(-3, 3))
def test_a_typed_input_is_what_the_classifier_then_sees(row, column, value):
    run, explanation = explained("blobs")
    run.change_data(sheet_of(explanation, "train", row).data_with_input(column, value))
    assert run.inputs([row])[0, column] == pytest.approx(value, abs=1e-5)


def test_impossible_edits_are_refused():
    _, explanation = explained("blobs", bias=False)
    with pytest.raises(LensError, match="stays within"):
        sheet_of(explanation, "train", 0).data_with_input(0, 1e3)
    with pytest.raises(LensError, match="training examples"):
        sheet_of(explanation, "val", 0).data_with_input(0, 1)
    with pytest.raises(LensError, match="frozen"):
        sheet_of(explanation, "train", 0).stepped_by_hand(0, 2, 1)
    with pytest.raises(LensError, match="overflow"):
        sheet_of(explanation, "train", 0).stepped_by_hand(0, 0, 1e300)
