import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from linearlens.engine import LensError
from linearlens.engine.data import AmbiguousLabel, SeveralFiles, load_dataset, summary
from tests.engine.data.samples import count, reasons, table, text, write

N = np.arange(120)
RANDOM = np.random.default_rng(0)
# `KEY` tells the rows apart once they have been split.
KEY, SIZE = N + 0.5, RANDOM.normal(5, 1, 120).round(2)
YES = RANDOM.integers(0, 2, 120)
KIND = np.array(["ant", "bee", "cow"])[RANDOM.integers(0, 3, 120)]
COLOUR = np.array(["red", "green", "blue"])[RANDOM.integers(0, 3, 120)]


def test_categories_and_missing_values_are_encoded_as_scikit_learn_does(load_table):
    size, colour = np.where(N % 7, SIZE.astype(str), "NA"), np.where(N % 11, COLOUR, "?")
    data = load_table(table(key=KEY, size=size, colour=colour, label=KIND))
    assert data.feature_names == ("key", "size", "colour = blue", "colour = green", "colour = red")
    assert (count(data), data.skipped) == (120, ())
    raw = np.empty((120, 3), object)
    raw[:, 0], raw[:, 1], raw[:, 2] = KEY, np.where(N % 7, SIZE, np.nan), colour
    words = make_pipeline(
        SimpleImputer(missing_values="?", strategy="most_frequent"), OneHotEncoder()
    )
    oracle = make_column_transformer((SimpleImputer(strategy="median"), [0, 1]), (words, [2]))
    oracle.fit(raw[data.train.x[:, 0].astype(int)])
    for split in (data.train, data.val):
        np.testing.assert_allclose(split.x, oracle.transform(raw[split.x[:, 0].astype(int)]))
    assert (
        summary(data)
        == "Label: label. One-hot encoded colour; filled 29 missing values in size and colour."
    )


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_nothing_but_words_keeps_every_row(load_table, header):
    rows = [["colour", "kind", "wet"]] if header else []
    rows += zip(COLOUR, KIND, np.array(["no", "yes"])[YES], strict=True)
    data = load_table(text(rows), label="wet" if header else "column 3")
    assert (count(data), data.shape, data.class_names) == (120, (6,), ["no", "yes"])


def test_a_word_that_recurs_among_a_few_numbers_is_a_level(load_table):
    data = load_table(table(doors=np.array(["2", "3.0", "4", "5more"])[N % 4], label=KIND))
    assert data.feature_names == ("doors = 2", "doors = 3", "doors = 4", "doors = 5more")


@pytest.mark.parametrize(
    ("title", "cells", "reason"),
    [
        ("who", [f"Person {n}" for n in N], "text that seldom repeats"),
        ("Name", COLOUR, "names or free text"),
        ("patient_id", N // 10, "row numbers or IDs"),
        ("hospital number", RANDOM.integers(500_000, 600_000, 120), "row numbers or IDs"),
        ("seen", [f"2020-01-{n % 9 + 1:02}" for n in N], "dates or times"),
        ("site", ["here"] * 120, "the same in every row"),
        ("rare", np.where(N < 3, "1.5", ""), "nearly empty"),
    ],
)
def test_names_ids_and_free_text_stay_out(load_table, title, cells, reason):
    data = load_table(table(size=SIZE, **{title: cells}, label=KIND))
    assert (data.feature_names, reasons(data)) == (("size",), {title: reason})


@pytest.mark.parametrize(
    ("columns", "candidates"),
    [
        ({"survived": YES, "age": SIZE, "class": KIND}, ["survived", "class"]),
        ({"age": SIZE, "survived": YES, "class": KIND}, ["survived", "class"]),
        ({"happy": YES, "age": SIZE, "class": KIND}, ["class", "happy"]),
        ({"class": KIND, "age": SIZE, "happy": np.array(["no", "yes"])[YES]}, ["class", "happy"]),
        ({"bought": YES, "age": SIZE, "city": KIND}, ["city", "bought"]),
        ({"class": COLOUR, "age": SIZE, "species": KIND}, ["species", "class"]),
        (
            {"rooms": N % 40 + 50, "hat": COLOUR, "died": YES, "class": KIND},
            ["died", "class", "hat", "rooms"],
        ),
    ],
)
def test_a_doubtful_label_is_asked_about_with_the_likeliest_first(load_table, columns, candidates):
    with pytest.raises(AmbiguousLabel) as caught:
        load_table(table(**columns))
    assert caught.value.candidates == candidates


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"class": YES, "age": SIZE, "habitat": KIND}, "class"),
        ({"species": KIND, "age": SIZE, "sex": YES}, "species"),
        ({"survived": YES, "age": SIZE, "label": KIND}, "label"),
        ({"job": KIND, "age": SIZE, "y": np.array(["no", "yes"])[YES]}, "y"),
    ],
)
def test_a_clear_label_is_taken(load_table, columns, label):
    assert load_table(table(**columns)).label_column == label


@pytest.mark.parametrize("other", [("no", "yes"), (2, 1), ("N", "Y"), (False, True), (2, 4)])
@pytest.mark.parametrize("names", [("won", "alive"), ("alive", "won")])
def test_a_copy_of_the_label_is_left_out_in_either_direction(load_table, other, names):
    data = load_table(table(won=YES, age=SIZE, alive=np.array(other)[YES]), label=names[0])
    assert (data.feature_names, reasons(data)) == (("age",), {names[1]: f"a copy of {names[0]}"})


def test_a_one_hot_copy_of_the_label_is_left_out_but_a_telling_feature_is_not(load_table):
    flags = {f"is_{kind}": (kind == KIND) * 1 for kind in ("ant", "bee", "cow")}
    data = load_table(table(size=SIZE, milk=flags["is_cow"], **flags, label=KIND))
    assert (data.feature_names, reasons(data).keys()) == (("size", "milk"), flags.keys())


def test_a_common_word_among_measurements_is_a_missing_value(load_table):
    data = load_table(table(size=np.where(N % 2, SIZE.astype(str), "unknown"), label=KIND))
    assert (data.feature_names, data.columns[0].gaps, len(data.skipped)) == (("size",), 60, 60)


@pytest.mark.parametrize("spelling", ["NA", "null", "?", "-"])
def test_a_class_spelt_like_a_missing_value_is_kept_if_it_is_common(load_table, spelling):
    common = load_table(table(size=SIZE, label=np.where(KIND == "cow", spelling, KIND)))
    assert (count(common), set(common.class_names)) == (120, {"ant", "bee", spelling})
    rare = load_table(table(size=SIZE, label=np.where(N < 3, spelling, KIND)))
    assert (count(rare), len(rare.class_names)) == (117, 3)


def test_roles_override_what_the_values_show(load_table):
    content = table(id=KEY // 1, tier=N % 3, colour=COLOUR, size=SIZE, label=KIND)
    roles = {"id": "feature", "Tier": "category", "colour": "label", "label": "left-out"}
    data = load_table(content, roles=roles)
    assert data.feature_names == ("id", "tier = 0", "tier = 1", "tier = 2", "size")
    assert data.class_names == ["blue", "green", "red"]


def test_one_hot_columns_can_be_the_label(load_table):
    data = load_table(table(key=KEY, a=YES, b=1 - YES), roles={"a": "label", "b": "label"})
    assert data.train.y.tolist() == (1 - YES[data.train.x[:, 0].astype(int)]).tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"roles": {"mass": "feature"}}, "no column 'mass'"),
        ({"roles": {"size": "target"}}, "roles.size.*'feature'"),
        ({"roles": {"colour": "feature"}}, "'colour' has no numbers"),
        ({"roles": {"colour": "split"}}, "'blue' is none of train, val and test"),
        ({"roles": {"colour": "file"}}, "names no pictures"),
        ({"roles": {"colour": "label"}, "label": "label"}, "Only one column"),
        ({"roles": {"label": "feature"}, "label": "label"}, "cannot be the label and"),
        ({"roles": {"colour": "left-out", "size": "left-out"}}, "no columns to learn from"),
        ({"sheet": "a"}, "only be chosen for a workbook"),
        ({"class_level": 2}, "only be chosen for pictures"),
    ],
)
def test_impossible_roles_name_their_cause(load_table, options, cause):
    with pytest.raises(LensError, match=cause):
        load_table(table(size=SIZE, colour=COLOUR, label=KIND), **options)


@pytest.mark.parametrize(
    "column",
    [
        {"split": np.where(N < 90, "train", "test")},
        {"Usage": np.where(N < 90, "Training", "PrivateTest")},
        {"part": np.where(N < 90, "TRAIN", "holdout")},
        {"subset": np.where(N < 90, "", "test")},
        {"is_train": N < 90},
        {"is_test": (N >= 90) * 1},
    ],
    ids="".join,
)
def test_rows_marked_test_are_the_test_split(load_table, column):
    data = load_table(table(key=KEY, **column, label=KIND))
    assert (data.test.x.ravel().tolist(), count(data)) == (KEY[90:].tolist(), 120)


def test_a_table_for_each_split_is_matched_by_column_name(tmp_path):
    files = {
        "pets_train.csv": table(key=KEY[:90], colour=COLOUR[:90], label=KIND[:90]),
        "pets_test.csv": table(Label=KIND[90:], colour=COLOUR[90:], key=KEY[90:])
        .replace(",", ";")
        .replace(".", ","),
        "sample_submission.csv": table(key=KEY, label=["ant"] * 120),
    }
    data = load_dataset(write(tmp_path, files))
    assert data.test.x[:, 0].tolist() == KEY[90:].tolist()
    assert [data.class_names[y] for y in data.test.y] == KIND[90:].tolist()
    assert reasons(data) == {"sample_submission.csv": "not one of the splits"}


def test_a_competitions_test_table_shows_the_label_and_is_listed(tmp_path):
    files = {
        "train.csv": table(won=YES, key=KEY, colour=COLOUR),
        "test.csv": table(key=[0.25], colour=["red"]),
    }
    data = load_dataset(write(tmp_path, files))
    assert (data.label_column, count(data)) == ("won", 120)
    assert reasons(data) == {"test.csv line 2": "no label"}


@pytest.mark.parametrize(
    ("other", "error", "cause"),
    [
        ({"test.csv": table(key=KEY, label=KIND)}, LensError, "test.csv has no column 'size'"),
        (
            {"test.csv": table(key=KEY, size=SIZE, label=COLOUR)},
            LensError,
            "has blue, green and red",
        ),
        ({"train_clean.csv": "a,b\n1,2", "test.csv": "a,b\n1,2"}, SeveralFiles, "several"),
    ],
)
def test_tables_that_do_not_fit_together_are_refused(tmp_path, other, error, cause):
    with pytest.raises(error, match=cause):
        load_dataset(write(tmp_path, {"train.csv": table(key=KEY, size=SIZE, label=KIND)} | other))


def test_dates_that_repeat_are_the_label_only_if_chosen(tmp_path):
    path = tmp_path / "days.csv"
    path.write_text(
        "a,b,when\n" + "".join(f"{n}.3,{n % 7}.2,2024-01-0{n % 4 + 1}\n" for n in range(40))
    )
    with pytest.raises(LensError, match="no label column"):
        load_dataset(path)
    assert len(load_dataset(path, label="when").class_names) == 4
