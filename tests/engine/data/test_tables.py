import gzip

import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.data import AmbiguousLabel, limits, load_dataset, table_columns
from tests.engine.data.samples import expected, labels, noise, pairs, text, write

X = np.random.default_rng(0).uniform(1, 9, (24, 2)).round(2) * [1, -1]
Y = labels(24)
KINDS = ["élan", "fox", "gnu"]
ROWS = [["length", "mass", "kind"]] + [[*map(str, x), KINDS[y]] for x, y in zip(X, Y, strict=True)]


CLEAN = text(ROWS)


@pytest.fixture
def load(load_table):
    return load_table


UNTIDY = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16 tabs": text(ROWS, "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "decimal commas": text(ROWS, ";").replace(".", ","),
    "quoted decimal commas": text([[f'"{c.replace(".", ",")}"' for c in row] for row in ROWS]),
    "title": "Animals, measured\n\n" + CLEAN,
    "padded title": "Animals,,\n,,\n" + CLEAN,
    "blank rows": CLEAN.replace("fox\n", "fox\n\n,,\n"),
    "index": text([[n - 1 if n else "", *row] for n, row in enumerate(ROWS)]),
    "R's index": text([[n, *row] if n else row for n, row in enumerate(ROWS)]),
    "Id": text([[n * 7 if n else "Id", *row] for n, row in enumerate(ROWS)]),
    "label first": text([[row[2], *row[:2]] for row in ROWS]),
    "spaces": text(ROWS, " , "),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "letter case": CLEAN.replace("fox", "FOX", 1),
    "true minus": CLEAN.replace("-", "−"),
    "np.savetxt": "# " + CLEAN,
    "full width": CLEAN.replace("fox", "\uff46ox", 1).replace(".", "\uff0e", 3),
    "a stray NUL": CLEAN.replace("fox", "fox\0", 1),
    "totals": CLEAN + "Total,1,2\n",
}


@pytest.mark.parametrize("form", UNTIDY)
def test_untidy_tables_equal_the_clean_one(load, form):
    data = load(UNTIDY[form])
    assert (data.class_names, data.feature_names) == (["fox", "gnu", "élan"], ("length", "mass"))
    assert pairs(data.train, data.val) == expected(X, (Y + 2) % 3)


def test_a_table_with_no_header_keeps_its_first_row(load):
    data = load(text(ROWS[1:]))
    assert len(data.train) + len(data.val) == 24


SUMMARISED = "24,2,a,b,c\n" + text([*x, y] for x, y in zip(X, Y, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        SUMMARISED,
        "Animals, measured\nYear: 2020\n\n" + SUMMARISED,
        "sep=,\n" + SUMMARISED,
        SUMMARISED.replace("\n", ",\n"),
        SUMMARISED.replace("24,2,", "2.4E+01,2.0,", 1),
        SUMMARISED.replace(",", ";").replace(".", ","),
    ],
    ids=["clean", "title", "sep line", "trailing separator", "counts as floats", "semicolons"],
)
def test_scikit_learns_summary_line_names_the_classes(load, content):
    data = load(content)
    assert data.class_names == ["a", "b", "c"]
    assert pairs(data.train, data.val) == expected(X, Y)


def test_that_lines_accents_are_composed(load):
    assert load(SUMMARISED.replace(",a,", ",e\u0301,")).class_names == ["é", "b", "c"]


@pytest.mark.parametrize("place", [0, 5])
def test_a_row_of_data_is_not_taken_for_that_line(load, place):
    rows = [[n * n, 3 if n == place else n + 9, "x", KINDS[y]] for n, y in enumerate(Y)]
    data = load(text(rows))
    assert data.class_names == ["fox", "gnu", "élan"]
    assert len(data.train) + len(data.val) == 24


@pytest.mark.parametrize("spelling", ["{}", "{:.1f}", "{:.18e}", "{:.2E}"])
def test_class_numbers_are_named_plainly_however_they_are_written(load, spelling):
    rows = [[*x, spelling.format([-1, 0, 12][y])] for x, y in zip(X, Y, strict=True)]
    data = load(text(rows))
    assert data.class_names == ["-1", "0", "12"]
    assert pairs(data.train, data.val) == expected(X, Y)


def test_a_full_width_digit_or_a_formula_error_is_no_new_class(load):
    rows = [["a", "b", "label"]] + [[*x, y] for x, y in zip(X, Y, strict=True)]
    rows[2][2], rows[3][2] = "\uff11", "#DIV/0!"
    data = load(text(rows))
    assert data.class_names == ["0", "1", "2"]
    assert [(skip.item, skip.reason) for skip in data.skipped] == [("line 4", "no label")]


@pytest.mark.parametrize(("kinds", "first"), [(4, "kind"), (5, "size")])
def test_a_column_is_a_likely_label_up_to_the_limit_on_classes(tmp_path, monkeypatch, kinds, first):
    monkeypatch.setattr(limits, "MAX_CLASSES", 4)
    rows = [[n + 0.5, f"{['ab', 'AB'][n // kinds % 2]}{n % kinds}"] for n in range(20)]
    path = write(tmp_path, {"t.csv": text([["size", "kind"], *rows])}) / "t.csv"
    assert table_columns(path)[0] == first


def test_whatever_is_left_out_is_listed(load):
    rows = [[row[2], "ab"[n % 2], *row[:2], ""] for n, row in enumerate(ROWS)]
    rows[0] = ["Species", "island", "length", "mass", "notes"]
    rows[2][2], rows[3][3], rows[4][0] = "NA", "heavy", ""
    data = load(text(rows))
    assert len(data.train) + len(data.val) == 23
    assert {skip.item: skip.reason for skip in data.skipped} == {
        "notes": "names or free text",
        "line 4": "'heavy' in mass is not a usable number",
        "line 5": "no label",
    }


def test_an_unclear_label_is_asked_for(load, tmp_path):
    content = text([[*row, n % 2 if n else "survived"] for n, row in enumerate(ROWS)])
    with pytest.raises(AmbiguousLabel, match="survived or kind") as caught:
        load(content)
    assert caught.value.candidates == ["survived", "kind"]
    assert table_columns(tmp_path / "t.csv") == ["survived", "kind", "length", "mass"]
    assert table_columns(tmp_path) == []
    assert load(content, label="Survived").class_names == ["0", "1"]


def test_a_class_called_target_is_no_header(load):
    data = load(text([n + 0.5, "target" if n < 70 else "other"] for n in range(80)))
    assert len(data.train) + len(data.val) == 80


def test_class_names_stay_text(load):
    names = ["<b>x</b>", "=1+1", "None"]
    rows = [["x", "y", "label"]] + [[*x, names[y]] for x, y in zip(X, Y, strict=True)]
    assert load(text(rows)).class_names == names


PIXELS = noise(24, 64) * (np.arange(64) % 63 > 0).astype(np.uint8)
PIXEL_NAMES = [f"pixel{number}" for number in range(64)]


@pytest.mark.parametrize(
    "rows",
    [
        [["label", *PIXEL_NAMES], *np.column_stack([Y, PIXELS])],
        np.column_stack([Y, PIXELS]),
        np.column_stack([PIXELS, Y]),
        [range(65), *np.column_stack([PIXELS, Y])],
    ],
)
def test_pixel_columns_become_images(load, rows):
    data = load(text(rows))
    assert data.shape == (8, 8, 1)
    assert pairs(data.train, data.val) == expected(PIXELS, Y)


def test_digits_that_run_to_sixteen_are_brightened(load):
    data = load(text(np.column_stack([PIXELS % 17, Y])))
    assert pairs(data.train, data.val) == expected(np.rint(PIXELS % 17 / 16 * 255).astype("u1"), Y)


def test_thousands_are_told_from_decimals_by_other_numbers(load):
    data = load("a;b;label\n1,5;1.200;x\n2,5;950;y\n")
    assert data.train.x.tolist() == [[1.5, 1200], [2.5, 950]]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (text([PIXEL_NAMES, *PIXELS]), {}, "no label column"),
        (text(PIXELS), {}, "no label column"),
        (text(row[:2] for row in ROWS), {}, "no label column"),
        ("x,label\n1.5,a\n2.5,a\n", {}, "only one class"),
        (CLEAN.replace("gnu", '"gnu', 1), {}, "quote that never closes"),
        ("x,label\n", {}, "no rows of data"),
        ("x;label\n1,200;a\n950;b\n", {}, "Line 2: 1,200.*decimals or thousands"),
        (CLEAN, {"label": "colour"}, "no column 'colour'.*length, mass and kind"),
        (CLEAN, {"label": "mass"}, "measurements"),
        (bytes(range(256)), {}, "not a table"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unusable_tables_name_their_cause(load, content, options, cause):
    with pytest.raises(LensError, match=cause):
        load(content, **options)


def test_a_gzipped_table_is_limited_by_its_unpacked_size(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 1000)
    with pytest.raises(LensError, match="limit is 1,000"):
        load(gzip.compress(CLEAN.encode() * 10))


MANY_X, MANY_Y = np.random.default_rng(1).uniform(1, 9, (90, 2)).round(2), np.arange(90) // 30
MANY = [[*x, y] for x, y in zip(MANY_X, MANY_Y, strict=True)]
SHUFFLED = np.random.default_rng(2).permutation(90)


def with_first(cells, header):
    return text([header] * bool(header) + [[c, *row] for c, row in zip(cells, MANY, strict=True)])


WRITTEN = {
    "joined frames": with_first(np.arange(90) % 30, ["", "a", "b", "label"]),
    "resampled frame": with_first(SHUFFLED // 2 * 3, ["", "a", "b", "label"]),
    "reset index": with_first(SHUFFLED * 2, ["level_0", "a", "b", "label"]),
    "R's rows, read back": with_first(np.arange(51, 141), ["X", "a", "b", "label"]),
    "readr's rows": with_first(SHUFFLED * 2, ["...1", "a", "b", "label"]),
    "shuffled with no header": with_first(SHUFFLED, []),
    "cut with no header": with_first(np.arange(50, 140), []),
    "numbered columns": text([[0, 1, 2], *MANY]),
    "numbered columns and y": text([[0, 1, "y"], *MANY]),
    "numbered twice": text([[0, 1, 0], *MANY]),
    "numbered with an index": with_first(range(90), ["", 0, 1, 2]),
    "np.savetxt's header": "# a b label\n" + text(MANY, " "),
    "np.savetxt's remark and header": "# Two measurements\n# a b y\n" + text(MANY, " "),
    "# above row numbers": with_first(range(90), ["#", "a", "b", "y"]).replace(",", " "),
    "doubled tabs": text(MANY[:80], "\t") + text(MANY[80:], "\t\t"),
    "coded label": with_first(MANY_Y + 1, ["species_id", "a", "b", "species"]),
    "split column": text([*row, ["Training", "PublicTest"][n % 2]] for n, row in enumerate(MANY)),
    "ticket codes": with_first(
        [n * 771 if n % 3 else f"PC {n}" for n in range(90)], ["ticket", "a", "b", "label"]
    ),
    "measurements named as IDs": text([["NO", "Index", "label"], *MANY]),
}


@pytest.mark.parametrize("form", WRITTEN)
def test_what_tools_write_around_the_data_is_not_data(load, form):
    data = load(WRITTEN[form])
    assert data.class_names == ["0", "1", "2"]
    assert pairs(data.train, data.val, data.test) == expected(MANY_X, MANY_Y)


@pytest.mark.parametrize(("title", "cells"), [("year", range(1930, 2020)), ("legs", MANY_Y * 2)])
def test_a_feature_may_count_up_or_settle_the_class(load, title, cells):
    assert load(with_first(cells, [title, "a", "b", "label"])).feature_names == (title, "a", "b")


def test_a_first_row_that_counts_up_is_data_among_whole_numbers(load):
    data = load(text([n * n, n % 7 + 1, "ab"[n % 2]] for n in range(30)))
    assert len(data.train) + len(data.val) == 30


def test_a_target_of_whole_measurements_is_asked_about(load):
    content = text([["a", "b", "target"]] + [[*x, 25 + n // 2 * 7] for n, x in enumerate(MANY_X)])
    with pytest.raises(AmbiguousLabel, match="measurements, not classes"):
        load(content)
    assert len(load(content, label="target").class_names) == 45


def test_measurements_of_pixels_are_no_picture(load):
    header = ["px_height", "px_width", "pixel_mean", "pixel_std", "label"]
    assert load(text([header] + [[*row[:2], *row] for row in MANY])).shape == (4,)


def test_pixel_columns_as_r_names_them(load):
    data = load(text([[*(f"V{n + 1}" for n in range(64)), "label"], *np.column_stack([PIXELS, Y])]))
    assert data.shape == (8, 8, 1)


def test_pictures_packed_into_one_cell_are_refused(load):
    rows = [[y, " ".join(map(str, x)), "Training"] for x, y in zip(PIXELS, Y, strict=True)]
    with pytest.raises(LensError, match="'pixels' holds a whole picture"):
        load(text([["emotion", "pixels", "Usage"], *rows]))


def test_a_uci_folder_opens_its_data_file(tmp_path):
    data = load_dataset(write(tmp_path, {"a.data": text(MANY), "a.names": "Notes", "Index": "a"}))
    assert pairs(data.train, data.val) == expected(MANY_X, MANY_Y)
