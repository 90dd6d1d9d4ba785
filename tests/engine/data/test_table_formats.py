"""Each format of table, written as its own specification or library writes it."""

import gzip

import numpy as np
import openpyxl
import pytest
import xlwt
from sklearn.datasets import dump_svmlight_file

from linearlens.engine import LensError
from linearlens.engine.data import load_dataset, summary
from tests.engine.data.samples import count, expected, pairs, reasons, text, write, zipped

X = np.random.default_rng(0).uniform(1, 9, (20, 2)).round(2)
Y = np.arange(20) // 10
NAMES = ["ash", "oak"]
ROWS = [[*x, NAMES[y]] for x, y in zip(X.tolist(), Y, strict=True)]
# Each class is written once, in a cell that is merged down its ten rows.
MERGED = [["a", "b", "label"], *(row[: 2 + (n % 10 == 0)] for n, row in enumerate(ROWS))]


def load(folder, name, content, **options):
    return load_dataset(write(folder, {name: content}) / name, **options)


def write_xlsx(path):
    book = openpyxl.Workbook()
    for row in MERGED:
        book.active.append(row)
    for cells in ("C2:C11", "C12:C21"):
        book.active.merge_cells(cells)
    book.save(path)


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Trees")
    for row, cells in enumerate(MERGED):
        for column, cell in enumerate(cells):
            last = row + 9 if cell in NAMES else row
            sheet.write_merge(row, last, column, column, cell)
    book.save(str(path))


def write_ods(path):
    def element(cell):
        if isinstance(cell, float):
            return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        span = 'table:number-rows-spanned="10"' if cell in NAMES else ""
        start = f'<table:table-cell office:value-type="string" {span}>'
        return f"{start}<text:p>{cell}</text:p></table:table-cell>"

    rows = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    for row in MERGED:
        cells = "".join(map(element, row)) + "<table:covered-table-cell/>" * (3 - len(row))
        margin = '<table:table-cell table:number-columns-repeated="2"/>'
        rows += f"<table:table-row>{margin}{cells}</table:table-row>"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
        "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Trees">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>",
    }
    path.write_bytes(zipped(members))


@pytest.mark.parametrize(
    ("suffix", "writer"),
    [("xlsx", write_xlsx), ("xlsm", write_xlsx), ("xls", write_xls), ("ods", write_ods)],
)
@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_each_kind_of_workbook_opens_with_its_merged_cells(tmp_path, suffix, writer, options):
    pytest.importorskip("python_calamine")
    writer(tmp_path / f"t.{suffix}")
    data = load_dataset(tmp_path / f"t.{suffix}", **options)
    assert (data.class_names, pairs(data.train, data.val)) == (NAMES, expected(X, Y))


@pytest.mark.parametrize(
    ("name", "delimiter"), [("t.tsv", "\t"), ("t.data", ","), ("t.txt", " "), ("t.xls", "\t")]
)
def test_delimited_text_under_other_names(tmp_path, name, delimiter):
    data = load(tmp_path, name, text(ROWS, delimiter))
    assert pairs(data.train, data.val) == expected(X, Y)


ARFF = "@relation r\n@attribute a real % cm\n@attribute\tb\tnumeric\n@attribute c{ash,oak}\n@data\n"


@pytest.mark.parametrize(
    "line",
    [
        "{0},{1},{2} % it's checked, twice",
        "{0}\t{1}\t{2}",
        "{0} , {1}  '{2}',",
        "{{0 {0}, 1 {1}, 2 {2}}}",
        '{{2 "{2}",1 {1},0 {0}}}, {{1}} % sparse',
    ],
)
def test_arff_rows_in_each_form(tmp_path, line):
    data = load(tmp_path, "t.arff", ARFF + "".join(line.format(*row) + "\n" for row in ROWS))
    assert (data.class_names, pairs(data.train, data.val)) == (NAMES, expected(X, Y))


def test_a_sparse_arff_row_leaves_out_zeros_and_first_values(tmp_path):
    data = load(tmp_path, "t.arff", ARFF + "{0 2.5}\n{1 3.5, 2 oak}\n")
    assert (data.train.x.tolist(), data.train.y.tolist()) == ([[2.5, 0], [0, 3.5]], [0, 1])


def test_an_empty_arff_cell_is_a_missing_value(tmp_path):
    data = load(tmp_path, "t.arff", ARFF + "1,,ash\n,4,oak\n")
    assert data.train.x.tolist() == [[1, 4], [1, 4]]


def test_arff_escapes_and_quotes(tmp_path):
    values = [r"'it\'s'", r'"50% {a, b}"', r"'back\\slash'", r"'caf\u00e9'", "New York"]
    header = f"@relation r\n@attribute 'a \\'b' real\n@attribute c {{{','.join(values)}}}\n@data\n"
    data = load(tmp_path, "t.arff", header + text([n + 0.5, v] for n, v in enumerate(values)))
    assert data.class_names == ["it's", "50% {a, b}", "back\\slash", "café", "New York"]
    assert (data.feature_names, data.train.y.tolist()) == (("a 'b",), [0, 1, 2, 3, 4])


def test_arff_weights_are_reported_and_a_weight_of_zero_leaves_the_row_out(tmp_path):
    data = load(tmp_path, "t.arff", ARFF + "1,2,ash,{5}\n3,4,oak {0.5}\n5,6,oak,{0}\n")
    assert (count(data), reasons(data)) == (2, {"line 8": "its weight is 0"})
    assert "instance weights are not used" in summary(data)


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,2,elm", "line 7: 'elm' is not one"), ("{7 1}", "line 7"), ("1,ash", "line 7 has 2")],
)
def test_arff_that_breaks_the_specification_is_refused(tmp_path, row, cause):
    with pytest.raises(LensError, match=cause):
        load(tmp_path, "t.arff", f"{ARFF}1,2,ash\n{row}\n")


SPARSE = np.where(np.arange(100).reshape(20, 5) % 3, np.arange(100).reshape(20, 5) / 4, 0)


@pytest.mark.parametrize("name", ["a1a", "t.csv", "t.libsvm", "t.txt.gz"])
@pytest.mark.parametrize("written", [{"zero_based": False}, {"comment": "hi", "query_id": Y}])
def test_libsvm_is_read_whatever_the_file_is_called(tmp_path, name, written):
    dump_svmlight_file(SPARSE, 2 * Y - 1, str(tmp_path / name), **written)
    content = (tmp_path / name).read_bytes()
    content = gzip.compress(content) if name.endswith("gz") else content
    data = load(tmp_path, name, content, label="column 1")
    assert (data.class_names, pairs(data.train, data.val)) == (["-1", "1"], expected(SPARSE, Y))


def test_a_libsvm_test_file_need_not_mention_every_feature(tmp_path):
    files = {"train.svm": "+1 1:2 3:4\n-1 2:5 # a remark\n", "test.svm": "+1 1:7\n-1\n"}
    data = load_dataset(write(tmp_path, files))
    assert (data.test.x.tolist(), data.test.y.tolist()) == ([[7, 0, 0], [0, 0, 0]], [1, 0])


def test_times_of_day_are_not_libsvm(tmp_path):
    content = "label when size\n" + "".join(f"{n % 2} 12:{n + 10} {n}.5\n" for n in range(20))
    assert load(tmp_path, "t.txt", content).feature_names == ("size",)


@pytest.mark.parametrize(
    "header",
    [
        [
            ["kind", "a", "doors", "label", "spare", "w", "who"],
            ["oak ash", "continuous", "d", "d", "c", "c", "string"],
            ["class", "unit=cm", "", "meta", "i", "weight", ""],
        ],
        [["cD#kind", "C#a", "D#doors", "mD#label", "i#spare", "w#w", "S#who"]],
    ],
    ids=["three rows", "one row"],
)
def test_oranges_header_gives_the_types_and_roles(tmp_path, header):
    rows = [[c, a, 2 + n % 2, "pq"[n % 2], b, b, "uv"[n % 2]] for n, (a, b, c) in enumerate(ROWS)]
    data = load(tmp_path, "t.tab", text([["Trees"], *header, *rows], "\t"))
    assert (data.label_column, set(data.class_names), count(data)) == ("kind", set(NAMES), 20)
    assert data.feature_names == ("a", "doors = 2", "doors = 3")
    assert list(reasons(data)) == ["label", "spare", "w", "who"]


def test_oranges_row_of_flags_may_be_blank(tmp_path):
    data = load(tmp_path, "t.tab", text([["a", "b", "kind"], "ccd", [""] * 3, *ROWS], "\t"))
    assert (pairs(data.train, data.val), data.skipped) == (expected(X, Y), ())
