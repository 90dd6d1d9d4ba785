"""Only a loss, an optimizer or a schedule knows what is particular to it."""

import ast
from pathlib import Path

from linearlens.engine.model.losses import LOSSES
from linearlens.engine.model.optimizers import OPTIMIZERS
from linearlens.engine.model.schedules import SCHEDULES

PROJECT = Path(__file__).parents[1]
ENTRIES = LOSSES | OPTIMIZERS | SCHEDULES
# A step is also a view, a panel and a clock.
NAMES = ENTRIES.keys() - {"step"} | {kind.__name__ for kind in ENTRIES.values()}


def names_tested_in(source):
    for node in ast.walk(ast.parse(source)):
        is_isinstance = isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance"
        if is_isinstance or isinstance(node, ast.Compare | ast.match_case):
            for part in ast.walk(getattr(node, "pattern", node)):
                if isinstance(part, ast.Constant | ast.Name):
                    yield from NAMES & {ast.unparse(part).strip("'")}


def test_each_way_of_testing_a_name_is_noticed():
    source = 'a == "svm"; b in ("adam", 1); isinstance(c, Softmax); Settings(loss="one-vs-all")'
    assert sorted(names_tested_in(source)) == ["Softmax", "adam", "svm"]


def test_no_source_file_tests_the_name_of_an_entry():
    paths = [path for folder in ("engine", "gui") for path in (PROJECT / folder).rglob("*.py")]
    found = {path: list(names_tested_in(path.read_text("utf-8"))) for path in paths}
    assert found
    assert {path: names for path, names in found.items() if names} == {}
