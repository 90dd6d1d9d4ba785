"""The options for what a text file cannot say: each is guessed, shown, and can be set."""

import numpy as np
import pytest

from linearlens.engine import LensError
from linearlens.engine.data import load_dataset, summary
from tests.engine.data.samples import count, expected, pairs, table, text

X = np.random.default_rng(0).uniform(1, 9, (60, 2)).round(2)
Y = np.arange(60) % 2


def rows(header=("a", "b", "label"), names=("ash", "oak")):
    return [header, *([*x, names[y]] for x, y in zip(X, Y, strict=True))]


@pytest.mark.parametrize(
    ("encoding", "header", "names"),
    [
        ("cp1250", ("wzrost", "długość", "label"), ("mężczyzna", "żona")),
        ("cp1251", ("длина", "ширина", "label"), ("дуб", "ясень")),
        ("cp1252", ("Größe", "Länge", "label"), ("Bär", "Löwe")),
        ("cp1252", ("año", "peso", "label"), ("adulto", "niño")),
        ("cp1253", ("ύψος", "βάρος", "label"), ("γάτα", "σκύλος")),
        ("cp932", ("身長", "体重", "label"), ("いぬ", "ねこ")),
        ("cp949", ("키", "몸무게", "label"), ("개", "고양이")),
        ("gb18030", ("长度", "宽度", "label"), ("狗", "猫")),
    ],
)
def test_a_code_page_is_guessed_and_shown(load_table, encoding, header, names):
    data = load_table(text(rows(header, names)).encode(encoding))
    assert (data.feature_names, set(data.class_names)) == (header[:2], set(names))
    assert f"Guessed the encoding {data.guessed['encoding']}" in summary(data)


def test_an_accent_far_into_a_file_is_read(load_table):
    content = text([*rows(), *[[1.5, 2.5, "ash"]] * 30_000, *[[1.5, 3.5, "hêtre"]] * 2])
    assert load_table(content).class_names == ["ash", "hêtre", "oak"]


def test_a_chosen_encoding_is_used_and_is_no_guess(load_table):
    content = text(rows(names=("แมว", "หมา"))).encode("cp874")
    data = load_table(content, encoding="CP874")
    assert (set(data.class_names), summary(data)) == ({"แมว", "หมา"}, "Label: label.")
    with pytest.raises(LensError, match="not utf-8 text"):
        load_table(content, encoding="utf8")


def test_every_guess_is_recorded_and_the_unusual_ones_are_in_the_summary(load_table):
    plain = load_table(text(rows()))
    assert plain.guessed == {"encoding": "utf-8", "delimiter": ",", "decimal": ".", "header_row": 1}
    assert summary(plain) == "Label: label."
    data = load_table("Trees\n\n" + text(rows(), ";").replace(".", ","))
    assert summary(data) == (
        "Label: label. Guessed semicolons between cells, the header in row 3 and decimal commas."
    )


@pytest.mark.parametrize(("delimiter", "name"), [(":", ":"), ("\t", "tab"), ("\t", "\\t")])
def test_a_delimiter_can_be_chosen(load_table, delimiter, name):
    data = load_table(text(rows(), delimiter), delimiter=name)
    assert pairs(data.train, data.val) == expected(X, Y)


@pytest.mark.parametrize(("decimal", "first"), [(",", 1.2), (".", 1200)])
def test_a_decimal_mark_settles_an_ambiguous_number(load_table, decimal, first):
    assert load_table("x;label\n1,200;a\n950;b\n", decimal=decimal).train.x[0, 0] == first


def test_a_header_of_numbers_can_be_chosen_below_a_long_preamble(load_table):
    content = "A remark; another\n" * 80 + text(rows(header=(400.5, 410.5, 3)))
    data = load_table(content, header_row=81)
    assert (data.feature_names, count(data)) == (("400.5", "410.5"), 60)


def test_a_first_row_that_looks_like_a_header_can_be_an_example(load_table):
    content = text(
        [["teal", "elm"], *[["red", "ash"], ["blue", "oak"], ["red", "oak"], ["blue", "ash"]] * 5]
    )
    assert count(load_table(content, label="column 2")) == 20
    assert count(load_table(content, label="column 2", header_row=0)) == 21


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "not a known encoding"),
        ({"encoding": "zlib"}, "not a known encoding"),
        ({"delimiter": ";;"}, "one character"),
        ({"delimiter": ";"}, "not a table"),
        ({"decimal": "'"}, "decimal"),
        ({"header_row": 500}, "Row 500 .* is empty"),
        ({"picture_shape": "3x3"}, "9 values, but each row has 2"),
        ({"picture_shape": (3,)}, "a height, a width"),
        ({"column_major": True}, "rows that fold into pictures"),
        ({"whole_picture": True}, "this is a table"),
    ],
)
def test_an_impossible_option_names_its_cause(load_table, options, cause):
    with pytest.raises(LensError, match=cause):
        load_table(table(a=X[:, 0], b=X[:, 1], label=Y), **options)


def test_a_stray_decimal_point_keeps_its_value_when_tables_are_joined(tmp_path):
    train = [(f"{n},5", "ab"[n % 2]) for n in range(10, 260)] + [("1.5", "a"), ("1.234,5", "b")]
    test = [("2,25", "a"), ("3,25", "b")]
    for name, own in (("train", train), ("test", test)):
        (tmp_path / f"{name}.csv").write_text(text([("mass", "label"), *own], ";"))
    masses = load_dataset(tmp_path, val_size=0).train.x[:, 0]
    assert masses[-3:].tolist() == [259.5, 1.5, 1234.5]


@pytest.mark.parametrize("source", ["blobs", (X, Y)], ids=["built in", "arrays"])
def test_text_options_are_refused_for_other_sources(source):
    with pytest.raises(LensError, match="only be chosen for a text file"):
        load_dataset(source, encoding="utf-8")
