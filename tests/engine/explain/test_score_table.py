import csv
import io
import math
import re
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from linearlens.engine.analysis.examples import (
    Example,
    example_scores,
    varied_rows,
    with_score,
    worst_rows,
)
from linearlens.engine.analysis.score_differences import batch_differences, count_by_zone
from linearlens.engine.common.errors import LensError
from linearlens.engine.data import load_dataset
from linearlens.engine.data.dataset import Split
from linearlens.engine.explain.exponentials import exp_text
from linearlens.engine.explain.score_table import ScoreSheet, TableForm
from linearlens.engine.explain.score_working import WrittenScores, working_of
from linearlens.engine.explain.table_formats import table_text
from linearlens.engine.model.losses import LOSSES, hinge_loss, softmax_loss
from linearlens.engine.run import Run
from linearlens.engine.settings import Settings

SVM = TableForm(("svm",))
BOTH = TableForm(("svm", "softmax"))
NAMES = ["<b>x</b>", "=1+1", "a_b & 50%", "a|b", "-3", "[x]\\\n$y$"]


@pytest.fixture(scope="module")
def trained():
    run = Run(load_dataset("fashion"))
    run.step(20)
    return run


def sheet_of(run, form=BOTH, room=100, count=3):
    examples = [Example("train", row) for row in range(count)]
    return ScoreSheet(run.preprocessing, run.state, examples, form, room)


def worked(form=BOTH, names=None, **settings):
    data = load_dataset("worked-svm")
    run = Run(replace(data, class_names=names or data.class_names), Settings(**settings))
    return sheet_of(run, form)


def workings(scores, labels, **chosen):
    settings = Settings(**chosen)
    written = WrittenScores(scores, labels, settings)
    return written, *(working_of(written, LOSSES[name].under(settings)) for name in BOTH.losses)


def row(sheet, title):
    return next([cell for cell in r[1:] if cell] for r in sheet.grid if r[0].startswith(title))


def number(text):
    return Decimal(text.replace("−", "-"))


def to_cents(value):
    return value.quantize(Decimal("0.01"), ROUND_HALF_UP)


@pytest.mark.parametrize(
    ("settings", "losses", "mean"),
    [
        ({}, ["2.9", "0", "12.9"], "5.27"),
        ({"margin": 0}, ["1.9", "0", "10.9"], "4.27"),
        ({"margin": 5}, ["7", "3.5", "20.9"], "10.47"),
        ({"squared": True}, ["8.41", "0", "83.25"], "30.55"),
        ({"class_weights": (3, 1, 0.5)}, ["2.9", "0", "12.9"], "5.05"),
    ],
)
def test_the_lectures_svm_losses(settings, losses, mean):
    sheet = worked(**settings)
    assert (row(sheet, "SVM loss"), row(sheet, "SVM data loss")) == (losses, [mean])


def test_softmax_in_either_base_and_the_sum():
    assert row(worked(), "−ln p") == ["2.04", "0.08", "6.16"]
    assert row(worked(), "Softmax data loss") == ["2.76"]
    other = worked(TableForm(("softmax",), base_ten=True, summed=True), loss="softmax", l2=0.1)
    assert row(other, "−log₁₀ p") == ["0.89", "0.03", "2.67"]
    assert [each[:3] for each in other.summaries] == [("summed loss", "3.59", "of the 3 shown")]
    assert other.caveat == "Training uses ln and the mean."


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("spread", [0.05, 2, 40])
def test_what_is_written_checks_by_hand_and_is_close_to_the_truth(squared, spread):
    rng = np.random.default_rng(0)
    scores, labels = rng.normal(0, spread, (60, 10)), rng.integers(0, 10, 60)
    written, svm, softmax = workings(scores, labels, margin=0.7, squared=squared)
    for i, label in enumerate(labels):
        shown = [number(written.text(score)) for score in written.values[i]]
        terms = [max(Decimal(0), s - shown[label] + Decimal("0.7")) ** (1 + squared) for s in shown]
        terms = [t.quantize(Decimal("0.001"), ROUND_HALF_UP) for t in terms]
        terms[label] = Decimal(0)
        assert [number(svm.term_text(term)) for term in svm.terms[i]] == terms
        if sum(terms) < 1e5:
            assert number(svm.loss_text(svm.losses[i])) == to_cents(sum(terms))
        p = number(softmax.p_text(i, label))
        assert number(softmax.loss_text(softmax.losses[i])) == to_cents(-p.ln())
        top, _, total = softmax.fraction(i)
        assert (number(top) / number(total)).quantize(p, ROUND_HALF_UP) == p
    assert svm.losses == pytest.approx(
        hinge_loss(scores, labels, 0.7, squared), abs=0.015, rel=2e-3
    )
    assert softmax.losses == pytest.approx(softmax_loss(scores, labels), abs=0.006)


@pytest.mark.parametrize("power", [-5000.5, -800, -7, -1, 0, 2.302, 3.2, 9.3, 437.9, 1000, 99_999])
def test_exponentials_stay_true_past_the_range_of_a_float(power):
    assert abs(number(exp_text(power)) / Decimal(power).exp() - 1) < 0.005


def test_huge_scores_keep_their_differences():
    _, svm, softmax = workings(np.array([[1e11 + 1, 1e11, -1e11]]), np.array([1]))
    assert [softmax.p_text(0, k) for k in range(3)] == ["0.731", "0.269", "0.000"]
    assert softmax.exp_text(0, 0) == "exp(1e11)"
    assert (softmax.losses.item(), svm.losses.item()) == (1.31, 2)
    assert svm.terms_sign(0) == "≈"


def test_hidden_classes_are_added_up_on_one_line(trained):
    sheet = sheet_of(trained, SVM, room=5, count=2)
    assert {*sheet.scores.labels, *sheet.scores.predicted} <= set(sheet.classes)
    *classes, loss = sheet.lines
    assert classes[-1].title == "6 others"
    for place in (1, 3):
        total = sum(number(line.cells[place] or "0") for line in classes)
        assert total.quantize(Decimal("0.1"), ROUND_HALF_UP) == number(loss.cells[place])


def test_two_decimals_of_a_score_leave_each_loss_true_to_its_last_digit(trained):
    sheet = sheet_of(trained, count=200)
    exact, labels = sheet.scores.exact, sheet.scores.labels
    assert {len(cell.partition(".")[2]) for cell in sheet.lines[0].cells[::3]} == {2}
    for title, loss, digit in (("SVM loss", hinge_loss, 0.1), ("−ln p", softmax_loss, 0.01)):
        shown = [float(cell) for cell in row(sheet, title)]
        assert shown == pytest.approx(loss(exact, labels), abs=1.5 * digit)


def test_only_the_whole_training_splits_mean_is_called_the_data_loss(trained):
    assert worked(SVM).summaries[0].title == "data loss"
    some = sheet_of(trained, SVM).summaries[0]
    assert (some.title, some.names[0]) == ("mean loss", "mean loss of the 3 shown")
    assert "data loss" not in table_text(sheet_of(trained), "csv")


def test_reveal_uncovers_one_piece_at_a_time():
    def on_show(reveal):
        sheet = worked(replace(SVM, reveal=reveal))
        cells = [line.cells[place] for place in (1, 3, 5) for line in sheet.lines]
        return [text for text in (*cells, sheet.summaries[0].text) if text not in ("", "?")]

    pieces = ["2.9", "0", "2.9", "0", "0", "0", "6.3", "6.6", "12.9", "5.27"]
    assert [on_show(count) for count in range(11)] == [pieces[:count] for count in range(11)]


def test_an_edit_is_the_least_squares_change(trained):
    inputs, params, example = trained.preprocessing, trained.state.params, Example("test", 5)
    edited = with_score(inputs, params, example, 3, 7.5)
    x = inputs.rows([5], "test").astype(float)
    least = np.linalg.lstsq(x, 7.5 - example_scores(inputs, params, [example])[:, 3])[0]
    expected = np.zeros(params.shape)
    expected[3, :-1] = least
    assert edited - params == pytest.approx(expected, abs=1e-6)


def test_an_input_of_zeros_is_edited_through_the_bias():
    data = load_dataset("worked-step")
    run = Run(replace(data, train=Split(np.zeros((1, 4)), data.train.y)))
    edited = with_score(run.preprocessing, run.state.params, Example("train", 0), 1, 4.0)
    assert edited[:, -1] == pytest.approx([0, 4, -0.3])
    assert (edited[:, :-1] == run.weights).all()


def test_fixed_rows_take_classes_in_turn_and_worst_rows_are_worst(trained):
    inputs = trained.preprocessing
    rows = varied_rows(inputs, 25)
    assert len(set(rows)) == 25
    assert inputs.labels(rows).tolist() == [*range(10), *range(10), *range(5)]
    losses = hinge_loss(
        inputs.rows(slice(None)) @ trained.weights.T + trained.bias, inputs.labels()
    )
    worst = losses[worst_rows(inputs, trained.state, 4)]
    assert worst == pytest.approx(np.sort(losses)[::-1][:4], rel=1e-4)


def test_leads_and_their_costs():
    run = Run(load_dataset("worked-svm"))
    differences = batch_differences(
        run.preprocessing, run.state.params, np.arange(3), run.settings.loss_function
    )
    assert differences == pytest.approx([-1.9, 4.9, 3.6, 2.9, -5.3, -5.6])
    assert run.settings.loss_function.term_loss(differences) == pytest.approx(
        [2.9, 0, 0, 0, 6.3, 6.6]
    )
    assert Settings(loss="softmax").loss_function.term_loss(np.array([0.0, 2])) == pytest.approx(
        [math.log(2), math.log(1 + math.exp(-2))]
    )
    assert count_by_zone(differences, 3) == (3, 1, 2)


def test_csv_keeps_names_as_text_and_numbers_as_numbers():
    rows = list(csv.reader(io.StringIO(table_text(worked(SVM, NAMES[1:2] + NAMES[3:5]), "csv"))))
    assert [r[0] for r in rows[1:4]] == ["'=1+1", "a|b", "'-3"]
    assert rows[0][1] == "'=1+1 image: score"
    assert rows[3][1:] == ["-1.7", "0", "2.0", "0", "-3.1", ""]
    assert rows[5][1::2] == ["'=1+1", "a|b", "'-3"]
    assert rows[-1][:2] == ["data loss (mean of the 3 shown)", "5.27"]


def test_markdown_keeps_names_as_text():
    lines = table_text(worked(SVM, [NAMES[0], *NAMES[2:4]]), "md").splitlines()
    assert {line.replace(r"\|", "").count("|") for line in lines} == {8}
    assert [line.split(" | ")[0][2:] for line in lines[2:5]] == [
        "&lt;b&gt;x&lt;/b&gt;",
        r"a\_b &amp; 50%",
        r"a\|b",
    ]


def test_latex_keeps_names_as_text():
    text = table_text(worked(BOTH, [NAMES[0], NAMES[2], NAMES[5]], squared=True), "tex")
    assert text.isascii()
    assert r"\textless{}b\textgreater{}x\textless{}/b\textgreater{} & 3.2" in text
    assert r"a\_b \& 50\% & 5.1 & 8.41" in text
    assert r"{[}x{]}\textbackslash{} \$y\$ & $-$1.7" in text
    for columns, body in re.findall(r"begin{tabular}{(.*?)}\n(.*?)\\end", text, re.DOTALL):
        rows = [line for line in body.splitlines() if line.endswith(r"\\")]
        spans = {line.count(" & ") + 2 * line.count("multicolumn") for line in rows}
        assert spans == {columns.count("r")}


def test_a_wide_latex_table_goes_on_below_and_loses_no_example(trained):
    sheet = sheet_of(trained, SVM, count=9)
    text = table_text(sheet, "tex")
    assert text.count(r"\begin{tabular}") == 3
    losses = [line for line in text.splitlines() if line.startswith("loss &")]
    assert re.findall(r"[\d.]+", " ".join(losses)) == row(sheet, "loss")
    assert "T1" not in text
    assert r"\fontencoding{T1}" in table_text(worked(SVM, ["gęś", "þ", "«a»"]), "tex")


def test_latex_joins_no_signs_of_a_name():
    text = table_text(worked(BOTH, ["a---b", "5'' ,,", '"!`"']), "tex")
    for name in ("a-{}-{}-b", "5'{}' ,{},", r"\texttt{\char34}!\textasciigrave{}\texttt{\char34}"):
        assert f"\n{name} & " in text


def test_an_unknown_format_is_named():
    with pytest.raises(LensError, match="xlsx"):
        table_text(worked(), "xlsx")


def test_a_class_named_with_a_question_mark_is_not_a_question():
    names = ["?", "car", "frog"]
    assert worked(SVM, names).questions == []
    covered = replace(SVM, reveal=0)
    sheet = worked(covered, names)
    assert sheet.questions == worked(covered).questions != []
    correct_class_row = len(sheet.lines) + 1
    assert sheet.grid[correct_class_row][1] == "?"
    assert sheet.question_at(correct_class_row, 1) is None
