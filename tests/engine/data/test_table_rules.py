"""The general rules for rows that are not examples, and for cells that are not plain numbers."""

import numpy as np
import pytest

from linearlens.engine import LensError
from linearlens.engine.data import encode_row, summary
from linearlens.engine.data.packing import pack, unpack
from tests.engine.data.samples import count, expected, pairs, reasons, table, text

N = np.arange(60)
KEY = N + 0.5
X = np.random.default_rng(0).uniform(1, 9, (60, 2)).round(2)
Y = N % 2
TREES = np.array(["ash", "oak"])[Y]
HEADER = ["a", "b", "label"]
WORDS = [[*x, tree] for x, tree in zip(X, TREES, strict=True)]
NUMBERS = [[*x, y] for x, y in zip(X, Y, strict=True)]
MEANS = X.mean(axis=0).round(3).tolist()

WITH_OTHER_ROWS = {
    "questions": [HEADER, ["How tall?", "How wide?", "Which?"], ["{1}", "{2}", "{3}"], *WORDS],
    "units": [HEADER, ["m", "cm", ""], *WORDS],
    "one numeric column of two": [HEADER, ["m", "", "kind"], *WORDS],
    "a lone word": [HEADER, ["", "", "class"], *WORDS],
    "above numbered classes": [HEADER, ["m", "cm", "code"], *NUMBERS],
    "a heading halfway": [HEADER, *WORDS[:30], ["Height", "Width", "Tree"], *WORDS[30:]],
    "statistics": [HEADER, *WORDS, [5, 5, "Max"], [5, 5, "Mean"], [1, 1, "Std. dev."]],
    "set apart": [HEADER, *WORDS, [], [5, 5, "Mittelwert"], [1, 1, "Streuung"]],
    "on top": [HEADER, [5, 5, "Average"], *WORDS],
    "not set apart": [HEADER, *WORDS, [*MEANS, "Moyenne"]],
    "a block not set apart": [HEADER, *WORDS, [*MEANS, "Moyenne"], [1, 1, "Variation"]],
    "for each class": [HEADER, *WORDS, [5, 5, "Mean (ash)"], [6, 5, "Mean (oak)"]],
    "one caption twice": [HEADER, *WORDS, [], [5, 5, "Average"], [6, 5, "Average"]],
    "no caption": [HEADER, *NUMBERS, [*MEANS, 0.5]],
    "caption among numbers": [HEADER, *NUMBERS, ["Total", 300, 30]],
    "subtotals": [HEADER, *WORDS[::2], [9, 9, "ash Total"], *WORDS[1::2], [9, 9, "oak Total"]],
}


@pytest.mark.parametrize("form", WITH_OTHER_ROWS)
def test_headings_and_summaries_are_not_examples(load_table, form):
    rows = WITH_OTHER_ROWS[form]
    data = load_table(text(rows))
    assert len(data.class_names) == 2
    assert pairs(data.train, data.val) == expected(X, Y)
    assert len(data.skipped) == sum(map(bool, rows)) - 61


def test_a_caption_among_names_marks_a_summary(load_table):
    rows = [[f"Tree {n}", *row] for n, row in enumerate(NUMBERS)]
    data = load_table(text([["name", *HEADER], *rows, ["Average", 5, 5, 0.5], ["SD", 1, 1, 0.5]]))
    assert (data.class_names, count(data)) == (["0", "1"], 60)


def test_a_summary_may_share_a_value_with_the_examples(load_table):
    rows = [[*row, "north"] for row in (*WORDS, [5, 5, "Average"])]
    assert load_table(text([[*HEADER, "site"], *rows])).class_names == ["ash", "oak"]


def test_a_cell_of_two_lines_does_not_set_its_row_apart(load_table):
    assert count(load_table(text([HEADER, [5, 6, '"wych\nelm"'], *WORDS]))) == 61


def test_a_second_header_may_name_the_answers_of_tick_boxes(load_table):
    rows = [[a, "Cat" * (n % 3 == 0), "Dog" * (n % 5 == 0), c] for n, (a, _, c) in enumerate(WORDS)]
    headers = [["Age", "Pets", "", "label"], ["Open answer", "Cat", "Dog", "Response"]]
    data = load_table(text(headers + rows))
    assert (data.class_names, count(data)) == (["ash", "oak"], 60)


def test_a_survey_with_no_numbers_loses_its_further_headers(load_table):
    rows = [["Q1", "Q2"], ["Which colour?", "Which tree?"], ["{1}", "{2}"]]
    rows += zip(np.array(["red", "green", "blue"])[N % 3], TREES, strict=True)
    data = load_table(text(rows), label="Q2")
    assert (data.class_names, data.shape, count(data)) == (["ash", "oak"], (3,), 60)


@pytest.mark.parametrize(
    "last",
    [[[5, 6, "elm"]], [[5, 6, "Average"]] * 3, [[], [5, 6, "oak"]], [["tall", 6, "oak"]]],
    ids=["a rare class", "a class called Average", "after a blank row", "a stray word"],
)
def test_an_unusual_last_row_is_still_an_example(load_table, last):
    assert count(load_table(text([HEADER, *WORDS, *last]))) == 60 + sum(map(bool, last))


@pytest.mark.parametrize("marks", [["x"], ["1"], ["✓"], ["Yes", "yes"], ["x", "X"], ["1.0"]])
@pytest.mark.parametrize("every", [3, 20])
def test_a_mark_or_a_blank_is_one_or_zero(load_table, marks, every):
    cells = [marks[n % len(marks)] if n % every == 0 else "" for n in N]
    data = load_table(table(key=KEY, acorns=cells, label=TREES))
    assert data.feature_names == ("key", "acorns")
    for key, tick in np.vstack([data.train.x, data.val.x]):
        assert tick == (int(key) % every == 0)
        assert encode_row(data, {"key": key, "acorns": cells[int(key)]}) == [key, tick]
    assert summary(unpack(*pack(data))) == "Label: label. Read acorns as 0 or 1."


def test_a_column_of_ticks_can_be_the_label(load_table):
    data = load_table(table(key=KEY, label=np.where(Y, "x", "")))
    assert (data.class_names, count(data)) == (["x", "(blank)"], 60)
    with pytest.raises(LensError, match=r"not clear.*: passed"):
        load_table(table(key=KEY, passed=np.where(Y, "x", "")))


def test_blank_is_a_category_of_its_own(load_table):
    cells = np.array(["ivy", "", "moss", "ivy"])[N % 4]
    data = load_table(table(key=KEY, on=cells, label=TREES))
    assert data.feature_names == ("key", "on = ivy", "on = moss", "on = (blank)")
    for key, *flags in np.vstack([data.train.x, data.val.x]):
        assert flags == [cells[int(key)] == each for each in ("ivy", "moss", "")]
        assert encode_row(data, {"key": key, "on": cells[int(key)]}) == [key, *flags]


@pytest.mark.parametrize(
    ("key", "answers"),
    [(KEY, ["1", "1,2", "2,3"]), (KEY, ["1,2", "1,3", "3,2"]), (N * 3 + 7, ["1,2", "1,2,3", "2"])],
)
def test_lists_of_answers_are_categories(load_table, key, answers):
    cells = [f'"{answers[n % 3]}"' for n in N]
    data = load_table(table(key=key, picked=cells, label=TREES))
    assert data.feature_names == ("key", *(f"picked = {each}" for each in answers))


def test_measurements_may_have_commas_beside_a_column_with_points(load_table):
    commas = [f'"{value}"'.replace(".", ",") for value in X[:, 1]]
    data = load_table(table(a=X[:, 0], b=commas, label=TREES))
    assert pairs(data.train, data.val) == expected(X, Y)


@pytest.mark.parametrize("form", ["{} cm", "{}kg", "{} °C", "{} m/s", "{} µg", "{} years"])
@pytest.mark.parametrize("mark", ".,")
def test_numbers_with_one_unit_are_numbers(load_table, form, mark):
    rows = [[form.format(a), b, tree] for a, b, tree in WORDS]
    data = load_table(text([HEADER, *rows], ";").replace(".", mark))
    assert pairs(data.train, data.val) == expected(X, Y)
    assert encode_row(data, {"a": form.format(2.5), "b": 1}) == [2.5, 1]
    with pytest.raises(LensError, match="but the row has '3 ft'"):
        encode_row(data, {"a": "3 ft", "b": 1})


def test_only_some_of_the_numbers_need_the_unit(load_table):
    rows = [[f"{a}{['', ' kg', '', 'KG', ''][n % 5]}", b, c] for n, (a, b, c) in enumerate(WORDS)]
    data = load_table(text([HEADER, *rows]))
    assert pairs(data.train, data.val) == expected(X, Y)


def test_numbers_with_mixed_units_are_left_out(load_table):
    cells = [f"{a} {'m' if n % 5 else 'cm'}" for n, a in enumerate(X[:, 0])]
    data = load_table(table(a=cells, b=X[:, 1], label=TREES))
    assert reasons(data) == {"a": "numbers in different units"}


def test_a_label_keeps_its_unit(load_table):
    data = load_table(table(a=X[:, 0], rating=np.array(["1 star", "2 stars"])[Y]))
    assert data.class_names == ["1 star", "2 stars"]
