"""The marking. That each key follows from the printed page is shown with the sheet's tests."""

import pytest

from linearlens.engine import LensError, Run
from linearlens.engine.analysis.step import explain
from linearlens.engine.coursework.problem import ROUNDED_TOLERANCE
from linearlens.engine.coursework.topics import ARITHMETIC, TOPICS, problem_sheet
from linearlens.engine.explain.wording import read_number

PROBLEMS = [problem for _, problem in problem_sheet(7, 120)]
EVERY_KIND = [problem for _, problem in problem_sheet(7, 10 * 20, TOPICS)]


def test_a_key_is_accepted_and_each_mistake_is_named():
    for blank in (blank for problem in PROBLEMS + EVERY_KIND for blank in problem.blanks):
        key = blank.choices.index(blank.key) if blank.choices else read_number(blank.key)
        assert blank.feedback_on(key) is None
        assert blank.feedback_on(987.6) == blank.hint
        for value in blank.mistakes.values():
            if abs(value - blank.value) > blank.tolerance + ROUNDED_TOLERANCE:
                alike = [text for text, each in blank.mistakes.items() if abs(each - value) < 0.03]
                assert any(text in blank.feedback_on(round(value, 2)) for text in alike)


def test_the_working_reaches_every_answer():
    for problem in PROBLEMS:
        results = [read_number(line.worked.result) for line in problem.working if line.worked]
        for blank in problem.blanks:
            assert blank.choices or pytest.approx(blank.value, abs=1e-3) in results


def test_the_panels_run_has_the_printed_numbers():
    for problem in (each for each in PROBLEMS[:32] if each.data):
        moment = Run(problem.data).moment()
        step = explain(moment.inputs, moment.state).step
        shown = {"W": moment.params[:, :-1], "s": step.scores.T, "dL/dW": step.gradient[:, :-1]}
        for table in (table for table in problem.tables if table.title in shown):
            printed = [read_number(text) for row in table.cells for text in row]
            assert printed == pytest.approx(shown[table.title].ravel(), abs=1e-5)


def test_a_seed_fixes_a_sheet_and_the_numbers_are_fresh():
    def numbers(problems):
        return [f"{problem.text}{problem.tables}" for problem in problems]

    assert numbers(p for _, p in problem_sheet(7, 8)) == numbers(PROBLEMS[: len(ARITHMETIC)])
    assert len(set(numbers(PROBLEMS))) == len(PROBLEMS)


@pytest.mark.parametrize(
    "arguments", [(-1, 8), (2**40, 8), (0, 0), (0, 201), (0, 8, []), (0, 8, ["cats"])]
)
def test_limits(arguments):
    with pytest.raises(LensError):
        problem_sheet(*arguments)
